package files

import (
	"fmt"
	"io"
	"os"
)

// Spool returns the rest of r as a file that can be read in any order, for the
// layouts that cannot be read from a pipe as they come. The copy is on disk, has
// no name, and lasts until the Set is closed.
func (s *Set) Spool(r io.Reader) (*io.SectionReader, error) {
	f, err := os.CreateTemp("", "marginrx-")
	if err != nil {
		return nil, fmt.Errorf("making a temporary copy: %w", err)
	}
	s.mu.Lock()
	s.inputs = append(s.inputs, &Input{closer: f})
	s.mu.Unlock()
	if err := os.Remove(f.Name()); err != nil {
		return nil, err
	}
	size, err := io.Copy(f, r)
	if err != nil {
		return nil, fmt.Errorf("making a temporary copy: %w", err)
	}
	return io.NewSectionReader(f, 0, size), nil
}

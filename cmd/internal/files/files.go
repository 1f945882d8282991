// Package files opens a command's inputs and creates its outputs so that nothing
// is lost: an output replaces its file in one step or not at all, and never
// replaces an input.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Standard is the path of standard input and standard output.
const Standard = "-"

// MaxWhole is the most bytes of a model, codebook or metadata file.
const MaxWhole = 16 << 20

// A Set holds the files of one run.
type Set struct {
	// Warn, if it is set, hears of a file that is used in spite of a fault.
	Warn func(message string)

	stdin      io.Reader
	stdout     io.Writer
	stdinTaken bool

	mu      sync.Mutex // lets an interrupted run be closed from another goroutine
	inputs  []*Input
	outputs []*Output
}

// NewSet returns a Set in which Standard names these streams.
func NewSet(stdin io.Reader, stdout io.Writer) *Set {
	return &Set{stdin: stdin, stdout: stdout}
}

// Warnf reports a fault in the named file that does not stop the run.
func (s *Set) Warnf(name, format string, args ...any) {
	if s.Warn != nil {
		s.Warn(name + ": " + fmt.Sprintf(format, args...))
	}
}

// An Input is an open file, pipe or device. Its Set closes it.
type Input struct {
	io.Reader
	Name string // for messages
	// File is the whole input if it is a regular file, and otherwise nil.
	File *io.SectionReader

	info   fs.FileInfo // of a regular file that no output may replace
	closer io.Closer
}

// Open opens an input, and protects it from the Set's outputs.
func (s *Set) Open(path string) (*Input, error) {
	in, err := s.open(path)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inputs = append(s.inputs, in)
	if f, ok := in.Reader.(*os.File); ok {
		if err := in.examine(f); err != nil {
			return nil, err
		}
	}
	for _, out := range s.outputs {
		if os.SameFile(in.info, out.info) {
			return nil, overwriteError(out.Name, in.Name)
		}
	}
	return in, nil
}

func (s *Set) open(path string) (*Input, error) {
	if path == Standard {
		if s.stdinTaken {
			return nil, errors.New("only one input can be standard input (-)")
		}
		s.stdinTaken = true
		return &Input{Reader: s.stdin, Name: "standard input"}, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, Describe(path, err)
	}
	return &Input{Reader: f, Name: path, closer: f}, nil
}

func (in *Input) examine(f *os.File) error {
	info, err := f.Stat()
	switch {
	case err != nil:
		return Describe(in.Name, err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder, not a file", in.Name)
	case !info.Mode().IsRegular():
		return nil
	}
	start, err := f.Seek(0, io.SeekCurrent) // standard input may have been read from already
	if err != nil {
		return Describe(in.Name, err)
	}
	in.info, in.File = info, io.NewSectionReader(f, start, info.Size()-start)
	return nil
}

// ReadFile returns the whole of a small input. Kind names it in the message
// about MaxWhole: "a model", "a codebook".
func (s *Set) ReadFile(path, kind string) ([]byte, error) {
	in, err := s.Open(path)
	if err != nil {
		return nil, err
	}
	return in.ReadAll(kind)
}

// ReadAll is ReadFile on an input that is already open.
func (in *Input) ReadAll(kind string) ([]byte, error) {
	tooLarge := fmt.Errorf("%s is larger than %d MiB, the limit for %s file", in.Name, MaxWhole>>20, kind)
	room := int64(MaxWhole) // untouched memory costs nothing, while growing would copy
	if in.File != nil {
		if room = in.File.Size(); room > MaxWhole {
			return nil, tooLarge
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, room+2*bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(in, MaxWhole+1)); err != nil {
		return nil, Describe(in.Name, err)
	}
	if data.Len() > MaxWhole {
		return nil, tooLarge
	}
	return data.Bytes(), nil
}

// Close discards the outputs that were not committed, and closes the inputs.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, out := range s.outputs {
		if out.pending != nil {
			_ = out.pending.Cleanup() // the run has already failed, for a better reason
		}
	}
	for _, in := range s.inputs {
		if in.closer != nil {
			_ = in.closer.Close() // nothing was written
		}
	}
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Describe puts the user's name for a file in place of the system call and its path.
func Describe(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func overwriteError(output, input string) error {
	return fmt.Errorf("writing to %s would overwrite %s, which this command reads; choose another output", output, input)
}

// Exists reports whether path names anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return path == Standard || err == nil
}

// HasExt reports whether a name has the extension ext, in any case.
func HasExt(name, ext string) bool { return strings.EqualFold(filepath.Ext(name), ext) }

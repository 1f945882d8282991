package input

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/scalar"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
)

// Unknown is a length that cannot be told before the stream ends.
const Unknown = scalar.Unknown

// BlockReals is the reals read at a time: enough to make a system call's cost
// small, and few enough to stay in the cache until they are decoded.
const BlockReals = 1 << 15

// Options say how to read samples.
type Options struct {
	Format string // "" to go by the extension
	Dim    int    // reals in a vector
	// Widen takes the file's own samples as the vectors where they do not divide
	// Dim, as when it has a channel for each of several antennas.
	Widen       bool
	Skip, Limit int64 // vectors; a Limit of 0 is none
	SigMF       sigmf.Options
}

// Samples reads a capture as vectors of float32.
type Samples struct {
	Name string
	Dim  int

	file        *file
	next, total int64 // count the whole file's vectors
	start, end  int64
	again       []float32 // given back by Unread
}

// OpenSamples opens the capture at path.
func OpenSamples(set *files.Set, path string, o Options) (*Samples, error) {
	q := request{path: path, format: o.Format, formats: sampleFormats(), fallback: "f32", flag: "--format", sigmf: o.SigMF}
	f, err := q.open(set)
	if err != nil {
		return nil, err
	}
	s := &Samples{Name: f.name, Dim: o.Dim, file: f, start: o.Skip, end: math.MaxInt64}
	if o.Limit > 0 && o.Limit < math.MaxInt64-o.Skip {
		s.end = o.Skip + o.Limit
	}
	if o.Dim%f.width != 0 {
		if !o.Widen {
			return nil, &WidthError{f.name, f.width, o.Dim}
		}
		s.Dim = f.width
	}
	if s.total, err = f.count(s.Dim); err != nil && s.end > s.total {
		if s.total > s.start {
			err = fmt.Errorf("%w (--limit %d reads the whole samples)", err, s.total-s.start)
		}
		return nil, named(s.Name, err)
	}
	return s, nil
}

// A WidthError says that a file's samples do not make vectors of the dimension asked for.
type WidthError struct {
	Name       string
	Width, Dim int
}

func (e *WidthError) Error() string {
	return fmt.Sprintf("%s has %d reals a sample, which do not make vectors of dimension %d", e.Name, e.Width, e.Dim)
}

// Len returns how many vectors Read yields in all, or Unknown.
func (s *Samples) Len() int64 {
	if s.total == Unknown {
		return Unknown
	}
	return max(0, min(s.total, s.end)-s.start)
}

// Skipped returns how many vectors come before the first that Read yields.
func (s *Samples) Skipped() int64 { return s.start }

// Total returns the vectors in the file, skipped ones and those past the limit included, or Unknown.
func (s *Samples) Total() int64 { return s.total }

// Read fills dst, which has room for a vector at least, with whole vectors and
// returns how many. It waits for the first only. After the last it verifies any
// checksum, and returns io.EOF. A capture with no vectors is an error.
func (s *Samples) Read(dst []float32) (vectors int, err error) {
	if len(s.again) > 0 {
		n := copy(dst[:len(dst)/s.Dim*s.Dim], s.again)
		s.again = s.again[n:]
		return n / s.Dim, nil
	}
	if s.next < s.start {
		if err := s.discard(s.start); err != nil {
			return 0, s.explain(err)
		}
	}
	if s.next >= s.end {
		if err := s.verify(); err != nil {
			return 0, err
		}
		return 0, io.EOF
	}
	vectors, err = s.advance(dst, s.end)
	return vectors, s.explain(err)
}

// Unread gives back the vectors last read, so that Read yields them again. It keeps the slice.
func (s *Samples) Unread(samples []float32) { s.again = samples }

func (s *Samples) explain(err error) error {
	switch {
	case !errors.Is(err, io.EOF) || s.next > s.start:
		return named(s.Name, err)
	case s.next == 0:
		return fmt.Errorf("%s has no samples", s.Name)
	}
	return fmt.Errorf("%s has %d samples, and --skip %d leaves none", s.Name, s.next, s.start)
}

func (s *Samples) advance(dst []float32, until int64) (int, error) {
	room := int(min(int64(len(dst)/s.Dim), until-s.next))
	n, err := s.file.read(dst[:room*s.Dim], s.Dim)
	if s.next += int64(n); errors.Is(err, io.EOF) {
		s.total = s.next
	}
	return n, err
}

func (s *Samples) discard(until int64) error {
	scratch := make([]float32, BlockReals)
	for s.next < until {
		if _, err := s.advance(scratch, until); err != nil {
			return err
		}
	}
	return nil
}

// verify reads to the end of a file that has a checksum.
func (s *Samples) verify() error {
	if b, ok := s.file.source.(*binarySource); ok && b.Checked {
		if _, err := io.Copy(io.Discard, b); err != nil {
			return named(s.Name, err)
		}
	}
	return nil
}

// Finish is for a reader that stops early. It verifies any checksum, and counts
// the vectors of a regular file for Total.
func (s *Samples) Finish() error {
	if s.total == Unknown && s.file.regular {
		if err := s.discard(math.MaxInt64); !errors.Is(err, io.EOF) {
			return named(s.Name, err)
		}
	}
	return s.verify()
}

// ReadUpTo returns the next vectors, as many as there are up to limit.
func (s *Samples) ReadUpTo(limit int) ([]float32, error) {
	samples := make([]float32, limit*s.Dim)
	have := 0
	for have < len(samples) {
		n, err := s.Read(samples[have:][:min(len(samples)-have, BlockReals)])
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		have += n * s.Dim
	}
	return samples[:have], nil
}

// A Reading is the start of a capture, as a format gives it.
type Reading struct {
	Format string
	Reals  []float32
}

// OtherReadings returns what the other common formats would have made of the first
// bytes that were read. It returns nothing for a file that states its own format.
func (s *Samples) OtherReadings() []Reading {
	b, ok := s.file.source.(*binarySource)
	if !ok || s.file.format.datatype == "" {
		return nil
	}
	var readings []Reading
	for _, f := range commonFormats() {
		other, err := f.layout()
		if err != nil || other.Type == b.Type {
			continue
		}
		reals := make([]float32, len(b.head)/other.Type.Size)
		scalar.Decode(reals, b.head, other.Type)
		readings = append(readings, Reading{f.name(), reals[min(int64(len(reals)), s.start*int64(s.Dim)):]})
	}
	return readings
}

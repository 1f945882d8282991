package scalar

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

// Unknown is the size of a stream that runs until its input ends.
const Unknown = -1

// A Stream is the numbers of a file, without its container.
type Stream struct {
	io.Reader
	Type    Type
	Width   int   // reals in one sample, over all its channels
	Complex bool  // the reals are I,Q pairs
	Size    int64 // bytes, or Unknown
	Checked bool  // reading to the end verifies a checksum
}

// Exactly returns a reader of the next n bytes of r, which fails if r has fewer.
func Exactly(r io.Reader, n int64) io.Reader {
	return &exact{io.LimitedReader{R: r, N: n}}
}

type exact struct{ io.LimitedReader }

func (e *exact) Read(p []byte) (int, error) {
	n, err := e.LimitedReader.Read(p)
	if errors.Is(err, io.EOF) && e.N > 0 {
		err = CutShort(e.N)
	}
	return n, err
}

// Then returns a reader of r and, once that has ended, of what next returns.
func Then(r io.Reader, next func() (io.Reader, error)) io.Reader {
	return io.MultiReader(r, later(sync.OnceValues(next)))
}

type later func() (io.Reader, error)

func (l later) Read(p []byte) (int, error) {
	r, err := l()
	if err != nil {
		return 0, err
	}
	return r.Read(p)
}

// CutShort is the error for a file that has fewer bytes than its header says.
func CutShort(missing int64) error {
	return fmt.Errorf("the file is cut short: its header promises %d more bytes", missing)
}

package framer

import (
	"errors"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

type format int

const (
	hard format = iota
	soft
	softInt8
)

// An output is the dst of one call.
type output struct {
	format        format
	symbols       []uint16
	soft          []float32
	softInt8      []int8
	size, written int
}

// width returns the values that a symbol takes.
func (o *output) width(book *codebook.Codebook) int {
	if o.format == hard {
		return 1
	}
	return book.Bits()
}

// erase writes n zeros.
func (o *output) erase(n int) {
	switch o.format {
	case hard:
		clear(o.symbols[o.written:][:n])
	case soft:
		clear(o.soft[o.written:][:n])
	default:
		clear(o.softInt8[o.written:][:n])
	}
	o.written += n
}

// A way is who decides, and whether that teaches.
type way int

const (
	fixed    way = iota // the receiver, which learns nothing
	tracking            // the receiver, which learns
	aside               // its snapshot
)

// decide writes the symbols from first up to last after the next. Until there is a model they
// are zeros, so that the output stays in step with the input.
func (f *Framer) decide(o *output, w way, first, last int) (err error) {
	if first == last {
		return nil
	}
	r, samples, n := f.r, f.window(first, last), (last-first)*o.width(f.r.Codebook())
	switch o.format {
	case hard:
		_, err = pick(w, r.Decode, r.Track, f.snapshot.Decode)(o.symbols[o.written:][:n], samples)
	case soft:
		_, err = pick(w, r.Soft, r.TrackSoft, f.snapshot.Soft)(o.soft[o.written:][:n], samples)
	default:
		_, err = pick(w, r.SoftInt8, r.TrackSoftInt8, f.snapshot.SoftInt8)(o.softInt8[o.written:][:n], samples)
	}
	if err != nil {
		o.erase(n)
		return unlessUntrained(err)
	}
	o.written += n
	return nil
}

func pick[T any](w way, fixed, tracking, aside T) T { return [...]T{fixed, tracking, aside}[w] }

func unlessUntrained(err error) error {
	if errors.Is(err, receiver.ErrUntrained) {
		return nil
	}
	return err
}

package input

import (
	"errors"
	"io"
)

// A Window carries a stream's overlap from block to block, and puts zeros past
// both ends, so that every vector of the stream has its neighbours.
type Window struct {
	// Position is the number of symbols before the block that Each is visiting.
	Position int64

	samples       *Samples
	before, after int
	buffer        []float32
	start, end    int // vectors of the buffer that are in use
	ended         bool
}

// NewWindow returns an empty Window on samples.
func NewWindow(samples *Samples, before, after int) *Window {
	buffer := make([]float32, 2*BlockReals+(before+2*after)*samples.Dim)
	return &Window{before: before, after: after, samples: samples, buffer: buffer, end: before}
}

// fill waits for more of the stream. After an error, such as io.EOF, the stream has
// ended and its last symbols have their neighbours.
func (w *Window) fill() error {
	dim := w.samples.Dim
	copy(w.buffer, w.buffer[w.start*dim:w.end*dim])
	w.start, w.end = 0, w.end-w.start
	free := w.buffer[w.end*dim:]
	n, err := w.samples.Read(free[:min(len(free), BlockReals)])
	if w.ended = err != nil; w.ended {
		clear(free[:w.after*dim])
		n = w.after
	}
	w.end += n
	return err
}

// Samples returns n symbols, from the one that is skip ahead, with their neighbours.
func (w *Window) Samples(skip, n int) []float32 {
	dim := w.samples.Dim
	return w.buffer[(w.start+skip)*dim:][:(w.before+n+w.after)*dim]
}

// Each calls visit on block after block of n symbols with their neighbours, to the stream's end.
func (w *Window) Each(visit func(samples []float32, n int) error) error {
	for !w.ended {
		if err := w.fill(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if n := w.end - w.start - w.before - w.after; n > 0 {
			if err := visit(w.Samples(0, n), n); err != nil {
				return err
			}
			w.start, w.Position = w.start+n, w.Position+int64(n)
		}
	}
	return nil
}

package framer

import "github.com/marginrx/marginrx/receiver"

// endless is a place that no stream reaches.
const endless = 1 << 62

// bite is how many vectors are copied at once, beyond the overlap. A larger one means fewer
// moves of those that are held, and more copying before a call's own samples can be read.
const bite = 512

// A stream holds the samples that later work needs. Within a call it reads the caller's own where
// it can, so that a long call copies only its two ends.
type stream struct {
	dim, before, after int
	// history and lookahead bound the vectors that are needed before and after the next symbol.
	history, lookahead int

	buffer []float32
	view   []float32 // the buffer's filled part, or the caller's samples
	first  int64     // the place of the view's first vector
	start  int64     // of the stream. Zeros stand before it.
	end    int64     // of the samples in view. Once it has ended, zeros follow.
	seen   int64     // the end of the samples that any work has depended on
	ended  bool
}

func (s *stream) init(c *receiver.Config, history, lookahead int) {
	s.dim, s.before, s.after = c.Dim, c.Before, c.After
	s.history, s.lookahead = history+c.Before, lookahead+c.After
	s.buffer = make([]float32, (3*s.history+s.lookahead+2*(bite+s.after))*s.dim)
}

// restart begins a new stream where the last one ended.
func (s *stream) restart() {
	s.view, s.first = s.buffer[:s.history*s.dim], s.end-int64(s.history)
	s.start, s.seen, s.ended = s.end, s.end, false
	clear(s.view)
}

func (s *stream) finish() {
	if !s.ended {
		filled := len(s.view)
		s.view, s.ended = s.buffer[:filled+s.after*s.dim], true
		clear(s.view[filled:])
	}
}

// from returns the samples from a place on.
func (s *stream) from(place int64) []float32 { return s.view[int(place-s.first)*s.dim:] }

// has reports whether the samples up to a place have come, and notes that they are needed.
func (s *stream) has(end int64) bool {
	if end > s.end {
		return false
	}
	s.seen = max(s.seen, end)
	return true
}

// ready returns the end of the symbols that have all their neighbours.
func (s *stream) ready() int64 {
	if s.ended {
		return s.end
	}
	return s.end - int64(s.after)
}

// window returns n symbols from a place on, with their neighbours.
func (s *stream) window(place int64, n int) []float32 {
	return s.from(place - int64(s.before))[:(s.before+n+s.after)*s.dim]
}

// unpadded returns which of n symbols from a place on have no padding among their neighbours.
func (s *stream) unpadded(place int64, n int) (first, last int) {
	first = int(min(max(0, s.start+int64(s.before)-place), int64(n)))
	return first, int(max(int64(first), min(int64(n), s.end-int64(s.after)-place)))
}

// add copies in some of the samples, and drops those that are too long before the next symbol.
func (s *stream) add(samples []float32, next int64) {
	samples = samples[:min(len(samples), (s.history+s.after+bite)*s.dim)]
	room := len(s.buffer) - s.after*s.dim
	if len(s.view)+len(samples) > room {
		s.keep(next, s.end)
	}
	n := copy(s.buffer[len(s.view):room], samples)
	s.view, s.end = s.buffer[:len(s.view)+n], s.end+int64(n/s.dim)
}

// borrow views the caller's samples, which begin at a place, if the next symbol needs none before them.
func (s *stream) borrow(samples []float32, place, next int64) bool {
	if next-int64(s.history) < place {
		return false
	}
	s.view, s.first, s.end = samples, place, place+int64(len(samples)/s.dim)
	return true
}

// keep moves the next symbol's history, and the samples up to end, to the front of the buffer.
func (s *stream) keep(next, end int64) {
	first := max(s.first, next-int64(s.history))
	n := copy(s.buffer, s.from(first)[:int(end-first)*s.dim])
	s.view, s.first, s.end = s.buffer[:n], first, end
}

package lock

import (
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// stuckRun equal vectors in a row are no longer taken for chance, on a link whose
	// level is above noiseless.
	stuckRun, noiseless = 8, 1e-8
)

// Stuck notices an input that stays the same, as from a dead converter.
type Stuck struct {
	last    []float32
	repeats int
}

// Layout gives s its memory.
func (s *Stuck) Layout(st *store.Store, dim int) {
	st.Part("stuck")
	s.last = st.Samples("last", dim)
	st.Int("repeats", &s.repeats, stuckRun)
}

// Note takes the next n vectors.
func (s *Stuck) Note(samples []float32, stride, n int) {
	first := max(n-stuckRun-1, 0)
	if n > 2 && samples[(n-1)*stride] != samples[(n-2)*stride] { // then what came before does not count
		first = n - 2
	}
	for i := first; i < n; i++ {
		vector := samples[i*stride:][:len(s.last)]
		s.repeats = min(s.repeats+1, stuckRun)
		for k, v := range vector {
			if v != s.last[k] {
				s.last[k], s.repeats = v, 0
			}
		}
		if !dense.Finite(vector) {
			s.Forget()
		}
	}
}

// Moves is Note for a run of finite pairs, if each differs from the one before. It reports whether they do.
func (s *Stuck) Moves(pairs []float32) bool {
	last := [2]float32(s.last)
	for i := 1; i < len(pairs); i += 2 {
		if pairs[i-1] == last[0] && pairs[i] == last[1] {
			return false
		}
		if pairs[i-1] != last[0] { // as in Note, a zero keeps its sign
			last[0] = pairs[i-1]
		}
		if pairs[i] != last[1] {
			last[1] = pairs[i]
		}
	}
	s.last[0], s.last[1], s.repeats = last[0], last[1], 0
	return true
}

// On reports whether the last vector was stuck, on the link that l watches.
func (s *Stuck) On(l *Lock) bool {
	return s.repeats == stuckRun && l.UsualLevel() > noiseless
}

// Forget begins a new stream.
func (s *Stuck) Forget() {
	clear(s.last)
	s.repeats = 0
}

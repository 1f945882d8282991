package pegasos

import "github.com/marginrx/marginrx/linalg"

// State is everything in a learner that steps change. A matrix that the model
// does not have is empty.
type State struct {
	H linalg.Matrix // Dim × the codebook's columns
	K linalg.Matrix // the bound on HᵀH
	S linalg.Matrix // Dim × Dim
	// Steps is the number taken; the next has length 1/(λ·(Steps + 1)).
	Steps uint64
	// Random is the state of the generator.
	Random uint64
	// WarmStart is that of the projection of S. It affects only rounding, and may
	// be nil in a State given to SetState.
	WarmStart []float64
}

// State returns the learner's state. Its slices are the learner's own storage,
// which later steps overwrite: read or copy them, and do not write to them.
func (l *Learner) State() State {
	return State{l.now.h, l.now.k, l.now.s, l.now.steps, uint64(l.now.random), l.warmStart()}
}

// SetState copies s into the learner, to resume a run exactly or to start from a
// chosen iterate. K and S must be symmetric; the next step projects them.
func (l *Learner) SetState(s State) error {
	for _, pair := range [][2]linalg.Matrix{{s.H, l.now.h}, {s.K, l.now.k}, {s.S, l.now.s}} {
		if !pair[0].HasShape(pair[1].Rows, pair[1].Cols) {
			return ErrShape
		}
		if !linalg.Finite(pair[0].Data) {
			return ErrNotFinite
		}
	}
	warm := l.warmStart()
	if len(s.WarmStart) != 0 && len(s.WarmStart) != len(warm) {
		return ErrShape
	}
	l.now.copyFrom(&iterate{s.H, s.K, s.S, s.Steps, generator(s.Random)})
	clear(warm[copy(warm, s.WarmStart):])
	return nil
}

// Reset returns the learner to the zero iterate and its seed. A known H is zeroed too.
func (l *Learner) Reset() {
	clear(l.now.h.Data)
	clear(l.now.k.Data)
	clear(l.now.s.Data)
	clear(l.warmStart())
	l.now.steps, l.now.random = 0, generator(l.config.Seed)
}

func (l *Learner) warmStart() []float64 {
	if l.additive == nil {
		return nil
	}
	return l.additive.psd.WarmStart()
}

// iterateCopies is the number of iterates that a Learner holds.
const iterateCopies = 4

// iterate is the hypothesis of Algorithm 1 and its place in the run.
type iterate struct {
	h, k, s linalg.Matrix
	steps   uint64
	random  generator
}

func newIterate(c Config) iterate {
	it := iterate{random: generator(c.Seed)}
	if c.hasH() {
		it.h = linalg.NewMatrix(c.Dim, c.Codebook.Cols)
	}
	if c.Model != Additive {
		it.k = linalg.NewMatrix(c.Codebook.Cols, c.Codebook.Cols)
	}
	if c.Model != Nonlinear {
		it.s = linalg.NewMatrix(c.Dim, c.Dim)
	}
	return it
}

func (it *iterate) copyFrom(from *iterate) {
	copy(it.h.Data, from.h.Data)
	copy(it.k.Data, from.k.Data)
	copy(it.s.Data, from.s.Data)
	it.steps, it.random = from.steps, from.random
}

// time returns the t of the next step.
func (it *iterate) time() float64 { return float64(it.steps) + 1 }

// through sets dst to Hx, where H is the identity if the model has none.
func (it *iterate) through(dst, x []float64) {
	if it.h.Rows == 0 {
		copy(dst, x)
		return
	}
	it.h.MulVec(dst, x)
}

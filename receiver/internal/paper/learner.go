// Package paper puts the learners of the two papers behind one face: pilots or
// noise go in, and means and a precision come out, all in the caller's own units.
package paper

import (
	"errors"
	"math"
	"math/bits"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
	"github.com/marginrx/marginrx/pegasos/kernel"
)

// The errors of a Learner's methods.
var (
	ErrDiverged     = errors.New("the learner diverged")
	ErrTooFewPilots = errors.New("too few usable pilots, or too few different ones")
	ErrUnsupported  = errors.New("this receiver cannot learn from such input: noise alone needs the auto or additive learner, the codebook's dimension and no window, and points that are not codewords need auto")
	errSample       = errors.New("sample has the wrong size, a symbol out of range, or a value that is not finite")
	errState        = errors.New("saved state is damaged or belongs to other settings")
)

// maxEnergy bounds a sample's squared length. It is ample for float32 samples, and
// far enough from overflow for any sum of squares.
const maxEnergy = 1e100

// Data is a set of samples. sent is −1 for noise alone.
type Data = pegasos.Data

// method is what differs between the learners. Its samples have been checked.
type method interface {
	// train starts after a reset, and may leave any state on an error.
	train(d Data) error
	observe(y []float64, sent int) error
	model(means, precision linalg.Matrix) bool
	// adopt starts after a reset.
	adopt(means, precision linalg.Matrix)
	reset()
	trainSNR() float64
	// transfer passes the whole state through c, and reports whether it is valid.
	transfer(c *codec) bool
}

// Learner is one of the papers' learners. Only New allocates.
type Learner struct {
	method          method
	codewords, dim  int
	learnsFromNoise bool
	y               []float64
	codec           codec
	backup          []byte // the state to go back to on an error
}

// New returns a learner that has seen nothing.
func New(c Config) (*Learner, error) {
	c, err := c.Resolve()
	if err != nil {
		return nil, err
	}
	l := &Learner{codewords: c.codewords().Rows, dim: c.Dim, learnsFromNoise: c.Kind == Additive, y: make([]float64, c.Dim)}
	if c.Kind == Kernel {
		l.method, err = newSmoother(c)
	} else {
		l.method, err = newMargin(c)
	}
	if err != nil {
		return nil, err
	}
	l.Reset()
	l.backup = make([]byte, len(l.AppendState(nil)))
	return l, nil
}

// Footprint returns an upper bound on the bytes that New(c) holds, apart from the
// allocator's rounding, or 0 if c is invalid.
func Footprint(c Config) int {
	const structBytes = 256 * bits.UintSize / 8 // mostly slices and pointers
	c, err := c.Resolve()
	if err != nil {
		return 0
	}
	m, dx, dy := c.codewords().Rows, c.featureCount(), c.Dim
	fitState := (dx+dy+1)*(dx+dy) + dy*(dx+dy+1) + 8
	fit := 2*fitState + (m+dx+2)*dx + 3*dy*dy + 4*dy // its copy in the backup too
	if c.Kind == Kernel {
		return structBytes + wordBytes*(fit+6*m*dy) + kernel.TableFootprint(m, dx, dy)
	}
	state := (dy+dx)*dx + 4*dy*dy + dy + 8
	return structBytes + wordBytes*(fit+2*state+(m+dx+dy+4)*dy) +
		pegasos.Footprint(c.pegasosConfig(linalg.Matrix{Rows: m, Cols: dx}))
}

// Train learns afresh from d. On an error the learner is unchanged.
func (l *Learner) Train(d Data) error {
	for i := range d.Len() {
		if sent, ok := d.At(i, l.y); ok {
			if err := l.check(l.y, sent); err != nil {
				return err
			}
		}
	}
	l.Checkpoint()
	l.Reset()
	err := l.method.train(d)
	if err != nil {
		l.Rollback()
	}
	return err
}

// Checkpoint keeps the state for Rollback. Train and LoadState begin with it.
func (l *Learner) Checkpoint() { l.AppendState(l.backup[:0]) }

// Rollback returns to the last Checkpoint.
func (l *Learner) Rollback() { l.read(l.backup) }

// TakesNoise reports whether the learner can learn from noise alone.
func (l *Learner) TakesNoise() bool { return l.learnsFromNoise }

// Observe makes one online update. On an error the learner is unchanged.
func (l *Learner) Observe(y []float64, sent int) error {
	if err := l.check(y, sent); err != nil {
		return err
	}
	copy(l.y, y) // so that the caller's y does not escape to the heap
	return l.method.observe(l.y, sent)
}

func (l *Learner) check(y []float64, sent int) error {
	switch {
	case len(y) != l.dim || sent < pegasos.Noise || sent >= l.codewords || !(linalg.Dot(y, y) <= maxEnergy):
		return errSample
	case sent == pegasos.Noise && !l.learnsFromNoise:
		return ErrUnsupported
	}
	return nil
}

// Model writes the current decoder, and reports whether it is usable. If it is
// not, the slices may hold anything.
func (l *Learner) Model(means, precision []float64) bool {
	mu, s, ok := l.views(means, precision)
	return ok && l.method.model(mu, s) && usable(mu, s)
}

// Adopt continues from a saved model that has no state, as nearly as the learner
// can. It ignores a model that is not usable.
func (l *Learner) Adopt(means, precision []float64) {
	if mu, s, ok := l.views(means, precision); ok && usable(mu, s) {
		l.Reset()
		l.method.adopt(mu, s)
	}
}

func (l *Learner) views(means, precision []float64) (mu, s linalg.Matrix, ok bool) {
	mu = linalg.Matrix{Rows: l.codewords, Cols: l.dim, Data: means}
	s = linalg.Matrix{Rows: l.dim, Cols: l.dim, Data: precision}
	return mu, s, mu.HasShape(l.codewords, l.dim) && s.HasShape(l.dim, l.dim)
}

// usable reports whether a decoder is finite and tells some codewords apart.
func usable(means, precision linalg.Matrix) bool {
	size := radius(means)
	return size > 0 && size <= math.MaxFloat64 && linalg.Finite(precision.Data) && precision.Trace() > 0
}

// TrainSNR returns the Γ in use, or 0 for a learner that has none.
func (l *Learner) TrainSNR() float64 {
	return l.method.trainSNR()
}

// Reset forgets everything.
func (l *Learner) Reset() {
	l.method.reset()
}

// eachSample calls visit on the usable samples of d in order, read into y.
func eachSample(d Data, y []float64, visit func(sent int)) {
	for i := range d.Len() {
		if sent, ok := d.At(i, y); ok {
			visit(sent)
		}
	}
}

package kernel

import (
	"cmp"
	"math"

	"github.com/marginrx/marginrx/linalg"
)

const (
	defaultCentres = 64
	defaultNovelty = 0.1
	// minNovelty keeps the centres' Gram matrix well clear of singular.
	minNovelty = 1e-8
)

// Budget bounds what a Regressor keeps.
type Budget struct {
	// Centres is the most inputs that are kept; 0 means 64.
	Centres int
	// Novelty is the share of ‖K(x, ·)‖² that must lie outside the span of the centres
	// for x to become one, from 1e-8 to below 1; 0 means 0.1. Too low, and the first
	// inputs use up the budget; too high, and it is never used.
	Novelty float64
}

// Regressor is the learner for continuous inputs. A novel input becomes a centre
// while the budget lasts. For any other, K(x, ·) is replaced by its projection on
// the span of the centres, which keeps Lemma 3.1's bound. An update or a prediction
// costs the number of centres squared.
type Regressor struct {
	config Config
	budget Budget

	count   int // centres in use
	centres linalg.Matrix
	// factor is the Cholesky factor of the centres' Gram matrix. It defines an
	// orthonormal basis of their span, in which the functions below are held.
	factor    linalg.Matrix
	iterate   linalg.Matrix // a row of outputs for each basis function
	predictor linalg.Matrix // iterate, or its running average
	kappa2    float64       // the largest K(x, x) so far
	steps     uint64

	basis []float64 // the basis functions at the input in hand
	move  []float64
}

// NewRegressor returns a learner for inputs of that many reals.
func NewRegressor(inputs int, b Budget, c Config) (*Regressor, error) {
	c, err := c.Resolve()
	b.Centres, b.Novelty = cmp.Or(b.Centres, defaultCentres), cmp.Or(b.Novelty, defaultNovelty)
	switch {
	case err != nil:
		return nil, err
	case inputs < 1 || inputs > MaxDim:
		return nil, badSetting("%d inputs is outside 1–%d", inputs, MaxDim)
	case b.Centres < 1 || b.Centres > MaxCentres:
		return nil, badSetting("%d centres is outside 1–%d", b.Centres, MaxCentres)
	case !(b.Novelty >= minNovelty && b.Novelty < 1):
		return nil, badSetting("novelty %g is outside [%g, 1)", b.Novelty, minNovelty)
	}
	return &Regressor{
		config: c, budget: b,
		centres: linalg.NewMatrix(b.Centres, inputs), factor: linalg.NewMatrix(b.Centres, b.Centres),
		iterate: linalg.NewMatrix(b.Centres, c.Outputs), predictor: linalg.NewMatrix(b.Centres, c.Outputs),
		basis: make([]float64, b.Centres), move: make([]float64, c.Outputs),
	}, nil
}

// Update learns that the input x gave the output y.
func (r *Regressor) Update(x, y []float64) error {
	if err := checkVector(y, r.config.Outputs); err != nil {
		return err
	}
	self, err := r.project(x)
	if err != nil {
		return err
	}
	r.admit(x, self, r.budget.Novelty)
	r.kappa2 = max(r.kappa2, self)
	step := float64(r.steps) + 1
	rate := r.config.rate(step, r.kappa2)

	r.evaluate(r.move, r.iterate)
	r.config.influence(r.move, y, r.move, rate)
	linalg.Scale(r.inUse(r.iterate), 1-r.config.Lambda*rate)
	for i, value := range r.basis[:r.count] {
		linalg.AddScaled(r.iterate.Row(i), value, r.move)
	}
	r.config.blend(r.predictor.Data, r.inUse(r.iterate), step)
	r.steps++
	return nil
}

// Predict writes the learned output for the input x to dst.
func (r *Regressor) Predict(dst, x []float64) error {
	if len(dst) != r.config.Outputs {
		return ErrShape
	}
	if _, err := r.project(x); err != nil {
		return err
	}
	r.evaluate(dst, r.predictor)
	return nil
}

// project sets basis to the coordinates of K(x, ·), and returns K(x, x).
func (r *Regressor) project(x []float64) (float64, error) {
	if err := checkVector(x, r.centres.Cols); err != nil {
		return 0, err
	}
	self := r.config.kernel(x, x)
	if self > maxValue {
		return 0, ErrNotFinite
	}
	for i := range r.count {
		row := r.factor.Row(i)
		r.basis[i] = (r.config.kernel(x, r.centres.Row(i)) - linalg.Dot(row[:i], r.basis)) / row[i]
	}
	return self, nil
}

// admit makes the input just projected a centre, if it is novel and there is room.
func (r *Regressor) admit(x []float64, self, novelty float64) bool {
	outside := self - linalg.Dot(r.basis[:r.count], r.basis)
	if r.count == r.budget.Centres || !(outside > novelty*self) {
		return false
	}
	r.basis[r.count] = math.Sqrt(outside)
	copy(r.factor.Row(r.count), r.basis[:r.count+1])
	copy(r.centres.Row(r.count), x)
	r.count++
	return true
}

// evaluate sets dst to the function f at the input just projected.
func (r *Regressor) evaluate(dst []float64, f linalg.Matrix) {
	clear(dst)
	for i, value := range r.basis[:r.count] {
		linalg.AddScaled(dst, value, f.Row(i))
	}
}

// inUse returns the rows of m that belong to centres.
func (r *Regressor) inUse(m linalg.Matrix) []float64 {
	return m.Data[:r.count*m.Cols]
}

// Centres returns the number of centres in use.
func (r *Regressor) Centres() int {
	return r.count
}

// Norm returns ‖f‖ of the last iterate, in the kernel's space. By Lemma 3.1 it
// never passes κσ/λ.
func (r *Regressor) Norm() float64 {
	return math.Sqrt(linalg.Dot(r.iterate.Data, r.iterate.Data))
}

// SetSigma changes σ for the updates that follow, as when the noise level is
// being estimated alongside.
func (r *Regressor) SetSigma(sigma float64) error {
	return r.config.setSigma(sigma)
}

// Reset returns the regressor to f = 0, with no centres.
func (r *Regressor) Reset() {
	clear(r.iterate.Data)
	clear(r.predictor.Data)
	r.count, r.kappa2, r.steps = 0, 0, 0
}

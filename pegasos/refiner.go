package pegasos

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/marginrx/marginrx/linalg"
)

const (
	// Step t has length refineRate/(dim²·√(t + refineWarmUp)), which trades fast
	// learning against noisy iterates. t stops at refineHorizon, so that a Refiner
	// follows a changing link for ever.
	refineRate, refineWarmUp, refineHorizon = 2.2, 30, 4096

	// hopeless is the margin below which a sample is an outlier that no precision can save.
	hopeless = -3
	// longSample, times dim, is the squared length from which a sample's step is
	// shortened. One that runs along the boundary can be of any length.
	longSample = 16
	// The average spans about the last 1/averageShare of the steps.
	averageShare = 2
	// startShare of the start stays in the result, so that no direction is ignored.
	startShare = 1e-4
)

// A Refiner improves a precision by Algorithm 1 on the hinge loss (9), one sample
// at a time. It is the margin step of package receiver's default learner.
//
// It works in the coordinates that its start, S₀ = L·Lᵀ, makes white. There the
// curvature is near one at any SNR, so it needs no λ: the start and the averaging
// regularise. With u the unit vector along Lᵀδ, and a = Lᵀ(noise + δ/2):
//
//	W ← Π₊(W + η·(a·uᵀ + u·aᵀ))   if −3 < aᵀ·W·u < 1, from W = I
//
// The result is L·W̄·Lᵀ, for the running average W̄ scaled to the trace of I.
type Refiner struct {
	state                  []float64     // all that follows, up to the scratch
	root, iterate, average linalg.Matrix // Lᵀ, W and W̄
	steps                  *float64

	psd         *linalg.PSD
	work        linalg.Matrix
	a, u, image []float64
}

// NewRefiner returns a Refiner for vectors of dim reals, whose start is the identity.
func NewRefiner(dim int) (*Refiner, error) {
	if dim < 1 || dim > MaxDim {
		return nil, fmt.Errorf("%w: %d reals in a vector is outside 1–%d", ErrSetting, dim, MaxDim)
	}
	psd, err := linalg.NewPSD(dim)
	if err != nil {
		return nil, err
	}
	state, vectors := make([]float64, 3*dim*dim+1), linalg.NewMatrix(3, dim)
	matrix := func(i int) linalg.Matrix {
		return linalg.Matrix{Rows: dim, Cols: dim, Data: state[i*dim*dim:][:dim*dim]}
	}
	r := &Refiner{
		state: state, root: matrix(0), iterate: matrix(1), average: matrix(2), steps: &state[3*dim*dim],
		psd: psd, work: linalg.NewMatrix(dim, dim), a: vectors.Row(0), u: vectors.Row(1), image: vectors.Row(2),
	}
	r.root.SetIdentity()
	r.Reset()
	return r, nil
}

// RefinerFootprint returns the bytes that NewRefiner(dim) allocates, apart from
// the allocator's rounding.
func RefinerFootprint(dim int) int {
	const structBytes = int(unsafe.Sizeof(Refiner{}))
	return structBytes + floatBytes*(4*dim*dim+3*dim+1) + linalg.PSDFootprint(dim)
}

// Reset forgets the steps, and keeps the start.
func (r *Refiner) Reset() {
	r.iterate.SetIdentity()
	r.average.SetIdentity()
	*r.steps = 0
}

// State returns the storage of all that the Refiner has been given and has
// learned: Lᵀ, W, W̄ and the step count. Save and restore it to resume exactly.
func (r *Refiner) State() []float64 { return r.state }

// SetStart takes a positive definite precision, such as the inverse of the noise's
// covariance. What has been learned relative to the last start carries over.
func (r *Refiner) SetStart(precision linalg.Matrix) error {
	n := len(r.a)
	if !precision.HasShape(n, n) {
		return ErrShape
	}
	if err := linalg.Cholesky(r.work, precision); err != nil {
		return err
	}
	for i := range n {
		for j, v := range r.work.Row(i) {
			r.root.Data[j*n+i] = v
		}
	}
	return nil
}

// Step tries a noise vector on two codewords. difference is δ: the sent one's mean
// less its rival's, times the training SNR Γ. Steps do most where δ is about five
// deviations of the noise long, and the rival is the one most at risk.
func (r *Refiner) Step(noise, difference []float64) error {
	n := len(r.a)
	if len(noise) != n || len(difference) != n {
		return ErrShape
	}
	r.root.MulVec(r.u, difference)
	r.root.MulVec(r.a, noise)
	linalg.AddScaled(r.a, 0.5, r.u)
	length2, size := linalg.Dot(r.u, r.u), linalg.Dot(r.a, r.a)
	if !(length2 > 0 && length2+size <= math.MaxFloat64) {
		return ErrNotFinite
	}
	linalg.Scale(r.u, 1/math.Sqrt(length2))
	r.iterate.MulVec(r.image, r.u)

	t := min(max(*r.steps, 0)+1, refineHorizon)
	if margin := linalg.Dot(r.a, r.image); margin > hopeless && margin < 1 {
		rate := refineRate / float64(n*n) * math.Sqrt(min(1, longSample*float64(n)/size)/(t+refineWarmUp))
		copy(r.work.Data, r.iterate.Data)
		r.work.AddOuter(rate, r.a, r.u)
		r.work.AddOuter(rate, r.u, r.a)
		r.psd.Reset() // a warm start would be further state
		if r.psd.Project(r.work) != nil {
			return ErrDiverged
		}
		copy(r.iterate.Data, r.work.Data)
	}
	share := averageShare / (t + averageShare)
	for i, v := range r.iterate.Data {
		r.average.Data[i] += share * (v - r.average.Data[i])
	}
	*r.steps = t
	return nil
}

// Precision writes the result, which is positive definite and at the start's scale.
func (r *Refiner) Precision(dst linalg.Matrix) error {
	n := len(r.a)
	if !dst.HasShape(n, n) {
		return ErrShape
	}
	scale := float64(n) / r.average.Trace()
	if !positive(scale) {
		return ErrDiverged
	}
	clear(dst.Data)
	for i := range n { // L·W̄·Lᵀ is the sum over i of column i of L times row i of W̄·Lᵀ
		clear(r.image)
		for k, v := range r.average.Row(i) {
			linalg.AddScaled(r.image, scale*v, r.root.Row(k))
		}
		linalg.AddScaled(r.image, startShare, r.root.Row(i))
		dst.AddOuter(1, r.root.Row(i), r.image)
	}
	dst.Mirror()
	return nil
}

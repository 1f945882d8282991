package paper

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
)

// frame is the affine change from the caller's units to those in which a max-margin
// learner works. With a given λ it is the identity.
type frame struct {
	centre []float64
	into   linalg.Matrix // y′ = into·(y − centre)
	back   linalg.Matrix // the inverse of into
	// noise is the variance of each real of the noise, which is white in the frame.
	noise float64

	work    linalg.Matrix
	centred []float64
}

func newFrame(dim int) *frame {
	square := func() linalg.Matrix { return linalg.NewMatrix(dim, dim) }
	return &frame{centre: make([]float64, dim), into: square(), back: square(), work: square(), centred: make([]float64, dim)}
}

func (f *frame) reset() {
	clear(f.centre)
	f.into.SetIdentity()
	f.back.SetIdentity()
	f.noise = 1
}

func (f *frame) transfer(c *codec) {
	c.amounts(&f.noise)
	c.floats(f.centre, f.into.Data, f.back.Data)
}

// whiten makes noise of that covariance white, of unit variance. It overwrites
// covariance, and leaves the frame alone if that is not positive definite.
func (f *frame) whiten(centre []float64, covariance linalg.Matrix) bool {
	if linalg.Cholesky(covariance, covariance) != nil {
		return false
	}
	f.reset()
	copy(f.centre, centre)
	copy(f.back.Data, covariance.Data)
	for i := range f.into.Rows { // forward substitution on the identity
		row := f.back.Row(i)
		for k, v := range row[:i] {
			linalg.AddScaled(f.into.Row(i), -v, f.into.Row(k))
		}
		linalg.Scale(f.into.Row(i), 1/row[i])
	}
	return true
}

// setUnit makes what has that length in the frame have length 1.
func (f *frame) setUnit(length float64) {
	linalg.Scale(f.into.Data, 1/length)
	linalg.Scale(f.back.Data, length)
	f.noise /= length * length
}

// enter sets dst, which may be y, to a sample in the frame. Noise alone holds no offset.
func (f *frame) enter(dst, y []float64, sent int) {
	if sent == pegasos.Noise {
		copy(f.centred, y)
	} else {
		linalg.Subtract(f.centred, y, f.centre)
	}
	f.into.MulVec(dst, f.centred)
}

// leave sets precision to the matrix s of the frame, in the caller's units.
func (f *frame) leave(precision, s linalg.Matrix) {
	multiply(f.work, s, f.into)
	clear(precision.Data)
	for k := range s.Rows {
		for i, v := range f.into.Row(k) {
			linalg.AddScaled(precision.Row(i), v, f.work.Row(k))
		}
	}
	precision.Mirror()
}

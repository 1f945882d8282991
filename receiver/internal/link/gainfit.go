package link

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A GainFit finds the gain h for which h·x − target is uncorrelated, in a metric,
// with a mean and with that mean in quadrature. As means carry no noise, noise in
// x does not bias it.
type GainFit struct {
	iq           bool
	matrix       [4]float64
	right        [2]float64
	turned, pull []float64
}

// Layout gives f its memory.
func (f *GainFit) Layout(st *store.Store, dim int, iq bool) {
	f.iq, f.turned, f.pull = iq, store.Make[float64](st, dim), store.Make[float64](st, dim)
}

// Add takes in one sample.
func (f *GainFit) Add(metric, mean, x, target []float64, weight float64) {
	dense.Rotate(f.turned, mean, 1i)
	for k, instrument := range [2][]float64{mean, f.turned} {
		dense.Apply(f.pull, metric, instrument)
		f.matrix[2*k] += weight * linalg.Dot(x, f.pull)
		f.matrix[2*k+1] += weight * dense.QuadratureDot(x, f.pull)
		f.right[k] += weight * linalg.Dot(target, f.pull)
	}
}

// Solve returns h, which is real for real vectors, and begins a new fit. It is
// not finite if the samples do not determine it.
func (f *GainFit) Solve() complex128 {
	m, r := f.matrix, f.right
	f.matrix, f.right = [4]float64{}, [2]float64{}
	if !f.iq {
		return complex(r[0]/m[0], 0)
	}
	determinant := m[0]*m[3] - m[1]*m[2]
	return complex((r[0]*m[3]-r[1]*m[1])/determinant, (r[1]*m[0]-r[0]*m[2])/determinant)
}

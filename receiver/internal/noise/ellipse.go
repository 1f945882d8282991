package noise

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// ellipseDeviations is the level of the test below.
const ellipseDeviations = 2.1

// ellipseTest asks whether the noise's tails point another way than its core. If
// they do not, the noise is elliptical and a start is already the best precision:
// margin steps could only fit chance, and held-out errors, which share that chance,
// are too few to show it.
type ellipseTest struct {
	dim    int
	sum    []float64 // Σ contrast·r·rᵀ/q, lower triangle
	spread float64   // Σ contrast²
}

func (t *ellipseTest) layout(st *store.Store, dim int) {
	st.Part("ellipse test")
	t.dim, t.sum = dim, st.Floats("sum", dim*dim)
	st.Float("spread", &t.spread)
}

// add takes a residual whose squared length in the metric is q, from noise at level times
// the usual. Its contrast is the Laguerre polynomial that a fit of the covariance leaves untouched.
func (t *ellipseTest) add(residual []float64, q, level float64) {
	q /= level
	turn := float64(t.dim + 5)
	slope := q - turn
	if q > 2*turn {
		slope = 2 * turn * turn / q
	}
	dense.AddLower(t.sum, slope/level, residual)
	t.spread += slope * slope * q * q
}

func (t *ellipseTest) fade(keep float64) {
	linalg.Scale(t.sum, keep)
	t.spread *= keep * keep
}

// evidence returns how clearly the noise is not elliptical, from 0 to 1.
func (t *ellipseTest) evidence(metric, scratch []float64) float64 {
	energy, _ := anisotropy(t.sum, metric, scratch, t.dim)
	return dense.Evidence(energy/t.spread, dense.Chance(float64(max(t.dim*(t.dim+1)/2-1, 1)), ellipseDeviations))
}

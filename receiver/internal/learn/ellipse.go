package learn

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// ellipseDeviations is the chance level of the test below.
const ellipseDeviations = 3

// ellipseTest asks whether the noise's tails point another way than its core.
// If they do not, the noise is elliptical and a start is already the best
// precision: margin steps could only fit chance, and held-out errors, which
// share that chance, are too few to show it.
type ellipseTest struct {
	sum    []float64 // Σ contrast·r·rᵀ/q, lower triangle
	spread float64   // Σ contrast²
}

func (t *ellipseTest) layout(st *store.Store, dim int) {
	st.Part("ellipse test")
	t.sum = st.Floats("sum", dim*dim)
	st.Float("spread", &t.spread)
}

// add takes a residual whose squared length in the metric is q. Its contrast is
// the Laguerre polynomial that a fit of the covariance leaves untouched.
func (t *ellipseTest) add(residual []float64, q float64) {
	turn := float64(len(residual) + 5)
	slope := q - turn
	if q > 2*turn {
		slope = 2 * turn * turn / q
	}
	addOuter(t.sum, slope, residual)
	t.spread += slope * slope * q * q
}

func (t *ellipseTest) fade(keep float64) {
	if t.spread < forgotten {
		keep = 0
	}
	linalg.Scale(t.sum, keep)
	t.spread *= keep * keep
}

// fails reports whether the noise is clearly not elliptical.
func (t *ellipseTest) fails(w *workspace, metric []float64) bool {
	n, product := w.dim, w.matrix
	mirror(t.sum, n)
	for i := range n {
		apply(row(product, i, n), metric, row(t.sum, i, n))
	}
	d, energy := float64(n), 0.0
	for i := range n {
		for j := range n {
			energy += product[i*n+j] * product[j*n+i]
		}
	}
	energy -= trace(product, n) * trace(product, n) / d
	return n > 1 && energy*d*(d+2)/2 > t.spread*chanceLevel(d*(d+1)/2-1, ellipseDeviations)
}

package noise

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Floors on a covariance, at unit signal power. The first bounds its condition, as
// float32 samples allow no deeper null; the second serves noiseless links.
const relativeFloor, absoluteFloor = 1e-10, 1e-10

// scatter is a weighted sum of the residuals' outer products.
type scatter struct {
	dim     int
	sum     []float64 // lower triangle
	count   float64   // of the samples, by their own weights
	weight  float64   // the same, times those given here
	energy2 float64   // Σ (weight·|residual|²)²
}

func (s *scatter) layout(st *store.Store, part string, dim int) {
	st.Part(part)
	s.dim, s.sum = dim, st.Floats("sum", dim*dim)
	st.Float("count", &s.count)
	st.Float("weight", &s.weight)
	st.Float("squared energy", &s.energy2)
}

func (s *scatter) add(x *link.Sample, weight float64) {
	whole := x.Weight * weight
	s.count += x.Weight
	s.weight += whole
	s.energy2 += whole * weight * x.Energy * x.Energy
	if r := x.Residual; len(r) == 2 { // which spares a call for each sample
		m, a, b := (*[4]float64)(s.sum), whole*r[0], whole*r[1]
		m[0], m[2], m[3] = m[0]+a*r[0], m[2]+a*r[1], m[3]+b*r[1]
	} else {
		dense.AddLower(s.sum, whole, r)
	}
}

func (s *scatter) fade(keep float64) {
	if s.weight < dense.Tiny {
		keep = 0
	}
	linalg.Scale(s.sum, keep)
	s.count, s.weight, s.energy2 = keep*s.count, keep*s.weight, keep*s.energy2
}

func (s *scatter) merge(other *scatter) {
	linalg.AddScaled(s.sum, 1, other.sum)
	s.count, s.weight, s.energy2 = s.count+other.count, s.weight+other.weight, s.energy2+other.energy2
}

// power returns the mean squared length of the residuals.
func (s *scatter) power() float64 {
	return dense.Square(s.sum, s.dim).Trace() / max(s.weight, dense.Tiny)
}

// variance returns that of white noise with the same power, with the floors.
func (s *scatter) variance() float64 {
	return s.power()*(1/float64(s.dim)+relativeFloor) + absoluteFloor
}

// covariance sets dst to the scatter's mean, with the floors.
func (s *scatter) covariance(dst []float64) {
	clear(dst)
	linalg.AddScaled(dst, 1/max(s.weight, dense.Tiny), s.sum)
	dense.Square(dst, s.dim).Mirror()
	dense.AddDiagonal(dst, s.dim, relativeFloor*s.power()+absoluteFloor)
}

// anisotropy returns how far a sum of outer products is from white in a metric, and
// its trace there. Over the sum of the terms' squared traces, the former is a χ² of
// d(d+1)/2 − 1 degrees of freedom if their directions are random.
func anisotropy(sum, metric, product []float64, dim int) (energy, trace float64) {
	dense.Square(sum, dim).Mirror()
	for i := range dim {
		dense.Apply(dense.Row(product, i, dim), metric, dense.Row(sum, i, dim))
	}
	for i := range dim {
		for j := range dim {
			energy += product[i*dim+j] * product[j*dim+i]
		}
	}
	d := float64(dim)
	trace = dense.Square(product, dim).Trace()
	return (energy - trace*trace/d) * d * (d + 2) / 2, trace
}

// anisotropic reports whether an anisotropy is beyond chance.
func anisotropic(chi2 float64, dim int, deviations float64) bool {
	return dim > 1 && chi2 > dense.Chance(float64(dim*(dim+1)/2-1), deviations)
}

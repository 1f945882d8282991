package mixture

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
)

const (
	// inertia is the residuals' worth of its past that a component keeps when it has no others.
	inertia = 0.1
	// A free covariance is drawn to the background by shrinkage residuals' worth.
	shrinkage = 3
	// A component of under fewResiduals is no more than spikeRatio times narrower than the
	// commonest, so that a few close residuals make no spike.
	fewResiduals, spikeRatio = 10, 30

	// Floors on a variance: over the covariance's trace, and at unit signal power.
	relativeFloor, absoluteFloor = 1e-7, 1e-9
)

// scatter returns Σ (r − b)(r − b)ᵀ about component k's offset, in scratch.
func (f *fit) scatter(k int) []float64 {
	dim, first, second, offset := f.g.Dim, f.first(k), f.second(k), f.Offset(k)
	for i := range dim {
		for j := range i + 1 {
			value := second[i*dim+j] - first[i]*offset[j] - offset[i]*first[j] + f.counts[k]*offset[i]*offset[j]
			f.matrix[i*dim+j], f.matrix[j*dim+i] = value, value
		}
	}
	return f.matrix
}

func (f *fit) trace(matrix []float64) float64 { return max(dense.Square(matrix, f.g.Dim).Trace(), 0) }

// narrowest returns about the least variance that a covariance has in any direction.
func (f *fit) narrowest(covariance []float64) float64 {
	dim, least := f.g.Dim, math.MaxFloat64
	if copy(f.matrix, covariance); !dense.Factor(f.matrix, dim) {
		return 0
	}
	for i := range dim {
		least = min(least, f.matrix[i*dim+i])
	}
	return least * least
}

func (f *fit) commonest() (common int) {
	for k, count := range f.counts[:f.Count] {
		if count > f.counts[common] {
			common = k
		}
	}
	return common
}

// sizes returns each component's variance by a measure of a matrix, such as its trace.
func (f *fit) sizes(measure func(matrix []float64) float64) (sizes [density.MaxCount]float64) {
	for k, count := range f.counts[:f.Count] {
		sizes[k] = (measure(f.scatter(k)) + inertia*measure(f.Covariance(k))) / ((count + inertia) * float64(f.g.Dim))
	}
	least := sizes[f.commonest()] / spikeRatio
	for k, count := range f.counts[:f.Count] {
		if count < fewResiduals {
			sizes[k] = max(sizes[k], least)
		}
	}
	return sizes
}

// spreadOut fits the covariances to so many residuals.
func (f *fit) spreadOut(s spread, total float64) {
	switch s {
	case white, own:
		sizes := f.sizes(f.trace)
		for k, size := range sizes[:f.Count] {
			dense.SetDiagonal(f.Covariance(k), f.g.Dim, size)
		}
		if s == own {
			f.fitTerms()
		}
	case shaped:
		f.fitShape(total)
	case circular, free, crossed:
		f.fitEach(s == circular)
	case tiedWhite, tiedShape:
		f.fitTied(total, s == tiedWhite)
	case polar:
		f.fitPolar(total)
	}
}

func (f *fit) fitShape(total float64) {
	sizes, shape := f.sizes(func(matrix []float64) float64 { return linalg.Dot(matrix, f.Precision(0)) }), f.Covariance(0)
	linalg.Scale(shape, inertia/(total+inertia))
	for k, size := range sizes[:f.Count] {
		linalg.AddScaled(shape, 1/(size*(total+inertia)), f.scatter(k))
	}
	for k := f.Count - 1; k >= 0; k-- {
		copy(f.Covariance(k), shape)
		linalg.Scale(f.Covariance(k), sizes[k])
	}
}

// fitEach draws each covariance to the background, which is the quietest direction of the
// commonest component. Only one with few residuals is drawn towards round.
func (f *fit) fitEach(circular bool) {
	dim, sizes, sharpest := f.g.Dim, f.sizes(f.trace), 0.0
	for i := range dim {
		sharpest = max(sharpest, f.Precision(f.commonest())[i*dim+i])
	}
	for k, count := range f.counts[:f.Count] {
		c := f.Covariance(k)
		if copy(c, f.scatter(k)); circular {
			dense.Circularise(c, dim)
		}
		dense.AddDiagonal(c, dim, shrinkage*(1/sharpest+sizes[k]*max(1-count/float64(2*dim+4), 0)))
		linalg.Scale(c, 1/(count+shrinkage))
	}
}

func (f *fit) fitTied(total float64, round bool) {
	c := f.Covariance(0)
	clear(c)
	for k := range f.Count {
		linalg.AddScaled(c, 1/total, f.scatter(k))
	}
	if round {
		dense.SetDiagonal(c, f.g.Dim, f.trace(c)/float64(f.g.Dim))
	}
	for k := range f.Count {
		copy(f.Covariance(k), c)
	}
}

func (f *fit) fitPolar(total float64) {
	dim, tangent := f.g.Dim, f.vector
	radius := math.Sqrt(linalg.Dot(f.Offset(0), f.Offset(0))) + dense.Tiny
	var along, all float64
	for k := range f.Count {
		dense.Rotate(tangent, f.Offset(k), complex(0, 1/radius))
		scatter := f.scatter(k)
		along, all = along+dense.Quadratic(scatter, tangent)/total, all+f.trace(scatter)/total
	}
	across := (all - along) / float64(dim-1)
	for k := range f.Count {
		dense.Rotate(tangent, f.Offset(k), complex(0, 1/radius))
		dense.SetDiagonal(f.Covariance(k), dim, across)
		dense.AddLower(f.Covariance(k), along-across, tangent)
		dense.Square(f.Covariance(k), dim).Mirror()
	}
}

// fitTerms makes a step of Fisher scoring. The ridge settles what a codebook of one or two
// amplitudes leaves open.
func (f *fit) fitTerms() {
	const ridge = 1e-6
	for i := range f.g.Dim {
		var normal, inverse [9]float64
		copy(normal[:], f.normal[9*i:])
		dense.AddDiagonal(normal[:], 3, ridge*normal[0])
		if f.Terms[i] = [3]float64{f.Covariances[0]}; dense.Invert(inverse[:], normal[:], normal[:], 3) {
			dense.Apply(f.Terms[i][:], inverse[:], f.right[3*i:][:3])
		}
	}
}

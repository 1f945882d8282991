package density

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// quadrature returns the squared radii at which a component is probed, and
// their weights: Gauss and Laguerre's two nodes for a χ² of dim degrees of freedom.
func quadrature(dim float64) (radii, weights [2]float64) {
	centre := dim/2 + 1
	reach := math.Sqrt(centre)
	radii = [2]float64{2 * (centre - reach), 2 * (centre + reach)}
	weights[1] = (dim - radii[0]) / (radii[1] - radii[0])
	weights[0] = 1 - weights[1]
	return radii, weights
}

// A Fisher holds what one sample of a density says about its mean. It plays the part that
// the precision does under Gaussian noise, so the loops and the channel's fit work unchanged.
type Fisher struct {
	Information []float64 // J = E[ψψᵀ]
	Tilt        float64   // the same about the phase, if the noise turns with the carrier

	// The probes go along the rows of a cosine transform, and their mirror images. On a component's
	// own axes they would fall just where another that crosses it is strongest.
	directions []float64

	inverse, residual, score []float64
}

// Layout gives f its memory.
func (f *Fisher) Layout(st *store.Store, dim int) {
	f.Information, f.inverse = store.Make[float64](st, dim*dim), store.Make[float64](st, dim*dim)
	f.residual, f.score = store.Make[float64](st, dim), store.Make[float64](st, dim)
	f.directions = store.Make[float64](st, dim*dim)
	for i := range f.directions {
		f.directions[i] = math.Sqrt(2/float64(dim)) * math.Cos(math.Pi*(float64(i/dim)+0.5)*(float64(i%dim)+0.5)/float64(dim))
	}
}

// Measure derives f from a prepared density, and reports whether that tells anything.
func (f *Fisher) Measure(d *Density) bool {
	dim := d.g.Dim
	radii, weights := quadrature(float64(dim))
	clear(f.Information)
	f.Tilt = 0
	for k, share := range d.Shares[:d.Count] {
		copy(d.root, d.Covariance(k))
		dense.Factor(d.root, dim)
		for probe := range 8 * dim {
			direction, node, mirror := dense.Row(f.directions, probe/8, dim), probe%2, float64(probe&2-1)
			copy(f.residual, d.Offset(k))
			reach := float64(probe&4/2-1) * math.Sqrt(radii[node])
			for axis, part := range direction {
				for i := axis; i < dim; i++ {
					f.residual[i] += reach * part * d.root[i*dim+axis]
				}
				reach *= mirror
			}
			d.Explain(f.residual, nil, 1)
			d.Score(f.score, f.residual)
			weight := share * weights[node] / float64(4*dim)
			dense.AddLower(f.Information, weight, f.score)
			if turn := dense.QuadratureDot(f.residual, f.score); d.g.IQ && d.Form != Ring {
				f.Tilt += weight * turn * turn
			}
		}
	}
	dense.Square(f.Information, dim).Mirror()
	return dense.Invert(f.inverse, f.Information, d.root, dim) && dense.Finite(f.inverse)
}

// Clean replaces a sample that has just been explained by the one that would say the same
// of its mean under Gaussian noise of precision J: its residual becomes J⁻¹ψ. That takes
// a neighbour's symbol out of it, and most of an impulse.
func (f *Fisher) Clean(x *link.Sample, d *Density) {
	d.Score(x.Pull, x.Residual)
	x.Q = dense.Apply(x.Residual, f.inverse, x.Pull)
	x.Energy = linalg.Dot(x.Residual, x.Residual)
	copy(x.Y, x.Mean)
	linalg.AddScaled(x.Y, 1, x.Residual)
}

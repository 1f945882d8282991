package channel

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// span is that of the linear terms, where the vector is longer than the codeword.
// A distortion ahead of a linear channel stays inside it, and means that do so
// decode by a short filter and a small search.
type span struct {
	axes, duals []float64 // CodeDim × dim: orthonormal in the metric, and metric · axes
	rank        int       // zero if the linear terms fill the whole space
	whole       []float64 // scratch
}

// split is a quantity for the parts inside and outside the span.
type split struct{ inside, outside float64 }

func (s *span) layout(st *store.Store, g *link.Geometry) {
	s.axes, s.duals = store.Make[float64](st, g.CodeDim*g.Dim), store.Make[float64](st, g.CodeDim*g.Dim)
	s.whole = store.Make[float64](st, g.Dim)
}

// findSpan sets the span from the gain and the affine effects.
func (c *Channel) findSpan(metric []float64) {
	s, b := &c.span, c.basis
	if c.dim <= b.CodeDim {
		return
	}
	c.backSubstitute(b.affine)
	for i := range b.CodeDim {
		axis, dual := dense.Row(s.axes, s.rank, c.dim), dense.Row(s.duals, s.rank, c.dim)
		copy(axis, c.coefficients[(b.count+i)*c.dim:])
		for k := range b.affine {
			linalg.AddScaled(axis, b.mix[k*b.raws+1+i], c.coefficients[k*c.dim:])
		}
		whole := dense.Quadratic(metric, axis)
		for k := range s.rank {
			linalg.AddScaled(axis, -linalg.Dot(axis, s.duals[k*c.dim:]), s.axes[k*c.dim:])
		}
		if left := dense.Apply(dual, metric, axis); left > dependence*whole {
			linalg.Scale(axis, 1/math.Sqrt(left))
			linalg.Scale(dual, 1/math.Sqrt(left))
			s.rank++
		}
	}
}

func (s *span) dimensions() split {
	if s.rank > 0 {
		return split{float64(s.rank), float64(len(s.whole) - s.rank)}
	}
	return split{inside: float64(len(s.whole))}
}

// addEnergy adds weight times the energy of an effect in the metric.
func (s *span) addEnergy(sum *split, weight float64, metric, effect []float64) {
	whole := dense.Quadratic(metric, effect)
	inside := whole
	if s.rank > 0 {
		inside = 0
		for k := range s.rank {
			along := linalg.Dot(effect, s.duals[k*len(effect):])
			inside += along * along
		}
	}
	sum.inside += weight * inside
	sum.outside += weight * (whole - inside)
}

// shrink scales the two parts of an effect.
func (s *span) shrink(effect []float64, keep split) {
	if s.rank == 0 {
		linalg.Scale(effect, keep.inside)
		return
	}
	copy(s.whole, effect)
	linalg.Scale(effect, keep.outside)
	for k := range s.rank {
		along := linalg.Dot(s.whole, s.duals[k*len(effect):])
		linalg.AddScaled(effect, (keep.inside-keep.outside)*along, s.axes[k*len(effect):])
	}
}

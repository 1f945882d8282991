package noise

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	maxFacets = 16
	// hidden is the gauge of a rival whose own facet would hardly cut the cell.
	hidden = 1.999
)

// A cell is the decision region of one codeword, the anchor, under one precision.
// Any residual can be tried against it, whichever codeword it came from, as in the
// paper's data set (7).
type cell struct {
	precision []float64
	kind      Kind
	steps     []float64 // from the anchor to each of its nearest rivals, for margin steps
	facets    []float64 // a residual r crosses facet v where v·r = 1
	nearness  float64   // 1 over the distance to the nearest
}

func (c *cell) layout(st *store.Store, g *link.Geometry, stepped bool) {
	facets := min(g.M-1, 2*min(g.CodeDim, g.Dim), maxFacets)
	c.precision = st.Floats("precision", g.Dim*g.Dim)
	if c.facets = st.Floats("facets", facets*g.Dim); stepped {
		c.steps = st.Floats("steps", facets*g.Dim)
	}
	st.Int("kind", (*int)(&c.kind), int(RobustMargin))
	st.Float("nearness", &c.nearness)
}

// aim makes c the cell of the given codeword. step is scratch.
func (c *cell) aim(means []float64, anchor int, step []float64) {
	var distances [maxFacets]float64
	var rivals [maxFacets]int
	dim, found := len(step), 0
	own := dense.Row(means, anchor, dim)
	for j := range len(means) / dim {
		linalg.Subtract(step, dense.Row(means, j, dim), own)
		distance := dense.Quadratic(c.precision, step)
		if distance > dense.Tiny*dense.Tiny && (found < maxFacets || distance < distances[found-1]) {
			found = min(found+1, maxFacets)
			dense.Insert(distances[:found], rivals[:found], distance, j)
		}
	}
	clear(c.facets)
	c.nearness = 1 / (math.Sqrt(distances[0]) + dense.Tiny)
	for k, used := 0, 0; k < found && used < len(c.facets); k++ {
		// A rival that lies behind a nearer one would take the place of a true neighbour.
		if linalg.Subtract(step, dense.Row(means, rivals[k], dim), own); c.gauge(step) < hidden {
			copy(c.steps[min(used, len(c.steps)):], step)
			facet := c.facets[used:][:dim]
			dense.Apply(facet, c.precision, step)
			linalg.Scale(facet, 2/distances[k])
			used += dim
		}
	}
}

// gauge returns how far a residual, or its opposite, reaches towards the cell's
// boundary: beyond 1 it is an error.
func (c *cell) gauge(residual []float64) float64 {
	if len(residual) != 2 || len(c.facets) != 8 {
		_, along := c.nearestFacet(residual)
		return math.Abs(along)
	}
	// Four facets in the plane. Magnitudes order as their bit patterns do, which needs no branch.
	v, a, b := (*[8]float64)(c.facets), residual[0], residual[1]
	size := func(x float64) uint64 { return math.Float64bits(x) << 1 }
	return math.Float64frombits(max(size(v[0]*a+v[1]*b), size(v[2]*a+v[3]*b), size(v[4]*a+v[5]*b), size(v[6]*a+v[7]*b)) >> 1)
}

// nearestFacet returns the facet that sets the gauge, and the signed gauge.
func (c *cell) nearestFacet(residual []float64) (facet int, along float64) {
	for k, rest := 0, c.facets; len(rest) > 0; k, rest = k+1, rest[len(residual):] {
		if v := linalg.Dot(residual, rest); math.Abs(v) > math.Abs(along) {
			facet, along = k, v
		}
	}
	return facet, along
}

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

// rivals are the codewords nearest to an anchor, in order.
type rivals struct {
	len       int
	labels    [maxFacets]int
	distances [maxFacets]float64 // squared
}

// offer takes a codeword in if it is among the nearest so far, and returns the distance from which no further one is.
func (r *rivals) offer(label int, distance, bound float64) float64 {
	if distance > dense.Tiny*dense.Tiny && (r.len < maxFacets || distance < r.distances[r.len-1]) {
		r.len = min(r.len+1, maxFacets)
		dense.Insert(r.distances[:r.len], r.labels[:r.len], distance, label)
	}
	if r.len == maxFacets {
		return r.distances[maxFacets-1]
	}
	return bound
}

// find sets r to the anchor's rivals under a precision. If it holds those under another, the farthest of
// them rules most codewords out at once. step is scratch.
func (r *rivals) find(means, precision []float64, anchor int, step []float64) {
	dim, bound := len(step), math.Inf(1)
	own := dense.Row(means, anchor, dim)
	distance := func(j int) float64 {
		linalg.Subtract(step, dense.Row(means, j, dim), own)
		return dense.Quadratic(precision, step)
	}
	if dim != 2 {
		r.len = 0
		for j := range len(means) / dim {
			r.offer(j, distance(j), bound)
		}
		return
	}
	if r.len == maxFacets {
		const rounding = 1 + 1e-6
		bound = 0
		for _, j := range &r.labels {
			bound = max(bound, rounding*distance(j))
		}
	}
	r.len = 0
	p00, p01, p11, ownX, ownY := precision[0], 2*precision[2], precision[3], own[0], own[1]
	for i := 1; i < len(means); i += 2 {
		x, y := means[i-1]-ownX, means[i]-ownY
		if d := p00*x*x + (p01*x+p11*y)*y; d <= bound {
			bound = r.offer(i/2, d, bound)
		}
	}
}

// aim makes c the cell of the given codeword. near is empty, or from another cell of the same. step is scratch.
func (c *cell) aim(means []float64, anchor int, near *rivals, step []float64) {
	near.find(means, c.precision, anchor, step)
	dim, distances := len(step), &near.distances
	own := dense.Row(means, anchor, dim)
	if near.len == 0 {
		distances[0] = 0
	}
	clear(c.facets)
	c.nearness = 1 / (math.Sqrt(distances[0]) + dense.Tiny)
	for k, used := 0, 0; k < near.len && used < len(c.facets); k++ {
		// A rival that lies behind a nearer one would take the place of a true neighbour.
		if linalg.Subtract(step, dense.Row(means, near.labels[k], dim), own); c.gauge(step) < hidden {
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

package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	maxFacets = 16

	// A residual of more than spreadCap variances counts as outlierSpread. That
	// leaves Gaussian noise all but whole and keeps impulses out, while a spread
	// that is far too small still grows.
	spreadCap, outlierSpread = 12, 2
)

// facetCount is how many of a codeword's nearest rivals bound its cell.
func (s *sizes) facetCount() int { return min(s.m-1, 2*min(s.codeDim, s.dim)+2, maxFacets) }

// A cell is the decision region of one codeword, the anchor, under one
// precision. Any residual can be tried against it, whichever codeword it came
// from, as in the paper's data set (7).
type cell struct {
	precision []float64
	facets    []float64 // a residual r crosses facet v where v·r = 1
	rivals    []uint16  // the codeword behind each facet, nearest first
	depth     float64   // the squared distance to the nearest

	// The spread is the noise's variance across the nearest boundary, over what
	// the precision claims. It turns score differences into soft bits.
	spread, spreadSum, spreadWeight float64
}

func (c *cell) layout(st *store.Store, part string, s *sizes) {
	st.Part(part)
	c.precision = st.Floats("precision", s.dim*s.dim)
	c.facets = st.Floats("facets", s.facetCount()*s.dim)
	c.rivals = st.Symbols("rivals", s.facetCount(), s.m)
	st.Float("depth", &c.depth)
	st.Float("spread", &c.spread)
	st.Float("spread sum", &c.spreadSum)
	st.Float("spread weight", &c.spreadWeight)
}

// aim makes c the cell of the given codeword.
func (c *cell) aim(e *means, anchor int) {
	var distances [maxFacets]float64
	step, own, found := e.vector[0], e.of(anchor), 0
	for j := range e.m {
		subtract(step, e.of(j), own)
		distance := quadratic(c.precision, step)
		if !(distance > forgotten*forgotten) || found == len(c.rivals) && distance >= distances[found-1] {
			continue
		}
		found = min(found+1, len(c.rivals))
		k := found - 1
		for ; k > 0 && distances[k-1] > distance; k-- {
			distances[k], c.rivals[k] = distances[k-1], c.rivals[k-1]
		}
		distances[k], c.rivals[k] = distance, uint16(j)
	}
	clear(c.facets)
	for k, rival := range c.rivals[:found] {
		facet := row(c.facets, k, e.dim)
		subtract(step, e.of(int(rival)), own)
		apply(facet, c.precision, step)
		linalg.Scale(facet, 2/distances[k])
	}
	c.depth = distances[0]
	c.settle()
}

// settle brings the spread up to date. Few samples make it err on the wide side.
func (c *cell) settle() {
	if c.spreadWeight > 1 {
		c.spread = clamp(c.spreadSum/c.spreadWeight*(1+2/c.spreadWeight), absoluteFloor, 1/absoluteFloor)
	} else if c.spread == 0 {
		c.spread = 1
	}
}

// gauge returns how far a residual, or its opposite, reaches towards the cell's
// boundary: beyond 1 it is an error.
func (c *cell) gauge(residual []float64) (gauge float64) {
	if len(residual) == 2 && len(c.facets) == 12 {
		return planarGauge((*[12]float64)(c.facets), residual[0], residual[1])
	}
	_, along := c.nearestFacet(residual)
	return math.Abs(along)
}

// planarGauge is gauge for a cell of six facets in the plane. Magnitudes order
// as their bit patterns do, which needs no branch.
func planarGauge(v *[12]float64, a, b float64) float64 {
	size := func(x float64) uint64 { return math.Float64bits(x) << 1 }
	return math.Float64frombits(max(
		size(v[0]*a+v[1]*b), size(v[2]*a+v[3]*b), size(v[4]*a+v[5]*b),
		size(v[6]*a+v[7]*b), size(v[8]*a+v[9]*b), size(v[10]*a+v[11]*b)) >> 1)
}

// nearestFacet returns the facet that sets the gauge, and the signed gauge.
func (c *cell) nearestFacet(residual []float64) (facet int, along float64) {
	for k := range c.rivals {
		if v := linalg.Dot(residual, c.facets[k*len(residual):]); math.Abs(v) > math.Abs(along) {
			facet, along = k, v
		}
	}
	return facet, along
}

// addSpread takes in a residual's product with the first facet.
func (c *cell) addSpread(along float64) {
	variance := along * along * c.depth / 4
	if !(variance < spreadCap*c.spread) {
		variance = outlierSpread * c.spread
	}
	c.spreadSum += variance
	c.spreadWeight++
}

func (c *cell) fadeSpread(keep float64) {
	c.spreadSum *= keep
	c.spreadWeight *= keep
}

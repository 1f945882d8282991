package score

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// flat is the extent, relative to the largest, below which the means do not
// span a direction. It is lost in float32 rounding anyway.
const flat = 1e-7

// Set makes the table decode by the means (m×dim) and the precision (dim×dim,
// positive semidefinite, possibly singular). It keeps the input transform and
// drops the grid. The result depends on the arguments alone.
func (t *Table) Set(means, precision []float64) {
	t.findCentre(means)
	rank := t.embed(means, precision)
	if rank > plane {
		// At full rank the rotation gains nothing, and without it a
		// symmetric codebook's ties stay exact.
		if spanned := t.span(rank, flat); spanned < rank {
			rank = t.normalise(spanned)
		} else {
			t.embed(means, precision)
		}
	}
	t.rank = max(rank, plane)
	clear(t.basis[rank*t.dim : 2*pairs(t.rank)*t.dim])
	clear(t.points[rank*t.m : t.rank*t.m])
	if t.findLattice(); t.lattice.ready {
		t.fillLatticeGroups()
	} else {
		t.fillGroups()
	}
	t.fine = !t.lattice.ready && t.crowded()
	t.fold()
	t.grid.drop()
}

// embed is place, normalised. It returns the number of coordinates.
func (t *Table) embed(means, precision []float64) int {
	rank, _ := t.place(means, precision)
	t.unit = 1
	return t.normalise(rank)
}

// normalise scales points and basis, of rank coordinates, so that every
// coordinate of a point is below 1. It returns rank, or 0 if the metric tells
// no means apart.
func (t *Table) normalise(rank int) int {
	points := t.points[:rank*t.m]
	// Magnitudes order as their bits do, with NaN above them all.
	var peakBits uint64
	for _, p := range points {
		peakBits = max(peakBits, math.Float64bits(p)<<1)
	}
	peak := powerAbove(math.Float64frombits(peakBits >> 1))
	t.unit *= peak * peak
	shrink := 1 / peak
	if peakBits == 0 || !(shrink > 0) {
		t.unit = 0
		return 0
	}
	linalg.Scale(points, shrink)
	linalg.Scale(t.basis[:rank*t.dim], shrink)
	return rank
}

// fillGroups lays the points out for the kernels. The last group is filled up
// from the start of the codebook: a repeat loses its tie, and for m = 2 it
// keeps its lowest bit.
//
// The points are centred, so the mean of p·z − ½|p|² over them is −½·mean|p|²
// for every z. Lifting all scores by more than that makes the best positive.
func (t *Table) fillGroups() {
	squares := t.squares(0, t.rank)
	sum := 0.0
	for _, s := range squares {
		sum += s
	}
	lift := powerAbove(0.75 * sum / float64(t.m))
	for j, s := range squares {
		t.constants[j] = lift - s/2
	}
	t.spread(0, t.constants)
	for k := range t.rank {
		t.spread(1+k, t.points[k*t.m:][:t.m])
	}
}

// fillLatticeGroups is fillGroups in one pass, since a tracking receiver often needs it. A
// lattice fills its groups, and is never so crowded as to need the constants in float64.
func (t *Table) fillLatticeGroups() {
	lift, groups := powerAbove(0.75*t.lattice.power), planeGroups(t.groups)[:t.m/4]
	for g := range groups {
		group, xs, ys := &groups[g], (*[4]float64)(t.points[4*g:4*g+4]), (*[4]float64)(t.points[t.m+4*g:t.m+4*g+4])
		for i, x := range xs {
			y := ys[i]
			group[0][i], group[1][i], group[2][i] = float32(lift-(x*x+y*y)/2), float32(x), float32(y)
		}
	}
}

// spread writes a value for each codeword to the given quad of each group.
func (t *Table) spread(at int, values []float64) {
	v := values
	for ; len(v) >= 4; v, at = v[4:], at+1+t.rank {
		q := &t.groups[at]
		q[0], q[1], q[2], q[3] = float32(v[0]), float32(v[1]), float32(v[2]), float32(v[3])
	}
	if len(v) > 0 {
		for i := range 4 {
			t.groups[at][i] = float32(values[(t.m-len(v)+i)%t.m])
		}
	}
}

// powerAbove returns the least power of two above v ≥ 0, or infinity. Scaling
// and shifting by those keeps exact ties exact.
func powerAbove(v float64) float64 {
	const exponent = 0x7ff << 52
	return max(2*math.Float64frombits(math.Float64bits(v)&exponent), 0x1p-1022)
}

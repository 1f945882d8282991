package score

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

const (
	// singular is the share of a precision's diagonal entry that must be left
	// after elimination to count as more than float64 rounding.
	singular = 1e-14
	// flat is the extent, relative to the largest, below which the means do
	// not span a direction. It is lost in float32 rounding anyway.
	flat = 1e-7
)

// Set makes the table decode by the means (m×dim) and the precision (dim×dim,
// positive semidefinite, possibly singular). It keeps the input transform and
// drops any search structure. The result depends on the arguments alone.
func (t *Table) Set(means, precision []float64) {
	t.findCentre(means)
	rank := t.embed(means, precision)
	if rank > plane {
		// At full rank the rotation gains nothing, and without it a
		// symmetric codebook's ties stay exact.
		if spanned := t.span(rank); spanned < rank {
			rank = t.normalise(spanned)
		} else {
			t.embed(means, precision)
		}
	}
	t.rank = max(rank, plane)
	clear(t.basis[rank*t.dim : 2*pairs(t.rank)*t.dim])
	clear(t.points[rank*t.m : t.rank*t.m])
	t.fillGroups()
	t.fine = t.crowded()
	t.fold()
	t.grid.drop()
}

func (t *Table) findCentre(means []float64) {
	means = means[:t.m*t.dim]
	for i := range t.centre {
		sum := 0.0
		for at := i; at < len(means); at += t.dim {
			sum += means[at]
		}
		t.centre[i] = sum / float64(t.m)
	}
}

// embed sets basis to a square root of the precision and points to the images
// of the centred means, normalised. It returns the number of coordinates.
func (t *Table) embed(means, precision []float64) int {
	rank := t.whiten(precision)
	points := t.points[:rank*t.m]
	clear(points)
	offsets := t.work[:t.m]
	for i, c := range t.centre {
		for j := range offsets {
			offsets[j] = means[j*t.dim+i] - c
		}
		for k := range rank {
			if w := t.basis[k*t.dim+i]; w != 0 {
				linalg.AddScaled(points[k*t.m:], w, offsets)
			}
		}
	}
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

// whiten sets the leading rows of basis to L with LᵀL = precision, by
// Cholesky's method with pivoting, and returns their number.
func (t *Table) whiten(precision []float64) int {
	d, rest := t.dim, t.factor
	copy(rest, precision)
	for k := range d {
		at, pivot := -1, 0.0
		for i := range d {
			if v := rest[i*d+i]; v > pivot && v > singular*precision[i*d+i] {
				at, pivot = i, v
			}
		}
		if at < 0 {
			return k
		}
		l, shrink := t.basis[k*d:][:d], 1/math.Sqrt(pivot)
		for i := range l {
			l[i] = rest[at*d+i] * shrink
			// No semidefinite matrix has such an entry: it is rounding,
			// which a tiny pivot would magnify.
			if square := l[i] * l[i]; square > 2*pivot && square > 2*rest[i*d+i] {
				l[i] = 0
			}
		}
		for i, v := range l {
			if v != 0 {
				linalg.AddScaled(rest[i*d:], -v, l)
			}
		}
		for i := range d {
			rest[at*d+i], rest[i*d+at] = 0, 0
		}
	}
	return d
}

// span rotates points and basis, of n coordinates, until the points lie in as
// few leading coordinates as they can, and returns that number. It is
// Householder's QR with pivoting.
func (t *Table) span(n int) int {
	for k := range min(n, t.m) {
		far, square := t.farthest(k, n)
		if square < flat*flat {
			return k
		}
		mirror := t.factor[:n-k]
		for i := range mirror {
			mirror[i] = t.points[(k+i)*t.m+far]
		}
		length := math.Copysign(math.Sqrt(square), mirror[0])
		mirror[0] += length
		linalg.Scale(mirror, 1/math.Sqrt(length*mirror[0]))
		mirrorRows(t.points[k*t.m:], mirror, t.work[:t.m])
		mirrorRows(t.basis[k*t.dim:], mirror, t.work[:t.dim])
	}
	return min(n, t.m)
}

// farthest returns the longest point in coordinates from…to−1, and its
// squared length there.
func (t *Table) farthest(from, to int) (far int, square float64) {
	squares := t.squares(from, to)
	for j, s := range squares {
		if s > square {
			far, square = j, s
		}
	}
	return far, square
}

// squares returns each point's squared length in coordinates from…to−1.
func (t *Table) squares(from, to int) []float64 {
	sums := t.work[:t.m]
	clear(sums)
	for k := from; k < to; k++ {
		for j, p := range t.points[k*t.m:][:len(sums)] {
			sums[j] += p * p
		}
	}
	return sums
}

// mirrorRows multiplies a, which has len(mirror) rows of len(work), by
// I − mirror·mirrorᵀ.
func mirrorRows(a, mirror, work []float64) {
	n := len(work)
	clear(work)
	for i, v := range mirror {
		linalg.AddScaled(work, v, a[i*n:][:n])
	}
	for i, v := range mirror {
		linalg.AddScaled(a[i*n:], -v, work)
	}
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

package score

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// singular is the share of a precision's diagonal entry that must be left after
// elimination to count as more than float64 rounding.
const singular = 1e-14

// An embedding is an affine map z = P(y−c) under which a precision's metric is
// Euclidean, with the images of m means in dim reals.
type embedding struct {
	m, dim int
	centre []float64 // c
	basis  []float64 // P, a row of dim for each coordinate
	points []float64 // the images of the means, a row of m for each coordinate

	// Scratch.
	factor []float64 // the precision, as whiten eliminates it
	work   []float64
}

func (e *embedding) layout(st *store.Store, m, dim int) {
	width := max(dim, plane)
	e.m, e.dim = m, dim
	e.centre = store.Make[float64](st, dim)
	e.basis = store.Make[float64](st, 2*pairs(width)*dim)
	e.points = store.Make[float64](st, width*m)
	e.factor = store.Make[float64](st, width*width)
	e.work = store.Make[float64](st, m+dim)
}

func (e *embedding) groupCount() int { return (e.m + 3) / 4 }

func (e *embedding) findCentre(means []float64) {
	means = means[:e.m*e.dim]
	if e.dim == plane { // both sums at once, since each addition waits for the last
		var sum xy
		for v := means; len(v) >= plane; v = v[plane:] {
			sum = xy{sum.x + v[0], sum.y + v[1]}
		}
		e.centre[0], e.centre[1] = sum.x/float64(e.m), sum.y/float64(e.m)
		return
	}
	for i := range e.centre {
		sum := 0.0
		for at := i; at < len(means); at += e.dim {
			sum += means[at]
		}
		e.centre[i] = sum / float64(e.m)
	}
}

// place sets basis to a square root of the precision and points to the images
// of the centred means. Its results are those of whiten.
func (e *embedding) place(means, precision []float64) (rank int, volume float64) {
	rank, volume = e.whiten(precision)
	points := e.points[:rank*e.m]
	if e.dim == plane && rank == plane {
		xs, ys, centre := points[:e.m], points[e.m:][:e.m], xy{e.centre[0], e.centre[1]}
		first, second := xy{e.basis[0], e.basis[1]}, xy{e.basis[2], e.basis[3]}
		for j := range xs {
			mean := (*[plane]float64)(means[plane*j : plane*j+plane])
			offset := xy{mean[0] - centre.x, mean[1] - centre.y}
			xs[j], ys[j] = first.dot(offset), second.dot(offset)
		}
		return rank, volume
	}
	clear(points)
	offsets := e.work[:e.m]
	for i, c := range e.centre {
		for j := range offsets {
			offsets[j] = means[j*e.dim+i] - c
		}
		for k := range rank {
			if w := e.basis[k*e.dim+i]; w != 0 {
				linalg.AddScaled(points[k*e.m:], w, offsets)
			}
		}
	}
	return rank, volume
}

// whiten sets the leading rows of basis to L with LᵀL = precision, by
// Cholesky's method with pivoting, and returns their number and the factor by
// which they magnify a volume.
func (e *embedding) whiten(precision []float64) (rank int, volume float64) {
	d, rest := e.dim, e.factor
	copy(rest, precision)
	volume = 1
	for k := range d {
		at, pivot := -1, 0.0
		for i := range d {
			if v := rest[i*d+i]; v > pivot && v > singular*precision[i*d+i] {
				at, pivot = i, v
			}
		}
		if at < 0 {
			return k, volume
		}
		root := math.Sqrt(pivot)
		volume *= root
		l, shrink := e.basis[k*d:][:d], 1/root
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
	return d, volume
}

// span rotates points and basis, of n coordinates, until the points lie in as
// few leading coordinates as they can, to within the distance slack, and returns
// that number. It is Householder's QR with pivoting.
func (e *embedding) span(n int, slack float64) int {
	for k := range min(n, e.m) {
		far, square := e.farthest(k, n)
		if square < slack*slack {
			return k
		}
		mirror := e.factor[:n-k]
		for i := range mirror {
			mirror[i] = e.points[(k+i)*e.m+far]
		}
		length := math.Copysign(math.Sqrt(square), mirror[0])
		mirror[0] += length
		linalg.Scale(mirror, 1/math.Sqrt(length*mirror[0]))
		mirrorRows(e.points[k*e.m:], mirror, e.work[:e.m])
		mirrorRows(e.basis[k*e.dim:], mirror, e.work[:e.dim])
	}
	return min(n, e.m)
}

// farthest returns the longest point in coordinates from…to−1, and its
// squared length there.
func (e *embedding) farthest(from, to int) (far int, square float64) {
	squares := e.squares(from, to)
	for j, s := range squares {
		if s > square {
			far, square = j, s
		}
	}
	return far, square
}

// squares returns each point's squared length in coordinates from…to−1.
func (e *embedding) squares(from, to int) []float64 {
	sums := e.work[:e.m]
	clear(sums)
	for k := from; k < to; k++ {
		for j, p := range e.points[k*e.m:][:len(sums)] {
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

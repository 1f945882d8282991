package pegasos

import (
	"cmp"
	"slices"

	"github.com/marginrx/marginrx/linalg"
)

// point is a vector in the plane.
type point struct{ x, y float64 }

func pointAt(pairs []float64, i int) point { return point{pairs[2*i], pairs[2*i+1]} }

func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) dot(q point) float64   { return p.x*q.x + p.y*q.y }
func (p point) cross(q point) float64 { return p.x*q.y - p.y*q.x }

// differenceCorners returns, up to sign, the vertices of the convex hull of the
// differences in a codebook of one or two dimensions, leaving out the pairs (0, j)
// that are single. A convex function of δ peaks at one of them. Square QAM has
// two, and no codebook has more than twice its size.
func differenceCorners(x linalg.Matrix, single []bool) []point {
	codeword := func(j int) point {
		var padded [2]float64
		copy(padded[:], x.Row(j))
		return point{padded[0], padded[1]}
	}
	var others, negated, differences []point
	for j := 1; j < x.Rows; j++ {
		others = append(others, codeword(j))
		negated = append(negated, point{}.minus(codeword(j)))
		if !single[j] {
			differences = append(differences, codeword(0).minus(codeword(j)), codeword(j).minus(codeword(0)))
		}
	}
	differences = append(differences, sumChains(lowerHull(others), lowerHull(negated))...)
	// The hull is symmetric, so its lower chain holds every vertex or its negative,
	// and ends at the negative of its start.
	chain := lowerHull(differences)
	return slices.Clone(chain[:max(len(chain)-1, 1)])
}

// lowerHull sorts points and returns the lower chain of their convex hull, from
// left to right, in the same storage.
func lowerHull(points []point) []point {
	slices.SortFunc(points, func(p, q point) int {
		return cmp.Or(cmp.Compare(p.x, q.x), cmp.Compare(p.y, q.y))
	})
	n := 0
	for _, p := range slices.Compact(points) {
		for n >= 2 && points[n-1].minus(points[n-2]).cross(p.minus(points[n-1])) <= 0 {
			n--
		}
		points[n] = p
		n++
	}
	return points[:n]
}

// sumChains returns the lower chain of the Minkowski sum of two hulls, by merging
// the edges of theirs in order of slope.
func sumChains(a, b []point) []point {
	var sum []point
	for {
		sum = append(sum, point{a[0].x + b[0].x, a[0].y + b[0].y})
		switch {
		case len(a) == 1 && len(b) == 1:
			return sum
		case len(b) == 1 || len(a) > 1 && a[1].minus(a[0]).cross(b[1].minus(b[0])) >= 0:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
}

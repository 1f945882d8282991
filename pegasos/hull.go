package pegasos

import (
	"cmp"
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
)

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

// leastDistance returns the distance between the nearest two of some I,Q pairs. It
// sweeps along a direction to which no usual constellation has rows at right angles.
func leastDistance(pairs []float64) float64 {
	sin, cos := math.Sincos(1)
	points := make([]point, len(pairs)/2)
	for j := range points {
		points[j] = pointAt(pairs, j)
	}
	along := func(p point) float64 { return p.minus(pointAt(pairs, 0)).dot(point{cos, sin}) }
	slices.SortFunc(points, func(p, q point) int { return cmp.Compare(along(p), along(q)) })
	least := math.Inf(1)
	for i, p := range points {
		for _, q := range points[i+1:] {
			if along(q)-along(p) >= least {
				break
			}
			if d := q.minus(p); d.dot(d) < least*least {
				least = math.Sqrt(d.dot(d))
			}
		}
	}
	return least
}

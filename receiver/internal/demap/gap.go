package demap

import (
	"math"
	"math/bits"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The rivals of a regular codebook of at least manyPairs codewords are at most maxSteps different steps away.
	manyPairs, maxSteps = 64, 12
	// sameSquare is the squared distance, at unit power, within which two points are one.
	sameSquare = 1e-13
)

// gaps finds the least distance in the plane from a mean to a rival's.
type gaps struct {
	pairs []uint8     // a bit for each rival, clear if that is an earlier codeword which has this one for a rival too
	steps [][2]uint16 // a pair for each step between rivals, if there are few: enough for an affine image
}

func pointOf(table []float64, j int) complex128 { return complex(table[2*j], table[2*j+1]) }

func (s *gaps) layout(st *store.Store, g *link.Geometry, b *book) {
	if g.CodeDim != 2 {
		return
	}
	if s.pairs = store.Make[uint8](st, b.Len); b.Len >= manyPairs {
		s.steps = store.Make[[2]uint16](st, maxSteps)[:0]
	}
	points, near := b.Rows(g.Codebook, 2), sameSquare*g.Amplitude*g.Amplitude
	for j := range s.pairs {
		for k, rival := range b.rivals.of(j)[1:] {
			if int(rival) > j || !slices.Contains(b.rivals.of(int(rival))[1:], uint16(j)) {
				s.pairs[j] |= 1 << k
			}
			step := pointOf(points, int(rival)) - pointOf(points, j)
			known := slices.ContainsFunc(s.steps, func(pair [2]uint16) bool {
				other := stepOf(points, pair)
				return min(dense.Power(step-other), dense.Power(step+other)) < near
			})
			switch {
			case known:
			case len(s.steps) < cap(s.steps):
				s.steps = append(s.steps, [2]uint16{uint16(j), rival})
			default:
				s.steps = nil
			}
		}
	}
}

func stepOf(table []float64, pair [2]uint16) complex128 {
	return pointOf(table, int(pair[1])) - pointOf(table, int(pair[0]))
}

// least returns the square of that distance, in a metric.
func (s *gaps) least(g *link.Geometry, b *book, metric *[4]float64) float64 {
	least, m00, m01, m11 := math.MaxFloat64, metric[0], 2*metric[2], metric[3]
	take := func(step complex128) {
		if x, y := real(step), imag(step); m00*x*x+(m01*x+m11*y)*y < least {
			least = m00*x*x + (m01*x+m11*y)*y
		}
	}
	if s.affine(b.Rows(g.Codebook, 2), b.means) {
		for _, pair := range s.steps {
			take(stepOf(b.means, pair))
		}
		return least
	}
	for j, pairs := range s.pairs {
		own, rivals := pointOf(b.means, j), b.rivals.of(j)
		for ; pairs != 0; pairs &= pairs - 1 {
			take(pointOf(b.means, int(rivals[1+bits.TrailingZeros8(pairs)])) - own)
		}
	}
	return least
}

// affine reports whether there are steps, and the means are the image of the points under the map that the first two give.
func (s *gaps) affine(points, means []float64) bool {
	if len(s.steps) < 2 {
		return false
	}
	u, v, imageU, imageV := stepOf(points, s.steps[0]), stepOf(points, s.steps[1]), stepOf(means, s.steps[0]), stepOf(means, s.steps[1])
	inverse := 1 / (real(u)*imag(v) - imag(u)*real(v))
	byX := dense.Times(dense.Times(imageU, imag(v))-dense.Times(imageV, imag(u)), inverse)
	byY := dense.Times(dense.Times(imageV, real(u))-dense.Times(imageU, real(v)), inverse)
	origin := pointOf(means, 0) - dense.Times(byX, points[0]) - dense.Times(byY, points[1])
	means = means[:len(points)]
	for i := 1; i < len(points); i += 2 {
		if !(dense.Power(origin+dense.Times(byX, points[i-1])+dense.Times(byY, points[i])-complex(means[i-1], means[i])) < sameSquare) {
			return false
		}
	}
	return true
}

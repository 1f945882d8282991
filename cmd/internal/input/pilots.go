package input

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/codebook"
)

// snapTolerance is how far a point may lie from a codeword and be that codeword,
// as a share of the largest coordinate. It forgives printing with three decimals.
const snapTolerance = 1e-3

// Pilots are what was sent: symbols or, where they are not all codewords, points.
type Pilots struct {
	Symbols []uint16
	Points  []float32 // nil if there are Symbols
	Dim     int       // reals in a point
}

// Len returns the number of pilots.
func (p Pilots) Len() int {
	if p.Points != nil {
		return len(p.Points) / p.Dim
	}
	return len(p.Symbols)
}

// Slice returns the pilots from first up to last.
func (p Pilots) Slice(first, last int) Pilots {
	if p.Points != nil {
		p.Points = p.Points[first*p.Dim : last*p.Dim]
	} else {
		p.Symbols = p.Symbols[first:last]
	}
	return p
}

// AsPoints returns the points that were sent, whichever way they are held.
func (p Pilots) AsPoints(book *codebook.Codebook) []float32 {
	if p.Points != nil {
		return p.Points
	}
	codewords, dim := book.AppendPoints(nil), book.Dim()
	points := make([]float32, 0, len(p.Symbols)*dim)
	for _, symbol := range p.Symbols {
		for _, x := range codewords[int(symbol)*dim:][:dim] {
			points = append(points, float32(x))
		}
	}
	return points
}

// A snapper recognises points that are codewords.
type snapper struct {
	codewords []float64
	dim       int
	peak      float64
}

func newSnapper(book *codebook.Codebook) snapper {
	codewords := book.AppendPoints(nil)
	return snapper{codewords, book.Dim(), peak(codewords)}
}

func peak[T float32 | float64](values []T) float64 {
	return float64(max(slices.Max(values), -slices.Min(values)))
}

// snap appends the symbols of gain·points to dst, and reports whether they all are codewords.
func (s snapper) snap(dst []uint16, points []float32, gain float64) ([]uint16, bool) {
	for point := range slices.Chunk(points, s.dim) {
		nearest, least := -1, snapTolerance*s.peak
		for symbol := range len(s.codewords) / s.dim {
			var gap float64
			for k := 0; k < s.dim && gap < least; k++ {
				gap = max(gap, math.Abs(gain*float64(point[k])-s.codewords[symbol*s.dim+k]))
			}
			if gap < least {
				nearest, least = symbol, gap
			}
		}
		if nearest < 0 {
			return dst, false
		}
		dst = append(dst, uint16(nearest))
	}
	return dst, true
}

// otherScale returns the factor by which points are the codebook at another
// scale, or 0. Pilots of one amplitude may be boosted, and so prove nothing.
func (s snapper) otherScale(points []float32) float64 {
	const sameEnergy = 1.1
	gain := s.peak / peak(points)
	if _, ok := s.snap(nil, points, gain); !ok {
		return 0
	}
	least, most := math.Inf(1), 0.0
	for point := range slices.Chunk(points, s.dim) {
		var energy float64
		for _, x := range point {
			energy += float64(x) * float64(x)
		}
		least, most = min(least, energy), max(most, energy)
	}
	if most <= sameEnergy*least {
		return 0
	}
	return 1 / gain
}

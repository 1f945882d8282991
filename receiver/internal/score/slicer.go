package score

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// sliceFrom is the least m at which a slicer beats scoring every codeword.
	sliceFrom = 32
	// tieShare, times m, is the lead in a lattice's score or position that rounding
	// may have given. A vector with no more is scanned, so that ties go to the lower symbol.
	tieShare = 0x1p-20
	// windowMargin widens the window against rounding.
	windowMargin = 1.05
)

// A slicer makes hard decisions on a lattice. It tries a window of levels of one
// axis, round the best point of the lattice's rectangle with no regard to levels.
//
// Call the best score at level i, with j not rounded, g(i). Rounding j loses at most
// 1/8, and g bends down by at least h = (A×B)²/|B|⁴. So a level that is w beyond the
// nearest on its side of that point loses when h·w²/2 > 1/8. Two levels are enough
// unless the axes correlate by more than 0.85 in the metric.
type slicer struct {
	terms   sliceTerms
	window  int      // levels to try; 0 if there are too few codewords to gain
	symbols []uint16 // missed, and then the symbol at each position i·levels + j
}

// sliceTerms are the kernel's coefficients, in the terms of lattice.go.
type sliceTerms struct {
	p, t, j quad // forms in z: p, t at i = 0, and j with neither level rounded
	start   quad // the window's start is [0] + [1]·p + [2]·j, and at most [3]
	steps   quad // what one level of i adds to t and to the factor of i; −½; the levels of j
	limits  quad // the last j; the least lead; the most that the square of j's rounding may be; the lowest score
}

func (s *slicer) layout(st *store.Store, m int) {
	if m >= sliceFrom {
		s.symbols = store.Make[uint16](st, 1+m)
	}
}

func (s *slicer) copyFrom(o *slicer) {
	s.terms, s.window = o.terms, o.window
	copy(s.symbols, o.symbols)
}

// halfWindow returns w, for trying the levels of a and rounding those of b.
func halfWindow(a, b *ladder) int {
	w := windowMargin / 2 * b.step.dot(b.step) / math.Abs(a.step.cross(b.step))
	return int(min(w+1, float64(a.levels/2)))
}

func (s *slicer) set(o *outline) {
	if s.symbols == nil {
		return
	}
	a, b := &o.axes[0], &o.axes[1]
	if halfWindow(b, a) < halfWindow(a, b) {
		a, b = b, a
	}
	s.window = 2 * halfWindow(a, b)
	aa, ab, bb := a.step.dot(a.step), a.step.dot(b.step), b.step.dot(b.step)
	tie := tieShare * float32(a.levels*b.levels)
	s.terms = sliceTerms{
		p: a.step.times(1 / bb).form(o.origin), t: b.step.times(1 / bb).form(o.origin),
		steps:  quad{float32(-ab / bb), float32(-aa / bb / 2), -0.5, float32(b.levels)},
		limits: quad{float32(b.levels - 1), tie, (0.5 - tie) * (0.5 - tie), -math.MaxFloat32},
	}
	if s.window < a.levels {
		s.terms.j = xy{-a.step.y, a.step.x}.times(1 / a.step.cross(b.step)).form(o.origin)
		s.terms.start = quad{float32(1-s.window) / 2, float32(bb / aa), float32(-ab / aa), float32(a.levels - s.window)}
	}
	s.symbols[0] = missed
	for i, own := range a.labels[:a.levels] {
		symbols := s.symbols[1+i*b.levels:][:b.levels]
		for j, other := range b.labels[:len(symbols)] {
			symbols[j] = own | other
		}
	}
}

// sliceGo is hardPlaneGo on a lattice. It writes missed for a near tie, and reports
// whether there was one.
func sliceGo(dst []uint16, z *[2]row, s *slicer) (misses bool) {
	c := &s.terms
	lastStart, lastLevel := keyOf(rounder+c.start[3]), keyOf(rounder+c.limits[0])
	for column := range dst {
		x, y := z[0][column], z[1][column]
		p, t := valueOf(&c.p, x, y), valueOf(&c.t, x, y)
		i := nearestLevel(c.start[0]+c.start[1]*p+c.start[2]*within(valueOf(&c.j, x, y), c.limits[0]), lastStart)
		best, second, position := key(math.MinInt32), key(math.MinInt32), key(0)
		for range s.window {
			own := t + i*c.steps[0]
			j := nearestLevel(own, lastLevel)
			k, place := ordered(keyOf(i*(p+i*c.steps[1])+j*(own-j/2))), keyOf(i*c.steps[3]+within(own, c.limits[0]))
			if second = max(second, min(k, best)); k > best {
				best, position = k, place
			}
			i++
		}
		exact := floatOf(position)
		whole := float32(exact + rounder)
		if off := exact - (whole - rounder); off*off < c.limits[2] && scoreOf(best) > scoreOf(second)+c.limits[1] {
			dst[column] = s.symbols[1+keyOf(whole)-keyOf(rounder)]
		} else {
			dst[column], misses = missed, true
		}
	}
	return misses
}

func valueOf(form *quad, x, y float32) float32 { return form[0] + form[1]*x + form[2]*y }

// within holds v between 0 and last.
func within(v, last float32) float32 {
	return floatOf(min(max(keyOf(v), 0), keyOf(last)))
}

// nearestLevel rounds v to a whole number from 0 to n, where last is the key of rounder + n.
func nearestLevel(v float32, last key) float32 {
	return floatOf(min(max(keyOf(v+rounder), keyOf(rounder)), last)) - rounder
}

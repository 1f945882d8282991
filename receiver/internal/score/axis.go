package score

import (
	"math"
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// On a lattice each axis gives its own soft bits, from the best score at each of its
// levels. A kernel leaves them in z, after the columns that it reads: those of the first
// axis in row 0 and those of the second in row 1, a segment for each bit. A last kernel
// gathers the segments in the symbol's order, clips them, and writes floats or bytes.

// square is the correlation of the axes, in the metric, that is lost in rounding.
const square = 1e-7

// A method is a way to a lattice's soft bits.
type method uint8

const (
	byLevels    method = iota // try each level of an axis, and round the other axis
	byGrayFours               // the same for Gray 16-QAM
	byFolds                   // Gray labels on axes at right angles: fold each axis bit by bit
	bySigns                   // QPSK
)

// axes are a lattice as its soft bits need it.
type axes struct {
	method  method
	segment int                      // the most columns at a time
	rows    [2 * mostAxisBits]uint32 // where in z each soft bit's segment starts
	each    [2]axis
}

// An axis has the coefficients of its kernel, in the terms of lattice.go.
type axis struct {
	terms axisTerms
	bits  int
	unit  float32 // the score of one unit of the kernel's results
	// steps has, for byLevels, each label's (−i·A·B/|B|², i, −i²·|A|²/2|B|²).
	// For byGrayFours it has (what i = ½ and 1½ add to t, |A|²/|B|², the second bit's sign), and
	// then the weights of z in p and in t.
	// For byFolds it has each bit's (n, −n, f, ±1): the bit's sign is that of x, there are
	// n+1 levels on each side, and the next bit has f ± |x| for x.
	steps []quad
}

// axisTerms are two forms in z, each with a limit as its last entry.
type axisTerms struct {
	p quad // byFolds: x for the first bit; bySigns: A·z, and |A·B|/2
	t quad // with the last j; bySigns: the sign of −A·B, as its last entry
}

func (x *axes) layout(st *store.Store, count int) {
	most := count - count/2
	if x.segment = chunk; count > 2 {
		x.segment = chunk / (1 + most) &^ (tile - 1)
		for k := range x.each {
			x.each[k].steps = store.Make[quad](st, 1<<most)
		}
	}
}

func (x *axes) copyFrom(o *axes) {
	x.method, x.rows = o.method, o.rows
	for k := range x.each {
		a, b := &x.each[k], &o.each[k]
		a.terms, a.bits, a.unit = b.terms, b.bits, b.unit
		copy(a.steps, b.steps)
	}
}

func (x *axes) set(o *outline) {
	a, b := &o.axes[0], &o.axes[1]
	count := a.bits() + b.bits()
	firstFolds, firstGray := a.folds()
	secondFolds, secondGray := b.folds()
	switch {
	case count == 2:
		x.setSigns(o)
		return
	case firstGray && secondGray && coupling(a.step, b.step) == 0:
		x.method = byFolds
		x.each[0].setFolds(a, &firstFolds)
		x.each[1].setFolds(b, &secondFolds)
	case firstGray && secondGray && count == 4:
		x.method = byGrayFours
		x.each[0].setGrayFour(a, b, &firstFolds)
		x.each[1].setGrayFour(b, a, &secondFolds)
	default:
		x.method = byLevels
		x.each[0].setLevels(a, b, o.origin)
		x.each[1].setLevels(b, a, o.origin)
	}
	for k, order := range [...]*folds{&firstFolds, &secondFolds} {
		for n, rest := 0, o.axes[k].mask; rest != 0; n, rest = n+1, rest&(rest-1) {
			bit := uint(rest)
			if x.method != byLevels {
				bit = uint(order[n])
			}
			x.rows[count-1-bits.TrailingZeros(bit)] = uint32(k*chunk + (1+n)*x.segment)
		}
	}
}

// coupling returns A·B, or 0 for axes at right angles.
func coupling(a, b xy) float64 {
	if ab := a.dot(b); ab*ab > square*square*a.dot(a)*b.dot(b) {
		return ab
	}
	return 0
}

// setSigns readies QPSK, whose first axis is that of the last bit. Its soft bits take the place of the columns.
func (x *axes) setSigns(o *outline) {
	var steps [2]xy
	for k := range steps {
		if steps[k] = o.axes[k].step; o.axes[k].labels[0] != 0 {
			steps[k] = steps[k].times(-1)
		}
	}
	ab := coupling(steps[0], steps[1])
	x.method, x.rows[0], x.rows[1] = bySigns, chunk, 0
	a := &x.each[0]
	a.terms.p, a.terms.t, a.unit = steps[0].form(xy{}), steps[1].form(xy{}), 1
	a.terms.p[3], a.terms.t[3] = float32(math.Abs(ab)/2), float32(math.Copysign(1, -ab))
}

func (a *axis) setLevels(own, other *ladder, origin xy) {
	inverse := 1 / other.step.dot(other.step)
	slope, bend := -own.step.dot(other.step)*inverse, own.step.dot(own.step)*inverse
	a.bits, a.unit = own.bits(), float32(1/inverse)
	a.terms = axisTerms{own.step.times(inverse).form(origin), other.step.times(inverse).form(origin)}
	a.terms.t[3] = float32(other.levels - 1)
	for level, rank := range own.ranks[:own.levels] {
		i := float64(level)
		a.steps[rank] = quad{float32(i * slope), float32(i), float32(-i * i * bend / 2)}
	}
}

// folds holds the bits of a reflected Gray code, from the one that halves the axis.
type folds [mostAxisBits]uint16

// folds reports whether the labels are such a code, with any of its bits inverted.
func (a *ladder) folds() (f folds, gray bool) {
	last := a.bits() - 1
	for i := 1; i < a.levels; i++ {
		bit, change := &f[last-bits.TrailingZeros(uint(i))], a.labels[i]^a.labels[i-1]
		if change&(change-1) != 0 || *bit != 0 && *bit != change {
			return f, false
		}
		*bit = change
	}
	return f, true
}

// sign returns 1 if the last level has a bit set, and otherwise −1. Every fold leaves that level at the positive end.
func (a *ladder) sign(bit uint16) float64 {
	if a.labels[a.levels-1]&bit == 0 {
		return -1
	}
	return 1
}

func (a *axis) setGrayFour(own, other *ladder, f *folds) {
	inverse, step := 1/other.step.dot(other.step), own.step.times(own.sign(f[0]))
	slope, p, t := -step.dot(other.step)*inverse, step.times(inverse), other.step.times(inverse)
	a.bits, a.unit = 2, float32(1/inverse)
	a.steps[0] = quad{float32(slope / 2), float32(1.5 * slope), float32(p.dot(step)), float32(own.sign(f[1]))}
	a.steps[1] = quad{float32(p.x), float32(p.y), float32(t.x), float32(t.y)}
}

func (a *axis) setFolds(own *ladder, f *folds) {
	length := own.step.dot(own.step)
	a.bits, a.unit = own.bits(), float32(length)
	a.terms.p = own.step.times(own.sign(f[0]) / length).form(xy{})
	for n, next := range f[1:a.bits] {
		side, sign := float32(own.levels>>(n+1)), float32(own.sign(next))
		a.steps[n] = quad{side - 1, 1 - side, -sign * side / 2, sign}
	}
}

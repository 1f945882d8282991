package score

import (
	"math"
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// An affine image of square or rectangular QAM is a lattice: the points o + i·A + j·B,
// for whole i and j from 0. In units of |B|², and with d = z − o, their scores are
//
//	i·(p − i·|A|²/2|B|²) + j·(t − j/2),   p = A·d/|B|²,   t = B·d/|B|² − i·A·B/|B|².
//
// So the best j for any i is t, rounded and held within the lattice, and a search
// need only try the levels of one axis. That is exact under any precision.

const (
	// offLattice is how far a point may be from its place in a lattice, where the
	// largest coordinate is about 1. It allows for a codebook that was written to six
	// decimals, and moves a score by about as much as its own rounding does.
	offLattice = 1.5e-6
	// mostAxisBits is the number of bits on an axis of 4096-QAM.
	mostAxisBits = 6
)

// A lattice is the search structure of a planar model in which each bit of the
// symbol moves the point along one of two axes, between evenly spaced levels.
type lattice struct {
	ready  bool
	power  float64 // the mean squared length of the points
	slicer slicer  // for symbols
	axes   axes    // for soft bits
}

// An outline is the geometry of a lattice.
type outline struct {
	origin xy
	axes   [2]ladder
}

// A ladder is one axis of an outline. A label is the bits of a symbol that belong to it.
type ladder struct {
	mask   int // those bits
	levels int
	step   xy
	labels [1 << mostAxisBits]uint16 // at each level
	ranks  [1 << mostAxisBits]uint8  // the same, with the other axis's bits squeezed out
}

func (a *ladder) bits() int { return bits.OnesCount(uint(a.mask)) }

// power returns the mean squared distance of the levels from their centre.
func (a *ladder) power() float64 { return a.step.dot(a.step) * float64(a.levels*a.levels-1) / 12 }

// An xy is a point or a step in the plane of z.
type xy struct{ x, y float64 }

func (a xy) plus(times float64, b xy) xy { return xy{a.x + times*b.x, a.y + times*b.y} }
func (a xy) times(factor float64) xy     { return xy{factor * a.x, factor * a.y} }
func (a xy) dot(b xy) float64            { return a.x*b.x + a.y*b.y }
func (a xy) cross(b xy) float64          { return a.x*b.y - a.y*b.x }

// form returns the coefficients of a·(z − origin), as the kernels take them.
func (a xy) form(origin xy) quad { return quad{float32(-a.dot(origin)), float32(a.x), float32(a.y)} }

// mayBeLattice reports whether m codewords can fill two axes, each of at least two bits
// unless they are QPSK.
func mayBeLattice(m int) bool { return m&(m-1) == 0 && (m == 4 || m >= 16 && m <= 1<<(2*mostAxisBits)) }

func (l *lattice) layout(st *store.Store, m int) {
	if mayBeLattice(m) {
		l.slicer.layout(st, m)
		l.axes.layout(st, bits.Len(uint(m))-1)
	}
}

func (l *lattice) copyFrom(o *lattice) {
	if l.ready = o.ready; l.ready {
		l.slicer.copyFrom(&o.slicer)
		l.axes.copyFrom(&o.axes)
	}
}

// findLattice readies the lattice, if the points are one that float32 can search.
func (t *Table) findLattice() {
	var o outline
	l := &t.lattice
	l.ready = t.rank == plane && mayBeLattice(t.m) && o.find(t.points[:t.m], t.points[t.m:2*t.m]) && o.roomy()
	if l.ready {
		l.power = o.axes[0].power() + o.axes[1].power()
		l.slicer.set(&o)
		l.axes.set(&o)
	}
}

// find reports whether the points are a lattice whose axes are as near in their
// numbers of bits as can be, and if so makes o describe it.
func (o *outline) find(xs, ys []float64) bool {
	first, count := xy{xs[0], ys[0]}, bits.Len(uint(len(xs)))-1
	move := func(symbol int) xy { return xy{xs[symbol], ys[symbol]}.plus(-1, first) }
	a, b := &o.axes[0], &o.axes[1]
	for k := range count {
		// A short move's direction is less sure, by up to the number of levels.
		const slack = 4 * offLattice
		if along, other := move(1), move(1<<k); math.Abs(along.cross(other)) < slack*math.Sqrt(max(along.dot(along), other.dot(other))) {
			a.mask |= 1 << k
		}
	}
	b.mask = len(xs) - 1 - a.mask
	if own := a.bits(); own != count/2 && own != count-count/2 {
		return false
	}
	if !a.find(xs, ys) || !b.find(xs, ys) {
		return false
	}
	// The points are centred.
	o.origin = a.step.times(-float64(a.levels-1)/2).plus(-float64(b.levels-1)/2, b.step)
	for i, own := range a.labels[:a.levels] {
		want := o.origin.plus(float64(i), a.step)
		for _, other := range b.labels[:b.levels] {
			if off := (xy{xs[own|other], ys[own|other]}).plus(-1, want); !(off.dot(off) < offLattice*offLattice) {
				return false
			}
			want = want.plus(1, b.step)
		}
	}
	return true
}

// find puts the labels in order along the axis, and reports whether each has a level of its own.
func (a *ladder) find(xs, ys []float64) bool {
	a.levels = 1 << a.bits()
	next := func(label int) int { return (label - a.mask) & a.mask }
	point := func(label int) xy { return xy{xs[label], ys[label]} }
	along, low, high := point(next(0)).plus(-1, point(0)), 0, 0
	for label := next(0); label != 0; label = next(label) {
		if at := along.dot(point(label)); at < along.dot(point(low)) {
			low = label
		} else if at > along.dot(point(high)) {
			high = label
		}
	}
	a.step = point(high).plus(-1, point(low)).times(1 / float64(a.levels-1))
	measure, taken := a.step.times(1/a.step.dot(a.step)), uint64(0)
	for k, label := 0, 0; k < a.levels; k, label = k+1, next(label) {
		level := measure.dot(point(label).plus(-1, point(low))) + 0.5
		if !(level > 0 && level < float64(a.levels)) {
			return false
		}
		a.labels[int(level)], a.ranks[int(level)] = uint16(label), uint8(k)
		taken |= 1 << int(level)
	}
	return bits.OnesCount64(taken) == a.levels
}

// roomy reports whether no two points are nearer than near.
func (o *outline) roomy() bool {
	a, b := &o.axes[0], &o.axes[1]
	least, last := b.step.dot(b.step), float64(b.levels-1)
	slope := a.step.dot(b.step) / least
	for i := 1; i < a.levels; i++ {
		j := min(max(math.RoundToEven(float64(i)*slope), -last), last)
		gap := a.step.times(float64(i)).plus(-j, b.step)
		least = min(least, gap.dot(gap))
	}
	return least >= near*near
}

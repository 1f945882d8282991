package main

import (
	"fmt"
	"math"
)

// The kernels of ../kernel_axis.go.

// beginAxis starts a kernel that writes segments, stride apart.
func (k kernels) beginAxis(name, params string) {
	k.begin(name, "dst n z stride terms steps "+params)
	k.param(stride, "stride")
}

// splatParam fills d with the float that a parameter points to.
func (k kernels) splatParam(d vec, name string) {
	k.param(inner, name)
	k.spread(d, inner, k.lanes())
}

// nextSegment stores a soft bit, times scale, at p, and moves p to the next segment.
func (k kernels) nextSegment(p reg, a, scale vec) {
	k.do(mul, a, a, scale)
	k.store(p, 0, a)
	k.advanceBy(p, stride)
}

func (k kernels) endAxis() {
	k.advance(dst, k.vectorSize())
	k.nextTile()
	k.ret()
}

// The vector registers of levels, which also has c0…c3 for the best in each place.
const (
	levelP = softScale + iota
	levelT
	levelZero
	levelLast
	levelMinusHalf = s3
)

// twoLevels sets a and b to the best scores at two levels, from the given one of the steps at from. It
// spoils x and y. The two take turns, so that a core that runs in order waits less.
func (k kernels) twoLevels(a, b vec, first int) {
	ts := []vec{x, y}
	for i, t := range ts {
		k.useQuad(from, (first+1-i)*quadSize)
		k.splat(t, 0)
		k.do(add, t, t, levelT)
	}
	k.splat(a, 2)
	k.mulAddQuad(a, levelP, 1)
	k.nearest([]vec{borrowed, b}, ts, levelZero, levelLast)
	k.do(mulAdd, y, b, levelMinusHalf)
	k.do(mulAdd, x, borrowed, levelMinusHalf)
	k.useQuad(from, (first+1)*quadSize)
	k.do(mulAdd, a, b, y)
	k.splat(b, 2)
	k.mulAddQuad(b, levelP, 1)
	k.do(mulAdd, b, borrowed, x)
}

// twoBits writes the soft bits that c0…c3 settle, at p.
func (k kernels) twoBits(p reg, scale vec) {
	k.do(maximum, x, c1, c3)
	k.do(maximum, y, c0, c2)
	k.do(maximum, c3, c2, c3)
	k.do(maximum, c0, c0, c1)
	k.do(sub, x, x, y)
	k.do(sub, c3, c3, c0)
	k.nextSegment(p, x, scale)
	k.nextSegment(p, c3, scale)
}

// grayFour is grayFourGo.
func (k kernels) grayFour() {
	const (
		p = s0 + iota
		t
		h0
		h1
		inner
		outer
		loss
		magnitude
		one
		half
		firstScale
		secondScale
	)
	k.beginAxis("grayFourVector", "scale")
	k.splatParam(firstScale, "scale")
	k.integer(magnitude, math.MaxInt32)
	k.float(one, 1)
	k.float(half, 0.5)
	k.param(from, "steps")
	k.useQuad(from, 0)
	for i, v := range []vec{inner, outer, loss, secondScale} {
		k.splat(v, i)
	}
	k.do(mul, secondScale, secondScale, firstScale)
	k.advance(from, quadSize)
	k.assign(to, dst)
	k.advanceBy(to, stride)
	k.label("tile")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	k.useQuad(from, 0)
	k.mulQuad(t, x, 2)
	k.mulQuad(p, x, 0)
	k.mulAddQuad(t, y, 3)
	k.mulAddQuad(p, y, 1)
	sizes := []vec{h0, h1, x, y} // at each level
	k.do(sub, h0, t, outer)
	k.do(sub, h1, t, inner)
	k.do(add, x, t, inner)
	k.do(add, y, t, outer)
	for _, v := range sizes {
		k.do(and, v, v, magnitude)
	}
	scores := []vec{borrowed, t, h0, h1}
	for i := 0; i < 4; i += 2 {
		k.do(maximum, scores[i], sizes[i], one)
		k.do(maximum, scores[i+1], sizes[i+1], one)
		k.do(mulAdd, scores[i], sizes[i], half)
		k.do(mulAdd, scores[i+1], sizes[i+1], half)
	}
	k.do(add, x, p, loss)
	k.do(sub, y, p, loss)
	k.do(add, scores[2], scores[2], p)
	k.do(add, y, y, p)
	k.do(sub, scores[0], scores[0], x)
	k.do(add, scores[3], scores[3], y)
	k.do(maximum, x, scores[0], scores[1])
	k.do(maximum, y, scores[1], scores[2])
	k.do(maximum, p, scores[2], scores[3])
	k.do(maximum, t, scores[0], scores[3])
	k.do(sub, x, p, x)
	k.do(sub, y, t, y)
	k.do(mul, x, x, firstScale)
	k.do(mul, y, y, secondScale)
	k.store(dst, 0, x)
	k.store(to, 0, y)
	k.advance(to, k.vectorSize())
	k.endAxis()
}

// levels is levelsGo. It climbs the tree of soft, with count groups of leaves.
func (k kernels) levels() {
	const size, scale = inner, levelP
	k.beginAxis("levelsVector", "count scale maxima")
	k.integer(levelZero, 0)
	k.float(levelMinusHalf, -0.5)
	k.param(from, "terms")
	k.useQuad(from, quadSize)
	k.splat(levelLast, 3)
	k.label("tile")
	k.param(from, "terms")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	k.form(levelT, x, y, from, quadSize)
	k.form(levelP, x, y, from, 0)
	k.param(from, "steps")
	k.param(to, "maxima")
	k.param(counter, "count")
	// The first group starts c0…c3.
	k.twoLevels(c0, c1, 0)
	k.twoLevels(c2, c3, 2)
	k.keepBest(c0, c1, c2, c3)
	k.goToIf(counter, 1, "scored")
	k.advance(counter, -1)
	k.label("leaves")
	k.advance(from, 4*quadSize)
	k.twoLevels(s0, s1, 0)
	k.do(maximum, s2, s0, s1)
	k.do(maximum, c0, c0, s0)
	k.do(maximum, c1, c1, s1)
	k.twoLevels(s0, s1, 2)
	k.do(maximum, x, s0, s1)
	k.do(maximum, c2, c2, s0)
	k.do(maximum, c3, c3, s1)
	k.do(maximum, x, x, s2)
	k.store(to, 0, x)
	k.advance(to, k.vectorSize())
	k.loop(counter, 1, "leaves")
	k.label("scored")
	k.splatParam(scale, "scale")
	k.param(size, "count")
	k.assign(at, dst)

	k.label("settle")
	k.twoBits(at, scale)
	k.goToIf(size, 1, "done")
	k.param(from, "maxima")
	k.load(c0, from, 0)
	k.load(c1, from, k.vectorSize())
	k.goToIf(size, 2, "two")
	k.load(c2, from, 2*k.vectorSize())
	k.load(c3, from, 3*k.vectorSize())
	k.quarter(size)
	k.goToIf(size, 1, "settle")
	k.assign(to, from)
	k.keepBest(c0, c1, c2, c3)
	k.assign(counter, size)
	k.advance(counter, -1)
	k.label("branches")
	k.advance(from, 4*k.vectorSize())
	for i, v := range []vec{x, y, s0, s1} {
		k.load(v, from, i*k.vectorSize())
		k.do(maximum, c0+vec(i), c0+vec(i), v)
	}
	k.keepBest(x, y, s0, s1)
	k.loop(counter, 1, "branches")
	k.goTo("settle")

	k.label("two")
	k.do(sub, c1, c1, c0)
	k.nextSegment(at, c1, scale)
	k.label("done")
	k.endAxis()
}

// keepBest appends the best of four scores at to, and spoils x and y.
func (k kernels) keepBest(a, b, c, d vec) {
	k.do(maximum, x, a, b)
	k.do(maximum, y, c, d)
	k.do(maximum, x, x, y)
	k.store(to, 0, x)
	k.advance(to, k.vectorSize())
}

// folds is foldsGo. The last two bits, with n of 1 and of 0, need no rounding.
func (k kernels) folds() {
	const (
		scale = free + iota
		magnitude
		minusHalf
		one
		minusOne
	)
	const value, size, r = s0, s1, s2
	k.beginAxis("foldsVector", "bits scale")
	k.splatParam(scale, "scale")
	k.integer(magnitude, math.MaxInt32)
	k.float(minusHalf, -0.5)
	k.float(one, 1)
	k.float(minusOne, -1)
	k.param(at, "terms")
	k.label("tile")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	k.form(value, x, y, at, 0)
	k.param(from, "steps")
	k.param(counter, "bits")
	k.assign(to, dst)
	k.goToIf(counter, 2, "last")
	k.advance(counter, -2)

	k.label("fold")
	k.useQuad(from, 0)
	k.splat(x, 0)
	k.splat(y, 1)
	k.do(minimum, r, value, x)
	k.do(and, size, value, magnitude)
	k.do(maximum, r, r, y)
	k.copyVec(x, value)
	k.truncate(r)
	k.splat(value, 2)
	k.toFloat(r)
	k.mulAddQuad(value, size, 3)
	k.do(mulAdd, x, r, minusHalf)
	k.do(and, r, r, magnitude)
	k.do(mulAdd, x, x, r)
	k.nextSegment(to, x, scale)
	k.advance(from, quadSize)
	k.loop(counter, 1, "fold")

	k.label("last")
	k.useQuad(from, 0)
	k.do(minimum, r, value, one)
	k.do(and, size, value, magnitude)
	k.do(add, x, value, value)
	k.do(maximum, r, r, minusOne)
	k.splat(value, 2)
	k.mulAddQuad(value, size, 3)
	k.do(sub, x, x, r)
	k.nextSegment(to, x, scale)
	k.do(mul, value, value, scale)
	k.store(to, 0, value)
	k.endAxis()
}

// signs is signsGo.
func (k kernels) signs() {
	const (
		weights = free // of x and y in p, and then in t
		high    = weights + 3 + iota
		low
		sign
		scale
	)
	k.begin("signsVector", "scale n z terms")
	k.spread(scale, dst, k.lanes())
	k.param(from, "terms")
	for form, last := range []vec{high, sign} {
		k.useQuad(from, form*quadSize)
		k.splat(weights+2*vec(form), 1)
		k.splat(weights+2*vec(form)+1, 2)
		k.splat(last, 3)
	}
	k.integer(low, 0)
	k.do(sub, low, low, high)
	k.label("tile")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	for _, step := range []func(own, other vec){
		func(own, _ vec) { k.do(mul, s0+own, x, weights+2*own) },
		func(own, _ vec) { k.do(mulAdd, s0+own, y, weights+2*own+1) },
		func(own, other vec) { k.do(minimum, s2+own, s0+other, high) },
		func(own, _ vec) { k.do(maximum, s2+own, s2+own, low) },
		func(own, _ vec) { k.do(mulAdd, s0+own, s2+own, sign) },
		func(own, _ vec) { k.do(mul, s0+own, s0+own, scale) },
		func(own, _ vec) { k.store(z, int(own)*rowSize, s0+own) },
	} {
		step(0, 1)
		step(1, 0)
	}
	k.nextTile()
	k.ret()
}

// floats is floatsGo, two segments at a time. The stride, between the soft bits of two
// vectors, is four times their number. If that is odd, the last but one is written twice.
func (k kernels) floats() {
	k.begin("floatsVector", "dst n z stride rows limits")
	k.param(stride, "stride")
	k.param(from, "limits")
	k.useQuad(from, 0)
	k.splat(softLow, 1)
	k.splat(softHigh, 2)
	k.label("tile")
	k.param(from, "rows")
	k.assign(to, dst)
	k.assign(inner, stride)
	k.goTo("pair")

	k.label("odd")
	k.advance(from, -4)
	k.advance(to, -4)
	k.label("pair")
	for i, v := range []vec{x, y} {
		k.index(at, z, from, 4*i)
		k.load(v, at, 0)
		k.do(maximum, v, v, softLow)
		k.do(minimum, v, v, softHigh)
	}
	k.scatterPairs(to, stride, x, y)
	k.advance(from, 8)
	k.advance(to, 8)
	k.loop(inner, 8, "more")
	k.skipTile(dst)
	k.nextTile()
	k.ret()

	k.label("more")
	k.goToIf(inner, 4, "odd")
	k.goTo("pair")
}

// bytes is bytesGo for an even number of segments. It reports how many values in
// each lane were not beyond the edge.
func (k kernels) bytes(count int) {
	const (
		scale = firstVec + iota
		low
		high
		round
		inside
		product
		values
	)
	k.begin(fmt.Sprintf("bytes%dVector", count), "dst n z rows limits inside")
	k.param(from, "limits")
	k.splatFour(scale, from, 0)
	k.integer(inside, 0)
	k.param(from, "rows")
	// As many segments as can have a pointer of their own.
	pointers := []reg{stride, to, counter, inner}[:min(count, 4)]
	for i, p := range pointers {
		k.index(p, z, from, 4*i)
	}
	k.label("tile")
	for i := range count {
		if i < len(pointers) {
			k.load(values+vec(i), pointers[i], 0)
			k.advance(pointers[i], k.vectorSize())
		} else {
			k.index(at, z, from, 4*i)
			k.load(values+vec(i), at, 0)
		}
	}
	for v := values; v < values+vec(count); v++ {
		k.do(mul, product, v, scale)
		k.do(maximum, v, product, low)
		k.do(minimum, v, v, high)
		k.do(equal, product, product, v)
		k.do(add, v, v, round)
		k.do(subInt, inside, inside, product)
	}
	k.storeBytes(dst, values, count)
	k.advance(dst, count*k.lanes())
	k.nextTile()
	k.report("inside", inside)
}

package main

import (
	"math"
	"slices"
)

// This file and levels.go have the kernels that give an axis's soft bits; interleave.go has those that write them out.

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
	k.begin("signsVector", "scale n z terms coupled")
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
	k.param(counter, "coupled")
	k.goToIf(counter, 0, "square")
	for _, label := range []string{"tile", "square"} {
		steps := []func(own, other vec){
			func(own, _ vec) { k.do(mul, s0+own, x, weights+2*own) },
			func(own, _ vec) { k.do(mulAdd, s0+own, y, weights+2*own+1) },
			func(own, other vec) { k.do(minimum, s2+own, s0+other, high) },
			func(own, _ vec) { k.do(maximum, s2+own, s2+own, low) },
			func(own, _ vec) { k.do(mulAdd, s0+own, s2+own, sign) },
			func(own, _ vec) { k.do(mul, s0+own, s0+own, scale) },
			func(own, _ vec) { k.store(z, int(own)*rowSize, s0+own) },
		}
		if label == "square" {
			steps = slices.Delete(steps, 2, 5)
		}
		k.label(label)
		k.load(x, z, 0)
		k.load(y, z, rowSize)
		for _, step := range steps {
			step(0, 1)
			step(1, 0)
		}
		k.advance(z, k.vectorSize())
		k.loop(n, k.lanes(), label)
		k.ret()
	}
}

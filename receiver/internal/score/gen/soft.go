package main

import "math"

// The soft kernel's vector registers.
const (
	c0 = free + iota // the best score so far in each of four places
	c1
	c2
	c3
	softScale
	softLow
	softHigh
	softLowest
)

// soft is softGo. The stride, between the soft bits of two vectors, is also
// four times the number of bits.
func (k kernels) soft(name string, planar bool) {
	const left, size = at, inner // free once the leaves are scored
	k.begin(name, "dst n z groups count rank stride limits maxima")
	k.param(stride, "stride")
	k.param(from, "limits")
	k.useQuad(from, 0)
	for i := range 3 {
		k.splat(softScale+vec(i), i)
	}
	k.float(softLowest, -math.MaxFloat32)
	k.beginTile(planar)
	k.level("leaves", func() { k.scores(planar) })
	k.assign(left, stride)
	k.param(size, "count")

	k.label("settle")
	k.assign(to, dst)
	k.advanceBy(to, left)
	k.softBit(s1, c1, c3, c0, c2)
	k.goToIf(left, 4, "last")
	k.softBit(s0, c2, c3, c0, c1)
	k.advance(to, -8)
	k.scatterPairs(to, stride, s0, s1)
	k.loop(left, 8, "climb")

	k.label("done")
	k.skipTile(dst)
	k.nextTile()
	k.ret()

	k.label("last")
	k.scatter(dst, stride, s1)
	k.goTo("done")

	k.label("climb")
	k.param(from, "maxima")
	k.goToIf(left, 4, "two")
	k.quarter(size)
	k.assign(counter, size)
	k.level("branches", func() { k.loadFour(from) })
	k.goTo("settle")

	k.label("two")
	for i := range 4 {
		k.load(c0+vec(i), from, i%2*k.vectorSize())
	}
	k.goTo("settle")
}

// level takes counter groups of scores from next. It leaves the best in each
// place in c0…c3, and the best of each group in maxima.
func (k kernels) level(label string, next func()) {
	k.param(to, "maxima")
	for i := range vec(4) {
		k.copyVec(c0+i, softLowest)
	}
	k.label(label)
	next()
	k.gather(maximum)
	k.loop(counter, 1, label)
}

// gather merges s0…s3 into c0…c3, and with each other into the vector at to.
func (k kernels) gather(merge op) {
	for i := range vec(4) {
		k.do(merge, c0+i, c0+i, s0+i)
	}
	k.do(merge, s0, s0, s1)
	k.do(merge, s2, s2, s3)
	k.do(merge, s0, s0, s2)
	k.store(to, 0, s0)
	k.advance(to, k.vectorSize())
}

// softBit sets d from the two places with the bit set and the two without.
func (k kernels) softBit(d, set0, set1, unset0, unset1 vec) {
	k.do(maximum, d, set0, set1)
	k.do(maximum, s2, unset0, unset1)
	k.do(sub, d, d, s2)
	k.limit(d)
}

// limit scales a soft bit and holds it within its bounds.
func (k kernels) limit(d vec) {
	k.do(mul, d, d, softScale)
	k.do(maximum, d, d, softLow)
	k.do(minimum, d, d, softHigh)
}

// quantize is quantizeGo. It reports each lane's count of clipped values.
func (k kernels) quantize() {
	const (
		scale = s0 + iota
		high
		low
		rounder
		clipped
	)
	const mask = y
	k.begin("quantizeVector", "dst n llr constants clipped")
	k.param(from, "constants")
	k.useQuad(from, 0)
	for i := range 4 {
		k.splat(scale+vec(i), i)
	}
	k.integer(clipped, 0)
	k.label("tile")
	k.load(x, z, 0)
	k.do(mul, x, x, scale)
	k.note("A NaN becomes 0.")
	k.do(equal, mask, x, x)
	k.do(and, x, x, mask)
	k.do(greater, mask, x, high)
	k.do(subInt, clipped, clipped, mask)
	k.do(greater, mask, low, x)
	k.do(subInt, clipped, clipped, mask)
	k.do(minimum, x, x, high)
	k.do(maximum, x, x, low)
	k.do(add, x, x, rounder)
	k.do(subInt, x, x, rounder)
	k.storeInt8s(dst, x)
	k.advance(dst, k.lanes())
	k.nextTile()
	k.report("clipped", clipped)
}

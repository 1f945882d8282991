package main

import "fmt"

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
		extra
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
	// Several values take each step in turn, as far as the registers go.
	spare := []vec{borrowed, extra, values + 7, values + 6}[:map[int]int{2: 2, 4: 4, 6: 3, 8: 2}[count]]
	for v := values; v < values+vec(count); v++ {
		k.do(mul, v, v, scale)
	}
	for first := values; first < values+vec(count); first += vec(len(spare)) {
		for _, step := range []func(v, held vec){
			func(v, held vec) { k.do(maximum, held, v, low) },
			func(_, held vec) { k.do(minimum, held, held, high) },
			func(v, held vec) { k.do(equal, v, v, held) },
			func(v, held vec) {
				k.do(subInt, inside, inside, v)
				k.do(add, v, held, round)
			},
		} {
			for i, held := range spare {
				step(first+vec(i), held)
			}
		}
	}
	k.storeBytes(dst, values, count)
	k.advance(dst, count*k.lanes())
	k.nextTile()
	k.report("inside", inside)
}

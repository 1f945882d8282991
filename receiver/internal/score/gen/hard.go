package main

// The hard kernel's vector registers. Symbols are counted back from the first
// of the latest group, which saves an addition in every group.
const (
	best = free + iota
	back // from that first symbol to the best
	odd
	oddHigh
	four
	last // the first symbol of the last group
)

// hard is hardGo. The planar one takes at least two groups, and saves a
// comparison by starting from the first.
func (k kernels) hard(name string, planar bool) {
	k.begin(name, "dst n z groups count rank")
	k.countBack()
	k.beginTile(planar)
	if planar {
		k.scores(planar)
		k.knockOut(best, back, odd, oddHigh)
		k.advance(counter, -1)
	} else {
		k.do(subInt, best, four, four)
		k.do(subInt, back, best, four)
	}
	k.contest(func() { k.scores(planar) })
	k.nextTile()
	k.ret()
}

// countBack sets the constants by which symbols are counted.
func (k kernels) countBack() {
	k.integer(four, 4)
	k.param(counter, "count")
	k.advance(counter, -1)
	k.fill(last, counter)
	k.do(mulInt, last, last, four)
}

// contest sets counter groups of keys from next against the best so far, and
// writes the winner's symbol.
func (k kernels) contest(next func()) {
	k.label("group")
	next()
	k.knockOut(s0, odd, odd, oddHigh)
	k.do(addInt, back, back, four)
	k.do(greaterInt, s1, s0, best)
	k.do(maxInt, best, best, s0)
	k.do(insert, back, odd, s1)
	k.loop(counter, 1, "group")

	k.do(subInt, back, last, back)
	k.storeUint16s(dst, back)
	k.advance(dst, 2*k.lanes())
}

// hardFour is hardGo for one planar group, whose weights fit in registers.
func (k kernels) hardFour() {
	const weights = free
	k.begin("hardFourVector", "dst n z group")
	k.param(from, "group")
	for c := range 2 {
		k.useQuad(from, (1+c)*quadSize)
		for i := range 4 {
			k.splat(weights+vec(4*c+i), i)
		}
	}
	k.label("tile")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	k.useQuad(from, 0)
	for i := range vec(4) {
		k.splat(s0+i, int(i))
		k.do(mulAdd, s0+i, x, weights+i)
		k.do(mulAdd, s0+i, y, weights+4+i)
	}
	k.knockOut(s0, x, x, y)
	k.do(subInt, y, y, y)
	k.do(subInt, x, y, x)
	k.storeUint16s(dst, x)
	k.advance(dst, 2*k.lanes())
	k.nextTile()
	k.ret()
}

// knockOut finds the first best of the keys s0…s3, and the negative of its place.
// It uses odd and oddHigh as scratch.
func (k kernels) knockOut(key, place, odd, oddHigh vec) {
	const high = s1
	k.do(greaterInt, odd, s1, s0)
	k.do(greaterInt, oddHigh, s3, s2)
	k.do(maxInt, s0, s0, s1)
	k.do(maxInt, s2, s2, s3)
	k.do(greaterInt, high, s2, s0)
	k.do(maxInt, key, s0, s2)
	k.do(insert, odd, oddHigh, high)
	k.note("A mask is -1, so odd + 2*high is minus the place.")
	k.do(addInt, high, high, high)
	k.do(addInt, place, odd, high)
}

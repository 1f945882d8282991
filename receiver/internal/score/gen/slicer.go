package main

// rounder is the constant of that name in ../kernel_soft.go.
const rounder = 0x1.8p23

// form sets d to the quad at p, as a constant and the weights of a and b.
func (k kernels) form(d, a, b vec, p reg, offset int) {
	k.useQuad(p, offset)
	k.splat(d, 0)
	k.mulAddQuad(d, a, 1)
	k.mulAddQuad(d, b, 2)
}

// slice is sliceGo. It writes places in symbols, and looks them up in a second pass,
// which does not wait for the first. It clears the lanes of sure that had a miss.
func (k kernels) slice() {
	const (
		p = s0 + iota
		t
		i
		best
		second
		position
		level
		own
		zero
		one
		round
		last
	)
	const pTerms, tTerms, jTerms, start, steps, limits = 0, quadSize, 2 * quadSize, 3 * quadSize, 4 * quadSize, 5 * quadSize
	k.begin("sliceVector", "dst n z terms window symbols sure")
	k.param(from, "terms")
	k.param(to, "sure")
	k.integer(zero, -1)
	k.store(to, 0, zero)
	k.integer(zero, 0)
	k.float(one, 1)
	k.float(round, rounder)
	k.useQuad(from, limits)
	k.splat(last, 0)
	hold := func(d, a, high vec) {
		k.do(maxInt, d, a, zero)
		k.do(minInt, d, d, high)
	}
	// try leaves the score of level i in y, and its position in own.
	try := func() {
		hold(own, t, last)
		k.do(add, level, own, round)
		k.do(mul, y, i, p)
		k.do(sub, level, level, round)
		k.copyVec(x, t)
		k.mulAddQuad(x, level, 2)
		k.mulAddQuad(own, i, 3)
		k.do(mulAdd, y, level, x)
	}

	k.label("tile")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	k.form(level, x, y, from, jTerms)
	k.form(p, x, y, from, pTerms)
	k.form(t, x, y, from, tTerms)
	hold(level, level, last)
	k.form(i, p, level, from, start)
	k.splat(x, 3)
	hold(i, i, x)
	k.do(add, i, i, round)
	k.do(sub, i, i, round)
	k.useQuad(from, limits)
	k.splat(second, 3)
	k.useQuad(from, steps)
	k.mulAddQuad(t, i, 0)
	k.mulAddQuad(p, i, 1)
	try()
	k.copyVec(best, y)
	k.copyVec(position, own)
	k.param(counter, "window")
	k.advance(counter, -1)

	k.label("level")
	k.do(add, i, i, one)
	k.mulAddQuad(t, one, 0)
	k.mulAddQuad(p, one, 1)
	try()
	k.do(greater, x, y, best)
	k.do(minimum, level, y, best)
	k.do(maximum, best, y, best)
	k.do(insert, position, own, x)
	k.do(maximum, second, second, level)
	k.loop(counter, 1, "level")

	k.do(add, level, position, round)
	k.do(sub, x, level, round)
	k.useQuad(from, limits)
	k.do(sub, x, position, x)
	k.mulAddQuad(second, one, 1)
	k.do(mul, x, x, x)
	k.splat(y, 2)
	k.do(greater, best, best, second)
	k.do(greater, x, y, x)
	k.load(y, to, 0)
	k.do(and, x, x, best)
	k.do(subInt, level, level, round)
	k.do(and, y, y, x)
	k.note("A mask is -1, so this is 1 + the position, or 0 for a miss.")
	k.do(subInt, level, level, x)
	k.store(to, 0, y)
	k.do(and, level, level, x)
	k.storeUint16s(dst, level)
	k.advance(dst, 2*k.lanes())
	k.nextTile()

	k.param(dst, "dst")
	k.param(n, "n")
	k.param(from, "symbols")
	k.label("name")
	for four := 0; four < tile; four += 4 {
		k.translate(dst, 2*four, from, counter, inner, at, stride)
	}
	k.advance(dst, 2*tile)
	k.loop(n, tile, "name")
	k.ret()
}

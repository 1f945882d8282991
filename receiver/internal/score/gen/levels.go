package main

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

func (k kernels) beginLevels(name, params string) {
	k.beginAxis(name, params)
	k.integer(levelZero, 0)
	k.float(levelMinusHalf, -0.5)
	k.param(from, "terms")
	k.useQuad(from, quadSize)
	k.splat(levelLast, 3)
}

// firstLevels starts c0…c3 from the first four levels, for the next columns.
func (k kernels) firstLevels(terms reg) {
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	k.form(levelT, x, y, terms, quadSize)
	k.form(levelP, x, y, terms, 0)
	k.twoLevels(c0, c1, 0)
	k.twoLevels(c2, c3, 2)
}

// nextLevels merges four more into c0…c3, and leaves their best in x.
func (k kernels) nextLevels(first int) {
	k.twoLevels(s0, s1, first)
	k.do(maximum, s2, s0, s1)
	k.do(maximum, c0, c0, s0)
	k.do(maximum, c1, c1, s1)
	k.twoLevels(s0, s1, first+2)
	k.do(maximum, x, s0, s1)
	k.do(maximum, c2, c2, s0)
	k.do(maximum, c3, c3, s1)
	k.do(maximum, x, x, s2)
}

// bestOf leaves the best of four scores in x, and spoils y.
func (k kernels) bestOf(a, b, c, d vec) {
	k.do(maximum, x, a, b)
	k.do(maximum, y, c, d)
	k.do(maximum, x, x, y)
}

// keep appends x at to.
func (k kernels) keep() {
	k.store(to, 0, x)
	k.advance(to, k.vectorSize())
}

// eightLevels is levelsGo for three bits, without the loops of levels.
func (k kernels) eightLevels() {
	const terms, top, scale = counter, s0, levelP
	k.beginLevels("eightLevelsVector", "scale")
	k.param(terms, "terms")
	k.param(from, "steps")
	k.param(inner, "scale")
	k.assign(to, dst)
	k.advanceBy(to, stride)
	k.advanceBy(to, stride)
	k.label("tile")
	k.firstLevels(terms)
	k.bestOf(c0, c1, c2, c3)
	k.store(to, 0, x)
	k.nextLevels(4)
	k.load(top, to, 0)
	k.spread(scale, inner, k.lanes())
	k.do(sub, top, x, top)
	k.assign(at, dst)
	k.twoBits(at, scale)
	k.do(mul, x, top, scale)
	k.keep()
	k.endAxis()
}

// levels is levelsGo. It climbs the tree of soft, with count groups of leaves.
func (k kernels) levels() {
	const size, scale = inner, levelP
	k.beginLevels("levelsVector", "count scale maxima")
	k.label("tile")
	k.param(at, "terms")
	k.param(from, "steps")
	k.param(to, "maxima")
	k.param(counter, "count")
	k.firstLevels(at)
	k.bestOf(c0, c1, c2, c3)
	k.keep()
	k.goToIf(counter, 1, "scored")
	k.advance(counter, -1)
	k.label("leaves")
	k.advance(from, 4*quadSize)
	k.nextLevels(0)
	k.keep()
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
	k.bestOf(c0, c1, c2, c3)
	k.keep()
	k.assign(counter, size)
	k.advance(counter, -1)
	k.label("branches")
	k.advance(from, 4*k.vectorSize())
	for i, v := range []vec{x, y, s0, s1} {
		k.load(v, from, i*k.vectorSize())
		k.do(maximum, c0+vec(i), c0+vec(i), v)
	}
	k.bestOf(x, y, s0, s1)
	k.keep()
	k.loop(counter, 1, "branches")
	k.goTo("settle")

	k.label("two")
	k.do(sub, c1, c1, c0)
	k.nextSegment(at, c1, scale)
	k.label("done")
	k.endAxis()
}

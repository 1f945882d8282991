package main

// greatest is greatestGo. It counts symbols as hard does.
func (k kernels) greatest() {
	const distant, least, none = 0xffff, x, y
	k.begin("greatestVector", "dst n sums count least")
	k.countBack()
	k.param(from, "least")
	k.fill(least, from)
	k.integer(none, -4-distant)
	k.label("tile")
	k.param(counter, "count")
	k.copyVec(best, least)
	k.copyVec(back, none)
	k.contest(func() { k.loadFour(z) })
	k.loop(n, k.lanes(), "tile")
	k.ret()
}

// loadFour sets s0…s3 from the vectors at p, and moves p past them.
func (k kernels) loadFour(p reg) {
	for i := range 4 {
		k.load(s0+vec(i), p, i*k.vectorSize())
	}
	k.advance(p, 4*k.vectorSize())
}

// odds is oddsGo, with the registers and the stride of soft. Each level of the
// tree overwrites the start of the tile's sums.
func (k kernels) odds() {
	const left, size = at, inner // bytes of a vector's soft bits, and groups, still to settle
	k.begin("oddsVector", "dst n sums count stride limits floors tileSize")
	k.param(stride, "stride")
	k.param(from, "limits")
	k.splatFour(softScale, from, 0)
	k.label("tile")
	k.assign(left, stride)
	k.param(size, "count")

	k.label("level")
	k.note("The floors have a quad for each two bits settled.")
	k.assign(counter, stride)
	k.retreatBy(counter, left)
	k.param(from, "floors")
	k.advanceBy(from, counter)
	k.advanceBy(from, counter)
	k.splatFour(c0, from, 0)
	k.goToIf(left, 4, "last")
	k.assign(from, z)
	k.assign(to, z)
	k.assign(counter, size)
	k.label("group")
	k.loadFour(from)
	k.gather(add)
	k.loop(counter, 1, "group")

	for i, places := range [][4]vec{{c2, c3, c0, c1}, {c1, c3, c0, c2}} {
		set, unset := s0+vec(i), s2+vec(i)
		k.do(add, set, places[0], places[1])
		k.do(add, unset, places[2], places[3])
		k.logRatio(set, unset)
	}
	k.assign(to, dst)
	k.advanceBy(to, left)
	k.advance(to, -8)
	k.scatterPairs(to, stride, s0, s1)
	k.quarter(size)
	k.loop(left, 8, "level")

	k.label("done")
	k.skipTile(dst)
	k.param(from, "tileSize")
	k.advanceBy(z, from)
	k.loop(n, k.lanes(), "tile")
	k.ret()

	k.label("last")
	for i := range vec(2) {
		k.load(s0+i, z, int(i)*k.vectorSize())
		k.do(add, s0+i, s0+i, c0+i)
	}
	k.logRatio(s1, s0)
	k.scatter(dst, stride, s1)
	k.goTo("done")
}

// logRatio turns set into the soft bit. It uses x and y as scratch.
func (k kernels) logRatio(set, unset vec) {
	const root2 = softScale + 3
	k.do(mul, x, set, root2)
	k.do(mul, y, unset, root2)
	k.do(subInt, set, set, unset)
	k.do(subInt, x, x, y)
	k.toFloat(set)
	k.toFloat(x)
	k.do(add, set, set, x)
	k.limit(set)
}

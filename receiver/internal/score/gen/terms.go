package main

// The vector registers of the terms kernels. Squared distances gather in s0…s3.
const (
	slope = free + iota
	leastExponent
	halfOctave
	sum
	t0 // the first of four, for scratch
)

// termsParams are those of every terms kernel, which keeps the sums where the
// others keep dst.
const termsParams = "sums n z groups count constants first"

// eachOfFour calls emit with each of s0…s3, its scratch register and its place.
// Four like instructions in a row keep an in-order core busy.
func eachOfFour(emit func(s, t vec, i int)) {
	for i := range 4 {
		emit(s0+vec(i), t0+vec(i), i)
	}
}

// terms is termsGo. It calls prepare once a tile. Then distances takes the group
// at from, sets s0…s3 to its squared distances and the scratch to its peaks.
func (k kernels) terms(name, params string, prepare, distances func()) {
	const first = stride
	k.begin(name, termsParams+" "+params)
	k.param(first, "first")
	k.param(from, "constants")
	k.useQuad(from, 0)
	for i := range 3 {
		k.splat(slope+vec(i), i)
	}
	k.label("tile")
	prepare()
	k.param(from, "groups")
	k.param(counter, "count")

	k.label("group")
	distances()
	eachOfFour(func(s, t vec, _ int) { k.do(mulAdd, t, s, slope) })
	eachOfFour(func(s, t vec, _ int) { k.do(maximum, s, t, leastExponent) })
	eachOfFour(func(s, _ vec, _ int) { k.truncate(s) })
	eachOfFour(func(s, t vec, _ int) { k.do(addInt, t, s, halfOctave) })
	k.goToIf(first, 1, "start")
	eachOfFour(func(s, t vec, i int) {
		k.load(sum, dst, i*k.vectorSize())
		k.do(mulAdd, sum, s, t)
		k.store(dst, i*k.vectorSize(), sum)
	})
	k.nextGroup()

	k.label("start")
	eachOfFour(func(s, t vec, _ int) { k.do(mul, s, s, t) })
	eachOfFour(func(s, _ vec, i int) { k.store(dst, i*k.vectorSize(), s) })
	k.nextGroup()
}

func (k kernels) nextGroup() {
	k.advance(dst, 4*k.vectorSize())
	k.loop(counter, 1, "group")
	k.nextTile()
	k.ret()
}

// addSquares adds the squares of the scratch registers to s0…s3.
func (k kernels) addSquares() { eachOfFour(func(s, t vec, _ int) { k.do(mulAdd, s, t, t) }) }

// differences sets four registers to a coordinate less that of four centres.
func (k kernels) differences(d, coordinate vec, p reg, offset int) {
	k.splatFour(d, p, offset)
	for i := range vec(4) {
		k.do(add, d+i, d+i, coordinate)
	}
}

// peaks ends a group of so many quads.
func (k kernels) peaks(quads int) {
	k.splatFour(t0, from, 0)
	k.advance(from, quads*quadSize)
}

// termsPlane keeps the two whitened coordinates in x and y.
func (k kernels) termsPlane() {
	k.terms("termsPlaneVector", "whitener", func() {
		k.param(from, "whitener")
		k.useQuad(from, 0)
		k.splat(x, 0)
		k.splat(y, 1)
		for row := range 2 {
			k.load(s0, z, row*rowSize)
			k.useQuad(from, (1+row)*quadSize)
			k.mulAddQuad(x, s0, 0)
			k.mulAddQuad(y, s0, 1)
		}
	}, func() {
		k.differences(s0, x, from, quadSize)
		k.differences(t0, y, from, 2*quadSize)
		eachOfFour(func(s, _ vec, _ int) { k.do(mul, s, s, s) })
		k.addSquares()
		k.peaks(3)
	})
}

// termsOwn whitens for each codeword.
func (k kernels) termsOwn() {
	k.terms("termsOwnVector", "", func() {
		k.load(x, z, 0)
		k.load(y, z, rowSize)
	}, func() {
		k.splatFour(s0, from, quadSize)
		k.mulAddFour(s0, x, from, 2*quadSize)
		k.mulAddFour(s0, y, from, 3*quadSize)
		k.splatFour(t0, from, 4*quadSize)
		k.mulAddFour(t0, y, from, 5*quadSize)
		eachOfFour(func(s, _ vec, _ int) { k.do(mul, s, s, s) })
		k.addSquares()
		k.peaks(6)
	})
}

// termsSpace keeps the whitened coordinates in memory.
func (k kernels) termsSpace() {
	const aside = y // the squared distance from the codewords' span
	k.terms("termsVector", "whitener dim rank whitened", func() {
		k.whiten()
		k.note("The coordinates from rank on are the same for every codeword.")
		k.do(subInt, aside, aside, aside)
		k.param(counter, "rank")
		k.param(inner, "dim")
		k.retreatBy(inner, counter)
		k.goToIf(inner, 0, "ready")
		k.param(at, "whitened")
		k.skipVectors(at, counter)
		k.label("aside")
		k.load(x, at, 0)
		k.do(mulAdd, aside, x, x)
		k.advance(at, k.vectorSize())
		k.loop(inner, 1, "aside")
		k.label("ready")
	}, func() {
		eachOfFour(func(s, _ vec, _ int) { k.copyVec(s, aside) })
		k.assign(to, from)
		k.param(at, "whitened")
		k.param(inner, "rank")
		k.label("distance")
		k.load(x, at, 0)
		k.advance(from, quadSize)
		k.differences(t0, x, from, 0)
		k.addSquares()
		k.advance(at, k.vectorSize())
		k.loop(inner, 1, "distance")
		k.splatFour(t0, to, 0)
		k.advance(from, quadSize)
	})
}

// whiten writes a tile's whitened coordinates, four at a time.
func (k kernels) whiten() {
	k.param(from, "whitener")
	k.param(to, "whitened")
	k.param(counter, "dim")
	k.label("block")
	k.combine("dim")
	eachOfFour(func(s, _ vec, i int) { k.store(to, i*k.vectorSize(), s) })
	k.advance(to, 4*k.vectorSize())
	k.loop(counter, 4, "block")
}

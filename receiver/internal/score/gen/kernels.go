package main

import "math"

// Sizes in bytes. vector.go holds rowSize to its own at compile time.
const (
	quadSize = 16
	rowSize  = 4 * 496
)

// tile divides the number of columns in every call.
const tile = 8

// kernels writes the counterparts of the functions in ../kernel*.go. Their
// parameters are described in ../vector.go.
type kernels struct {
	*text
	machine
}

// General registers. The first three hold the parameters of the same names.
const (
	dst reg = iota
	n
	z
	stride
	from    // walks the coefficients
	to      // walks the scratch, or the samples
	counter // of the middle loop
	inner   // counter of the inner loop
	at      // walks the rows of z
)

// Vector registers that every kernel uses alike. The rest, from free, are
// named where they are used.
const (
	x vec = firstVec + iota
	y
	s0 // four scores
	s1
	s2
	s3
	free
)

func (k kernels) vectorSize() int { return 4 * k.lanes() }

func (k kernels) copyVec(d, a vec) { k.do(or, d, a, a) }

func (k kernels) integer(d vec, v int32) {
	k.set(counter, v)
	k.fill(d, counter)
}

func (k kernels) float(d vec, v float32) { k.integer(d, int32(math.Float32bits(v))) }

// begin starts a kernel, and loads its first three parameters.
func (k kernels) begin(name, params string) {
	k.function(name, params)
	for r := dst; r <= z; r++ {
		k.param(r, k.params[r])
	}
}

// skipTile advances p by one stride for each lane.
func (k kernels) skipTile(p reg) {
	k.assign(counter, stride)
	for size := 1; size < k.lanes(); size *= 2 {
		k.advanceBy(counter, counter)
	}
	k.advanceBy(p, counter)
}

// skipVectors advances p by so many vectors, and spoils that count.
func (k kernels) skipVectors(p, count reg) {
	for size := 1; size < k.vectorSize(); size *= 2 {
		k.advanceBy(count, count)
	}
	k.advanceBy(p, count)
}

// nextTile ends the loop over the columns of z.
func (k kernels) nextTile() {
	k.advance(z, k.vectorSize())
	k.loop(n, k.lanes(), "tile")
}

// report stores a vector through a pointer parameter, and returns.
func (k kernels) report(param string, a vec) {
	k.param(to, param)
	k.store(to, 0, a)
	k.ret()
}

// The filters keep the samples where the others keep dst.
const (
	filterParams = "samples n z stride dim taps energy"
	samples      = dst
	energy       = s3
)

func (k kernels) beginFilter(name string) {
	k.begin(name, filterParams)
	k.integer(energy, 0)
}

// endFilter stores the coordinates in s0 and s1, and sums their squares.
func (k kernels) endFilter() {
	k.store(z, 0, s0)
	k.store(z, rowSize, s1)
	k.do(mul, s2, s0, s0)
	k.do(mulAdd, s2, s1, s1)
	k.do(add, energy, energy, s2)
	k.nextTile()
	k.report("energy", energy)
}

// filter is filterGo. A packed one has a stride of one pair. The terms of x and
// of y have sums of their own, so that neither waits for the other.
func (k kernels) filter(name string, packed bool) {
	sums := []vec{s0, s1, free + 1, free + 2}
	k.beginFilter(name)
	k.param(stride, "stride")
	k.label("tile")
	k.param(from, "taps")
	k.param(inner, "dim")
	k.assign(to, samples)
	k.useQuad(from, 0)
	for i, sum := range sums {
		k.splat(sum, i)
	}
	k.goTo("pair")

	k.label("odd")
	k.note("A last lone real is read with the one before it.")
	k.advance(to, -4)
	k.label("pair")
	if packed {
		k.loadPairs(x, y, to)
	} else {
		k.gatherPairs(x, y, to, stride)
	}
	k.useQuad(from, quadSize)
	for i, v := range []vec{x, y} {
		k.splat(free, i)
		k.do(sub, v, v, free)
	}
	k.useQuad(from, 2*quadSize)
	for i, sum := range sums {
		k.mulAddQuad(sum, x+vec(i/2), i)
	}
	k.advance(from, 2*quadSize)
	k.advance(to, 8)
	k.loop(inner, 2, "more")
	k.do(add, s0, s0, sums[2])
	k.do(add, s1, s1, sums[3])
	k.skipTile(samples)
	k.endFilter()

	k.label("more")
	k.goToIf(inner, 1, "odd")
	k.goTo("pair")
}

// filterPlane is the packed filter at dim 2, with its taps kept in registers.
func (k kernels) filterPlane() {
	const offset, origin, weight = free, free + 2, free + 4
	k.beginFilter("filterPlaneVector")
	k.param(from, "taps")
	for q, taps := range [][]vec{{offset, offset + 1}, {origin, origin + 1}, {weight, weight + 1, weight + 2, weight + 3}} {
		k.useQuad(from, q*quadSize)
		for i, v := range taps {
			k.splat(v, i)
		}
	}
	k.label("tile")
	k.prefetch(samples, 2*rowSize) // the next chunk arrives while this one is searched
	k.loadPairs(x, y, samples)
	for i := range vec(2) {
		k.do(sub, x+i, x+i, origin+i)
		k.copyVec(s0+i, offset+i)
	}
	for i := range vec(4) {
		k.do(mulAdd, s0+i%2, x+i/2, weight+i)
	}
	k.advance(samples, 2*k.vectorSize())
	k.endFilter()
}

// beginTile starts the loop over the columns of z, and its walk over the groups.
func (k kernels) beginTile(planar bool) {
	k.label("tile")
	if planar {
		k.load(x, z, 0)
		k.load(y, z, rowSize)
	}
	k.param(from, "groups")
	k.param(counter, "count")
}

// splatFour spreads a quad over four registers.
func (k kernels) splatFour(d vec, p reg, offset int) {
	k.useQuad(p, offset)
	for i := range 4 {
		k.splat(d+vec(i), i)
	}
}

// mulAddFour adds a times a quad to four registers.
func (k kernels) mulAddFour(d, a vec, p reg, offset int) {
	k.useQuad(p, offset)
	for i := range 4 {
		k.mulAddQuad(d+vec(i), a, i)
	}
}

// scores sets s0…s3 from the next group.
func (k kernels) scores(planar bool) {
	if !planar {
		k.combine("rank")
		return
	}
	k.splatFour(s0, from, 0)
	k.mulAddFour(s0, x, from, quadSize)
	k.mulAddFour(s0, y, from, 2*quadSize)
	k.advance(from, 3*quadSize)
}

// combine sets s0…s3 to the next quad, plus each row of z times a further quad.
// The named parameter counts the rows.
func (k kernels) combine(rows string) {
	k.splatFour(s0, from, 0)
	k.advance(from, quadSize)
	k.assign(at, z)
	k.param(inner, rows)
	k.label("coordinate")
	k.load(x, at, 0)
	k.mulAddFour(s0, x, from, 0)
	k.advance(from, quadSize)
	k.advance(at, rowSize)
	k.loop(inner, 1, "coordinate")
}

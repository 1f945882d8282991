package main

// A vec is a vector register of 32-bit lanes. Kernels use firstVec…15; the two
// below are for a machine's own use.
type vec int

const firstVec vec = 2

// borrowed is one of those two, which survives do, nearest, load, store and the use of quads.
const borrowed vec = 1

// An op is a lane-wise operation d = a op b. A comparison sets every bit of a
// lane where it holds.
type op int

const (
	add op = iota
	sub
	mul
	mulAdd // d += a·b
	maximum
	minimum
	greater
	equal
	and
	or
	insert // d takes a in the lanes that b selects
	addInt
	subInt
	mulInt
	maxInt
	minInt
	greaterInt
)

// A machine emits vector instructions. Offsets and strides are in bytes, and
// the two vectors of a pair are consecutive registers.
type machine interface {
	lanes() int
	ret()

	do(o op, d, a, b vec)
	truncate(d vec) // float to integer
	toFloat(d vec)  // the inverse
	// nearest sets each d to the whole number from zero to last that is nearest to its a. A tie goes either way.
	nearest(d, a []vec, zero, last vec)
	fill(d vec, r reg)        // every lane from the low half of r
	transpose(a, b, c, d vec) // each four lanes by themselves

	load(d vec, p reg, offset int)
	prefetch(p reg, offset int) // a hint, which a machine may ignore
	store(p reg, offset int, a vec)
	loadPairs(x, y vec, p reg)            // x₀ y₀ x₁ y₁ …
	storePairs(p reg, x, y vec)           // the inverse
	gatherPairs(x, y vec, p, stride reg)  // a pair at each stride
	scatterPairs(p, stride reg, x, y vec) // the inverse
	scatter(p, stride reg, a vec)         // a lane at each stride
	storeUint16s(p reg, a vec)            // narrowed
	storeInt8s(p reg, a vec)              // narrowed
	// storeBytes interleaves 2, 4, 6 or 8 consecutive vectors as bytes, and spoils them. The low
	// half of each lane must hold a value that fits.
	storeBytes(p reg, first vec, count int)

	// index sets d to the address of the lane of base that the 32 bits at p name.
	index(d, base, p reg, offset int)
	// translate replaces 16-bit values at p, one for each scratch register, by those that they index in table.
	translate(p reg, offset int, table reg, scratch ...reg)
	// spread loads floats into 2, 4 or all the lanes each.
	spread(d vec, p reg, repeat int)

	// useQuad chooses the four floats that splat and mulAddQuad index, until
	// the next spread, transpose, scatter or narrowed store.
	useQuad(p reg, offset int)
	splat(d vec, i int)
	mulQuad(d, a vec, i int)    // d = a·quad[i]
	mulAddQuad(d, a vec, i int) // d += a·quad[i]

	// useList chooses, for each four lanes, the 64-byte list of lane i among
	// them: lists[cells[numbers[i]]], where numbers are 32 bits and cells 16.
	useList(lists, cells, numbers reg, i int)
	loadList(d vec, offset int)    // each four lanes from their own list
	mulAddLane(d, a, b vec, i int) // d += a·b[i] in each four lanes; b is below 8
}

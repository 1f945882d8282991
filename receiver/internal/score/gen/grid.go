package main

// lookUp is lookUpGo in two passes, so that the loads of the second do not wait
// for the arithmetic of the first. It reports the OR of each lane's symbols.
func (k kernels) lookUp() {
	k.begin("lookUpVector", "dst n z frame width cells lists numbers")
	k.locate()
	k.param(n, "n")
	k.param(z, "z")
	k.choose()
}

// locate writes the number of each column's cell.
func (k kernels) locate() {
	const zero, width = free, free + 1
	k.integer(zero, 0)
	k.param(from, "width")
	k.fill(width, from)
	k.param(from, "frame")
	k.param(to, "numbers")
	k.label("locate")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	for axis, position := range []vec{s0, s1} {
		k.useQuad(from, axis*quadSize)
		k.splat(position, 0)
		k.mulAddQuad(position, x, 1)
		k.mulAddQuad(position, y, 2)
		k.splat(s2, 3)
		k.do(maximum, position, position, zero)
		k.do(minimum, position, position, s2)
		k.truncate(position)
	}
	k.do(mulInt, s1, s1, width)
	k.do(addInt, s0, s0, s1)
	k.store(to, 0, s0)
	k.advance(to, k.vectorSize())
	k.advance(z, k.vectorSize())
	k.loop(n, k.lanes(), "locate")
}

// choose scores each column's four candidates width by width, and transposes
// them so that the knock-out is again one column a lane.
func (k kernels) choose() {
	const lists, cells, numbers = from, at, to
	const symbols, spare, seen = free, free + 4, free + 5
	k.param(lists, "lists")
	k.param(cells, "cells")
	k.param(numbers, "numbers")
	k.integer(seen, 0)
	k.label("tile")
	k.load(x, z, 0)
	k.load(y, z, rowSize)
	for i := range 4 {
		k.useList(lists, cells, numbers, i)
		k.loadList(s0+vec(i), 0)
		for c, coordinate := range []vec{x, y} {
			k.loadList(spare, (1+c)*quadSize)
			k.mulAddLane(s0+vec(i), spare, coordinate, i)
		}
		k.loadList(symbols+vec(i), 3*quadSize)
	}
	k.transpose(s0, s1, s2, s3)
	k.transpose(symbols, symbols+1, symbols+2, symbols+3)
	for round, match := range [][2]vec{{0, 1}, {2, 3}, {0, 2}} {
		a, b := match[0], match[1]
		k.do(greaterInt, spare, s0+b, s0+a)
		k.do(insert, symbols+a, symbols+b, spare)
		if round < 2 {
			k.do(maxInt, s0+a, s0+a, s0+b)
		}
	}
	k.do(or, seen, seen, symbols)
	k.storeUint16s(dst, symbols)
	k.advance(dst, 2*k.lanes())
	k.advance(numbers, k.vectorSize())
	k.nextTile()
	k.report("numbers", seen)
}

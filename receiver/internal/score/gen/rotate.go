package main

// rotate is rotateGo for packed pairs. It fuses no multiply with an add, so that it rounds as the Go does.
func (k kernels) rotate() {
	const turns, offset, gain, re, im = z, free, free + 4, s0, s1
	k.begin("rotateVector", "dst n turns samples frame")
	k.param(to, "samples")
	k.param(from, "frame")
	k.splatFour(offset, from, 0)
	k.useQuad(from, quadSize)
	k.splat(gain, 0)
	k.splat(gain+1, 1)
	k.label("tile")
	k.prefetch(to, rowSize)
	k.loadPairs(x, y, to)
	for i := range vec(4) {
		k.do(sub, x+i%2, x+i%2, offset+i)
	}
	k.multiply(gain, gain+1)
	k.load(re, turns, 0)
	k.load(im, turns, turnsSize)
	k.multiply(re, im)
	k.storePairs(dst, x, y)
	k.advance(to, 2*k.vectorSize())
	k.advance(dst, 2*k.vectorSize())
	k.nextTile()
	k.ret()
}

// turnsSize is the bytes in a row of score.Turns.
const turnsSize = 4 * 32

// multiply multiplies x + jy by re + j·im. It uses s2 and s3 as scratch.
func (k kernels) multiply(re, im vec) {
	k.do(mul, s2, y, im)
	k.do(mul, s3, x, im)
	k.do(mul, x, x, re)
	k.do(mul, y, y, re)
	k.do(sub, x, x, s2)
	k.do(add, y, y, s3)
}

package score

import "math"

// mostByteBits is the most bits in a symbol for which a kernel writes bytes.
const mostByteBits = 8

// Quantizes reports whether SoftInt8 may be called for the present model.
func (t *Table) Quantizes() bool { return t.lattice.ready && t.bits%2 == 0 && t.bits <= mostByteBits }

// SoftInt8 gives the very results of Soft and then Quantize with a positive, finite
// factor, in less time. It is only for a table that Quantizes.
func (t *Table) SoftInt8(dst []int8, samples []float32, stride int, scale, clip, factor float32) (skipped, clipped int) {
	edge := float32(bounded(math.Abs(float64(clip))) * factor)
	limits, scales := quad{factor, -min(edge, int8Edge), min(edge, int8Edge), rounder}, t.axisScales(scale)
	for at, count := 0, len(dst)/t.bits; at < count; {
		n := min(nextChunk(count-at), t.lattice.axes.segment)
		skipped += t.segments(samples[at*stride:], stride, n, &scales)
		if out := dst[at*t.bits : (at+n)*t.bits]; n < tile {
			var tail [tile * mostByteBits]int8
			clipped += t.bytes(tail[:], tile, &limits)
			copy(out, tail[:])
		} else {
			clipped += t.bytes(out, n, &limits)
		}
		at += n
	}
	if edge <= int8Edge {
		clipped = 0 // the soft bits' own clip came first
	}
	return skipped, clipped
}

// softOnLattice is Soft, with a clip that is finite and not negative.
func (t *Table) softOnLattice(dst, samples []float32, stride int, scale, clip float32) (skipped int) {
	limits, scales := quad{0, -clip, clip}, t.axisScales(scale)
	for at, count := 0, len(dst)/t.bits; at < count; {
		n := min(nextChunk(count-at), t.lattice.axes.segment)
		skipped += t.segments(samples[at*stride:], stride, n, &scales)
		if out := dst[at*t.bits : (at+n)*t.bits]; n < tile {
			t.floats(t.tailSoft, tile, &limits)
			copy(out, t.tailSoft)
		} else {
			t.floats(out, n, &limits)
		}
		at += n
	}
	return skipped
}

// axisScales returns the factor from each axis's results to soft bits.
func (t *Table) axisScales(scale float32) [2]float32 {
	x, whole := &t.lattice.axes, float64(scale)*t.unit
	return [2]float32{bounded(whole * float64(x.each[0].unit)), bounded(whole * float64(x.each[1].unit))}
}

// segments fills those of z with the soft bits of n vectors, and with zeros for one that is
// not finite and up to a whole tile. It returns the number that are not finite.
func (t *Table) segments(samples []float32, stride, n int, scales *[2]float32) (skipped int) {
	bad := t.project(samples, stride, n)
	t.axes(wholeTiles(n), scales)
	if len(bad) == 0 && n >= tile {
		return 0
	}
	for _, start := range t.lattice.axes.rows[:t.bits] {
		segment := planeOf((*[2]row)(t.z))[start:]
		clear(segment[n:wholeTiles(n)])
		for _, i := range bad {
			segment[i] = 0
		}
	}
	return len(bad)
}

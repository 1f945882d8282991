package score

import "math"

// Hard writes the best symbol for each of len(dst) vectors, the lower one in a
// tie. Vector i is samples[i*stride : i*stride+dim]. One with a NaN or an
// infinity decodes as 0, and Hard returns the number of those.
//
// The results are those of Scan. Hard uses the grid, and builds it
// once the model has stood for long enough to repay that.
func (t *Table) Hard(dst []uint16, samples []float32, stride int) int {
	if t.grid.due(len(dst)) {
		t.Index()
	}
	return t.decide(dst, samples, stride, t.grid.ready)
}

// Scan is Hard without the grid. A vector's result does not depend
// on the length of the block or on its place in it.
func (t *Table) Scan(dst []uint16, samples []float32, stride int) int {
	return t.decide(dst, samples, stride, false)
}

func (t *Table) decide(dst []uint16, samples []float32, stride int, indexed bool) (skipped int) {
	for at := 0; at < len(dst); {
		n := nextChunk(len(dst) - at)
		bad := t.project(samples[at*stride:], stride, n)
		out := dst[at : at+n]
		if n < tile {
			t.search(t.tailHard[:], false)
			copy(out, t.tailHard[:])
		} else {
			t.search(out, indexed)
		}
		for _, i := range bad {
			out[i] = 0
		}
		skipped += len(bad)
		at += n
	}
	return skipped
}

// search is hard, by way of the grid or the lattice if there is one.
func (t *Table) search(dst []uint16, indexed bool) {
	switch {
	case indexed:
		if t.lookUp(dst) {
			t.scanMisses(dst)
		}
	case t.lattice.ready && t.lattice.slicer.window > 0:
		if t.slice(dst) {
			t.scanMisses(dst)
		}
	default:
		t.hard(dst)
	}
}

// scanMisses gathers the columns whose symbol is missed at the start of z, and scans them together.
func (t *Table) scanMisses(dst []uint16) {
	var columns, symbols [chunk]uint16
	x, y, n := &t.z[0], &t.z[1], 0
	for i, s := range dst {
		x[n], y[n], columns[n] = x[i], y[i], uint16(i)
		n += (int(s) + 1) / (missed + 1) // 1 for a miss, without a branch
	}
	t.hard(symbols[:wholeTiles(n)])
	for i, column := range columns[:n] {
		dst[column] = symbols[i]
	}
}

// Soft writes the max-log soft bits of len(dst)/log2(m) vectors, most
// significant first: scale times the best score with the bit set less the best
// with it clear, within ±clip. m must be a power of two. Vectors and the
// result are as for Scan, with zeros for one that is not finite.
func (t *Table) Soft(dst []float32, samples []float32, stride int, scale, clip float32) (skipped int) {
	clip = bounded(math.Abs(float64(clip)))
	if t.lattice.ready {
		return t.softOnLattice(dst, samples, stride, scale, clip)
	}
	limits := quad{bounded(float64(scale) * t.unit), -clip, clip}
	for at, count := 0, len(dst)/t.bits; at < count; {
		n := nextChunk(count - at)
		bad := t.project(samples[at*stride:], stride, n)
		out := dst[at*t.bits : (at+n)*t.bits]
		if n < tile {
			t.soft(t.tailSoft, tile, &limits)
			copy(out, t.tailSoft)
		} else {
			t.soft(out, n, &limits)
		}
		for _, i := range bad {
			clear(out[int(i)*t.bits:][:t.bits])
		}
		skipped += len(bad)
		at += n
	}
	return skipped
}

// nextChunk returns how many of the vectors left to take next: whole tiles
// while there are any, and then the rest.
func nextChunk(left int) int {
	if left < tile {
		return left
	}
	return min(left&^(tile-1), chunk)
}

// bounded returns the finite float32 nearest to v, or 0 for a NaN.
func bounded(v float64) float32 {
	switch {
	case v > math.MaxFloat32:
		return math.MaxFloat32
	case v < -math.MaxFloat32:
		return -math.MaxFloat32
	case math.IsNaN(v):
		return 0
	}
	return float32(v)
}

// Quantize writes scale·llr[i] to dst[i], rounded to the nearest integer (ties
// to even) within ±127; a NaN becomes 0. It returns the number of values that
// would have rounded to more. dst must be at least as long as llr.
func Quantize(dst []int8, llr []float32, scale float32) (clipped int) {
	return quantize(dst[:len(llr)], llr, scale, hasVector())
}

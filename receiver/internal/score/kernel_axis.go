package score

import (
	"math"
	"unsafe"
)

// planeOf returns both rows of z as one array.
func planeOf(z *[2]row) *[2 * chunk]float32 { return (*[2 * chunk]float32)(unsafe.Pointer(z)) }

// levelsGo writes an axis's soft bits, times scale, for n columns of z. The lowest
// bit comes first in dst, and each has a segment of the given length.
func levelsGo(dst []float32, n int, z *[2]row, segment int, a *axis, scale float32) {
	var room [1 << mostAxisBits]key
	steps, last := a.steps[:1<<a.bits], keyOf(rounder+a.terms.t[3])
	for column := range z[0][:n] {
		x, y := z[0][column], z[1][column]
		level := room[:len(steps)]
		bestAtLevels(level, steps, valueOf(&a.terms.p, x, y), valueOf(&a.terms.t, x, y), last)
		at := column
		for ; len(level) >= 4; level, at = level[:len(level)/4], at+2*segment {
			c0, c1, c2, c3 := climb(level)
			dst[at] = (scoreOf(max(c1, c3)) - scoreOf(max(c0, c2))) * scale
			dst[at+segment] = (scoreOf(max(c2, c3)) - scoreOf(max(c0, c1))) * scale
		}
		if len(level) == 2 {
			dst[at] = (scoreOf(level[1]) - scoreOf(level[0])) * scale
		}
	}
}

// bestAtLevels writes the ordered key of the best score at each level.
func bestAtLevels(dst []key, steps []quad, p, t float32, last key) {
	steps = steps[:len(dst)]
	for k := range dst {
		step := &steps[k]
		own := t + step[0]
		j := nearestLevel(own, last)
		dst[k] = ordered(keyOf(step[2] + p*step[1] + j*(own-j*0.5)))
	}
}

// grayFourGo is levelsGo for byGrayFours, with the bit that halves the axis first. With levels
// at ±½ and ±1½, the best j adds max(|t|, 1) + |t|/2 to a score, apart from a constant.
func grayFourGo(dst []float32, n int, z *[2]row, segment int, a *axis, scale float32) {
	c, w := a.steps[0], a.steps[1]
	best := func(t float32) float32 {
		size := keyOf(t) & math.MaxInt32
		return floatOf(max(size, keyOf(1))) + 0.5*floatOf(size)
	}
	firsts, seconds, ys := dst[:n], dst[segment:][:n], z[1][:n]
	for column, x := range z[0][:n] {
		p, t := w[0]*x+w[1]*ys[column], w[2]*x+w[3]*ys[column]
		// k1 is positive, and so needs no ordering.
		k0, k1 := ordered(keyOf(best(t-c[1])-(p+c[2]))), keyOf(best(t-c[0]))
		k2, k3 := ordered(keyOf(best(t+c[0])+p)), ordered(keyOf(best(t+c[1])+(p-c[2]+p)))
		firsts[column] = (scoreOf(max(k2, k3)) - floatOf(max(k0, k1))) * scale
		seconds[column] = (scoreOf(max(k0, k3)) - floatOf(max(k1, k2))) * (c[3] * scale)
	}
}

// floatOf is the inverse of keyOf.
func floatOf(k key) float32 { return math.Float32frombits(uint32(k)) }

// foldsGo is levelsGo for byFolds, with the bit that halves the axis first. Where r is the
// whole part of x within ±n, the nearest level is r ± ½ and the nearest with the other
// sign is ∓½, and their scores differ by (|r| + 1)·(x − r/2).
func foldsGo(dst []float32, n int, z *[2]row, segment int, a *axis, scale float32) {
	xs, ys, form := dst[(a.bits-1)*segment:][:n], z[1][:n], a.terms.p
	for column, x := range z[0][:n] {
		xs[column] = form[0] + form[1]*x + form[2]*ys[column]
	}
	for k, step := range a.steps[:a.bits-1] {
		soft := dst[k*segment:][:n]
		for column, x := range xs {
			sign := math.Float32bits(x) & signBit
			size := math.Float32frombits(math.Float32bits(x) ^ sign)
			r := float32(int32(floatOf(min(keyOf(size), keyOf(step[0])))))
			soft[column] = math.Float32frombits(math.Float32bits((r+1)*(size-r*0.5)*scale) ^ sign)
			xs[column] = step[2] + step[3]*size
		}
	}
	for column := range xs {
		xs[column] *= scale
	}
}

const signBit = 1 << 31

// signsGo replaces n columns of z by the soft bits of QPSK. The other bit is chosen
// afresh for each value of a bit, which moves its soft bit by at most |A·B|/2.
func signsGo(n int, z *[2]row, c *axisTerms, scale float32) {
	xs, ys, limit := z[0][:n], z[1][:n], keyOf(c.p[3])
	for column, x := range xs {
		p, t := c.p[1]*x+c.p[2]*ys[column], c.t[1]*x+c.t[2]*ys[column]
		xs[column], ys[column] = (p+c.t[3]*clamp(t, limit))*scale, (t+c.t[3]*clamp(p, limit))*scale
	}
}

// clamp holds v within ± the value whose key is limit.
func clamp(v float32, limit key) float32 {
	return math.Float32frombits(uint32(min(keyOf(v)&math.MaxInt32, limit)) | math.Float32bits(v)&signBit)
}

// floatsGo interleaves the segments of z that start at rows, within ±clip.
func floatsGo(dst []float32, n int, z *[2]row, rows []uint32, clip float32) {
	for k, start := range rows {
		at := k
		for _, v := range planeOf(z)[start:][:n] {
			dst[at] = clamp(v, keyOf(clip))
			at += len(rows)
		}
	}
}

// bytesGo is floatsGo, with each value multiplied by scale, held within ±edge and
// rounded. It returns the number of values that were beyond the edge.
func bytesGo(dst []int8, n int, z *[2]row, rows []uint32, scale, edge float32) (beyond int) {
	for k, start := range rows {
		at := k
		for _, v := range planeOf(z)[start:][:n] {
			v = float32(v * scale)
			beyond += int(uint32(keyOf(edge)-keyOf(v)&math.MaxInt32) >> 31)
			dst[at] = int8(math.Float32bits(clamp(v, keyOf(edge)) + rounder))
			at += len(rows)
		}
	}
	return beyond
}

package trellis

import "math"

// mostValue bounds each part of a channel's values, so that no metric overflows.
const mostValue = 1024

// A Channel gives the mean of a sample from the symbols sent.
type Channel struct {
	Memory int         // ν: the earlier symbols in the trellis, which has m^ν states
	Means  []complex64 // m^(ν+1), by the pattern whose base-m digits are the symbols, the present one lowest
	Points []complex64 // the m codewords
	Tail   []complex64 // Tail[k] times the codeword sent ν+1+k symbols ago adds to the mean; ν+len(Tail) ≤ Reach(m)
}

// Set copies the channel, with each part of a value held within ±1024 and 0 for
// a NaN. It leaves the entry alone, so call Pin or Open if Memory has changed.
// Soft needs a Run after it.
func (d *Detector) Set(c *Channel) {
	if c.Memory != d.memory {
		d.reshape(c.Memory)
	}
	d.means = d.means[:d.states*d.m]
	d.tail.taps = d.tail.taps[:len(c.Tail)]
	realMeans := copyBounded(d.means, c.Means)
	realPoints := copyBounded(d.tail.points, c.Points)
	realTaps := copyBounded(d.tail.taps, c.Tail)
	d.real = realMeans && realPoints && realTaps
	if d.memory > 0 {
		d.tail.tabulate()
	}
	if d.memory > 0 || d.wide() {
		d.forward.setMeans(d.means)
	}
	d.mirrored = false
}

// copyBounded reports whether all the values are real.
func copyBounded(dst, values []complex64) bool {
	var imaginary uint32
	dst = dst[:len(values)]
	for i, v := range values {
		if !(power(v) <= mostValue*mostValue) {
			v = complex(bounded(real(v)), bounded(imag(v)))
		}
		dst[i] = v
		imaginary |= math.Float32bits(imag(v))
	}
	return imaginary<<1 == 0 // without the sign
}

func bounded(v float32) float32 {
	if math.IsNaN(float64(v)) {
		return 0
	}
	return min(max(v, -mostValue), mostValue)
}

// reshape sets up all that depends on the memory alone.
func (d *Detector) reshape(memory int) {
	d.memory, d.states = memory, 1
	clear(d.planes)
	if memory == 0 {
		if d.wide() {
			d.forward.shape(lanes, d.m/lanes, lanes, func(_, j int) int { return j })
		}
		return
	}
	for range memory {
		d.states *= d.m
	}
	for s := range d.states {
		reversed := 0
		for k, rest := 0, s; k < memory; k, rest = k+1, rest/d.m {
			reversed = reversed*d.m + rest%d.m
		}
		d.digits[s] = digits{uint8(s % d.m), uint8(reversed % d.m), uint8(reversed)}
	}
	width := 1
	if d.vector {
		width = lanes
	}
	source := func(n, j int) int { return (n + j*d.states) / d.m }
	d.forward.shape(d.states, d.m, width, source)
	d.backward.shape(d.states, d.m, width, source)
}

package score

import (
	"errors"
	"math"
	"slices"
)

// Turns holds the real and the imaginary parts of a run of factors. The generator takes it to have this length.
type Turns [2][32]float32

// Rotate sets each I,Q pair i of dst to (samples' pair i − offset)·gain·turns[first+i]. The samples' pairs are
// stride reals apart. A pair's result does not depend on the length of the block or on its place in it.
func Rotate(dst, samples []float32, stride int, offset, gain complex128, turns *Turns, first int) {
	rotate(dst, samples, stride, offset, gain, turns, first, hasVector())
}

func rotate(dst, samples []float32, stride int, offset, gain complex128, turns *Turns, first int, vector bool) {
	// The offset is taken off in two parts, as it may be far larger than the signal.
	x0, y0 := float32(real(offset)), float32(imag(offset))
	frame := [2]quad{{x0, y0, float32(real(offset) - float64(x0)), float32(imag(offset) - float64(y0))}, {float32(real(gain)), float32(imag(gain))}}
	re, im, bulk := turns[0][first:][:len(dst)/2], turns[1][first:][:len(dst)/2], 0
	if vector && stride == 2 && len(re) >= tile {
		bulk = len(re) &^ (tile - 1)
		rotateVector(&dst[0], bulk, &re[0], &samples[:2*bulk][0], &frame)
	}
	if bulk < len(re) {
		rotateGo(dst[2*bulk:], samples[bulk*stride:], stride, re[bulk:], im[bulk:], &frame)
	}
}

// rotateGo converts each product, which keeps the compiler from fusing it with a sum.
func rotateGo(dst, samples []float32, stride int, re, im []float32, frame *[2]quad) {
	offset, gain := &frame[0], &frame[1]
	for i := range re {
		in, out := (*[2]float32)(samples[i*stride:]), (*[2]float32)(dst[2*i:])
		x, y := in[0]-offset[0]-offset[2], in[1]-offset[1]-offset[3]
		x, y = float32(x*gain[0])-float32(y*gain[1]), float32(y*gain[0])+float32(x*gain[1])
		out[0], out[1] = float32(x*re[i])-float32(y*im[i]), float32(y*re[i])+float32(x*im[i])
	}
}

// checkRotate compares every run of a table of turns with the Go, bit for bit.
func checkRotate(vector bool) error {
	var turns Turns
	var samples, got, want [2 * len(turns[0])]float32
	for i := range samples {
		samples[i], turns[i%2][i/2] = float32(1e3+math.Sin(float64(i*i))), float32(math.Cos(float64(i)))
	}
	for first := range len(turns[0]) {
		for n := range len(turns[0]) - first + 1 {
			rotate(got[:2*n], samples[:], 2, 1000.1+999.7i, 0.3-2i, &turns, first, vector)
			rotate(want[:2*n], samples[:], 2, 1000.1+999.7i, 0.3-2i, &turns, first, false)
			if !slices.Equal(got[:], want[:]) {
				return errors.New("the rotation differs from its definition")
			}
		}
	}
	return nil
}

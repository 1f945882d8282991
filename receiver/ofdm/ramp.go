package ofdm

import (
	"math"
	"math/cmplx"
)

// A ramp gives the factor that undoes a shift, at one rising bin after another.
type ramp struct {
	factor, step, stride complex128
	perBin               float64
	bin, gap             int32
}

func (f *frame) undo(s shift) ramp {
	perBin := -s[delay] * f.perBin
	step := cmplx.Rect(1, perBin)
	return ramp{cmplx.Rect(math.Exp(-s[logGain]), -s[phase]-perBin*f.centre), step, step, perBin, 0, 1}
}

func (r *ramp) at(bin int32) complex128 {
	if bin == r.bin+1 {
		r.bin, r.factor = bin, r.factor*r.step
	} else {
		r.leap(bin)
	}
	return r.factor
}

func (r *ramp) leap(bin int32) {
	if gap := bin - r.bin; gap != 0 {
		if gap != r.gap {
			r.gap, r.stride = gap, cmplx.Rect(1, r.perBin*float64(gap))
		}
		r.bin, r.factor = bin, r.factor*r.stride
	}
}

// A lag finds the slope of phase in values at rising bins, from neighbours at the commonest
// distance. Of the slopes that those cannot tell apart it takes the least.
type lag struct {
	sums   [65]complex128 // by distance; the first is for any other
	counts [65]int32
	far    int32 // the first of those
	last   complex128
	bin    int32
}

func (l *lag) add(bin int32, value complex128) {
	gap := bin - l.bin
	if gap >= int32(len(l.sums)) && l.last != 0 && (l.far == 0 || l.far == gap) {
		l.far, gap = gap, 0
	}
	if gap < int32(len(l.sums)) && l.last != 0 {
		l.sums[gap] += value * cmplx.Conj(l.last)
		l.counts[gap]++
	}
	l.last, l.bin = value, bin
}

// slope returns it in radians a bin, with the neighbours' distance and their summed product.
func (l *lag) slope() (perBin, gap float64, product complex128) {
	best := 1
	for i, count := range l.counts {
		if count > l.counts[best] {
			best = i
		}
	}
	if gap = float64(best); best == 0 {
		gap = float64(l.far)
	}
	return cmplx.Phase(l.sums[best]) / gap, gap, l.sums[best]
}

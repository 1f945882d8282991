package trellis

import (
	"math"
	"unsafe"
)

// This file defines the kernels, on a section of width 1. The assembly computes
// the same, apart from rounding where it fuses a multiplication with an addition.

// branches returns the real mean, imaginary mean and source of each branch.
func (s *section) branches() [][3]uint32 {
	return unsafe.Slice((*[3]uint32)(s.words), len(s.words)/3)
}

// extended returns the key of a path that goes on by a branch of some cost.
func extended(metric, cost float32, source, mask key) key {
	return keyOf(metric+cost)&^mask | source
}

func meanOf(branch *[3]uint32) complex64 {
	return complex(math.Float32frombits(branch[0]), math.Float32frombits(branch[1]))
}

// stepGo makes one step from a row of metrics to the next, on the sample z.
func (s *section) stepGo(to, from []float32, z complex64) {
	branches, fan, mask := s.branches(), s.fan, s.sourceMask
	for n := range to[:s.states] {
		best, into := key(math.MaxUint32), branches[n*fan:][:fan]
		for j := range into {
			b := &into[j]
			best = min(best, extended(from[b[2]], power(z-meanOf(b)), b[2], mask))
		}
		to[n] = metricOf(best)
	}
}

// stepRealGo is stepGo for real means.
func (s *section) stepRealGo(to, from []float32, z float32) {
	branches, fan, mask := s.branches(), s.fan, s.sourceMask
	for n := range to[:s.states] {
		best, into := key(math.MaxUint32), branches[n*fan:][:fan]
		for j := range into {
			b := &into[j]
			miss := z - real(meanOf(b))
			best = min(best, extended(from[b[2]], miss*miss, b[2], mask))
		}
		to[n] = metricOf(best)
	}
}

// stepFromGo is stepGo with a sample for each source. Its real part lies gap
// after that state's metric, and its imaginary part as far again.
func (s *section) stepFromGo(to, from []float32, gap int) {
	branches, fan, mask := s.branches(), s.fan, s.sourceMask
	from, re, im := from[:s.states], from[gap:][:s.states], from[2*gap:][:s.states]
	for n := range to[:s.states] {
		best, into := key(math.MaxUint32), branches[n*fan:][:fan]
		for j := range into {
			b := &into[j]
			best = min(best, extended(from[b[2]], power(complex(re[b[2]], im[b[2]])-meanOf(b)), b[2], mask))
		}
		to[n] = metricOf(best)
	}
}

// stepIntoGo is stepGo with a sample for each state that is reached.
func (s *section) stepIntoGo(to, from []float32, samples []complex64) {
	branches, fan, mask := s.branches(), s.fan, s.sourceMask
	for n, z := range samples[:s.states] {
		best, into := key(math.MaxUint32), branches[n*fan:][:fan]
		for j := range into {
			b := &into[j]
			best = min(best, extended(from[b[2]], power(z-meanOf(b)), b[2], mask))
		}
		to[n] = metricOf(best)
	}
}

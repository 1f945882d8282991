// Package slicer decides equalised cells that each have a noise level of their own, as an OFDM row's
// do. It gives their soft bits, their soft decisions, and what those are worth beside pilots.
package slicer

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A bit's chance of being wrong is tabled for soft bits up to sure, in steps of 1/chanceSteps.
	sure, chanceSteps = 6, 8
)

var wrongChances = func() (chances [sure*chanceSteps + 1]float32) {
	for i := range len(chances) - 1 {
		chances[i] = float32(1 / (1 + math.Exp((float64(i)+0.5)/chanceSteps)))
	}
	return chances
}()

// A Cell is one decision.
type Cell struct {
	Level  float32   // the variance of its noise; the caller sets it
	Mean   complex64 // of what may have been sent
	Doubt  float32   // the variance of that
	Symbol uint16
}

// A step leads from a codeword to the nearest whose label differs in one given bit.
type step struct{ re, im, energy float32 }

// A Slicer serves one codebook in the plane, whose size is a power of two.
type Slicer struct {
	Bits   int
	table  score.Table
	points []complex64
	steps  []step // for each codeword, one for each bit
	grades []Grade
	finest int // the key of the first grade's level
}

// Layout gives s its memory, and builds it for the given I,Q pairs.
func (s *Slicer) Layout(st *store.Store, points []float64) {
	m := len(points) / 2
	s.Bits = bits.TrailingZeros(uint(m))
	s.table.Layout(st, m, 2)
	s.steps, s.grades = store.Make[step](st, m*s.Bits), store.Make[Grade](st, gradeCount)
	if s.points = store.Make[complex64](st, m); s.points == nil {
		return
	}
	for j := range s.points {
		s.points[j] = complex(float32(points[2*j]), float32(points[2*j+1]))
	}
	s.table.Set(points, []float64{1, 0, 0, 1})
	s.grade(s.findSteps())
}

// findSteps returns the least squared distance between codewords.
func (s *Slicer) findSteps() (spacing float64) {
	spacing = math.MaxFloat64
	for j, own := range s.points {
		steps := s.steps[j*s.Bits:][:s.Bits]
		var rivals [16]int
		for b := range steps {
			steps[b].energy = math.MaxFloat32
		}
		for k, other := range s.points {
			d := other - own
			energy := real(d)*real(d) + imag(d)*imag(d)
			for differing := uint(j ^ k); differing != 0; differing &= differing - 1 {
				if b := s.Bits - 1 - bits.TrailingZeros(differing); energy < steps[b].energy {
					steps[b], rivals[b] = step{real(d), imag(d), energy}, k
					spacing = min(spacing, float64(energy))
				}
			}
		}
		for b := range steps { // where the labels are no Gray code, one rival may stand for several bits
			for _, earlier := range rivals[:b] {
				if earlier == rivals[b] {
					steps[b] = step{}
				}
			}
		}
	}
	return max(spacing, dense.Tiny)
}

// Slice decides the values z, which must be finite. It leaves in soft what each bit's log-likelihood
// ratio would be at a level of 1. The soft decisions take the bits to be independent, and to have one
// rival each. That is nearly so for a Gray code; the grades allow for what it misses.
func (s *Slicer) Slice(cells []Cell, soft []float32, z []complex64) {
	n := s.Bits
	s.table.Soft(soft[:len(cells)*n], unsafe.Slice((*float32)(unsafe.Pointer(&z[0])), 2*len(z)), 2, 2, math.MaxFloat32)
	for i := range cells {
		c, own := &cells[i], soft[i*n:][:n]
		symbol, least := decide(own)
		c.Symbol, c.Mean, c.Doubt = uint16(symbol), s.points[symbol], 0
		if least >= sure*c.Level {
			continue
		}
		var re, im, doubt float32
		scale, limit := chanceSteps/c.Level, math.Float32bits(sure*chanceSteps)
		for b, step := range s.steps[int(symbol)*n:][:len(own)] {
			chance := wrongChances[int(math.Float32frombits(min(math.Float32bits(own[b]*scale)<<1>>1, limit)))]
			re, im, doubt = re+chance*step.re, im+chance*step.im, doubt+chance*(1-chance)*step.energy
		}
		c.Mean, c.Doubt = c.Mean+complex(re, im), doubt
	}
}

// decide returns the symbol of some soft bits, and the least of their sizes. Sizes order as their
// patterns do, which needs no branch.
//
//go:noinline
func decide(soft []float32) (symbol uint32, least float32) {
	size := uint32(math.MaxUint32)
	for _, value := range soft {
		pattern := math.Float32bits(value)
		symbol, size = symbol<<1|^pattern>>31, min(size, pattern<<1)
	}
	return symbol, math.Float32frombits(size >> 1)
}

// Scale sets dst to a cell's soft bits times scale, within ±clip.
//
//go:noinline
func Scale(dst, soft []float32, scale, clip float32) {
	const sign = 1 << 31
	limit := math.Float32bits(clip)
	for i, value := range soft[:len(dst)] {
		pattern := math.Float32bits(value * scale)
		dst[i] = math.Float32frombits(pattern&sign | min(pattern&^sign, limit))
	}
}

// Score returns the derivative of a cell's log-likelihood by its gain, times its level, and its
// residual's energy. Both are averaged over what may have been sent.
func (c *Cell) Score(z complex128) (score complex128, energy float64) {
	mean, doubt := complex128(c.Mean), float64(c.Doubt)
	r := z - mean
	return complex(dense.Along(r, mean)-doubt, imag(r)*real(mean)-real(r)*imag(mean)), dense.Power(r) + doubt
}

package equalize

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// An Output takes symbols or, if Hard is nil, soft bits: Sign times ln P(1)/P(0).
type Output struct {
	Hard      []uint16
	Soft      []float32
	Sign      float32
	Unclipped bool
}

// Clip returns the bound on the soft bits.
func (e *Equalizer) Clip() float64 {
	if e.learner != nil {
		return e.learner.calibrator.Clip
	}
	return e.stream.clip
}

// Decode writes n symbols of an active equaliser, from samples with their overlap, and learns
// from them if it is to track. It returns how many were not finite.
func (e *Equalizer) Decode(out *Output, samples []float32, n int, track bool) (skipped int) {
	s, m := &e.stream, fixed
	if track {
		m = tracked
	}
	e.begin(samples, n, m)
	for done, count := 0, 0; done < n; done += count {
		if s.used == 0 {
			e.open(samples[done*e.Dim:])
		}
		count = min(n-done, block-s.used)
		skipped += e.write(out, done, count)
		if s.used += count; s.used == block {
			e.close()
		}
	}
	return skipped
}

// write hands out the next count symbols of the block, from place at in the output.
func (e *Equalizer) write(out *Output, at, count int) (skipped int) {
	s := &e.stream
	if out.Hard != nil {
		copy(out.Hard[at:][:count], s.hard[s.used:])
	} else {
		scale, clip := out.Sign*float32(s.scale), float32(s.clip)
		if out.Unclipped {
			clip = math.MaxFloat32
		}
		dst := out.Soft[at*e.bits:][:count*e.bits]
		for i, v := range e.unscaled()[s.used*e.bits:][:len(dst)] {
			if dst[i] = scale * v; !(dst[i] < clip) {
				dst[i] = clip
			} else if dst[i] < -clip {
				dst[i] = -clip
			}
		}
	}
	for i := 0; s.spoilt && i < count; i++ {
		if dense.Finite(s.samples[(e.Before+s.used+i)*e.Dim:][:e.Dim]) {
			continue
		}
		if skipped++; out.Hard != nil {
			out.Hard[at+i] = 0
		} else {
			clear(out.Soft[(at+i)*e.bits:][:e.bits])
		}
	}
	return skipped
}

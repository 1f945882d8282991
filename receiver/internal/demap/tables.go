package demap

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/score"
)

// Tables decode by one rule.
type Tables struct {
	Nearest *score.Table
	Mixture *score.MixtureTable // gives the soft bits, if there is one
	Curved  bool                // and the symbols too
}

// Hard is score.Table.Hard.
func (t Tables) Hard(dst []uint16, samples []float32, stride int) (skipped int) {
	if t.Curved {
		return t.Mixture.Hard(dst, samples, stride)
	}
	return t.Nearest.Hard(dst, samples, stride)
}

// scan is score.Table.Scan.
func (t Tables) scan(dst []uint16, samples []float32, stride int) (skipped int) {
	if t.Curved {
		return t.Mixture.Hard(dst, samples, stride)
	}
	return t.Nearest.Scan(dst, samples, stride)
}

// Soft is score.Table.Soft. A mixture's soft bits take only the sign of the scale.
func (t Tables) Soft(dst, samples []float32, stride int, scale, clip float32) (skipped int) {
	if t.Mixture != nil {
		return t.Mixture.Soft(dst, samples, stride, float32(math.Copysign(1, float64(scale))), clip)
	}
	return t.Nearest.Soft(dst, samples, stride, scale, clip)
}

// ScanWeighted is score.Table.Scan for symbols whose noise is the tables' over their weight, if any are given.
func (t Tables) ScanWeighted(dst []uint16, samples []float32, stride int, weights link.Weights) (skipped int) {
	if weights == nil || !t.Curved { // the nearest codeword is the same at any level
		return t.scan(dst, samples, stride)
	}
	spread := t.Mixture.Spread()
	for i := range dst {
		t.Mixture.SetSpread(spread / weights.At(i))
		skipped += t.Mixture.Hard(dst[i:i+1], samples[i*stride:], stride)
	}
	t.Mixture.SetSpread(spread)
	return skipped
}

// SoftWeighted is Soft for such symbols, of so many bits. A weight that is not positive and finite gives zeros.
func (t Tables) SoftWeighted(dst, samples []float32, stride, bits int, weights link.Weights, scale, clip float32) (skipped int) {
	if t.Mixture == nil {
		skipped = t.Soft(dst, samples, stride, scale, math.MaxFloat32)
		Weigh(dst, bits, weights, clip)
		return skipped
	}
	spread := t.Mixture.Spread()
	for i := range len(dst) / bits {
		own := dst[i*bits:][:bits]
		t.Mixture.SetSpread(spread / weights.At(i))
		if skipped += t.Soft(own, samples[i*stride:], stride, scale, clip); weights.At(i) == 0 {
			clear(own)
		}
	}
	t.Mixture.SetSpread(spread)
	return skipped
}

// Weigh multiplies each symbol's max-log soft bits by its weight, and clips them.
func Weigh(soft []float32, bits int, weights link.Weights, clip float32) {
	for i, weight := range weights[:len(soft)/bits] {
		if weights.At(i) == 0 {
			weight = 0
		}
		own := soft[i*bits:][:bits]
		for k, value := range own {
			own[k] = max(-clip, min(clip, weight*value))
		}
	}
}

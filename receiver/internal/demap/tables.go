package demap

import (
	"math"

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

// Scan is score.Table.Scan.
func (t Tables) Scan(dst []uint16, samples []float32, stride int) (skipped int) {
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

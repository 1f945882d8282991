package link

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// The gains that may be learned. The float32 table can undo a hundred times
	// more, which leaves room for means that have strayed from unit power.
	minGain, maxGain = 1e-27, 1e27
	// maxOffset is the offset's power over the signal's. float32 samples hold no more.
	maxOffset = 1e18
)

// A Frame ties a model to the samples: a vector is Gain·y + Offset, where y has
// unit signal power. So phase and gain can move without touching the model.
type Frame struct {
	Offset []float64
	Gain   complex128
}

// Possible reports whether samples could be in this frame.
func (f Frame) Possible() bool {
	power := dense.Power(f.Gain)
	return power > minGain*minGain && power < maxGain*maxGain && linalg.Dot(f.Offset, f.Offset) < maxOffset*power
}

// Loadable reports whether a saved model may have this frame.
func (f Frame) Loadable() bool {
	power := dense.Power(f.Gain)
	return power > minGain*minGain/1e4 && power < maxGain*maxGain*1e4
}

// Leave turns means and a precision of the frame into the samples' units, in place.
func (f Frame) Leave(means, precision []float64) {
	n := len(f.Offset)
	for j := range len(means) / n {
		mean := dense.Row(means, j, n)
		dense.Rotate(mean, mean, f.Gain)
		linalg.AddScaled(mean, 1, f.Offset)
	}
	// With G the gain as a matrix this is G⁻ᵀ·S·G⁻¹, and G⁻ᵀ is G/|gain|².
	dense.RotateBoth(precision, n, f.Gain*complex(1/dense.Power(f.Gain), 0))
}

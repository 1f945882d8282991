package link

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// maxCSI bounds a host's weight, and its inverse: 60 dB either way.
const maxCSI = 1e6

// Weights are a host's channel state information (CSI), one for each symbol. nil stands for 1s.
type Weights []float32

// At returns weight i, which is 0 if it is not positive and finite.
func (w Weights) At(i int) float64 {
	switch {
	case w == nil:
		return 1
	case w[i] > 0 && w[i] <= math.MaxFloat32:
		return dense.Clamp(float64(w[i]), 1/maxCSI, maxCSI)
	}
	return 0
}

// From returns the weights from an index on.
func (w Weights) From(i int) Weights {
	if w == nil {
		return nil
	}
	return w[i:]
}

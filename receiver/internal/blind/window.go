package blind

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A sample of loudEnergy times the strongest codeword's is left out of the level, in up to trimRounds.
	loudEnergy, trimRounds = 4, 6

	// The mean of offsetSamples or more is taken for DC, if it has offsetEnergy times what chance gives.
	// Fewer would take short runs of data for it.
	offsetSamples, offsetEnergy = 200, 10

	// A window is too short to try if a signal's line would have less than leastLine.
	leastLine = 1.5
)

// A window is a run of the latest samples, in which to look for the codebook.
type window struct {
	*shape
	samples  []complex64 // NaN where there is none
	count    float64     // of the others
	offset   complex128  // that has been taken out of them
	spectrum spectrum
}

func (w *window) layout(st *store.Store, longest int) {
	w.samples = store.Make[complex64](st, longest)
	w.spectrum.layout(st, longest)
}

func (w *window) middle() float64 { return float64(len(w.samples)-1) / 2 }

// sparse reports whether there are too few samples to show the codebook.
func (w *window) sparse() bool {
	return w.count < shortestWindow*3/4 || w.planar && w.count*w.line.strength < leastLine && len(w.samples) < longestWindow
}

// centre takes any DC out of the samples, and returns their mean energy. Impulses count in neither.
func (w *window) centre() (power float64) {
	var sum complex128
	limit, count := math.MaxFloat64, -1.0
	for range trimRounds {
		before, energies := count, 0.0
		sum, count = 0, 0
		for _, y := range w.samples {
			if energy := dense.Power(complex128(y)); energy <= limit {
				sum, energies, count = sum+complex128(y), energies+energy, count+1
			}
		}
		if power = energies / count; count == before {
			break
		}
		limit = loudEnergy * w.peak * power
	}
	if w.offset = 0; count >= offsetSamples && dense.Power(w.mean) < dense.Tiny && dense.Power(sum) > offsetEnergy*count*power {
		w.offset = dense.Times(sum, 1/count)
		for i := range w.samples {
			w.samples[i] -= complex64(w.offset)
		}
	}
	return power - dense.Power(w.offset)
}

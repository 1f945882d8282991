package diagnose

import (
	"github.com/marginrx/marginrx/receiver"
)

const (
	// Each of refitRuns runs of refitSymbols must misfit, as a burst of noise can spoil one.
	refitRuns, refitSymbols = 3, 256
	// The lock is read after every refitBlock symbols, as a receiver that has lost it soon learns anew.
	refitBlock = 32
)

// equalizedMisfit is misfit for a model with an equaliser, whose samples gather round no means.
func equalizedMisfit(samples []float32, dim int, model []byte) string {
	for run := range refitRuns {
		if !refutes(samples[run*refitSymbols*dim:], model) {
			return ""
		}
	}
	return "the first samples do not fit the channel that the model learned"
}

// refutes gives a model its own decisions as pilots, and reports whether even those cost it its lock.
func refutes(samples []float32, model []byte) bool {
	r, err := receiver.Load(model)
	if err != nil {
		return false
	}
	c, decided := r.Config(), make([]uint16, refitSymbols)
	window := func(first, n int) []float32 { return samples[first*c.Dim:][:(c.Before+n+c.After)*c.Dim] }
	if _, err := r.NewDecoder().Decode(decided, window(0, refitSymbols)); err != nil {
		return false
	}
	for first := 0; first < refitSymbols; first += refitBlock {
		if r.Observe(window(first, refitBlock), decided[first:][:refitBlock]) == nil && !r.Health().Locked {
			return true
		}
	}
	return false
}

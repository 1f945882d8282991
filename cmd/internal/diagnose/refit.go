package diagnose

import (
	"github.com/marginrx/marginrx/receiver"
)

// refitSymbols is how many symbols it takes for a receiver's lock to be that of the samples in hand.
const refitSymbols = 1024

// equalizedMisfit is Misfit for a receiver with an equaliser, whose samples gather round no
// means. A frozen copy takes its own decisions for pilots, and so measures how well they fit.
func equalizedMisfit(samples []float32, r *receiver.Receiver) string {
	c := r.Config()
	n := min(len(samples)/c.Dim-c.Before-c.After, refitSymbols)
	model, err := r.AppendModel(nil)
	if err != nil || n < LevelSymbols {
		return ""
	}
	meter, err := receiver.Load(model)
	if err != nil {
		return ""
	}
	meter.SetFrozen(true)
	samples, decided := samples[:(c.Before+n+c.After)*c.Dim], make([]uint16, n)
	if _, err := meter.NewDecoder().Decode(decided, samples); err != nil || meter.Observe(samples, decided) != nil || meter.Health().Locked {
		return ""
	}
	return "the first samples do not fit the channel that the model learned"
}

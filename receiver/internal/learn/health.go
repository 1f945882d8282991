package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	errorMemory = 192  // pilots over which the error rate is averaged
	powerMemory = 1024 // symbols over which the error power is averaged
	powerCap    = 10   // on one symbol's error power, over the signal's
	maxMER      = 100  // dB
)

// Counters are a receiver's running totals.
type Counters struct {
	Symbols, Pilots, Skipped, Clipped, Restarts uint64
}

func (c *Counters) layout(st *store.Store) {
	st.Part("counters")
	st.Uint64("symbols", &c.Symbols)
	st.Uint64("pilots", &c.Pilots)
	st.Uint64("skipped", &c.Skipped)
	st.Uint64("clipped", &c.Clipped)
	st.Uint64("restarts", &c.Restarts)
}

// Choice says what the table holds.
type Choice struct {
	Means     MeansKind
	Precision PrecisionKind
	Pilots    uint64  // learned from
	ErrorRate float64 // on the training pilots
	TrainSNR  float64
}

func (c *Choice) layout(st *store.Store) {
	st.Part("choice")
	st.Int("means", (*int)(&c.Means), int(CentroidMeans))
	st.Int("precision", (*int)(&c.Precision), int(RobustMarginPrecision))
	st.Uint64("pilots", &c.Pilots)
	st.Float("error rate", &c.ErrorRate)
	st.Float("training SNR", &c.TrainSNR)
}

// Choice returns what the table holds.
func (e *Engine) Choice() Choice { return e.choice }

// average is a mean that forgets beyond a given number of samples.
type average struct{ value, samples float64 }

func (a *average) layout(st *store.Store, value, samples string) {
	st.Float(value, &a.value)
	st.Float(samples, &a.samples)
}

func (a *average) add(sum, samples, memory float64) {
	if samples == 0 {
		return
	}
	if a.samples += samples; a.samples > memory {
		a.samples = memory
	}
	if a.value += (sum - samples*a.value) / a.samples; a.value < forgotten*forgotten {
		a.value = 0
	}
}

// meter measures the link.
type meter struct {
	signalPower float64
	errorPower  average
	pilotErrors average
}

func (m *meter) layout(st *store.Store) {
	st.Part("meter")
	st.Float("signal power", &m.signalPower)
	m.errorPower.layout(st, "error power", "error power samples")
	m.pilotErrors.layout(st, "pilot errors", "pilot error samples")
}

// errorPowerOf returns a residual's power for the MER. Where the vector is
// longer than the codeword, that is the power after equalising.
func (e *Engine) errorPowerOf(x *sample) float64 {
	power := x.energy
	if e.dim > e.codeDim {
		power = x.q * float64(e.codeDim) / float64(e.dim)
	}
	if limit := powerCap * e.signalPower; !(power < limit) {
		return limit
	}
	return power
}

// Status is the state of the link.
type Status struct {
	MER, PilotErrorRate, Frequency float64
	Locked                         bool
}

// Status returns the state of the link.
func (e *Engine) Status() Status {
	status := Status{
		PilotErrorRate: clamp(e.pilotErrors.value, 0, 1),
		Frequency:      e.phase.slope,
		Locked:         e.Trained() && !e.searching && e.doubt < doubtLimit && !e.guessing() && !e.dead(),
	}
	if e.errorPower.samples > 0 {
		status.MER = clamp(10*math.Log10(e.signalPower/e.errorPower.value), -maxMER, maxMER)
	}
	return status
}

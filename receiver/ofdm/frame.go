package ofdm

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// What a row is expected to add at first: to the phase, by a residual CFO, and to the phase of
	// each bin over the last one's, by a sampling clock that is off by 40 ppm.
	usualTurn, usualSlip = 0.1, 3e-4
	// maxLogGain keeps the cells' scale within what float32 can have.
	maxLogGain = 90
)

// The parts of a frame. The delay is held as the phase that it gives a carrier at the rms distance
// from the centre, so that a row shows all three equally well.
const (
	logGain = iota
	phase
	delay
	parts
)

// A shift is a change of the frame.
type shift [parts]float64

func (s shift) size() float64 { return s[logGain]*s[logGain] + s[phase]*s[phase] + s[delay]*s[delay] }

// A reading sums what cells say of a shift: the log-likelihood's derivatives, and their information.
type reading struct {
	score, information shift
}

// add takes a cell's y·conj(mean)/noise, less its weight |mean|²/noise, at a place along the row.
func (r *reading) add(score complex128, weight, place float64) {
	r.score[logGain], r.score[phase], r.score[delay] = r.score[logGain]+2*real(score), r.score[phase]+2*imag(score), r.score[delay]+2*imag(score)*place
	r.information[phase], r.information[delay] = r.information[phase]+2*weight, r.information[delay]+2*weight*place*place
	r.information[logGain] = r.information[phase]
}

// shift returns what each part would be if it were the only one.
func (r *reading) shift() (s shift) {
	for i, score := range r.score {
		s[i] = score / (r.information[i] + dense.Tiny)
	}
	return s
}

// A frame ties the gains to one row's cells: its common gain and phase, and the slope of phase
// that a delay makes. Each has a loop that sets its own bandwidth.
type frame struct {
	value shift
	loops [parts]carrier.RowLoop
	tried shift // from the prediction, within a row

	centre, perBin float64 // the carriers' mean bin, and 1 over their rms distance from it
}

func (f *frame) layout(st *store.Store, tones []tone) {
	st.Part("frame")
	store.Struct(st, "value", &f.value)
	for i, name := range [parts]string{"gain loop", "phase loop", "delay loop"} {
		f.loops[i].Layout(st, name, i == phase)
	}
	var sum, square float64
	for _, t := range tones {
		sum, square = sum+float64(t.bin), square+float64(t.bin)*float64(t.bin)
	}
	f.centre = sum / float64(len(tones))
	f.perBin = 1 / math.Sqrt(max(square/float64(len(tones))-f.centre*f.centre, 1))
}

// place returns a bin's distance from the centre, over the rms one.
func (f *frame) place(bin int32) float64 { return (float64(bin) - f.centre) * f.perBin }

// start begins on cells of the given power, and returns the factor by which powers in the frame change.
func (f *frame) start(power float64) (change float64) {
	before := f.value[logGain]
	f.value, f.tried = shift{logGain: dense.Clamp(math.Log(power)/2, -maxLogGain, maxLogGain)}, shift{}
	for i, deviation := range (shift{phase: usualTurn, delay: usualSlip / f.perBin}) {
		f.loops[i].Start(deviation)
	}
	return math.Exp(2 * (before - f.value[logGain]))
}

// predict moves on by a row, which would measure each part with the variance r if all were pilots.
func (f *frame) predict(r float64) {
	for i := range f.loops {
		f.loops[i].Predict(r)
		f.value[i] += f.loops[i].Step()
	}
	f.tried = shift{}
}

// correct ends a row with a reading that was taken as tried, and returns how far the result is from that.
func (f *frame) correct(r *reading) (moved shift) {
	for i, miss := range r.shift() {
		correction := f.loops[i].Correct(f.tried[i]+miss, r.information[i])
		if moved[i] = correction - f.tried[i]; i == phase {
			moved[i] = math.Remainder(moved[i], 2*math.Pi)
		}
		f.value[i] += correction
	}
	f.tried = shift{}
	f.value[logGain] = dense.Clamp(f.value[logGain], -maxLogGain, maxLogGain)
	if math.Abs(f.value[phase]) > math.Pi {
		f.value[phase] = math.Remainder(f.value[phase], 2*math.Pi)
	}
	return moved
}

// coast ends a row that had no signal. A gain that went on growing or falling unchecked would run away.
func (f *frame) coast() {
	f.correct(&reading{})
	f.loops[logGain].Start(0)
}

func (f *frame) possible() bool {
	return math.Abs(f.value[logGain]) <= maxLogGain && f.loops[logGain].Possible() && f.loops[phase].Possible() && f.loops[delay].Possible()
}

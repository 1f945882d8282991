package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	alignRounds  = 4   // of reweighting
	alignOutlier = 400 // times the typical energy, beyond which a sample takes no part
	alignShare   = 0.3 // of the others, which must bear the fit
	alignSignal  = 9   // the least energy of an aligned preamble, in units of the noise

	sharpenRounds = 5 // of EM, for a gain
)

// Align refits one complex gain to a preamble and keeps the rest. It changes nothing
// on an error.
func (e *Engine) Align(p *link.Pilots) error {
	if usable, _, _ := p.Census(); usable == 0 {
		return ErrTooFewPilots
	}
	defer e.release()
	_, step := e.carrier.Rotor()
	frame, variance, ok := e.fitGain(p, step/complex(cmplx.Abs(step), 0), e.lock.Level())
	if !ok {
		return ErrNoSignal
	}
	e.dropPending()
	e.input.current = false
	e.carrier.Realign(frame.Gain, variance)
	e.carrier.MayRepeat(p.Len)
	e.lock.Realigned()
	e.vouch()
	return nil
}

// fitGain returns the frame in which the rule in use fits p best, and that gain's variance
// at the given noise-to-signal ratio. Each pilot moves the inverse gain by step.
func (e *Engine) fitGain(p *link.Pilots, step complex128, level float64) (frame link.Frame, variance float64, ok bool) {
	frame, x, metric := e.carrier.Frame(), &e.block[0], e.demapper.Metric
	limit, level := alignOutlier*p.Reach(0.6, frame.Offset), e.demapper.Spread(level)
	var signal, noise, weight, square, count float64
	for round := 0; round <= alignRounds; round++ { // the last only measures
		signal, noise, weight, square, count = 0, 0, 0, 0, 0
		for i, inverse := p.Len-1, dense.Reciprocal(frame.Gain); i >= 0; i-- { // back from the next symbol
			inverse *= cmplx.Conj(step)
			if !(dense.SquaredDistance(p.Vector(i), frame.Offset) <= limit) {
				continue
			}
			e.read(x, p, i, frame.Offset, inverse)
			own := 1.0
			if x.Level, x.Q = level, x.CSI*x.Q; round > 0 {
				own = x.Inlier()
			}
			e.fit.Add(metric, x.Mean, x.Y, x.Mean, x.CSI*own)
			signal, noise, weight = signal+x.CSI*own*dense.Quadratic(metric, x.Mean), noise+own*x.Q, weight+own
			square, count = square+own*own, count+1
		}
		if refit := e.fit.Solve(); round < alignRounds {
			frame.Gain /= refit
		}
	}
	// Any input fits a few of the pilots, so their weights must be spread.
	shown := signal*weight*float64(e.g.Dim) > alignSignal*noise && weight*weight > alignShare*square*count
	if e.demapper.Mixed() {
		var own float64
		frame.Gain, own = e.sharpen(p, cmplx.Pow(cmplx.Conj(step), complex(float64(p.Len), 0)), step, [2]complex128{e.carrier.Frame().Gain, frame.Gain})
		shown = shown || own < fittingLevel*e.lock.UsualLevel() && count >= link.Block && count > alignSignal*own
	}
	return frame, level / signal, shown && frame.Possible()
}

// sharpen returns the likelier of two gains for p under the mixture, each improved by EM, and the
// noise-to-signal ratio there. Least squares would be at the mercy of a neighbour or an impulse.
// The first pilot's inverse gain is lead times the frame's, and each further one moves it by step.
func (e *Engine) sharpen(p *link.Pilots, lead, step complex128, gains [2]complex128) (best complex128, lowest float64) {
	x, offset := &e.block[0], e.carrier.Frame().Offset
	best, lowest = gains[1], math.Inf(1)
	for _, gain := range gains {
		level := e.lock.UsualLevel()
		for range sharpenRounds {
			var r link.Reading
			for i, inverse := 0, lead*dense.Reciprocal(gain); i < p.Len; i, inverse = i+1, inverse*step {
				if e.read(x, p, i, offset, inverse); x.Usable() {
					e.demapper.ReadPilot(&r, x, level)
					e.demapper.AddToFit(&e.fit, x)
				}
			}
			refit := e.fit.Solve()
			if level = r.Level(); r.Symbols > 0 && level < lowest {
				best, lowest = gain, level
			}
			if !cmplx.IsNaN(refit) {
				gain /= refit
			}
		}
	}
	return best, lowest
}

package lock

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// The signal is taken to have gone when a CUSUM of the nats by which fadedPower of it explains
	// the samples better comes to fadeLimit.
	fadedPower, fadeLimit = 0.06, 11
	// The signal's usual power is averaged over so many samples. Shaping makes it less than the rule's.
	fadeMemory = 1024
	// leastAmplitude is the deepest fade that is told from a deeper one.
	leastAmplitude = 0.02
	// With under emptyPower times the noise's power, nothing is left to steer by.
	// That is averaged over emptyRuns, of which none counts for more than loudestRun.
	emptyPower, emptyRuns, loudestRun = 2, 6, 4
	// A sample of impulsePower times that may be an impulse.
	impulsePower = 10
	// openingLevel takes soft bits to nothing, even at many times the last burst's gain.
	openingLevel = 1e4
)

// fade notices from the payload's power that the signal has gone. The level cannot: decisions
// take the noise for the innermost codewords, and only the next pilots would show otherwise.
type fade struct {
	shortfall dense.Average // the share of the rule's power that the signal usually lacks
	gone      float64       // the CUSUM
	missing   float64       // the nats still to come before it is back, at the gain that it had
	level     float64       // what the fade adds to the noise-to-signal ratio
	power     float64       // of the fade, over the noise's
}

// Absence returns what a fade, or a burst's unknown channel, adds to the noise-to-signal ratio
// that soft bits must allow for.
func (l *Lock) Absence() float64 {
	if l.state == Opening {
		return openingLevel
	}
	return max(l.fade.level, 0)
}

// Empty reports whether a fade has left only noise, which a gain loop would take for the signal.
func (l *Lock) Empty() bool {
	return l.fade.missing > 0 && l.fade.gone > 0 && l.fade.power < emptyPower
}

func (f *fade) end() { *f = fade{shortfall: f.shortfall} }

// Power takes a run of samples that were decided among so many codewords, with the powers that
// the rule expects of signal and noise.
func (l *Lock) Power(p *link.Power, codewords int, signal, noise float64) {
	f := &l.fade
	if p.Count > 2 {
		p.Trim(impulsePower * noise)
	}
	if !(p.Count > 0) {
		return
	}
	power, usual := p.Received/p.Count, signal*dense.Clamp(1-f.shortfall.Value, dense.Tiny, 1)
	weak := power < noise+usual/2
	if l.weighRun(p, codewords, usual, noise, weak); f.missing == 0 || f.gone == 0 {
		f.power = 1
	}
	f.power += (dense.Clamp(power/noise, 0, loudestRun) - f.power) / emptyRuns
	if weak && (f.gone == fadeLimit || f.gone > 0 && f.level > 0) {
		amplitude := dense.Clamp(math.Sqrt((power-noise)/usual), leastAmplitude, 0.5)
		if f.level = (1-2*amplitude)*(1-2*amplitude)/(2*amplitude) + dense.Tiny; power < emptyPower*noise {
			f.missing = fadeLimit
		}
	} else if f.level = 0; l.state == Locked {
		f.shortfall.Weight = max(f.shortfall.Weight, fadeMemory/16) // it starts from none
		f.shortfall.Add(p.Count*dense.Clamp(1-(power-noise)/signal, -2, 2), p.Count, fadeMemory)
	}
}

// weighRun adds a run to the evidence that the signal has gone, or else that it is back.
func (l *Lock) weighRun(p *link.Power, codewords int, signal, noise float64, weak bool) {
	f := &l.fade
	if !weak { // one strong run may be impulses
		if f.gone = max(f.gone-fadeLimit/2.0, 0); f.missing == 0 {
			return
		}
	}
	// The run's log-likelihood if it is Gaussian, and if it lies on the codewords.
	gaussian := func(sum, expected float64) float64 {
		return -float64(l.g.CodeDim) / 2 * (p.Count*math.Log(expected) + sum/expected)
	}
	anywhere, onCodewords := gaussian(p.Received, noise+signal), gaussian(p.Missed, noise)-p.Count*math.Log(float64(codewords))
	if weak { // codewords may well be weak ones for a while
		f.gone = dense.Clamp(f.gone+gaussian(p.Received, noise+fadedPower*signal)-max(anywhere, onCodewords), 0, fadeLimit)
	} else if f.missing = dense.Clamp(f.missing+anywhere-onCodewords, 0, fadeLimit); f.missing == 0 {
		l.level.settle() // pilots that fell in the fade showed only that
	}
}

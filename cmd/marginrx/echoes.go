package main

import (
	"fmt"
	"math"

	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/receiver"
)

const (
	// The trial equaliser is small, so that looking for echoes costs little beside training.
	trialPilots, trialReach, trialStates = 2000, 12, 16
	// It does clearly better if it gains clearGain dB of MER, or saves clearDeviations of errors.
	clearGain, clearDeviations = 2, 4
	// Echoes too faint to list can still spoil a dense constellation. From faintPilots on, doing
	// better is proof enough of them; with fewer it may be overfitting.
	faintPilots = 256
)

// echoAdvice returns which flag to try if an equaliser would do clearly better than r, or "".
// R may have failed to train. A bare delay is no echo: --skip mends that.
func (t *training) echoAdvice(r *receiver.Receiver) string {
	c := t.config
	if isi.Asked(c) {
		return ""
	}
	other, err := receiver.New(receiver.Config{
		Codebook: c.Codebook, Dim: c.Dim, Real: c.Real, Components: 1,
		Equalizer: receiver.AutoEqualizer, States: trialStates, Before: max(c.Before, trialReach), After: max(c.After, trialReach),
	})
	if err != nil { // no equaliser takes these codewords or vectors
		return ""
	}
	trial := &training{config: other.Config(), samples: t.samples, pilots: t.pilots.Slice(0, min(t.pilots.Len(), trialPilots))}
	if trial.fit(other) != nil {
		return ""
	}
	advice, found, n := "the link has echoes", isi.Explain(other), trial.pilots.Len()
	switch {
	case !isi.Active(other) || r.Trained() && !clearlyBetter(other, r, n):
		return ""
	case len(found.Echoes) > 0:
		advice += fmt.Sprintf(" (%s)", found.EchoText())
	case !r.Trained() || n < faintPilots || found.MainPath != 0:
		return ""
	}
	advice += "; try --equalizer auto"
	switch {
	case c.Learner != receiver.Auto:
		advice += ", with the default learner"
	case c.Before+c.After > 0:
		advice += " in place of --window"
	}
	return advice
}

// clearlyBetter compares two receivers by their fit to about n of the same pilots.
func clearlyBetter(a, b *receiver.Receiver, n int) bool {
	fewer, more := a.Choice().ErrorRate*float64(n), b.Choice().ErrorRate*float64(n)
	return more-fewer > clearDeviations*math.Sqrt(more+fewer) || fewer <= more && a.Health().MER > b.Health().MER+clearGain
}

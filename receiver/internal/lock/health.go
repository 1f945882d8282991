package lock

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	errorMemory   = 192  // pilots over which the error rate is averaged
	guessingShare = 0.75 // of a guess's error rate, at which the model is given up
	powerMemory   = 1024 // symbols over which the error power is averaged
	maxMER        = 100  // dB
)

// Meter takes a reading into the health figures, with the errors among its pilots.
func (l *Lock) Meter(r *link.Reading, errors, pilots float64) {
	l.errors.Add(errors, pilots, errorMemory)
	l.errorPower.Add(r.Error, r.Count, powerMemory)
}

// MeterGuesses takes the errors that guessing would have made among those pilots.
func (l *Lock) MeterGuesses(errors, pilots float64) {
	if len(l.g.Books) > 1 {
		l.guesses.Add(errors, pilots, errorMemory)
	}
}

func (l *Lock) guessRate() float64 {
	if l.guesses.Weight > 0 {
		return dense.Clamp(l.guesses.Value, 0.5, 1)
	}
	return l.g.Books[0].GuessRate()
}

// Guessing reports whether the pilots are decided little better than by chance.
func (l *Lock) Guessing() bool {
	return l.errors.Weight >= errorMemory/2 && l.errors.Value > guessingShare*l.guessRate()
}

// Health holds the figures that a receiver reports.
type Health struct {
	MER, PilotErrorRate float64
	Locked              bool
}

// Health returns the figures.
func (l *Lock) Health() (h Health) {
	h.Locked = (l.state == Acquiring || l.state == Locked) && !l.Guessing()
	if h.PilotErrorRate = dense.Clamp(l.errors.Value, 0, 1); l.state == Cold {
		h.PilotErrorRate = l.guessRate()
	}
	if l.errorPower.Weight > 0 {
		h.MER = dense.Clamp(-10*math.Log10(l.errorPower.Value), -maxMER, maxMER)
	}
	return h
}

package carrier

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// The frequency's change from burst to burst is averaged over wanderMemory bursts, and
	// taken to be at most maxWander radians a symbol.
	wanderMemory, maxWander = 4, 0.01

	// longestPass is the most symbols whose uncertainty counts. Nothing is known long before.
	longestPass = 1 << 20
)

// radio holds what is known of the frequency beyond any one channel.
type radio struct {
	known  float64 // 1 once a host has given it or marked a burst, and 2 from the next burst on
	centre float64 // of the range that the loops follow
	last   float64 // what it was as the last burst began
	wander float64 // the variance of its change from one burst to the next
}

// A Tuning hands that from one carrier to another.
type Tuning struct {
	radio
	frequency, variance float64
}

// Tuning returns what c knows of the frequency.
func (c *Carrier) Tuning() Tuning { return Tuning{c.radio, c.phase.slope, c.phase.mixed.p11} }

// SetTuning takes it. The zero Tuning makes the next Start forget the frequency.
func (c *Carrier) SetTuning(t Tuning) {
	c.radio = t.radio
	c.phase.setSlope(t.frequency, t.variance)
	c.witness.loop.setSlope(t.frequency, max(t.variance, usualFrequency*usualFrequency))
	c.recentre()
}

// Tune takes a frequency from outside, about as sure as 0 is at first. The loops follow it to
// maxFrequency on either side.
func (c *Carrier) Tune(frequency float64) {
	c.SetTuning(Tuning{radio{known: 1, centre: frequency, wander: c.radio.wander}, frequency, usualFrequency * usualFrequency})
}

func (c *Carrier) recentre() {
	c.phase.centre, c.witness.loop.centre = c.radio.centre, c.radio.centre
	c.setStep()
}

// StartBurst keeps the frequency, as surely as it has held between bursts, and forgets the
// amplitude's growth.
func (c *Carrier) StartBurst() {
	r, frequency := &c.radio, c.phase.slope
	if r.known == 2 {
		change := min(math.Abs(frequency-r.last), maxWander)
		r.wander += (change*change - r.wander) / wanderMemory
	}
	r.known, r.last = 2, frequency
	c.phase.setSlope(frequency, dense.Clamp(c.phase.mixed.p11+r.wander, 0, maxWander*maxWander))
	c.amplitude.setSlope(0, 0)
	c.tilt = tilt{} // what spoke against it may have been the last channel's fit
	c.setStep()
}

// Pass moves the phase on by n symbols that never arrived, and widens the loops by what may
// have happened in them.
func (c *Carrier) Pass(n int, noise Noise) {
	if c.looping {
		c.inverse *= cmplx.Rect(1, -math.Remainder(float64(n)*c.phase.slope, 2*math.Pi))
	}
	c.Coast(min(n, longestPass))
	c.steer(0, noise, measurement{level: 1}, measurement{level: 1})
	c.tracked = true
}

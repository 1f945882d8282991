// Package carrier ties the model's frame to the samples. It owns the complex gain,
// the carrier frequency offset (CFO) and the DC offset, and follows them: phase
// and amplitude each with a Kalman loop that sets its own bandwidth and notices
// jumps, and the DC offset with a slow mean.
package carrier

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// usualFrequency is the CFO expected at first, and maxFrequency the largest that
	// is followed, from 0 or from a host's, in radians a symbol. maxGrowth is the same for the amplitude.
	usualFrequency, maxFrequency, maxGrowth = 1.5e-3, 0.05, 0.01

	// MaxBlock is the most decisions after which the loops close. They do so after as many as add
	// blockDrift of the noise's variance in drift. Shorter blocks follow better, and cost more.
	MaxBlock             = 32
	minBlock, blockDrift = 2, 0.05

	// Rest is the decisions that go unmeasured between two blocks, while the gain's error stays
	// below restError of the noise; pilots are pooled instead. That costs a steady link 0.1 dB
	// at most, and halves its time.
	Rest                 = 3 * MaxBlock
	pilotRest, restError = 3 * link.Block, 0.04

	// jumpPilots is the fewest pilots that can tell a jump from an impulse.
	jumpPilots = 4
)

// A Carrier holds the frame at the next symbol.
type Carrier struct {
	g       *link.Geometry
	looping bool // otherwise the gain only jumps
	wide    bool // see Widen

	offset  offset
	inverse complex128 // of the gain
	step    complex128 // by which each symbol multiplies that
	rotor   rotor

	phase, amplitude loop
	radio            radio
	tilt             tilt
	witness          witness
	efficiency       dense.Average                   // the share of the phase's information that decisions keep
	block            int                             // decisions between two corrections
	rested           float64                         // symbols since the last measurement
	waiting          struct{ amplitude, phase pool } // what pilots among them have shown
	loudest          float64                         // the decaying peak of the pilot blocks' noise-to-signal ratio
	repeat           float64                         // see MayRepeat
	tracked          bool                            // the last block was of decisions
}

// Layout gives c its memory.
func (c *Carrier) Layout(st *store.Store, g *link.Geometry) {
	c.g = g
	st.Part("carrier")
	store.Struct(st, "inverse gain", &c.inverse)
	st.Int("block", &c.block, MaxBlock)
	st.Float("rested", &c.rested)
	store.Struct(st, "waiting", &c.waiting)
	st.Float("loudest", &c.loudest)
	st.Float("repeat", &c.repeat)
	st.Bool("tracked", &c.tracked)
	store.Struct(st, "radio", &c.radio)
	c.rotor.layout(st)
	c.offset.layout(st, g.Dim)
	store.Struct(st, "efficiency", &c.efficiency)
	c.tilt.layout(st)
	c.witness.layout(st)
	c.phase.layout(st, "phase loop", true)
	c.amplitude.layout(st, "amplitude loop", false)
}

// Resume derives what a save leaves out, and reports whether the state is possible.
func (c *Carrier) Resume() bool {
	c.recentre()
	return c.rotor.resume() && dense.Power(c.inverse) > 0 && math.Abs(c.radio.centre) <= math.Pi && c.radio.wander >= 0 &&
		c.phase.possible(c.reach()) && c.witness.loop.possible(c.reach()) && c.amplitude.possible(maxGrowth)
}

// SetLoops switches the phase and amplitude loops. Real vectors have none.
func (c *Carrier) SetLoops(on bool) {
	c.looping = on && c.g.IQ
	c.setStep()
}

func (c *Carrier) setStep() {
	if c.step = 1; c.looping {
		c.step = exp(-complex(c.amplitude.slope, c.phase.slope))
	}
}

// exp is cmplx.Exp, by Padé's approximant where that is as good.
func exp(z complex128) complex128 {
	if dense.Power(z) > 0.01 {
		return cmplx.Exp(z)
	}
	even := 1 + z*z*(1.0/12)
	return (even + z*0.5) * dense.Reciprocal(even-z*0.5)
}

// Frame returns the frame at the next symbol. Its offset is c's own storage.
func (c *Carrier) Frame() link.Frame {
	return link.Frame{Offset: c.offset.applied, Gain: dense.Reciprocal(c.inverse)}
}

// Rotor returns the inverse of the gain at the next symbol, and the factor by
// which each symbol moves it.
func (c *Carrier) Rotor() (inverse, step complex128) { return c.inverse, c.step }

// Frequency returns the CFO in radians a symbol.
func (c *Carrier) Frequency() float64 { return c.phase.slope }

// phaseVariance returns how uncertain the phase is.
func (c *Carrier) phaseVariance() float64 { return c.phase.mixed.p00 }

// Unsteadiness returns the noise-to-signal ratio that the gain's uncertainty amounts to.
func (c *Carrier) Unsteadiness() float64 {
	if !c.g.IQ {
		return c.amplitude.mixed.p00
	}
	return (c.phase.mixed.p00 + c.amplitude.mixed.p00) / 2
}

// Block returns how many decisions to gather before the next SteerByDecisions.
func (c *Carrier) Block() int { return max(c.block, minBlock) }

// MayRest reports whether so many decisions need not be measured.
func (c *Carrier) MayRest(rest int, noise Noise) bool {
	n := float64(rest + MaxBlock)
	phase, amplitude := c.phase.mixed.p00+c.phase.drift(n, noise.Usual), c.amplitude.mixed.p00+c.amplitude.drift(n, noise.Usual)
	return phase*(1+noise.Tilt)+amplitude+(noise.Now-noise.Usual) < restError*noise.Usual
}

// Coast notes that n symbols have gone by unmeasured.
func (c *Carrier) Coast(n int) {
	c.rested += float64(n)
	c.witness.pass(float64(n), float64(n)*c.phase.slope)
}

// Skip moves the phase on by one symbol that shows nothing.
func (c *Carrier) Skip() {
	c.inverse *= c.step / complex(cmplx.Abs(c.step), 0)
	c.Coast(1)
}

// Advance moves on by n symbols, as Derotate does.
func (c *Carrier) Advance(n int) {
	if c.step != 1 {
		c.turn(exp(-complex(c.amplitude.slope*float64(min(n, MaxBlock)), c.phase.slope*float64(n))))
	}
}

// Start begins afresh in a frame that was fitted to pilots, with the given variance.
func (c *Carrier) Start(frame link.Frame, variance float64, course Course) {
	c.offset.start(frame.Offset)
	c.loudest = 0
	c.tilt, c.phase.hazard, c.amplitude.hazard, c.witness.loop.hazard = tilt{}, hazards{}, hazards{}, hazards{}
	c.Regain(frame.Gain, variance, course)
}

// Regain starts the loops again after the signal was lost. It keeps the DC offset, how often
// the gain jumps, and a frequency that belongs to the radio, unless the course shows another.
func (c *Carrier) Regain(gain complex128, variance float64, course Course) {
	c.Realign(gain, variance)
	c.block, c.repeat = minBlock, 0
	slopeVariance, witnessed := course.variance, c.radio.centre
	switch {
	case course.Turned():
	case c.radio.known > 0:
		course.frequency, slopeVariance, witnessed = c.phase.slope, c.phase.mixed.p11, c.phase.slope
	default:
		slopeVariance = usualFrequency * usualFrequency
	}
	c.amplitude.start(variance, 0, 0)
	c.phase.start(variance, course.frequency, slopeVariance)
	c.phase.predict(course.lag, 0)
	c.efficiency = dense.Average{}
	doubt := course.frequency - witnessed
	c.witness.loop.start(variance, witnessed, usualFrequency*usualFrequency+doubt*doubt)
	c.witness.loop.predict(course.lag, 0)
	c.witness.behind = math.Remainder(-doubt*course.lag, 2*math.Pi) // they agree in the middle of the pilots
	c.recentre()
}

// Realign takes a gain that was fitted afresh with the given variance, and keeps
// the frequency.
func (c *Carrier) Realign(gain complex128, variance float64) {
	c.inverse, c.tracked, c.rested = dense.Reciprocal(gain), false, 0
	c.waiting.amplitude, c.waiting.phase = pool{}, pool{}
	c.phase.reopen(min(variance, unknown))
	c.amplitude.reopen(min(variance, unknown))
	c.witness.loop.reopen(min(variance, unknown))
	c.witness.behind, c.witness.elapsed = 0, 0
}

// MayRepeat says that the last n symbols may be given again. If the next are pilots,
// the phase is then uncertain by the turn that those made.
func (c *Carrier) MayRepeat(n int) { c.repeat = float64(n) * c.phase.slope }

// SetGain takes the gain that goes with a model which has been rescaled.
func (c *Carrier) SetGain(gain complex128) { c.inverse = dense.Reciprocal(gain) }

// turn multiplies the inverse gain, unless no samples could have the result.
func (c *Carrier) turn(by complex128) {
	before := c.inverse
	if c.inverse *= by; !c.Frame().Possible() {
		c.inverse = before
		c.amplitude.slope = 0
	}
}

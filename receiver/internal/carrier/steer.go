package carrier

import (
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// Pilots are worth a fresh fit of the gain if their noise is suspectNoise times
	// that expected, or if jumps come to more than suspectHazard of such blocks.
	suspectNoise, suspectHazard = 2, 0.05

	// A phase of variance P leaves decisions about (1 + blur·P/D²)⁻⁴ of their
	// information, where D is the distance between neighbouring codewords.
	blur = 8

	// The loudest block, up to loudCap times the usual noise, fades by loudKeep at each later one.
	loudCap, loudKeep = 5, 0.9

	// Decisions that have kept less than sureEfficiency of their information, over the last
	// efficiencyMemory, may have locked to a false frequency.
	sureEfficiency, efficiencyMemory = 0.5, 1024
)

// Noise is what the loops must know of the link, in the units of a link.Reading.
type Noise struct {
	Now, Usual float64 // the noise-to-signal ratio
	Spacing    float64 // the squared distance between neighbouring codewords
	Lost       bool    // the signal may be gone, so that nothing shows the frequency
	Tilt       float64 // the Fisher information about the phase in the noise itself
}

// Suspects reports whether a block of pilots may be too far off for its scores to
// measure the gain. Its reading should then be taken again at a fitted gain.
func (c *Carrier) Suspects(r *link.Reading, noise Noise) bool {
	at := c.place(r)
	return at != nowhere &&
		(!(r.Level() < suspectNoise*noise.Usual) || c.phase.hazard[at] > suspectHazard || c.phaseVariance() > noise.Now)
}

func (c *Carrier) place(r *link.Reading) place {
	switch {
	case r.Symbols < jumpPilots:
		return nowhere
	case c.tracked:
		return runStart
	}
	return inRun
}

// SteerByPilots moves on by n pilots, which were read at refit times the inverse gain.
func (c *Carrier) SteerByPilots(n int, r *link.Reading, refit complex128, noise Noise) {
	if n == 0 {
		return
	}
	for range n {
		c.inverse *= c.step
	}
	if c.repeat != 0 {
		c.phase.reopen(min(c.phaseVariance()+c.repeat*c.repeat, unknown))
	}
	var displaced complex128
	if refit != 1 {
		displaced = -cmplx.Log(refit)
	}
	// Noise that differs from block to block shows in the block itself.
	level := max(noise.Now, r.Level())
	if refit != 1 { // but a loud block may pass for a quiet one at another gain
		level = max(level, c.loudest)
	}
	c.loudest = max(loudKeep*c.loudest, min(r.Level(), loudCap*noise.Usual))
	phase := c.tilt.aid(measurement{imag(displaced), r.Phase.Sum, r.Phase.Information, level, c.place(r)}, r, noise.Tilt, c.g.Span)
	amplitude := measurement{real(displaced), r.Amplitude.Sum, r.Amplitude.Information, level, c.place(r)}
	if refit == 1 && c.repeat == 0 && phase.at == inRun && c.rested < pilotRest && c.MayRest(Rest, noise) {
		c.waiting.amplitude.add(amplitude)
		c.waiting.phase.add(phase)
		c.Coast(n)
		return
	}
	slope := c.phase.slope
	if noise.Lost {
		c.witness.pass(float64(n), float64(n)*slope)
		c.tilt = tilt{} // what spoke against it may have been no signal at all
	} else if c.looping {
		c.witness.follow(float64(n), slope, phase, min(noise.Usual, 1), c.reach())
	}
	turn := c.steer(float64(n), noise, amplitude, phase)
	c.witness.behind -= turn - float64(n)*slope
	if noise.Lost || c.tracked && c.phase.jumped > 0.5 && c.efficiency.Value < sureEfficiency {
		c.recant()
	}
	c.tracked = false
}

// recant drops what decisions have shown of the frequency, for what pilots alone have.
func (c *Carrier) recant() {
	if c.looping {
		c.phase.setSlope(c.witness.loop.slope, c.witness.loop.mixed.p11)
		c.setStep()
	}
}

// SteerByDecisions ends a block of n decisions, which Derotate has passed.
func (c *Carrier) SteerByDecisions(n int, r *link.Reading, noise Noise) {
	c.SteerAfterRest(n, r, &link.Glance{}, 0, noise)
}

// SteerAfterRest is SteerByDecisions with a glance at the symbols that were last given to Coast. Each of its
// decisions holds the given share of a pilot's information.
func (c *Carrier) SteerAfterRest(n int, r *link.Reading, g *link.Glance, efficiency float64, noise Noise) {
	if n > 0 && r.Symbols == 0 { // a growth that nothing checks would run away
		c.amplitude.slope = 0
	}
	slope := c.phase.slope
	sharp := 1 / (1 + blur*c.phaseVariance()/noise.Spacing)
	level := noise.Now / (sharp * sharp * sharp * sharp)
	soft := func(s *link.Score) measurement {
		return measurement{score: s.Sum, information: s.Information * s.Efficiency(), level: level, at: nowhere}
	}
	amplitude, phase, both, early := soft(&r.Amplitude), soft(&r.Phase), *r, 0.0
	if information := efficiency * g.Count; information > 0 { // the measurement then belongs to an earlier time
		early = min((c.rested+float64(n))*information/(information+phase.information), c.rested)
		amplitude.score, amplitude.information = amplitude.score+g.Amplitude, amplitude.information+information
		phase.score, phase.information = phase.score+g.Phase, phase.information+information
		both.Symbols, both.Tilt = both.Symbols+g.Count, both.Tilt+g.Tilt
	}
	c.rested -= early
	turn := c.steer(float64(n)+early, noise, amplitude, c.tilt.aid(phase, &both, noise.Tilt, c.g.Span)) - early*slope
	c.witness.pass(float64(n), turn)
	c.efficiency.Add(r.Symbols*r.Phase.Efficiency(), float64(n), efficiencyMemory)
	c.tracked = true
}

// A measurement is base + score/information, with the variance level/information.
type measurement struct {
	base, score, information, level float64
	at                              place
}

// A pool holds measurements from a base of 0, at unit level.
type pool struct{ score, information float64 }

func (p *pool) add(m measurement) {
	p.score, p.information = p.score+m.score/m.level, p.information+m.information/m.level
}

// drain empties the pool into a measurement, unless that was made from another base.
func (p *pool) drain(m measurement) measurement {
	if m.base == 0 {
		m.score, m.information = m.score+p.score*m.level, m.information+p.information*m.level
	}
	*p = pool{}
	return m
}

// steer gives each loop its measurement, and returns the angle by which the phase turned.
func (c *Carrier) steer(n float64, noise Noise, amplitude, phase measurement) (turn float64) {
	usual := min(noise.Usual, 1)
	amplitude, phase = c.waiting.amplitude.drain(amplitude), c.waiting.phase.drain(phase)
	if !c.looping {
		c.amplitude.hold()
		c.phase.hold()
		usual = 0
	}
	turn = n * c.phase.slope
	correction := complex(c.amplitude.follow(c.rested, n, amplitude, usual, maxGrowth), 0)
	if c.g.IQ {
		correction += complex(0, c.phase.follow(c.rested, n, phase, usual, c.reach()))
	}
	c.turn(exp(-correction))
	c.repeat, c.rested = 0, 0
	c.setStep()

	c.block = MaxBlock
	for c.block > minBlock && c.drift(float64(c.block), usual, noise.Tilt) > blockDrift*noise.Now {
		c.block /= 2
	}
	return turn + imag(correction)
}

// drift returns the larger of the noises that n unmeasured symbols add through the
// amplitude and the phase. The latter also lets a tilt leak past the precision's null.
func (c *Carrier) drift(n, usual, tilt float64) float64 {
	return max(c.amplitude.drift(n, usual), c.phase.drift(n, usual)*(1+tilt))
}

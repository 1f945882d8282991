package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
)

const (
	// From shapedTilt of information about the phase, noise has a direction that the precision nulls.
	shapedTilt = 1
	// A line of noise that turns adds about 1 to the evidence for each burst, and one that stays takes as much.
	turningKeep, turningLimit = 0.9, 0.5

	// The noise is expected to keep its power. A front end's AGC would scale it with the gain
	// instead, which must gain agcCost nats; any other power must gain levelCost.
	agcCost, levelCost = 1.5, 5

	// burstDeviations is the level at which pilots show a channel. It is low, since the host has
	// said that they are there, and a false one weighs next to nothing.
	burstDeviations = 2.5

	// A burst is sound if its decisions came to teach at this weight.
	soundBurst = 0.25

	// A change of the noise by less than this factor is left to the learner.
	sameNoise = 1.3
)

var euclidean = [4]float64{1, 0, 0, 1}

// StartBurst forgets the channel. The default learner must be in use.
func (e *Engine) StartBurst() {
	e.flush()
	if _, trust := e.lock.Weights(); e.Trained() && e.lock.State() != lock.Opening {
		e.learner.(radio).endBurst(trust > soundBurst)
	}
	if e.Trained() || !e.g.Flat() { // otherwise a search can fit a phase to each burst
		e.queue.Empty()
	}
	e.queue.Forget()
	e.stuck.Forget()
	e.carrier.StartBurst()
	e.lock.StartBurst()
}

// reopen fits a burst's channel to its pilots so far, under the noise that is known. In a window
// that holds the old channel's echoes, and so all is searched for afresh.
func (e *Engine) reopen(fresh int) (ok bool) {
	if e.g.Span > 1 {
		return false
	}
	p, gaps := e.queue.Last(e.queue.Len())
	if _, signals, _ := p.Census(); signals == 0 {
		return false
	}
	p, course := e.search.Straighten(&e.carrier, p, gaps, true)
	frame, level, ok := e.refitChannel(&p)
	if !ok {
		return false
	}
	if course.Turned() {
		e.carrier.Regain(frame.Gain, level/float64(p.Len), course)
	} else {
		e.carrier.Realign(frame.Gain, level/float64(p.Len))
	}
	if e.lock.Reopen(level); p.Len >= link.Block/2 { // fewer are fitted too well to teach
		last := p.Slice(p.Len-fresh, p.Len)
		reading := e.readBlock(&last, frame, 1, level)
		e.mark(fresh, &reading, level)
		_ = e.teachBlock(&last) // the default learner refuses nothing
	}
	return true
}

// refitChannel publishes the model for a burst's pilots, and returns its frame and level.
func (e *Engine) refitChannel(p *link.Pilots) (frame link.Frame, level float64, ok bool) {
	before, usual, learner := e.carrier.Frame(), e.lock.UsualLevel(), e.learner.(radio)
	if e.g.Flat() {
		frame, level, ok = e.refitGain(p, usual)
	} else if m, found := learner.refit(*p, before); found {
		e.publish(&m)
		e.schedule.restart(float64(p.Len))
		return m.frame, likeliestLevel(e.levelOf(p, m.frame), float64(p.Len), 1/e.demapper.Information(), usual), true
	}
	if !ok {
		return frame, 0, false
	}
	level = likeliestLevel(level, float64(p.Len), usual*dense.Power(before.Gain/frame.Gain), usual)
	if power := level * e.demapper.Information(); power > sameNoise || power < 1/sameNoise {
		m := learner.turn(0, power)
		e.publish(&m)
	}
	return frame, level, true
}

// refitGain returns the frame and level at which the means fit p. An interferer has a channel of
// its own, so the noise stays where it is and the means turn, unless the bursts so far have shown
// that the noise turns too.
func (e *Engine) refitGain(p *link.Pilots, usual float64) (frame link.Frame, level float64, ok bool) {
	before, change, ellipse := e.carrier.Frame(), complex128(0), complex128(0)
	if e.g.IQ {
		change, ellipse, _ = e.fitChange(p, before, euclidean[:])
	}
	stays := change != 0 && !e.ellipses.turns(change, ellipse)
	if stays {
		change, _, ok = e.fitChange(p, before, e.demapper.Metric)
		m := e.learner.(radio).turn(cmplx.Phase(change), 1)
		e.publish(&m)
	}
	if stays && e.schedule.tilt*e.demapper.Information() > shapedTilt { // the least turn of the frame would let it past the null
		frame = link.Frame{Offset: before.Offset, Gain: before.Gain * complex(cmplx.Abs(change), 0)}
	} else {
		frame, _, ok = e.fitGain(p, 1, usual)
	}
	if !ok || !frame.Possible() {
		return frame, 0, false
	}
	turn := before.Gain / frame.Gain
	e.ellipses.last = ellipse * turn * turn / complex(dense.Power(turn), 0)
	return frame, e.levelOf(p, frame), true
}

// fitChange returns the factor on the means that fits p in a frame and a metric, or 0; the
// ellipse of the residuals, Σr² over Σ|r|²; and whether the factor is beyond chance.
func (e *Engine) fitChange(p *link.Pilots, frame link.Frame, metric []float64) (change, ellipse complex128, shown bool) {
	x, level := &e.block[0], math.Inf(1)
	for range alignRounds {
		var sum complex128
		energy, signal, misfit, count := dense.Tiny*dense.Tiny, 0.0, 0.0, dense.Tiny
		for i := range p.Len {
			e.read(x, p, i, frame.Offset, dense.Reciprocal(frame.Gain))
			mean := [2]float64(x.Mean)
			dense.Rotate(x.Mean, x.Mean, change)
			if x.Compare(x.Mean, metric); x.Usable() {
				x.Level = level / x.CSI
				weight, r := x.CSI*x.Inlier(), complex(x.Residual[0], x.Residual[1])
				e.fit.Add(metric, mean[:], mean[:], x.Y, weight)
				sum, energy = sum+complex(weight, 0)*r*r, energy+weight*x.Energy
				signal, misfit, count = signal+weight*dense.Quadratic(metric, x.Mean), misfit+weight*x.Q, count+x.Inlier()
			}
		}
		if change = e.fit.Solve(); !(dense.Power(change) < link.Absurd) {
			return 0, 0, false
		}
		ellipse, level = sum/complex(energy, 0), misfit/(2*count)+dense.Tiny*dense.Tiny
		shown = signal > level*dense.Chance(2, burstDeviations)
	}
	return change, ellipse, shown
}

// ellipses tells from burst to burst whether non-circular noise turns with the channel.
type ellipses struct {
	last    complex128 // in the frame
	turning float64    // the decaying evidence that it does
}

// turns takes the ellipse of a burst whose means have changed by a factor.
func (s *ellipses) turns(change, ellipse complex128) bool {
	turn := change * change / complex(dense.Power(change), 0)
	s.turning = turningKeep*s.turning + real(ellipse*cmplx.Conj(s.last*turn)) - real(ellipse*cmplx.Conj(s.last))
	return s.turning > turningLimit
}

// likeliestLevel chooses a burst's noise-to-signal ratio, from that which is left of so many pilots
// at their own gain, that of noise which has kept its power, and that behind an AGC.
func likeliestLevel(left, pilots, kept, scaled float64) float64 {
	freedom := pilots - 1
	if !(freedom > 0 && left > link.MinLevel) {
		return dense.Clamp(kept, link.MinLevel, link.MaxLevel)
	}
	own := left * pilots / freedom
	misfit := func(level float64) float64 { return freedom * (own/level - 1 - math.Log(own/level)) }
	best, cost := own, float64(levelCost)
	if c := misfit(scaled) + agcCost; c < cost {
		best, cost = scaled, c
	}
	if misfit(kept) < cost {
		best = kept
	}
	return dense.Clamp(best, link.MinLevel, link.MaxLevel)
}

package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// Noise with more information about the phase than shapedTilt is worth keeping in place
	// when the channel turns, unless it fits turnAdvantage times better if it turns too.
	shapedTilt, turnAdvantage = 0.1, 2

	// The noise is expected to keep its power. A front end's AGC would scale it with the gain
	// instead, which must gain agcCost nats; any other power must gain levelCost.
	agcCost, levelCost = 1.5, 5

	// burstDeviations is the level at which pilots show a channel. It is low, since the host has
	// said that they are there, and a false one weighs next to nothing.
	burstDeviations = 2.5

	// A change of the noise by less than this factor is left to the learner.
	sameNoise = 1.1
	// maxWorth bounds what the past is worth beside a far weaker or stronger burst.
	maxWorth = 1e4
)

// A radio is a learner that can tell what belongs to the radio from what belongs to the channel.
type radio interface {
	// endBurst keeps the amplifier for the fits to come.
	endBurst()
	// turn turns the means by an angle, and multiplies the noise's power. The rest stays.
	turn(angle, power float64) model
	// refit fits the means afresh, in a frame and under the noise as they are.
	refit(p link.Pilots, frame link.Frame) (m model, ok bool)
}

// flush lets the symbols so far take effect, since the next do not follow them.
func (e *Engine) flush() {
	if e.queue.Waiting() && e.endPilotBlock() != nil {
		e.Skipped++ // the learner refused a step on an earlier call's pilots
	}
	if e.tracker.rested+e.tracker.followed > 0 {
		e.endTrackBlock()
	}
	e.input.current = false
}

// Skip notes that n symbols have gone by without arriving.
func (e *Engine) Skip(n int) {
	e.flush()
	if e.queue.Pass(n); e.Trained() && e.learner.follows() {
		e.carrier.Pass(n, e.noise())
	}
}

// Tune takes a frequency from the host.
func (e *Engine) Tune(frequency float64) {
	e.flush()
	e.carrier.Tune(frequency)
}

// Tuning returns what is known of the frequency.
func (e *Engine) Tuning() carrier.Tuning { return e.carrier.Tuning() }

// SetTuning takes it from an equaliser.
func (e *Engine) SetTuning(t carrier.Tuning) { e.carrier.SetTuning(t) }

// StartBurst forgets the channel. The default learner must be in use.
func (e *Engine) StartBurst() {
	e.flush()
	if health := e.lock.Health(); health.Locked && !e.g.Flat() {
		e.learner.(radio).endBurst()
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
	if power := level / usual; power > sameNoise || power < 1/sameNoise {
		m := learner.turn(0, power)
		e.publish(&m)
	}
	return frame, level, true
}

// refitGain returns the frame and level at which the means fit p. An interferer has a channel of
// its own, so noise that has a direction stays where it is, and the means turn.
func (e *Engine) refitGain(p *link.Pilots, usual float64) (frame link.Frame, level float64, ok bool) {
	fit := func() (link.Frame, float64, bool) {
		frame, _, ok := e.fitGain(p, 1, usual)
		if !ok {
			return frame, math.Inf(1), false
		}
		return frame, e.levelOf(p, frame), true
	}
	frame, level, ok = fit()
	if d := e.demapper.Density(); !e.g.IQ || e.schedule.tilt < shapedTilt && (d == nil || linalg.Dot(d.Offsets, d.Offsets) == 0) {
		return frame, level, ok
	}
	before, x := e.carrier.Frame(), &e.block[0]
	for i := range p.Len {
		if e.read(x, p, i, before.Offset, dense.Reciprocal(before.Gain)); x.Usable() {
			e.fit.Add(e.demapper.Metric, x.Mean, x.Mean, x.Y, 1)
		}
	}
	angle := cmplx.Phase(e.fit.Solve())
	if math.IsNaN(angle) {
		return frame, level, ok
	}
	m := e.learner.(radio).turn(angle, 1)
	e.publish(&m)
	if still, own, shown := fit(); shown && own < turnAdvantage*level {
		return still, own, true
	}
	m = e.learner.(radio).turn(-angle, 1)
	e.publish(&m)
	return frame, level, ok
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

func (a *auto) endBurst() { a.live.channel.KeepAmplifier(a.fisher()) }

func (a *auto) turn(angle, power float64) model {
	c, n, size := &a.live.channel, &a.live.noise, 1/math.Sqrt(power)
	if angle != 0 {
		c.Turn(angle)
	}
	// A sample of the past is worth as many of the burst's as that is noisier.
	c.Fade(min(power, maxWorth))
	c.Limit(maxWorth * maxWorth)
	a.rescaleNoise(size)
	n.Solve(a.signalOfResiduals())
	return a.model()
}

func (a *auto) rescaleNoise(size float64) {
	if a.live.noise.Rescale(size); a.mixture != nil {
		a.mixture.Rescale(size)
	}
}

func (a *auto) refit(p link.Pilots, frame link.Frame) (m model, ok bool) {
	s := &a.live
	s.pilots, s.frame.Gain = p, frame.Gain
	defer s.release()
	copy(s.frame.Offset, frame.Offset)
	s.channel.Fade(0)
	s.each(func(x *link.Sample) {
		x.Q = 0 // the old means make every pilot an outlier
		s.channel.Add(x, math.Inf(1))
	})
	s.channel.Solve(a.fisher())
	for range quickRounds / 2 {
		a.refitMeans(false)
	}
	energy := s.energy(true)
	if noise := s.misfit(); !(energy > max(noise, 1)*dense.Chance(float64(a.g.Dim), burstDeviations)) || !s.sound(link.Frame{Offset: frame.Offset, Gain: frame.Gain * complex(math.Sqrt(a.g.Centre(s.vector, s.channel.Means())), 0)}) {
		return m, false
	}
	size := s.channel.Normalise()
	frame.Gain *= complex(size, 0)
	a.rescaleNoise(size)
	s.noise.Solve(a.signalOfResiduals())
	m = a.model()
	m.frame = frame
	return m, true
}

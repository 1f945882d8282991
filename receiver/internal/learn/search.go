package learn

import "math"

const (
	// A search runs on every block of a dead link, so a false find must be very
	// rare, the more so as few pilots show the noise level poorly.
	findDeviations = 9
	findCaution    = 24

	// Running sums improve on a start only slowly, so a start is refitted until
	// it has this many pilots for each dimension.
	settledPilots = 6

	// The old means are kept if they leave no more than this share of the
	// residual energy that fresh ones leave.
	keepRatio, keepCaution = 1.4, 12
)

// search looks for the signal in the queue. Until it is found, nothing that was
// learned is touched. It reports whether the queue should go on growing.
func (e *Engine) search() (grow bool) {
	length := e.queue.len
	if length < pilotBlock || e.searching && length < 2*e.dim { // a poor start must not replace a good one
		return true
	}
	// Try the whole queue each time it has doubled, and else its latest part, as
	// the earlier one may be from before the signal came back.
	n := 2 * pilotBlock * (1 + e.dim/16)
	full := length > e.queueSize()-pilotBlock-1
	if blocks := length / pilotBlock; blocks&(blocks-1) == 0 || full || e.provisional {
		n = length
	}
	p, x := e.queue.last(n), &e.block[0]
	usable, signal, err := e.spare.fit(x, &p, quickRounds)
	level := chanceLevel(float64(e.codeDim*e.dim), findDeviations) * (1 + findCaution/float64(p.Len))
	silent := math.IsInf(signal, 1) // noise alone says nothing against learned means
	if err != nil || !(signal > level) || silent && e.choice.Means != CodebookMeans {
		e.provisional = false
		return !full
	}
	if e.searching {
		e.Restarts++
	}
	if !e.searching || e.condemned || e.seen < float64(2*p.Len) || !e.keepMeans(&p) {
		e.takeSpare(usable)
		if p.Len == length && length < settledPilots*e.dim && !full {
			e.provisional, e.queue.len = true, length
		}
	}
	e.grace = youth
	return e.provisional
}

// keepMeans tries the old means, at a new gain, on the pilots that the spare
// shape was fitted to. If they do about as well, only the noise starts again.
func (e *Engine) keepMeans(p *Pilots) bool {
	s, fresh := &e.live, &e.spare
	old, x := &e.block[0], &e.block[1]
	metric, inverse := fresh.noise.metric(), reciprocal(fresh.gain)
	// Both shapes' means are compared in the fresh frame, where the metric is.
	var fit gainFit
	read := func(i int) bool {
		label, point := p.label(i, &e.basis)
		s.means.predict(old.mean, label, point)
		s.enter(old.y, p.vector(i, e.dim), inverse)
		return fresh.readPilot(x, p, i)
	}
	for i := range p.Len {
		if read(i) {
			fit.add(&e.workspace, metric, old.mean, old.mean, old.mean, old.y, x.weight)
		}
	}
	turn := fit.solve(e.iq)
	var oldEnergy, freshEnergy float64
	for i := range p.Len {
		if read(i) {
			rotate(old.mean, old.mean, turn)
			subtract(old.residual, old.y, old.mean)
			oldEnergy += x.weight * quadratic(metric, old.residual)
			freshEnergy += x.weight * max(x.q, 0.1)
		}
	}
	gain := fresh.gain * turn
	if !s.allows(gain) || !(oldEnergy <= freshEnergy*(keepRatio+keepCaution/float64(p.Len))) {
		return false
	}

	e.jump(gain, float64(p.Len)*e.amplitudeInfo)
	n := &s.noise
	setIdentity(n.metric(), e.dim, float64(e.dim)*power(turn)/(fresh.noise.robust.power(e.dim)+absoluteFloor))
	for range quickRounds {
		s.reweigh(x, p, 1)
	}
	n.forgetRobust()
	e.replay.clear()
	n.solve(0)
	e.age, e.flattered = float64(p.Len), e.tracked
	e.unrest++
	e.choose()
	n.aim()
	e.publish()
	e.watch.restart(e.dim)
	e.pilotErrors = average{}
	return true
}

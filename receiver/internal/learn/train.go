package learn

import "math"

// Train learns afresh from a block of pilots. It changes nothing on an error.
func (e *Engine) Train(p *Pilots) error {
	if e.named != nil {
		return e.trainNamed(p)
	}
	before, x := e.random, &e.block[0]
	e.random = generator(e.seed)
	usable, err := e.fitSpare(p, fitRounds)
	if err == nil {
		if e.spare.validate(x, p, usable); !e.spare.sound() {
			err = ErrNoSignal
		}
	}
	if err != nil {
		e.random = before
		return err
	}
	e.takeSpare(usable)
	e.conclude(p, usable)
	return nil
}

// fitSpare fits the spare shape to training pilots, which must show a signal.
func (e *Engine) fitSpare(p *Pilots, rounds int) (usable int, err error) {
	usable, signal, err := e.spare.fit(&e.block[0], p, rounds)
	if err == nil && !(signal > e.trainLevel(usable)) {
		err = ErrNoSignal
	}
	return usable, err
}

// trainLevel is the signal's energy below which pilots are taken not to match
// the samples. A handful cannot show much, and gets the benefit of the doubt.
func (s *sizes) trainLevel(pilots int) float64 {
	return chanceLevel(float64(s.codeDim*s.dim), min(9, 1+float64(pilots)/8))
}

// takeSpare makes the spare shape, fitted to so many pilots, the live one.
func (e *Engine) takeSpare(pilots int) {
	s := &e.live
	s.state.CopyFrom(&e.spare.state)
	s.means.limit(max(e.memory, float64(e.m)))
	s.noise.fade(min(1, e.memory/float64(pilots)), e.memory)
	s.noise.forgetRecord(min(1, e.memory/float64(pilots)))
	e.calibrator.restart()
	e.echo = echo{}
	e.publish()
	e.begin(float64(pilots))
}

// begin starts the loops, the watch and the schedule on a new shape.
func (e *Engine) begin(pilots float64) {
	e.dropPending()
	e.phase.restart(1 / max(pilots*(e.phaseInfo+e.echo.information), 1))
	e.amplitude.restart(1 / max(pilots*e.amplitudeInfo, 1))
	e.schedule.restart(pilots)
	copy(e.bias, e.live.pivot)
	e.audit, e.credit = audit{}, credit{}
	e.replay.clear()
	e.watch.restart(e.dim)
	e.meter = meter{signalPower: e.signalPower}
	e.choice.Pilots, e.choice.ErrorRate = uint64(pilots), 0
	e.setConfidence()
}

// dropPending forgets symbols that were gathered under an earlier gain.
func (e *Engine) dropPending() {
	e.queue.len, e.queue.fresh, e.provisional = 0, 0, false
	e.emptyBlock()
}

// conclude decodes the training pilots, to calibrate the soft bits and to set
// the watch and the meter.
func (e *Engine) conclude(p *Pilots, usable int) {
	var errors, known float64
	for first := 0; first < p.Len; first += pilotBlock {
		part := p.slice(first, min(first+pilotBlock, p.Len), e.codeDim)
		e.readBlock(&part)
		wrong, count := e.mark(&part, true)
		errors, known = errors+wrong, known+count
		for i := range part.Len {
			if x := &e.block[i]; x.usable() {
				e.adjustThreshold(x.q, e.dim)
			}
		}
	}
	e.relapse = relapse{}
	e.calibrator.solve(e.live.noise.heavyTails())
	e.calibrator.fade(math.Min(1, e.memory/float64(usable)))
	e.publish()
	e.Table.Index()
	e.choice.ErrorRate = errors / max(known, 1)
	e.Skipped += uint64(p.Len - usable)
	e.Pilots += uint64(p.Len)
}

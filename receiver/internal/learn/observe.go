package learn

const (
	// Pilots are looked at in blocks, so that a jump of the gain is undone before
	// they teach the shape anything.
	pilotBlock = 8

	// A block that does not fit teaches nothing. But in a window it may only have
	// neighbours of a new pattern, as at the edge of a repeated preamble, up to
	// this many times the usual energy.
	strangeNeighbours = 50
)

// Observe learns from pilots, or from noise alone, one after another.
func (e *Engine) Observe(p *Pilots) error {
	if e.named != nil && !e.frozen {
		if err := e.checkNamed(p); err != nil {
			return err
		}
	}
	if p.Len > 0 && e.followed > 0 {
		e.endTrackBlock()
	}
	for i := range p.Len {
		e.Pilots++
		vector := p.vector(i, e.dim)
		if !finite(vector) || e.stuck(vector) {
			e.Skipped++
			continue
		}
		label, point := p.label(i, &e.basis)
		if e.queue.push(vector, label, point); e.queue.fresh == pilotBlock {
			if err := e.endPilotBlock(); err != nil {
				return err
			}
		}
	}
	return nil
}

// endPilotBlock deals with the pilots that have gathered.
func (e *Engine) endPilotBlock() (err error) {
	p := e.queue.last(e.queue.fresh)
	e.queue.fresh = 0
	switch {
	case e.frozen:
		if e.Trained() {
			e.readBlock(&p)
			e.mark(&p, false)
		}
	case e.named != nil:
		err = e.observeNamed(&p)
	case !e.Trained() || e.provisional || e.condemned || !e.observeBlock(&p):
		if e.search() {
			return nil // the queue grows until the signal is found
		}
	}
	e.queue.len = 0
	return err
}

// readBlock fills e.block from at most pilotBlock pilots.
func (e *Engine) readBlock(p *Pilots) { e.readBlockAt(p, e.live.gain) }

func (e *Engine) readBlockAt(p *Pilots, gain complex128) {
	inverse := reciprocal(gain)
	for i := range p.Len {
		e.live.readPilotAt(&e.block[i], p, i, inverse)
	}
}

// observeBlock learns from a block if the shape still holds, and reports
// whether it does.
func (e *Engine) observeBlock(p *Pilots) (holds bool) {
	e.readBlock(p)
	r := e.assess(p.Len)
	e.settleCredit(&r)
	if r.mismatch > jumpLevel && r.signals >= jumpMinPilots {
		e.tryJump(p, &r)
	}
	fits := r.fits()
	errors, known := e.mark(p, fits && !e.searching)
	if !fits && e.span == 1 {
		e.scoreMisfit(p.Len)
	}
	if e.searching && r.signals > 0 {
		// The old shape is back if a whole block fits it, and is decided better than by chance.
		if 4*r.strays > r.signals || r.signals < jumpMinPilots || errors > known/4 {
			return false
		}
		e.searching, e.suspicion, e.doubt = false, 0, 0
		e.pilotErrors = average{}
	}
	e.suspicion = max(0, e.suspicion+float64(r.strays)-suspicionRelief*float64(r.signals))
	if e.suspicion > suspicionLimit+float64(2*(e.span-1)) || e.guessing() {
		e.searching, e.doubt, e.queue.len = true, maxDoubt, 0
		e.recallFrequency()
		return false
	}
	for i := range p.Len {
		x := &e.block[i]
		if x.label != e.silentLabel() {
			e.adjustThreshold(x.q, e.dim)
		}
		if _, point := p.label(i, &e.basis); !x.usable() {
			e.Skipped++
		} else if fits || e.span > 1 && x.q < strangeNeighbours*float64(e.dim) {
			e.learnPilot(x, point)
		}
	}
	e.steer(r.signals, &r.evidenceOfGain)
	if fits && errors <= known/2 {
		e.credit.slope = e.phase.slope
	}
	e.upkeep()
	if e.failsAudit() || e.relapsed(r.signals) {
		e.searching, e.condemned = true, true
	}
	return true
}

// learnPilot scores the candidates on a pilot, and then learns from it.
func (e *Engine) learnPilot(x *sample, point []float32) {
	n, gauges := &e.live.noise, &e.gauges
	silent := x.label == e.silentLabel()
	alike := !silent && e.alike(x.label, point)
	if e.span > 1 {
		e.live.line.add(&e.basis, x.label, point)
	}
	if alike || x.label == e.pointLabel() {
		e.auditSample(&e.audit.pilots, x)
	}
	// Pilots that are all alike teach the noise only while decisions cannot. In a
	// window they lack the neighbours' interference, and do not even score.
	teaches := !alike || e.grace > 0 || e.vetoed() && e.span == 1
	if !teaches && e.span > 1 {
		return
	}
	e.grace, e.unpiloted = max(e.grace-1, 0), 0
	n.gauge(gauges, x.residual)
	n.judge.survey(gauges)
	if n.addSpread(x.residual); !e.flattered || !e.restless() {
		// Under restless noise only the first pilots meet the precision that the payload did.
		n.judge.score(gauges)
	}
	if !teaches {
		return
	}
	n.ellipse.add(x.residual, x.q)
	n.step(gauges, x.residual)
	e.rehearse(x.residual, gauges)
	e.judged++
	e.choice.Pilots++
	e.learnNoise(x)
	if !alike {
		e.learnMean(x, point)
	}
}

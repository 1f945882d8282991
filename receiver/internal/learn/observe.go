package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

const (
	// Pilots are looked at in blocks, so that a jump of the gain is undone before
	// they teach the shape anything.
	pilotBlock = 8

	jumpLevel     = 24 // χ², of two degrees of freedom, at which the gain has jumped
	jumpMinPilots = 4

	// A block that does not fit teaches nothing. But in a window it may only have
	// neighbours of a new pattern, as at the edge of a repeated preamble, up to
	// this many times the usual energy.
	strangeNeighbours = 50

	turnedNoise = 4 // times the usual power, up to which noise may only have turned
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
	case !e.Trained() || e.provisional || !e.observeBlock(&p):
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

// A reading sums up how a block fits the shape.
type reading struct {
	evidenceOfGain
	growth, turn float64 // the scores for amplitude and phase, with no weights
	signals      int     // pilots that are not silence
	strays       int     // those beyond the watch's threshold
	energy       float64 // of their residuals, in the metric
	mismatch     float64 // the part of it that another gain would explain
}

// fits reports whether at most half of the block strays.
func (r *reading) fits() bool { return 2*r.strays <= max(r.signals, 2) }

func (e *Engine) assess(n int) (r reading) {
	var echoes float64
	r.reliable = true
	metric := e.live.noise.metric()
	for i := range e.block[:n] {
		x := &e.block[i]
		if x.label == e.silentLabel() {
			continue
		}
		r.signals++
		if !(x.q <= e.threshold) {
			r.strays++
		}
		along, across := linalg.Dot(x.mean, x.pull), turnedDot(x.mean, x.pull)
		echo := turnedDot(x.residual, x.pull)
		amplitudeInfo, phaseInfo := e.information(metric, x.mean)
		r.growth, r.turn, echoes = r.growth+along, r.turn+across, echoes+echo
		r.echo += x.weight * echo
		r.amplitude += x.weight * along
		r.phase += x.weight * across
		r.amplitudeInfo += amplitudeInfo
		r.phaseInfo += phaseInfo
		r.energy += x.q
	}
	r.mismatch = r.growth * r.growth / r.amplitudeInfo
	if r.symbols = float64(r.signals); e.iq {
		phase := r.turn + e.echo.share*echoes
		r.mismatch += phase * phase / (r.phaseInfo + r.symbols*e.echo.information)
	}
	return r
}

// tryJump refits the gain to the block, and keeps it if the block then fits,
// and clearly better than before.
func (e *Engine) tryJump(p *Pilots, before *reading) {
	gain, ok := e.live.realigned(&e.block[0], p, min(e.span, alignRounds))
	if ok {
		e.readBlockAt(p, gain)
		after := e.assess(p.Len)
		noise := max(1, e.live.means.level.value, after.energy/float64(after.signals*e.dim-2))
		if after.fits() && before.energy-after.energy > jumpLevel*noise {
			e.jump(gain, after.amplitudeInfo)
			*before = reading{signals: after.signals, strays: after.strays}
			return
		}
	}
	e.readBlock(p)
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
	e.credit.slope = e.phase.slope
	e.upkeep()
	if e.failsAudit() {
		e.provisional = true // the next pilots replace it
		e.Restarts++
	}
	return true
}

// scoreMisfit scores the candidates on a block that teaches nothing, if its noise
// is as strong as ever and has only turned. A stale precision does its worst
// there, and the record must show it.
func (e *Engine) scoreMisfit(pilots int) {
	n, energy := &e.live.noise, 0.0
	for i := range pilots {
		energy += e.block[i].energy
	}
	if energy < turnedNoise*float64(pilots)*n.robust.power(e.dim) {
		for i := range pilots {
			n.gauge(&e.gauges, e.block[i].residual)
			n.judge.survey(&e.gauges)
			n.judge.score(&e.gauges)
		}
	}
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

// mark decodes the block that was read, and meters it. It returns the number
// of errors and of pilots with a signal.
func (e *Engine) mark(p *Pilots, calibrate bool) (errors, known float64) {
	decisions := e.decisions[:p.Len]
	e.Table.Scan(decisions, p.Samples, p.Stride)
	chosen := &e.live.noise.cells[e.live.noise.chosen]
	if calibrate = calibrate && e.bits > 0; calibrate {
		e.Table.Soft(e.soft[:p.Len*e.bits], p.Samples, p.Stride, float32(1/chosen.spread), math.MaxFloat32)
	}
	power := 0.0
	for i, decision := range decisions {
		x := &e.block[i]
		if !x.usable() && !finite(p.vector(i, e.dim)) {
			power += e.errorPower.value
			continue
		}
		power += e.errorPowerOf(x)
		switch x.label {
		case e.silentLabel():
			continue
		case e.pointLabel(): // it errs if its noise would have carried a codeword out of its cell
			if !(chosen.gauge(x.residual) < 1) {
				errors++
			}
		default:
			if int(decision) != x.label {
				errors++
			}
			if calibrate && x.usable() {
				e.calibrator.add(e.soft[i*e.bits:][:e.bits], x.label)
			}
		}
		known++
	}
	e.errorPower.add(power, float64(p.Len), powerMemory)
	e.pilotErrors.add(errors, known, errorMemory)
	return errors, known
}

package learn

const (
	foldLimit = 1.6 // the gauge up to which a decision may itself be the error

	// A decision teaches the shape up to this many times the distance within
	// which it is beyond doubt.
	teachingReach = 3
)

// reliable reports whether the pilots say that decisions are seldom wrong.
func (e *Engine) reliable() bool { return e.pilotErrors.value < vetoErrorRate/2 }

// vetoed reports whether decisions err too often to be learned from, as the
// pilots show or the noise predicts.
func (e *Engine) vetoed() bool {
	return e.pilotErrors.value > vetoErrorRate || e.named == nil && e.live.noise.metricCell().depth < vetoDepth
}

// learnDecision scores the candidates on a decision and, if it is confident,
// learns from it. It takes no margin step: a decision's errors cannot be seen.
func (e *Engine) learnDecision(vector []float32, decision int) {
	x := &e.block[0]
	e.live.read(x, vector, decision, nil, reciprocal(e.live.gain))
	if !x.usable() || e.stuck(vector) {
		return
	}
	if e.auditSample(&e.audit.decisions, x); e.vetoed() {
		return
	}
	if e.named != nil {
		e.trackNamed(x)
		return
	}
	e.judged++
	if e.unpiloted == pilotReach {
		e.judgeDecision(x.residual)
	}
	if e.doubt < doubtLimit && e.confident(x, teachingReach) {
		if e.unpiloted == pilotReach {
			e.live.noise.addSpread(x.residual)
		}
		e.learnNoise(x)
		e.learnMean(x, nil)
	}
}

// judgeDecision scores the candidates by how near a decision comes to their
// boundaries, from either side. One that lies far beyond is that candidate's error.
func (e *Engine) judgeDecision(residual []float64) {
	n, gauges := &e.live.noise, &e.gauges
	n.gauge(gauges, residual)
	for c, gauge := range gauges {
		if gauge > 1 && gauge < foldLimit {
			gauges[c] = 2 - gauge
		}
	}
	n.judge.survey(gauges)
	n.judge.score(gauges)
}

package learn

import "github.com/marginrx/marginrx/receiver/internal/channel"

const (
	// A settled model is refreshed in stages, stageSymbols apart, so that a call of that many holds
	// one at most. A pilot takes the time of pilotSymbols tracked ones, and counts as those.
	stageSymbols, pilotSymbols = 256, 32

	// About stageSamples are taught between stages. They begin so that the last comes when the refresh is due,
	// and only in a period of stagedPeriod or more.
	stageSamples, stagedPeriod = 11, 256
	// A staged rule is a little old when it is published, and makes up for that by lasting only this share of the period.
	stagedShare = 0.75
)

// A stage is the next part of a refresh. Each leaves a state that can be saved, and the rule in use as it was.
type stage int

const (
	unstaged stage = iota
	meansStage
	noiseStage
	cellsStage
	softStage
	lastStage // the rule is published
)

// staged returns the learner, if its refreshes can be spread now.
func (e *Engine) staged() *auto {
	if a, ok := e.learner.(*auto); ok && e.mature() && e.schedule.period(e.g.M) >= stagedPeriod {
		return a
	}
	return nil
}

// idle lets a rest of the loops, of which so many symbols have passed, go on with a refresh. The rule stays as it is.
func (e *Engine) idle(passed int) {
	if a := e.staged(); a != nil {
		e.advance(a, float64(passed))
	}
}

// advance makes the next stage of a refresh if it is time to, so many symbols after upkeep. It leaves the last to the
// caller, and reports whether it is time for that.
func (e *Engine) advance(a *auto, passed float64) (ready bool) {
	s := &e.schedule
	if s.stage == unstaged {
		left := stagedShare*s.period(e.g.M) - s.taught
		if left > stagedPeriod || left > float64(stageSamples*(a.live.channel.Steps()+int(lastStage-noiseStage))) {
			return false
		}
		s.stage, s.rest = meansStage, 0
	}
	if s.rest > passed || s.stage == lastStage {
		return s.rest <= passed
	}
	switch s.rest = passed + stageSymbols; s.stage {
	case meansStage:
		if !a.stepMeans() {
			return false
		}
	case noiseStage:
		a.solveNoise(s.symbols)
		s.symbols = 0
	case cellsStage:
		a.live.noise.Aim()
	case softStage:
		e.demapper.Calibrate(a.live.noise.HeavyTails(), s.forgetting().keep)
	}
	s.stage++
	return false
}

// stepMeans makes a step of their fit, and reports whether it is the last.
func (a *auto) stepMeans() (done bool) {
	c := &a.live.channel
	if done = c.Kind() == channel.Codebook || c.Step(a.fisher()); done {
		a.mixture.Follow()
	}
	return done
}

// solveNoise does that for the samples of so many symbols.
func (a *auto) solveNoise(symbols float64) {
	a.live.noise.Elapse(symbols)
	a.live.noise.Choose(a.signalOfResiduals())
	a.mixture.Follow()
}

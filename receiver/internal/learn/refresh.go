package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A refresh comes after a quarter of the shape's age, so a young one improves
	// fast and an old one costs little.
	minPeriod, maxPeriod = 8, 512

	// Noise that has changed this often, of late, will soon change again.
	restlessChanges, unrestMemory = 2.5, 2048

	// Factors on the errors of a precision that will not last.
	laggingHandicap, staleHandicap = 1.25, 1.5

	restlessDeviations = 2 // that it must be ahead on top of that

	lookSpacing = 1.3 // between looks for a change, over the least that can show one
)

// schedule counts towards the next refresh.
type schedule struct {
	age       float64   // residuals learned from since the noise last changed
	seen      float64   // all that were learned from
	learned   float64   // since the last refresh
	judged    float64   // the same, with those that were only scored
	looked    float64   // what learned was at the last look for a change
	unrest    float64   // recent changes of the noise
	flattered bool      // pilots have refreshed the precision since the last tracked symbols
	tracked   bool      // symbols are tracked between the pilots
	offset    []float64 // the sum of the weighted residuals, unturned
	bias      []float64 // the running estimate behind the pivot
}

func (c *schedule) layout(st *store.Store, dim int) {
	st.Part("schedule")
	st.Float("age", &c.age)
	st.Float("seen", &c.seen)
	st.Float("learned", &c.learned)
	st.Float("judged", &c.judged)
	st.Float("looked", &c.looked)
	st.Float("unrest", &c.unrest)
	st.Bool("flattered", &c.flattered)
	st.Bool("tracked", &c.tracked)
	c.offset = st.Floats("offset", dim)
	c.bias = st.Floats("bias", dim)
}

func (c *schedule) restart(age float64) {
	c.age, c.seen, c.learned, c.judged, c.looked = age, age, 0, 0, 0
	c.unrest, c.flattered, c.tracked = 0, false, false
	clear(c.offset)
}

func (c *schedule) restless() bool { return c.unrest > restlessChanges }

// due reports whether it is time to refresh. A large codebook waits longer, as
// its refresh costs more.
func (e *Engine) due() bool {
	return e.judged >= minPeriod && (e.judged >= e.age/4 || e.judged >= e.memory/4 || e.judged >= float64(max(maxPeriod, e.m/4)))
}

// upkeep ends a block: it refreshes if that is due, or if the noise has changed.
func (e *Engine) upkeep() {
	switch {
	case e.named != nil:
		if e.due() {
			e.refreshNamed()
		}
	case e.due():
		e.refresh(false)
	case e.learned >= e.looked+e.changeSamples()*lookSpacing:
		if e.looked = e.learned; e.live.noise.checkChange() {
			e.refresh(true)
		}
	}
}

// refresh solves the running sums and publishes the result.
func (e *Engine) refresh(changed bool) {
	s, n := &e.live, &e.live.noise
	e.age += e.learned
	e.seen += e.learned
	if changed || n.checkChange() {
		e.age = n.robust.weight
		e.unrest++
		e.replay.clear()
	}
	n.mark()
	if e.learned > 0 {
		e.solve()
	}
	e.choose()
	n.judge.setGamma()
	n.aim()

	keep := math.Exp(-e.learned / e.memory)
	n.fade(keep, e.memory)
	n.forgetRecord(math.Exp((n.judge.settled - n.judge.count) / e.memory))
	s.means.fadePoints(keep)
	e.calibrator.solve(e.live.noise.heavyTails())
	e.calibrator.fade(keep)
	e.unrest *= math.Exp(-e.learned / unrestMemory)
	e.learned, e.judged, e.looked, e.flattered = 0, 0, 0, e.tracked
	clear(e.offset)
	if !s.sound() {
		e.abandon()
		return
	}
	e.publish()
}

// solve fits the precisions, the means and the pivot to the running sums.
func (e *Engine) solve() {
	s := &e.live
	s.noise.solve(0)
	if onlyNoise := e.choice.Means == CodebookMeans && s.means.driftWeight == 0; !onlyNoise {
		s.means.checkDrift(s.noise.metric())
		s.means.solve(s.noise.metric())
	}
	e.movePivot()
}

// movePivot follows the receiver's own offset, which does not turn with the
// carrier. Most receivers have none, so the estimate counts only as far as it
// stands out from its own noise.
func (e *Engine) movePivot() {
	s, step := &e.live, e.vector[0]
	samples := min(e.seen, max(e.memory, e.learned))
	subtract(step, s.pivot, e.bias)
	linalg.AddScaled(e.bias, e.learned/samples, step)
	linalg.AddScaled(e.bias, 1/samples, e.offset)
	rotate(step, e.bias, reciprocal(s.gain))
	energy := samples * quadratic(s.noise.metric(), step) / max(s.means.level.value, 1)
	copy(s.pivot, e.bias)
	linalg.Scale(s.pivot, evidence(energy, chanceLevel(float64(e.dim), offsetDeviations)))
}

// choose picks the precision. Pilots score one while it is fresh; if the noise
// keeps changing it will lag in the payload, or be stale if decisions are too
// poor to follow, and must beat the identity by far.
func (e *Engine) choose() {
	n := &e.live.noise
	n.choose()
	handicap := staleHandicap
	if e.reliable() {
		handicap = laggingHandicap
	}
	if own := n.judge.errors[n.chosen]; e.restless() && n.judge.errors[whiteCandidate] < handicap*own+restlessDeviations*math.Sqrt(own+1) {
		n.chosen = whiteCandidate
	}
}

// abandon starts from nothing, but keeps the counters. Only arithmetic that has
// left its range calls for it.
func (e *Engine) abandon() {
	counters := e.Counters
	e.Reset()
	e.Counters = counters
	e.Restarts++
}

// learnNoise takes a residual into the scatters.
func (e *Engine) learnNoise(x *sample) {
	e.live.noise.add(x.residual, x.energy, x.weight)
	e.learned++
}

// learnMean takes a sample into the sums for the means and the pivot.
func (e *Engine) learnMean(x *sample, point []float32) {
	s, weight := &e.live, e.meanWeight(x.q)
	if turn := s.gain * complex(weight, 0); e.dim == 2 {
		turn *= complex(x.residual[0], x.residual[1])
		e.offset[0] += real(turn)
		e.offset[1] += imag(turn)
	} else {
		rotate(e.vector[0], x.residual, turn)
		linalg.AddScaled(e.offset, 1, e.vector[0])
	}
	switch x.label {
	case e.silentLabel():
		return
	case e.pointLabel():
		s.means.addDrift(e.basis.at(point), x.residual, weight)
	default:
		s.means.addDrift(e.basis.of(x.label), x.residual, weight)
	}
	s.addMean(x, point, e.codewordKeep)
}

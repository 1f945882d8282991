package mixture

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// The signs are looked at every lookPeriod pilots, and a change sought every changePeriod.
	lookPeriod, changePeriod = 64, 256
	// A ring of under youngRing is looked at every minResiduals, and as a block is: its contests
	// cost little, and the pilots may be about to end.
	minResiduals, youngRing = 32, 128

	// Each contest doubles the pilots until the next, up to maxWait. A change of the noise starts
	// that again.
	maxWait = 1 << 15

	// grainGrowth lets the least step between samples be forgotten, at each look.
	grainGrowth = 1.05
)

func (l *Learner) restart(changed bool) {
	l.ring.len, l.ring.next, l.contest.judged, l.contest.finalist = 0, 0, 0, 0
	l.repeats.forget()
	l.signs, l.ellipses, l.pace, l.recent, l.before = signs{}, ellipses{}, pace{}, moments{}, moments{}
	l.unseen, l.waited, l.wait, l.changed = 0, 0, minResiduals, changed
}

// Doubt says that the noise may have changed. The mixture in use stays until another beats it.
// A ring that has not filled since the last change stays too: noise that keeps changing needs a
// form which describes all of it, such as a ring for a neighbour on a carrier of its own.
func (l *Learner) Doubt() {
	if l.recent, l.before = (moments{}), (moments{}); l.ring.len == ringSize || !l.changed {
		l.restart(true)
	}
}

// Rescale divides all residuals so far by size, which need not be near 1.
func (l *Learner) Rescale(size float64) {
	for i, v := range l.ring.residuals {
		l.ring.residuals[i] = float32(dense.Clamp(float64(v)/size, -link.Absurd, link.Absurd))
	}
	l.signs.e, l.signs.qe = l.signs.e/(size*size), l.signs.qe/(size*size)
	l.pace.energy.shift(-2 * math.Log2(size))
	l.pace.energyThen.shift(-2 * math.Log2(size))
	if !l.Active() { // then they are of the energy
		l.recent, l.before = moments{}, moments{}
	}
	if c := &l.contest; c.judged > 0 {
		gain := float64(c.judged*l.g.Dim) * math.Log(size)
		c.merit, c.light = c.merit+gain, c.light+gain
		l.dropTrial() // which begins again
		c.best.Turn(complex(1/size, 0))
		linalg.Scale(c.plain, 1/(size*size))
		linalg.Scale(c.core, 1/(size*size))
		linalg.Scale(c.metric, size*size)
	}
	l.Solve(size)
}

// NoteGrain takes a step between samples, in the model's frame.
func (l *Learner) NoteGrain(grain float64) { l.grain = min(l.grain, grain) }

// Note keeps a pilot for the contests. One in a fade, or given again, says nothing of the noise's form.
func (l *Learner) Note(x *link.Sample) {
	c := &l.contest
	held := c.judged > 0 && l.ring.len == ringSize // the contest's residuals must stay
	if x.Faded || held && !c.slow || l.repeats.seen(x.Key) {
		return
	}
	if !held {
		l.ring.push(x)
	}
	if c.judged > 0 {
		c.owed = max(c.owed-termsAPilot, -lookPeriod*termsAPilot)
	}
	l.signs.add(&l.ellipses, x)
	fit := octaves(x.Energy + absoluteFloor)
	l.pace.energy.add(fit)
	if l.unseen = min(l.unseen+1, math.MaxUint16); l.Active() {
		fit = octaves(l.active.Explain(x.Residual, x.Mean, 1))
	}
	l.recent.add(fit)
}

// Choose holds a whole contest on the pilots noted, if they call for one.
func (l *Learner) Choose() {
	if !l.calledBy(blockDeviations) {
		return
	}
	l.pace.hear(float64(l.unseen))
	l.answer(l.calledBy(streamDeviations))
	for l.open(false); l.contest.next < len(menu); {
		l.try()
	}
	l.close(false)
	l.unseen, l.recent, l.wait = 0, moments{}, float64(l.ring.len)
}

func (l *Learner) strength() float64 { return l.signs.strength(&l.ellipses, float64(l.g.Dim)) }

// calledBy reports whether a contest is worth holding, when a sign needs so many deviations.
func (l *Learner) calledBy(deviations float64) bool {
	return l.ring.len >= minResiduals &&
		(l.Active() || l.strength() > deviations || l.signs.weak(deviations) && l.fitShaping(l.ring.len) > 0)
}

// Due reports whether Review has anything to do.
func (l *Learner) Due() bool {
	c := &l.contest
	return l.unseen >= lookPeriod || l.unseen >= minResiduals && l.ring.len < youngRing || c.judged > 0 && (!c.slow || c.owed <= 0) || l.behind == behindLimit
}

// Review looks at the pilots noted, or goes on with a contest. It reports whether another density
// has taken over.
func (l *Learner) Review() (switched bool) {
	c := &l.contest
	if l.behind == behindLimit {
		l.active.Form, l.behind, c.judged = density.None, 0, 0
		l.Doubt()
		return true
	}
	switch {
	case c.judged == 0 || c.slow && l.unseen >= lookPeriod:
		l.look()
		return false
	case !c.slow:
		l.hurry()
	case c.next < len(menu): // closing is a slice of its own
		l.creep()
		return false
	}
	if c.next < len(menu) {
		return false
	}
	first := !l.Active()
	if !l.close(true) {
		return false
	}
	if l.recent, l.before, l.behind = (moments{}), (moments{}), 0; first && l.active.model().offset() {
		// The loops are about to settle, and the residuals so far are blurred by their errors.
		wait, changed := l.wait, l.changed
		l.restart(changed)
		l.wait, l.age = wait, 0
	}
	return true
}

func (l *Learner) look() {
	l.pace.hear(float64(l.unseen))
	l.waited, l.unseen, l.grain = l.waited+float64(l.unseen), 0, min(l.grain*grainGrowth, link.Absurd)
	if l.recent.count >= changePeriod {
		if l.recent.differs(&l.before, changeDeviations) {
			l.Doubt()
			return
		}
		l.before.merge(1-changePeriod/float64(ringSize), &l.recent)
		l.recent = moments{}
	}
	c := &l.contest
	if (c.judged > 0 || c.finalist != 0) && l.crept() { // a review gives way to an urgent contest, on fresh pilots
		c.judged, c.finalist, l.waited = 0, 0, l.wait-ringSize
	}
	if c.judged == 0 && l.waited >= l.wait {
		u := slowly
		if c.finalist == 0 {
			u = l.urgency()
		}
		if u != notYet {
			l.waited, l.wait = 0, min(2*l.wait, maxWait)
			l.answer(l.ring.len > youngRing)
			l.open(u == slowly)
		}
	}
	keep := min(1, ringSize/l.signs.count)
	l.signs.fade(keep)
	l.pace.energy.merge(keep, &moments{})
	l.ellipses = ellipses{dense.Times(l.ellipses.means, keep), dense.Times(l.ellipses.noise, keep)}
}

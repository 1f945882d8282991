// Package mixture learns noise that no one precision describes. A ring holds the latest pilots'
// residuals. When cheap statistics of them are beyond a Gaussian's, a contest fits each model of
// a menu to the ring by EM and takes the best, if it beats the Gaussian. Running sums then keep
// that one up, from pilots and decisions alike.
package mixture

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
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

	// Offsets are worse than none once the neighbour has moved. They are given up when a CUSUM of
	// the nats by which a Gaussian predicts better comes to behindLimit.
	behindLimit = 40

	// New offsets sharpen as the loops settle, so they forget within this share of their age.
	youngShare = 0.3

	// maxVariance is far beyond what any samples teach, at unit signal power.
	maxVariance = 1e30

	// grainGrowth lets the least step between samples be forgotten, at each look.
	grainGrowth = 1.05
)

// Metrics gives the present robust precision, in which residuals are measured.
type Metrics interface{ Metric() []float64 }

// A Learner holds the mixture in use, if there is one, and all that may replace it.
type Learner struct {
	g     *link.Geometry
	room  int
	means []float64
	noise Metrics

	active           fit
	fisher           density.Fisher
	ring             ring
	age              float64 // the weight that offsets have been taught
	behind, plainTop float64 // see behindLimit; ln of the Gaussian's peak
	grain            float64 // the least step seen between samples, in the model's frame

	repeats        repeats
	signs          signs
	recent, before moments
	unseen         int     // pilots since the last look
	waited, wait   float64 // those since the last contest, and until the next
	changed        bool    // the ring began at a change
	contest        contest

	// Scratch.
	trial                    fit
	residual, origin, priors []float64
	tally                    []uint16
}

// Layout gives l its memory, for so many components. It reads the means from the given table.
func (l *Learner) Layout(st *store.Store, g *link.Geometry, room int, means []float64, noise Metrics) {
	l.g, l.room, l.means, l.noise = g, room, means, noise
	l.active.layout(st, g, room, "mixture")
	st.Float("behind", &l.behind)
	st.Float("age", &l.age)
	st.Float("grain", &l.grain)
	store.Struct(st, "signs", &l.signs)
	store.Struct(st, "recent", &l.recent)
	store.Struct(st, "before", &l.before)
	st.Int("unseen", &l.unseen, math.MaxUint16)
	st.Float("waited", &l.waited)
	st.Float("wait", &l.wait)
	st.Bool("changed", &l.changed)
	l.repeats.layout(st)
	l.ring.layout(st, g)
	l.contest.layout(st, l)
	l.trial.layout(st, g, room, "")
	l.fisher.Layout(st, g.Dim)
	l.priors, l.tally = store.Make[float64](st, g.M), store.Make[uint16](st, g.M)
	l.residual, l.origin = store.Make[float64](st, g.Dim), store.Make[float64](st, g.Dim)
}

// leastVariance keeps a component wider than a converter's step, on which it would collapse.
func (l *Learner) leastVariance() float64 { return l.grain*l.grain/4 + absoluteFloor }

// Start forgets everything.
func (l *Learner) Start() {
	l.active.Form, l.grain, l.behind, l.age = density.None, link.Absurd, 0, link.Absurd
	l.restart(false)
}

func (l *Learner) restart(changed bool) {
	l.ring.len, l.ring.next, l.contest.judged = 0, 0, 0
	l.repeats.forget()
	l.signs, l.recent, l.before = signs{}, moments{}, moments{}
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

// Active reports whether there is a mixture in use.
func (l *Learner) Active() bool { return l != nil && l.active.Form != density.None }

// Density returns the mixture in use.
func (l *Learner) Density() *density.Density { return &l.active.Density }

// Fisher returns what one of its samples says.
func (l *Learner) Fisher() *density.Fisher { return &l.fisher }

// Fitted returns how many samples' worth of freedom it has used up.
func (l *Learner) Fitted() float64 { return l.active.model().parameters(l.g.Dim) / float64(l.g.Dim) }

// Offset reports whether its components have means of their own.
func (l *Learner) Offset() bool { return l.active.model().offset() }

// White reports whether its components are round.
func (l *Learner) White() bool { return l.active.model().spread == white }

// NoteGrain takes a step between samples, in the model's frame.
func (l *Learner) NoteGrain(grain float64) { l.grain = min(l.grain, grain) }

// Note keeps a pilot for the contests. One in a fade, or given again, says nothing of the noise's form.
func (l *Learner) Note(x *link.Sample) {
	if x.Faded || l.contest.judged > 0 && l.ring.len == ringSize || l.repeats.seen(x.Key) {
		return
	}
	l.ring.push(x)
	l.signs.add(x)
	fit := x.Energy + absoluteFloor
	if l.unseen = min(l.unseen+1, math.MaxUint16); l.Active() {
		fit = l.active.Explain(x.Residual, x.Mean, 1)
	}
	l.recent.add(octaves(fit))
}

// Explain shares a sample out among the components in use.
func (l *Learner) Explain(x *link.Sample) { l.active.Explain(x.Residual, x.Mean, x.Level) }

// Add explains a sample, and learns from it.
func (l *Learner) Add(x *link.Sample) {
	f := &l.active
	if f.model().offset() {
		behind := l.plainTop - x.Q/2 - f.Top() - math.Log(f.Explain(x.Residual, x.Mean, 1))
		l.behind = dense.Clamp(l.behind+x.Weight*behind, 0, behindLimit)
	}
	l.Explain(x)
	f.add(x.Residual, x.Mean, x.Weight)
	l.age = min(l.age+x.Weight, link.Absurd)
}

// Clean makes the sample that was last explained one of Gaussian noise; see density.Fisher.
func (l *Learner) Clean(x *link.Sample) { l.fisher.Clean(x, &l.active.Density) }

// Choose holds a whole contest on the pilots noted, if they call for one.
func (l *Learner) Choose() {
	if !l.calledBy(blockDeviations) {
		return
	}
	for l.open(); l.contest.next < len(menu); {
		l.try()
	}
	l.close(false)
	l.unseen, l.recent, l.wait = 0, moments{}, float64(l.ring.len)
}

// calledBy reports whether a contest is worth holding, when a sign needs so many deviations.
func (l *Learner) calledBy(deviations float64) bool {
	return l.ring.len >= minResiduals &&
		(l.Active() || l.signs.shown(float64(l.g.Dim), deviations) || l.signs.weak(deviations) && l.fitShaping(l.ring.len) > 0)
}

// Due reports whether Review has anything to do.
func (l *Learner) Due() bool {
	return l.unseen >= lookPeriod || l.unseen >= minResiduals && l.ring.len < youngRing || l.contest.judged > 0 || l.behind == behindLimit
}

// Review looks at the pilots noted, or goes on with a contest by about one model on a full ring,
// so that no call takes long. It reports whether another density has taken over.
func (l *Learner) Review() (switched bool) {
	c := &l.contest
	if l.behind == behindLimit {
		l.active.Form, l.behind, c.judged = density.None, 0, 0
		l.Doubt()
		return true
	}
	if c.judged == 0 {
		l.look()
		return false
	}
	for work := 0; work < ringSize && c.next < len(menu); work += c.judged {
		l.try()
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
	l.waited, l.unseen, l.grain = l.waited+float64(l.unseen), 0, min(l.grain*grainGrowth, link.Absurd)
	if l.recent.count >= changePeriod {
		if l.recent.differs(&l.before) {
			l.Doubt()
			return
		}
		l.before.merge(1-changePeriod/float64(ringSize), &l.recent)
		l.recent = moments{}
	}
	deviations := streamDeviations
	if l.ring.len <= youngRing {
		deviations = blockDeviations
	}
	if l.waited >= l.wait && l.calledBy(deviations) {
		l.waited, l.wait = 0, min(2*l.wait, maxWait)
		l.open()
	}
	l.signs.fade(min(1, ringSize/l.signs.count))
}

// Solve brings the mixture in use up to date with its sums, whose residuals it first divides by size.
func (l *Learner) Solve(size float64) {
	if l.grain /= size; !l.Active() {
		return
	}
	l.active.rescale(size)
	if l.active.Prepare(l.means) && l.active.weight() >= 1 {
		l.active.maximise(l.leastVariance(), false)
	}
	l.prepare()
}

// prepare derives what the mixture in use needs, and gives up one that is no density.
func (l *Learner) prepare() (ok bool) {
	dim, root := l.g.Dim, l.trial.matrix
	copy(root, l.noise.Metric())
	dense.Factor(root, dim)
	l.plainTop = (dense.LogDeterminant(root, dim) - float64(dim)*math.Log(2*math.Pi)) / 2
	if ok = l.active.Prepare(l.means) && l.fisher.Measure(&l.active.Density); !ok {
		l.active.Form = density.None
	}
	return ok
}

// Fade keeps the given share of the sums.
func (l *Learner) Fade(keep float64) {
	if weight := l.active.weight(); weight > 0 {
		keep = min(keep, (lookPeriod+youngShare*l.age)/weight)
	}
	for i, sum := range l.active.sums {
		if l.active.sums[i] = keep * sum; math.Abs(sum) < dense.Tiny*dense.Tiny*dense.Tiny {
			l.active.sums[i] = 0
		}
	}
}

// Believe takes a saved mixture, whose residuals it divides by size, as if so many samples had
// shown it. It reports whether that is one that l could have learned.
func (l *Learner) Believe(p *density.Parameters, size, samples float64) bool {
	f := &l.active
	f.place = -1
	for place := range menu {
		m := &menu[place] // of those with its form, the most general
		if m.form == p.Form && m.count == p.Count && m.suits(l.g, l.room) && (f.place < 0 || m.parameters(l.g.Dim) > f.model().parameters(l.g.Dim)) {
			f.place = place
		}
	}
	if f.place < 0 || !f.model().offset() && linalg.Dot(p.Offsets, p.Offsets) != 0 {
		f.place = 0
		return false
	}
	f.Set(p)
	if f.Turn(complex(1/size, 0)); !l.prepare() || !(slices.Max(f.Covariances) < maxVariance) {
		return false
	}
	f.believe(samples, l.means)
	l.grain, l.wait = 0, ringSize
	return true
}

// Resume derives what a save leaves out, and reports whether the state is possible.
func (l *Learner) Resume() bool {
	agrees := func(d *density.Parameters, place int) bool {
		return d.Form == menu[place].form && d.Count == menu[place].count && menu[place].suits(l.g, l.room)
	}
	c := &l.contest
	return c.judged <= l.ring.len && (l.ring.len == ringSize || l.ring.next == l.ring.len) && (c.judged == 0 || c.winner < firstPlace || agrees(&c.best, c.winner-firstPlace)) &&
		(!l.Active() || agrees(&l.active.Parameters, l.active.place) && l.prepare())
}

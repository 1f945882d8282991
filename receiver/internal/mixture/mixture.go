// Package mixture learns noise that no one precision describes. A ring holds the latest pilots'
// residuals. When cheap statistics of them are beyond a Gaussian's, a contest fits each model of
// a menu to the ring by EM and takes the best, if it beats the Gaussian. Running sums then keep
// that one up, from pilots and decisions alike.
package mixture

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// maxVariance is far beyond what any samples teach, at unit signal power.
const maxVariance = 1e30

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
	ellipses       ellipses
	recent, before moments
	unseen         int     // pilots since the last look
	waited, wait   float64 // those since the last contest, and until the next
	changed        bool    // the ring began at a change
	contest        contest
	trial          fit // of which only the parameters are state
	pace           pace

	// Scratch.
	residual, origin, priors []float64
	tally                    []uint16
}

// Layout gives l its memory, for so many components. It reads the means from the given table.
func (l *Learner) Layout(st *store.Store, g *link.Geometry, room int, means []float64, noise Metrics) {
	l.g, l.room, l.means, l.noise = g, room, means, noise
	l.active.layout(st, g, room, "mixture")
	st.Int("model", &l.active.place, len(menu)-1)
	st.Attach("sums", l.active.sums, sumsLen(g.Dim, room))
	st.Float("behind", &l.behind)
	st.Float("age", &l.age)
	st.Float("grain", &l.grain)
	store.Struct(st, "signs", &l.signs)
	store.Struct(st, "ellipses", &l.ellipses)
	store.Struct(st, "recent", &l.recent)
	store.Struct(st, "before", &l.before)
	st.Int("unseen", &l.unseen, math.MaxUint16)
	st.Float("waited", &l.waited)
	st.Float("wait", &l.wait)
	st.Bool("changed", &l.changed)
	l.pace.layout(st)
	l.repeats.layout(st)
	l.ring.layout(st, g)
	l.contest.layout(st, l)
	l.trial.layout(st, g, room, "trial")
	l.fisher.Layout(st, g.Dim)
	l.priors, l.tally = store.Make[float64](st, g.M), store.Make[uint16](st, g.M)
	l.residual, l.origin = store.Make[float64](st, g.Dim), store.Make[float64](st, g.Dim)
}

// Scratch lends the memory for a mixture's parameters, until l next learns.
func (l *Learner) Scratch() density.Parameters {
	return density.Parameters{Shares: l.trial.counts, Offsets: l.trial.firsts, Covariances: l.trial.seconds}
}

// leastVariance keeps a component wider than a converter's step, on which it would collapse.
func (l *Learner) leastVariance() float64 { return l.grain*l.grain/4 + absoluteFloor }

// Start forgets everything.
func (l *Learner) Start() {
	l.active.Form, l.grain, l.behind, l.age = density.None, link.Absurd, 0, link.Absurd
	l.restart(false)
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
	if f.place < 0 || !f.model().offset() && linalg.Dot(p.Offsets, p.Offsets) != 0 || len(l.g.Books) > 1 && p.Shaping != 0 {
		f.place = 0
		return false
	}
	f.Set(p)
	if f.Turn(complex(1/size, 0)); !l.prepare() || !(max(slices.Max(f.Covariances), linalg.Dot(f.Offsets, f.Offsets)) < maxVariance) {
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
	return c.judged <= l.ring.len && (l.ring.len == ringSize || l.ring.next == l.ring.len) &&
		(c.judged == 0 || c.winner < firstPlace || agrees(&c.best, c.winner-firstPlace)) &&
		(!l.Active() || agrees(&l.active.Parameters, l.active.place) && l.prepare())
}

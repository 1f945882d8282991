package mixture

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A model's merit is its log-likelihood less parameterCost nats a parameter. Any mixture must
	// beat the best Gaussian by entryCost more, since there are many that could by luck. So must
	// one that bends the boundaries beat one that does not.
	parameterCost, entryCost = 2, 5
)

// A contest compares the menu's models on the ring, one after another.
type contest struct {
	judged int     // residuals; 0 if none is under way
	next   int     // place in the menu
	merit  float64 // of the best so far
	light  float64 // that offsets must beat, as a light tail has it
	winner int     // its place, plus firstPlace
	best   density.Parameters

	slices int     // that the next model has had
	last   float64 // its merit at the last of them

	// A slow contest works off what it owes, in terms, before each slice. Its residuals are old by
	// the end, so its winner must win again, alone, on fresh ones.
	slow     bool
	owed     float64
	finalist int // what winner was then; 0 if there is none

	plain, core, metric []float64 // the residuals' covariance, the robust one, and its inverse
}

// The winners that are not from the menu.
const (
	noMixture = iota
	incumbent
	firstPlace
)

func (c *contest) layout(st *store.Store, l *Learner) {
	c.best.Layout(st, l.g.Dim, l.room, "contest")
	c.plain = st.Floats("plain", l.g.Dim*l.g.Dim)
	c.core, c.metric = st.Floats("core", l.g.Dim*l.g.Dim), st.Floats("metric", l.g.Dim*l.g.Dim)
	st.Int("judged", &c.judged, ringSize)
	st.Int("next", &c.next, len(menu))
	st.Float("merit", &c.merit)
	st.Float("light tail", &c.light)
	st.Int("winner", &c.winner, firstPlace+len(menu)-1)
	st.Int("slices", &c.slices, maxSlices)
	st.Float("last merit", &c.last)
	st.Bool("slow", &c.slow)
	st.Float("owed", &c.owed)
	st.Int("finalist", &c.finalist, firstPlace+len(menu)-1)
}

// bar returns the merit that a model must beat.
func (c *contest) bar(m *model) float64 {
	bar := c.merit
	if c.winner >= firstPlace && c.best.Form <= density.Scales && m.form > density.Scales {
		bar += entryCost
	}
	if m.offset() {
		bar = max(bar, c.light)
	}
	return bar
}

// open begins a contest with the Gaussians and the mixture in use.
func (l *Learner) open(slow bool) {
	c := &l.contest
	defer l.dropTrial()
	c.judged, c.next, c.winner, c.slow = l.ring.len, 0, noMixture, slow
	c.merit, c.owed = l.gaussian(0, c.judged)+entryCost, l.pass(2*coreRounds*readTerms+l.active.model().terms())
	if c.finalist >= firstPlace { // it is not one of many now
		c.next, c.merit = c.finalist-firstPlace, c.merit-entryCost
	}
	if c.light = c.merit + lightGain*float64(c.judged); !l.near() {
		c.next = len(menu)
		return
	}
	if l.findCore(); l.fitShaping(c.judged) > 0 { // which any mixture gains, and the nearest-neighbour rule cannot
		c.merit = -math.MaxFloat32
	}
	if !l.Active() {
		return
	}
	// It was fitted to more than these residuals, and so owes less of its fit to them.
	f := &l.trial
	f.Set(&l.active.Parameters)
	f.Prepare(l.means)
	share := min(1, float64(c.judged)/l.active.weight())
	merit := l.expect(0, c.judged) - share*parameterCost*l.active.model().parameters(l.g.Dim) + (1-share)*entryCost
	if merit > c.merit {
		c.merit, c.winner = merit, incumbent
	}
}

// close ends the contest, and reports whether another density has taken over. The pilots
// of a stream may straddle a change.
func (l *Learner) close(stream bool) (switched bool) {
	c, f := &l.contest, &l.trial
	defer func() {
		c.judged = 0
		l.dropTrial()
	}()
	if c.slow && c.finalist == 0 && c.winner >= firstPlace {
		c.finalist, l.waited = c.winner, l.wait-ringSize
		return false
	}
	c.finalist = 0
	if c.winner == incumbent {
		l.active.Shaping = l.fitShaping(c.judged)
		return false
	}
	if f.Set(&c.best); c.winner == noMixture || !f.Prepare(l.means) {
		switched = l.Active()
		l.active.Form = density.None
		return switched
	}
	f.place, f.Shaping = c.winner-firstPlace, l.fitShaping(c.judged)
	if stream && f.Shaping == 0 && !l.steady() {
		return false
	}
	l.expect(0, c.judged)
	l.active.place = f.place
	l.active.Set(&f.Parameters)
	copy(l.active.sums, f.sums)
	l.prepare()
	return true
}

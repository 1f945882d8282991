package mixture

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
)

const (
	// EM stops after maxSteps, or when a step gains under settled nats. From the third on it is
	// given up if hope times its last gain would not make it the best.
	maxSteps, settled, hope = 25, 0.05, 12
	// Free covariances first take bareSteps with no floor, which would keep a rare kind of
	// interference from ever getting a component.
	bareSteps = 5

	// Work is counted in terms: one residual against one component. Reading a residual takes
	// readTerms more, and a step of a model's start about seedTerms for each that it looks at.
	// Noise that depends on the codeword takes ownTerms more.
	readTerms, seedTerms, ownTerms = 2, 16, 24

	// maxSlices is the most that a model can take.
	maxSlices = density.MaxCount + 1 + bareSteps + maxSteps + 1
)

// try fits the next model of the menu, or what is left of that.
func (l *Learner) try() {
	for place := l.contest.next; l.contest.next == place; {
		l.slice()
	}
}

// slice takes the next model of the menu one step further, in its start or in EM, and returns
// the work that this took. Only the trial's parameters carry over to the next.
func (l *Learner) slice() (terms float64) {
	c, f, m := &l.contest, &l.trial, &menu[l.contest.next]
	if !l.enters(m) {
		l.endTrial()
		return 0
	}
	f.place = c.next
	going := true
	if c.slices < m.seeds() {
		l.start(c.slices)
		c.last, terms = -math.MaxFloat32, seedTerms*seedRun
	} else {
		going, terms = l.improve(c.slices-m.seeds()), l.pass(m.terms())
	}
	if c.slices++; !going || !f.Finite() {
		l.endTrial()
	}
	return terms
}

// terms returns those of one residual.
func (m *model) terms() int {
	if m.form == density.Codeword {
		return m.count + ownTerms
	}
	return m.count
}

// pass returns the terms in an E step of so many for each residual.
func (l *Learner) pass(terms int) float64 {
	return float64(l.contest.judged * (readTerms + terms))
}

// endTrial goes on to the next model.
func (l *Learner) endTrial() {
	c := &l.contest
	if c.next++; c.finalist != 0 {
		c.next = len(menu)
	}
	l.dropTrial()
}

// dropTrial leaves nothing of a fit, which may have diverged, in the state.
func (l *Learner) dropTrial() {
	l.contest.slices, l.contest.last = 0, 0
	l.trial.Set(&density.Parameters{})
}

// improve makes a step of EM after so many, and reports whether another is worth making. If not,
// the trial has been judged.
func (l *Learner) improve(steps int) (going bool) {
	c, f, m := &l.contest, &l.trial, l.trial.model()
	flat := f.LogFlat
	if m.spread == circular || m.spread == free {
		if steps -= bareSteps; steps < 0 {
			f.LogFlat = -math.MaxFloat32
		}
	}
	prepared := f.Form == m.form && f.Count == m.count && f.Prepare(l.means)
	if f.LogFlat = flat; !prepared {
		return false
	}
	merit, bar := l.expect(0, c.judged)-parameterCost*m.parameters(l.g.Dim), c.bar(m)
	if gain := merit - c.last; steps < maxSteps && (steps <= 0 || gain >= settled) && (steps < 3 || merit+hope*gain >= bar) {
		f.maximise(l.leastVariance(), true)
		c.last = dense.Clamp(merit, -math.MaxFloat32, math.MaxFloat32)
		return true
	}
	switch {
	case !(merit > bar):
	case m.spread == tiedShape && !l.separate():
		c.light = merit
	case m.form == density.Neighbour && m.spread == polar && !l.separate(): // it is a ring
	default:
		c.merit, c.winner = merit, firstPlace+f.place
		c.best.Set(&f.Parameters)
	}
	return false
}

package equalize

import (
	"cmp"
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// A column within nearLag of one that is in costs tapCost times what it earns by chance. Any other
	// costs lonelyCost nats more, and ln of the number of columns: it is the best of that many.
	tapCost, nearLag, lonelyCost = 2.2, 2, 1.5

	// A signal must earn signalCost nats beyond its columns' costs, and echoes echoCost.
	signalCost, echoCost = 14, 8
	// A richer structure must also lower the squared error by this share.
	richerGain = 0.025

	// The trellis takes in symbols until the later ones hold under tailShare of the energy.
	// Beyond cheapBranches that is dearShare, if a filter has brought the energy forward.
	tailShare, cheapBranches, dearShare = 0.015, 256, 0.08
	// It is not needed if half the spacing is safeDeviations of the noise.
	safeDeviations = 7

	// Earlier pilots must leave this share of a pilot's variance.
	unforeseen = 0.7
)

// choose finds the columns that a survey of so many rows supports, which it leaves in the
// regression. It returns the cheapest structure that is as good as any, if there is a signal.
func (l *learner) choose(survey sums, rows float64) (s Structure, found bool) {
	r, size := &l.regression, len(l.columns)
	r.start(survey, size, size-1)
	r.include(0)
	reach, blind := l.reach(rows)
	r.start(survey, size, size-1)

	var errors [DFE + 1]float64
	last := min(cmp.Or(l.e.Structure, DFE), DFE)
	for s := range last + 1 {
		l.fit(s, rows, reach)
		errors[s] = r.expected(rows)
	}
	nats := func(from, to float64) float64 { return rows * l.e.parts() / 2 * math.Log(from/to) }
	found = nats(blind, errors[last]) > signalCost+float64(r.count)
	for s = last; l.e.Structure == None && s > None; s-- {
		simpler := errors[s-1]
		if simpler > errors[last]*(1+richerGain) && nats(simpler, errors[last]) > echoCost {
			break
		}
	}
	if found && s == DFE && l.worthATrellis(errors[s]) && l.fitDirect(survey, rows, reach) {
		return s, found
	}
	r.start(survey, size, size-1) // dropping columns need not lead back to the same fit
	for richer := range s + 1 {
		l.fit(richer, rows, reach)
	}
	return s, found
}

// reach returns how many symbols a fit may span, and the symbol's variance given those. Pilots that repeat
// foretell one another from there on, as the payload does not.
func (l *learner) reach(rows float64) (reach int, left float64) {
	r := &l.regression
	variance := r.expected(rows)
	left = variance
	for k, c := range l.columns[:r.target] {
		if c.source == earlier {
			if r.include(k); r.expected(rows) < unforeseen*variance {
				return int(c.lag) - 1, left
			}
			left = min(left, r.expected(rows))
		}
	}
	return math.MaxInt16, left
}

// fit goes on to the best columns of a structure, none of which spans more than reach symbols.
func (l *learner) fit(s Structure, rows float64, reach int) {
	r := &l.regression
	for k, c := range l.columns {
		if s == None && c.lag == 0 && c.source != mirrored { // DC and the symbol's own samples hide each other
			r.include(k)
		}
	}
	l.stepwise(rows, func(_ int, c column) bool {
		distance := int(max(c.lag, -c.lag))
		return (s > None || c.lag == 0) && (s == DFE || c.source != earlier) && distance <= reach && (!c.sample() || 2*distance <= reach)
	})
}

// lonelyCost returns what a column with none beside it costs more, in units of what it earns by chance.
func (l *learner) lonelyCost() float64 {
	return (lonelyCost + math.Log(float64(len(l.columns)))) * 2 / l.e.parts()
}

// stepwise goes on with the regression, by the columns that are allowed.
func (l *learner) stepwise(rows float64, allowed func(k int, c column) bool) {
	r, lonely := &l.regression, tapCost+l.lonelyCost()
	r.stepwise(rows, tapCost, func(k int) float64 {
		c := l.columns[k]
		if !allowed(k, c) {
			return math.Inf(1)
		}
		for other, o := range l.columns {
			if (r.chosen[other] || other == r.target && c.source == earlier) && o.source == c.source && max(o.lag-c.lag, c.lag-o.lag) <= nearLag {
				return tapCost
			}
		}
		return lonely
	})
}

// worthATrellis reports whether a DFE with this squared error may err, or a trellis was asked for.
func (l *learner) worthATrellis(squaredError float64) bool {
	e := l.e
	return e.Structure == MLSE || e.spacing/4 < safeDeviations*safeDeviations*squaredError/e.parts()
}

// memoryFor returns how many earlier symbols the trellis should hold, for a fit with this squared error.
func (l *learner) memoryFor(squaredError float64) (memory int) {
	e, r, tail := l.e, &l.e.rule, 0.0
	for _, tap := range r.feedback {
		tail += dense.Power(tap)
	}
	if !r.direct() && !l.worthATrellis(squaredError) {
		return 0
	}
	head, branches := dense.Power(r.aim), e.M
	for ; memory < e.maxMemory; memory++ {
		share := tailShare
		if branches *= e.M; branches > cheapBranches && !r.direct() {
			share = dearShare
		}
		if !(tail > share*head || memory == 0 && tail > 0 && e.Structure == MLSE) {
			break
		}
		head, tail = head+dense.Power(r.feedback[memory]), tail-dense.Power(r.feedback[memory])
	}
	return memory
}

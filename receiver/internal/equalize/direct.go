package equalize

import (
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// A channel that fits in the trellis needs no shortening. The first sample that a symbol reaches is
// then fitted to the symbols, and to earlier samples if its noise is not white. That is the exact
// likelihood, with the fewest taps, and no filter mixes what a non-linearity has bent.

const (
	// directTail is the share of the energy that such a channel may have beyond the trellis.
	directTail = 0.03
	// A symbol reaches a sample if it makes up faintShare of the noise there. A fainter one is
	// not worth the states.
	faintShare = 0.015
	// An earlier sample must take whiteningShare off the error. Less may be a non-linearity, which
	// it would spread over more symbols than the patterns hold.
	whiteningShare = 0.05
)

// onset returns the column of the first sample that a symbol reaches, or −1 if a trellis cannot
// start from there.
func (l *learner) onset(survey sums, rows float64, reach int) (first int) {
	e, r := l.e, &l.regression
	if e.maxMemory == 0 || Channels(e.Dim, e.IQ && !e.line) != 1 {
		return -1
	}
	r.start(survey, len(l.columns), len(l.columns)-1)
	for k, c := range l.columns[:r.target] {
		if !c.sample() && int(c.lag) <= min(reach, int(rows)/4) {
			r.include(k)
		}
	}
	for k, c := range l.columns {
		own := c.sample() && c.source != mirrored && c.lag <= 0 && 2*int(-c.lag) <= reach && r.free(k)
		if own && r.worth(k) > faintShare && (rows-float64(r.count))*r.worth(k) > l.lonelyCost() {
			if int(-c.lag) > e.maxMemory {
				return -1
			}
			return k
		}
	}
	return -1
}

// fitDirect leaves the direct fit in the regression, and reports whether the trellis can hold it.
func (l *learner) fitDirect(survey sums, rows float64, reach int) bool {
	r, target := &l.regression, l.onset(survey, rows, reach)
	if target < 0 {
		return false
	}
	own := len(l.columns) - 1
	r.start(survey, len(l.columns), target)
	for k, c := range l.columns {
		if c.source < single || c.source == earlier && int(c.lag) <= min(l.e.maxMemory, reach) {
			r.include(k)
		}
	}
	onset := l.columns[target].lag
	l.stepwise(rows, func(k int, c column) bool {
		whitens := c.lag == onset || r.worth(k) > whiteningShare
		return c.source == earlier && int(c.lag) <= reach || c.sample() && c.lag <= onset && 2*int(-c.lag) <= reach && whitens
	})
	var head, tail float64
	for k, c := range l.columns {
		if energy := dense.Power(r.coefficient(k)); c.source == earlier && int(c.lag) <= l.e.maxMemory {
			head += energy
		} else if c.source == earlier {
			tail += energy
		}
	}
	return r.chosen[own] && tail < directTail*head
}

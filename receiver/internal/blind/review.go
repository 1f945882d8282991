package blind

import (
	"math"
	"math/cmplx"
)

const (
	// Windows double from the shortest to the longest. A longer one finds a weaker signal, and
	// costs memory. Each is searched whenever half of it is new.
	shortestWindow, longestWindow = 16, 4096
	// A sound lock is checked against the longest once in auditPeriod symbols, in case it is a false one.
	auditPeriod = 8 * longestWindow
	// A lock falters in a window that gives it less than this share of its usual evidence.
	faltering = 0.5

	// A find starts at its evidence, less findDoubt: most are chance.
	findDoubt = 4
	// A fit near the carrier in use must have heldShare times its evidence, since hindsight always
	// does a little better than a loop.
	heldShare = 1.2
)

// Review ends a tick, if Take has completed one. It reports whether another carrier has taken over
// from that with the model's gain and frequency. Of a frequency's aliases it takes the one nearest to home.
func (w *Watch) Review(gain complex128, frequency, home float64) (found Find, ok bool) {
	if w.clock%tick != 0 {
		return found, false
	}
	w.settle()
	w.advance()
	b := &w.books[w.tallied]
	w.window.shape = &b.shape
	for n := shortestWindow; n <= w.history.held && w.clock%(n/2) == 0; n *= 2 {
		// A lock is tried against each window as it grows that old, and then only when it falters.
		trusted := w.state == Locked && w.age/n != 1 && (n < longestWindow || w.clock != 0)
		if trusted && w.odds > uneasyOdds {
			continue
		}
		held := max(w.history.fill(&w.window, n, w.tallied), 0)
		if _, usual := b.usual.best(); w.window.sparse() || trusted && held > faltering*usual*w.window.count {
			continue
		}
		f, fitted := w.window.search(home)
		if !fitted {
			continue
		}
		rival := w.window.find(&f, gain/b.lean)
		if near := math.Pi / float64(b.line.order); math.Abs(rival.Frequency-frequency) < near && math.Abs(cmplx.Phase(rival.Gain*b.lean/gain)) < near {
			held, w.lead = held*heldShare, max(w.lead, f.lead)
		}
		if f.best()-w.window.cost() > held+w.margin() {
			found, ok = rival, true
			w.adopt(&f)
		}
	}
	return found, ok
}

// margin returns the evidence by which a fit must beat the carrier in use. Finds by chance must
// not displace one that is proven, or that pilots may settle.
func (w *Watch) margin() float64 {
	switch {
	case w.lease > 0:
		return sureOdds + findDoubt
	case w.state == Searching:
		return 0
	case w.state == Locked:
		return max(w.odds, uneasyOdds) + findDoubt
	}
	return max(min(w.odds, w.lead)+findDoubt, 0)
}

// adopt starts on the fit to the window.
func (w *Watch) adopt(f *fit) {
	evidence := f.best() - w.window.cost()
	w.begin(Tentative, min(evidence-findDoubt, sureOdds), f.lead)
	w.books[w.tallied].usual.add(&f.evidence, w.window.count)
	w.history.credit(len(w.window.samples), evidence)
	inverse, step := w.window.rotor(f, 0)
	for i, y := range w.window.samples {
		if w.tone.add(w.window.shape, complex128(y)*inverse); i%tick == tick-1 {
			w.tone.review(w.window.shape)
		}
		inverse *= step
	}
}

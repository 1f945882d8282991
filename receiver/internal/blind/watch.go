// Package blind finds a signal with no pilots, and says whether it is still there. It does not
// follow the carrier: the receiver's own loops do that.
//
// One measure serves throughout, the evidence: the logarithm of the odds that samples lie on the
// codebook and not at just any phase. A search fits level, frequency and phase to windows of the
// latest samples, and a fit takes over when it has more evidence there than the carrier in use.
// Only samples that come after a fit count towards its lock, so no search can flatter noise.
package blind

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// tick is the symbols between two reviews.
	tick = 8

	// Windows double from the shortest to the longest. A longer one finds a weaker signal, and
	// costs memory. Each is searched whenever half of it is new.
	shortestWindow, longestWindow = 16, 4096
	// A sound lock is checked against the longest once in auditPeriod symbols, in case it is a false one.
	auditPeriod = 8 * longestWindow
	// A lock falters in a window that gives it less than this share of its usual evidence.
	faltering = 0.5

	// The log-odds that the carrier is right stay below sureOdds, so that the signal's end soon
	// shows. Below uneasyOdds the search goes on, and at lostOdds the carrier is given up.
	sureOdds, uneasyOdds, lostOdds = 14, 9, -6
	// A find starts at its evidence, less findDoubt: most are chance.
	findDoubt = 4
	// proofNeeded is the evidence that locks. Noise gives it to one find in e^proofNeeded.
	proofNeeded = 20
	// A fit must have lockedMargin more evidence than a carrier that is locked, or that pilots may settle.
	lockedMargin = sureOdds + findDoubt
	// It must also have heldShare times as much, since hindsight always fits a little better than a loop.
	heldShare = 1.2
	// pilotLease is for how many symbols after pilots further ones are expected.
	pilotLease = 1 << 15

	// Each sample pays tollShare of the usual evidence, and at least leastToll. Samples that say
	// nothing, as in silence, then end a lock too.
	tollShare, leastToll = 0.3, 0.002
	// usualMemory is the samples over which the usual evidence is averaged.
	usualMemory = 1024
)

// State is how far a carrier is trusted.
type State int

// The states.
const (
	Searching State = iota // there is none
	Tentative              // one has been fitted, and decides the symbols
	Locked                 // later samples have borne it out
)

// A book is one codebook on the link.
type book struct {
	shape
	usual  average    // the evidence of a sample
	centre complex128 // of the model's means
	lean   complex128 // from them to the shape's points
}

// A Watch holds the state of a blind receiver.
type Watch struct {
	g     *link.Geometry
	books []book

	state   State
	odds    float64 // their logarithm
	proof   float64 // the evidence since the find, as far as it stands above its lowest
	clock   int     // symbols taken, up to auditPeriod
	age     int     // those since the find
	unsure  int     // those since the odds were sure
	lease   int     // see pilotLease
	tallied int     // the codebook that the tally is of
	tally   tally
	tone    tone
	history history

	window window // scratch
}

// Layout gives w its memory.
func (w *Watch) Layout(st *store.Store, g *link.Geometry) {
	st.Part("blind")
	w.g, w.books = g, store.Parts(st, len(g.Books), func(i int, b *book) {
		b.layout(st, g.Books[i].Rows(g.Codebook, g.CodeDim), g.CodeDim, g.IQ)
	})
	st.Int("state", (*int)(&w.state), int(Locked))
	st.Float("odds", &w.odds)
	st.Float("proof", &w.proof)
	st.Int("clock", &w.clock, auditPeriod-1)
	st.Int("age", &w.age, auditPeriod)
	st.Int("unsure", &w.unsure, longestWindow)
	st.Int("lease", &w.lease, pilotLease)
	st.Int("tallied", &w.tallied, len(g.Books)-1)
	store.Struct(st, "tally", &w.tally)
	store.Struct(st, "tone", &w.tone)
	w.history.layout(st, longestWindow, len(g.Books))
	w.window.layout(st, longestWindow)
	usual := st.Floats("usual", len(g.Books)*(rungs+1))
	for i := 0; i < len(g.Books) && usual != nil; i++ {
		w.books[i].usual = dense.Row(usual, i, rungs+1)
	}
}

// Aim takes the model's means, which may have turned and grown away from the codebook.
func (w *Watch) Aim(means []float64) {
	for i, own := range w.g.Books {
		b := &w.books[i]
		var sum, centre, product complex128
		for j, p := range b.points {
			mean := point(dense.Row(means, own.First+j, w.g.Dim))
			sum, centre, product = sum+mean, centre+p, product+mean*cmplx.Conj(p)
		}
		share := 1 / float64(own.Len)
		sum, centre = scale(sum, share), scale(centre, share)
		gain := scale(scale(product, share)-sum*cmplx.Conj(centre), 1/(1-dense.Power(centre)))
		b.centre, b.lean = sum-gain*centre, dense.Reciprocal(gain)
	}
}

// State returns the state.
func (w *Watch) State() State { return w.state }

// Grain is link.Pilots.Grain for the latest samples.
func (w *Watch) Grain() float64 {
	h := &w.history
	n := min(h.place(1)+1, tick)
	p := link.Pilots{Geometry: w.g, Len: n, Samples: h.samples[2*h.place(n):], Stride: 2}
	return p.Grain()
}

// Left returns how many samples Take may have before the next Review.
func (w *Watch) Left() int { return tick - w.clock%tick }

// Take notes n samples of a codebook, with the same vectors in the model's frame.
func (w *Watch) Take(samples, vectors []float32, n, book int) {
	if book != w.tallied {
		w.settle()
		w.tallied = book
	}
	b, dim := &w.books[book], w.g.Dim
	for i := range n {
		if w.history.push(point(samples[i*dim:][:dim]), book); w.state != Searching {
			y := (point(vectors[i*dim:][:dim]) - b.centre) * b.lean
			w.tally.add(&b.shape, y)
			w.tone.add(&b.shape, y)
		}
	}
	w.clock = (w.clock + n) % auditPeriod
}

// Pass notes that n symbols have gone by unseen.
func (w *Watch) Pass(n int) {
	for range min(n, longestWindow) {
		w.history.push(0, -1)
	}
}

// settle turns the tally into odds, by the noise that has suited the link so far.
func (w *Watch) settle() {
	n, b := w.tally.count, &w.books[w.tallied]
	if !(n > 0) {
		return
	}
	var evidence ladder
	w.tally.drain(&evidence)
	rung, usual := b.usual.best()
	net := evidence[rung] - n*max(tollShare*usual, leastToll)
	b.usual.add(&evidence, n)
	w.history.evidence[w.history.place(1)] += float32(evidence[rung])
	w.odds, w.proof = min(w.odds+net, sureOdds), dense.Clamp(w.proof+net, 0, proofNeeded)
}

// Review ends a tick, if Take has completed one. It reports whether another carrier has taken over
// from that with the model's gain. Of a frequency's aliases it takes the one nearest to home.
func (w *Watch) Review(gain complex128, home float64) (found Find, ok bool) {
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
		if f, fitted := w.window.search(home); fitted && f.best()-w.window.cost() > heldShare*held+w.margin() {
			found, ok = w.window.find(&f, gain/b.lean), true
			w.adopt(&f)
		}
	}
	return found, ok
}

// margin returns the evidence by which a fit must beat the carrier in use.
func (w *Watch) margin() float64 {
	switch {
	case w.state == Locked || w.lease > 0:
		return lockedMargin
	case w.state == Searching:
		return 0
	}
	return max(w.odds+findDoubt, 0)
}

// advance is the state machine, but for finds and pilots.
func (w *Watch) advance() {
	w.age, w.unsure, w.lease = min(w.age+tick, auditPeriod), min(w.unsure+tick, longestWindow), max(w.lease-tick, 0)
	if w.state == Searching {
		return
	}
	if w.tone.review(&w.books[w.tallied].shape); w.odds > uneasyOdds {
		w.unsure = 0
	}
	switch {
	case w.odds < lostOdds:
		w.state, w.history.held = Searching, min(w.history.held, w.unsure)
	case w.tone.lasting(), w.state == Tentative && w.tone.heard():
		w.state, w.proof = Tentative, 0
	case w.proof == proofNeeded:
		w.state = Locked
	}
}

// adopt starts on the fit to the window.
func (w *Watch) adopt(f *fit) {
	evidence := f.best() - w.window.cost()
	w.begin(Tentative, min(evidence-findDoubt, sureOdds))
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

func (w *Watch) begin(state State, odds float64) {
	w.state, w.odds, w.proof, w.age, w.tally, w.tone = state, odds, 0, 0, tally{}, tone{}
	for i := range w.books {
		clear(w.books[i].usual)
	}
}

// Expect notes that the link has pilots, and reports whether that is news.
func (w *Watch) Expect() (news bool) {
	news, w.lease = w.lease == 0, pilotLease
	return news
}

// Vouch says that pilots have borne the carrier out.
func (w *Watch) Vouch() {
	if w.state != Locked {
		w.begin(Locked, sureOdds)
		w.history.held = 0
	}
	w.odds, w.tone = sureOdds, tone{}
}

// Drop gives up the carrier, and the samples so far.
func (w *Watch) Drop() {
	w.begin(Searching, 0)
	w.history.held = 0
}

// Present reports whether the carrier is likelier right than wrong, and is modulated.
func (w *Watch) Present() bool {
	return w.state != Searching && w.odds > 0 && (w.state == Locked || !w.tone.heard())
}

// Locked reports whether it is also proven.
func (w *Watch) Locked() bool { return w.state == Locked && w.odds > 0 }

// Clip returns the largest soft bit that the odds allow: if the carrier is wrong, a bit is a guess.
func (w *Watch) Clip() float64 {
	odds := w.odds
	switch {
	case w.state == Searching || w.state == Tentative && w.tone.heard() && !w.books[w.tallied].twoSided():
		odds = lostOdds
	case odds >= sureOdds:
		return math.MaxFloat32
	}
	return math.Log1p(2 * math.Exp(max(odds, lostOdds)))
}

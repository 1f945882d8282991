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

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// tick is the symbols between two reviews.
	tick = 8

	// The log-odds that the carrier is right stay below sureOdds, so that the signal's end soon
	// shows. Below uneasyOdds the search goes on, and at lostOdds the carrier is given up.
	// A lock is given up later, since a weak one takes long to find again, and may come back turned.
	sureOdds, uneasyOdds, lostOdds, lostLockOdds = 14, 9, -6, -20
	// proofNeeded is the evidence that locks. Noise gives it to one find in e^proofNeeded.
	proofNeeded = 20
	// pilotLease is for how many symbols after pilots further ones are expected.
	pilotLease = 1 << 15

	// Each sample pays tollShare of the usual evidence, and at least leastToll. Samples that say
	// nothing, as in silence, then end a lock too.
	tollShare, leastToll = 0.3, 0.002
	// The usual evidence is averaged over the samples that hold usualNats, and at most usualMemory.
	usualNats, usualMemory = 60, 2048
)

// State is how far a carrier is trusted.
type State int

// The states.
const (
	Searching State = iota // there is none
	Tentative              // one has been fitted, and decides the symbols
	Locked                 // later samples have borne it out
)

// A Watch holds the state of a blind receiver.
type Watch struct {
	g     *link.Geometry
	books []book

	state   State
	odds    float64 // their logarithm
	lead    float64 // the most by which a fit has preferred the carrier to its aliases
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
	st.Float("lead", &w.lead)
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
		if w.history.push(dense.Complex(samples[i*dim:][:dim]), book); w.state != Searching {
			y := (dense.Complex(vectors[i*dim:][:dim]) - b.centre) * b.lean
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
	case w.odds < lostOdds && (w.state == Tentative || w.odds < lostLockOdds):
		w.state, w.history.held = Searching, min(w.history.held, w.unsure)
	case w.tone.lasting(), w.state == Tentative && w.tone.heard():
		w.state, w.proof = Tentative, 0
	case w.proof == proofNeeded && w.lead > uneasyOdds:
		w.state = Locked
	}
}

func (w *Watch) begin(state State, odds, lead float64) {
	w.lead = lead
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
		w.begin(Locked, sureOdds, sureOdds)
		w.history.held = 0
	}
	w.odds, w.tone = sureOdds, tone{}
}

// Drop gives up the carrier, and the samples so far.
func (w *Watch) Drop() {
	w.begin(Searching, 0, 0)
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
	case w.state == Tentative && w.lead < odds:
		odds = w.lead
	case odds >= sureOdds:
		return math.MaxFloat32
	}
	return math.Log1p(2 * math.Exp(max(odds, lostOdds)))
}

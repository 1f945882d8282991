package framer

import (
	"slices"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/internal/preamble"
)

const (
	// It takes lostFrames frames and lostPilots pilots in a row to call fixed frames lost. More
	// would warn later; fewer would warn of a short fade.
	lostFrames, lostPilots = 3, 128
	// startPilots replaces lostPilots until the link has once been good, which interference delays.
	startPilots = 2048
	// The pilots' error rate counts as a share of what misplaced ones would have. Below goodLink the
	// link is good, and below weakLink they fit. A receiver can learn a little of any pattern that
	// repeats, so a link that was good and has no lock must stay below wornLink.
	goodLink, wornLink, weakLink = 0.15, 0.35, 0.7
	// untested replaces weakLink until then, where the pilots are too few to show in a test.
	untested = 0.9
	// shown is the mean certainty at which a test sees the pilots. It does not fall with more
	// frames, since a chance likeness of misplaced pilots is the same in each.
	shown = 3.3
)

// A watch notices that fixed frames are no longer where they should be. It costs nothing while the
// receiver decides its pilots well. A weak link's pilots still show in a test of the samples, and a
// jammed link's in the receiver's decisions, so both must fail.
type watch struct {
	test      *preamble.Test // nil if the pilots are too few
	misplaced float64        // the error rate of pilots that have slipped

	frames, pilots int     // since the last verdict
	certainty      float64 // their sum
	good           int     // pilots in a row at which the link was
	wasGood, lost  bool
}

func (w *watch) init(test *preamble.Test, p *pilots) {
	w.test, w.misplaced = test, 1-1/float64(p.book.Len())
	// A pilot that is like the one before it survives a slip.
	if changes := len(slices.Compact(slices.Clone(p.symbols))) - 1; changes > 0 && p.count >= MinPilots {
		w.misplaced = min(w.misplaced, float64(changes)/float64(p.count))
	}
}

// fits reports whether the receiver decides its pilots too well for them to be misplaced.
func (w *watch) fits(health *receiver.Health, p *pilots) bool {
	share := health.PilotErrorRate / w.misplaced
	if w.good += p.count; !health.Locked || !p.arePoints && share >= goodLink {
		w.good = 0
	}
	w.good, w.wasGood = min(w.good, lostPilots), w.wasGood || w.good >= lostPilots
	switch {
	case p.arePoints: // they have no error rate
		return health.Locked
	case w.wasGood && !health.Locked:
		return share < wornLink
	case !w.wasGood && p.count < MinPilots:
		return share < untested
	}
	return share < weakLink
}

// passed notes that the receiver has observed the next n symbols, the pilots from the one numbered pilot on.
func (w *watch) passed(f *Framer, pilot, n int) {
	judged := f.pilots.count
	if w.test != nil {
		judged = w.test.Pilots()
	}
	if pilot >= judged || pilot+n < judged {
		return
	}
	health := f.r.Health()
	if w.fits(&health, &f.pilots) {
		w.conclude(false)
		return
	}
	if w.frames, w.pilots = w.frames+1, w.pilots+f.pilots.count; w.test != nil {
		w.certainty += w.test.Match(f.stream.from(f.frame.start), health.Frequency, certain).Certainty()
	}
	if w.frames >= lostFrames && w.pilots >= lostPilots {
		if seen := w.certainty >= shown*float64(w.frames); seen || w.wasGood || w.pilots >= startPilots {
			w.conclude(!seen)
		}
	}
}

func (w *watch) conclude(lost bool) { w.frames, w.pilots, w.certainty, w.lost = 0, 0, 0, lost }

package framer

import "github.com/marginrx/marginrx/receiver/internal/preamble"

const (
	// It takes lostFrames frames and lostPilots pilots in a row to call fixed frames lost. More
	// would warn later; fewer would warn of a short fade.
	lostFrames, lostPilots = 3, 128
	// startPilots replaces lostPilots until the receiver has once fitted, which interference delays.
	startPilots = 1024
	// weakLink is the share of guessing's errors below which pilots fit.
	weakLink = 0.7
)

// A watch notices that fixed frames are no longer where they should be. It costs nothing while the
// receiver decides its pilots well. A weak link's pilots still show in a test of the samples, and a
// jammed link's in the receiver's decisions, so both must fail.
type watch struct {
	test           *preamble.Test // nil if the pilots are too few
	frames, pilots int            // since the last verdict
	evidence       preamble.Evidence
	fitted, lost   bool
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
	fits := f.r.Trained() && health.PilotErrorRate < weakLink*(1-1/float64(f.pilots.book.Len()))
	if f.pilots.arePoints { // they have no error rate
		fits = health.Locked
	}
	if fits {
		w.conclude(false)
		w.fitted = true
		return
	}
	if w.frames, w.pilots = w.frames+1, w.pilots+f.pilots.count; w.test != nil {
		w.evidence.Add(w.test.Match(f.stream.from(f.frame.start), health.Frequency, plausible).Evidence)
	}
	if w.frames >= lostFrames && w.pilots >= lostPilots {
		if seen := w.evidence.Certainty() >= plausible+1; seen || w.fitted || w.pilots >= startPilots {
			w.conclude(!seen)
		}
	}
}

func (w *watch) conclude(lost bool) {
	w.frames, w.pilots, w.evidence, w.lost = 0, 0, preamble.Evidence{}, lost
}

package framer

import (
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/preamble"
)

const (
	// It takes lostFrames frames and lostPilots pilots in a row to call fixed frames lost. More
	// would warn later; fewer would warn of a short fade.
	lostFrames, lostPilots = 3, 128
	// startPilots replaces lostPilots until the receiver has once fitted, which interference delays.
	startPilots = 1024
	// Pilots fit if they err less than weakLink times as often as misplaced ones would. Where they
	// are too few for a test of the samples, it is untested times.
	weakLink, untested = 0.7, 0.9
	// shown is the mean certainty at which a test sees the pilots. It does not fall with more
	// frames, since a chance likeness of misplaced pilots is the same in each.
	shown = 3.3
)

// A watch notices that fixed frames are no longer where they should be. It costs nothing while the
// receiver decides its pilots well. A weak link's pilots still show in a test of the samples, and a
// jammed link's in the receiver's decisions, so both must fail.
type watch struct {
	test      *preamble.Test // nil if the pilots are too few
	errorRate float64        // below which pilots fit

	frames, pilots int     // since the last verdict
	certainty      float64 // their sum
	fitted, lost   bool
}

func (w *watch) init(test *preamble.Test, p *pilots) {
	guessing := 1 - 1/float64(p.book.Len())
	if w.errorRate = untested * guessing; test == nil || test.Pilots() < MinPilots {
		return
	}
	w.test, w.errorRate = test, weakLink*guessing
	// A pilot that is like the one before it survives a slip.
	if changes := len(slices.Compact(slices.Clone(p.symbols))) - 1; changes > 0 {
		w.errorRate = weakLink * min(guessing, float64(changes)/float64(p.count))
	}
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
	fits := f.r.Trained() && health.PilotErrorRate < w.errorRate
	if w.test != nil && !health.Locked { // it can learn a little of any pattern that repeats
		fits = fits && health.PilotErrorRate < w.errorRate/2
	}
	if f.pilots.arePoints { // they have no error rate
		fits = health.Locked
	}
	if fits {
		w.conclude(false)
		w.fitted = true
		return
	}
	if w.frames, w.pilots = w.frames+1, w.pilots+f.pilots.count; w.test != nil {
		w.certainty += w.test.Match(f.stream.from(f.frame.start), health.Frequency, certain).Certainty()
	}
	if w.frames >= lostFrames && w.pilots >= lostPilots {
		if seen := w.certainty >= shown*float64(w.frames); seen || w.fitted || w.pilots >= startPilots {
			w.conclude(!seen)
		}
	}
}

func (w *watch) conclude(lost bool) { w.frames, w.pilots, w.certainty, w.lost = 0, 0, 0, lost }

package learn

import (
	"github.com/marginrx/marginrx/receiver/internal/carrier"
)

// flush lets the symbols so far take effect, since the next do not follow them.
func (e *Engine) flush() {
	if e.queue.Waiting() && e.endPilotBlock() != nil {
		e.Skipped++ // the learner refused a step on an earlier call's pilots
	}
	if e.tracker.rested+e.tracker.followed > 0 {
		e.endTrackBlock()
	}
	e.input.current = false
}

// Skip notes that n symbols have gone by without arriving.
func (e *Engine) Skip(n int) {
	if e.flush(); e.seeker != nil {
		e.seeker.Pass(n)
	}
	if e.queue.Pass(n); e.Trained() && e.learner.follows() {
		e.carrier.Pass(n, e.noise())
	}
}

// Tune takes a frequency from the host.
func (e *Engine) Tune(frequency float64) {
	e.flush()
	e.carrier.Tune(frequency)
}

// Tuning returns what is known of the frequency.
func (e *Engine) Tuning() carrier.Tuning { return e.carrier.Tuning() }

// SetTuning takes it from an equaliser.
func (e *Engine) SetTuning(t carrier.Tuning) { e.carrier.SetTuning(t) }

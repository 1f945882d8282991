package learn

import (
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// untrainedClip bounds the soft bits of Euclidean distance.
	untrainedClip = 20
	// seenUnsteadiness is the share of the level that a tracking gain's own error may be.
	// Beyond it the gain has coasted, and its error comes on top.
	seenUnsteadiness = 0.25
)

// tableInput says what the table has been set to take.
type tableInput struct {
	zero    []float64
	inFrame bool // vectors in the model's frame
	current bool // or samples, at the carrier's present frame
}

// ruleChanged outdates what was derived from the rule.
func (e *Engine) ruleChanged() {
	if e.input.inFrame, e.input.current = false, false; e.seeker != nil {
		e.seeker.Aim(e.demapper.Means)
	}
}

// SetInput sets the tables to take samples as they arrive.
func (e *Engine) SetInput() {
	if in := &e.input; !in.current {
		frame := e.carrier.Frame()
		e.demapper.SetInput(frame.Offset, frame.Gain)
		in.inFrame, in.current = false, true
	}
}

// enterFrame sets the tables to take vectors in the model's frame, so that the gain
// can move at no cost to them.
func (e *Engine) enterFrame() {
	if in := &e.input; !in.inFrame {
		e.demapper.SetInput(in.zero, 1)
		in.inFrame, in.current = true, false
	}
}

// Tables returns those that decode, at the present level.
func (e *Engine) Tables() demap.Tables {
	if !e.demapper.Mixed() { // only a mixture's depend on it
		return e.demapper.Tables(0)
	}
	return e.demapper.Tables(e.softLevel())
}

// Use makes another codebook the one that is decided.
func (e *Engine) Use(index int) {
	if _, before := e.demapper.InUse(); index != before {
		e.demapper.Use(index)
		e.tracker.power = link.Power{}
	}
}

// InUse returns the codebook that is decided, and its index.
func (e *Engine) InUse() (link.Book, int) { return e.demapper.InUse() }

// Soft returns the factor from the nearest-neighbour table's scores to soft bits, and their clip.
func (e *Engine) Soft() (scale, clip float64) {
	if !e.Trained() {
		return 1, untrainedClip
	}
	return e.demapper.SoftScale(e.softLevel())
}

// softLevel returns the noise-to-signal ratio that the next symbols will meet.
func (e *Engine) softLevel() float64 {
	level := e.lock.Level()
	if e.choice.Means != channel.Codebook || !e.learner.follows() { // after noise alone, the gain is taken to be 1
		level += max(e.carrier.Unsteadiness()-seenUnsteadiness*level, 0)
	}
	return level + e.lock.Absence()
}

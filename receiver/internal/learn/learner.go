package learn

import (
	"errors"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/paper"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Errors of training and aligning.
var (
	ErrTooFewPilots = paper.ErrTooFewPilots
	ErrNoSignal     = errors.New("the samples do not depend on the pilots")
)

// A learner turns samples into a decision rule. The default one and the papers'
// stand behind it alike.
type learner interface {
	// layout comes after that of all other parts, and build after it.
	layout(st *store.Store)
	build() error
	reset()

	// follows reports whether the carrier may move by itself under this learner.
	follows() bool
	// begin opens a call that teaches p, or refuses it. If the call then fails, undo
	// restores the state of the whole engine.
	begin(p link.Pilots) error
	undo()

	// train learns afresh. Of p, so many pilots stay in memory.
	train(p link.Pilots, memory float64) (model, error)
	// acquire looks for a signal in pilots that the model in use, if any, has failed.
	acquire(p link.Pilots, s situation) (model, verdict)
	// adopt continues from a saved model, as if so many samples had shown it.
	adopt(saved *Saved, samples float64) (m model, ok bool)

	// mean returns the mean of what was sent for x, which is no codeword.
	mean(x *link.Sample, rule *demap.Rule) []float64
	// learn takes a sample, and returns the weight that it gave it.
	learn(x *link.Sample, memory float64) (weight float64, err error)
	// changed reports whether the samples since the last refresh show a new link.
	changed() bool
	// review ends a block, whose grain in the frame, and level over the usual noise, are given. If another model of the noise takes
	// over, it returns what a sample was worth before, beside one from now on, and else 0.
	review(grain, spread float64) (worth float64)
	// refresh solves for what has been learned in the given frame, and then forgets.
	refresh(frame link.Frame, f forgetting) (m model, ok bool)

	// The state that the engine's store does not hold.
	maxStateSize() int
	appendState(b []byte) ([]byte, error)
	loadState(b []byte, saved store.Entries) error
	// resume follows the loading of all state, and reports whether that is possible.
	resume() bool
}

func newLearner(c Config) learner {
	if c.Named != nil {
		return &named{g: c.Geometry, config: *c.Named}
	}
	return &auto{g: c.Geometry, seed: c.Seed, room: c.Room}
}

// A model is what a learner has found. Its slices are the learner's own.
type model struct {
	demap.Rule
	frame      link.Frame
	choice     Choice  // without its counts
	pilots     float64 // that a fresh fit could use
	fitted     float64 // how many pilots' worth of freedom it used up
	tilt       float64 // see noise.Tilt
	heavyTails bool
	moved      bool // the means had drifted
}

// A situation is what a learner is told when it searches.
type situation struct {
	course   carrier.Course
	lost     bool    // there is a model, which is worth keeping if it proves to fit
	level    float64 // its noise-to-signal ratio on the pilots, at the best gain
	residual float64 // the energy that its means leave of the pilots
	fits     bool    // its mixture describes them as well as ever
	guessing bool    // it decides them no better than chance
	grain    float64 // of the pilots as they were received
	memory   float64
}

// A verdict is the result of a search.
type verdict int

const (
	nothing  verdict = iota
	kept             // the model in use fits
	replaced         // by the model returned
)

// forgetting is what a refresh keeps of the past.
type forgetting struct {
	symbols float64 // since the last refresh, taught or not
	staged  bool    // the means and the noise have just been solved for
	memory  float64 // in samples
	keep    float64 // the share that this leaves
	young   float64 // a further share, while decisions still improve on a start
}

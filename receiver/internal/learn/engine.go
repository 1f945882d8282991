// Package learn composes the receiver's parts. It owns the order of their calls, the
// schedule on which the decision rule is refreshed, and the fits that need several parts:
//
//	samples → carrier → demap → symbols, LLRs
//	             ↑        │ readings, weighted samples
//	             └─ lock ←┴→ learner (channel, noise)
//
// All that feeds learning happens at fixed symbol counts, so the size of a call never
// matters. docs/architecture.md describes the parts and the states.
package learn

import (
	"unsafe"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/noise"
	"github.com/marginrx/marginrx/receiver/internal/paper"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// untrainedClip bounds the soft bits of Euclidean distance.
	untrainedClip = 20
	// seenUnsteadiness is the share of the level that a tracking gain's own error may be.
	// Beyond it the gain has coasted, and its error comes on top.
	seenUnsteadiness = 0.25
)

// Config is a receiver's settings, already checked.
type Config struct {
	*link.Geometry
	Room      int // for components of a mixture
	Memory    int
	PhaseLoop bool
	Blind     bool
	Seed      uint64
	Named     *paper.Config // nil for the default learner
}

// Counters are a receiver's running totals.
type Counters struct {
	Symbols, Pilots, Skipped, Clipped, Restarts uint64
}

// Choice says what the rule was learned as, and from what.
type Choice struct {
	Means     channel.Kind
	Precision noise.Kind
	Pilots    uint64
	ErrorRate float64 // on the training pilots
	TrainSNR  float64
}

// An Engine is a receiver behind its public calls, whose arguments have been checked.
type Engine struct {
	Counters
	g      *link.Geometry
	state  store.Store
	room   int
	frozen bool
	choice Choice

	queue    link.Queue
	stuck    lock.Stuck
	carrier  carrier.Carrier
	search   carrier.Search
	demapper demap.Demapper
	lock     lock.Lock
	learner  learner
	schedule schedule
	tracker  tracker
	seeker   *seeker // nil unless it is blind
	ellipses ellipses

	input tableInput
	block [link.Block]link.Sample // scratch
	fit   link.GainFit
}

// tableInput says what the table has been set to take.
type tableInput struct {
	zero    []float64
	inFrame bool // vectors in the model's frame
	current bool // or samples, at the carrier's present frame
}

func (e *Engine) layout(st *store.Store) {
	g := e.g
	st.Part("counters")
	st.Uint64("symbols", &e.Symbols)
	st.Uint64("pilots", &e.Pilots)
	st.Uint64("skipped", &e.Skipped)
	st.Uint64("clipped", &e.Clipped)
	st.Uint64("restarts", &e.Restarts)
	st.Part("choice")
	st.Int("means", (*int)(&e.choice.Means), int(channel.Centroids))
	st.Int("precision", (*int)(&e.choice.Precision), int(noise.RobustMargin))
	st.Uint64("pilots", &e.choice.Pilots)
	st.Float("error rate", &e.choice.ErrorRate)
	st.Float("training SNR", &e.choice.TrainSNR)
	st.Part("engine")
	st.Bool("frozen", &e.frozen)
	store.Struct(st, "ellipses", &e.ellipses)

	e.queue.Layout(st, g)
	e.stuck.Layout(st, g.Dim)
	e.carrier.Layout(st, g)
	e.search.Layout(st, g)
	e.demapper.Layout(st, g, e.room)
	e.lock.Layout(st, g)
	e.schedule.layout(st)
	e.tracker.layout(st, g.Dim)
	e.fit.Layout(st, g.Dim, g.IQ)
	e.input.zero = store.Make[float64](st, g.Dim)
	for i := range e.block {
		e.block[i].Layout(st, g.Dim)
	}
	if e.seeker != nil {
		store.Keep(st, &e.seeker).layout(st, g)
		e.carrier.Widen()
	}
	st.Reserve(int(unsafe.Sizeof(*e)))
	e.learner.layout(st)
}

// bare returns an engine that has no memory yet.
func bare(c Config) *Engine {
	e := &Engine{g: c.Geometry, room: c.Room, learner: newLearner(c)}
	if c.Blind {
		e.seeker = new(seeker)
	}
	return e
}

// Footprint returns the bytes that New allocates.
func Footprint(c Config) int { return store.Measure(bare(c).layout) }

// New returns an engine that has learned nothing.
func New(c Config) (*Engine, error) {
	e := bare(c)
	e.state.Build(e.layout)
	if err := e.learner.build(); err != nil {
		return nil, err
	}
	e.SetMemory(c.Memory)
	e.SetPhaseLoop(c.PhaseLoop)
	e.Reset()
	return e, nil
}

// Reset forgets everything, and clears the counters.
func (e *Engine) Reset() {
	e.state.Clear()
	e.carrier.Start(link.Frame{Offset: e.input.zero, Gain: 1}, 0, carrier.Course{})
	if e.Usable() {
		for j := range e.g.M {
			copy(dense.Row(e.demapper.Means, j, e.g.Dim), e.g.Codeword(j))
		}
		dense.SetDiagonal(e.demapper.Precision, e.g.Dim, 1)
		dense.SetDiagonal(e.demapper.Metric, e.g.Dim, 1)
	}
	e.learner.reset()
	e.resume()
}

// Forget is Reset for all but the counters.
func (e *Engine) Forget() {
	counters := e.Counters
	e.Reset()
	e.Counters = counters
}

// resume derives what the state leaves out, and reports whether the rule is possible.
func (e *Engine) resume() (ok bool) {
	ok = e.demapper.Resume()
	e.demapper.Index()
	e.ruleChanged()
	return ok
}

// ruleChanged outdates what was derived from the rule.
func (e *Engine) ruleChanged() {
	if e.input.inFrame, e.input.current = false, false; e.seeker != nil {
		e.seeker.Aim(e.demapper.Means)
	}
}

// SetMemory sets the forgetting, in symbols learned from.
func (e *Engine) SetMemory(symbols int) { e.schedule.memory = float64(symbols) }

// SetPhaseLoop switches the phase and amplitude loops.
func (e *Engine) SetPhaseLoop(on bool) { e.carrier.SetLoops(on) }

// SetFrozen stops or resumes learning. Symbols that are waiting for their block to
// fill belong to neither side.
func (e *Engine) SetFrozen(frozen bool) {
	if frozen != e.frozen {
		e.frozen = frozen
		e.dropPending()
	}
}

func (e *Engine) dropPending() {
	e.queue.Empty()
	e.tracker.empty()
}

// Frozen reports whether learning is stopped.
func (e *Engine) Frozen() bool { return e.frozen }

// Trained reports whether anything has been learned.
func (e *Engine) Trained() bool { return e.lock.State() != lock.Cold }

// Usable reports whether the table decodes: an untrained one does so by Euclidean
// distance, if the dimensions agree.
func (e *Engine) Usable() bool { return e.Trained() || e.g.Dim == e.g.CodeDim || e.seeker != nil }

// Choice returns what the rule was learned as.
func (e *Engine) Choice() Choice { return e.choice }

// Density returns the mixture in use, in the model's frame, or nil.
func (e *Engine) Density() *density.Density { return e.demapper.Density() }

// Health returns the link's figures, and the carrier's frequency.
func (e *Engine) Health() (lock.Health, float64) {
	health := e.lock.Health()
	health.Locked = health.Locked && !e.stuck.On(&e.lock) && (e.seeker == nil || e.seeker.Locked())
	return health, e.carrier.Frequency()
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

// mark decides the first n samples of the block, and takes them and their reading into the health
// figures. At a level above 0 they also calibrate the soft bits.
func (e *Engine) mark(n int, r *link.Reading, level float64) demap.Marks {
	marks := e.demapper.Mark(e.block[:n], e.softLevel(), level)
	e.lock.Meter(r, marks.Errors, marks.Pilots)
	e.lock.MeterGuesses(marks.Guesses, marks.Pilots)
	return marks
}

// noise returns what the carrier's loops must know of the link.
func (e *Engine) noise() carrier.Noise {
	return carrier.Noise{
		Now: e.lock.Level(), Usual: e.lock.UsualLevel(), Lost: e.lock.Adrift(),
		Spacing: e.demapper.Spacing(), Tilt: e.schedule.tilt,
	}
}

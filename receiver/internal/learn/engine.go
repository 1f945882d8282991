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

// Density returns the mixture in use, in the model's frame, or nil.
func (e *Engine) Density() *density.Density { return e.demapper.Density() }

// noise returns what the carrier's loops must know of the link.
func (e *Engine) noise() carrier.Noise {
	return carrier.Noise{
		Now: e.lock.Level(), Usual: e.lock.UsualLevel(), Lost: e.lock.Adrift(),
		Spacing: e.demapper.Spacing(), Tilt: e.schedule.tilt,
	}
}

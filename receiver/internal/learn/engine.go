// Package learn is the default learner, and the live receiver round it.
//
// A shape (means and a precision) is learned in a frame that one complex gain
// ties to the samples. Train fits it to a block of pilots. Observe and Follow
// run the same estimators on running sums, while two loops move the gain and a
// watch on the residuals notices when the link is lost. All that feeds learning
// happens at fixed symbol counts, so the size of a call never matters.
package learn

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/paper"
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Config is a receiver's settings, already checked.
type Config struct {
	Codebook     []float64
	CodeDim, Dim int // Dim includes the window
	Span         int // vectors in the window
	IQ           bool
	Memory       int
	PhaseLoop    bool
	Seed         uint64
	Named        *paper.Config // nil for the default learner
}

// An Engine learns, and keeps Table, SoftScale and SoftClip up to date.
type Engine struct {
	Table               *score.Table
	SoftScale, SoftClip float64
	Counters

	workspace
	state        store.Store
	basis        basis
	live         shape
	spare        shape // a fit is made here, and copied if it succeeds
	named        *paper.Learner
	source       source
	memory       float64
	codewordKeep float64
	phaseLoop    bool
	seed         uint64
	bits         int // in a symbol; 0 if there are no soft bits

	precision  []float64 // the one in Table
	frozen     bool
	trained    bool
	choice     Choice
	calibrator calibrator
	audit      audit
	credit     credit
	relapse    relapse
	queue      queue
	replay     replay
	replayed   []float64
	block      [pilotBlock]sample
	soft       []float32
	decisions  [pilotBlock]uint16
	turn       complex128 // what Align has added to a named learner's model

	schedule
	watch
	tracker
	meter
	phase, amplitude         loop
	phaseInfo, amplitudeInfo float64 // in an average symbol
	echo                     echo
	leak                     float64 // bias of the amplitude loop
}

func (e *Engine) layout(c Config, measuring bool) {
	m := len(c.Codebook) / c.CodeDim
	e.sizes = sizes{m: m, codeDim: c.CodeDim, dim: c.Dim, span: c.Span, iq: c.IQ}
	if m&(m-1) == 0 {
		e.bits = bits.TrailingZeros(uint(m))
	}
	st := &e.state
	st.Begin(measuring, 51, 32)
	e.workspace.layout(st)
	e.basis.layout(st, &e.sizes)
	e.workspace.basis = &e.basis
	e.live.layout(&e.workspace, measuring)
	e.spare.layout(&e.workspace, measuring)
	for i := range e.block {
		e.block[i].layout(st, e.dim)
	}
	e.soft = store.Make[float32](st, pilotBlock*e.bits)

	st.Part("engine")
	e.precision = st.Floats("precision", e.dim*e.dim)
	st.Float("soft scale", &e.SoftScale)
	st.Float("soft clip", &e.SoftClip)
	st.Bool("trained", &e.trained)
	st.Bool("frozen", &e.frozen)
	st.Complex("turn", &e.turn)
	st.Float("phase information", &e.phaseInfo)
	st.Float("amplitude information", &e.amplitudeInfo)
	st.Float("leak", &e.leak)
	e.choice.layout(st)
	e.echo.layout(st)
	e.audit.layout(st)
	e.relapse.layout(st)
	e.credit.layout(st)
	e.calibrator.layout(st)
	e.queue.layout(st, &e.sizes)
	e.replay.layout(st, e.dim)
	e.replayed = store.Make[float64](st, e.dim)
	e.schedule.layout(st, e.dim)
	e.watch.layout(st, &e.sizes)
	e.tracker.layout(st)
	e.meter.layout(st)
	e.Counters.layout(st)
	e.phase.layout(st, "phase loop", true)
	e.amplitude.layout(st, "amplitude loop", false)
}

// Footprint returns the bytes that New allocates.
func Footprint(c Config) int {
	var e Engine
	e.layout(c, true)
	size := store.Rounded(int(unsafe.Sizeof(e))) + e.state.Bytes() + e.live.state.Bytes() + e.spare.state.Bytes() +
		score.Footprint(e.m, e.dim) + linalg.PSDFootprint(e.dim)
	if c.Named != nil {
		size += paper.Footprint(*c.Named)
	}
	return size
}

// New returns an engine that has learned nothing. It keeps c.Codebook.
func New(c Config) (e *Engine, err error) {
	e = &Engine{phaseLoop: c.PhaseLoop, seed: c.Seed}
	e.layout(c, false)
	e.SetMemory(c.Memory)
	if e.psd, err = linalg.NewPSD(e.dim); err != nil {
		return nil, err
	}
	if c.Named != nil {
		if e.named, err = paper.New(*c.Named); err != nil {
			return nil, err
		}
	}
	e.Table = score.New(e.m, e.dim)
	e.basis.build(c.Codebook, e.spare.means.table)
	e.Reset()
	return e, nil
}

// SetMemory sets the forgetting, in symbols learned from.
func (e *Engine) SetMemory(symbols int) {
	e.memory = float64(symbols)
	// A codeword comes once in m symbols, and keeps at least half of its past.
	e.codewordKeep = max(1-float64(e.m)/e.memory, 0.5)
}

// SetPhaseLoop switches the phase and amplitude loops.
func (e *Engine) SetPhaseLoop(on bool) { e.phaseLoop = on }

// SetFrozen stops or resumes learning. Symbols that are waiting for their block
// to fill belong to neither side.
func (e *Engine) SetFrozen(frozen bool) {
	if frozen != e.frozen {
		e.frozen = frozen
		e.dropPending()
	}
}

// Frozen reports whether learning is stopped.
func (e *Engine) Frozen() bool { return e.frozen }

// Trained reports whether anything has been learned.
func (e *Engine) Trained() bool { return e.trained }

// Usable reports whether Table decodes: an untrained one does so by Euclidean
// distance, if the dimensions agree.
func (e *Engine) Usable() bool { return e.Trained() || e.dim == e.codeDim }

// Reset forgets everything, and clears the counters.
func (e *Engine) Reset() {
	e.state.Clear()
	e.live.state.Clear()
	if e.named != nil {
		e.named.Reset()
	}
	e.random, e.turn, e.live.gain = generator(e.seed), 1, 1
	e.calibrator.restart()
	e.SoftScale, e.SoftClip = 1, maxClip
	if e.Usable() {
		copy(e.live.means.table, e.basis.codebook)
		setIdentity(e.precision, e.dim, 1)
		setIdentity(e.live.noise.metric(), e.dim, 1)
	}
	e.load()
	e.Table.Index()
}

// load puts the live shape into the table.
func (e *Engine) load() {
	e.Table.Set(e.live.means.table, e.precision)
	e.Table.SetInput(e.live.pivot, e.live.gain)
}

// publish makes the chosen precision the one that decodes.
func (e *Engine) publish() {
	s := &e.live
	chosen := &s.noise.cells[s.noise.chosen]
	copy(e.precision, chosen.precision)
	e.SoftScale, e.SoftClip = e.calibrator.scale/chosen.spread, e.calibrator.clip
	e.choice.Means, e.choice.Precision = MeansKind(s.means.kind), s.noise.kind()
	e.trained = true
	e.load()
	e.survey()
}

// survey derives from the live shape what the loops and the watch compare with.
func (e *Engine) survey() {
	s, centre := &e.live, e.vector[1]
	spread := s.means.centre(centre)
	e.amplitudeInfo, e.phaseInfo = 0, 0
	for j := range e.m {
		amplitude, phase := e.information(s.noise.metric(), s.means.of(j))
		e.amplitudeInfo += amplitude / float64(e.m)
		e.phaseInfo += phase / float64(e.m)
	}
	e.surveyEcho()
	e.signalPower = spread
	if e.dim > e.codeDim {
		e.signalPower = e.amplitudeInfo - quadratic(s.noise.metric(), centre)
	}
	// Gain and shape could drift against each other for ever; a small bias in
	// the amplitude loop brings the shape back to unit power.
	e.leak = 0
	if spread < 0.5 || spread > 2 {
		e.leak = math.Copysign(0.002, spread-1)
	}
	e.setConfidence()
}

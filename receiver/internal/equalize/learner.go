package equalize

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A block whose output has under absentPower or over 1/absentPower times the usual power is
	// no signal of ours. Decisions alone would not show it: some run of symbols has a mean near 0.
	absentPower = 0.2
	// Decisions teach nothing from poorLevel times the usual noise.
	poorLevel = 4
)

// A learner is the part of an Equalizer that a snapshot lacks.
type learner struct {
	e      *Equalizer
	plain  *learn.Engine
	frozen bool
	limit  float64 // on the memory

	carrier         carrier.Carrier
	lock            lock.Lock
	calibrator      demap.Calibrator
	passed          uint64  // symbols that the plain demapper has tracked since the last block
	absent          bool    // see absentPower
	strange         bool    // a pilot of the block is no codeword
	misfit, fitting float64 // see misfitLevel
	stale           bool    // it has tripped
	pilots          uint64
	errorRate       float64

	columns  []column
	survey   survey
	follower follower
	patterns patterns

	// Scratch.
	regression regression
	quadrature score.Filter
	weights    []complex128
	turned     [block]complex64
	measured   [block]measurement
	row        []complex128
	origin     []float64

	// Train surveys in these, so that it can fail.
	spare     sums
	spareSent []complex128
}

func (l *learner) layout(st *store.Store, e *Equalizer) {
	var count int
	l.e = e
	l.columns, count = e.columns(st)
	l.carrier.Layout(st, e.Geometry)
	l.lock.Layout(st, e.Geometry)
	l.calibrator.Layout(st)
	st.Part("learner")
	st.Uint64("passed", &l.passed)
	st.Bool("absent", &l.absent)
	st.Bool("strange", &l.strange)
	st.Float("misfit", &l.misfit)
	st.Float("fitting", &l.fitting)
	st.Bool("stale", &l.stale)
	st.Uint64("pilots", &l.pilots)
	st.Float("error rate", &l.errorRate)
	l.patterns.layout(st, e.branches)
	l.survey.layout(st, count)
	l.follower.layout(st, count)

	l.spare, l.spareSent = store.Make[complex128](st, packed(count)), store.Make[complex128](st, e.reach+1)
	count = max(count, bendFeatures+1)
	l.regression = regression{
		sums: store.Make[complex128](st, packed(count)), chosen: store.Make[bool](st, count),
		energy: store.Make[float64](st, count), column: store.Make[complex128](st, count),
	}
	l.quadrature.Layout(st, e.width())
	l.weights, l.row, l.origin = store.Make[complex128](st, e.width()), store.Make[complex128](st, count), store.Make[float64](st, e.Dim)
}

// Reset forgets everything.
func (e *Equalizer) Reset() {
	l := e.learner
	e.state.Clear()
	l.start(link.Frame{Offset: l.origin, Gain: 1}, 0)
	l.calibrator.Restart()
	l.survey.restart()
	e.stream.rotor, e.stream.step = 1, 1
	e.publish()
	e.stream.detector.Open()
}

// start begins the carrier in a frame whose gain is real.
func (l *learner) start(frame link.Frame, variance float64) {
	l.carrier.Start(frame, variance, carrier.Course{})
	l.e.rule.unit = real(frame.Gain)
}

// Configure takes the settings that may change.
func (e *Equalizer) Configure(memory int, phaseLoop, frozen bool) {
	l := e.learner
	l.limit, l.frozen = float64(memory), frozen
	l.carrier.SetLoops(phaseLoop)
}

func (l *learner) rotor() complex128 {
	rotor, _ := l.carrier.Rotor()
	return rotor
}

// lost reports whether the pilots no longer fit.
func (l *learner) lost() bool { return l.stale || l.lock.State() == lock.Lost }

// scale returns the factor from squared distances to soft bits.
func (l *learner) scale() float64 {
	return l.calibrator.Scale / (2 * l.lock.Level() * l.e.rule.power())
}

func (l *learner) noise() carrier.Noise {
	return carrier.Noise{Now: l.lock.Level(), Usual: l.lock.UsualLevel(), Lost: l.lock.State() == lock.Lost, Spacing: l.e.spacing / l.e.rule.power()}
}

// open sets the frame of the block that begins with samples, and reports whether all of its window is wanted.
func (l *learner) open(samples []float32) (whole bool) {
	e, s := l.e, &l.e.stream
	if l.passed > 0 && e.rule.trained {
		l.carrier.Advance(int(min(l.passed, math.MaxInt32)))
		l.carrier.Coast(int(min(l.passed, math.MaxInt32)))
		l.carrier.SteerByDecisions(0, &link.Reading{}, l.noise())
	}
	if !e.rule.trained && l.survey.rows == 0 {
		p := link.Pilots{Geometry: e.Geometry, Len: block, Samples: samples[e.Before*e.Dim:], Stride: e.Dim}
		l.start(l.frameOf(&p), 0)
	}
	if s.rotor, s.step = l.carrier.Rotor(); s.mode == fixed || l.frozen {
		s.step = 1
	}
	s.scale, s.clip, l.passed, l.absent, l.strange = l.scale(), l.calibrator.Clip, 0, false, false
	return s.mode != fixed
}

// frameOf returns one in which the vectors have about unit power.
func (l *learner) frameOf(p *link.Pilots) link.Frame {
	frame := link.Frame{Offset: l.origin, Gain: complex(math.Sqrt(p.Reach(0.75, l.origin)), 0)}
	if !frame.Possible() {
		frame.Gain = 1
	}
	return frame
}

// watchPower takes the soft bits of the open block to nothing, if it holds no signal.
func (l *learner) watchPower() {
	s, power, count := &l.e.stream, 0.0, dense.Tiny
	for _, z := range s.z[:block] {
		if own := dense.Power(complex128(z)); own < link.Absurd {
			power, count = power+own, count+1
		}
	}
	ratio := power / (count * l.e.rule.power())
	if l.absent = l.e.rule.trained && !(ratio > absentPower && ratio < 1/absentPower); l.absent {
		s.scale = absentPower / (2 * l.e.rule.power() * max(ratio, 1))
	}
}

// EndBlock lets all symbols so far take effect.
func (e *Equalizer) EndBlock() {
	if e.stream.used > 0 {
		e.close()
	}
}

// Pass notes that the plain demapper has tracked n symbols.
func (e *Equalizer) Pass(n int) { e.learner.passed += uint64(n) }

// close steers by the symbols of the open block that were used, judges the link, and learns.
func (l *learner) close() {
	e, weight := l.e, 1.0
	wasLost := l.lost()
	switch {
	case e.rule.trained && e.stream.mode == pilots:
		weight = l.closePilots()
	case e.rule.trained:
		weight = l.closeDecisions()
	case e.stream.mode != fixed && !l.frozen: // at a frequency that was known before
		l.carrier.Advance(e.stream.used)
	}
	if l.frozen {
		return
	}
	// What was gathered may straddle a change. A first model, from a few rows, may just have been poor.
	lost := l.lost()
	if first := lost && l.survey.rows > 0 && l.pilots < youngRows; lost != wasLost && !first {
		if l.survey.restart(); !lost {
			l.survey.wait(l.follower.memory, 0)
		}
		return
	}
	if lost && e.stream.mode == pilots {
		weight = 1
	}
	l.teach(weight)
	if e.stream.mode == pilots {
		health, _ := l.plain.Health()
		e.rule.active = e.rule.trained && (e.rule.structure != None || e.rule.active && !health.Locked)
	}
}

// Health returns the link's figures, and the carrier's frequency.
func (e *Equalizer) Health() (lock.Health, float64) {
	health := e.learner.lock.Health()
	health.Locked = health.Locked && !e.learner.stale
	return health, e.learner.carrier.Frequency()
}

// Package lock says how the link is: its one state, its noise level, and the
// figures of a receiver's health. From those it sets the weight at which pilots
// and decisions may teach.
package lock

import (
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// State is that of the whole receiver.
type State int

// The states. docs/architecture.md has the table.
const (
	Cold      State = iota // there is no model
	Acquiring              // the model rests on so few pilots that the next ones refit it
	Locked
	Coasting // decisions do not fit the model, and teach nothing
	Lost     // pilots do not fit it, and are searched for a better one
	Opening  // a burst has begun, and pilots have yet to show its channel
)

// An Event may change the state.
type Event int

// The events.
const (
	Found   Event = iota // a model was fitted to a few pilots
	Settled              // to enough of them, or the old one proved good
	pilotsFit
	PilotsFail
	burstBegins
	decisionsFit
	decisionsFail
)

const (
	// Pilots add to a CUSUM by how far their level is above misfitLevel times the
	// usual one, up to misfitCap times. It trips at misfitLimit.
	misfitLevel, misfitCap, misfitLimit = 2.5, 5, 30

	// Decisions fail from decisionLevel times the usual level, if their efficiency is poor.
	decisionLevel, poorEfficiency = 3, 0.25
	// With less than this efficiency they may as well be noise.
	minEfficiency = 0.1
)

// A Lock watches the link.
type Lock struct {
	g          *link.Geometry
	state      State
	level      level
	fade       fade
	misfit     float64
	efficiency dense.Average // the share of a pilot's information that a decision holds
	errors     dense.Average // of the pilots
	guesses    dense.Average // the same if they were guessed, where codebooks differ
	errorPower dense.Average
}

// Layout gives l its memory.
func (l *Lock) Layout(st *store.Store, g *link.Geometry) {
	l.g = g
	st.Part("lock")
	st.Int("state", (*int)(&l.state), int(Opening))
	l.level.layout(st)
	store.Struct(st, "fade", &l.fade)
	st.Float("misfit", &l.misfit)
	store.Struct(st, "efficiency", &l.efficiency)
	store.Struct(st, "pilot errors", &l.errors)
	store.Struct(st, "error power", &l.errorPower)
	if len(g.Books) > 1 {
		store.Struct(st, "guesses", &l.guesses)
	}
}

// State returns the state.
func (l *Lock) State() State { return l.state }

// Searching reports whether pilots are wanted for a fresh fit.
func (l *Lock) Searching() bool { return l.state != Locked && l.state != Coasting }

// Adrift reports whether there is a model that the samples cannot be expected to fit.
func (l *Lock) Adrift() bool { return l.state == Lost || l.state == Opening }

// Recovering reports whether the latest pilots speak for a model that was given up.
func (l *Lock) Recovering() bool { return l.state == Lost && l.misfit > 0 && l.misfit < misfitLimit }

// Level returns the noise-to-signal ratio after equalising.
func (l *Lock) Level() float64 { return bounded(l.level.now) }

// UsualLevel returns what Level is when nothing has just changed.
func (l *Lock) UsualLevel() float64 { return bounded(l.level.usual) }

// Efficiency returns the share of a pilot's information that recent decisions have held.
func (l *Lock) Efficiency() float64 { return l.efficiency.Value }

// Realigned says that a preamble has fitted the model.
func (l *Lock) Realigned() {
	if l.Guessing() { // that record is of the gain before
		l.errors = dense.Average{}
	}
	l.fade.end()
	if l.misfit = 0; l.state != Cold {
		l.advance(Settled)
	}
}

// StartBurst says that the channel is about to change.
func (l *Lock) StartBurst() {
	l.fade.end()
	l.advance(burstBegins)
}

// Reopen says that a burst's pilots have shown its channel, and this level. The health figures go on.
func (l *Lock) Reopen(level float64) {
	l.Relevel(level)
	l.Realigned()
}

// advance is the state machine, and the only writer of the state.
func (l *Lock) advance(event Event) {
	switch {
	case event == Found:
		l.state = Acquiring
	case event == Settled:
		l.state = Locked
	case event == burstBegins && l.state != Cold:
		l.state = Opening
	case l.state == Opening:
	case event == PilotsFail:
		l.state = Lost
	case event == pilotsFit && l.state != Acquiring:
		l.state = Locked
	case event == decisionsFit && l.state != Lost:
		l.state = Locked
	case event == decisionsFail && l.state != Lost:
		l.state = Coasting
	}
}

// Weights returns those at which a pilot and a decision may teach.
func (l *Lock) Weights() (pilot, decision float64) {
	pilot = min(1, l.UsualLevel()/l.Level())
	switch l.state {
	case Cold, Lost, Opening:
		return 0, 0
	case Coasting:
		return pilot, 0
	}
	// Decisions agree with the model that made them, so only pilots can say how far they are right.
	right := dense.Clamp(1-l.errors.Value/l.guessRate(), 0, 1)
	right *= right
	return pilot, pilot * right * right * dense.Clamp(l.efficiency.Value, 0, 1)
}

// Start begins on a model whose level rests on so many pilots.
func (l *Lock) Start(event Event, level, pilots float64) {
	l.level.start(level, pilots)
	l.fade = fade{}
	l.misfit, l.efficiency, l.errors, l.errorPower = 0, dense.Average{}, dense.Average{}, dense.Average{}
	l.advance(event)
}

// Relevel says that another model of the noise has taken over, under which it has this level.
func (l *Lock) Relevel(level float64) {
	l.level.start(level, recentMemory/4)
	if l.Guessing() {
		l.errors = dense.Average{}
	}
}

// Pilots takes the reading of a block of pilots that has been through Meter.
func (l *Lock) Pilots(r *link.Reading, signals float64) {
	if signals > 0 { // silence says nothing against the means
		excess := dense.Clamp(r.Level()/l.UsualLevel(), 0, misfitCap) - misfitLevel
		l.misfit = dense.Clamp(l.misfit+r.Symbols*excess+(signals-r.Symbols)*misfitLevel, 0, misfitLimit)
		switch {
		case l.misfit == misfitLimit || l.Guessing():
			l.advance(PilotsFail)
		case l.misfit == 0:
			l.fade.end()
			l.advance(pilotsFit)
		}
	}
	if r.Exposure > 0 {
		l.level.add(r.Level(), r.Count, l.pairs()*r.Count, l.state != Lost)
	}
}

// pairs returns what a sample shows of the level, where an I,Q pair counts 1.
func (l *Lock) pairs() float64 {
	if l.g.IQ {
		return 1
	}
	return 0.5
}

// Decisions takes the reading of a block of n decisions. They flatter a model that
// the pilots have given up, and so show no level then.
func (l *Lock) Decisions(n int, r *link.Reading) {
	now, usual := l.Level(), l.UsualLevel()
	efficiency := r.Efficiency()
	l.efficiency.Add(r.Symbols*efficiency, r.Symbols, recentMemory)
	if r.Exposure > 0 && !l.Adrift() {
		// Soft decisions explain part of any level, so theirs falls short of the
		// truth. Fisher scoring makes up for that, at a lower weight.
		share := dense.Clamp(2*l.efficiency.Value, minEfficiency, 1)
		l.level.add(now+(r.Level()-now)/share, float64(n), l.pairs()*share*r.Symbols, l.state == Locked && l.efficiency.Value > minEfficiency)
	}
	if 2*r.Symbols < float64(n) || l.level.now > decisionLevel*usual && l.efficiency.Value < poorEfficiency {
		l.advance(decisionsFail)
	} else {
		l.advance(decisionsFit)
	}
}

// Overrule takes the word of a better judge than Decisions on whether they fit.
func (l *Lock) Overrule(fit bool) {
	switch {
	case l.state == Cold:
	case fit:
		l.advance(decisionsFit)
	default:
		l.advance(decisionsFail)
	}
}

// Fits reports whether the latest pilots fit the model.
func (l *Lock) Fits() bool { return (l.state == Acquiring || l.state == Locked) && l.misfit == 0 }

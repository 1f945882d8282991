package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A refresh comes after a quarter of the model's age, so a young one improves fast
	// and an old one costs little.
	minPeriod, maxPeriod = 8, 512

	// Decisions repeat the errors of the model that made them, so they forget within
	// this share of its age.
	youngShare = 0.5

	lookSpacing = 1.3 // between looks for a change, over the least that can show one
)

// schedule counts towards the next refresh, in samples taught by their weights.
type schedule struct {
	memory          float64
	age             float64 // since the link last changed
	taught, decided float64 // since the last refresh: all, and the decisions among them
	symbols         float64 // the same, unweighted and with those that were not taught
	looked          float64 // what taught was at the last look for a change
	tilt            float64 // of the rule in use, for the carrier

	stage stage
	rest  float64 // symbols from the last upkeep until the next stage may be made
}

func (s *schedule) layout(st *store.Store) {
	st.Part("schedule")
	st.Float("age", &s.age)
	st.Float("taught", &s.taught)
	st.Float("decided", &s.decided)
	st.Float("symbols", &s.symbols)
	st.Float("looked", &s.looked)
	st.Float("tilt", &s.tilt)
	st.Int("stage", (*int)(&s.stage), int(lastStage))
	st.Float("rest", &s.rest)
}

func (s *schedule) restart(age float64) { *s = schedule{memory: s.memory, age: age, tilt: s.tilt} }

// period returns the samples between refreshes. A large codebook waits longer, as its
// refresh costs more.
func (s *schedule) period(codewords int) float64 {
	return max(min(s.age, s.memory, float64(max(4*maxPeriod, codewords)))/4, minPeriod)
}

// forgetting returns that of a refresh now.
func (s *schedule) forgetting() forgetting {
	return forgetting{
		symbols: s.symbols, memory: s.memory, keep: math.Exp(-s.taught / s.memory),
		young: math.Exp(-s.decided * max(1/(youngShare*(s.age+s.taught))-1/s.memory, 0)),
	}
}

// teach gives the learner a sample.
func (e *Engine) teach(x *link.Sample) error {
	x.Level = e.demapper.Spread(e.lock.Level())
	x.Whiten()
	weight, err := e.learner.learn(x, e.schedule.memory)
	if weight == 0 {
		return err
	}
	if e.schedule.taught += weight; x.Known {
		e.choice.Pilots++
		e.schedule.rest -= pilotSymbols - 1
	} else {
		e.schedule.decided += weight
	}
	if e.learner.follows() {
		e.carrier.AddResidual(x)
	}
	return nil
}

// upkeep ends a block of n symbols, whose grain is given (see link.Pilots.Grain). It
// refreshes if that is due, or if the link has changed.
func (e *Engine) upkeep(n int, grain float64) {
	e.carrier.EndResiduals()
	s, changed := &e.schedule, false
	s.rest = max(s.rest-float64(n), 0)
	if s.symbols += float64(n); s.taught >= s.looked+lookSpacing*e.g.ChangeSamples() {
		s.looked, changed = s.taught, e.learner.changed()
	}
	worth := 0.0
	if e.Trained() {
		worth = e.learner.review(grain, e.demapper.Spread(e.lock.Level()))
	}
	if changed || worth > 0 {
		e.refresh(changed, worth, false)
	} else if a := e.staged(); a == nil {
		if s.taught >= s.period(e.g.M) {
			e.refresh(false, 0, false)
		}
	} else if e.advance(a, 0) {
		e.refresh(false, 0, true)
	}
}

// refresh solves for what has been learned, unless that has been staged, and publishes it. See
// learner.review for worth.
func (e *Engine) refresh(changed bool, worth float64, staged bool) {
	s := &e.schedule
	f := s.forgetting()
	f.staged, s.age = staged, s.age+s.taught
	e.carrier.MoveOffset(e.demapper.Fisher(), e.demapper.Spread(e.lock.Level()))
	m, ok := e.learner.refresh(e.carrier.Frame(), f)
	if changed || m.moved {
		s.age = e.g.ChangeSamples()
	}
	if s.restart(s.age); !ok {
		return
	}
	e.carrier.SetGain(m.frame.Gain)
	mixed := e.demapper.Mixed()
	if e.publish(&m); worth > 0 || mixed != e.demapper.Mixed() {
		e.lock.Relevel(1 / e.demapper.Information())
		e.carrier.DoubtOffset(worth)
		s.age *= worth
	}
	if !staged {
		e.demapper.Calibrate(m.heavyTails, f.keep)
	}
	if !e.Trained() { // the first pilots will show the level
		e.demapper.ForgetCalibration()
		e.lock.Start(lock.Settled, e.demapper.Spacing()/4, 0)
	}
}

// publish makes a model's rule the one in use.
func (e *Engine) publish(m *model) {
	e.demapper.Set(m.Rule)
	e.ruleChanged()
	e.enterFrame()
	e.choice.Means, e.choice.Precision, e.choice.TrainSNR = m.choice.Means, m.choice.Precision, m.choice.TrainSNR
	e.schedule.tilt = m.tilt / e.demapper.Information()
}

package equalize

import (
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// NewSnapshot returns an equaliser that only decodes, by what CopyFrom gives it.
func (e *Equalizer) NewSnapshot() *Equalizer {
	s := &Equalizer{shape: shape{Config: e.Config}}
	s.state.Build(func(st *store.Store) { s.layout(st, false) })
	return s
}

// Suits reports whether e can copy from o.
func (e *Equalizer) Suits(o *Equalizer) bool {
	return e != nil && e.width() == o.width() && e.Before == o.Before && e.branches >= o.branches
}

// CopyFrom makes a snapshot decode as o would, from where o's stream stands.
func (e *Equalizer) CopyFrom(o *Equalizer) {
	s, from := &e.stream, &o.stream
	e.round, e.Geometry = o.round, o.Geometry
	copy(e.points, o.points)
	if e.rule.copyFrom(&o.rule); !e.Active() {
		return
	}
	s.detector.CopyFrom(&from.detector)
	e.publish()
	copy(s.samples, from.samples)
	copy(s.labels, from.labels)
	s.mode, s.used, s.known, s.next = from.mode, from.used, from.known, from.next
	s.rotor, s.step, s.scale, s.clip = from.rotor, from.step, from.scale, from.clip
	if s.used > 0 && s.mode == fixed {
		e.decide()
		return
	}
	rotor := o.learner.rotor()
	for range s.used {
		rotor *= s.step
	}
	e.change(fixed)
	s.rotor, s.step, s.scale, s.clip = rotor, 1, o.learner.scale(), o.Clip()
}

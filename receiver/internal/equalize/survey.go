package equalize

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The taps are chosen after firstRows, and again each time the survey has grown by half, up to
	// fullRows. A search for a signal starts again after searchRows.
	firstRows, growth, fullRows, searchRows = 24, 1.5, 2048, 512
	// A survey costs the square of all the columns for each row, so the next comes only after
	// surveyRest memories, or when the noise has grown by worseLevel.
	surveyRest, worseLevel = 16, 1.4
	// While over poorErrorRate of the pilots err, the survey may hold rows of another link. It then
	// remembers 1/poorShare of its age, and at least youngRows.
	poorErrorRate, poorShare, youngRows = 0.25, 4, 128
	// After a gap, rows count once so many earlier symbols are known.
	leastPast = 4
	// A row with a sample of over loudest times the usual power adds the less, the louder that is.
	loudest = 25
)

// A survey sums all the columns, for a while, to choose among them.
type survey struct {
	sums
	rows     float64 // in the sums, by their weights
	gathered float64 // the same, with none forgotten
	due      float64 // what that must come to
	rest     float64 // symbols until it gathers again
	// A search has a frame of its own, as the signal may have come back at any level. These are
	// the factors on the samples and the rotor; 0 until the first block.
	scale, unit float64
	level       float64 // the noise-to-signal ratio after the last choice
}

func (s *survey) layout(st *store.Store, columns int) {
	st.Part("survey")
	s.sums = st.Pairs("sums", packed(columns))
	st.Float("rows", &s.rows)
	st.Float("gathered", &s.gathered)
	st.Float("due", &s.due)
	st.Float("rest", &s.rest)
	st.Float("scale", &s.scale)
	st.Float("unit", &s.unit)
	st.Float("level", &s.level)
}

func (s *survey) restart() {
	clear(s.sums)
	s.rows, s.gathered, s.due, s.rest, s.scale, s.unit = 0, 0, firstRows, 0, 0, 0
}

// wait makes the next choice on as much as a memory holds, after so many memories of rest.
func (s *survey) wait(memory, rest float64) {
	s.restart()
	s.due, s.rest = min(2*memory, max(memory, fullRows)), rest*memory
}

// rowAt returns that of a symbol of the open block.
func (l *learner) rowAt(i int, rotor complex128) row {
	e, s := l.e, &l.e.stream
	return row{window: s.samples[i*e.Dim:][:e.width()], scale: 1, rotor: rotor * complex(e.rule.unit, 0), sent: s.sent[i : e.reach+i+1]}
}

// gather adds the symbols used of the open block to the survey, and returns their weight.
func (l *learner) gather(weight float64, searching bool) (rows float64) {
	e, s, own := l.e, &l.e.stream, &l.survey
	if own.rows == 0 {
		if own.scale, own.unit = 1, e.rule.unit; searching {
			p := link.Pilots{Geometry: e.Geometry, Len: s.used, Samples: s.samples[e.Before*e.Dim:], Stride: e.Dim}
			own.scale, own.unit = 1/math.Sqrt(p.Reach(0.75, l.origin)), 1/cmplx.Abs(s.rotor)
		}
		if !(link.Frame{Offset: l.origin, Gain: dense.Reciprocal(s.rotor * complex(own.scale, 0))}).Possible() {
			own.scale = 0
			return 0
		}
	}
	for i, rotor := 0, s.rotor; i < s.used; i, rotor = i+1, rotor*s.step {
		r := l.rowAt(i, rotor)
		r.scale, r.rotor = own.scale, rotor*complex(own.unit, 0)
		rows += l.addRow(own.sums, &r, s.known+i, weight)
	}
	return rows
}

// addRow adds a row of which so many earlier symbols are known, if it is usable. It returns the weight that it had.
func (l *learner) addRow(all sums, r *row, known int, weight float64) float64 {
	v, peak, least := l.row[:len(l.columns)], 0.0, math.MaxFloat64
	for k, c := range l.columns {
		if v[k] = c.of(r); c.sample() {
			peak, least = max(peak, dense.Power(v[k])), min(least, real(all.at(k, k)))
		}
	}
	if !(peak < link.Absurd && peak > 1/link.Absurd) || known < min(leastPast, l.e.reach) {
		return 0
	}
	// The frame starts at unit power, but gain and taps may drift against each other.
	limit := loudest * max(1, least/(real(all.at(0, 0))+dense.Tiny))
	weight *= min(1, limit*limit/(peak*peak))
	all.add(weight, v)
	return weight
}

// teach learns from the open block.
func (l *learner) teach(weight float64) {
	e, s := l.e, &l.survey
	searching := !e.rule.trained || l.lost()
	if !(weight > 0) {
		return
	}
	if !searching && !l.follow(weight) {
		return
	}
	if s.rest -= float64(e.stream.used); s.rest > 0 && l.lock.UsualLevel() < worseLevel*s.level {
		return
	}
	memory := 2 * l.follower.memory
	if l.lock.Health().PilotErrorRate > poorErrorRate {
		memory = max(s.gathered/poorShare, youngRows)
	}
	if s.rest = 0; !searching && memory < 2*l.limit {
		keep := math.Exp(-weight * float64(e.stream.used) / memory)
		s.fade(keep)
		s.rows *= keep
	}
	rows := l.gather(weight, searching)
	if searching && rows < 1 && e.stream.used > leastPast { // the level has changed beyond its frame
		s.restart()
	}
	if s.rows, s.gathered = s.rows+rows, s.gathered+rows; s.gathered < s.due {
		return
	}
	structure, found := l.choose(s.sums, s.rows)
	if found {
		if searching && e.rule.active {
			l.plain.Restarts++
		}
		l.carrier.SetGain(dense.Reciprocal(l.rotor() * complex(s.scale, 0)))
		e.rule.unit = s.unit / s.scale
		s.scale, s.unit = 1, e.rule.unit
		if l.adopt(structure, s.sums, s.rows, searching); !l.sound() {
			return
		}
	}
	switch s.due = growth * s.gathered; {
	case !found && searching && s.gathered > searchRows:
		s.restart()
	case s.due > growth*min(fullRows, 2*l.follower.memory) && !searching:
		s.wait(l.follower.memory, surveyRest)
	}
}

// sound reports whether the rule can decode and be saved. If not, the search starts again.
func (l *learner) sound() bool {
	r := &l.e.rule
	size := r.size()
	if r.possible() && r.aim != 0 && (link.Frame{Offset: l.origin, Gain: dense.Reciprocal(l.rotor() * complex(size, 0))}).Possible() {
		return true
	}
	l.e.Reset()
	return false
}

// adopt makes the columns just chosen, from sums of so many rows, the rule. If it is fresh, all else starts again.
func (l *learner) adopt(structure Structure, all sums, rows float64, fresh bool) {
	e, r := l.e, &l.e.rule
	squaredError := l.regression.expected(rows)
	memory := l.memoryFor(squaredError)
	if fresh {
		l.follower.memory = l.limit
	}
	other := int(l.follower.chosen[l.follower.count]) != l.regression.target
	l.follower.start(&l.regression, all, rows)
	l.setResponse(all)
	l.solve()
	if fresh || other || memory != r.memory {
		l.patterns.fade(0)
		clear(r.bends)
	}
	r.trained, r.structure, r.memory = true, structure, memory
	e.publish()
	if structure != None {
		r.structure = Linear + Structure(min(r.length, 1)+min(memory, 1))
	}
	l.survey.level = squaredError / (e.parts() * r.power())
	if l.pilots = uint64(rows); fresh {
		l.settle(l.survey.level, rows)
		l.carrier.Regain(dense.Reciprocal(l.rotor()), l.survey.level/rows, carrier.Course{})
		l.calibrator.Restart()
	}
}

// settle begins the lock at a noise-to-signal ratio that rests on so many rows.
func (l *learner) settle(level, rows float64) {
	l.lock.Start(lock.Settled, level, rows)
	l.misfit, l.fitting, l.stale = 0, l.lock.Level(), false
}

// setResponse keeps the samples' correlation with the symbol, which is the channel's impulse response.
func (l *learner) setResponse(all sums) {
	e, target := l.e, len(l.columns)-1
	mean := all.at(target, 0) / all.at(0, 0)
	spread := all.at(target, target) - mean*all.at(0, target)
	clear(e.rule.response)
	for k, c := range l.columns {
		switch tap := (all.at(k, target) - all.at(k, 0)*cmplx.Conj(mean)) / spread; {
		case c.source == single && e.IQ:
			e.rule.response[c.at/2] += tap * [2]complex128{1, 1i}[c.at%2]
		case c.source == single:
			e.rule.response[c.at] = tap
		case c.source == straight:
			e.rule.response[c.at/2] = tap
		}
	}
}

package equalize

import (
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// Train learns afresh from pilots, given as to Observe. It changes nothing on an error.
func (e *Equalizer) Train(window []float32, p *link.Pilots) error {
	l := e.learner
	frame := l.frameOf(p)
	rows := l.surveyAll(window, p, 1/real(frame.Gain))
	structure, found := l.choose(l.spare, rows)
	switch {
	case e.Structure == None && (!found || structure == None):
		if err := l.plain.Train(p); err != nil {
			return err
		}
	case rows < firstRows:
		return learn.ErrTooFewPilots
	case !found:
		return learn.ErrNoSignal
	default:
		l.plain.Forget()
		l.count(p)
	}
	if e.Reset(); !found {
		return nil
	}
	l.start(frame, 0)
	l.adopt(structure, l.spare, rows, true)
	e.rule.active = structure != None
	l.survey.wait(l.limit, surveyRest)

	l.replay(window, p, func() {
		for i := range l.measure() {
			if l.usable(i) {
				l.addPattern(&l.measured[i], l.trust(&l.measured[i]))
			}
		}
	})
	l.bend()
	e.publish()
	var all link.Reading
	l.replay(window, p, func() {
		own := l.read(l.measure(), l.survey.level)
		all.Count, all.Noise, all.Exposure = all.Count+own.Count, all.Noise+own.Noise, all.Exposure+own.Exposure
	})
	// Other samples will be noisier than those that the taps were fitted to.
	used := float64(l.follower.count) / rows
	l.survey.level = all.Level() * (1 + used) / (1 - used)
	l.settle(l.survey.level, rows)
	var errors, marked float64
	l.replay(window, p, func() {
		reading := l.read(l.measure(), l.survey.level)
		wrong, count := l.mark()
		l.lock.Meter(&reading, wrong, count)
		errors, marked = errors+wrong, marked+count
	})
	l.errorRate = errors / max(marked, 1)
	if !l.sound() {
		return nil
	}
	l.calibrate()
	keep := min(1, l.limit/rows)
	l.calibrator.Fade(keep)
	l.patterns.fade(keep)
	e.stream.next = e.key(window[p.Len*e.Dim:])
	return nil
}

// surveyAll sums all the columns into the spare sums, and returns the number of rows.
func (l *learner) surveyAll(window []float32, p *link.Pilots, rotor float64) (rows float64) {
	e := l.e
	clear(l.spare)
	clear(l.spareSent)
	for i := range p.Len {
		copy(l.spareSent, l.spareSent[1:])
		l.spareSent[e.reach], _ = e.pilot(p, i)
		rows += l.addRow(l.spare, &row{window[i*e.Dim:][:e.width()], rotor, 1, l.spareSent}, i, 1)
	}
	return rows
}

// replay decides the pilots block by block, and calls visit on each. It leaves the stream after them.
func (l *learner) replay(window []float32, p *link.Pilots, visit func()) {
	e, s := l.e, &l.e.stream
	e.Gap()
	for done := 0; done < p.Len; done += block {
		s.mode = fixed
		e.open(window[done*e.Dim:])
		for s.used = 0; s.used < min(block, p.Len-done); s.used++ {
			l.name(s.used, p, done+s.used)
		}
		visit()
		e.shift()
		e.pin()
	}
}

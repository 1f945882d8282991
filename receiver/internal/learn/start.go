package learn

import (
	"math"
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
)

const (
	// levelRounds find a robust level, since its cap on outliers depends on it.
	levelRounds = 4

	// Running sums improve on a start only slowly, so a start is refitted until it has
	// so many pilots for each dimension.
	settledPilots = 5
	// The loops cannot pull in a large frequency, so one that the pilots hint at is waited for until there are so many.
	patientPilots = 48
)

// Train learns afresh from a block of pilots. It changes nothing on an error.
func (e *Engine) Train(p *link.Pilots) error {
	if err := e.learner.begin(*p); err != nil {
		return err
	}
	m, err := e.learner.train(*p, e.schedule.memory)
	if err != nil {
		return err
	}
	e.dropPending()
	e.queue.Forget()
	e.stuck.Forget()
	e.carrier.SetTuning(carrier.Tuning{})
	e.start(&m, p, carrier.Course{}, lock.Settled)

	var errors, pilots float64
	for first := 0; first < p.Len; first += link.Block {
		part := p.Slice(first, min(first+link.Block, p.Len))
		reading := e.readBlock(&part, m.frame, 1, e.lock.Level())
		marks := e.mark(part.Len, &reading, e.lock.Level())
		errors, pilots = errors+marks.Errors, pilots+marks.Pilots
	}
	e.demapper.Calibrate(m.heavyTails, min(1, e.schedule.memory/m.pilots))
	e.demapper.Index()
	e.choice.ErrorRate = errors / max(pilots, 1)
	e.Skipped += uint64(p.Len) - uint64(m.pilots)
	e.Pilots += uint64(p.Len)
	e.release()
	return nil
}

// release keeps nothing of the caller's.
func (e *Engine) release() {
	for i := range e.block {
		e.block[i].Point = nil
	}
}

// start begins every part on a model that has been fitted to p.
func (e *Engine) start(m *model, p *link.Pilots, course carrier.Course, event lock.Event) {
	e.publish(m)
	e.demapper.ForgetCalibration()
	// Other samples will be noisier than those that the model was fitted to.
	used := min(m.fitted/m.pilots, 0.6)
	e.begin(m, course, event, e.levelOf(p, m.frame)*(1+used)/(1-used))
}

func (e *Engine) begin(m *model, course carrier.Course, event lock.Event, level float64) {
	e.lock.Start(event, level, max(m.pilots-m.fitted, 1))
	e.carrier.Start(m.frame, e.lock.Level()/m.pilots, course)
	e.carrier.TrustOffset(m.pilots)
	e.schedule.restart(m.pilots)
	e.tracker.skip = 0
	e.choice.Pilots, e.choice.ErrorRate = uint64(m.pilots), 0
	e.vouch()
}

// searchQueue looks for the signal in the queue, to which so many pilots have just
// come. Until it is found, nothing that was learned is touched. It reports whether the
// queue should go on growing.
func (e *Engine) searchQueue(fresh int) (grow bool) {
	state, length := e.lock.State(), e.queue.Len()
	blocks := uint(length / link.Block)
	if e.lock.Recovering() { // the queue is from before the signal came back
		return false
	}
	if state != lock.Acquiring && (length-fresh)/link.Block == int(blocks) {
		return !e.queue.Full()
	}
	// Try the whole queue each time it has grown by about half, and else its latest
	// part, as the earlier one may be from before the signal came back.
	n := max(2*link.Block, 2*e.g.Dim)
	if odd := blocks >> bits.TrailingZeros(blocks); odd <= 3 || e.queue.Full() || state == lock.Acquiring {
		n = length
	}
	p, gaps := e.queue.Last(n)
	s := situation{lost: state == lock.Lost, level: e.lock.Level(), guessing: e.lock.Guessing(), grain: p.Grain(), memory: e.schedule.memory}
	// Track refuses the symbols of a receiver that cannot decode yet, so they are not counted.
	p, s.course = e.search.Straighten(&e.carrier, p, gaps, e.g.Dim == e.g.CodeDim || e.lock.Adrift())
	var frame link.Frame
	if s.lost && e.learner.follows() {
		var ok bool
		if frame, _, ok = e.fitGain(&p, 1, s.level); ok {
			s.level, s.residual = e.levelOf(&p, frame), e.residualOf(&p, frame)
			s.fits = e.demapper.Mixed() && s.level < fittingLevel*e.lock.UsualLevel()
		} else {
			s.level = math.Inf(1)
		}
	}
	m, verdict := e.learner.acquire(p, s)
	if verdict != nothing && s.lost {
		e.Restarts++
	}
	switch {
	case verdict == kept:
		if e.learner.follows() {
			e.carrier.Regain(frame.Gain, s.level/float64(p.Len), s.course)
		}
		e.lock.Start(lock.Settled, s.level, float64(p.Len))
		return false
	case verdict == nothing:
		return !e.queue.Full()
	case p.Len == length && (length < settledPilots*e.g.Dim || s.course.Hinted && length < patientPilots) && !e.queue.Full():
		e.start(&m, &p, s.course, lock.Found)
		return true
	}
	e.start(&m, &p, s.course, lock.Settled)
	return false
}

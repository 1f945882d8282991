package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// TrackBlock is the most vectors that Derotate returns.
	TrackBlock = carrier.MaxBlock

	// All decisions steer the loops, but the model moves slowly and learns from one in
	// planarStride: a prime, which no frame keeps step with. It takes every one until
	// denseAge, and always where longer vectors have more to learn.
	planarStride, denseAge = 31, 2048
	// With no pilots, decisions must do their work too.
	blindStride = 7

	// The last powerRun decisions of each block, measured or not, show whether the signal is there.
	powerRun = 8
)

// tracker gathers a block of decisions.
type tracker struct {
	reading  link.Reading
	power    link.Power
	rest     int       // decisions to leave unmeasured before it
	rested   int       // how many of them have gone by
	followed int       // and how many of the block
	skip     int       // decisions until the next that is taught
	vectors  []float32 // the latest, in the model's frame
}

func (t *tracker) layout(st *store.Store, dim int) {
	st.Part("tracker")
	store.Struct(st, "reading", &t.reading)
	store.Struct(st, "power run", &t.power)
	st.Int("rest", &t.rest, carrier.Rest)
	st.Int("rested", &t.rested, carrier.Rest)
	st.Int("followed", &t.followed, TrackBlock-1)
	st.Int("skip", &t.skip, planarStride)
	t.vectors = store.Make[float32](st, TrackBlock*dim)
}

func (t *tracker) empty() {
	t.reading, t.power, t.rest, t.rested, t.followed = link.Reading{}, link.Power{}, 0, 0, 0
}

// left returns how many decisions remain of the block, or of a block's length of rest.
func (e *Engine) left() int {
	if t := &e.tracker; t.rested < t.rest {
		return min(t.rest-t.rested, TrackBlock-t.rested%TrackBlock)
	}
	return max(e.carrier.Block()-e.tracker.followed, 1)
}

// Pass notes that n symbols have gone by before there is a model to track with.
func (e *Engine) Pass(n int) { e.queue.Pass(n) }

// Derotate begins to track up to n vectors of a trained or blind engine: as many as may be
// decided before the loops close. It returns them in the model's frame, for which the
// table is then set. Follow must come next.
func (e *Engine) Derotate(samples []float32, stride, n int) (vectors []float32, count int) {
	if e.queue.Waiting() && e.endPilotBlock() != nil {
		e.Skipped++ // the learner refused a step on an earlier call's pilots
	}
	e.enterFrame()
	if n = min(n, e.left()); e.seeker != nil {
		n = min(n, e.seeker.Left())
	}
	e.queue.Pass(n)
	e.stuck.Note(samples, stride, n)
	if e.carrier.Derotate(e.tracker.vectors, samples, stride, n); e.seeker != nil {
		e.look(samples, n)
	}
	return e.tracker.vectors, n
}

// Follow decides the vectors that Derotate returned, and learns from that. It returns
// how many were not finite.
func (e *Engine) Follow(decisions []uint16, weights link.Weights) (skipped int) {
	if skipped = e.Tables().ScanWeighted(decisions, e.tracker.vectors, e.g.Dim, weights); e.Trained() {
		e.learnFrom(decisions, weights)
	}
	if e.seeker != nil {
		e.seek()
	}
	return skipped
}

func (e *Engine) learnFrom(decisions []uint16, weights link.Weights) {
	t, dim, stride := &e.tracker, e.g.Dim, 1
	if e.mature() {
		if stride = planarStride; e.seeker != nil {
			stride = blindStride
		}
	}
	for ; t.skip < len(decisions); t.skip += stride {
		e.teachDecision(t.vectors[t.skip*dim:][:dim], decisions[t.skip], weights.At(t.skip))
	}
	t.skip -= len(decisions)
	left, resting := e.left(), t.rested < t.rest
	if first := min(max(left-powerRun, 0), len(decisions)); weights == nil { // a host that weighs knows of its fades
		e.demapper.ReadPower(&t.power, t.vectors[first*dim:], decisions[first:])
	}
	switch {
	case resting:
		t.rested += len(decisions)
	case weights == nil:
		e.demapper.ReadDecisions(&t.reading, t.vectors, decisions, e.lock.Level())
		t.followed += len(decisions)
	default:
		e.demapper.ReadWeighted(&t.reading, t.vectors, decisions, weights, e.lock.Level())
		t.followed += len(decisions)
	}
	if len(decisions) < left {
		return
	}
	signal, noise := e.demapper.Powers(min(e.lock.Level(), e.lock.UsualLevel()))
	book, _ := e.InUse()
	e.lock.Power(&t.power, book.Len, signal, noise)
	if t.power = (link.Power{}); !resting {
		e.endTrackBlock()
		if e.mature() && e.carrier.MayRest(e.noise()) {
			t.rest = carrier.Rest
		}
	}
}

// mature reports whether the model has little left to learn from decisions.
func (e *Engine) mature() bool { return e.g.Dim <= 2 && e.schedule.age >= denseAge }

// teachDecision teaches each codeword that may have been sent, by its probability.
func (e *Engine) teachDecision(vector []float32, decision uint16, csi float64) {
	x, d := &e.block[0], &e.demapper
	_, weight := e.lock.Weights()
	if weight == 0 || csi == 0 {
		return
	}
	book, _ := e.InUse()
	posterior := d.Weigh(vector, decision, e.lock.Level()/csi)
	if e.seeker != nil {
		e.noteDrawn(vector, csi, book.First, posterior)
	}
	for k, symbol := range posterior.Symbols[:posterior.Len] {
		x.Enter(vector, e.input.zero, 1) // teaching may clean it
		x.Label, x.Known, x.Weight, x.CSI = book.First+int(symbol), false, weight*posterior.Chances[k], csi
		if x.Compare(dense.Row(d.Means, x.Label, len(vector)), d.Metric); x.Usable() && e.teach(x) != nil {
			e.Skipped++
		}
	}
}

// endTrackBlock closes the loops on the decisions gathered.
func (e *Engine) endTrackBlock() {
	t := &e.tracker
	stands := float64(t.rested+t.followed) / float64(max(t.followed, 1)) // for so many symbols, each
	e.lock.Meter(&link.Reading{Error: stands * t.reading.Error, Count: stands * t.reading.Count}, 0, 0)
	if e.stuck.On(&e.lock) || e.lock.Empty() || e.lock.Adrift() {
		t.reading = link.Reading{}
	}
	if e.learner.follows() {
		e.carrier.Coast(t.rested)
		e.carrier.SteerByDecisions(t.followed, &t.reading, e.noise())
	}
	if t.followed > 0 {
		e.lock.Decisions(t.followed, &t.reading)
	}
	grain := float64(link.Absurd)
	if e.seeker != nil {
		inverse, _ := e.carrier.Rotor()
		grain = min(grain, e.seeker.Grain()*math.Sqrt(dense.Power(inverse)))
		e.lock.Overrule(e.seeker.Present() && 2*t.reading.Symbols >= float64(t.followed))
	}
	e.enterFrame()
	e.upkeep(t.rested+t.followed, grain)
	t.empty()
}

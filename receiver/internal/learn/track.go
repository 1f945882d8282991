package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// TrackBlock is the most vectors that Derotate returns. It does so in a rest, which only planar ones have.
	TrackBlock = carrier.Rest
	// Where decisions hold sureEfficiency of a pilot's information, a rest may go on for up to longestRest. A glance
	// at its power runs then steers too, and ends it at a surprise of wakingSurprise: by chance, one block in 30.
	longestRest, sureEfficiency, wakingSurprise = 7 * TrackBlock, 0.85, 10

	// All decisions steer the loops, but the model moves slowly and learns from one in
	// planarStride: a prime, which no frame keeps step with. It takes every one until
	// denseAge, and always where longer vectors have more to learn.
	planarStride, denseAge = 31, 2048
	// With no pilots, decisions must do their work too.
	blindStride = 7

	// The last powerRun decisions of each block, and of each powerPeriod in a rest, show whether the signal is there.
	powerRun, powerPeriod = 8, carrier.MaxBlock
)

// tracker gathers a block of decisions.
type tracker struct {
	reading        link.Reading
	power          link.Power
	glance, latest link.Glance // of a long rest: its complete blocks, and the one under way
	rest           int         // decisions to leave unmeasured before it
	rested         int         // how many of them have gone by
	followed       int         // and how many of the block
	full           bool        // it is complete, which it never is between calls
	skip           int         // decisions until the next that is taught
	vectors        []float32   // the latest, in the model's frame
}

func (t *tracker) layout(st *store.Store, dim int) {
	st.Part("tracker")
	store.Struct(st, "reading", &t.reading)
	store.Struct(st, "power run", &t.power)
	store.Struct(st, "glance", &t.glance)
	store.Struct(st, "latest glance", &t.latest)
	st.Int("rest", &t.rest, longestRest)
	st.Int("rested", &t.rested, longestRest)
	st.Int("followed", &t.followed, carrier.MaxBlock-1)
	st.Int("skip", &t.skip, planarStride)
	t.vectors = store.Make[float32](st, max(carrier.MaxBlock*dim, TrackBlock*min(dim, 2)))
}

func (t *tracker) empty() {
	*t = tracker{skip: t.skip, vectors: t.vectors}
}

// left returns how many decisions remain of the block, or of a period of rest.
func (e *Engine) left(period int) int {
	if t := &e.tracker; t.rested < t.rest {
		return min(t.rest-t.rested, period-t.rested%period)
	}
	return max(e.carrier.Block()-e.tracker.followed, 1)
}

// Pass notes that n symbols have gone by before there is a model to track with.
func (e *Engine) Pass(n int) { e.queue.Pass(n) }

// Derotate begins to track up to n vectors of a trained or blind engine: as many as may be
// decided before the loops close. It returns them in the model's frame, for which the
// table is then set. Decide, Follow and Steer must come next.
func (e *Engine) Derotate(samples []float32, stride, n int) (vectors []float32, count int) {
	if e.queue.Waiting() && e.endPilotBlock() != nil {
		e.Skipped++ // the learner refused a step on an earlier call's pilots
	}
	e.enterFrame()
	if n = min(n, e.left(TrackBlock)); e.demapper.Mixed() || e.g.Dim > 2 { // a mixture's decisions depend on the level
		n = min(n, e.left(powerPeriod))
	}
	if e.seeker != nil {
		n = min(n, e.seeker.Left())
	}
	e.queue.Pass(n)
	e.stuck.Note(samples, stride, n)
	if e.carrier.Derotate(e.tracker.vectors, samples, stride, n); e.seeker != nil {
		e.look(samples, n)
	}
	return e.tracker.vectors, n
}

// Decide decides the vectors that Derotate returned, and returns how many were not finite.
func (e *Engine) Decide(decisions []uint16, weights link.Weights) (skipped int) {
	return e.Tables().ScanWeighted(decisions, e.tracker.vectors, e.g.Dim, weights)
}

// Follow learns from those decisions, from an index on. It stops where the scale of the soft bits changes, and
// returns that index. The tables stay as they are.
func (e *Engine) Follow(decisions []uint16, weights link.Weights, from int) (to int) {
	if !e.Trained() {
		return len(decisions)
	}
	level, absence := e.lock.Level(), e.lock.Absence()
	for to = from; to < len(decisions) && e.lock.Level() == level && e.lock.Absence() == absence; {
		left := e.left(powerPeriod)
		n := min(left, len(decisions)-to)
		e.learnFrom(e.tracker.vectors[to*e.g.Dim:], decisions[to:to+n], weights.From(to), left)
		to += n
	}
	return to
}

// learnFrom takes decisions from a block or a period of rest, of which so many were left.
func (e *Engine) learnFrom(vectors []float32, decisions []uint16, weights link.Weights, left int) {
	t, dim := &e.tracker, e.g.Dim
	for ; t.skip < len(decisions); t.skip += e.stride() {
		e.teachDecision(vectors[t.skip*dim:][:dim], decisions[t.skip], weights.At(t.skip))
	}
	t.skip -= len(decisions)
	switch first := min(max(left-powerRun, 0), len(decisions)); {
	case weights != nil: // a host that weighs knows of its fades
	case t.rested < t.rest && t.rest > TrackBlock:
		e.demapper.Glance(&t.power, &t.latest, vectors[first*dim:], decisions[first:], e.lock.Level())
	default:
		e.demapper.ReadPower(&t.power, vectors[first*dim:], decisions[first:])
	}
	if t.rested < t.rest {
		t.rested += len(decisions)
	} else {
		e.demapper.ReadWeighted(&t.reading, vectors, decisions, weights, e.lock.Level())
		t.followed, t.full = t.followed+len(decisions), len(decisions) == left
	}
	if len(decisions) == left {
		signal, noise := e.demapper.Powers(min(e.lock.Level(), e.lock.UsualLevel()))
		book, _ := e.InUse()
		e.lock.Power(&t.power, book.Len, signal, noise)
		t.power = link.Power{}
	}
}

// Steer ends what Derotate began. If a block is complete it closes the loops, and may change the tables.
func (e *Engine) Steer() {
	switch t := &e.tracker; {
	case t.full:
		e.endTrackBlock()
		t.rest = e.rest()
	case t.rest > TrackBlock && t.rested%TrackBlock == 0 && t.followed == 0:
		level := e.lock.Level()
		latest := t.latest.Surprise(level)
		t.glance.Add(&t.latest)
		if t.latest = (link.Glance{}); !(max(latest, t.glance.Surprise(level)) < wakingSurprise) {
			e.endTrackBlock()
		} else {
			e.idle(t.rested)
		}
	}
	if e.seeker != nil {
		e.seek()
	}
}

// rest returns how many decisions may go unmeasured.
func (e *Engine) rest() (rest int) {
	noise, longest := e.noise(), TrackBlock
	if e.demapper.MayGlance() && e.lock.Efficiency() > sureEfficiency {
		longest = longestRest
	}
	for e.mature() && rest < longest && e.carrier.MayRest(rest+TrackBlock, noise) {
		rest += TrackBlock
	}
	return rest
}

// stride returns how many decisions on the next is taught.
func (e *Engine) stride() int {
	switch {
	case !e.mature():
		return 1
	case e.seeker != nil:
		return blindStride
	}
	return planarStride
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
	// Each stands for so many symbols. In a long rest the MER averages over longer instead.
	stands := float64(min(t.rested, TrackBlock)+t.followed) / float64(max(t.followed, 1))
	e.lock.Meter(&link.Reading{Error: stands * t.reading.Error, Count: stands * t.reading.Count}, 0, 0)
	if t.glance.Add(&t.latest); e.stuck.On(&e.lock) || e.lock.Empty() || e.lock.Adrift() {
		t.reading, t.glance = link.Reading{}, link.Glance{}
	}
	if e.learner.follows() {
		e.carrier.Coast(t.rested)
		e.carrier.SteerAfterRest(t.followed, &t.reading, &t.glance, e.lock.Efficiency(), e.noise())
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

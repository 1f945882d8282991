package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/blind"
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// foundWeight is the most pilots that a find is worth. Its means are only the codebook's.
const foundWeight = 64

// A seeker is the part of an engine that needs no pilots.
type seeker struct {
	blind.Watch
	proven  bool // there has been a lock
	guessed bool // the carrier is a find that none has borne out
	vote    vote
	draws   dense.Random // of labels
	start   Saved        // the model that a find starts from: the codebook in white noise
}

func (s *seeker) layout(st *store.Store, g *link.Geometry) {
	s.Layout(st, g)
	st.Bool("proven", &s.proven)
	st.Bool("guessed", &s.guessed)
	store.Struct(st, "vote", &s.vote)
	st.Uint64("draws", (*uint64)(&s.draws))
	s.start = Saved{
		Means: store.Make[float64](st, g.M*g.Dim), Precision: store.Make[float64](st, g.Dim*g.Dim),
		SoftScale: 1, Choice: Choice{Means: channel.Gain},
	}
	for j := 0; j < g.M && s.start.Means != nil; j++ {
		copy(dense.Row(s.start.Means, j, g.Dim), g.Codeword(j))
	}
}

// Trust returns the largest soft bit that is honest, given the chance that there is no signal.
func (e *Engine) Trust() float64 {
	if e.seeker == nil {
		return math.MaxFloat32
	}
	return e.seeker.Clip()
}

// look shows the watch the samples that are about to be decided, as many as it takes at once.
func (e *Engine) look(samples []float32, n int) {
	if e.lock.State() == lock.Opening && e.seeker.State() != blind.Searching {
		e.seeker.Drop()
	}
	_, book := e.InUse()
	e.seeker.Take(samples, e.tracker.vectors, n, book)
}

// seek follows the decisions on those, and starts afresh on any better carrier that they show.
func (e *Engine) seek() {
	s, before := e.seeker, e.seeker.State()
	found, ok := s.Review(e.carrier.Frame().Gain, e.carrier.Frequency(), e.carrier.Centre())
	if before != blind.Locked && s.State() == blind.Locked {
		if s.proven {
			e.Restarts++
		}
		s.proven, s.guessed = true, false
	}
	if ok && !e.seize(&found) {
		s.Drop()
	}
}

// seize starts every part on a find, if samples could be in its frame.
func (e *Engine) seize(found *blind.Find) (ok bool) {
	start, weight := &e.seeker.start, min(found.Samples, foundWeight)
	offset := e.block[0].Y
	frame := link.Frame{Offset: offset, Gain: found.Gain * complex(math.Sqrt(e.g.Centre(offset, start.Means)), 0)}
	copy(offset, []float64{real(found.Offset), imag(found.Offset)})
	if !frame.Possible() {
		return false
	}
	dense.SetDiagonal(start.Precision, e.g.Dim, 1/found.Noise)
	m, _ := e.learner.adopt(start, weight) // which fails only on a mixture
	e.publish(&m)
	e.demapper.ForgetCalibration()
	e.lock.Start(lock.Settled, 1/e.demapper.Information(), weight/4)
	e.carrier.Seize(frame, found.PhaseVariance, found.Frequency, found.FrequencyVariance, found.Lag)
	e.carrier.TrustOffset(weight)
	e.schedule.restart(weight)
	e.dropPending()
	e.seeker.guessed, e.seeker.vote = true, vote{turns: float64(found.Turns)}
	e.lock.Overrule(e.seeker.Present())
	return true
}

// noteDrawn gives the mixture's contests a decided vector as if it were a pilot. Its label is drawn
// from the posterior, since the likeliest would cut off the noise's tails.
func (e *Engine) noteDrawn(vector []float32, csi float64, first int, posterior *demap.Posterior) {
	const steps = 1 << 30
	l, x := e.learner.(*auto).mixture, &e.block[0]
	if l == nil || posterior.Len == 0 {
		return
	}
	k, left := 0, float64(e.seeker.draws.Below(steps))/steps
	for ; k < posterior.Len-1 && left >= posterior.Chances[k]; k++ {
		left -= posterior.Chances[k]
	}
	x.Enter(vector, e.input.zero, 1)
	x.Label, x.Level, x.Faded = first+int(posterior.Symbols[k]), e.demapper.Spread(e.lock.Level()), e.lock.Absence() > 0
	if x.Compare(dense.Row(e.demapper.Means, x.Label, len(vector)), e.demapper.Metric); x.Usable() {
		x.CSI = csi
		x.Whiten()
		l.Note(x)
	}
}

package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// Pilots have settled a find's turn when it leads the next by settledNats, or after mostVotes of them.
const settledNats, mostVotes = 10, 32

// A vote gathers what pilots say of the turns that a blind find leaves open. Sparse ones could not
// make the phase jump, and would only drag it off the codewords.
type vote struct {
	turns, count float64 // there is nothing to settle below 2 turns
	sum          complex128
}

// settleTurn takes a block of pilots into the vote, and turns the carrier once that is clear. It
// reports whether the block should do no more than that.
func (e *Engine) settleTurn(p *link.Pilots) (open bool) {
	v, level := &e.seeker.vote, e.lock.Level()
	if e.frozen || v.turns < 2 || !e.seeker.Present() || e.lock.Adrift() {
		return false
	}
	frame, before := e.carrier.Frame(), v.count
	_, step := e.carrier.Rotor()
	e.readBlock(p, frame, step, level)
	for i := range p.Len {
		if x := &e.block[i]; x.Usable() && x.Label != e.g.SilentLabel() {
			y, mean := dense.Complex(x.Y), dense.Complex(x.Mean)
			// A sample counts no more than its codeword would, as it may be an impulse.
			v.sum += y * cmplx.Conj(mean) * complex(min(1, (cmplx.Abs(mean)+link.MinLevel)/(cmplx.Abs(y)+link.MinLevel)), 0)
			v.count++
		}
	}
	if v.count == before {
		return false
	}
	sector := 2 * math.Pi / v.turns
	miss := math.Remainder(cmplx.Phase(v.sum), sector)
	if lead := cmplx.Abs(v.sum) * (math.Cos(miss) - math.Cos(sector-math.Abs(miss))) / level; lead < settledNats && v.count < mostVotes {
		e.carrier.Pass(p.Len, e.noise())
		return true
	}
	e.carrier.SetGain(frame.Gain * cmplx.Rect(1, cmplx.Phase(v.sum)-miss))
	*v = vote{}
	return false
}

// expectPilot comes before one of p is observed. The first drops a carrier that is a mere guess, whose
// frequency would mislead their search.
func (e *Engine) expectPilot(p *link.Pilots) {
	if e.frozen || p.Sent == nil && p.Points == nil {
		return
	}
	if s := e.seeker; s.Expect() && s.guessed && !s.Present() {
		_, book := e.InUse()
		home := e.carrier.Centre()
		e.Forget()
		e.Use(book)
		e.carrier.Tune(home)
		s.Expect()
	}
	e.seeker.Pass(1)
}

// vouch tells a blind engine that pilots, or a saved model, have shown the carrier.
func (e *Engine) vouch() {
	if e.seeker != nil && e.lock.Fits() {
		e.seeker.Vouch()
		e.seeker.proven, e.seeker.guessed, e.seeker.vote = true, false, vote{}
	}
}

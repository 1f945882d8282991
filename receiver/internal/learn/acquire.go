package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// A search runs on every block of a dead link, so a false find must be very rare.
	findDeviations = 4.8

	// The old means are kept if they leave no more than keepRatio times the residual
	// energy that fresh ones leave, or a little more on few pilots.
	keepRatio, keepCaution = 1.4, 12

	// In a window the old model is kept unless its level is this many times a fresh one's.
	windowRatio = 1.5
)

func (a *auto) acquire(p link.Pilots, s situation) (model, verdict) {
	fresh := &a.spare
	if s.lost && p.Len < 2*a.g.Dim { // a poor start must not replace a good model
		return model{}, nothing
	}
	energy, err := fresh.fit(&p, a.seed, quickRounds)
	if err != nil {
		return model{}, nothing
	}
	m := fresh.model()
	switch {
	case math.IsInf(energy, 1): // noise alone says nothing against learned means
		if a.live.channel.Kind() != channel.Codebook {
			return model{}, nothing
		}
	case !s.course.Sighted && !a.significant(energy, fresh.usable-m.fitted, s.course.Phases):
		return model{}, nothing
	case !s.lost:
	case a.g.Span > 1:
		if s.level < windowRatio*fresh.usable/energy*float64(a.g.CodeDim)/2*(fresh.usable+m.fitted)/fresh.usable {
			return model{frame: s.frame}, kept
		}
	default:
		if frame, ok := a.meansStillFit(&p, s.frame); ok {
			return model{frame: frame}, kept
		}
	}
	return a.takeSpare(s.memory), replaced
}

// significant reports whether a signal's energy is beyond chance, when the noise is known
// from so many pilots, and so many further phases were fitted.
func (a *auto) significant(energy, pilots, phases float64) bool {
	freedom := float64(min(a.g.CodeDim, 2)) * max(pilots, 1)
	return freedom*math.Log1p(energy/freedom) > dense.Chance(float64(a.g.Dim*max(a.g.CodeDim/2, 1)+2)+2*phases, findDeviations)
}

// meansStillFit tries the old means, at a new gain, on the pilots that the spare estimate
// was fitted to. Both are compared in its metric, as the noise may be what has changed.
func (a *auto) meansStillFit(p *link.Pilots, frame link.Frame) (link.Frame, bool) {
	fresh, old := &a.spare, &a.old
	fresh.pilots = *p
	defer fresh.release()
	metric, inverse := fresh.noise.Metric(), dense.Reciprocal(fresh.frame.Gain)
	each := func(visit func(x *link.Sample, mean []float64)) {
		for i := range p.Len {
			if x := fresh.At(i); x != nil {
				old.Label, old.Point = x.Label, x.Point
				old.Enter(p.Vector(i), frame.Offset, inverse)
				visit(x, a.live.channel.Mean(old))
			}
		}
	}
	each(func(x *link.Sample, mean []float64) { a.fit.Add(metric, mean, mean, old.Y, x.Inlier()) })
	turn := a.fit.Solve()
	var oldEnergy, freshEnergy float64
	each(func(x *link.Sample, mean []float64) {
		dense.Rotate(old.Mean, mean, turn)
		linalg.Subtract(old.Residual, old.Y, old.Mean)
		oldEnergy += x.Inlier() * dense.Quadratic(metric, old.Residual)
		freshEnergy += x.Inlier() * max(x.Q, 0.1)
	})
	frame.Gain = fresh.frame.Gain * turn
	return frame, frame.Possible() && oldEnergy <= freshEnergy*(keepRatio+keepCaution/float64(p.Len))
}

package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// A search runs on every block of a dead link, so a false find must be very rare.
	// It must be rarer still where it would cost a model.
	findDeviations, refindDeviations = 4.8, 5.8

	// The old model is kept if its noise-to-signal ratio is at most keepRatio times a fresh
	// one's, or a little more on few pilots.
	keepRatio, keepCaution = 1.4, 12
)

func (a *auto) acquire(p link.Pilots, s situation) (model, verdict) {
	if s.fits { // which a fresh fit, with no mixture, might be too weak to confirm
		return model{}, kept
	}
	fresh := &a.spare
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
	case !a.significant(energy, fresh.usable-m.fitted, s):
		return model{}, nothing
	case s.lost:
		level := float64(a.g.CodeDim) / 2 * (fresh.usable + m.fitted) / energy
		// A metric that nulls a direction hides means that are wrong in it from the level.
		allowed := keepRatio + keepCaution/fresh.usable
		if s.level < level*allowed && s.residual < fresh.residual(&p)*allowed*(1+m.fitted/fresh.usable) {
			if a.mixture != nil {
				a.mixture.Doubt()
			}
			return model{}, kept
		}
		fresh.noise.Succeed(&a.live.noise)
	}
	return a.takeSpare(s.memory, &p, s.grain), replaced
}

// significant reports whether a signal's energy is beyond chance, when the noise is known
// from so many pilots.
func (a *auto) significant(energy, pilots float64, s situation) bool {
	deviations := findDeviations
	if s.lost {
		deviations = refindDeviations
	}
	freedom := float64(min(a.g.CodeDim, 2)) * max(pilots, 1)
	return freedom*math.Log1p(energy/freedom) > dense.Chance(float64(a.g.Dim*max(a.g.CodeDim/2, 1)+2)+s.course.Freedom(), deviations)
}

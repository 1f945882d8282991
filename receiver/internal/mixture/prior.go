package mixture

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
)

const (
	// priorCost is the nats that a prior must earn.
	priorCost = 6
	// The pilots must follow it within priorDeviations. A preamble that is repeated, or keeps to
	// part of the codebook, says nothing of the payload and fails that.
	priorDeviations = 3
	priorSteps      = 6 // of Newton's method
)

// fitShaping returns the steepness of the Maxwell–Boltzmann prior that the first n pilots of
// the ring follow, or 0. Several codebooks get no prior.
func (l *Learner) fitShaping(n int) (shaping float64) {
	g, priors := l.g, l.priors
	if len(g.Books) > 1 {
		return 0
	}
	var seen, energy float64
	clear(l.tally)
	for _, label := range l.ring.labels[:n] {
		if int(label) < g.M {
			l.tally[label]++
			seen, energy = seen+1, energy+g.Energy(int(label))
		}
	}
	for range priorSteps {
		density.Priors(priors, g, shaping)
		var mean, square float64
		for j, prior := range priors {
			mean, square = mean+prior*g.Energy(j), square+prior*g.Energy(j)*g.Energy(j)
		}
		shaping = dense.Clamp(shaping+(mean-energy/seen)/(square-mean*mean+dense.Tiny), 0, density.MaxShaping)
	}
	density.Priors(priors, g, shaping)
	// Pearson's χ², with the rare codewords pooled.
	var gain, misfit, cells, pooled, expected float64
	for j, prior := range priors {
		count := float64(l.tally[j])
		gain += count * math.Log(prior*float64(g.M))
		if pooled, expected = pooled+count, expected+seen*prior; expected >= 2 {
			misfit, cells = misfit+(pooled-expected)*(pooled-expected)/expected, cells+1
			pooled, expected = 0, 0
		}
	}
	if gain > priorCost && shaping < density.MaxShaping && cells > 2 && misfit < dense.Chance(cells-2, priorDeviations) {
		return shaping
	}
	return 0
}

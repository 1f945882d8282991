package equalize

import (
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// bendFeatures are those of features, and each costs bendCost times what it earns by chance.
	bendFeatures, bendCost = 8, 4
	// ownDeviations is the level at which the patterns' means stray beyond that curve.
	ownDeviations = 2.5
)

// patterns sums what the linear model leaves of each pattern of symbols, to learn how an
// amplifier or a modulator bends the means.
type patterns struct {
	weights []float64
	errors  []complex128
	energy  float64
	rows    float64
}

func (p *patterns) layout(st *store.Store, count int) {
	p.weights, p.errors = st.Floats("pattern weights", count), st.Pairs("pattern errors", count)
	st.Float("pattern rows", &p.rows)
	st.Float("pattern energy", &p.energy)
}

func (p *patterns) add(pattern int, err complex128, weight float64) {
	p.weights[pattern] += weight
	p.errors[pattern] += complex(weight, 0) * err
	p.energy, p.rows = p.energy+weight*dense.Power(err), p.rows+weight
}

func (p *patterns) fade(keep float64) {
	p.energy, p.rows = keep*p.energy, keep*p.rows
	for i, weight := range p.weights {
		if weight < dense.Tiny {
			p.weights[i], p.errors[i] = 0, 0
		}
		p.weights[i] *= keep
		p.errors[i] *= complex(keep, 0)
	}
}

// features returns those of a pattern, whose linear mean is u, with room for the target.
func (l *learner) features(pattern int) [bendFeatures + 1]complex128 {
	u, x := l.e.linear(pattern), l.e.points[pattern%l.e.M]
	power := complex(dense.Power(u), 0)
	return [...]complex128{1, x, u, power, u * power, u * power * power, u * u, x * complex(dense.Power(x), 0), 0}
}

// bend fits a curve through the patterns' errors, and lets each keep as much of the rest as
// stands out from chance (empirical Bayes).
func (l *learner) bend() {
	p, r, bends := &l.patterns, &l.regression, l.e.rule.bends[:l.e.rule.patterns(l.e.M)]
	clear(l.e.rule.bends)
	clear(r.sums[:packed(bendFeatures+1)])
	var rows, seen, between float64
	for pattern, weight := range p.weights[:len(bends)] {
		if weight > 0 {
			v := l.features(pattern)
			v[bendFeatures] = p.errors[pattern] / complex(weight, 0)
			r.add(weight, v[:])
			rows, seen = rows+weight, seen+min(weight, 1)
		}
	}
	between, r.sums[packed(bendFeatures+1)-1] = r.diagonal(bendFeatures), complex(p.energy, 0)
	r.start(r.sums, bendFeatures+1, bendFeatures)
	// The linear terms are in from the start, as the others may only show beside them.
	for k := range 3 {
		r.include(k)
	}
	r.stepwise(rows, bendCost, func(int) float64 { return bendCost })

	within := max(p.energy-between, 0)
	variance, freedom, share := within/max(rows-seen, 1), seen-float64(r.count), 0.0
	if rest := r.residual() - within; rows > 2*seen && freedom >= 1 && variance > 0 {
		parts := l.e.parts()
		share = dense.Evidence(parts*rest/variance, dense.Chance(parts*freedom, ownDeviations)) * (rest/variance - freedom) / rows
	}
	for pattern := range bends {
		v := l.features(pattern)
		for k, feature := range v[:bendFeatures] {
			bends[pattern] += r.coefficient(k) * feature
		}
		weight := p.weights[pattern]
		bends[pattern] += (p.errors[pattern] - complex(weight, 0)*bends[pattern]) * complex(share/(1+share*weight), 0)
	}
}

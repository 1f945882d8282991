package noise

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// tail is the degrees of freedom of the Student-t weights. Fewer resist more
	// impulses, and waste more of Gaussian noise.
	tail = 4

	// A residual counts in the plain covariance with at most this energy, or this
	// many times the robust one, so that a burst does not linger.
	plainCap, plainCapRatio = 25, 100

	// changeDeviations is the level of the test for a change, which gives a false
	// alarm about once in 10⁵ looks.
	changeDeviations = 4.3
	// Noise that has grown so many times has changed somehow, and needs less proof.
	grown, grownDeviations = 1.5, 2.8
)

// plain is the inverse covariance.
type plain struct {
	scatter
	inverter *inverter
	robust   *robust
}

func (p *plain) layout(st *store.Store, inverter *inverter, robust *robust) {
	p.inverter, p.robust = inverter, robust
	p.scatter.layout(st, "plain scatter", inverter.g.Dim)
}

func (p *plain) learn(x *link.Sample, _ float64) {
	weight := 1.0
	if x.Energy > plainCap {
		weight = min(1, max(plainCap, plainCapRatio*p.robust.power())/x.Energy)
	}
	p.add(x, weight)
}

func (p *plain) solve(precision []float64) Kind {
	kind, _ := p.inverter.invert(precision, &p.scatter)
	return kind
}

// robust is the inverse covariance under Student-t weights.
type robust struct {
	scatter
	recent   scatter // since the last solve
	fitted   float64
	inverter *inverter
}

func (r *robust) layout(st *store.Store, inverter *inverter) {
	r.inverter = inverter
	r.recent.layout(st, "recent scatter", inverter.g.Dim)
	r.scatter.layout(st, "robust scatter", inverter.g.Dim)
	st.Float("fitted", &r.fitted)
}

func (r *robust) learn(x *link.Sample, _ float64) {
	r.recent.add(x, (tail+float64(r.dim))*x.Level/(tail*x.Level+x.Q))
}

func (r *robust) solve(precision []float64) Kind {
	r.merge(&r.recent)
	r.recent.fade(0)
	var kind Kind
	if kind, r.fitted = r.inverter.invert(precision, &r.scatter); kind == White {
		return White
	}
	return Robust
}

// changed reports whether the recent residuals have another shape than the
// precision expects. Their size is the lock's concern, and so is a window's ISI.
func (r *robust) changed(precision, scratch []float64) bool {
	g, n := r.inverter.g, r.recent.count
	if g.Span > 1 || n < g.ChangeSamples() {
		return false
	}
	energy, trace := anisotropy(r.recent.sum, precision, scratch, r.dim)
	// The terms differ in size, and the precision has noise of its own.
	spread := trace * trace / n * (1 + 1/float64(r.dim)) * (1 + n/max(r.count, 1))
	deviations := changeDeviations
	if trace > grown*n*float64(r.dim) {
		deviations = grownDeviations
	}
	return anisotropic(energy/spread, r.dim, deviations)
}

// lags reports whether the precision lets more of the recent residuals through than of
// the earlier ones. If not, their shape has only grown sharper.
func (r *robust) lags(precision, scratch []float64) bool {
	passed := func(s *scatter) float64 {
		s.covariance(scratch)
		return linalg.Dot(scratch, precision) / s.variance()
	}
	return passed(&r.recent) > passed(&r.scatter)
}

// white is Euclidean distance, at the robust candidate's scale.
type white struct{ source *robust }

func (white) learn(*link.Sample, float64) {}
func (white) fade(float64)                {}

func (w white) solve(precision []float64) Kind {
	dense.SetDiagonal(precision, w.source.dim, 1/w.source.variance())
	return White
}

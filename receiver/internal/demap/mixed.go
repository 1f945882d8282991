package demap

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// MixtureClip bounds the soft bits of a mixture. Its floor does so long before, as a rule.
const MixtureClip = 20

// mixed is the part of a Demapper that decodes and reads by a noise mixture. The likelihood's
// gradient ψ takes the place of metric·residual, and its Fisher information that of the metric.
// A level above the usual one widens every component.
type mixed struct {
	density.Density
	fisher density.Fisher

	priors, own []float64
	score       []float64          // scratch
	outside     density.Parameters // see Outside
}

func (m *mixed) layout(st *store.Store, g *link.Geometry, room int) {
	m.Layout(st, g, room, "rule's mixture")
	m.fisher.Layout(st, g.Dim)
	m.priors, m.score = store.Make[float64](st, g.M), store.Make[float64](st, g.Dim)
	if density.DependsOnCodeword(g) {
		m.own = store.Make[float64](st, g.M*g.Dim*g.Dim)
	}
}

// resume derives all else from the density, and gives up one that is impossible.
func (m *mixed) resume(g *link.Geometry, means []float64, books []book) (ok bool) {
	if !m.Prepare(means) || !m.fisher.Measure(&m.Density) {
		m.Form = density.None
		return false
	}
	x := score.Mixture{
		Shares: m.Shares[:m.Count], Offsets: m.Offsets[:m.Count*g.Dim], Precisions: m.Precisions[:m.Count*g.Dim*g.Dim],
		Floor: math.Exp(m.LogFloor()),
	}
	if m.Form == density.Codeword {
		m.OwnPrecisions(m.own, means)
	}
	for i := range books {
		b := &books[i]
		x.Priors = b.Rows(m.priors, 1)
		if density.Priors(x.Priors, g, m.Shaping); m.Form == density.Codeword {
			x.Own = b.Rows(m.own, g.Dim*g.Dim)
		}
		b.mixture.Set(b.means, &x)
	}
	return true
}

// measurePlain derives what the metric alone makes of the means. The nearest-neighbour rule meets
// that much more noise than the level says.
func (d *Demapper) measurePlain() {
	information := dense.Tiny * dense.Tiny
	for j := range d.g.M {
		p := d.products(d.Metric, dense.Row(d.Means, j, d.g.Dim))
		information += (p.amplitude + p.phase) / (float64(d.g.M) * d.parts)
	}
	d.plainUnit, d.reach = 1/information, d.reach/(information*d.unit)
}

// Mixed reports whether the rule has a mixture.
func (d *Demapper) Mixed() bool { return d.mixed != nil && d.mixed.Form != density.None }

// Density returns the rule's mixture, or nil.
func (d *Demapper) Density() *density.Density {
	if !d.Mixed() {
		return nil
	}
	return &d.mixed.Density
}

// Fisher returns the precision of what one sample says about its mean.
func (d *Demapper) Fisher() []float64 {
	if d.Mixed() {
		return d.mixed.fisher.Information
	}
	return d.Metric
}

// Spread returns how many times the usual noise a noise-to-signal ratio is, and at least 1.
func (d *Demapper) Spread(level float64) float64 {
	if level > d.unit {
		return level / d.unit
	}
	return 1
}

// Outside returns the mixture as it decodes at a noise-to-signal ratio, for residuals that are
// gain times the frame's. It is held in the slices of room, and the next call overwrites it.
func (d *Demapper) Outside(room density.Parameters, level float64, gain complex128) *density.Parameters {
	out := &d.mixed.outside
	*out = room
	out.Set(&d.mixed.Parameters)
	out.Widen(d.Spread(level))
	out.Turn(gain)
	return out
}

// explain scores a residual against a mean. It returns the likelihood, and how many times
// the usual noise the residual stands for.
func (d *Demapper) explain(s *scores, y, mean, residual []float64, spread float64) (likelihood, noise float64) {
	m := d.mixed
	likelihood = m.Explain(residual, mean, spread)
	m.Score(m.score, residual)
	if s.amplitude = d.unit * linalg.Dot(mean, m.score); d.g.IQ {
		s.phase, s.turn = d.unit*dense.QuadratureDot(mean, m.score), d.unit*dense.QuadratureDot(y, m.score)
	}
	return likelihood, spread * m.Surprise()
}

// AddToFit takes the pilot that was last read into a fit of the gain. It counts once for each
// component that it may have come from, whose offset turns with it.
func (d *Demapper) AddToFit(fit *link.GainFit, x *link.Sample) {
	m := d.mixed
	for k, chance := range m.Chances[:m.Count] {
		if chance > 0 {
			copy(m.score, x.Mean)
			linalg.AddScaled(m.score, 1, m.Offset(k))
			fit.Add(m.Precision(k), m.score, x.Y, m.score, x.CSI*chance)
		}
	}
}

// weighMixed is Weigh for the vector in d.y. It also averages the scores and the noise.
func (d *Demapper) weighMixed(decision uint16, level float64) (s scores, noise float64) {
	p, spread, total := &d.posterior, d.Spread(level), 0.0
	for k, j := range d.book.rivals.of(int(decision)) {
		var own scores
		linalg.Subtract(d.residual, d.y, d.mean(int(j)))
		chance, ownNoise := d.explain(&own, d.y, d.mean(int(j)), d.residual, spread)
		chance *= d.mixed.priors[d.book.First+int(j)]
		s.take(chance, own.amplitude, own.phase, linalg.Dot(d.residual, d.residual))
		s.turn, noise, total = s.turn+chance*own.turn, noise+chance*ownNoise, total+chance
		p.Symbols[k], p.Chances[k] = j, chance
	}
	n := 1 / total
	for k := range d.book.rivals.count {
		if chance := n * p.Chances[k]; chance > leastChance {
			p.Symbols[p.Len], p.Chances[p.Len] = p.Symbols[k], chance
			p.Len++
		}
	}
	s = scores{n * s.amplitude, n * s.phase, n * s.amplitudeDoubt, n * s.phaseDoubt, n * s.turn, n * s.energy}
	s.centre()
	return s, n * noise
}

func (d *Demapper) readMixed(r *link.Reading, vectors []float32, decisions []uint16, level float64) {
	for i, decision := range decisions {
		if d.enter(vectors[i*d.g.Dim:][:d.g.Dim]) {
			s, noise := d.weighMixed(decision, level)
			d.addMixed(r, &s, &d.book.points[decision], noise, 1)
		}
	}
}

// addMixed is add, with no limit on outliers: the floor bounds their noise and their scores.
func (d *Demapper) addMixed(r *link.Reading, s *scores, p *point, noise, firmness float64) {
	exposure := d.parts // every sample shows the noise alike
	d.addScores(r, s, p.times(firmness), r.AddNoise(noise*d.unit*exposure, exposure, math.MaxFloat64))
	d.addError(r, s.energy, noise*d.unit*exposure)
}

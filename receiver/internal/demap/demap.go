// Package demap holds the decision rule for each codebook. It decides symbols, keeps
// their soft bits (LLRs) calibrated, and reads what samples say about the gain and
// the noise, whether their symbols are known or only probable.
package demap

import (
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A Rule is a nearest-neighbour rule in the model's frame, and perhaps a mixture that does better.
type Rule struct {
	Means     []float64
	Precision []float64 // that decides
	Metric    []float64 // the noise's, in which likelihoods are taken
	// Excess is how much more of the usual noise the precision lets through than the metric
	// does, less 1. A precision that nulls bursts pays for it in between.
	Excess  float64
	Mixture *density.Parameters
}

// A Demapper decodes by its own copy of a rule.
type Demapper struct {
	Rule

	g          *link.Geometry
	mixed      *mixed // nil if there is no room for one
	calibrator Calibrator
	books      []book
	book       *book // the one in use
	inUse      int

	// Derived from the rule.
	points    []point
	parts     float64 // of the gain: 2 if it is complex
	unit      float64 // 1 over the metric's information about each, in an average symbol
	plainUnit float64 // the same if there were no mixture, whose Fisher information stands for the metric
	reach     float64 // that information in the precision, with its excess
	perSignal float64 // 1 over the power against which errors are measured

	// Scratch.
	posterior           Posterior
	y, residual, vector []float64
	staged, soft        []float32
}

// A point holds a mean's products with the metric S over its information, where jμ is μ
// in quadrature.
type point struct {
	amplitude, phase, cross float64 // μᵀSμ, (jμ)ᵀS(jμ) and (jμ)ᵀSμ
}

func (p point) times(factor float64) point {
	return point{factor * p.amplitude, factor * p.phase, factor * p.cross}
}

// Layout gives d its memory, with room for so many components of a mixture.
func (d *Demapper) Layout(st *store.Store, g *link.Geometry, room int) {
	d.g = g
	if d.parts = 1; g.IQ {
		d.parts = 2
	}
	st.Part("rule")
	d.Means = st.Floats("means", g.M*g.Dim)
	d.Precision, d.Metric = st.Floats("precision", g.Dim*g.Dim), st.Floats("metric", g.Dim*g.Dim)
	st.Float("excess", &d.Excess)
	if len(g.Books) > 1 {
		st.Int("codebook", &d.inUse, len(g.Books)-1)
	}
	d.calibrator.Layout(st)
	d.points, d.vector = store.Make[point](st, g.M), store.Make[float64](st, g.Dim)
	d.y, d.residual = store.Make[float64](st, g.Dim), store.Make[float64](st, g.Dim)
	bits := 0
	d.books = store.Parts(st, len(g.Books), func(i int, b *book) {
		b.layout(st, d, g.Books[i], room)
		bits = max(bits, b.Bits())
	})
	d.staged, d.soft = store.Make[float32](st, link.Block*g.Dim), store.Make[float32](st, link.Block*bits)
	if room > 0 {
		store.Keep(st, &d.mixed).layout(st, g, room)
	}
}

// Set takes a copy of a rule.
func (d *Demapper) Set(r Rule) {
	copy(d.Means, r.Means)
	copy(d.Precision, r.Precision)
	copy(d.Metric, r.Metric)
	if d.Excess = r.Excess; r.Mixture != nil {
		d.mixed.Set(r.Mixture)
	} else if d.mixed != nil {
		d.mixed.Form = density.None
	}
	d.Resume()
}

// Resume derives all else from the rule, and reports whether its mixture is possible.
func (d *Demapper) Resume() (ok bool) {
	g, m := d.g, float64(d.g.M)
	d.Use(d.inUse)
	ok = !d.Mixed() || d.mixed.resume(g, d.Means, d.books)
	sum, reach := d.setPoints()
	amplitude, phase, reach := sum.amplitude/m, sum.phase/m, reach/m
	const least = dense.Tiny * dense.Tiny
	d.unit, d.reach = 1/max((amplitude+phase)/d.parts, least), max(reach/d.parts*(1+d.Excess), least)
	if d.plainUnit = d.unit; d.Mixed() {
		d.measurePlain()
	}
	for j, p := range d.points {
		d.points[j] = p.times(d.unit)
	}
	if d.perSignal = 1 / g.Centre(d.vector, d.Means); g.Dim > g.CodeDim {
		d.perSignal = float64(g.CodeDim) / (d.parts * d.unit * (amplitude - dense.Quadratic(d.Fisher(), d.vector)))
	}
	for i := range d.books {
		b := &d.books[i]
		b.table.Set(b.means, d.Precision)
		b.measure(d)
	}
	return ok
}

// setPoints sets them to their products with the Fisher information, and returns the sum of those, and that
// of the amplitude's and the phase's in the precision.
func (d *Demapper) setPoints() (sum point, reach float64) {
	fisher := d.Fisher()
	if d.g.Dim == 2 && d.g.IQ {
		m, power := [4]float64(fisher), 0.0
		for j := range d.points {
			b, a := d.Means[2*j+1], d.Means[2*j]
			p := planarProducts(&m, a, b)
			d.points[j], sum.amplitude, sum.phase, power = p, sum.amplitude+p.amplitude, sum.phase+p.phase, power+(a*a+b*b)
		}
		return sum, power * (d.Precision[0] + d.Precision[3])
	}
	for j := range d.points {
		mean := dense.Row(d.Means, j, d.g.Dim)
		p, deciding := d.products(fisher, mean), d.products(d.Precision, mean)
		d.points[j], sum.amplitude, sum.phase, reach = p, sum.amplitude+p.amplitude, sum.phase+p.phase, reach+deciding.amplitude+deciding.phase
	}
	return sum, reach
}

func planarProducts(m *[4]float64, a, b float64) point {
	aa, bb, ab := a*a, b*b, a*b
	return point{m[0]*aa + m[3]*bb + 2*m[2]*ab, m[0]*bb + m[3]*aa - 2*m[2]*ab, (m[3]-m[0])*ab + m[2]*(aa-bb)}
}

// mean returns that of a symbol of the codebook in use.
func (d *Demapper) mean(symbol int) []float64 { return dense.Row(d.book.means, symbol, d.g.Dim) }

func (d *Demapper) products(metric, mean []float64) (p point) {
	if len(mean) == 2 && d.g.IQ {
		return planarProducts((*[4]float64)(metric), mean[0], mean[1])
	}
	if p.amplitude = dense.Apply(d.vector, metric, mean); d.g.IQ {
		p.cross = dense.QuadratureDot(mean, d.vector)
		dense.Rotate(d.vector, mean, 1i)
		p.phase = dense.Quadratic(metric, d.vector)
	}
	return p
}

// Information returns the factor from a noise-to-signal ratio to the noise's size in the metric.
func (d *Demapper) Information() float64 { return 1 / d.unit }

// Spacing returns the mean squared distance to the nearest codeword, at unit power.
func (d *Demapper) Spacing() float64 { return d.book.rivals.spacing }

// SoftScale returns the factor from score differences to soft bits at a
// noise-to-signal ratio, and their clip.
func (d *Demapper) SoftScale(level float64) (scale, clip float64) {
	return d.calibrator.Scale / (level * d.reach), d.calibrator.Clip
}

// AdoptSoft forgets the calibration, and returns the noise-to-signal ratio at which
// the soft bits have the given scale.
func (d *Demapper) AdoptSoft(scale, clip float64) (level float64) {
	if level = dense.Clamp(1/(scale*d.reach), link.MinLevel, link.MaxLevel); d.Mixed() {
		level = d.unit
	}
	d.calibrator = Calibrator{Scale: scale * level * d.reach, Clip: clip}
	return level
}

// ForgetCalibration goes back to the scale that suits Gaussian noise.
func (d *Demapper) ForgetCalibration() { d.calibrator.Restart() }

// Calibrate fits the soft bits' scale and clip to the pilots marked so far, and then
// keeps the given share of those.
func (d *Demapper) Calibrate(heavyTails bool, keep float64) {
	d.calibrator.Solve(heavyTails)
	d.calibrator.Fade(keep)
}

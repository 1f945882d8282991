// Package preamble tells whether samples hold a frame's pilots, through any linear channel, under
// a carrier offset and under interference.
//
// The test is Bartlett's, of the canonical correlations ρ between the n pilots' p reals and the
// samples' q reals: without the pilots, −(n − (p+q+1)/2)·Σ ln(1 − ρ²) is χ² with p·q degrees of
// freedom. Unlike a plain correlation it stays sharp when an interferer swamps one direction or one
// antenna. Pillai's n·Σρ² is its wary twin: it is weaker on a good link, but its tail is no heavier
// for samples that take few values, as payload does.
package preamble

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// MinPilots is the fewest that can tell one frame from noise.
	MinPilots = 13
	// MaxExtent is how far into a frame pilots are used.
	MaxExtent = 1 << 16

	// A test takes whole runs of pilots until it has enoughPilots, and never more than maxPilots.
	// Further runs would add evidence, but also latency, frequencies to try, and phase noise.
	enoughPilots, maxPilots = 32, 1024
	// Each echo that is allowed for costs evidence, so few pilots allow few.
	maxSpread, pilotsPerSpread = 4, 16
)

// A Pattern is a frame's pilots, and the shape of the samples.
type Pattern struct {
	Points       []float64
	Positions    []int64
	CodeDim, Dim int
	IQ           bool
}

// A Test looks for one pattern. It allocates nothing after NewTest.
type Test struct {
	pattern      Pattern
	path, echoes *template // echoes is nil unless they are allowed for
	rows, turned []float64 // the samples at the pilots; the same without the carrier offset
	whitener     whitener
	cross        []float64
}

// NewTest returns a test, or nil if the pilots are too few or all zero.
func NewTest(p Pattern, echoes bool) *Test {
	n := 0
	for n < min(len(p.Positions), maxPilots) && p.Positions[n] < MaxExtent && (n < max(enoughPilots, 4*(p.Dim+p.CodeDim)) || p.Positions[n] == p.Positions[n-1]+1) {
		n++
	}
	t := &Test{pattern: p, path: newTemplate(p, n, 0)}
	if t.path == nil {
		return nil
	}
	for spread := min(maxSpread, n/pilotsPerSpread); echoes && t.echoes == nil && spread > 0; spread-- {
		t.echoes = newTemplate(p, n, spread)
	}
	t.whitener.init(p.Dim)
	width := t.whitener.width
	t.rows, t.turned, t.cross = make([]float64, n*width), make([]float64, n*width), make([]float64, width)
	return t
}

// Pilots returns how many of the frame's first pilots are used.
func (t *Test) Pilots() int { return len(t.path.positions) }

// Extent returns how many symbols from a frame's start the test reads.
func (t *Test) Extent() int { return t.path.extent() }

// Echoes reports whether the test allows for echoes.
func (t *Test) Echoes() bool { return t.echoes != nil }

// Evidence is a statistic that is χ² by chance.
type Evidence struct {
	ChiSquared, Freedom float64
	choice              float64 // ln of the number of tries that it is the best of
}

// Add takes in the evidence of other samples.
func (e *Evidence) Add(o Evidence) {
	e.ChiSquared, e.Freedom, e.choice = e.ChiSquared+o.ChiSquared, e.Freedom+o.Freedom, e.choice+o.choice
}

// Certainty returns the evidence in standard normal deviations above chance, by Wilson and
// Hilferty's approximation. It is never below 0.
func (e Evidence) Certainty() float64 {
	if e.Freedom == 0 {
		return 0
	}
	variance := 2 / (9 * e.Freedom)
	z := max(0, math.Cbrt(e.ChiSquared/e.Freedom)-1+variance) / math.Sqrt(variance)
	return math.Sqrt(max(0, z*z-2*e.choice))
}

// A Match is what one frame's samples show.
type Match struct {
	Evidence          // Bartlett's
	Wary     Evidence // Pillai's
	trial
}

// A trial is one way to read a frame.
type trial struct {
	shape     *template
	frequency float64
	// steady says that the interference does not turn with the carrier, and so is whitened first.
	steady bool
}

// Match tests the frame that opens samples, at a likely carrier offset. Unless the certainty is
// then enough, it also tries the offset that suits the samples best.
func (t *Test) Match(samples []float32, frequency, enough float64) Match {
	return t.match(t.path, samples, frequency, enough)
}

// MatchEchoes is Match for the paths on both sides too.
func (t *Test) MatchEchoes(samples []float32, frequency, enough float64) Match {
	return t.match(t.echoes, samples, frequency, enough)
}

func (t *Test) match(shape *template, samples []float32, frequency, enough float64) Match {
	rows := t.gather(shape, samples)
	best := t.correlate(rows, trial{shape, frequency, false}, 0)
	if best.Certainty() >= enough || len(shape.spectrum.frequencies) == 1 {
		return best
	}
	frequency = shape.spectrum.peak(t.whitened(rows))
	for _, steady := range [...]bool{false, true} {
		if m := t.correlate(rows, trial{shape, frequency, steady}, shape.spectrum.choice); m.Certainty() > best.Certainty() {
			best = m
		}
	}
	return best
}

func (t *Test) whitened(rows []float64) []float64 {
	white := t.turned[:len(rows)]
	if clear(white); t.whitener.fit(rows) {
		t.whitener.apply(white, rows)
	}
	return white
}

// Repeat returns the wary evidence of a later frame than m's, read in the same way.
func (t *Test) Repeat(samples []float32, m *Match) Evidence {
	return t.correlate(t.gather(m.shape, samples), m.trial, 0).Wary
}

// Rise returns the power at a frame's pilots, over that of as many samples before it. Those open samples.
func (t *Test) Rise(samples []float32) float64 {
	var before, after float64
	dim := t.pattern.Dim
	for i, position := range t.path.positions {
		for k := range dim {
			x, y := float64(samples[i*dim+k]), float64(samples[(t.Pilots()+position)*dim+k])
			before, after = before+x*x, after+y*y
		}
	}
	return after / before
}

// gather returns the samples at a template's pilots, without impulses or DC.
func (t *Test) gather(shape *template, samples []float32) []float64 {
	dim, width := t.pattern.Dim, t.whitener.width
	rows := t.rows[:len(shape.positions)*width]
	for i, at := 0, 0; i < len(shape.spectrum.segments); i++ {
		run := &shape.spectrum.segments[i]
		at += load(rows[at:], samples[run.position*dim:][:(run.last-run.first)*dim], dim)
	}
	t.whitener.condition(rows, shape.centred)
	return rows
}

func (t *Test) correlate(rows []float64, way trial, choice float64) Match {
	w, shape, m := &t.whitener, way.shape, Match{trial: way}
	if way.steady {
		rows = t.whitened(rows)
	}
	if t.pattern.IQ && way.frequency != 0 {
		rows = t.derotate(shape, rows, way.frequency)
	}
	if !w.fit(rows) {
		return m
	}
	// The eigenvalues of I − left are the squares of the canonical correlations.
	left, explained := w.scratch, 0.0
	dense.SetDiagonal(left, w.width, 1+negligible)
	for _, column := range shape.columns {
		project(t.cross, column, rows)
		w.apply(t.cross, t.cross)
		dense.AddLower(left, -1, t.cross)
		explained += linalg.Dot(t.cross, t.cross)
	}
	if dense.Square(left, w.width).Mirror(); !dense.Factor(left, w.width) {
		return m
	}
	n, p, q := shape.freedom(), float64(len(shape.columns)), float64(t.pattern.Dim)
	m.Evidence = Evidence{max(0, -(n-(p+q+1)/2)*dense.LogDeterminant(left, w.width)), p * q, choice}
	m.Wary = Evidence{n * explained, p * q, choice}
	return m
}

func (t *Test) derotate(shape *template, rows []float64, frequency float64) []float64 {
	width, turned := t.whitener.width, t.turned[:len(rows)]
	rotor, step, last := complex128(1), cmplx.Rect(1, -frequency), -1
	for i, position := range shape.positions {
		if position == last+1 {
			rotor *= step
		} else {
			rotor = cmplx.Rect(1, -frequency*float64(position+1))
		}
		for k := i * width; k < (i+1)*width; k += 2 {
			y := rotor * complex(rows[k], rows[k+1])
			turned[k], turned[k+1] = real(y), imag(y)
		}
		last = position
	}
	return turned
}

// project sets dst to the sum of the rows, each times its weight.
func project(dst, weights, rows []float64) {
	width := len(dst)
	for k := 0; k < width; k += 2 {
		var x, y float64
		for i, weight := range weights {
			pair := rows[i*width+k:][:2]
			x, y = x+weight*pair[0], y+weight*pair[1]
		}
		dst[k], dst[k+1] = x, y
	}
}

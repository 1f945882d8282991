// Package noise learns the precision from residuals. Several candidates learn side
// by side, and the one that would have erred least on pilots that it had not yet
// seen decodes.
//
// A residual's gauge is its length as a share of the way to the nearest decision boundary,
// so beyond 1 it is an error. A start is the plain or the robust inverse covariance, which
// margin steps refine. Γ ≤ 1 scales the distances between codewords, as a lower SNR would.
package noise

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Kind names where a precision came from.
type Kind int

// The kinds of precision.
const (
	White Kind = iota
	Circular
	Full
	Robust
	Margin
	RobustMargin
)

// A candidate is one model of the noise.
type candidate interface {
	// learn takes in a residual. If its label is known, gauge says how near it came
	// to erring under this candidate.
	learn(x *link.Sample, gauge float64)
	// solve writes the precision, and names it.
	solve(precision []float64) Kind
	// fade keeps the given share of the past.
	fade(keep float64)
}

// The candidates, in order of preference on a near tie. Each is solved after those
// that it builds on.
const (
	plainCandidate = iota
	robustCandidate
	whiteCandidate
	plainMarginCandidate
	robustMarginCandidate
	candidates

	starts = 2 // the first two start a margin learner each
)

const (
	// marginSamples is the fewest residuals on which the margin steps can beat their
	// start other than by luck.
	marginSamples = 100

	// The deviations by which the margin steps must beat their start. If the noise is
	// not elliptical they have the benefit of the doubt in the plane, and lose it with
	// each further dimension that they could overfit.
	ellipticalDeviations                   = 2.5
	planarDeviations, deviationsADimension = -0.8, 0.3

	// Once the noise has kept its shape for calmSamples with no margin learner ahead, only one sample
	// in calmStride is judged and stepped on. That is a prime, which few pilot patterns keep step with.
	calmSamples, calmStride = 4096, 5
)

// A Noise holds the candidates and their record.
type Noise struct {
	g        *link.Geometry
	means    []float64
	inverter inverter
	plain    plain
	robust   robust
	white    white
	margins  [starts]margin
	all      [candidates]candidate

	cells   [candidates]cell
	judge   judge
	ellipse ellipseTest
	chosen  int
	calm    int // samples since the shape changed; from calmSamples on it counts off the stride
	unrest  unrest
	random  dense.Random

	matrix, vector []float64 // scratch
}

// Layout gives n its memory. It reads the means from the given table. Only one
// that is online takes Add.
func (n *Noise) Layout(st *store.Store, g *link.Geometry, means []float64, online bool) {
	n.g, n.means = g, means
	n.inverter.layout(st, g)
	n.plain.layout(st, &n.inverter, &n.robust)
	n.robust.layout(st, &n.inverter)
	n.white.source = &n.robust
	n.all = [candidates]candidate{&n.plain, &n.robust, &n.white, &n.margins[0], &n.margins[1]}
	for c, name := range [candidates]string{"plain", "robust", "white", "plain margin", "robust margin"} {
		st.Part(name)
		n.cells[c].layout(st, g, c >= plainMarginCandidate)
		if start := c - plainMarginCandidate; start >= 0 {
			n.margins[start].layout(st, Margin+Kind(start), &n.cells[start], &n.cells[c], g.Dim, online)
		}
	}
	n.judge.layout(st)
	n.unrest.layout(st, g.Dim)
	n.ellipse.layout(st, g.Dim)
	st.Part("noise")
	st.Int("chosen", &n.chosen, candidates-1)
	st.Int("calm", &n.calm, calmSamples+calmStride)
	st.Uint64("random", (*uint64)(&n.random))
	n.matrix, n.vector = store.Make[float64](st, g.Dim*g.Dim), store.Make[float64](st, g.Dim)
}

// Start readies a Noise whose state has been cleared.
func (n *Noise) Start(seed uint64) {
	n.random, n.chosen = dense.Random(seed), robustCandidate
	n.Assume(1)
	for i := range n.margins {
		n.margins[i].restart()
	}
}

// Assume makes the metric that of white noise with the given variance in each real.
func (n *Noise) Assume(variance float64) { dense.SetDiagonal(n.Metric(), n.g.Dim, 1/variance) }

// Precision returns the chosen precision and its kind.
func (n *Noise) Precision() ([]float64, Kind) {
	return n.cells[n.chosen].precision, n.cells[n.chosen].kind
}

// Metric returns the precision in which residuals are weighed and the gain is
// measured. It is the robust one, unless that has proved worse than none.
func (n *Noise) Metric() []float64 {
	if n.chosen == whiteCandidate {
		return n.cells[whiteCandidate].precision
	}
	return n.cells[robustCandidate].precision
}

// Fitted returns how many samples' worth of freedom the metric has used up.
func (n *Noise) Fitted() float64 { return n.robust.fitted }

// Add scores the candidates on a sample, and then lets them learn from it.
func (n *Noise) Add(x *link.Sample) {
	if n.calm++; n.calm >= calmSamples+calmStride {
		n.calm = calmSamples
	}
	if n.calm > calmSamples && n.chosen < plainMarginCandidate {
		n.plain.learn(x, 0)
		n.robust.learn(x, 0)
		return
	}
	var gauges [candidates]float64
	weight := x.Weight
	if n.gauge(&gauges, x.Residual); x.Known {
		weight = 1
		n.ellipse.add(x.Residual, x.Q, x.Level)
	}
	n.judge.survey(&gauges, weight)
	n.judge.score(&gauges, weight)
	for c, candidate := range &n.all {
		candidate.learn(x, gauges[c])
	}
}

func (n *Noise) gauge(gauges *[candidates]float64, residual []float64) {
	for c := range n.cells {
		gauges[c] = n.cells[c].gauge(residual)
	}
}

// Changed reports whether the noise has taken another shape since the last Solve. If
// so, the robust covariance starts again from there. The plain one keeps its memory,
// which suits interference that comes and goes.
func (n *Noise) Changed() bool {
	changed := n.robust.changed(n.cells[robustCandidate].precision, n.matrix)
	if changed {
		if n.robust.lags(n.cells[robustCandidate].precision, n.matrix) {
			n.unrest.changes++
		}
		n.calm = 0
		n.robust.fade(0)
		n.margins[robustCandidate].restart()
	}
	// While white decodes, a further change leaves nothing to learn again.
	return changed && !(n.unrest.changes-1 > restless && n.chosen == whiteCandidate)
}

// Elapse says over how many symbols the samples since the last Solve came. Solve follows it.
func (n *Noise) Elapse(symbols float64) {
	n.unrest.pass(&n.robust.recent, symbols, n.cells[whiteCandidate].precision, n.matrix)
}

// Succeed makes n the successor of a Noise that no longer fitted, which is one more change.
// Only one that failed young speaks of restless noise.
func (n *Noise) Succeed(old *Noise) {
	n.unrest.changes = (old.unrest.changes + 1) * math.Exp(-old.judge.count/youngRecord)
	n.choose()
}

// Solve brings the candidates up to date, and chooses among them.
func (n *Noise) Solve(s Signal) {
	n.Choose(s)
	n.Aim()
}

// Choose is Solve but for the cells, which stay those of the earlier precisions until Aim.
func (n *Noise) Choose(s Signal) {
	n.solve(s)
	n.choose()
	n.judge.setGamma()
}

func (n *Noise) solve(s Signal) {
	n.inverter.prepare(s, n.means, n.Metric())
	for c, candidate := range &n.all {
		n.cells[c].kind = candidate.solve(n.cells[c].precision)
	}
}

// Aim moves the cells to another codeword.
func (n *Noise) Aim() {
	anchor := n.random.Below(n.g.M)
	book := n.g.Books[n.g.BookOf(anchor)]
	var near rivals
	for c := range n.cells {
		n.cells[c].aim(book.Rows(n.means, n.g.Dim), anchor-book.First, &near, n.vector)
	}
}

func (n *Noise) choose() {
	deviations := math.Inf(1)
	if n.judge.count >= marginSamples {
		lenient := min(planarDeviations+deviationsADimension*float64(n.g.Dim-2), judgeDeviations)
		deviations = ellipticalDeviations + (lenient-ellipticalDeviations)*n.ellipse.evidence(n.Metric(), n.matrix)
	}
	robust := judgeDeviations
	if n.HeavyTails() { // each impulse moves the plain covariance, whose record is then out of date
		robust = -judgeDeviations
	}
	if n.chosen = n.judge.best(robust, deviations); n.unrest.restless() && !n.judge.farAhead(n.chosen, whiteCandidate) {
		n.chosen = whiteCandidate
	}
}

// Fade keeps the given share of the residuals, and at most so many pilots of the record
// on which the choice is made.
func (n *Noise) Fade(keep, pilots float64) {
	for _, candidate := range &n.all {
		candidate.fade(keep)
	}
	if n.judge.count > pilots {
		n.ellipse.fade(pilots / n.judge.count)
		n.judge.fade(pilots / n.judge.count)
	}
}

// Rescale divides the residuals so far by size.
func (n *Noise) Rescale(size float64) {
	for _, s := range [...]*scatter{&n.plain.scatter, &n.robust.scatter, &n.robust.recent} {
		linalg.Scale(s.sum, 1/(size*size))
		s.energy2 /= size * size * size * size
	}
}

// Believe takes the noise to have the given precision, as if so many samples had
// shown it.
func (n *Noise) Believe(precision []float64, samples float64, s Signal) {
	dim, p := n.g.Dim, &n.plain.scatter
	copy(n.matrix, precision)
	dense.AddDiagonal(n.matrix, dim, relativeFloor*dense.Square(precision, dim).Trace()+absoluteFloor)
	if dense.Factor(n.matrix, dim) {
		dense.AddInverse(p.sum, samples, n.matrix, dim)
	}
	p.weight, p.count = samples, samples
	p.energy2 = samples * p.power() * p.power()
	n.robust.merge(p)
	n.Solve(s)
}

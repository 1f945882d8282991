package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// PrecisionKind names where a precision came from.
type PrecisionKind int

// The kinds of precision.
const (
	WhitePrecision PrecisionKind = iota
	CircularPrecision
	FullPrecision
	RobustPrecision
	MarginPrecision
	RobustMarginPrecision
)

const (
	// marginMinSamples is the fewest residuals on which the margin steps can
	// beat their start other than by luck.
	marginMinSamples = 100

	// The deviations by which the margin steps must beat their start. If the
	// noise is not elliptical they have the benefit of the doubt in the plane,
	// and lose it with each further dimension that they could overfit.
	ellipticalDeviations                   = 2.5
	planarDeviations, deviationsADimension = -0.8, 0.3

	// A residual counts in the plain covariance with at most this energy, or
	// this many times the robust one, so that a burst does not linger.
	plainCap      = 25
	plainCapRatio = 100

	heavyRatio = 1.8 // of the plain covariance to the robust one; Gaussian noise gives 1.2

	minKeep = 0.01 // of the means' sums, when the noise falls

	spreadMemory = 1024 // the spread is one number, and can afford to forget sooner
)

// noise learns the precision from residuals: two starts, their refinements by
// margin steps, and the choice among them. The plain covariance keeps its whole
// memory, which suits interference that comes and goes; the robust one starts
// again when the noise changes.
type noise struct {
	*workspace
	means         *means
	plain, robust scatter
	older         scatter // the robust scatter at the last look for a change
	cells         [candidates]cell
	margins       [starts]margin
	judge         judge
	ellipse       ellipseTest
	anchor        int
	chosen        int
	structure     int     // the plain covariance's PrecisionKind
	limit         float64 // the cap on a residual's energy in it
}

func (n *noise) layout(st *store.Store, w *workspace, e *means) {
	n.workspace, n.means = w, e
	n.plain.layout(st, "plain scatter", w.dim)
	n.robust.layout(st, "robust scatter", w.dim)
	n.older.layout(st, "older scatter", w.dim)
	for c, name := range [candidates]string{"plain", "robust", "white", "plain margin", "robust margin"} {
		n.cells[c].layout(st, name, &w.sizes)
	}
	n.margins[plainCandidate].layout(st, "plain steps", w)
	n.margins[robustCandidate].layout(st, "robust steps", w)
	n.judge.layout(st)
	n.ellipse.layout(st, w.dim)
	st.Part("noise")
	st.Int("anchor", &n.anchor, w.m-1)
	st.Int("chosen", &n.chosen, candidates-1)
	st.Int("structure", &n.structure, int(FullPrecision))
	st.Float("limit", &n.limit)
}

// metric is the precision in which residuals are weighed and the phase is measured.
// It is the robust one, unless that has proved worse than none.
func (n *noise) metric() []float64 { return n.metricCell().precision }

func (n *noise) metricCell() *cell {
	if n.chosen == whiteCandidate {
		return &n.cells[whiteCandidate]
	}
	return &n.cells[robustCandidate]
}

func (n *noise) kind() PrecisionKind {
	return [candidates]PrecisionKind{
		PrecisionKind(n.structure), RobustPrecision, WhitePrecision, MarginPrecision, RobustMarginPrecision,
	}[n.chosen]
}

// heavyTails reports whether outliers hold much of the noise's energy. It uses
// the metric, in which a strong jammer does not hide them.
func (n *noise) heavyTails() bool {
	n.plain.covariance(n.matrix, n.dim)
	return n.plain.weight > 0 && linalg.Dot(n.matrix, n.metric()) > heavyRatio*float64(n.dim)
}

// add takes a residual into the two scatters.
func (n *noise) add(residual []float64, energy, weight float64) {
	n.robust.add(residual, energy, weight)
	if energy > n.limit {
		n.plain.add(residual, energy, n.limit/energy)
		return
	}
	n.plain.add(residual, energy, 1)
}

func (n *noise) gauge(gauges *[candidates]float64, residual []float64) {
	if len(residual) == 2 && len(n.cells[0].facets) == 12 {
		for c := range n.cells {
			gauges[c] = planarGauge((*[12]float64)(n.cells[c].facets), residual[0], residual[1])
		}
		return
	}
	for c := range n.cells {
		gauges[c] = n.cells[c].gauge(residual)
	}
}

func (n *noise) addSpread(residual []float64) {
	if len(residual) == 2 {
		for c := range n.cells {
			cell := &n.cells[c]
			cell.addSpread(cell.facets[0]*residual[0] + cell.facets[1]*residual[1])
		}
		return
	}
	for c := range n.cells {
		n.cells[c].addSpread(linalg.Dot(residual, n.cells[c].facets))
	}
}

// step makes one PEGASOS step from each start.
func (n *noise) step(gauges *[candidates]float64, residual []float64) {
	for start := range n.margins {
		c := plainMarginCandidate + start
		if g := &n.margins[start]; g.count(gauges[c]) {
			g.step(residual, &n.cells[c], n.means, n.anchor)
		}
	}
}

// stepOn is step for a residual whose gauges are not known yet.
func (n *noise) stepOn(residual []float64) {
	var gauges [candidates]float64
	for c := plainMarginCandidate; c < candidates; c++ {
		gauges[c] = n.cells[c].gauge(residual)
	}
	n.step(&gauges, residual)
}

// solveRobust updates the metric. The means used up fitted of its residuals.
func (n *noise) solveRobust(fitted float64) {
	n.invert(n.cells[robustCandidate].precision, &n.robust, fitted)
	n.limit = max(plainCap, plainCapRatio*n.robust.power(n.dim))
}

// solve brings the starts and the identity up to date.
func (n *noise) solve(fitted float64) {
	n.solveRobust(fitted)
	n.structure = int(n.invert(n.cells[plainCandidate].precision, &n.plain, fitted))
	setIdentity(n.cells[whiteCandidate].precision, n.dim, float64(n.dim)/(n.robust.power(n.dim)+absoluteFloor))
	for start := range n.margins {
		n.margins[start].rebase(n.cells[start].precision)
	}
}

// aim moves the cells to another codeword, and takes in the margin steps so far.
func (n *noise) aim() {
	n.anchor = n.random.below(n.m)
	for start := range n.margins {
		n.margins[start].result(n.cells[plainMarginCandidate+start].precision)
	}
	for c := range n.cells {
		n.cells[c].aim(n.means, n.anchor)
	}
	for start := range n.margins {
		n.margins[start].aim(n.cells[start].depth)
	}
}

func (n *noise) choose() {
	deviations := math.Inf(1)
	if n.judge.count >= marginMinSamples {
		deviations = ellipticalDeviations
		if n.ellipse.fails(n.workspace, n.metric()) {
			deviations = min(planarDeviations+deviationsADimension*float64(n.dim-2), judgeDeviations)
		}
	}
	n.chosen = n.judge.best(deviations)
}

// forgetRecord fades the evidence on which the choice is made.
func (n *noise) forgetRecord(keep float64) {
	n.judge.fade(keep)
	n.ellipse.fade(keep)
}

// fade forgets by the given share of the memory.
func (n *noise) fade(keep, memory float64) {
	n.plain.fade(keep)
	n.robust.fade(keep)
	n.older.fade(keep)
	for start := range n.margins {
		n.margins[start].steps = min(n.margins[start].steps, 8*memory)
	}
	n.limitSpread(min(memory, spreadMemory))
}

func (n *noise) limitSpread(samples float64) {
	for c := range n.cells {
		if cell := &n.cells[c]; cell.spreadWeight > samples {
			cell.fadeSpread(samples / cell.spreadWeight)
		}
	}
}

// checkChange drops the older part of the robust scatter if the part since the
// last mark differs from it, and reports whether it did.
func (n *noise) checkChange() (changed bool) {
	if n.robust.weight-n.older.weight < n.changeSamples() || n.older.weight < n.changeSamples()/2 {
		return false
	}
	recent := &n.recent
	recent.set(&n.robust)
	recent.merge(-1, &n.older)
	difference, level := n.difference(&n.robust, &n.older, recent), n.changeLevel(float64(n.dim*(n.dim+1)/2))
	if !(difference > level) {
		return false
	}
	n.means.fade(clamp(recent.power(n.dim)/n.older.power(n.dim), minKeep, 1)) // samples from noisier times count for less
	n.robust.set(recent)
	n.robust.merge(min(1, recent.weight/n.older.weight)*level*level/(difference*difference), &n.older)
	n.forgetRobust()
	return true
}

// mark makes all of the robust scatter its older part, once enough has come to judge.
func (n *noise) mark() {
	if n.robust.weight-n.older.weight >= n.changeSamples() {
		n.older.set(&n.robust)
	}
}

// forgetRobust drops what rested on a robust scatter that no longer holds.
func (n *noise) forgetRobust() {
	n.older.set(&n.robust)
	n.margins[robustCandidate].restart()
	n.limitSpread(n.robust.weight / 4)
}

func (n *noise) restartMargins() {
	for start := range n.margins {
		n.margins[start].restart()
	}
}

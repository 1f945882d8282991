package mixture

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
)

const (
	// Offsets that are free, or share a free shape, must lie so many deviations apart. Closer ones
	// only describe a light tail, which the margin steps decide better at a fraction of the cost.
	// Any other offsets must then do better than they did, and gain lightGain nats a residual.
	apart, lightGain = 4, 0.1

	// No contest is held unless a residual goes this share of the way to the nearest codeword.
	nearShare = 0.25
)

// near reports whether any residual comes near to another codeword.
func (l *Learner) near() bool {
	dim, spacing := l.g.Dim, math.MaxFloat64
	for _, book := range l.g.Books {
		means := book.Rows(l.means, dim)
		for j := 1; j < book.Len; j++ {
			spacing = min(spacing, dense.SquaredDistance(means[:dim], dense.Row(means, j, dim)))
		}
	}
	for i := range l.contest.judged {
		if residual := l.ring.read(l.residual, i); linalg.Dot(residual, residual) > nearShare*nearShare*spacing {
			return true
		}
	}
	return false
}

// enters reports whether the ring can show a model.
func (l *Learner) enters(m *model) bool {
	n := l.contest.judged
	switch {
	case !m.suits(l.g, l.room):
		return false
	case m.form == density.Codeword: // the ring has no mean for any other pilot
		return !slices.Contains(l.ring.labels[:n], uint16(l.g.PointLabel()))
	}
	return m.form != density.Clusters || n >= pilotsACluster*m.count
}

// gaussian returns the merit of the better of white and tilted Gaussian noise, on a run of the ring.
func (l *Learner) gaussian(from, to int) (merit float64) {
	dim, n, scatter := l.g.Dim, float64(to-from), l.trial.matrix
	clear(scatter)
	for i := from; i < to; i++ {
		dense.AddLower(scatter, 1/n, l.ring.read(l.residual, i))
	}
	dense.Square(scatter, dim).Mirror()
	d := float64(dim)
	of := func(logDeterminant, parameters float64) float64 {
		return -n/2*(logDeterminant+d*math.Log(2*math.Pi*math.E)) - parameterCost*parameters
	}
	merit = of(d*math.Log(l.trial.trace(scatter)/d+absoluteFloor), 1)
	if dense.AddDiagonal(scatter, dim, absoluteFloor); dense.Factor(scatter, dim) {
		merit = max(merit, of(dense.LogDeterminant(scatter, dim), d*(d+1)/2))
	}
	return merit
}

// expect is the trial's E step over a run of the ring. It returns the log-likelihood.
func (l *Learner) expect(from, to int) (sum float64) {
	f := &l.trial
	if l.g.Dim != 2 || f.Form == density.Codeword {
		return l.expectEach(from, to)
	}
	clear(f.sums)
	for _, residuals := range l.ring.runs(from, to) {
		logs, strays := f.ExplainPlane(density.Sums{Counts: f.counts, Firsts: f.firsts, Seconds: f.seconds}, residuals, faint)
		sum, *f.strays = sum+logs, *f.strays+strays
	}
	return sum + float64(to-from)*f.Top()
}

// expectEach is expect for any form and dimension.
func (l *Learner) expectEach(from, to int) (sum float64) {
	const run = 8 // likelihoods whose product stays in range
	f, g, product := &l.trial, l.g, 1.0
	clear(f.sums)
	for i := from; i < to; i++ {
		residual, mean := l.ring.read(l.residual, i), l.origin
		if label := l.ring.label(i); label < g.M {
			mean = dense.Row(l.means, label, g.Dim)
		}
		product *= f.Explain(residual, mean, 1)
		if f.add(residual, mean, 1); i%run == run-1 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product) + float64(to-from)*f.Top()
}

// steady reports whether the trial beats a Gaussian on each half of the ring. Otherwise it may
// only describe a start or a change of the link, with a component for before and one for after.
func (l *Learner) steady() bool {
	n, cost := l.contest.judged, parameterCost*l.trial.model().parameters(l.g.Dim)/2
	return l.expect(0, n/2)-cost > l.gaussian(0, n/2) && l.expect(n/2, n)-cost > l.gaussian(n/2, n)
}

// separate reports whether the trial's offsets lie apart, on average.
func (l *Learner) separate() bool {
	f, average := &l.trial, 0.0
	for k, share := range f.Shares[:f.Count] {
		nearest := math.MaxFloat64
		for other := range f.Count {
			if linalg.Subtract(f.vector, f.Offset(k), f.Offset(other)); other != k {
				nearest = min(nearest, dense.Quadratic(f.Precision(k), f.vector))
			}
		}
		average += share * math.Sqrt(nearest)
	}
	return average >= apart
}

package mixture

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// Offsets are worse than none once the neighbour has moved. They are given up when a CUSUM of
	// the nats by which a Gaussian predicts better comes to behindLimit.
	behindLimit = 40

	// New offsets sharpen as the loops settle, so they forget within this share of their age.
	youngShare = 0.3
	// A mixture has too many parameters for a memory shorter than leastMemory.
	leastMemory = 256
)

// Active reports whether there is a mixture in use.
func (l *Learner) Active() bool { return l != nil && l.active.Form != density.None }

// Density returns the mixture in use.
func (l *Learner) Density() *density.Density { return &l.active.Density }

// Fisher returns what one of its samples says.
func (l *Learner) Fisher() *density.Fisher { return &l.fisher }

// Fitted returns how many samples' worth of freedom it has used up.
func (l *Learner) Fitted() float64 { return l.active.model().parameters(l.g.Dim) / float64(l.g.Dim) }

// Offset reports whether its components have means of their own.
func (l *Learner) Offset() bool { return l.active.model().offset() }

// White reports whether its components are round.
func (l *Learner) White() bool { return l.active.model().spread == white }

// Explain shares a sample out among the components in use.
func (l *Learner) Explain(x *link.Sample) { l.active.Explain(x.Residual, x.Mean, x.Level) }

// Add explains a sample, and learns from it.
func (l *Learner) Add(x *link.Sample) {
	f := &l.active
	if f.model().offset() {
		behind := l.plainTop - x.Q/2 - f.Top() - math.Log(f.Explain(x.Residual, x.Mean, 1))
		l.behind = dense.Clamp(l.behind+x.Weight*behind, 0, behindLimit)
	}
	l.Explain(x)
	f.add(x.Residual, x.Mean, x.Weight)
	l.age = min(l.age+x.Weight, link.Absurd)
}

// Clean makes the sample that was last explained one of Gaussian noise; see density.Fisher.
func (l *Learner) Clean(x *link.Sample) { l.fisher.Clean(x, &l.active.Density) }

// Solve brings the mixture in use up to date with its sums, whose residuals it first divides by size.
func (l *Learner) Solve(size float64) {
	if l.grain /= size; !l.Active() {
		return
	}
	l.active.rescale(size)
	if l.active.Prepare(l.means) && l.active.weight() >= 1 {
		l.active.maximise(l.leastVariance(), false)
	}
	l.prepare()
}

// Follow must come after a change of the means or the metric that no Solve follows.
func (l *Learner) Follow() {
	if l.Active() {
		l.prepare()
	}
}

// prepare derives what the mixture in use needs, and gives up one that is no density.
func (l *Learner) prepare() (ok bool) {
	dim, root := l.g.Dim, l.trial.matrix
	copy(root, l.noise.Metric())
	dense.Factor(root, dim)
	l.plainTop = (dense.LogDeterminant(root, dim) - float64(dim)*math.Log(2*math.Pi)) / 2
	if ok = l.active.Prepare(l.means) && l.fisher.Measure(&l.active.Density); !ok {
		l.active.Form = density.None
	}
	return ok
}

// Clear empties the sums.
func (l *Learner) Clear() { clear(l.active.sums) }

// Fade keeps the given share of the sums.
func (l *Learner) Fade(keep float64) {
	if weight := l.active.weight(); weight > 0 {
		keep = min(max(keep, leastMemory/weight), (lookPeriod+youngShare*l.age)/weight, 1)
	}
	for i, sum := range l.active.sums {
		if l.active.sums[i] = keep * sum; math.Abs(sum) < dense.Tiny*dense.Tiny*dense.Tiny {
			l.active.sums[i] = 0
		}
	}
}

package noise

import (
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	folds        = 4
	minValidated = 16 // with fewer pilots, held-out errors say nothing

	// The margin steps make so many passes over the pilots, within bounds.
	marginPasses       = 6
	minSteps, maxSteps = 2000, 60000

	// Moving the cells to another codeword costs about m·dim² operations. A pass
	// does it as often as this budget allows, within bounds.
	aimBudget        = 1 << 21
	minAims, maxAims = 2, 48
)

// Residuals are those of a block of pilots.
type Residuals interface {
	Len() int
	// At returns one in the present metric, or nil if it is not usable.
	At(i int) *link.Sample
}

// A split holds out every count-th pilot, from the given one. The zero split holds
// out none.
type split struct{ index, count int }

func (f split) holds(i int) bool { return f.count > 0 && i%f.count == f.index }

// Reweigh makes one round of the fixed-point iteration for the metric.
func (n *Noise) Reweigh(r Residuals, s Signal) {
	n.gather(r, split{})
	n.inverter.prepare(s, n.means, n.Metric())
	n.robust.solve(n.Metric())
}

// Fit learns the covariances afresh, once Reweigh has found the metric.
func (n *Noise) Fit(r Residuals, s Signal) {
	n.gather(r, split{})
	n.Solve(s)
}

func (n *Noise) gather(r Residuals, f split) {
	n.plain.fade(0)
	for i := range r.Len() {
		if x := r.At(i); x != nil && !f.holds(i) {
			n.plain.learn(x, 0)
			n.robust.learn(x, 0)
		}
	}
	n.robust.fade(0) // only now, as its power bounds the plain one's samples
}

// Validate follows Fit. It runs the margin steps, and chooses among the candidates
// by cross-validation: each residual is scored once, by those learned without it.
func (n *Noise) Validate(r Residuals, s Signal) {
	usable := n.plain.count
	if usable < minValidated {
		return
	}
	n.sweep(r, split{0, 1}, func(x *link.Sample, gauges [candidates]float64) {
		n.judge.survey(&gauges, 1)
		n.ellipse.add(x.Residual, dense.Quadratic(n.Metric(), x.Residual), 1)
	})
	n.judge.setGamma()
	part := s
	part.Fitted *= 1 - 1.0/folds
	for index := range folds {
		n.refine(r, part, split{index, folds}, usable)
		n.sweep(r, split{index, folds}, func(_ *link.Sample, gauges [candidates]float64) { n.judge.score(&gauges, 1) })
	}
	n.choose()
	n.refine(r, s, split{}, usable)
}

func (n *Noise) aims() int { return min(max(aimBudget/(n.g.M*n.g.Dim*n.g.Dim), minAims), maxAims) }

// sweep visits the residuals that f holds out, with their gauges.
func (n *Noise) sweep(r Residuals, f split, visit func(*link.Sample, [candidates]float64)) {
	run := r.Len()/f.count/n.aims() + 1
	for k, i := 0, f.index; i < r.Len(); k, i = k+1, i+f.count {
		if k%run == 0 {
			n.Aim()
		}
		if x := r.At(i); x != nil {
			var gauges [candidates]float64
			n.gauge(&gauges, x.Residual)
			visit(x, gauges)
		}
	}
}

// refine learns every candidate afresh from the pilots that f does not hold out.
func (n *Noise) refine(r Residuals, s Signal, f split, usable float64) {
	n.gather(r, f)
	for i := range n.margins {
		n.margins[i].restart()
	}
	n.solve(s)
	if n.Aim(); usable < marginSamples {
		return
	}
	steps := max(min(int(usable), maxSteps/marginPasses)*marginPasses, minSteps)
	run := steps/n.aims() + 1
	var near [starts]float64
	for t := 1; t <= steps; t++ {
		i := n.random.Below(r.Len())
		if x := r.At(i); x != nil && !f.holds(i) {
			for start := range n.margins {
				m := &n.margins[start]
				if m.step(x.Residual, m.own.gauge(x.Residual)) {
					near[start]++
				}
			}
		}
		if t%run == 0 || t == steps {
			for start := range n.margins {
				m := &n.margins[start]
				m.solve(m.own.precision)
			}
			n.Aim()
		}
	}
	for start, count := range near {
		if count*min(usable/float64(steps), 1) >= replayUntil { // it is young no more
			n.margins[start].seen = replayUntil
		}
	}
}

package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

const (
	folds = 4

	// The margin steps make so many passes over the pilots, within bounds.
	marginPasses       = 6
	minSteps, maxSteps = 2000, 60000

	minValidated = 16 // with fewer pilots, held-out errors say nothing

	// Moving the cells to another codeword costs about m·dim² operations. A pass
	// does it as often as this budget allows, within bounds.
	aimBudget        = 1 << 21
	minAims, maxAims = 2, 48
)

// A fold holds out every count-th pilot, from the given one. The zero fold
// holds out none.
type fold struct{ index, count int }

func (f fold) holds(i int) bool { return f.count > 0 && i%f.count == f.index }

func (f fold) trainingShare() float64 {
	if f.count == 0 {
		return 1
	}
	return 1 - 1/float64(f.count)
}

func (s *sizes) aims() int { return min(max(aimBudget/(s.m*s.dim*s.dim), minAims), maxAims) }

// validate chooses the precision by cross-validation, after fit. Each residual
// is scored once, by candidates that were learned without it.
func (s *shape) validate(x *sample, p *Pilots, usable int) {
	if usable < minValidated {
		return
	}
	n := &s.noise
	s.sweep(x, p, fold{0, 1}, func(gauges *[candidates]float64) {
		n.judge.survey(gauges)
		n.ellipse.add(x.residual, quadratic(n.metric(), x.residual))
	})
	n.judge.setGamma()
	for index := range folds {
		f := fold{index, folds}
		s.gatherNoise(x, p, f)
		s.refine(x, p, f, usable)
		s.sweep(x, p, f, func(gauges *[candidates]float64) {
			n.judge.score(gauges)
			n.addSpread(x.residual)
		})
	}
	n.choose()
	s.gatherNoise(x, p, fold{})
	s.refine(x, p, fold{}, usable)
	n.aim()
}

// sweep visits the residuals that f holds out, with their gauges. They are
// widened to the size they would have if the means had not seen them either.
func (s *shape) sweep(x *sample, p *Pilots, f fold, visit func(*[candidates]float64)) {
	n, gauges := &s.noise, &s.gauges
	used := min(s.means.fitted/float64(p.Len), 0.5)
	widen := math.Sqrt((1 + used) / (1 - used))
	run := p.Len/f.count/s.aims() + 1
	for k, i := 0, f.index; i < p.Len; k, i = k+1, i+f.count {
		if k%run == 0 {
			n.aim()
		}
		if s.readPilot(x, p, i) {
			linalg.Scale(x.residual, widen)
			n.gauge(gauges, x.residual)
			visit(gauges)
		}
	}
}

// refine runs the margin steps afresh on the pilots that f does not hold out.
func (s *shape) refine(x *sample, p *Pilots, f fold, usable int) {
	n := &s.noise
	n.restartMargins()
	if usable < marginMinSamples {
		return
	}
	steps := max(min(usable, maxSteps/marginPasses)*marginPasses, minSteps)
	run := steps/s.aims() + 1
	for t := range steps {
		if t%run == 0 {
			n.aim()
		}
		if i := s.random.below(p.Len); !f.holds(i) && s.readPilot(x, p, i) {
			n.stepOn(x.residual)
		}
	}
}

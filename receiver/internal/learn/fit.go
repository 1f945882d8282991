package learn

import (
	"errors"
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/paper"
)

// Errors of training and aligning.
var (
	ErrTooFewPilots = paper.ErrTooFewPilots
	ErrNoSignal     = errors.New("the samples do not depend on the pilots")
)

const (
	minPilots     = 3  // a gain and a noise level need this many
	fitRounds     = 10 // of reweighting; the last ones change little
	quickRounds   = 6  // enough for a start that tracking improves
	chosenEnergy  = 3  // by chance, in each real of a term that was chosen
	levelMemory   = 1024
	codebookTrust = 64 // pilots' worth of trust in the codebook, when only noise was seen
)

// quantile returns the given quantile of value over an even spread of the
// pilots that are finite.
func (w *workspace) quantile(p *Pilots, share float64, value func(vector []float32) float64) float64 {
	ranks, step := w.ranks[:0], max(1, p.Len/medianSamples)
	for i := 0; i < p.Len && len(ranks) < medianSamples; i++ {
		if vector := p.vector(i, w.dim); finite(vector) {
			ranks = append(ranks, value(vector))
			i += step - 1
		}
	}
	if len(ranks) == 0 {
		return 0
	}
	slices.Sort(ranks)
	return ranks[int(share*float64(len(ranks)-1)+0.5)]
}

// distanceQuantile is the quantile of the pilots' squared distances from centre.
func (w *workspace) distanceQuantile(p *Pilots, share float64, centre []float64) float64 {
	return w.quantile(p, share, func(vector []float32) float64 { return squaredDistance(vector, centre) })
}

func squaredDistance(vector []float32, centre []float64) (sum float64) {
	for i, v := range vector {
		sum += (float64(v) - centre[i]) * (float64(v) - centre[i])
	}
	return sum
}

// locate sets centre to the pilots' median and returns a squared distance from
// it that no outlier decides.
func (w *workspace) locate(centre []float64, p *Pilots) (spread float64) {
	for i := range centre {
		centre[i] = w.quantile(p, 0.5, func(vector []float32) float64 { return float64(vector[i]) })
	}
	if spread = w.distanceQuantile(p, 0.75, centre); spread == 0 {
		spread = w.distanceQuantile(p, 1, centre)
	}
	return spread
}

// fit learns the means and the two starting precisions afresh, by iteratively
// reweighted least squares. It returns how many pilots it could use, and the
// energy of the signal in them, in units of the noise: infinite if they are noise alone.
func (s *shape) fit(x *sample, p *Pilots, rounds int) (usable int, signal float64, err error) {
	usable, signals, alike := p.census(s.basis)
	if usable < minPilots || signals > 0 && signals < minPilots {
		return 0, 0, ErrTooFewPilots
	}
	s.state.Clear()
	s.noise.restartMargins()
	if signals == 0 {
		s.fitSilence(x, p, rounds)
		signal = math.Inf(1)
	} else {
		s.fitMeans(x, p, rounds)
		signal = s.signal(x, p, alike)
	}
	s.gatherNoise(x, p, fold{})
	if !s.sound() {
		return 0, 0, ErrNoSignal
	}
	s.noise.aim()
	s.noise.judge.setGamma()
	return usable, signal, nil
}

func (s *shape) fitMeans(x *sample, p *Pilots, rounds int) {
	e, centre := &s.means, s.means.coefficients[:s.dim]
	for i := 0; s.span > 1 && i < p.Len; i++ {
		label, point := p.label(i, s.basis)
		s.line.add(s.basis, label, point)
	}
	spread := s.locate(centre, p)
	size := math.Sqrt(linalg.Dot(centre, centre) + spread)
	if s.gain = complex(size, 0); !inRange(s.gain) {
		return
	}
	linalg.Scale(centre, 1/size)
	for j := range s.m {
		copy(e.of(j), centre)
	}
	setIdentity(s.noise.metric(), s.dim, float64(s.dim)/(spread/(size*size)+absoluteFloor*absoluteFloor))
	for round := range rounds {
		e.fade(0)
		for i := range p.Len {
			if s.readPilot(x, p, i) {
				_, point := p.label(i, s.basis)
				s.addMean(x, point, 1)
			}
		}
		e.solve(s.noise.metric())
		if round < rounds-1 {
			s.recentre()
		}
		s.reweigh(x, p, e.fitted)
	}
}

// addMean takes a sample into the sums for the means.
func (s *shape) addMean(x *sample, point []float32, keep float64) {
	if x.label == s.silentLabel() {
		return
	}
	weight := s.meanWeight(x.q)
	s.means.level.add(weight*weight*x.q, float64(s.dim), levelMemory*float64(s.dim))
	if x.label == s.pointLabel() {
		s.means.addPoint(s.basis.at(point), x.y, weight)
	} else {
		s.means.addSymbol(x.label, x.y, weight, keep)
	}
}

// reweigh makes one round of the robust scatter's fixed-point iteration.
func (s *shape) reweigh(x *sample, p *Pilots, fitted float64) {
	n := &s.noise
	n.robust.fade(0)
	for i := range p.Len {
		if s.readPilot(x, p, i) {
			n.robust.add(x.residual, x.energy, x.weight)
		}
	}
	n.solveRobust(fitted)
}

// fitSilence learns from noise alone: the means are the codewords, moved by the
// noise's own mean if it has one.
func (s *shape) fitSilence(x *sample, p *Pilots, rounds int) {
	e := &s.means
	copy(e.table, s.basis.codebook)
	size := math.Sqrt(e.centre(s.vector[0]))
	linalg.Scale(e.table, 1/size)
	s.gain = complex(size, 0)
	spread := s.locate(s.pivot, p)
	setIdentity(s.noise.metric(), s.dim, float64(s.dim)/(spread/(size*size)+absoluteFloor))
	for range rounds {
		s.reweigh(x, p, e.fitted)
		shift, weight := s.vector[0], forgotten
		clear(shift)
		for i := range p.Len {
			if s.readPilot(x, p, i) {
				linalg.AddScaled(shift, s.meanWeight(x.q), x.residual)
				weight += s.meanWeight(x.q)
			}
		}
		linalg.AddScaled(s.pivot, size/weight, shift)
	}
	energy := s.noise.robust.samples() * quadratic(s.noise.metric(), s.pivot) / (size * size)
	linalg.Scale(s.pivot, evidence(energy, chanceLevel(float64(s.dim), centroidDeviations)))
	s.means.believe(codebookTrust, s.noise.metric())
	e.kind, e.fitted = int(CodebookMeans), 0
}

// signal returns the energy by which the fitted means vary over the pilots, or
// their whole energy if the pilots are all alike.
func (s *shape) signal(x *sample, p *Pilots, alike bool) float64 {
	sum := s.vector[0]
	clear(sum)
	var weight, energy float64
	for i := range p.Len {
		if s.readPilot(x, p, i) && x.label != s.silentLabel() {
			linalg.AddScaled(sum, x.weight, x.mean)
			weight += x.weight
			energy += x.weight * quadratic(s.noise.metric(), x.mean)
		}
	}
	if !alike && weight > 0 {
		energy -= quadratic(s.noise.metric(), sum) / weight
	}
	// A term that was chosen for standing out has some energy even by chance.
	return energy - chosenEnergy*max(0, s.means.fitted-float64(s.basis.affine))*float64(s.dim)
}

// gatherNoise forms the scatters of the pilots that are not held out, and the
// precisions from them.
func (s *shape) gatherNoise(x *sample, p *Pilots, f fold) {
	n := &s.noise
	n.plain.fade(0)
	n.robust.fade(0)
	for i := range p.Len {
		if !f.holds(i) && s.readPilot(x, p, i) {
			n.add(x.residual, x.energy, x.weight)
		}
	}
	n.older.set(&n.robust)
	n.solve(s.means.fitted * f.trainingShare())
}

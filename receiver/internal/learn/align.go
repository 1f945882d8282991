package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
)

const (
	alignRounds  = 4
	alignOutlier = 400 // times the typical energy, beyond which a sample takes no part
	alignSignal  = 9   // the least energy of an aligned preamble, in units of the noise
)

// gainFit finds the gain h for which h·x − target is uncorrelated, in a metric,
// with a mean and with a probe turned by a right angle. As means carry no
// noise, noise in x does not bias it.
type gainFit struct {
	matrix [4]float64
	right  [2]float64
}

func (f *gainFit) add(w *workspace, metric, mean, probe, x, target []float64, weight float64) {
	turned, pull := w.vector[0], w.vector[1]
	rotate(turned, probe, 1i)
	for k, instrument := range [2][]float64{mean, turned} {
		apply(pull, metric, instrument)
		f.matrix[2*k] += weight * linalg.Dot(x, pull)
		f.matrix[2*k+1] += weight * turnedDot(x, pull)
		f.right[k] += weight * linalg.Dot(target, pull)
	}
}

func (f *gainFit) solve(iq bool) complex128 {
	m, r := &f.matrix, &f.right
	if !iq {
		return complex(r[0]/m[0], 0)
	}
	determinant := m[0]*m[3] - m[1]*m[2]
	return complex((r[0]*m[3]-r[1]*m[1])/determinant, (r[1]*m[0]-r[0]*m[2])/determinant)
}

// realigned returns the gain that fits the pilots best, with the rest of the
// shape as it is. The samples are turned to meet the means, so that a tilted
// noise on the same carrier meets the metric too.
func (s *shape) realigned(x *sample, p *Pilots, rounds int) (gain complex128, ok bool) {
	gain = s.gain
	limit := alignOutlier * s.distanceQuantile(p, 0.6, s.pivot)
	for round := range rounds {
		var fit gainFit
		inverse := reciprocal(gain)
		for i := range p.Len {
			vector := p.vector(i, s.dim)
			if !(squaredDistance(vector, s.pivot) <= limit) {
				continue
			}
			label, point := p.label(i, s.basis)
			s.read(x, vector, label, point, inverse)
			probe := x.mean
			if round == 0 {
				x.weight = 1
			} else if s.span > 1 { // the neighbours show the phase too, once it is roughly right
				probe = x.y
			}
			fit.add(s.workspace, s.noise.metric(), x.mean, probe, x.y, x.mean, x.weight)
		}
		if gain *= reciprocal(fit.solve(s.iq)); !s.allows(gain) {
			return 0, false
		}
	}
	return gain, true
}

// Align refits one complex gain to a preamble and keeps the rest.
func (e *Engine) Align(p *Pilots) error {
	if usable, _, _ := p.census(&e.basis); usable == 0 {
		return ErrTooFewPilots
	}
	s, x := &e.live, &e.block[0]
	if e.named != nil && p.Points != nil {
		s.means.believe(codebookTrust, s.noise.metric()) // a named learner leaves no fit for other points
	}
	gain, ok := s.realigned(x, p, alignRounds)
	if !ok {
		return ErrNoSignal
	}
	var signal, noise, weight float64
	for i := range p.Len {
		label, point := p.label(i, s.basis)
		if s.read(x, p.vector(i, s.dim), label, point, reciprocal(gain)); x.usable() {
			signal += x.weight * quadratic(s.noise.metric(), x.mean)
			noise += x.weight * x.q
			weight += x.weight
		}
	}
	if !(signal*weight*float64(s.dim) > alignSignal*noise) {
		return ErrNoSignal
	}
	if e.named != nil {
		turn := e.turn * gain / s.gain
		if !inRange(turn) {
			return ErrNoSignal
		}
		e.turn = turn
	}
	e.dropPending()
	e.jump(gain, signal)
	e.searching, e.condemned, e.suspicion = false, false, 0
	return nil
}

// jump takes a gain that was fitted afresh, with the given information. A wrong
// frequency may be what moved the phase, so that is doubted in proportion.
func (e *Engine) jump(gain complex128, information float64) {
	angle := math.Abs(cmplx.Phase(gain / e.live.gain))
	slip := min(1, angle*angle) * math.Hypot(startFrequency, e.phase.slope)
	e.setGain(gain)
	e.phase.reopen(1/max(information, 1), slip)
	e.amplitude.reopen(1/max(information, 1), 0)
	e.doubt = 0
}

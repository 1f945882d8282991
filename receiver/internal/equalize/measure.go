package equalize

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
)

const (
	// outlier is how many times the expected energy makes a sample one.
	outlier = 12
	// A gain that is fitted to a block is taken if it leaves under refitLevel times the usual noise.
	refitLevel = 3
	// Other echoes may raise the noise too little for the lock to notice, and decisions then teach a
	// false channel that explains them. So pilots also add to a CUSUM by how far their noise is
	// above misfitLevel times that of the last fittingMemory that fitted. It trips at misfitLimit.
	misfitLevel, misfitLimit, fittingMemory = 1.7, 45, 256
	// errorCap is the most that one symbol's error counts in the MER.
	errorCap = 10
)

// A measurement sets the filter's output for one symbol against what was sent.
type measurement struct {
	output, turned complex128 // less the bias; and the same of the samples in quadrature
	target         complex128 // that least squares wants of the output
	mean           complex128 // that the trellis expects of it
	pattern        int
}

// measure fills the measurements of the symbols used, and returns them.
func (l *learner) measure() []measurement {
	e, r, s := l.e, &l.e.rule, &l.e.stream
	measured := l.measured[:s.used]
	if clear(l.turned[:]); e.IQ {
		first := r.first &^ 1
		weights := l.weights[:(r.last|1)+1-first]
		for i := 0; i < len(weights); i += 2 {
			weights[i], weights[i+1] = r.weights[first+i+1], -r.weights[first+i]
		}
		l.quadrature.Set(weights)
		l.quadrature.Run(l.turned[:s.used], s.samples[first:], e.Dim)
	}
	rotor := s.rotor
	for i := range measured {
		m, now := &measured[i], e.reach+i
		*m = measurement{output: complex128(s.z[i]) - r.bias, target: r.aim*s.sent[now] - r.bias}
		if e.IQ {
			m.turned, rotor = complex128(l.turned[i])+r.offset(1i*rotor)-r.bias, rotor*s.step
		}
		for k, tap := range r.feedback[:r.length] {
			m.target += tap * s.sent[now-1-k]
		}
		for _, label := range s.labels[now-r.memory : now+1] {
			m.pattern = m.pattern*e.M + int(label)
		}
		if m.mean = m.target + (e.deciding()-r.aim)*s.sent[now]; !l.strange {
			m.mean += r.bends[m.pattern]
		}
	}
	return measured
}

// usable is false for a symbol whose window is spoilt, or whose past is from before a gap.
func (l *learner) usable(i int) bool {
	m := &l.measured[i]
	return dense.Power(m.output)+dense.Power(m.turned) < link.Absurd && l.e.stream.known+i >= l.e.rule.length
}

// trust returns the weight at which a measurement teaches, which is less for an outlier.
func (l *learner) trust(m *measurement) float64 {
	return min(1, outlier*l.lock.Level()*l.e.parts()*l.e.rule.power()/dense.Power(m.output-m.mean))
}

// read returns what the measurements say of gain and noise. The output's error is uncorrelated
// with the side of the fit that it was not taken from, and with that in quadrature.
func (l *learner) read(measured []measurement, level float64) (r link.Reading) {
	unit, parts := 1/l.e.rule.power(), l.e.parts()
	for i := range measured {
		if m := &measured[i]; l.usable(i) {
			energy, miss := dense.Power(m.output-m.mean), cmplx.Conj(m.output-m.target)
			weight := r.AddNoise(unit*energy, parts, outlier*level*parts)
			r.Symbols++
			along, across := m.output, m.turned
			if l.e.rule.direct() { // which is never a line of I,Q pairs
				along, across, miss = m.mean, 1i*m.mean, cmplx.Conj(m.output-m.mean)
			}
			r.Amplitude.Add(weight, unit*real(along*miss), 0, weight*unit*dense.Power(along))
			r.Phase.Add(weight, unit*real(across*miss), 0, weight*unit*dense.Power(across))
			r.Error += dense.Clamp(unit*energy, 0, errorCap)
		}
	}
	return r
}

// refit returns the factor on the samples that fits the measurements best. The filter is linear
// over the reals, so a + jb gives a·output + b·turned.
func (l *learner) refit(measured []measurement) complex128 {
	var oo, ot, tt, o, t float64
	for i := range measured {
		if m := &measured[i]; l.usable(i) {
			oo, ot, tt = oo+dense.Power(m.output), ot+real(m.output*cmplx.Conj(m.turned)), tt+dense.Power(m.turned)
			o, t = o+real(m.target*cmplx.Conj(m.output)), t+real(m.target*cmplx.Conj(m.turned))
		}
	}
	if !l.e.IQ {
		return complex(o/oo, 0)
	}
	return complex(o*tt-t*ot, t*oo-o*ot) / complex(oo*tt-ot*ot, 0)
}

func turn(measured []measurement, by complex128) {
	a, b := complex(real(by), 0), complex(imag(by), 0)
	for i := range measured {
		m := &measured[i]
		m.output, m.turned = a*m.output+b*m.turned, a*m.turned-b*m.output
	}
}

// closePilots steers by a block of pilots and judges the link. It returns the weight at which they teach.
func (l *learner) closePilots() (weight float64) {
	s, noise, measured := &l.e.stream, l.noise(), l.measure()
	reading, refit := l.read(measured, noise.Now), complex128(1)
	if !l.frozen && l.carrier.Suspects(&reading, noise) {
		fitted := l.refit(measured)
		turn(measured, fitted)
		if own := l.read(measured, math.MaxFloat32); own.Symbols > 0 && own.Level() < refitLevel*noise.Usual {
			reading, refit = own, fitted
			l.rotate(refit)
		} else {
			l.measure()
		}
	}
	var errors, marked float64
	if dense.Power(refit-1) < noise.Spacing/16 { // otherwise they were decided at a gain that is gone
		errors, marked = l.mark()
	}
	if l.lock.Meter(&reading, errors, marked); l.frozen {
		return 0
	}
	if steering := reading; reading.Level() < refitLevel*noise.Usual {
		l.carrier.SteerByPilots(s.used, &steering, refit, noise)
	} else {
		l.carrier.SteerByPilots(s.used, &link.Reading{}, 1, noise)
	}
	l.misfit = dense.Clamp(l.misfit+reading.Symbols*l.e.parts()/2*(reading.Level()/l.fitting-misfitLevel), 0, misfitLimit)
	if l.stale = l.misfit == misfitLimit || l.stale && l.misfit > 0; l.misfit == 0 && reading.Symbols > 0 {
		l.fitting += (reading.Level() - l.fitting) * reading.Symbols / fittingMemory
	}
	l.lock.Pilots(&reading, max(reading.Symbols, float64(s.used-max(l.e.rule.length-s.known, 0))))
	weight, _ = l.lock.Weights()
	return weight
}

// rotate multiplies the block's samples.
func (l *learner) rotate(by complex128) {
	s := &l.e.stream
	s.rotor *= by
	l.e.derotate(s.samples, s.samples, by, 1, 0)
}

// mark counts the errors in a block of pilots, and their soft bits for the calibration.
func (l *learner) mark() (errors, marked float64) {
	e, s := l.e, &l.e.stream
	var soft [16]float32
	for i := 0; i < s.used && !l.strange; i++ {
		if !l.usable(i) {
			continue
		}
		symbol := s.labels[e.reach+i]
		if marked++; s.hard[i] != symbol {
			errors++
		}
		if e.bits > 0 && !l.frozen {
			for k, v := range e.unscaled()[i*e.bits:][:e.bits] {
				soft[k] = v * float32(s.scale/l.calibrator.Scale)
			}
			l.calibrator.Add(soft[:e.bits], int(symbol))
		}
	}
	return errors, marked
}

// closeDecisions is closePilots for decisions.
func (l *learner) closeDecisions() (weight float64) {
	n, noise := l.e.stream.used, l.noise()
	reading := l.read(l.measure(), noise.Now)
	if l.lock.Meter(&reading, 0, 0); l.absent || l.lock.State() == lock.Lost {
		reading = link.Reading{}
	}
	l.carrier.Advance(n)
	l.carrier.SteerByDecisions(n, &reading, noise)
	poor := reading.Level() > poorLevel*noise.Usual
	if poor { // the trellis gives no posterior, so its misfit stands for the doubt
		reading.Amplitude.Doubt = poorLevel * (reading.Amplitude.Square + reading.Phase.Square)
	}
	l.lock.Decisions(n, &reading)
	if _, weight = l.lock.Weights(); poor || l.stale {
		return 0
	}
	return weight
}

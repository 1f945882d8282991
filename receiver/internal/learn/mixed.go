package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/noise"
)

const (
	// Train holds a contest, and refits means and mixture in turn. If offsets won it does all that
	// again: the means are then far better, and may show a simpler form.
	contests, mixedRounds = 2, 4

	// A gain is shown if the mixture fits at it with at most this many times the usual noise.
	fittingLevel = 2
)

// fitMixture looks for a mixture in the pilots that the live estimate has been fitted to, and
// refits the means and their frame under it.
func (a *auto) fitMixture(p *link.Pilots, frame link.Frame, grain float64) link.Frame {
	s, l := &a.live, a.mixture
	s.pilots, s.frame.Gain = *p, frame.Gain
	defer s.release()
	copy(s.frame.Offset, frame.Offset)
	_, signals, _ := p.Census()
	for range contests {
		l.Start()
		l.NoteGrain(grain / cmplx.Abs(s.frame.Gain))
		s.each(l.Note)
		if l.Choose(); !l.Active() {
			break
		}
		for round := range mixedRounds {
			size := 1.0
			if signals == 0 {
				a.refitOffset()
			} else {
				size = a.refitMeans(round < mixedRounds-1)
			}
			if l.Solve(size); l.Active() {
				l.Clear()
				s.each(l.Add)
				l.Solve(1)
			}
			if !l.Active() {
				return s.frame
			}
		}
		if !l.Offset() {
			break
		}
	}
	return s.frame
}

// refitMeans makes a step of Fisher scoring, and returns the size that the means have lost.
func (a *auto) refitMeans(recentre bool) (size float64) {
	s, l := &a.live, a.mixture
	s.channel.Fade(0)
	s.each(func(x *link.Sample) {
		if l.Active() {
			l.Explain(x)
			l.Clean(x)
		}
		s.channel.Add(x, math.Inf(1))
	})
	s.channel.Solve(a.fisher())
	if s.channel.ForgetDrift(); !recentre {
		return 1
	}
	size = s.recentre()
	s.noise.Rescale(size)
	return size
}

// refitOffset does the same for noise alone, whose mean is the frame's offset.
func (a *auto) refitOffset() {
	s, l, count := &a.live, a.mixture, 0.0
	clear(s.vector)
	s.each(func(x *link.Sample) {
		l.Explain(x)
		l.Clean(x)
		linalg.AddScaled(s.vector, 1, x.Residual)
		count++
	})
	offset, size := s.frame.Offset, real(s.frame.Gain)
	linalg.AddScaled(offset, size/count, s.vector)
	energy := count * dense.Quadratic(l.Fisher().Information, offset) / (size * size)
	linalg.Scale(offset, dense.Evidence(energy, dense.Chance(float64(s.g.Dim), noiseMeanDeviations)))
}

// model returns the live estimate's, with its mixture.
func (a *auto) model() model {
	m, l := a.live.model(), a.mixture
	if !l.Active() {
		return m
	}
	m.Mixture, m.tilt = &l.Density().Parameters, l.Fisher().Tilt
	if m.fitted += l.Fitted(); !l.Density().Curved() { // then its shape decides best
		m.Precision, m.Excess, m.choice.Precision = l.Density().Precision(0), 0, noise.Robust
		if l.White() {
			m.choice.Precision = noise.White
		}
	}
	return m
}

// fisher returns the precision of the samples that the means are fitted to.
func (a *auto) fisher() []float64 {
	if a.mixture.Active() {
		return a.mixture.Fisher().Information
	}
	return a.live.noise.Metric()
}

func (a *auto) review(grain, spread float64) (worth float64) {
	l := a.mixture
	if l == nil {
		return 0
	}
	if l.NoteGrain(grain); !l.Due() {
		return 0
	}
	before := dense.Square(a.fisher(), a.g.Dim).Trace() / spread
	if !l.Review() {
		return 0
	}
	worth = dense.Clamp(before/dense.Square(a.fisher(), a.g.Dim).Trace(), dense.Tiny, 1)
	a.live.channel.Fade(worth)
	a.live.channel.ForgetDrift()
	return worth
}

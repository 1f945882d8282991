package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// maxWorth bounds what the past is worth beside a far weaker or stronger burst.
const maxWorth = 1e4

// A radio is a learner that can tell what belongs to the radio from what belongs to the channel.
type radio interface {
	// endBurst keeps the amplifier of a sound burst for the fits to come. Any other may have
	// failed for the one that was kept.
	endBurst(sound bool)
	// turn turns the means by an angle, and multiplies the noise's power. The rest stays.
	turn(angle, power float64) model
	// refit fits the means afresh, in a frame and under the noise as they are.
	refit(p link.Pilots, frame link.Frame) (m model, ok bool)
}

func (a *auto) endBurst(sound bool) {
	if sound {
		a.live.channel.KeepAmplifier(a.fisher())
	} else {
		a.basis.DoubtAmplifier()
	}
}

func (a *auto) turn(angle, power float64) model {
	c, n, size := &a.live.channel, &a.live.noise, 1/math.Sqrt(power)
	if angle != 0 {
		if n.Tilt() > shapedTilt { // the noise in the sums would turn out of the null
			c.Believe(max(c.Weight(), 1), a.fisher(), c.Kind())
		}
		c.Turn(angle)
	}
	// A sample of the past is worth as many of the burst's as that is noisier.
	c.Fade(min(power, maxWorth))
	c.Limit(maxWorth * maxWorth)
	a.rescaleNoise(size)
	n.Solve(a.signalOfResiduals())
	return a.model()
}

func (a *auto) rescaleNoise(size float64) {
	if a.live.noise.Rescale(size); a.mixture != nil {
		a.mixture.Rescale(size)
	}
}

func (a *auto) refit(p link.Pilots, frame link.Frame) (m model, ok bool) {
	s := &a.live
	s.pilots, s.frame.Gain = p, frame.Gain
	defer s.release()
	copy(s.frame.Offset, frame.Offset)
	s.channel.Fade(0)
	s.each(func(x *link.Sample) {
		x.Q = 0 // the old means make every pilot an outlier
		s.channel.Add(x, math.Inf(1))
	})
	s.channel.Solve(a.fisher())
	for range quickRounds / 2 {
		a.refitMeans(false)
	}
	energy := s.energy(true)
	if noise := s.misfit(); !(energy > max(noise, 1)*dense.Chance(float64(a.g.Dim), burstDeviations)) || !s.sound(link.Frame{Offset: frame.Offset, Gain: frame.Gain * complex(math.Sqrt(a.g.Centre(s.vector, s.channel.Means())), 0)}) {
		return m, false
	}
	size := s.channel.Normalise()
	frame.Gain *= complex(size, 0)
	a.rescaleNoise(size)
	s.noise.Solve(a.signalOfResiduals())
	m = a.model()
	m.frame = frame
	return m, true
}

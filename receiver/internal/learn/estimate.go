package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/noise"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	minPilots     = 3  // a gain and a noise level need this many
	fitRounds     = 10 // of reweighting; the last ones change little
	quickRounds   = 6  // enough for a start that tracking improves
	codebookTrust = 64 // pilots' worth of trust in the codebook, when only noise was seen

	noiseMeanDeviations = 2 // by which the mean of noise alone must stand out
)

// An estimate is a channel and a noise that belong together. It can fit them to a block
// of pilots, over which the link holds still, by iteratively reweighted least squares.
type estimate struct {
	g       *link.Geometry
	state   store.Store
	channel channel.Channel
	noise   noise.Noise

	// The fit under way, or the last one.
	pilots link.Pilots
	frame  link.Frame
	usable float64 // pilots
	x      link.Sample
	vector []float64
}

func (s *estimate) layout(st *store.Store, b *channel.Basis, online bool) {
	s.g = b.Geometry
	st.Nest(&s.state, func(st *store.Store) {
		s.channel.Layout(st, b)
		s.channel.LayoutSteps(st, online)
		s.noise.Layout(st, s.g, s.channel.Means(), online)
	})
	s.frame.Offset, s.vector = store.Make[float64](st, s.g.Dim), store.Make[float64](st, s.g.Dim)
	s.x.Layout(st, s.g.Dim)
}

func (s *estimate) reset(seed uint64) {
	s.state.Clear()
	s.noise.Start(seed)
	clear(s.frame.Offset)
	s.frame.Gain = 1
}

func (s *estimate) signal() noise.Signal {
	return noise.Signal{Fitted: s.channel.Fitted(), OnALine: s.channel.OnALine()}
}

// model returns all of a model but its frame and pilots.
func (s *estimate) model() model {
	precision, kind := s.noise.Precision()
	m := model{
		Rule:   demap.Rule{Means: s.channel.Means(), Precision: precision, Metric: s.noise.Metric(), Excess: s.noise.Excess()},
		choice: Choice{Means: s.channel.Kind(), Precision: kind},
		fitted: s.channel.Fitted(), tilt: s.noise.Tilt(), heavyTails: s.noise.HeavyTails(),
	}
	if s.g.Dim > s.g.CodeDim { // then the precision is a filter, with taps of its own
		m.fitted += s.noise.Fitted()
	}
	return m
}

// sound reports whether the estimate can be decoded with, in a frame.
func (s *estimate) sound(frame link.Frame) bool {
	precision, _ := s.noise.Precision()
	return frame.Possible() && s.g.Centre(s.vector, s.channel.Means()) > dense.Tiny && dense.Finite(s.noise.Metric()) && dense.Finite(precision)
}

// Len and At give the residuals of the fit under way.
func (s *estimate) Len() int { return s.pilots.Len }

func (s *estimate) At(i int) *link.Sample {
	x := &s.x
	x.Label, x.Point = s.pilots.Label(i)
	x.Weight, x.Level = 1, 1
	x.Enter(s.pilots.Vector(i), s.frame.Offset, dense.Reciprocal(s.frame.Gain))
	if x.Compare(s.channel.Mean(x), s.noise.Metric()); !x.Usable() {
		return nil
	}
	x.CSI = s.pilots.Weights.At(i)
	x.Whiten()
	return x
}

func (s *estimate) each(visit func(x *link.Sample)) {
	for i := range s.Len() {
		if x := s.At(i); x != nil {
			visit(x)
		}
	}
}

// residual returns the energy that the fit leaves of its pilots, in the samples' units.
func (s *estimate) residual(p *link.Pilots) (energy float64) {
	s.pilots = *p
	defer s.release()
	s.each(func(x *link.Sample) { energy += x.Energy })
	return energy * dense.Power(s.frame.Gain)
}

// misfit returns the inliers' mean energy in the metric, which is 1 for the usual noise.
func (s *estimate) misfit() float64 {
	var energy, count float64
	s.each(func(x *link.Sample) { energy, count = energy+x.Inlier()*x.Q, count+x.Inlier() })
	return energy / (count*float64(s.g.Dim) + dense.Tiny)
}

// release keeps nothing of the caller's.
func (s *estimate) release() { s.pilots, s.x.Point = link.Pilots{}, nil }

// check fits training pilots, which must show a signal. A handful cannot show much,
// and gets the benefit of the doubt.
func (s *estimate) check(p *link.Pilots, seed uint64, rounds int) error {
	energy, err := s.fit(p, seed, rounds)
	if err == nil && !(energy > dense.Chance(float64(s.g.CodeDim*s.g.Dim), min(5, 0.9+s.usable/12))) {
		err = ErrNoSignal
	}
	return err
}

func (s *estimate) validate(p *link.Pilots) {
	s.pilots = *p
	s.noise.Validate(s, s.signal())
	s.release()
}

// fit learns afresh. It returns the energy of the signal in the pilots, in units of the
// noise: infinite if they are noise alone.
func (s *estimate) fit(p *link.Pilots, seed uint64, rounds int) (energy float64, err error) {
	usable, signals, alike := p.Census()
	if usable < minPilots || signals > 0 && signals < minPilots {
		return 0, ErrTooFewPilots
	}
	s.reset(seed)
	s.pilots, s.usable = *p, float64(usable)
	defer s.release()
	if energy = math.Inf(1); signals == 0 {
		s.fitSilence(rounds)
	} else {
		s.fitSignal(rounds)
		energy = s.energy(alike)
	}
	if s.noise.Fit(s, s.signal()); !s.sound(s.frame) {
		return 0, ErrNoSignal
	}
	return energy, nil
}

// locate sets centre to the pilots' median, and returns a squared distance from it that
// no outlier decides.
func (s *estimate) locate(centre []float64) (spread float64) {
	for i := range centre {
		centre[i] = s.pilots.Quantile(0.5, func(vector []float32) float64 { return float64(vector[i]) })
	}
	if spread = s.pilots.Reach(0.75, centre); spread == 0 {
		spread = s.pilots.Reach(1, centre)
	}
	return spread
}

func (s *estimate) fitSignal(rounds int) {
	c, spread := &s.channel, s.locate(s.vector)
	size := math.Sqrt(linalg.Dot(s.vector, s.vector) + spread)
	if s.frame.Gain = complex(size, 0); !s.frame.Possible() {
		return
	}
	c.Shift(1/size, s.vector)
	s.noise.Assume(spread/(size*size*float64(s.g.Dim)) + dense.Tiny*dense.Tiny)
	for round := range rounds {
		c.Fade(0)
		s.each(func(x *link.Sample) { c.Add(x, math.Inf(1)) })
		if c.Solve(s.noise.Metric()); round < rounds-1 {
			size := s.recentre()
			linalg.Scale(s.noise.Metric(), size*size)
		}
		s.noise.Reweigh(s, s.signal())
	}
	c.ForgetDrift()
}

// recentre moves the frame so that the zero point's image is its origin and the means
// have unit power. It returns the size that they had.
func (s *estimate) recentre() (size float64) {
	linalg.AddScaled(s.frame.Offset, real(s.frame.Gain), s.channel.Recentre())
	size = s.channel.Normalise()
	s.frame.Gain *= complex(size, 0)
	return size
}

// fitSilence learns from noise alone: the means are the codewords, moved by the noise's
// own mean if it has one.
func (s *estimate) fitSilence(rounds int) {
	copy(s.channel.Means(), s.g.Codebook)
	size, offset := s.channel.Normalise(), s.frame.Offset
	s.frame.Gain = complex(size, 0)
	s.noise.Assume(s.locate(offset)/(size*size*float64(s.g.Dim)) + dense.Tiny)
	for range rounds {
		s.noise.Reweigh(s, s.signal())
		weight := dense.Tiny
		clear(s.vector)
		s.each(func(x *link.Sample) {
			linalg.AddScaled(s.vector, x.Inlier(), x.Residual)
			weight += x.Inlier()
		})
		linalg.AddScaled(offset, size/weight, s.vector)
	}
	energy := s.usable * dense.Quadratic(s.noise.Metric(), offset) / (size * size)
	linalg.Scale(offset, dense.Evidence(energy, dense.Chance(float64(s.g.Dim), noiseMeanDeviations)))
	s.channel.Believe(codebookTrust, s.noise.Metric(), channel.Codebook)
}

// energy returns that by which the fitted means vary over the pilots, or their whole
// energy if the pilots are all alike.
func (s *estimate) energy(alike bool) (energy float64) {
	clear(s.vector)
	weight, metric := dense.Tiny, s.noise.Metric()
	s.each(func(x *link.Sample) {
		if x.Label != s.g.SilentLabel() {
			own := x.CSI * x.Inlier()
			linalg.AddScaled(s.vector, own, x.Mean)
			weight, energy = weight+own, energy+own*dense.Quadratic(metric, x.Mean)
		}
	})
	if !alike {
		energy -= dense.Quadratic(metric, s.vector) / weight
	}
	return energy
}

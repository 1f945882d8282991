package equalize

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// maxValue is far beyond any mean or tap, at unit power.
const maxValue = 1e12

// Saved is a rule as a file holds it. Its filter takes samples as they arrive.
type Saved struct {
	Structure           Structure
	Filter              []complex128 // for each real of the window
	Bias                complex128
	Aim                 complex128
	Shrink              float64
	Feedback            []complex128
	Memory              int
	Bends, Response     []complex128
	Noise               float64 // the variance in each real of the output
	SoftScale, SoftClip float64
	Pilots              uint64
	ErrorRate           float64
	Taps, States        int // that are in use
}

// Bent reports whether the means are non-linear by enough to matter beside the noise.
func (s *Saved) Bent() bool {
	const share = 0.1
	energy := 0.0
	for _, bend := range s.Bends {
		energy += dense.Power(bend)
	}
	return energy > share*s.Noise*float64(len(s.Bends))
}

// Saved returns the rule of an active equaliser. The next call overwrites it.
func (e *Equalizer) Saved() Saved {
	l, r := e.learner, &e.rule
	rotor, taps := l.rotor(), 0
	for i, weight := range r.weights {
		if l.weights[i] = weight * complex(real(rotor), 0); e.IQ {
			l.weights[i] += r.weights[i^1] * complex(imag(rotor)*float64(1-2*(i&1)), 0)
		}
		counted := e.IQ && i&1 == 1 && r.weights[i-1] != 0
		if weight != 0 && !counted {
			taps++
		}
	}
	// The radio's DC grows in the output as the gain falls. Long before the limit, it erases every symbol.
	bias := r.offset(rotor)
	bias *= complex(min(1, maxValue/2/cmplx.Abs(bias)), 0)
	return Saved{
		Structure: max(r.structure, Linear), Filter: l.weights, Bias: bias, Aim: r.aim, Shrink: r.shrink, Feedback: r.feedback[:r.length], Memory: r.memory,
		Bends: r.bends[:r.patterns(e.M)], Response: r.response, Noise: l.lock.Level() * r.power(), SoftScale: l.scale(), SoftClip: l.calibrator.Clip,
		Pilots: l.pilots, ErrorRate: l.errorRate, Taps: taps, States: r.patterns(e.M) / e.M,
	}
}

func within(limit float64, values ...complex128) bool {
	return !slices.ContainsFunc(values, func(v complex128) bool { return !(max(math.Abs(real(v)), math.Abs(imag(v))) < limit) })
}

func (r *rule) possible() bool {
	return within(maxValue, r.weights...) && within(maxValue, r.feedback...) && within(maxValue, r.bends[:len(r.channel.Means)]...) &&
		within(maxValue, r.aim, r.bias, r.dc[0], r.dc[1]) && within(math.MaxFloat64, r.response...) && r.shrink >= 0 && r.shrink <= maxShrink && (r.trained || !r.active)
}

// Adopt makes a new equaliser continue from a saved rule.
func (e *Equalizer) Adopt(s *Saved) error {
	l, r := e.learner, &e.rule
	if r.memory = s.Memory; s.Memory < 0 || s.Memory > e.maxMemory || len(s.Filter) != len(r.weights) || len(s.Response) != len(r.response) ||
		len(s.Feedback) < s.Memory || len(s.Feedback) > e.reach || len(s.Bends) != r.patterns(e.M) {
		return errors.New("its equaliser's sizes disagree")
	}
	copy(r.weights, s.Filter)
	size := r.size()
	for i := range r.weights {
		r.weights[i] /= complex(size, 0)
	}
	copy(r.feedback, s.Feedback)
	copy(r.bends, s.Bends)
	copy(r.response, s.Response)
	r.trained, r.active, r.structure, r.bias, r.aim, r.shrink = true, true, s.Structure, s.Bias, s.Aim, s.Shrink
	frame := link.Frame{Offset: l.origin, Gain: complex(1/size, 0)}
	positive := func(v float64) bool { return v > 0 && v < math.MaxFloat32 }
	if !r.possible() || r.aim == 0 || !frame.Loadable() || !positive(s.Noise) || !positive(s.SoftScale) || !positive(s.SoftClip) || !(s.ErrorRate >= 0 && s.ErrorRate <= 1) {
		return errors.New("its equaliser is not finite, or is out of range")
	}
	e.publish()
	rows := dense.Clamp(float64(s.Pilots), firstRows, l.limit)
	l.settle(s.Noise/r.power(), rows)
	l.lock.Meter(&link.Reading{}, block*s.ErrorRate, block)
	l.start(frame, l.lock.Level()/rows)
	l.calibrator.Scale, l.calibrator.Clip = s.SoftScale/l.scale(), s.SoftClip
	l.pilots, l.errorRate, l.follower.memory, l.survey.level = s.Pilots, s.ErrorRate, l.limit, l.lock.Level()
	l.survey.due = rows // until then only the carrier moves
	e.stream.detector.Open()
	return nil
}

// MaxRuleSize returns the most numbers that the slices of a Saved hold.
func (e *Equalizer) MaxRuleSize() int { return 2*e.width() + e.reach + e.branches }

// MaxStateSize returns the spare capacity with which AppendState does not allocate.
func (e *Equalizer) MaxStateSize() int { return e.state.MaxSize() }

// AppendState appends all that the equaliser needs to resume exactly.
func (e *Equalizer) AppendState(b []byte) ([]byte, error) { return e.state.Append(b) }

// LoadState resumes from what AppendState wrote at the start of b, and returns the rest. After an
// error the equaliser must be dropped.
func (e *Equalizer) LoadState(b []byte) ([]byte, error) {
	saved := store.Entries{}
	b, err := saved.Read(b)
	if err == nil {
		err = e.state.Load(saved)
	}
	if l := e.learner; err == nil && !(e.rule.possible() && l.carrier.Resume() && l.calibrator.Scale > 0 && l.calibrator.Clip > 0 && e.stream.scale >= 0 && e.stream.clip >= 0) {
		err = errors.New("its equaliser is out of range")
	}
	if err != nil {
		return nil, err
	}
	if e.publish(); e.stream.used > 0 {
		e.decide()
	}
	return b, nil
}

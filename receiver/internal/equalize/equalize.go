// Package equalize decodes a link whose symbols leak into one another (ISI). A filter shortens
// the channel, so that its output is
//
//	z[t] = mean(x[t], x[t−1] … x[t−ν]) + Σ_{k>ν} feedback[k]·x[t−k] + noise
//
// and package trellis finds the likeliest symbols x. With ν = 0 that is a decision-feedback
// equaliser (DFE), and with no feedback either a linear one. Filter and feedback are one
// least-squares fit of x[t] to the samples round it and the symbols before it.
//
// Symbols go by in blocks. A block is decided when its first symbol is asked for, from the overlap
// that the caller supplies, and is learned from after its last. So the size of a call never matters.
package equalize

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
	"github.com/marginrx/marginrx/receiver/internal/trellis"
)

const (
	// Delay is how many vectors beyond the filter's reach a symbol's decision waits for.
	Delay = trellis.Block + trellis.Lag
	// MaxTaps is the most that the filter may have: one for each I,Q pair, or each real.
	MaxTaps = 256

	block = trellis.Block
)

// A Structure is a kind of equaliser. Each does all that those before it do.
type Structure int

// The structures.
const (
	None Structure = iota // the plain demapper
	Linear
	DFE
	MLSE
)

// Config is an equaliser's settings, already checked.
type Config struct {
	*link.Geometry           // of one vector, with no window
	Structure      Structure // that was asked for; None lets it choose
	Before, After  int       // the filter's reach, in vectors
	States         int       // the most in the trellis
}

// shape is what follows from a Config.
type shape struct {
	Config
	points    []complex128 // the codewords, at unit power about their centre
	centre    complex128   // that, in the codebook's units
	turn      complex128   // and the factor from there
	line      bool         // the points are real
	round     bool         // they all have one amplitude
	spacing   float64      // the least squared distance between two
	reach     int          // earlier symbols that may be fed back
	maxMemory int          // ν
	branches  int          // m^(maxMemory+1)
	bits      int          // in a symbol, or 0
}

func (s *shape) layout(st *store.Store) {
	s.reach, s.maxMemory, s.branches = trellis.Reach(s.M), 0, s.M
	for (s.Structure == None || s.Structure == MLSE) && s.branches <= s.States && s.branches*s.M <= trellis.MaxBranches {
		s.maxMemory, s.branches = s.maxMemory+1, s.branches*s.M
	}
	s.bits = s.Books[0].Bits()
	var power, square complex128
	s.centre, s.turn = 0, 1
	for j := range s.M {
		s.centre += dense.Complex(s.Codeword(j)) / complex(float64(s.M), 0)
	}
	for j := range s.M {
		x := dense.Complex(s.Codeword(j)) - s.centre
		power, square = power+complex(dense.Power(x), 0), square+x*x
	}
	if s.line = cmplx.Abs(square) > (1-1e-9)*real(power); s.line {
		s.turn = cmplx.Rect(1, -cmplx.Phase(square)/2)
	}
	s.turn /= complex(math.Sqrt(real(power)/float64(s.M)), 0)
	s.points, s.spacing = store.Make[complex128](st, s.M), math.MaxFloat64
	s.round = true
	for j := range s.points {
		s.points[j] = s.enter(dense.Complex(s.Codeword(j)))
		s.round = s.round && math.Abs(dense.Power(s.points[j])-1) < 1e-6
		for _, other := range s.points[:j] {
			s.spacing = min(s.spacing, dense.Power(s.points[j]-other))
		}
	}
}

// enter takes a point from the codebook's units.
func (s *shape) enter(x complex128) complex128 {
	if x = (x - s.centre) * s.turn; s.line {
		return complex(real(x), 0)
	}
	return x
}

// width returns the reals in the filter's window.
func (s *shape) width() int { return s.Dim * (s.Before + s.After + 1) }

// Channels returns the taps that a vector of dim reals takes.
func Channels(dim int, iq bool) int {
	if iq {
		return dim / 2
	}
	return dim
}

// parts returns the reals in the filter's output.
func (s *shape) parts() float64 {
	if s.line {
		return 1
	}
	return 2
}

// An Equalizer decodes one stream. A snapshot has no learner.
type Equalizer struct {
	shape
	state   store.Store
	rule    rule
	stream  stream
	learner *learner
}

func (e *Equalizer) layout(st *store.Store, learns bool) {
	e.shape.layout(st)
	e.rule.layout(st, &e.shape)
	e.stream.layout(st, &e.shape)
	if learns {
		store.Keep(st, &e.learner).layout(st, e)
	}
}

// Footprint returns the bytes that New allocates.
func Footprint(c Config) int {
	return store.Measure(func(st *store.Store) {
		var e *Equalizer
		store.Keep(st, &e).Config = c
		e.layout(st, true)
	})
}

// New returns an equaliser that has learned nothing. While it finds no echo, and the structure
// is its own to choose, it teaches the plain demapper's engine.
func New(c Config, plain *learn.Engine) *Equalizer {
	e := &Equalizer{shape: shape{Config: c}}
	e.state.Build(func(st *store.Store) { e.layout(st, true) })
	e.learner.plain = plain
	return e
}

// Active reports whether the equaliser decodes, and not the plain demapper.
func (e *Equalizer) Active() bool { return e != nil && e.rule.active }

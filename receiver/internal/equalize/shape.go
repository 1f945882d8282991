package equalize

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
	"github.com/marginrx/marginrx/receiver/internal/trellis"
)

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

package preamble

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// maxOffset is the largest carrier offset that is tried, in radians a symbol. Time and the
	// chance of a false match grow with it.
	maxOffset = 0.06
	// segmentSpan is how many symbols are summed as if the carrier stood still. At maxOffset
	// that loses 0.3 dB.
	segmentSpan = 16
)

// A segment is consecutive pilots of a template.
type segment struct {
	first, last int // among the pilots
	position    int // of the first
	middle      float64
}

// A spectrum is the periodogram of white samples times the pilots.
type spectrum struct {
	shape       *template
	width       int
	segments    []segment
	frequencies []float64
	choice      float64      // ln of how many there are
	first, step []complex128 // each segment's rotor at the lowest frequency, and from one to the next
	sums        []complex128
	power       []float64
}

func newSpectrum(shape *template, width int, iq bool) *spectrum {
	s := &spectrum{shape: shape, width: width}
	for i, position := range shape.positions {
		if n := len(s.segments); n == 0 || position != shape.positions[i-1]+1 || i-s.segments[n-1].first == segmentSpan {
			s.segments = append(s.segments, segment{first: i, position: position})
		}
		last := &s.segments[len(s.segments)-1]
		last.last, last.middle = i+1, float64(last.position+position)/2
	}
	// Half a step loses 0.9 dB. Evenly spaced pilots repeat their spectrum, and need only one period.
	spacing, side := math.Pi/float64(shape.extent()-shape.positions[0]), 0
	if iq && shape.centred {
		side = int(math.Ceil(min(maxOffset, math.Pi/float64(commonStep(shape.positions))) / spacing))
	}
	for k := -side; k <= side; k++ {
		s.frequencies = append(s.frequencies, float64(k)*spacing)
	}
	for _, g := range s.segments {
		s.first, s.step = append(s.first, cmplx.Rect(1, -s.frequencies[0]*g.middle)), append(s.step, cmplx.Rect(1, -spacing*g.middle))
	}
	s.choice, s.sums, s.power = math.Log(float64(len(s.frequencies))), make([]complex128, len(s.segments)), make([]float64, len(s.frequencies))
	return s
}

// commonStep returns the greatest common divisor of the distances between positions.
func commonStep(positions []int) (step int) {
	for _, position := range positions {
		for rest := position - positions[0]; rest != 0; {
			step, rest = rest, step%rest
		}
	}
	return step
}

// measure sets the power at each frequency, and returns the index of the most. The rows are the
// samples at the pilots if they are packed, and otherwise all from the frame's start.
func (s *spectrum) measure(rows []float64, packed bool) (best int) {
	clear(s.power)
	for _, column := range s.shape.columns {
		for k := 0; k < s.width; k += 2 {
			for j := range s.segments {
				g := &s.segments[j]
				at := g.position*s.width + k
				if packed {
					at = g.first*s.width + k
				}
				var x, y float64
				for _, weight := range column[g.first:g.last] {
					pair := rows[at : at+2]
					x, y, at = x+weight*pair[0], y+weight*pair[1], at+s.width
				}
				s.sums[j] = complex(x, y) * s.first[j]
			}
			s.transform()
		}
	}
	for i, power := range s.power {
		if power > s.power[best] {
			best = i
		}
	}
	return best
}

// transform adds the power of the segments' sum at each frequency.
func (s *spectrum) transform() {
	sums, step := s.sums, s.step[:len(s.sums)]
	for i := range s.power {
		var total complex128
		for j, sum := range sums {
			total, sums[j] = total+sum, sum*step[j]
		}
		s.power[i] += dense.Power(total)
	}
}

// peak returns the likeliest carrier offset of white samples at the pilots.
func (s *spectrum) peak(rows []float64) float64 {
	i := s.measure(rows, true)
	frequency := s.frequencies[i]
	if i > 0 && i+1 < len(s.power) {
		below, at, above := math.Sqrt(s.power[i-1]), math.Sqrt(s.power[i]), math.Sqrt(s.power[i+1])
		if bend := 2*at - below - above; bend > 0 {
			frequency += (above - below) / (2 * bend) * (s.frequencies[i+1] - frequency)
		}
	}
	return frequency
}

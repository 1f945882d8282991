package blind

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The line is designed for the noise of this rung, at which a slicer errs on about a tenth of the symbols.
	lineRung = 2
	// maxOrder is the highest harmonic, unless the symmetry is higher.
	maxOrder = 32
	// aliasCost is the share of its strength that a harmonic forfeits for each alias that it has.
	aliasCost = 0.05
)

// A line takes the modulation off the samples, so that the carrier shows as a spectral line at
// order times its frequency. A sample r·e^(jθ) becomes w(r)·e^(j·order·θ), where w is that
// harmonic of the likelihood round the circle, over its mean. For PSK this is the M-th power. For
// QAM and APSK it weighs each ring by what it says, and gives impulses no weight.
type line struct {
	order    int          // a multiple of the symmetry
	strength float64      // the nats that a sample gives
	weights  []complex128 // at each radius of the odds' table
}

func (l *line) layout(st *store.Store, s *shape) {
	l.weights = store.Make[complex128](st, int(math.Round(s.odds.perRadius*s.extent)))
}

func (l *line) fill(s *shape) {
	if l.order = 2; !s.planar {
		return
	}
	var strengths [maxOrder + 1]float64
	orders, total := max(maxOrder/s.symmetry, 1), 0.0
	for i := range l.weights {
		var harmonics [maxOrder + 1]complex128
		radius := (float64(i) + 0.5) / s.odds.perRadius
		mean := s.harmonics(harmonics[:orders], radius, s.symmetry)
		for k, h := range harmonics[:orders] {
			strengths[k] += radius * dense.Power(h) / mean
		}
		total += radius * (mean - s.odds.floors[lineRung])
	}
	best := 0
	for k := range orders {
		if strengths[k]/(1+aliasCost*float64(k)) > strengths[best]/(1+aliasCost*float64(best)) {
			best = k
		}
	}
	l.order, l.strength = (best+1)*s.symmetry, strengths[best]/total
	for i := range l.weights {
		var h [1]complex128
		mean := s.harmonics(h[:], (float64(i)+0.5)/s.odds.perRadius, l.order)
		l.weights[i] = dense.Times(cmplx.Conj(h[0]), 1/mean)
	}
}

// harmonics sets dst to the likelihood's at 1, 2, … times an order round a circle, and returns its mean.
func (s *shape) harmonics(dst []complex128, radius float64, order int) (mean float64) {
	s.circle(radius, func(p *ladder, direction complex128, share float64) {
		step, term := raise(direction, order), complex(share*p[lineRung], 0)
		mean += real(term)
		for k := range dst {
			term *= step
			dst[k] += term
		}
	})
	return mean
}

// raise returns z to a power of at least 1.
func raise(z complex128, power int) complex128 {
	result := z
	for bit := bits.Len(uint(power)) - 2; bit >= 0; bit-- {
		if result *= result; power>>bit&1 != 0 {
			result *= z
		}
	}
	return result
}

// strip returns what the line makes of a sample at unit signal power.
func (s *shape) strip(y complex128) complex128 {
	radius := math.Sqrt(dense.Power(y))
	at := radius * s.odds.perRadius
	if !(at > 0 && at < float64(len(s.line.weights))) {
		return 0
	}
	return s.line.weights[int(at)] * raise(dense.Times(y, 1/radius), s.line.order)
}

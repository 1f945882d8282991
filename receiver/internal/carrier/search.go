package carrier

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Likelihoods here are in nats, against noise alone.
const (
	// rampCost is what a new frequency must gain, and blockCost each further phase.
	rampCost, blockCost = 4, 2.2
	// One that gains hintCost is worth a look at further pilots.
	hintCost = 0.5

	// searchSteps is the most frequencies tried on each side of the present one.
	searchSteps = 64

	// centreDeviations is how far the samples' mean must stand out to be taken for DC.
	centreDeviations = 3
)

// A Course is how the carrier turned over some pilots. The zero Course is a
// carrier that stood still.
type Course struct {
	Phases float64 // how many further phases were fitted
	Hinted bool    // the pilots suggest another frequency, but are too few to show it

	frequency, variance float64 // the latter is 0 if the pilots did not show it
	lag                 float64 // symbols from the middle of the pilots to their end
}

// Freedom returns the degrees of freedom that the search has spent on a course.
func (c Course) Freedom() float64 {
	if c.Turned() { // the best of many frequencies
		return 2*c.Phases + rampCost
	}
	return 2 * c.Phases
}

// Turned reports whether the pilots showed a frequency of their own.
func (c Course) Turned() bool { return c.variance > 0 }

// Steady returns the course of a carrier whose frequency is known to the given variance.
func Steady(frequency, variance float64) Course {
	return Course{frequency: frequency, variance: dense.Clamp(variance, 0, maxFrequency*maxFrequency)}
}

// A Search takes the carrier out of pilots, so that a still model can be fitted to
// them. It tries three courses on the strongest I,Q pair: the present frequency;
// the peak of the pilots' periodogram; and a new phase for each block, as in bursts.
type Search struct {
	samples  []float32
	centre   []float64
	times    []float32   // of each pilot, counted from the next symbol
	products []complex64 // y·x̄, less the present frequency
}

// Layout gives s its memory.
func (s *Search) Layout(st *store.Store, g *link.Geometry) {
	n := g.QueueSize()
	if g.CodeDim != 2 || !g.IQ {
		n = 0
	}
	s.samples, s.centre = store.Make[float32](st, n*g.Dim), store.Make[float64](st, g.Dim)
	s.times, s.products = store.Make[float32](st, n), store.Make[complex64](st, n)
}

// Straighten returns the pilots as they would be at the next symbol's phase. gaps
// holds the other symbols before each, if timed says that they were all counted.
func (s *Search) Straighten(c *Carrier, p link.Pilots, gaps []uint16, timed bool) (link.Pilots, Course) {
	_, signals, alike := p.Census()
	if len(s.times) == 0 || !c.looping || signals < p.Len {
		return p, Course{}
	}
	for i, time := p.Len-1, float32(-1); i >= 0; i, time = i-1, time-1-float32(gaps[i]) {
		s.times[i] = time
	}
	s.findCentre(&p, alike)

	var pair int
	var mirrored bool
	strongest, frequency, span := 0.0, c.Frequency(), -float64(s.times[0])
	for try := range p.Dim { // each pair, plain and mirrored
		signal := s.correlate(&p, try/2, try%2 == 1, frequency)
		sum, _ := s.blocks(p.Len)
		if timed { // sparse pilots may turn by much within a block
			_, peak, _ := s.periodogram(p.Len, span)
			sum = max(sum, peak)
		}
		if sum*sum/signal > strongest {
			pair, mirrored, strongest = try/2, try%2 == 1, sum*sum/signal
		}
	}
	sent := s.correlate(&p, pair, mirrored, frequency)
	likelihood := func(correlation, fitted float64) float64 {
		return -(float64(p.Len) - fitted) * math.Log(max(1-correlation*correlation/sent, 1e-7))
	}
	course := Course{frequency: frequency, lag: span / 2}
	best := likelihood(cmplx.Abs(s.sum(0, p.Len)), 1)

	sum, count := s.blocks(p.Len)
	blockwise := likelihood(sum, (1+count)/2) - blockCost*count
	if timed {
		change, peak, cost := s.periodogram(p.Len, span)
		if ramp := likelihood(peak, 1.5) - rampCost - cost; ramp > max(best, blockwise) {
			best, course.frequency = ramp, dense.Clamp(frequency+change, c.radio.centre-c.reach(), c.radio.centre+c.reach())
			// Twice the Cramér–Rao bound.
			course.variance = 12 * max(sent/(peak*peak)-1, 1e-7) / (float64(p.Len) * span * span)
		} else if span == float64(p.Len) { // across a gap the phase may have jumped
			course.Hinted = likelihood(peak, 1.5)-hintCost > best
		}
	}
	if blockwise > best {
		course.Phases, course.lag = count-1, link.Block/2
	}
	return s.derotate(p, course), course
}

// findCentre sets the DC offset about which the samples turn. Pilots that are all
// alike cannot tell one from the signal.
func (s *Search) findCentre(p *link.Pilots, alike bool) {
	if clear(s.centre); alike {
		return
	}
	var n, power float64
	for i := range p.Len {
		n += p.Weights.At(i)
	}
	for i := range p.Len {
		for k, v := range p.Vector(i) {
			s.centre[k] += p.Weights.At(i) * float64(v) / n
		}
	}
	for i := range p.Len {
		power += p.Weights.At(i) * dense.SquaredDistance(p.Vector(i), s.centre) / (n * float64(p.Dim))
	}
	linalg.Scale(s.centre, dense.Evidence(n*linalg.Dot(s.centre, s.centre)/power, dense.Chance(float64(p.Dim), centreDeviations)))
}

// correlate fills the products of one pair with what was sent. The pair is scaled to unit
// energy. It returns the energy of what was sent.
func (s *Search) correlate(p *link.Pilots, pair int, mirrored bool, frequency float64) (sent float64) {
	var received float64
	at := func(i int) complex128 {
		y := p.Vector(i)[2*pair:]
		return complex(float64(y[0])-s.centre[2*pair], float64(y[1])-s.centre[2*pair+1])
	}
	for i := range p.Len {
		received += p.Weights.At(i) * dense.Power(at(i))
	}
	for i := range p.Len {
		var x complex128
		if label, point := p.Label(i); label < p.M {
			x = complex(p.Codebook[2*label], p.Codebook[2*label+1])
		} else {
			x = complex(float64(point[0]), float64(point[1]))
		}
		if x /= complex(p.Amplitude, 0); mirrored {
			x = cmplx.Conj(x)
		}
		y := at(i) * cmplx.Rect(p.Weights.At(i)/math.Sqrt(received), -frequency*float64(s.times[i]))
		s.products[i] = complex64(y * cmplx.Conj(x))
		sent += p.Weights.At(i) * dense.Power(x)
	}
	return sent
}

func (s *Search) sum(from, to int) (sum complex128) {
	for _, product := range s.products[max(from, 0):to] {
		sum += complex128(product)
	}
	return sum
}

// blocks returns the correlation with a phase for each block, and their number.
func (s *Search) blocks(n int) (sum, count float64) {
	for end := n; end > 0; end -= link.Block {
		sum, count = sum+cmplx.Abs(s.sum(end-link.Block, end)), count+1
	}
	return sum, count
}

// periodogram returns the likeliest change of frequency, the correlation there, and what
// that choice costs. Sparse pilots have many equal peaks, of which the nearest costs least.
func (s *Search) periodogram(n int, span float64) (change, peak, cost float64) {
	const preference = 0.02 // of a peak's height, for each nat
	var room [2*searchSteps + 1]complex128
	reach := int(min(maxFrequency*span+2, searchSteps))
	bins := room[:2*reach+1] // 1/span apart
	for i, time := range s.times[:n] {
		angle := float64(time) / span
		term, step := complex128(s.products[i])*cmplx.Rect(1, float64(reach)*angle), cmplx.Rect(1, -angle)
		for k := range bins {
			bins[k], term = bins[k]+term, term*step
		}
	}
	for k := 1; k+1 < len(bins); k++ {
		if own := dense.Power(bins[k]); !(own > dense.Power(bins[k-1]) && own >= dense.Power(bins[k+1])) {
			continue
		}
		// The top of the parabola through three heights.
		left, middle, right := cmplx.Abs(bins[k-1]), cmplx.Abs(bins[k]), cmplx.Abs(bins[k+1])
		shift := (right - left) / (2 * (2*middle - left - right))
		at, height := (float64(k-reach)+shift)/span, middle+(right-left)*shift/4
		if own := math.Log1p(at * at / (usualFrequency * usualFrequency)); height*(1-preference*own) > peak*(1-preference*cost) {
			change, peak, cost = at, height, own
		}
	}
	return change, peak, cost
}

func (s *Search) derotate(p link.Pilots, course Course) link.Pilots {
	for i := range p.Len {
		angle := course.frequency * float64(s.times[i])
		if course.Phases > 0 {
			end := p.Len - (p.Len-1-i)/link.Block*link.Block
			angle += cmplx.Phase(s.sum(end-link.Block, end) * cmplx.Conj(s.sum(p.Len-link.Block, p.Len)))
		}
		shift(s.samples[i*p.Dim:][:p.Dim], p.Vector(i), s.centre, cmplx.Rect(1, -angle), 1)
	}
	p.Samples, p.Stride = s.samples, p.Dim
	return p
}

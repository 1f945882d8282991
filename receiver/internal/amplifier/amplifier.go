// Package amplifier learns what a transmitter's amplifier does to an OFDM symbol. With u the symbol
// in time, at unit power, the distortion is
//
//	c₁·u·(|u|² − 2) + c₂·u·(|u|⁴ − 6|u|² + 6)/√6
//
// For Gaussian u those terms are uncorrelated with u and with each other, so the channel's gain
// need not know of them. They are formed at twice the rate, where the first does not alias.
package amplifier

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The distortion is cancelled if it stands out by so many deviations, and is worthShare of the noise.
	deviations, worthShare = 4, 0.04
	// While it does not, a row is looked at after twice as many rows each time, up to longestRest.
	longestRest = 512
	// The sums remember so many cells' worth of pilots, or the last few rows if those have more.
	memory, leastRows = 16384, 4
	// No amplifier is a polynomial, so the best weights for a row differ from the usual by rowShare.
	rowShare = 0.1
	// loudest bounds |u|², where the polynomial has long left any amplifier.
	loudest = 16
)

// sums are the normal equations, with each cell over its noise's variance.
type sums struct {
	energy [2]float64
	cross  complex128 // Σ f̄₁·f₂
	target [2]complex128
	cells  float64
}

func (s *sums) add(other *sums, keep float64) {
	for i := range s.energy {
		s.energy[i], s.target[i] = s.energy[i]+keep*other.energy[i], s.target[i]+dense.Times(other.target[i], keep)
	}
	s.cross, s.cells = s.cross+dense.Times(other.cross, keep), s.cells+keep*other.cells
}

// An Amplifier holds the fit, and the terms of one row.
type Amplifier struct {
	past       sums
	weights    [2]complex128
	power      float64 // of the distortion in a cell
	on         bool
	rest, wait int // rows

	row     sums
	fft     *fourier.CmplxFFT
	terms   [2][]complex128
	applied []complex128
	scale   float64
}

// Layout gives a its memory, for so many carriers within a span of bins.
func (a *Amplifier) Layout(st *store.Store, carriers, span int) {
	st.Part("amplifier")
	store.Struct(st, "sums", &a.past)
	store.Struct(st, "weights", &a.weights)
	st.Float("power", &a.power)
	st.Bool("on", &a.on)
	st.Int("rest", &a.rest, longestRest)
	st.Int("wait", &a.wait, longestRest)
	size := 2 << bits.Len(uint(span-1))
	if st.Reserve(6 * 8 * size) { // gonum's own
		a.fft = fourier.NewCmplxFFT(size)
	}
	a.applied = store.Make[complex128](st, span)
	a.terms, a.scale = [2][]complex128{store.Make[complex128](st, size), store.Make[complex128](st, size)}, 1/math.Sqrt(float64(carriers))
}

// On reports whether the distortion is worth cancelling.
func (a *Amplifier) On() bool { return a != nil && a.on }

// Power returns the distortion's in a cell, while it is on.
func (a *Amplifier) Power() float64 {
	if !a.On() {
		return 0
	}
	return max(a.power, 0)
}

// Due counts a row, and reports whether it is to be looked at.
func (a *Amplifier) Due() bool {
	if a == nil {
		return false
	}
	if a.on || a.wait == 0 {
		return true
	}
	a.wait--
	return false
}

// Open returns zeros, in which the caller puts what was sent at each bin, counted from the lowest.
func (a *Amplifier) Open() []complex128 {
	clear(a.terms[0])
	return a.terms[0]
}

// Transform forms the terms of that row.
func (a *Amplifier) Transform() {
	first, second := a.terms[0], a.terms[1]
	a.fft.Sequence(first, first)
	norm := 1 / float64(len(first))
	for i, u := range first {
		power := min(dense.Power(u)*a.scale*a.scale, loudest)
		first[i], second[i] = dense.Times(u, norm*(power-2)), dense.Times(u, norm*(power*(power-6)+6)/math.Sqrt(6))
	}
	a.fft.Coefficients(first, first)
	a.fft.Coefficients(second, second)
	a.row = sums{}
}

// Add takes a cell whose distortion was measured as sum/weight, with the variance 1/weight. It
// counts as so many pilots.
func (a *Amplifier) Add(bin int, sum complex128, weight, cells float64) {
	s, first, second := &a.row, a.terms[0][bin], a.terms[1][bin]
	s.energy[0], s.energy[1] = s.energy[0]+weight*dense.Power(first), s.energy[1]+weight*dense.Power(second)
	s.target[0], s.target[1] = s.target[0]+cmplx.Conj(first)*sum, s.target[1]+cmplx.Conj(second)*sum
	s.cross, s.cells = s.cross+dense.Times(cmplx.Conj(first)*second, weight), s.cells+cells
}

// solve returns the weights, and the energy that they explain. The second term takes what the first
// leaves, as far as that stands out.
func (s *sums) solve() (weights [2]complex128, explained float64) {
	first := 1 / (s.energy[0] + dense.Tiny)
	overlap := dense.Times(s.cross, first)
	left, target := max(s.energy[1]-dense.Along(overlap, s.cross), 0)+dense.Tiny, s.target[1]-cmplx.Conj(overlap)*s.target[0]
	second := dense.Times(target, dense.Evidence(2*dense.Power(target)/left, dense.Chance(2, 1))/left)
	return [2]complex128{dense.Times(s.target[0], first) - overlap*second, second}, dense.Power(s.target[0])*first + dense.Power(target)/left
}

// Solve fits the weights to the past and this row, and reports whether they are worth using.
func (a *Amplifier) Solve() bool {
	all, own := a.row, a.row
	all.add(&a.past, 1)
	usual, explained := all.solve()
	// About two thirds of each term's power falls on the carriers.
	if a.power = 4.0 / 3 * (dense.Power(usual[0]) + dense.Power(usual[1])); !(a.power < 1) {
		a.past, a.row, a.weights, a.power, a.on = sums{}, sums{}, [2]complex128{}, 0, false
		return false
	}
	own.add(&a.past, min(1, 1/(rowShare*rowShare*explained)))
	if a.weights, _ = own.solve(); !(dense.Power(a.weights[0])+dense.Power(a.weights[1]) < 1) {
		a.weights = usual
	}
	a.on = 2*explained > dense.Chance(4, deviations) && explained > worthShare*all.cells
	return a.on
}

// Apply sums the terms by the weights.
func (a *Amplifier) Apply() {
	for bin := range a.applied {
		a.applied[bin] = a.weights[0]*a.terms[0][bin] + a.weights[1]*a.terms[1][bin]
	}
}

// At returns the distortion of a cell, as of the last Apply.
func (a *Amplifier) At(bin int) complex128 { return a.applied[bin] }

// Close takes the row into the past.
func (a *Amplifier) Close() {
	a.row.add(&a.past, min(1, max(memory, leastRows*a.row.cells)/(a.past.cells+a.row.cells+dense.Tiny)))
	if a.past = a.row; a.on {
		a.rest = 0
	}
	a.wait, a.rest = a.rest, min(2*a.rest+1, longestRest)
}

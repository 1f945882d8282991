package blind

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// The highest line in n samples of noise has about ln n nats. One is worth a fit from lineFactor
	// times that, plus lineMargin. Less finds a signal a little sooner, and costs far more time on noise.
	lineFactor, lineMargin = 1.4, 1.2

	// A fit takes fitRounds of EM, and gains about fitCost nats by chance.
	fitRounds, fitCost = 4, 4
	// Doubtful decisions make the steps of EM too short. They are lengthened up to so many times.
	longestStep = 4
	// leastVariance keeps a fit to few samples from collapsing on them.
	leastVariance = 1e-6

	// A line's aliases share aliasSamples, by which they are told apart. Most differ in one ring only.
	aliasSamples = 16 * longestWindow
)

// A Find is a carrier, at the next symbol.
type Find struct {
	Gain      complex128 // from the codebook's units
	Offset    complex128 // the DC
	Turns     int        // of the gain, that would fit as well
	Frequency float64
	Noise     float64 // the variance of each real, in the codebook's units

	Samples                          float64 // that showed it
	PhaseVariance, FrequencyVariance float64 // in the middle of those
	Lag                              float64 // symbols since then
}

// A fit is a carrier and a noise for a window of samples.
type fit struct {
	inverse                  complex128 // of the gain to unit power, in the middle of the window
	frequency, variance      float64
	phaseShown, turningShown float64 // the Fisher information about phase and frequency
	lead                     float64 // in nats, over the next of its aliases
	evidence                 ladder
}

func (f *fit) best() float64 { return slices.Max(f.evidence[:]) }

// rotor returns the factor that takes sample i to the codebook's frame, and its step to the next.
func (w *window) rotor(f *fit, i int) (inverse, step complex128) {
	return f.inverse * cmplx.Rect(1, f.frequency*(w.middle()-float64(i))), cmplx.Rect(1, -f.frequency)
}

// search returns the likeliest carrier, of its aliases the one nearest to a frequency.
func (w *window) search(home float64) (f fit, ok bool) {
	f.variance = w.variance(lineRung)
	size := math.Sqrt(w.centre() / (1 + f.variance/2))
	if !(size > 0) {
		return f, false
	}
	f.inverse = complex(1/size, 0)
	if w.planar && !w.findLine(&f) {
		return f, false
	}
	if w.chooseAlias(&f); !w.planar { // there is no line to show cheaply that this is noise
		if w.weigh(&f, len(w.samples)); !(f.best() > 0) {
			return f, false
		}
	}
	for range fitRounds {
		w.improve(&f)
	}
	if w.weigh(&f, len(w.samples)); w.planar {
		// An alias must agree with the fit at the symbols, which the window's middle lies between.
		alias := home + math.Remainder(f.frequency-home, 2*math.Pi/float64(w.symmetry))
		f.inverse, f.frequency = f.inverse*cmplx.Rect(1, (f.frequency-alias)*w.middle()), alias
	}
	return f, f.phaseShown > 0 || !w.planar
}

// findLine sets the frequency and the phase from the spectral line, if there is one.
func (w *window) findLine(f *fit) bool {
	total, order := 0.0, float64(w.line.order)
	for i, y := range w.samples {
		w.spectrum.bins[i] = w.strip(dense.Times(complex128(y), real(f.inverse)))
		total += dense.Power(w.spectrum.bins[i])
	}
	frequency, energy := w.spectrum.peak(len(w.samples))
	if !(energy > total*(lineFactor*math.Log(float64(len(w.samples)))+lineMargin)) {
		return false
	}
	f.frequency = frequency / order
	var sum complex128
	inverse, step := w.rotor(f, 0)
	for _, y := range w.samples {
		sum += w.strip(complex128(y) * inverse)
		inverse *= step
	}
	f.inverse *= cmplx.Rect(1, -cmplx.Phase(sum)/order)
	return true
}

// aliases returns how many phases, and how many frequencies, give the same line on codewords that differ.
func (w *window) aliases() (phases, frequencies int) {
	if phases = max(w.line.order/w.symmetry, 1); !w.planar {
		return phases, 1
	}
	return phases, phases
}

func (w *window) chooseAlias(f *fit) {
	phases, frequencies := w.aliases()
	first, best, turn := *f, math.Inf(-1), 2*math.Pi/float64(w.line.order)
	second := best
	for k := 0; k < phases*frequencies && phases > 1; k++ {
		alias, faster := first, turn*float64(k/phases)
		alias.frequency += faster
		alias.inverse *= cmplx.Rect(1, turn*float64(k%phases)-faster*w.middle())
		if w.weigh(&alias, aliasSamples/(phases*frequencies)); alias.best() > best {
			*f, best, second = alias, alias.best(), best
		} else {
			second = max(second, alias.best())
		}
	}
	if f.lead = sureOdds; phases > 1 {
		f.lead = min(best-second, sureOdds)
	}
}

// weigh sets a fit's evidence from the last n samples.
func (w *window) weigh(f *fit, n int) {
	var t tally
	f.evidence = ladder{}
	inverse, step := w.rotor(f, len(w.samples)-1)
	for i := len(w.samples) - 1; i >= 0 && n > 0; i-- {
		if y := w.samples[i]; !missing(y) {
			if t.add(w.shape, complex128(y)*inverse); t.count == tick {
				t.drain(&f.evidence)
			}
			n--
		}
		inverse *= cmplx.Conj(step)
	}
	t.drain(&f.evidence)
}

// improve makes a step of EM. With m the mean of the codeword over its posterior and y a sample
// in the codebook's frame, the phase's score is 2·Im(y·m̄)/variance.
func (w *window) improve(f *fit) {
	var inliers, missed, along, energy float64
	var phase, turning, t0, t1, t2, squares float64 // sums of the scores, the energies by powers of time, and the scores' squares
	floor, sharpness := w.floor(f.variance), 1/f.variance
	inverse, step := w.rotor(f, 0)
	for i, sample := range w.samples {
		y := complex128(sample) * inverse
		inverse *= step
		near := w.near(y)
		if near == nil {
			continue
		}
		var mean complex128
		var total, distances, energies float64
		for _, j := range near {
			p := w.points[j]
			distance := dense.Power(y - p)
			k := bell(distance * sharpness)
			mean, total, distances, energies = mean+dense.Times(p, k), total+k, distances+k*distance, energies+k*dense.Power(p)
		}
		share, time := 1/(total+floor), float64(i)-w.middle()
		product, own := dense.Times(y*cmplx.Conj(mean), share), share*energies
		inliers, missed, along, energy = inliers+share*total, missed+share*distances, along+real(product), energy+own
		phase, turning, squares = phase+imag(product), turning+time*imag(product), squares+imag(product)*imag(product)
		t0, t1, t2 = t0+own, t1+time*own, t2+time*time*own
	}
	if !(along > dense.Tiny && t0*t2-t1*t1 > dense.Tiny) {
		return
	}
	gain := along / energy
	missed -= (gain - 1) * (gain - 1) * energy
	if f.inverse = dense.Times(f.inverse, 1/gain); !w.planar {
		f.variance = max(2*missed/(inliers*gain*gain), leastVariance)
		return
	}
	longer := 1.0
	if missed*sharpness > inliers/2 { // or else the scores are small only because the variance is too wide
		longer = dense.Clamp(energy/(2*squares*sharpness), 1, longestStep)
	}
	determinant := t0*t2 - t1*t1
	turn, faster := (t2*phase-t1*turning)/determinant, (t0*turning-t1*phase)/determinant
	f.inverse, f.frequency = f.inverse*cmplx.Rect(1, -longer*turn), f.frequency+longer*faster
	f.variance = max(missed/(inliers*gain*gain), leastVariance)
	information := 2 / (f.variance * longer) * determinant
	f.phaseShown, f.turningShown = information/t2, information/t0
}

// cost returns the evidence that a search finds in noise alone.
func (w *window) cost() float64 {
	if !w.planar {
		return fitCost
	}
	phases, frequencies := w.aliases()
	return math.Log(float64(len(w.samples)*phases*frequencies)) + fitCost
}

// find returns a fit as the engine takes it. Of the phases that the symmetry leaves, it has the one
// nearest to a gain's.
func (w *window) find(f *fit, gain complex128) Find {
	inverse, _ := w.rotor(f, len(w.samples))
	found := Find{
		Gain: dense.Reciprocal(dense.Times(inverse, w.size)), Frequency: f.frequency, Noise: f.variance / 2 * w.size * w.size,
		Offset: w.offset, Turns: w.symmetry, Samples: w.count, Lag: w.middle() + 1,
	}
	away := cmplx.Phase(gain / found.Gain)
	found.Gain *= cmplx.Rect(1, away-math.Remainder(away, 2*math.Pi/float64(w.symmetry)))
	if !w.planar {
		found.Gain = complex(real(found.Gain), 0)
		return found
	}
	found.PhaseVariance, found.FrequencyVariance = 1/f.phaseShown, 1/f.turningShown
	return found
}

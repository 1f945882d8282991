package receiver_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

// A movingLink is square QAM behind a gain that moves.
type movingLink struct {
	m                      int
	snr                    float64
	frame                  framing
	cfo, phaseNoise, depth float64 // radians a symbol; the depth of a slow swing of the amplitude
	bursts                 bool
}

func (l movingLink) draw(seed uint64, n int) ([]float32, []uint16) {
	samples, sent := draw(qamLink(l.m, whiteAt(l.snr)), seed, n)
	rng, phase := random(seed), 0.0
	return transform(samples, func(i int, z complex128) complex128 {
		if phase += l.cfo + l.phaseNoise*rng.NormFloat64(); i == 0 || l.bursts && i%l.frame.length == 0 {
			phase = 2 * math.Pi * rng.Float64()
		}
		return z * cmplx.Rect(1+l.depth*math.Sin(float64(i)/500), phase)
	}), sent
}

// pll is the textbook receiver: a least-squares gain on each frame's pilots, and then a
// decision-directed second-order PLL with an AGC. It returns each frame's error rate.
func (l movingLink) pll(samples []float32, sent []uint16, loopGain float64) (rates []float64) {
	book, side := fixture.QAM(l.m), math.Sqrt(float64(l.m))
	half := math.Sqrt(1.5 / float64(l.m-1))
	slice := func(x float64) float64 { return half * (2*min(max(math.Floor(x/(2*half)), -side/2), side/2-1) + 1) }
	at := func(i int) (y, x complex128) {
		return complex(float64(samples[2*i]), float64(samples[2*i+1])), complex(book[2*sent[i]], book[2*sent[i]+1])
	}
	frequency := 0.0
	for start := l.frame.pilots; start < len(sent); start += l.frame.length {
		var gain, energy complex128
		for i := start - l.frame.pilots; i < start; i++ {
			y, x := at(i)
			gain, energy = gain+y*cmplx.Conj(x)*cmplx.Rect(1, frequency*float64(start-i)), energy+x*cmplx.Conj(x)
		}
		gain /= energy
		payload, rate := l.frame.length-l.frame.pilots, 0.0
		for i := start; i < start+payload; i++ {
			y, x := at(i)
			y /= gain
			decision := complex(slice(real(y)), slice(imag(y)))
			if cmplx.Abs(decision-x) > half {
				rate += 1 / float64(payload)
			}
			miss := (y - decision) * cmplx.Conj(decision)
			frequency = min(max(frequency+loopGain*loopGain/4*imag(miss), -0.005), 0.005)
			gain *= cmplx.Exp(complex(loopGain/2*real(miss), loopGain*imag(miss)+frequency))
		}
		rates = append(rates, rate)
	}
	return rates
}

func TestNeverLosesToAPLL(t *testing.T) {
	statistical(t)
	const symbols, draws = 24000, 6
	for name, l := range map[string]movingLink{
		"short preamble":     {m: 256, snr: 23, frame: framing{length: 1000, pilots: 16}},
		"phase noise":        {m: 4, snr: 8, frame: framing{length: 2000, pilots: 128}, phaseNoise: 0.028},
		"phase noise, dense": {m: 64, snr: 25, frame: framing{length: 1000, pilots: 64}, phaseNoise: 0.006},
		"moving amplitude":   {m: 64, snr: 18, frame: framing{length: 1000, pilots: 36}, depth: 0.12},
		"carrier offset":     {m: 1024, snr: 37, frame: framing{length: 1000, pilots: 64}, cfo: 0.002},
		"short bursts":       {m: 4, snr: 7.5, frame: framing{length: 100, pilots: 8}, bursts: true},
		"weak bursts":        {m: 4, snr: 2, frame: framing{length: 200, pilots: 16}, cfo: 0.001, bursts: true},
	} {
		ours, theirs, first := 0.0, map[float64]float64{}, symbols/l.frame.length/5
		for seed := range uint64(draws) {
			samples, sent := l.draw(seed, symbols)
			ours += mean(l.frame.run(t, newFor(qamLink(l.m, nil)), samples, sent)[first:])
			for _, loopGain := range []float64{0, 0.005, 0.02, 0.06, 0.15} {
				theirs[loopGain] += mean(l.pll(samples, sent, loopGain)[first:])
			}
		}
		best := math.Inf(1)
		for _, rate := range theirs {
			best = min(best, rate)
		}
		atMost(t, name+": errors over the best PLL's", ours/best, 1.15)
	}
}

// A gain that has coasted is uncertain, though the noise is what it was.
func TestSoftBitsFallWhileThePhaseIsUnknown(t *testing.T) {
	link := qamLink(16, whiteAt(20))
	r := trained(t, link, 1)
	before, gap := r.NewModel().SoftScale, make([]float32, 2*500)
	for i := range gap {
		gap[i] = float32(math.NaN())
	}
	must(r.Track(make([]uint16, 500), gap))
	atMost(t, "scale after a gap, over that before", r.NewModel().SoftScale/before, 0.5)
}

package receiver_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

func repeated(point complex64, n int) []float32 {
	return receiver.Floats(slices.Repeat([]complex64{point}, n))
}

const dvbPilot = complex64((1 + 1i) / math.Sqrt2)

func TestFollowsDVBS2Pilots(t *testing.T) {
	statistical(t)
	const pilots, period, frames = 36, 1476, 100
	book := points("apsk16-dvbs2-3/4")
	link := fixture.Link{Codebook: book, CodeDim: 2, Means: book, Dim: 2, Noise: whiteAt(18)}
	samples, sent := draw(link, 1, frames*period)
	steady, rng := errorRate(newFor(link), samples, sent), random(1)
	for i := range sent {
		if noise := make([]float64, 2); i%period < pilots {
			link.Noise(rng, noise)
			samples[2*i], samples[2*i+1] = real(dvbPilot)+float32(noise[0]), imag(dvbPilot)+float32(noise[1])
		}
	}
	samples = turned(drifting(samples, 3e-4), 2-5i)
	r, got, rate := newFor(link), make([]uint16, period-pilots), 0.0
	for at := 0; at < len(sent); at += period {
		check(t, r.ObservePoints(samples[2*at:2*(at+pilots)], repeated(dvbPilot, pilots)))
		must(r.Track(got, samples[2*(at+pilots):2*(at+period)]))
		rate += fixture.ErrorRate(got, sent[at+pilots:at+period]) / frames
	}
	atMost(t, "errors over those with no drift", rate/steady, 1.5)
}

// trackPoints runs frames that open with the given points, through a channel
// that maps all that was sent to all that arrives. It returns the error rate
// of the later frames.
func trackPoints(t *testing.T, c receiver.Config, pilots []float32, channel func(sent []float32) []float32) float64 {
	const frames = 40
	n, book := len(pilots)/2, c.Codebook.AppendPoints(nil)
	points, sent := draw(fixture.Link{Codebook: book, CodeDim: 2, Means: book, Dim: 2, Noise: fixture.White(0)}, 1, (frames+1)*frameLength)
	for at := frameLength; at < len(sent); at += frameLength {
		copy(points[2*at:], pilots)
	}
	r, samples := must(receiver.New(c)), channel(points)
	got, rates := make([]uint16, frameLength-n), []float64(nil)
	vectors := func(from, to int) []float32 { return samples[c.Dim*(from-c.Before) : c.Dim*(to+c.After)] }
	for at := frameLength; at < frames*frameLength; at += frameLength {
		check(t, r.ObservePoints(vectors(at, at+n), pilots))
		must(r.Track(got, vectors(at+n, at+frameLength)))
		rates = append(rates, fixture.ErrorRate(got, sent[at+n:at+frameLength]))
	}
	return mean(rates[recoveryFrames:])
}

func TestPoorPreamblesOnHardLinks(t *testing.T) {
	statistical(t)
	c, rng := configs()["auto"], random(1)
	c.Dim = 4
	atMost(t, "alike pilots, two antennas and a jammer", trackPoints(t, c, repeated(dvbPilot, 36), func(sent []float32) (samples []float32) {
		noise := make([]float64, 4)
		for i := range 2 * len(sent) {
			if i%4 == 0 {
				jammer(0.12, 7, 7i)(rng, noise)
			}
			samples = append(samples, sent[i/4*2+i%2]+float32(noise[i%4]))
		}
		return samples
	}), 0.02)

	c.Dim, c.Before, c.After = 2, 3, 3
	bpsk := transform(make([]float32, 2*64), func(int, complex128) complex128 { return complex(float64(2*rng.IntN(2)-1), 0) })
	atMost(t, "BPSK pilots and an echo", trackPoints(t, c, bpsk, echo(rng)), 0.01)
}

// A repeated preamble shows each codeword with the same neighbours every time.
func TestRepeatedPreambleInALongWindow(t *testing.T) {
	statistical(t)
	c, rng := configs()["auto"], random(1)
	c.Dim, c.Before, c.After = 2, 9, 9
	preamble, _ := draw(qamLink(16, fixture.White(0)), 5, 64)
	atMost(t, "error rate", trackPoints(t, c, preamble, echo(rng)), 0.002)
}

func echo(rng *rand.Rand) func(sent []float32) []float32 {
	return func(sent []float32) []float32 {
		var last complex128
		return transform(sent, func(_ int, z complex128) complex128 {
			z, last = z+(0.3+0.3i)*last+0.08*gaussian(rng), z
			return z
		})
	}
}

// Pilots that are all alike fit a constant input, and any shape that keeps their
// own point, so they cannot undo what is learned wrongly.
func TestAlikePilotsLeaveNoWrongLock(t *testing.T) {
	statistical(t)
	c := configs()["auto"]
	c.Dim = 2
	for name, fault := range map[string]func(complex128) complex128{
		"held":    func(complex128) complex128 { return 0.4 - 0.8i },
		"sheared": func(z complex128) complex128 { return z + complex(0.5*(imag(z)-real(z)), 0) },
	} {
		rng := random(1)
		atMost(t, name, trackPoints(t, c, repeated(dvbPilot, 36), func(sent []float32) []float32 {
			return transform(sent, func(i int, z complex128) complex128 {
				if z += 0.09 * gaussian(rng); i > 1500 && i < 9000 {
					return fault(z)
				}
				return z
			})
		}), 0.003)
	}
}

func TestTrainingAWindowOnPoorPilots(t *testing.T) {
	statistical(t)
	const side, draws = 4, 40
	c, rng := configs()["auto"], random(1)
	c.Dim, c.Before, c.After = 2, side, side
	link := qamLink(16, fixture.White(0))
	symbols := func(n int) []float32 { points, _ := draw(link, rng.Uint64N(1000), n); return points }
	points, truth := draw(link, 1000, 500)
	rate := func(channel func([]float32) []float32, pilots func() []float32) (rate float64) {
		for range draws {
			r, known := must(receiver.New(c)), pilots()
			if r.TrainPoints(channel(known), known[2*side:len(known)-2*side]) != nil {
				rate += 1.0 / draws
				continue
			}
			rate += fixture.ErrorRate(decode(r, channel(points)), truth[side:len(truth)-side]) / draws
		}
		return rate
	}
	noisy := func(sent []float32) []float32 {
		return transform(sent, func(_ int, z complex128) complex128 { return z + 0.12*gaussian(rng) })
	}
	atMost(t, "16 pilots and an echo", rate(echo(rng), func() []float32 { return symbols(16 + 2*side) }), 0.15)
	atMost(t, "10 pilots and no echo", rate(noisy, func() []float32 { return symbols(10 + 2*side) }), 0.2)
	atMost(t, "a repeated preamble", rate(echo(rng), func() []float32 { return slices.Repeat(symbols(32), 20) }), 0.3)
	atMost(t, "BPSK pilots", rate(echo(rng), func() []float32 {
		return transform(make([]float32, 2*200), func(int, complex128) complex128 { return complex(float64(2*rng.IntN(2)-1), 0) })
	}), 0.01)
}

package receiver_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// trainOrObserve are the two ways to learn from pilots.
var trainOrObserve = map[string]func(*receiver.Receiver, []float32, []uint16) error{
	"Train": (*receiver.Receiver).Train, "Observe": (*receiver.Receiver).Observe,
}

func TestLinearLinkIsCalledLinear(t *testing.T) {
	statistical(t)
	const draws = 80
	for how, learn := range trainOrObserve {
		others := 0.0
		for seed := range uint64(draws) {
			rng := random(seed)
			m := []int{4, 16, 64, 256}[seed%4]
			link := qamLink(m, whiteAt(10*math.Log10(float64(m))+3+10*rng.Float64()))
			gain, image, dc := cmplx.Rect(math.Exp(rng.NormFloat64()), 2*math.Pi*rng.Float64()), 0i, 0i
			if seed%8 >= 4 {
				image, dc = 0.05*gaussian(rng), 0.2*gaussian(rng)
			}
			pilots, sent := draw(link, seed, 200+rng.IntN(300))
			pilots = transform(pilots, func(_ int, z complex128) complex128 { return gain * (z + image*cmplx.Conj(z) + dc) })
			r := newFor(link)
			check(t, learn(r, pilots, sent))
			if means := r.Choice().Means; means != "gain" && means != "affine" {
				others++
			}
		}
		atMost(t, how+": share of other names", others/draws, 1.0/20)
	}
}

const subcarriers = 48

// zeroForced draws a link whose noise is 10 dB stronger where a subcarrier's depth is 1 than
// where it is 0.
func zeroForced(link fixture.Link, depth func(subcarrier int) float64, seed uint64, n int) ([]float32, []uint16) {
	samples, sent := draw(link, seed, n)
	return transform(samples, func(i int, z complex128) complex128 {
		mean := complex(link.Means[2*sent[i]], link.Means[2*sent[i]+1])
		return mean + (z-mean)*complex(math.Pow(10, depth(i%subcarriers)/2), 0)
	}), sent
}

// TestUnevenNoiseDoesNotMisleadObserve looks after each OFDM symbol, since a false jump of the
// gain lasts only until the next.
func TestUnevenNoiseDoesNotMisleadObserve(t *testing.T) {
	statistical(t)
	const first, last = 10 * subcarriers, 50 * subcarriers
	for name, depth := range map[string]func(int) float64{
		"slope":    func(k int) float64 { return float64(k) / (subcarriers - 1) },
		"ripple":   func(k int) float64 { return (1 - math.Cos(2*math.Pi*float64(k)/subcarriers)) / 2 },
		"notch":    func(k int) float64 { return float64(k / 40) },
		"a third":  func(k int) float64 { return float64(k / 32) },
		"by turns": func(k int) float64 { return float64(k % 2) },
	} {
		for _, m := range []int{4, 16, 64} {
			link := qamLink(m, whiteAt(10*math.Log10(float64(m))+7))
			data, truth := zeroForced(link, depth, 1000, 20000)
			pilots, sent := zeroForced(link, depth, uint64(m+len(name)), last)
			batch, online := newFor(link), newFor(link)
			check(t, batch.Train(pilots, sent))
			check(t, online.Observe(pilots[:2*first], sent[:first]))
			worst := 0.0
			for at := first; at < last; at += subcarriers {
				check(t, online.Observe(pilots[2*at:2*(at+subcarriers)], sent[at:at+subcarriers]))
				worst = max(worst, errorRate(online, data, truth))
			}
			atMost(t, fmt.Sprintf("%s, %d-QAM: Observe's errors over Train's", name, m), worst/errorRate(batch, data, truth), 1.2)
		}
	}
}

func TestAlignBeforeObserveDoesNoHarm(t *testing.T) {
	statistical(t)
	const length, frames = 1000, 100
	link := qamLink(16, whiteAt(16))
	samples, sent := draw(link, 1, length*frames)
	samples = drifting(samples, 0.003)
	for _, pilots := range []int{16, 64, 200} {
		frame := framing{length: length, pilots: pilots}
		want := mean(frame.run(t, newFor(link), samples, sent)[2:])
		r := newFor(link)
		var rates []float64
		for at := 0; at < len(sent); at += length {
			check(t, r.Align(samples[2*at:2*(at+pilots)], sent[at:at+pilots]))
			rates = append(rates, frame.run(t, r, samples[2*at:], sent[at:at+length])...)
		}
		atMost(t, fmt.Sprintf("%d pilots: errors with Align over those without", pilots), mean(rates[2:])/want, 1.2)
	}
}

func TestLongestMemoryRecoversFromADCBlip(t *testing.T) {
	statistical(t)
	const before, longest, within, after = 10, 3, 20, 20 // frames
	link := qamLink(64, whiteAt(22))
	c := configFor(link)
	c.Memory = 1 << 30
	rng := random(1)
	for _, frame := range []framing{{length: 1000, pilots: 64}, {length: 500, pilots: 16}} {
		n := frame.length
		samples, sent := draw(link, 1, n*(before+longest+within+after))
		samples = drifting(samples, 1e-3)
		clean := frame.run(t, must(receiver.New(c)), samples, sent)
		for _, blip := range [][2]int{{0, 1}, {0, 4}, {5, frame.pilots}, {300, 400}, {0, n}, {n / 2, 2*n + 9}, {0, longest * n}} {
			dc := cmplx.Rect(1000, 2*math.Pi*rng.Float64())
			hit := transform(samples, func(i int, z complex128) complex128 {
				if i -= before * n; i >= blip[0] && i < blip[1] {
					z += dc
				}
				return z
			})
			r, first := must(receiver.New(c)), before+(blip[1]-1)/n+within
			rates := frame.run(t, r, hit, sent)
			what := fmt.Sprintf("%d pilots, blip %v", frame.pilots, blip)
			atMost(t, what+": errors over those with none", mean(rates[first:first+after])/mean(clean[first:first+after]), 1.5)
			if !r.Health().Locked {
				t.Errorf("%s: not locked", what)
			}
		}
	}
}

// TestMarginStepsBeatTheCovariance uses noise whose covariance is white, so that only
// the margin steps can find its safer axis.
func TestMarginStepsBeatTheCovariance(t *testing.T) {
	statistical(t)
	const draws = 8
	link := fixture.NamedLink("bounded")
	data, truth := draw(link, 1000, 100000)
	euclidean := errorRate(newFor(link), data, truth)
	for how, learn := range trainOrObserve {
		rate := 0.0
		for seed := range uint64(draws) {
			r := newFor(link)
			pilots, sent := draw(link, seed, link.Pilots)
			check(t, learn(r, pilots, sent))
			rate += errorRate(r, data, truth) / draws
		}
		atMost(t, how+": errors over Euclidean distance's", rate/euclidean, 0.7)
	}
}

// Two codewords that nearly coincide say nothing of how well the others show the phase.
func TestTrackingDoesNoHarmToAnIrregularCodebook(t *testing.T) {
	statistical(t)
	var decoded, tracked float64
	for seed := range uint64(8) {
		book := make([]float64, 2*256)
		fixture.White(1)(random(seed), book)
		link := fixture.Link{Codebook: book, CodeDim: 2, Means: book, Dim: 2, Noise: fixture.White(0.013), Pilots: 400}
		r, got := trained(t, link, seed), make([]uint16, 1000)
		data, truth := draw(link, 1000, len(got))
		decoded += errorRate(r, data, truth)
		must(r.Track(got, data))
		tracked += fixture.ErrorRate(got, truth)
	}
	atMost(t, "Track's errors over Decode's", tracked/decoded, 1.3)
}

func TestOutageInAPreambleKeepsTheModel(t *testing.T) {
	statistical(t)
	const draws, pilots, outage = 20, 64, 48
	link := qamLink(16, fixture.Ellipse(0.6, 0.1, 0.04))
	link.Means = fixture.Saleh(link.Codebook, 0.5)
	silent, lost := link, 0.0
	silent.Means = make([]float64, len(link.Means))
	for seed := range uint64(draws) {
		samples, sent := draw(link, seed, 5000+pilots)
		noise, _ := draw(silent, 1000+seed, outage)
		copy(samples[2*5000:], noise)
		r := newFor(link)
		framing{length: 1000, pilots: pilots}.run(t, r, samples, sent)
		if check(t, r.Observe(samples[2*5000:], sent[5000:])); r.Choice().Pilots <= pilots {
			lost++
		}
	}
	atMost(t, "share of models given up", lost/draws, 0.2)
}

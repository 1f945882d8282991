package receiver_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// rayleigh is 16-QAM through an amplifier, from a host that has divided each symbol by a Rayleigh gain.
type rayleigh struct {
	samples, weights []float32
	sent             []uint16
	ideal            []float32 // the LLRs of a receiver that knows everything
}

func drawRayleigh(seed uint64, n int, sigma, frequency, impulses float64) (z rayleigh) {
	rng, means := random(seed), fixture.Saleh(fixture.QAM(16), 0.3)
	for range n {
		symbol, power := rng.IntN(16), rng.ExpFloat64()
		own := sigma / math.Sqrt(power)
		if rng.Float64() < impulses {
			own *= 10
		}
		y := []float32{float32(means[2*symbol] + own*rng.NormFloat64()), float32(means[2*symbol+1] + own*rng.NormFloat64())}
		z.samples, z.weights, z.sent = append(z.samples, y...), append(z.weights, float32(power)), append(z.sent, uint16(symbol))
		for bit := range 4 {
			z.ideal = append(z.ideal, float32(maxLog(means, y, bit, 4, 0, own, own)))
		}
	}
	z.samples = turned(drifting(z.samples, frequency), 3-2i)
	return z
}

// loss returns the information that r loses from the fifth frame on, over the ideal receiver's.
func (z rayleigh) loss(t *testing.T, r *receiver.Receiver, weights []float32) float64 {
	t.Helper()
	const length, pilots = 256, 32
	var ours, ideal float64
	llr := make([]float32, 4*(length-pilots))
	for at := 0; at < len(z.sent); at += length {
		start, end := at+pilots, at+length
		check(t, r.ObserveWeighted(z.samples[2*at:2*start], z.sent[at:start], weights[at:start]))
		if must(r.TrackSoftWeighted(llr, z.samples[2*start:2*end], weights[start:end])); at >= 4*length {
			ours += softLoss(llr, z.sent[start:end])
			ideal += softLoss(z.ideal[4*start:4*end], z.sent[start:end])
		}
	}
	return ours / ideal
}

func TestWeightsServeAHostThatEqualizes(t *testing.T) {
	statistical(t)
	fresh := func() *receiver.Receiver { return newFor(qamLink(16, nil)) }
	for _, sigma := range []float64{0.04, 0.1} {
		var weighted, plain, scaled, mer []float64
		for seed := range uint64(5) {
			z, r := drawRayleigh(seed, 20480, sigma, 0.002, 0), fresh()
			weighted = append(weighted, z.loss(t, r, z.weights))
			mer = append(mer, math.Abs(r.Health().MER-10*math.Log10(fixture.Energy(fixture.Saleh(fixture.QAM(16), 0.3), 2)/(2*sigma*sigma))))
			plain = append(plain, z.loss(t, fresh(), slices.Repeat([]float32{1}, len(z.sent))))
			for i := range z.weights {
				z.weights[i] *= []float32{0.1, 10}[seed%2]
			}
			scaled = append(scaled, z.loss(t, fresh(), z.weights))
		}
		name := fmt.Sprint("noise of ", sigma)
		atMost(t, name+": lost information", mean(weighted), 1.06)
		atMost(t, name+": the same with weights whose mean is not 1", mean(scaled), 1.12)
		atMost(t, name+": the same over that with no weights", mean(weighted)/mean(plain), 0.8)
		atMost(t, name+": error of the MER, in dB", mean(mer), 0.5)
	}
}

// The ideal receiver here is also told which symbols are hit.
func TestWeightsNarrowAMixture(t *testing.T) {
	statistical(t)
	z, r := drawRayleigh(1, 40960, 0.04, 0, 0.05), newFor(qamLink(16, nil))
	atMost(t, "lost information", z.loss(t, r, z.weights), 1.6)
	if r.Choice().Components < 2 {
		t.Errorf("it chose %+v", r.Choice())
	}
}

func TestWeightsOfOneChangeNothing(t *testing.T) {
	link := qamLink(16, whiteAt(18))
	samples, sent := draw(link, 1, 600)
	points, ones := make([]float32, 0, 200), slices.Repeat([]float32{1}, 500)
	for _, symbol := range sent[:100] {
		points = append(points, float32(link.Codebook[2*symbol]), float32(link.Codebook[2*symbol+1]))
	}
	plain, weighted := newFor(link), newFor(link)
	check(t, errors.Join(plain.Observe(samples[:200], sent[:100]), weighted.ObservePointsWeighted(samples[:200], points, ones[:100])))
	want, got := make([]uint16, 500), make([]uint16, 500)
	must(plain.Track(want, samples[200:]))
	must(weighted.TrackWeighted(got, samples[200:], ones))
	if !slices.Equal(got, want) || math.Abs(plain.Health().MER-weighted.Health().MER) > 1e-3 {
		t.Errorf("with weights of 1 the MER is %g and not %g, or the symbols differ", weighted.Health().MER, plain.Health().MER)
	}
}

func TestWeightedBytesFollowWeightedSoftBits(t *testing.T) {
	link, z := qamLink(16, whiteAt(18)), drawRayleigh(1, 300, 0.1, 0, 0)
	z.weights[7], z.weights[200] = 0, float32(math.NaN())
	for _, frozen := range []bool{false, true} {
		floats, small := trained(t, link, 1), trained(t, link, 1)
		floats.SetFrozen(frozen)
		small.SetFrozen(frozen)
		llr, llr8 := make([]float32, 1200), make([]int8, 1200)
		must(floats.TrackSoftWeighted(llr, z.samples, z.weights))
		must(small.TrackSoftInt8Weighted(llr8, z.samples, z.weights))
		for i, value := range llr {
			want := max(-127, min(127, value*small.Config().Soft.Int8Scale))
			if math.Abs(float64(want)-float64(llr8[i])) > 0.51 || (i/4 == 7 || i/4 == 200) && value != 0 {
				t.Fatalf("frozen %t: bit %d is %g, and %d as a byte", frozen, i, value, llr8[i])
			}
		}
	}
}

func TestWeightsAreChecked(t *testing.T) {
	samples, sent := draw(qamLink(16, whiteAt(18)), 1, 100)
	for name, c := range withEqualizers(configs()) {
		r, want := must(receiver.New(c)), receiver.ErrLength
		if c.Learner != receiver.Auto || c.Equalizer != receiver.NoEqualizer {
			want = receiver.ErrUnsupported
		}
		before, n := saved(r), 200/r.Config().Dim-overlap(r.Config())
		_, err := r.TrackWeighted(make([]uint16, 200), samples, nil)
		if n <= len(sent) {
			err = errors.Join(err, r.ObserveWeighted(samples, sent[:n], make([]float32, n-1)))
		}
		if !errors.Is(err, want) || !bytes.Equal(saved(r), before) {
			t.Errorf("%s: too few weights gave %v, not %v, or changed the state", name, err, want)
		}
	}
}

package receiver_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// noiseOnly draws what is left of a link when its signal has gone.
func noiseOnly(link fixture.Link, seed uint64, n int) ([]float32, []uint16) {
	link.Means = make([]float64, len(link.Means))
	return draw(link, seed, n)
}

func TestNoiseDuringAnOutageKeepsTheMeans(t *testing.T) {
	link, worst := fixture.NamedLink("amplifier-64"), 0.0
	data, truth := draw(link, 100, 3000)
	for seed := range uint64(20) {
		r := trained(t, link, 1)
		noise, sent := noiseOnly(link, 2+seed, 300)
		check(t, errors.Join(r.Observe(noise, sent), r.ObserveNoise(noise)))
		worst = max(worst, errorRate(r, data, truth))
	}
	atMost(t, "errors when the signal is back", worst, 0.005)
}

func TestALostLinkHoldsItsGain(t *testing.T) {
	link := qamLink(16, whiteAt(20))
	size := func(r *receiver.Receiver) float64 { m := r.NewModel().Means; return math.Hypot(m[0], m[1]) }
	// The signal fades fast, and then goes.
	samples, sent := draw(link, 1, 2000)
	r := newFor(link)
	framings[0].run(t, r, transform(samples, func(i int, z complex128) complex128 { return z * complex(math.Exp(-2e-4*float64(i)), 0) }), sent)
	before := size(r)
	noise, sent := noiseOnly(link, 2, 20*frameLength)
	framings[0].run(t, r, noise, sent)
	atMost(t, "change of the gain, in nepers", math.Abs(math.Log(size(r)/before)), 0.1)
}

func TestAStuckInputTeachesNothing(t *testing.T) {
	link := qamLink(16, whiteAt(20))
	data, truth := draw(link, 2, 1000)
	r, stuck := trained(t, link, 1), repeated(0.5-0.6i, 1000)
	check(t, r.Observe(stuck, truth))
	if skipped := r.Health().Skipped; skipped < 990 {
		t.Errorf("%d of 1000 stuck pilots were skipped", skipped)
	}
	r = trained(t, link, 1)
	must(r.Track(make([]uint16, 2000), slices.Concat(data, repeated(0.4-0.4i, 1000))))
	atMost(t, "errors after stuck symbols", errorRate(r, data, truth), 0.02)
}

func TestNoiseIsNeverTakenForASignal(t *testing.T) {
	link, taken := fixture.NamedLink("amplifier-64"), map[string]float64{}
	const draws = 400
	aligned, offset := trained(t, link, 1), trained(t, link, 1)
	for seed := range uint64(draws) {
		noise, sent := noiseOnly(link, seed, 64)
		cold := newFor(link)
		check(t, cold.Observe(noise, sent))
		for call, took := range map[string]bool{
			"Observe": cold.Trained(), "Train": cold.Train(noise, sent) == nil, "Align": aligned.Align(noise, sent) == nil,
			"Align to a constant": offset.Align(repeated(0.1i, 64), sent) == nil,
		} {
			if took {
				taken[call]++
			}
		}
	}
	for call, count := range taken {
		atMost(t, call, count, 3)
	}
}

func TestASignalAfterNoiseIsFoundFromItsOwnPilots(t *testing.T) {
	link, rate := qamLink(64, whiteAt(28)), 0.0
	const draws = 64
	data, truth := draw(link, 100, 1000)
	for seed := range uint64(draws) {
		r := newFor(link)
		check(t, errors.Join(r.Observe(noiseOnly(link, seed, 8*int(seed%16+16))), r.Observe(draw(link, seed, 24))))
		rate += errorRate(r, data, truth) / draws
	}
	atMost(t, "error rate after 24 pilots", rate, 0.2)
}

func TestTheLongestMemoryFollowsMeansThatMove(t *testing.T) {
	statistical(t)
	for name, move := range map[string]func(complex128) complex128{
		"imbalance":   func(z complex128) complex128 { return z + 0.05*cmplx.Conj(z) },
		"compression": func(z complex128) complex128 { return z * (1.13 - 0.1*z*cmplx.Conj(z)) },
	} {
		before := qamLink(64, whiteAt(23))
		after := before
		after.Means = mapPoints(before.Means, func(z complex128) []complex128 { return []complex128{move(z)} })
		c := configFor(before)
		c.Memory = 1 << 30
		r := must(receiver.New(c))
		check(t, r.Observe(draw(before, 1, 20000)))
		samples, sent := draw(after, 2, 30*frameLength)
		for _, f := range framings {
			moved := must(receiver.Load(saved(r)))
			steady := mean(f.run(t, newFor(after), samples, sent)[10:])
			atMost(t, fmt.Sprint(name, ", pilots only: ", f.decodeOnly), mean(f.run(t, moved, samples, sent)[10:])/steady, 1.4)
		}
	}
}

func TestAlignEndsAnOutage(t *testing.T) {
	link := qamLink(16, whiteAt(20))
	r := trained(t, link, 1)
	check(t, errors.Join(r.Observe(noiseOnly(link, 2, 1000)), r.Align(draw(link, 3, 32))))
	if h := r.Health(); !h.Locked {
		t.Errorf("health is %+v", h)
	}
}

func TestTheCarrierTurnsOnUnderPilotsThatAreNaN(t *testing.T) {
	link := qamLink(16, whiteAt(25))
	samples, sent := draw(link, 1, 11*frameLength)
	samples = drifting(samples, 0.01)
	for i := 2 * (10*frameLength + 3); i < 2*(10*frameLength+framePilots); i++ {
		samples[i] = float32(math.NaN())
	}
	atMost(t, "error rate of the frame", framings[0].run(t, newFor(link), samples, sent)[10], 0.005)
}

// The signal goes in the middle of one frame's payload, and comes back in the next one's.
func TestSoftBitsFallWhenTheSignalGoes(t *testing.T) {
	statistical(t)
	const frames, from, to, delay = 12, 10*frameLength + 311, 11*frameLength + 422, 100
	for name, link := range map[string]fixture.Link{
		"QPSK": qamLink(4, whiteAt(16)), "weak QPSK": qamLink(4, whiteAt(9)), "16-QAM": qamLink(16, whiteAt(22)), "256-QAM": qamLink(256, whiteAt(34)),
		"impulses": qamLink(16, fixture.Mixture(whiteAt(22), 0.03, fixture.White(1))),
	} {
		samples, sent := draw(link, 1, frames*frameLength)
		for i := 2 * from; i < 2*to; i++ {
			samples[i] -= float32(link.Means[2*int(sent[i/2])+i%2])
		}
		r := newFor(link)
		bits := r.Config().Codebook.Bits()
		llr := make([]float32, bits*len(sent))
		for at := 0; at < len(sent); at += frameLength {
			check(t, r.Observe(samples[2*at:][:2*framePilots], sent[at:][:framePilots]))
			must(r.TrackSoft(llr[bits*(at+framePilots):], samples[2*(at+framePilots):2*(at+frameLength)]))
		}
		lost := func(from, to int) float64 { return softLoss(llr[bits*from:bits*to], sent[from:to]) }
		atMost(t, name+": information lost in the outage", lost(from+delay, 11*frameLength), 1.3)
		atMost(t, name+": information lost before it", lost(9*frameLength+framePilots, 10*frameLength), 0.1)
		if name != "weak QPSK" { // which cannot tell its own signal from any other
			atMost(t, name+": information lost after it", lost(to+delay, len(sent)), 0.1)
		}
	}
}

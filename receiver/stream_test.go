package receiver_test

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// eventful is a stream with a drift, a burst of NaN, a phase jump and a new jammer.
func eventful(c receiver.Config, n int) ([]float32, []uint16) {
	samples, sent := pilotsFor(c, fixture.NamedLink("coloured"), 1, n)
	rng := random(1)
	return transform(samples, func(i int, z complex128) complex128 {
		switch {
		case c.Learner != receiver.Auto || c.Real:
			return z
		case i/50 == n/200:
			return cmplx.NaN()
		case i > 3*n/4:
			z += complex(0, 0.3*rng.NormFloat64())
		}
		return z * cmplx.Rect(1, 3e-4*float64(i)+float64(2*i/n))
	}), sent
}

// feed gives symbols from to end to r in chunks, as pilots where a frame of 700
// starts with 101 of them. It returns the soft bits of the others.
func feed(t *testing.T, r *receiver.Receiver, samples []float32, sent []uint16, from, end, chunk int) (llr []float32) {
	t.Helper()
	const frame, pilots = 700, 101
	for at := from; at < end; {
		isPilot, stop := at%frame < pilots, at-at%frame+frame
		if isPilot {
			stop += pilots - frame
		}
		stop = min(stop, end, at+chunk)
		part := samples[2*at : 2*(stop+overlap(r.Config()))]
		if isPilot {
			check(t, r.Observe(part, sent[at:stop]))
		} else {
			dst := make([]float32, 4*(stop-at))
			must(r.TrackSoft(dst, part))
			llr = append(llr, dst...)
		}
		at = stop
	}
	return llr
}

func TestChunkSizesDoNotMatter(t *testing.T) {
	const n = 5000
	for name, c := range configs() {
		samples, sent := eventful(c, n)
		whole := must(receiver.New(c))
		want := feed(t, whole, samples, sent, 0, n, 4096)
		for _, chunk := range []int{1, 37} {
			r := must(receiver.New(c))
			if got := feed(t, r, samples, sent, 0, n, chunk); !slices.Equal(got, want) || !bytes.Equal(saved(r), saved(whole)) {
				t.Errorf("%s: chunks of %d give other soft bits or another state", name, chunk)
			}
		}
	}
}

func TestResumesExactly(t *testing.T) {
	const n = 5000
	for name, c := range configs() {
		samples, sent := eventful(c, n)
		whole, r := must(receiver.New(c)), must(receiver.New(c))
		want := feed(t, whole, samples, sent, 0, n, n)
		var got []float32
		for at, step := 0, 3; at < n; at, step = at+step, min(2*step, 233) {
			r = must(receiver.Load(saved(r)))
			got = append(got, feed(t, r, samples, sent, at, min(at+step, n), n)...)
		}
		if !slices.Equal(got, want) || !bytes.Equal(saved(r), saved(whole)) {
			t.Errorf("%s: saving and loading changed the soft bits or the state", name)
		}
	}
}

func TestTrainAndResetDiscardThePast(t *testing.T) {
	for name, c := range configs() {
		samples, sent := eventful(c, 2000)
		used, fresh := must(receiver.New(c)), must(receiver.New(c))
		feed(t, used, samples, sent, 0, len(sent), len(sent))
		pilots, known := pilotsFor(c, fixture.NamedLink("white"), 1, 200)
		check(t, errors.Join(used.Train(pilots, known), fresh.Train(pilots, known)))
		if !slices.Equal(feed(t, used, samples, sent, 0, 800, 800), feed(t, fresh, samples, sent, 0, 800, 800)) {
			t.Errorf("%s: Train kept something", name)
		}
		if used.Reset(); !bytes.Equal(saved(used), saved(must(receiver.New(c)))) {
			t.Errorf("%s: Reset kept something", name)
		}
	}
}

func TestFrozenReceiverOnlyMeasures(t *testing.T) {
	link := fixture.NamedLink("white")
	r := trained(t, link, 1)
	before := r.NewModel()
	r.SetFrozen(true)
	samples, sent := draw(link, 2, 1000)
	samples = turned(samples, -1)
	check(t, r.Observe(samples, sent))
	must(r.Track(make([]uint16, 1000), samples))
	if !slices.Equal(r.NewModel().Means, before.Means) || !errors.Is(r.Align(samples, sent), receiver.ErrFrozen) {
		t.Error("it learned while frozen")
	}
	if h := r.Health(); h.PilotErrorRate < 0.9 || h.Locked {
		t.Errorf("health is %+v on inverted pilots", h)
	}
	r.SetFrozen(false)
	check(t, r.Observe(samples, sent))
	atMost(t, "after thawing", errorRate(r, samples, sent), 0.02)
}

func TestHealth(t *testing.T) {
	link := qamLink(16, whiteAt(15))
	r := newFor(link)
	samples, sent := draw(link, 1, 3000)
	check(t, r.Observe(samples, sent))
	if h := r.Health(); !h.Locked || math.Abs(h.MER-15) > 0.5 || h.PilotErrorRate > 0.06 || h.Pilots != 3000 || h.Restarts != 0 {
		t.Errorf("at 15 dB: %+v", h)
	}
	must(r.Track(make([]uint16, 100), make([]float32, 200)))
	if r.Health().Locked {
		t.Error("locked on zeros")
	}
	must(r.Track(make([]uint16, 3000), samples))
	if !r.Health().Locked {
		t.Error("not locked when the signal is back")
	}
}

func TestAlignKeepsTheShape(t *testing.T) {
	link := fixture.NamedLink("amplifier-64")
	data, truth := draw(link, 2, 10000)
	preamble, sent := draw(link, 3, 64)
	gain := cmplx.Rect(7, 2.5)
	preamble = turned(preamble, gain)
	preamble[6], preamble[9] = 1e30, float32(math.NaN())
	for _, learner := range []receiver.Learner{receiver.Auto, receiver.Kernel} {
		c := configFor(link)
		c.Learner = learner
		r := must(receiver.New(c))
		check(t, r.Train(draw(link, 1, 600)))
		want := errorRate(r, data, truth)
		if err := r.Align(make([]float32, len(preamble)), sent); !errors.Is(err, receiver.ErrNoSignal) {
			t.Errorf("aligning to zeros: %v", err)
		}
		check(t, r.Align(preamble, sent))
		atMost(t, learner.String(), errorRate(r, turned(data, gain), truth), 1.5*want+5e-4)
	}
}

// sendPoints passes points through a linear channel with white noise.
func sendPoints(points []float32, channel func(complex128) complex128, sigma float64) []float32 {
	rng := random(uint64(len(points)))
	return transform(points, func(_ int, z complex128) complex128 { return channel(z) + complex(sigma, 0)*gaussian(rng) })
}

func TestPilotsThatAreNoCodewords(t *testing.T) {
	skew := func(z complex128) complex128 { return z*(1-2i) + 0.4*cmplx.Conj(z) + 0.5 }
	plain := func(z complex128) complex128 { return z * (1 - 2i) }
	zadoffChu := transform(make([]float32, 2*139), func(i int, _ complex128) complex128 {
		return cmplx.Rect(1, math.Pi*25*float64(i*(i+1))/139)
	})
	bpsk := transform(zadoffChu, func(_ int, z complex128) complex128 { return complex(math.Copysign(1, real(z)), 0) })
	for name, c := range map[string]struct {
		points  []float32
		channel func(complex128) complex128
	}{"Zadoff-Chu": {zadoffChu, skew}, "BPSK": {bpsk, plain}, "alike": {repeated(dvbPilot, 72), plain}} {
		link := qamLink(16, fixture.White(0.15))
		link.Means = mapPoints(link.Codebook, func(z complex128) []complex128 { return []complex128{c.channel(z)} })
		data, truth := draw(link, 1, 3000)
		batch, online, samples := newFor(link), newFor(link), sendPoints(c.points, c.channel, 0.15)
		check(t, errors.Join(batch.TrainPoints(samples, c.points), online.ObservePoints(samples, c.points)))
		atMost(t, name+", TrainPoints", errorRate(batch, data, truth), 2e-3)
		atMost(t, name+", ObservePoints", errorRate(online, data, truth), 2e-3)
	}
}

func TestAlikePilotsMoveOnlyTheGain(t *testing.T) {
	channel := func(z complex128) complex128 { return z + 0.2*cmplx.Conj(z) }
	link := qamLink(16, fixture.Ellipse(0.5, 0.1, 0.05))
	link.Means = mapPoints(link.Codebook, func(z complex128) []complex128 { return []complex128{channel(z)} })
	link.Pilots = 1000
	r := trained(t, link, 1)
	before, points := r.NewModel(), repeated(dvbPilot, 6000)
	check(t, r.ObservePoints(turned(sendPoints(points, channel, 0.03), 3i), points))
	after := r.NewModel()
	step := func(m *receiver.Model, j int) complex128 {
		return complex(m.Means[2*j]-m.Means[0], m.Means[2*j+1]-m.Means[1])
	}
	gain := step(after, 15) / step(before, 15)
	atMost(t, "error of the gain", cmplx.Abs(gain-3i), 0.1)
	for j := range 16 {
		atMost(t, "change of a mean", cmplx.Abs(step(after, j)-gain*step(before, j)), 1e-9)
	}
	trace := func(m *receiver.Model) float64 { return m.Precision[0] + m.Precision[3] }
	atMost(t, "change of the precision", math.Abs(trace(after)*math.Pow(cmplx.Abs(gain), 2)/trace(before)-1), 1e-9)
}

var soak = flag.Int64("soak", 1e6, "symbols in TestSoak")

// TestSoak tracks a drifting link. Its first and last hundred frames must err alike.
func TestSoak(t *testing.T) {
	if testing.Short() { // it counts the whole process's allocations, and so runs alone
		t.Skip("needs many symbols")
	}
	const block = 100 * frameLength
	link := fixture.NamedLink("coloured")
	r, stream := trained(t, link, 1), link.Stream(shifted(2))
	samples, sent, got := make([]float32, 2*frameLength), make([]uint16, frameLength), make([]uint16, frameLength-framePilots)
	var first, last float64
	var failure error
	count, _ := mallocs(func() {
		for at := int64(0); at < *soak && failure == nil; at += frameLength {
			stream.Fill(samples, sent)
			turn, step := cmplx.Rect(1, math.Mod(2e-4*float64(at), 2*math.Pi)), cmplx.Rect(1, 2e-4)
			for i := 0; i < len(samples); i, turn = i+2, turn*step {
				z := complex(float64(samples[i]), float64(samples[i+1])) * turn
				samples[i], samples[i+1] = float32(real(z)), float32(imag(z))
			}
			if failure = r.Observe(samples[:2*framePilots], sent[:framePilots]); failure == nil {
				_, failure = r.Track(got, samples[2*framePilots:])
			}
			if at < block {
				first += fixture.ErrorRate(got, sent[framePilots:])
			} else if at >= *soak-block {
				last += fixture.ErrorRate(got, sent[framePilots:])
			}
		}
	})
	check(t, failure)
	t.Logf("%+v", r.Health())
	atMost(t, "allocations", float64(count), 0)
	atMost(t, "last error rate over the first", last/first, 1.2)
}

package receiver_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

func atMost(t *testing.T, what string, got, limit float64) {
	t.Helper()
	if t.Logf("%s: %.3g (limit %.3g)", what, got, limit); !(got <= limit) {
		t.Errorf("%s is %.3g, above %.3g", what, got, limit)
	}
}

func TestNeverNotablyWorseThanTextbook(t *testing.T) {
	statistical(t)
	for _, link := range otherLinks() {
		atMost(t, link.Name, againstTextbook(t, link, 6, max(640000/max(len(link.Codebook), 32), 5000)), 1.15)
	}
}

func TestObserveMatchesTrain(t *testing.T) {
	statistical(t)
	for _, link := range fixture.Links() {
		data, truth := draw(link, 1000, 60000)
		var batch, online float64
		for seed := range uint64(12) {
			r := newFor(link)
			check(t, r.Observe(draw(link, seed, 2000)))
			online += errorRate(r, data, truth)
			check(t, r.Train(draw(link, seed, 2000)))
			batch += errorRate(r, data, truth)
		}
		atMost(t, link.Name, online/batch, 1.25)
	}
}

func TestUnitsAndOrientationDoNotMatter(t *testing.T) {
	statistical(t)
	changes := map[string]func(complex128) complex128{
		"small":    func(z complex128) complex128 { return z * 1e-4 },
		"large":    func(z complex128) complex128 { return z * 1e4 },
		"rotated":  func(z complex128) complex128 { return z * cmplx.Rect(1, 2.2) },
		"mirrored": cmplx.Conj,
		"offset":   func(z complex128) complex128 { return z + (300 - 700i) },
	}
	for _, name := range []string{"coloured", "mixture", "impulses", "amplifier-64"} {
		link := fixture.NamedLink(name)
		data, truth := draw(link, 1000, 40000)
		errors := func(book []float64, change func(complex128) complex128) (sum float64) {
			apply, own := func(_ int, z complex128) complex128 { return change(z) }, link
			own.Codebook = book
			for seed := range uint64(3) {
				r := newFor(own)
				pilots, sent := draw(link, seed, link.Pilots)
				check(t, r.Train(transform(pilots, apply), sent))
				sum += errorRate(r, transform(data, apply), truth) * float64(len(truth)) / 3
			}
			return sum
		}
		same := func(z complex128) complex128 { return z }
		want := errors(link.Codebook, same)
		for what, change := range changes {
			atMost(t, name+", "+what, math.Abs(errors(link.Codebook, change)-want), 2*math.Sqrt(want))
		}
		atMost(t, name+", codebook scaled", math.Abs(errors(fixture.Scale(link.Codebook, 1e3), same)-want), 2*math.Sqrt(want))
	}
}

func TestNoiseAloneTeachesThePrecision(t *testing.T) {
	statistical(t)
	for _, name := range []string{"coloured", "bounded", "impulses"} {
		link := fixture.NamedLink(name)
		link.Noise = link.Noise.Shifted(0.1, -0.05)
		silent := link
		silent.Means = make([]float64, len(link.Means))
		noise, _ := draw(silent, 1, 3000)
		data, truth := draw(link, 2, 100000)
		link.Pilots = 3000
		want := errorRate(trained(t, link, 1), data, truth)
		for what, learn := range map[string]func(*receiver.Receiver, []float32) error{
			"TrainNoise": (*receiver.Receiver).TrainNoise, "ObserveNoise": (*receiver.Receiver).ObserveNoise,
		} {
			r := newFor(link)
			check(t, learn(r, noise))
			atMost(t, name+", "+what, errorRate(r, data, truth)/want, 1.3)
			if got := r.Choice().Means; got != "codebook" {
				t.Errorf("%s gave %s means", what, got)
			}
		}
	}
}

func TestChoiceNamesWhatTheLinkNeeds(t *testing.T) {
	statistical(t)
	for name, want := range map[string][2]string{
		"amplifier-64": {"amplifier", ""}, "adc-counts": {"affine", ""}, "bounded": {"", "margin"},
	} {
		const draws = 30
		others := 0.0
		for seed := range uint64(draws) {
			c := trained(t, fixture.NamedLink(name), seed).Choice()
			if want[0] != "" && c.Means != want[0] || want[1] != "" && c.Precision != want[1] && c.Precision != "robust-"+want[1] {
				others++
			}
		}
		atMost(t, name+", share of other choices", others/draws, 0.2)
	}
}

func TestNamedLearnersDecode(t *testing.T) {
	link := qamLink(4, fixture.Ellipse(0.6, 0.35, 0.15))
	pilots, sent := draw(link, 1, 1000)
	data, truth := draw(link, 2, 4000)
	for learner := receiver.Additive; learner <= receiver.Kernel; learner++ {
		for what, learn := range map[string]func(*receiver.Receiver, []float32, []uint16) error{
			"Train": (*receiver.Receiver).Train, "Observe": (*receiver.Receiver).Observe,
		} {
			c := configFor(link)
			c.Learner = learner
			r := must(receiver.New(c))
			check(t, learn(r, pilots, sent))
			if !r.Trained() {
				t.Errorf("%v: %s left no model", learner, what)
			}
			atMost(t, learner.String()+" "+what, errorRate(r, data, truth), 0.02)
			atMost(t, learner.String()+" "+what+" soft loss", softLoss(soft(r, data), truth), 0.04)
		}
	}
}

func TestNamedLearnersDoNotDriftOnline(t *testing.T) {
	statistical(t)
	link := fixture.NamedLink("coloured")
	data, truth := draw(link, 1, 20000)
	for _, name := range []string{"additive", "nonlinear", "general", "kernel"} {
		r := must(receiver.New(configs()[name]))
		check(t, r.Train(draw(link, 2, 600)))
		before := errorRate(r, data, truth)
		r = must(receiver.Load(must(r.AppendModel(nil))))
		check(t, r.Observe(draw(link, 3, 20000)))
		atMost(t, name, errorRate(r, data, truth)/before, 1.5)
	}
}

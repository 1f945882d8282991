package receiver_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// plus adds to white noise one of some points, all as likely, at a gain.
func plus(sigma float64, points []float64, gain complex128) fixture.Noise {
	return func(rng *rand.Rand, z []float64) {
		k := 2 * rng.IntN(len(points)/2)
		other := gain * complex(points[k], points[k+1])
		z[0], z[1] = real(other)+sigma*rng.NormFloat64(), imag(other)+sigma*rng.NormFloat64()
	}
}

func circle(count int) (points []float64) {
	for k := range count {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(count))
		points = append(points, cos, sin)
	}
	return points
}

type mixedLink struct {
	fixture.Link
	forms []string // that suit it
}

// mixedLinks are those that one precision does not describe.
func mixedLinks() (links []mixedLink) {
	named := func(name string, forms ...string) { links = append(links, mixedLink{fixture.NamedLink(name), forms}) }
	made := func(name string, m int, noise fixture.Noise, forms ...string) {
		link := qamLink(m, noise)
		link.Name, link.Pilots = name, 1024
		links = append(links, mixedLink{link, forms})
	}
	named("impulses", "gaussian", "scales", "covariances")
	named("amplifier-impulses", "gaussian", "scales")
	named("class-a", "scales")
	named("student", "scales", "gaussian")
	named("co-channel", "neighbour")
	named("qpsk-neighbour", "neighbour")
	named("fm-carrier", "ring", "neighbour")
	named("phase-noise", "codeword")
	named("optical", "codeword")
	named("shaped", "gaussian")
	made("two tilts", 64, fixture.Mixture(fixture.Ellipse(0.6, 0.07, 0.02), 0.3, fixture.Ellipse(1.7, 0.1, 0.025)), "covariances")
	made("crossed tilts", 16, fixture.Mixture(fixture.Ellipse(0, 0.18, 0.05), 0.5, fixture.Ellipse(1.57, 0.18, 0.05)), "covariances")
	made("dense impulses", 16, fixture.Mixture(fixture.White(0.14), 0.1, fixture.White(1)), "scales")
	made("bpsk on qam16", 16, plus(0.11, circle(2), cmplx.Rect(0.45, 0.5)), "neighbour")
	made("neighbour at +6 dB", 4, plus(0.28, fixture.QAM(4), cmplx.Rect(2, 0.1)), "neighbour")
	made("strong carrier", 4, plus(0.06, circle(997), 1.2), "ring")
	made("neighbour and impulses", 4, fixture.Mixture(plus(0.2, fixture.QAM(4), 1.3+0.5i), 0.03, fixture.White(2.2)), "neighbour")
	made("qam16 neighbour", 4, plus(0.06, fixture.QAM(16), cmplx.Rect(1.1, 0.3)), "neighbour")
	made("three clusters", 16, plus(0.08, []float64{0.5, 0, -0.1, 0.4, -0.4, -0.4}, 1), "clusters")
	return links
}

func withComponents(link fixture.Link, components int) *receiver.Receiver {
	c := configFor(link)
	c.Components = components
	return must(receiver.New(c))
}

// outcome is an error rate, and the information that soft bits lose.
type outcome struct{ errors, lost float64 }

func (o *outcome) add(r *receiver.Receiver, samples []float32, sent []uint16) {
	o.errors, o.lost = o.errors+errorRate(r, samples, sent), o.lost+softLoss(soft(r, samples), sent)
}

// within holds one outcome to another's.
func (o *outcome) within(t *testing.T, what string, other outcome, limit float64) {
	t.Helper()
	atMost(t, what+": errors", o.errors/other.errors, limit)
	atMost(t, what+": information lost", o.lost/other.lost, limit)
}

func TestTrainFindsTheNoisesForm(t *testing.T) {
	statistical(t)
	const draws = 5
	for _, link := range mixedLinks() {
		var found []string
		right := 0
		for seed := range uint64(draws) {
			form := trained(t, link.Link, seed).Choice().Noise
			if found = append(found, form); slices.Contains(link.forms, form) {
				right++
			}
		}
		if right <= draws/2 {
			t.Errorf("%s: found %v, want %v", link.Name, found, link.forms)
		}
	}
}

func TestNoiseThatOnePrecisionDescribesKeepsOne(t *testing.T) {
	statistical(t)
	const draws = 8
	for how, learn := range trainOrObserve {
		for _, name := range []string{"white", "coloured", "bounded", "adc-counts", "amplifier-64"} {
			link, mixed := fixture.NamedLink(name), 0
			for seed := range uint64(draws) {
				r := newFor(link)
				pilots, sent := draw(link, seed, link.Pilots<<(seed%3))
				if check(t, learn(r, pilots, sent)); r.NewMixture() != nil {
					t.Log(how, name, r.Choice())
					mixed++
				}
			}
			atMost(t, how+" on "+name+": mixtures", float64(mixed), 1)
		}
	}
}

// TestObserveFindsWhatTrainDoes has the carrier stand still, and then turn.
func TestObserveFindsWhatTrainDoes(t *testing.T) {
	statistical(t)
	const pilots, payload, draws = 2000, 12000, 3
	for _, link := range mixedLinks() {
		var batch, still, turning outcome
		link.Pilots = pilots
		// The mean of lopsided clusters passes for DC until the carrier has turned much further.
		turns := link.Dim == 2 && link.forms[0] != "clusters"
		for seed := range uint64(draws) {
			samples, sent := draw(link.Link, seed, pilots+payload)
			first, rest := samples[:pilots*link.Dim], samples[pilots*link.Dim:]
			batch.add(trained(t, link.Link, seed), rest, sent[pilots:])
			r := newFor(link.Link)
			check(t, r.Observe(first, sent[:pilots]))
			if still.add(r, rest, sent[pilots:]); turns {
				r, samples = newFor(link.Link), drifting(samples, 1e-3)
				check(t, r.Observe(samples[:2*pilots], sent[:pilots]))
				turning.track(r, samples[2*pilots:], sent[pilots:])
			}
		}
		if still.within(t, link.Name, batch, 1.15); turns {
			turning.within(t, link.Name+", turning", batch, 1.15)
		}
	}
}

// track is add for a receiver that goes on learning.
func (o *outcome) track(r *receiver.Receiver, samples []float32, sent []uint16) {
	got, llr := make([]uint16, len(sent)), make([]float32, len(sent)*r.Config().Codebook.Bits())
	must(must(receiver.Load(saved(r))).Track(got, samples))
	must(r.TrackSoft(llr, samples))
	o.errors, o.lost = o.errors+fixture.ErrorRate(got, sent), o.lost+softLoss(llr, sent)
}

func TestANeighbourComesAndGoes(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		m      int
		sigma  float64
		points []float64
		gain   complex128
	}{
		{4, 0.25, fixture.QAM(4), cmplx.Rect(1.4, 0.5)},
		{4, 0.25, circle(2), cmplx.Rect(0.9, 0.5)},
		{16, 0.12, circle(2), cmplx.Rect(0.45, 0.5)},
		{16, 0.12, fixture.QAM(4), cmplx.Rect(0.2, 0.3)},
	} {
		alone, shared := qamLink(c.m, fixture.White(c.sigma)), qamLink(c.m, plus(c.sigma, c.points, c.gain))
		for _, f := range framings {
			name := fmt.Sprintf("%d points at %.1f on %d, pilots only: %v", len(c.points)/2, cmplx.Abs(c.gain), c.m, f.decodeOnly)
			atMost(t, "comes: "+name, recovery(t, f, alone, shared, 1, nil), 1.15)
			atMost(t, "goes: "+name, recovery(t, f, shared, alone, 1, nil), 1.15)
		}
	}
}

// The neighbour's points fall almost on our own, so most decisions are ties.
func TestDoubtfulDecisionsKeepAMixture(t *testing.T) {
	statistical(t)
	link := qamLink(16, plus(0.05, fixture.QAM(4), 0.5))
	link.Pilots = 1000
	r := trained(t, link, 1)
	samples, sent := draw(link, 2, 10000)
	var frozen, tracked outcome
	frozen.add(r, samples, sent)
	tracked.track(r, samples, sent)
	tracked.within(t, "tracking", frozen, 1.1)
}

func TestNoiseAloneTeachesAMixture(t *testing.T) {
	statistical(t)
	for _, link := range mixedLinks() {
		if !slices.Equal(link.Means, link.Codebook) || !slices.Contains([]string{"class-a", "qpsk-neighbour", "two tilts", "strong carrier"}, link.Name) {
			continue
		}
		silent := link.Link
		silent.Means, link.Pilots = make([]float64, len(link.Means)), 2000
		noise, _ := draw(silent, 1, link.Pilots)
		data, truth := draw(link.Link, 2, 20000)
		var want outcome
		want.add(trained(t, link.Link, 1), data, truth)
		for how, learn := range map[string]func(*receiver.Receiver, []float32) error{
			"TrainNoise": (*receiver.Receiver).TrainNoise, "ObserveNoise": (*receiver.Receiver).ObserveNoise,
		} {
			var got outcome
			r := newFor(link.Link)
			check(t, learn(r, noise))
			got.add(r, data, truth)
			got.within(t, link.Name+", "+how, want, 1.15)
		}
	}
}

// Each case has pilots on which a component could shrink to a point, and then meets plain noise.
func TestNoComponentCollapses(t *testing.T) {
	link := qamLink(16, fixture.White(0.12))
	data, truth := draw(link, 2, 2000)
	rng, word := random(1), make([]complex128, 20)
	for name, spoil := range map[string]func(i int, z, mean complex128) complex128{
		"a converter of 3 bits": func(_ int, z, _ complex128) complex128 {
			return complex(math.Floor(real(z)/0.3)+0.5, math.Floor(imag(z)/0.3)+0.5) * 0.3
		},
		"a third are zeros":     func(i int, z, _ complex128) complex128 { return z * complex(float64(min(i%3, 1)), 0) },
		"a third have no noise": func(i int, z, mean complex128) complex128 { return mean + (z-mean)*complex(float64(min(i%3, 1)), 0) },
		"twenty are repeated": func(i int, z, _ complex128) complex128 {
			if i < len(word) {
				word[i] = z
			}
			return word[i%len(word)]
		},
		"a few share one sample": func(_ int, z, mean complex128) complex128 { return []complex128{z, mean + 0.4}[rng.IntN(20)/19] },
	} {
		for _, count := range []int{33, 100, 1000} {
			pilots, sent := draw(link, 3, count)
			for i := len(word); name == "twenty are repeated" && i < count; i++ {
				sent[i] = sent[i-len(word)]
			}
			pilots = transform(pilots, func(i int, z complex128) complex128 {
				return spoil(i, z, complex(link.Means[2*sent[i]], link.Means[2*sent[i]+1]))
			})
			for how, learn := range trainOrObserve {
				r := newFor(link)
				if learn(r, pilots, sent) != nil || r.NewMixture() == nil {
					continue
				}
				// A component that has collapsed leaves all else to the floor, or errs with confidence.
				atMost(t, fmt.Sprint(name, ", ", how, " on ", count, ": information lost"), softLoss(soft(r, data), truth), 0.5)
			}
		}
	}
}

func TestAPreambleIsNoPrior(t *testing.T) {
	link := qamLink(16, fixture.White(0.12))
	rng := random(1)
	inner := func(symbol int) bool { return math.Hypot(link.Means[2*symbol], link.Means[2*symbol+1]) < 0.5 }
	for name, c := range map[string]struct{ period, innerOdds int }{"inner points alone": {1000, 1 << 20}, "a weak word, repeated": {24, 2}} {
		sent, pilots, noise := make([]uint16, 1000), make([]float32, 0, 2000), make([]float64, 2)
		for i := range sent {
			symbol := rng.IntN(16)
			for try := 0; try < c.innerOdds && !inner(symbol); try++ {
				symbol = rng.IntN(16)
			}
			if sent[i] = uint16(symbol); i >= c.period {
				sent[i] = sent[i-c.period]
			}
			link.Noise(rng, noise)
			pilots = append(pilots, float32(link.Means[2*sent[i]]+noise[0]), float32(link.Means[2*sent[i]+1]+noise[1]))
		}
		r := newFor(link)
		check(t, r.Train(pilots, sent))
		if m := r.NewMixture(); m != nil && slices.Max(m.Priors) > 1.01/16 {
			t.Errorf("%s: the priors are %.3f", name, m.Priors)
		}
	}
}

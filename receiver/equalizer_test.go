package receiver_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// margin is the symbols that an echoing stream has to spare at each end, for any window.
const margin = 128

// echoing is a stream of square QAM through paths, the first of which comes lead symbols early.
type echoing struct {
	m, lead int
	snr     float64
	paths   func(t int) []complex128
}

func still(paths ...complex128) func(int) []complex128 {
	return func(int) []complex128 { return paths }
}

var notch = echoing{4, 1, 12, still(0.407, 0.815i, -0.407)}

// A recording is samples of dim reals, with the symbol that each belongs to.
type recording struct {
	samples []float32
	sent    []uint16
	dim     int
}

func (l echoing) record(seed uint64, n int) recording {
	noise, sent := draw(qamLink(l.m, whiteAt(l.snr)), seed, n+2*margin)
	points := fixture.QAM(l.m)
	point := func(i int) complex128 {
		j := 2 * int(sent[(i+len(sent))%len(sent)])
		return complex(points[j], points[j+1])
	}
	return recording{transform(noise, func(i int, z complex128) complex128 {
		z -= point(i)
		for k, path := range l.paths(i) {
			z += path * point(i+l.lead-k)
		}
		return z
	}), sent, 2}
}

func (l echoing) receiver(kind receiver.Equalizer) *receiver.Receiver {
	return must(receiver.New(receiver.Config{Codebook: must(codebook.New(fixture.QAM(l.m), 2)), Equalizer: kind}))
}

func (c recording) changed(f func(i int, z complex128) complex128) recording {
	c.samples = transform(c.samples, func(i int, z complex128) complex128 { return f(i-margin, z) })
	return c
}

func (c recording) len() int { return len(c.sent) - 2*margin }

// part returns the symbols from one place up to another, and their samples with a window.
func (c recording) part(before, after, from, to int) ([]float32, []uint16) {
	return c.samples[(margin+from-before)*c.dim : (margin+to+after)*c.dim], c.sent[margin+from : margin+to]
}

func (c recording) of(r *receiver.Receiver, from, to int) ([]float32, []uint16) {
	return c.part(r.Config().Before, r.Config().After, from, to)
}

// trainedRate trains on the first pilots, and returns the error rate on the rest.
func (c recording) trainedRate(t *testing.T, r *receiver.Receiver, pilots int) float64 {
	t.Helper()
	check(t, r.Train(c.of(r, 0, pilots)))
	samples, sent := c.of(r, pilots, c.len())
	return errorRate(r, samples, sent)
}

// framed returns each frame's error rate on its payload.
func (c recording) framed(t *testing.T, r *receiver.Receiver) (rates []float64) {
	t.Helper()
	got := make([]uint16, frameLength-framePilots)
	for at := 0; at+frameLength <= c.len(); at += frameLength {
		check(t, r.Observe(c.of(r, at, at+framePilots)))
		samples, sent := c.of(r, at+framePilots, at+frameLength)
		if _, err := r.Track(got, samples); !errors.Is(err, receiver.ErrUntrained) {
			check(t, err)
		}
		rates = append(rates, fixture.ErrorRate(got, sent))
	}
	return rates
}

func TestEachStructureBeatsTheOneBefore(t *testing.T) {
	statistical(t)
	c, rates := notch.record(1, 30000), map[receiver.Equalizer]float64{}
	for kind, want := range map[receiver.Equalizer]string{receiver.AutoEqualizer: "mlse", receiver.LinearEqualizer: "linear", receiver.DFEEqualizer: "dfe", receiver.MLSEEqualizer: "mlse"} {
		r := notch.receiver(kind)
		if rates[kind] = c.trainedRate(t, r, 1000); r.Choice().Equalizer != want {
			t.Errorf("%v: %+v", kind, r.Choice())
		}
		samples, sent := c.of(r, 1000, c.len())
		llr := soft(r, samples)
		wrong := bitErrorRate(llr, sent)
		atMost(t, fmt.Sprint(kind, ": soft over hard loss"), softLoss(llr, sent)/(-wrong*math.Log2(wrong)-(1-wrong)*math.Log2(1-wrong)), 0.95)
	}
	pilots, sent := c.part(16, 16, 0, 1000)
	data, truth := c.part(16, 16, 1000, c.len())
	textbook := func(e *baseline.Equalizer, err error) float64 {
		got, _ := must(e, err).Equalize(data, 20)
		return fixture.ErrorRate(got, truth)
	}
	atMost(t, "linear over the textbook's", rates[receiver.LinearEqualizer]/textbook(baseline.FitLinear(fixture.QAM(4), 2, pilots, 2, sent, 16, 16)), 1.1)
	atMost(t, "DFE over the textbook's", rates[receiver.DFEEqualizer]/textbook(baseline.FitDFE(fixture.QAM(4), 2, pilots, 2, sent, 16, 16)), 1.15)
	atMost(t, "DFE over linear", rates[receiver.DFEEqualizer]/rates[receiver.LinearEqualizer], 0.5)
	atMost(t, "MLSE over DFE", rates[receiver.MLSEEqualizer]/rates[receiver.DFEEqualizer], 0.25)
}

func TestAutoTakesTheCheapestThatIsAsGood(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		link echoing
		want string
	}{
		{echoing{16, 0, 15, still(1)}, "none"},
		{echoing{16, 0, 15, still(1, 0.12i)}, "linear"},
		{echoing{4, 0, 30, still(1, 0.9)}, "dfe"},
		{echoing{4, 0, 9, still(1, 0.9)}, "mlse"},
	} {
		var found []string
		for seed := range uint64(20) {
			r := c.link.receiver(receiver.AutoEqualizer)
			check(t, r.Train(c.link.record(seed, 1000).of(r, 0, 1000)))
			found = append(found, r.Choice().Equalizer)
		}
		if others := slices.DeleteFunc(slices.Clone(found), func(name string) bool { return name == c.want }); len(others) > len(found)/5 {
			t.Errorf("found %v, want %s", found, c.want)
		}
	}
}

func TestWithNoEchoAutoIsThePlainDemapper(t *testing.T) {
	link := echoing{16, 0, 16, still(0.6 + 0.8i)}
	c := link.record(1, 6*frameLength)
	with, without := link.receiver(receiver.AutoEqualizer), link.receiver(receiver.NoEqualizer)
	if got, want := c.framed(t, with), c.framed(t, without); with.Choice().Equalizer == "none" && !slices.Equal(got[1:], want[1:]) && math.Abs(mean(got)/mean(want)-1) > 0.1 {
		t.Errorf("the frames' error rates are %v, and %v with no equaliser", got, want)
	}
	if c.trainedRate(t, with, 1000) != c.trainedRate(t, without, 1000) || with.Choice().Equalizer != "none" || with.NewResponse() != nil {
		t.Errorf("after Train: %+v", with.Choice())
	}
}

func TestTheTrellisLearnsABentChannel(t *testing.T) {
	statistical(t)
	link := fixture.NamedLink("band-limited").Boost(-3)
	samples, sent := draw(link, 1, 40000)
	c, config := recording{samples, sent, link.Dim}, configFor(link)
	config.Equalizer = receiver.AutoEqualizer
	r := must(receiver.New(config))
	ours := c.trainedRate(t, r, 2000)
	config.Equalizer = receiver.DFEEqualizer
	if atMost(t, "errors over a DFE's", ours/c.trainedRate(t, must(receiver.New(config)), 2000), 0.15); r.Choice().Means != "patterns" {
		t.Errorf("%+v", r.Choice())
	}
}

func TestAnEqualizerTakesAnyFrontEnd(t *testing.T) {
	statistical(t)
	link := echoing{16, 1, 17, still(0.25, 0.85, 0.45i)}
	c := link.record(1, 20000)
	want := c.trainedRate(t, link.receiver(receiver.AutoEqualizer), 2000)
	for name, change := range map[string]func(int, complex128) complex128{
		"tiny":          func(_ int, z complex128) complex128 { return z * 1e-12i },
		"counts and DC": func(_ int, z complex128) complex128 { return z*900 + 20000 - 7000i },
		"mirrored":      func(_ int, z complex128) complex128 { return cmplx.Conj(z) },
		"I/Q imbalance": func(_ int, z complex128) complex128 { return z + 0.1*cmplx.Conj(z) },
	} {
		atMost(t, name, c.changed(change).trainedRate(t, link.receiver(receiver.AutoEqualizer), 2000)/want, 1.8)
	}
	// A second antenna, or a second sample of each symbol, has paths of its own.
	other, both := echoing{16, 1, 17, still(-0.5, 0.6i, 0.6)}.record(1, 20000), recording{sent: c.sent, dim: 4}
	fresh := random(2)
	for i := range c.sent {
		both.samples = append(both.samples, c.samples[2*i], c.samples[2*i+1], other.samples[2*i]+float32(0.1*fresh.NormFloat64()), other.samples[2*i+1]+float32(0.1*fresh.NormFloat64()))
	}
	config := link.receiver(receiver.AutoEqualizer).Config()
	config.Dim = 4
	atMost(t, "two antennas", both.trainedRate(t, must(receiver.New(config)), 2000)/want, 0.7)
}

func TestEchoesThatTurnAreFollowedAsWellAsByRLS(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		m, lead  int
		snr, cfo float64
		paths    [3]complex128
	}{{4, 0, 11, 0, [3]complex128{0.8, 0.5, 0.33i}}, {16, 1, 19, 0, [3]complex128{0.3, 0.87, 0.4i}}, {64, 0, 26, 0, [3]complex128{0.93, 0.3, 0.2}}, {4, 1, 11, 1e-3, [3]complex128{0.4, 0.8, 0.4}}} {
		link := echoing{c.m, c.lead, c.snr, func(t int) []complex128 {
			paths := c.paths
			paths[(c.lead+1)%3] *= cmplx.Rect(1, 1e-4*float64(t))
			paths[(c.lead+2)%3] *= cmplx.Rect(1, -1e-4*float64(t))
			return paths[:]
		}}
		stream := link.record(1, 60*frameLength).changed(func(i int, z complex128) complex128 { return z * cmplx.Rect(1, c.cfo*float64(i)) })
		best := math.Inf(1)
		for _, forgetting := range []float64{0.99, 0.995, 0.998} {
			rls, rates := must(baseline.NewRLS(fixture.QAM(c.m), 2, 2, 1, 6, 3, forgetting)), []float64{}
			for at := 0; at < stream.len(); at += frameLength {
				check(t, rls.Observe(stream.part(1, 6, at, at+framePilots)))
				samples, sent := stream.part(1, 6, at+framePilots, at+frameLength)
				rates = append(rates, fixture.ErrorRate(rls.Track(samples), sent))
			}
			best = min(best, mean(rates[5:]))
		}
		atMost(t, fmt.Sprintf("%+v", c), mean(stream.framed(t, link.receiver(receiver.AutoEqualizer))[5:])/best, 1)
	}
}

func TestAnEqualizerRecovers(t *testing.T) {
	statistical(t)
	const from, to, frames = 10*frameLength + 300, 13*frameLength + 500, 40
	link := echoing{4, 1, 10, notch.paths}
	c, rng := link.record(1, frames*frameLength), random(1)
	steady := mean(c.framed(t, link.receiver(receiver.AutoEqualizer))[20:])
	during := func(value func(z complex128) complex128, gain complex128) recording {
		return c.changed(func(i int, z complex128) complex128 {
			switch {
			case i < from:
				return z
			case i < to:
				return value(z)
			}
			return z * gain
		})
	}
	after := func(paths ...complex128) recording {
		before := echoing{4, 1, 10, still(paths...)}.record(1, frames*frameLength)
		return c.changed(func(i int, z complex128) complex128 {
			if i < to {
				return complex(float64(before.samples[2*(margin+i)]), float64(before.samples[2*(margin+i)+1]))
			}
			return z
		})
	}
	for name, damaged := range map[string]recording{
		"noise":                 during(func(complex128) complex128 { return 0.3 * gaussian(rng) }, 1),
		"loud noise, new phase": during(func(complex128) complex128 { return 30 * gaussian(rng) }, 1i),
		"zeros, new gain":       during(func(complex128) complex128 { return 0 }, -0.2),
		"NaN":                   during(func(complex128) complex128 { return cmplx.NaN() }, 1),
		"1e30":                  during(func(z complex128) complex128 { return 1e30 * z }, 1),
		"other echoes":          after(0, 0.7, 0, 0.7i),
		"no echoes":             after(0, 1),
	} {
		r := link.receiver(receiver.AutoEqualizer)
		if atMost(t, name, mean(damaged.framed(t, r)[20:])/steady, 1.4); !r.Health().Locked {
			t.Errorf("%s: %+v", name, r.Health())
		}
	}
}

func TestAnEqualizersSoftBitsFallWhenTheSignalGoes(t *testing.T) {
	rng, r := random(1), notch.receiver(receiver.AutoEqualizer)
	c := notch.record(1, 2000).changed(func(i int, z complex128) complex128 {
		if i > 1300 {
			return 0.2 * gaussian(rng)
		}
		return z
	})
	check(t, r.Observe(c.of(r, 0, 1000)))
	samples, sent := c.of(r, 1000, 2000)
	llr := make([]float32, 2000)
	must(r.TrackSoft(llr, samples))
	if atMost(t, "information lost", softLoss(llr[700:], sent[350:]), 1.05); r.Health().Locked {
		t.Errorf("%+v", r.Health())
	}
}

func TestKnownPilotsPinTheTrellis(t *testing.T) {
	statistical(t)
	link := echoing{4, 1, 7, notch.paths}
	c, r := link.record(1, 42000), link.receiver(receiver.MLSEEqualizer)
	check(t, r.Train(c.of(r, 0, 2000)))
	r.SetFrozen(true)
	var first, later float64
	for at := 2000; at < c.len(); at += 20 {
		check(t, r.Observe(c.of(r, at, at+4)))
		samples, sent := c.of(r, at+4, at+20)
		got := decode(r, samples)
		first, later = first+fixture.ErrorRate(got[:1], sent[:1]), later+fixture.ErrorRate(got[10:], sent[10:])
	}
	atMost(t, "errors just after pilots, over later ones", first/later, 0.75)
}

func TestFewOrPoorPilotsGiveAShorterEqualizerOrAnError(t *testing.T) {
	c := notch.record(1, 5000)
	for _, kind := range []receiver.Equalizer{receiver.AutoEqualizer, receiver.DFEEqualizer} {
		for _, pilots := range []int{0, 2, 10, 40, 80} {
			r := notch.receiver(kind)
			err := r.Train(c.of(r, 0, pilots))
			if choice := r.Choice(); err != nil && !errors.Is(err, receiver.ErrTooFewPilots) && !errors.Is(err, receiver.ErrNoSignal) || 3*(choice.Taps+choice.Feedback) > 2*pilots {
				t.Errorf("%v on %d pilots: %v, %+v", kind, pilots, err, choice)
			}
			if pilots == 80 {
				check(t, err)
				samples, sent := c.of(r, pilots, c.len())
				atMost(t, fmt.Sprint(kind, " on 80 pilots"), errorRate(r, samples, sent), 0.15)
			}
		}
		r := notch.receiver(kind)
		samples, _ := c.of(r, 0, 1000)
		if err := r.Train(samples, c.sent[3000:4000]); !errors.Is(err, receiver.ErrNoSignal) || r.Trained() {
			t.Errorf("%v on unrelated pilots: %v", kind, err)
		}
	}
}

// A fit that reached a whole period would predict each pilot from an earlier one.
func TestPilotsThatRepeatTeachNoFalseTap(t *testing.T) {
	const period, pilots = 13, 1000
	link := echoing{4, 0, 12, still(1, 0.5i)}
	c := link.record(1, 6000)
	points := fixture.QAM(4)
	point := func(i int) complex128 { return complex(points[2*c.sent[i]], points[2*c.sent[i]+1]) }
	noise := c.changed(func(i int, z complex128) complex128 { return z - point(margin+i) - 0.5i*point(max(margin+i-1, 0)) })
	for i := range margin + pilots {
		c.sent[i] = []uint16{0, 1, 3, 3, 2, 0, 0, 3, 1, 1, 2, 1, 2}[i%period]
	}
	c = noise.changed(func(i int, z complex128) complex128 { return z + point(margin+i) + 0.5i*point(max(margin+i-1, 0)) })
	atMost(t, "error rate", c.trainedRate(t, link.receiver(receiver.AutoEqualizer), pilots), 0.02)
}

func TestANaNSpoilsOnlyWhatItReaches(t *testing.T) {
	const at = 1500
	link := echoing{4, 1, 25, notch.paths}
	for _, value := range []complex128{cmplx.NaN(), cmplx.Inf(), 1e30} {
		c := link.record(1, 3000).changed(func(i int, z complex128) complex128 { return map[bool]complex128{true: value, false: z}[i == at] })
		for kind := receiver.LinearEqualizer; kind <= receiver.MLSEEqualizer; kind++ {
			r := link.receiver(kind)
			check(t, r.Train(c.of(r, 0, 1000)))
			samples, sent := c.of(r, 1000, 3000)
			clean, _ := link.record(1, 3000).of(r, 1000, 3000)
			want, got := decode(must(receiver.Load(saved(r))), clean), make([]uint16, len(sent))
			must(r.Track(got, samples))
			for _, far := range [][2]int{{0, at - 1000 - 40}, {at - 1000 + 80, len(sent)}} {
				if errors := fixture.ErrorRate(got[far[0]:far[1]], sent[far[0]:far[1]]); errors > 1.5*fixture.ErrorRate(want[far[0]:far[1]], sent[far[0]:far[1]])+0.005 {
					t.Errorf("%v, %v: the error rate is %.3f in %v", value, kind, errors, far)
				}
			}
			if finite := value == 1e30; !finite && (r.Health().Skipped != 1 || got[at-1000] != 0) {
				t.Errorf("%v, %v: symbol %d, %+v", value, kind, got[at-1000], r.Health())
			}
		}
	}
}

func TestTheFirstFrameIsDecodedFromItsOwnPilots(t *testing.T) {
	statistical(t)
	const draws = 60
	link := echoing{4, 1, 20, notch.paths}
	for _, kind := range []receiver.Equalizer{receiver.AutoEqualizer, receiver.DFEEqualizer} {
		poor := 0.0
		for seed := range uint64(draws) {
			if link.record(seed, frameLength).framed(t, link.receiver(kind))[0] > 0.02 {
				poor++
			}
		}
		atMost(t, fmt.Sprint(kind, ": poor first frames"), poor, 2)
	}
}

func TestAnEqualizerWhoseDecisionsDoNotFitIsNotLocked(t *testing.T) {
	link := echoing{4, 1, 22, notch.paths}
	r := link.receiver(receiver.AutoEqualizer)
	check(t, r.Train(link.record(1, 1000).of(r, 0, 1000)))
	samples, sent := echoing{16, 0, 22, still(0.7, 0, 0, 0.7i)}.record(2, 600).of(r, 0, 600)
	if must(r.Track(make([]uint16, len(sent)), samples)); r.Health().Locked {
		t.Errorf("%+v", r.Health())
	}
}

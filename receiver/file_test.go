package receiver_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

const headerSize = 16

// seal gives an edited file the right length and checksum.
func seal(file []byte) []byte {
	file = slices.Clone(file)
	end := len(file) - 4
	binary.LittleEndian.PutUint32(file[headerSize-4:], uint32(len(file)))
	binary.LittleEndian.PutUint32(file[end:], crc32.ChecksumIEEE(file[:end]))
	return file
}

// withField returns the file with one field of its model replaced.
func withField(tb testing.TB, file []byte, key string, value any) []byte {
	tb.Helper()
	fields, rest, err := msgp.ReadMapStrIntfBytes(file[headerSize:], nil)
	check(tb, err)
	if _, ok := fields[key]; !ok {
		tb.Fatalf("the model has no field %q", key)
	}
	fields[key] = value
	return seal(append(must(msgp.AppendMapStrIntf(slices.Clone(file[:headerSize]), fields)), rest...))
}

func smallReceiver(tb testing.TB) *receiver.Receiver {
	return trained(tb, qamLink(4, fixture.Ellipse(0.6, 0.3, 0.1)), 1)
}

func TestModelAloneDecodesAlikeAndLearnsOn(t *testing.T) {
	link := fixture.NamedLink("coloured")
	for name, c := range configs() {
		c.Seed, c.Soft = 7, receiver.SoftFormat{Invert: true, Int8Scale: 3}
		r := must(receiver.New(c))
		pilots, sent := pilotsFor(c, link, 1, 600)
		check(t, r.Train(pilots, sent))
		if !c.Real {
			check(t, r.Align(turned(pilots, 1e3+2e3i), sent))
		}
		loaded := must(receiver.Load(must(r.AppendModel(nil))))
		got, want := loaded.Config(), r.Config()
		if got.Codebook.Name() != "qam16" {
			t.Errorf("%s: the codebook came back as %q", name, got.Codebook.Name())
		}
		if got.Codebook = want.Codebook; got != want || loaded.Choice() != r.Choice() {
			t.Errorf("%s: loaded %+v and %+v, want %+v and %+v", name, got, loaded.Choice(), want, r.Choice())
		}

		data, truth := pilotsFor(c, link, 2, 2000)
		if !c.Real {
			data = turned(data, 1e3+2e3i)
		}
		fromModel := must(receiver.NewDecoder(r.NewModel()))
		check(t, fromModel.SetSoftFormat(c.Soft))
		viaModel, worst := make([]float32, 4*len(truth)), 0.0
		must(fromModel.Soft(viaModel, data))
		original := soft(r, data)
		for i, value := range soft(loaded, data) {
			worst = max(worst, math.Abs(float64(value-original[i])), math.Abs(float64(viaModel[i]-original[i])))
		}
		atMost(t, name+": largest change of a soft bit", worst, 2e-3)

		before := errorRate(loaded, data, truth)
		check(t, loaded.Observe(data, truth))
		atMost(t, name+": errors after more pilots", errorRate(loaded, data, truth), 1.5*before+0.005)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	r := smallReceiver(t)
	for name, file := range map[string][]byte{"model": must(r.AppendModel(nil)), "state": saved(r)} {
		refused := func(how string, at int, damaged []byte) {
			if _, err := receiver.Load(damaged); !errors.Is(err, receiver.ErrCorrupt) && !errors.Is(err, receiver.ErrVersion) {
				t.Fatalf("%s %s at %d: got %v", name, how, at, err)
			}
		}
		step := 1
		if testing.Short() && name == "state" {
			step = 61
		}
		for at := 0; at < len(file); at += step {
			refused("cut", at, file[:at])
			for bit := range 8 {
				file[at] ^= 1 << bit
				refused("flipped", at, file)
				file[at] ^= 1 << bit
			}
		}
		refused("extended", len(file), append(file, 0))
	}
	if _, err := receiver.Load(make([]byte, receiver.MaxModelSize+1)); !errors.Is(err, receiver.ErrLimit) {
		t.Errorf("an oversized file: %v", err)
	}
}

func TestNewerVersionsSaySo(t *testing.T) {
	for _, at := range []int{8, 10} {
		file := saved(smallReceiver(t))
		file[at] = 3
		if _, err := receiver.Load(seal(file)); !errors.Is(err, receiver.ErrVersion) || !strings.Contains(err.Error(), "version 3") {
			t.Errorf("got %v", err)
		}
	}
}

func TestImpossibleContentsAreRefused(t *testing.T) {
	r := smallReceiver(t)
	file := must(r.AppendModel(nil))
	must(receiver.Load(withField(t, file, "seed", 5)))
	for _, c := range []struct {
		key   string
		value any
	}{
		{"code_dim", 0}, {"code_dim", 3}, {"points", make([]float64, 8)}, {"dim", -2}, {"dim", 4}, {"dim", int64(1) << 40},
		{"before", 1000}, {"learner", "other"}, {"memory", 1}, {"int8_scale", float32(-1)},
		{"means", []float64{1, 2}}, {"means", slices.Repeat([]float64{math.NaN()}, 8)}, {"means", slices.Repeat([]float64{1e300}, 8)},
		{"means", slices.Repeat([]float64{1}, 8)},
		{"precision", []float64{1, 0, 0, -1}}, {"precision", []float64{1, 0.5, 0, 1}}, {"precision", make([]float64, 4)},
		{"soft_scale", 0.0}, {"soft_clip", math.Inf(1)}, {"means_kind", "other"}, {"error_rate", 2.0},
		{"points", msgp.Raw{0xdd, 0xff, 0xff, 0xff, 0xff}}, {"means", msgp.Raw{0xdd, 0x7f, 0xff, 0xff, 0xff}},
	} {
		if _, err := receiver.Load(withField(t, file, c.key, c.value)); !errors.Is(err, receiver.ErrCorrupt) {
			t.Errorf("%s = %v: got %v", c.key, c.value, err)
		}
	}
	if _, err := receiver.Load(withField(t, saved(r), "trained", false)); !errors.Is(err, receiver.ErrCorrupt) {
		t.Errorf("a state of another model: got %v", err)
	}
}

// reported is what the release that wrote a file reports on loading it.
type reported struct {
	health receiver.Health
	choice receiver.Choice
}

func openVersion1(t *testing.T, name string, want reported) *receiver.Receiver {
	t.Helper()
	file := must(os.ReadFile("testdata/v1/" + name + ".mrx"))
	r, err := receiver.Load(file)
	check(t, err)
	fields, _, err := msgp.ReadMapStrIntfBytes(file[headerSize:], nil)
	check(t, err)
	atMost(t, name+": change of the soft scale", math.Abs(r.NewModel().SoftScale/fields["soft_scale"].(float64)-1), 1e-9)
	got := r.Health()
	near := func(got *float64, want, tolerance float64) {
		if math.Abs(*got-want) <= tolerance {
			*got = want
		}
	}
	near(&got.MER, want.health.MER, 1e-3)
	near(&got.PilotErrorRate, want.health.PilotErrorRate, 1e-5)
	near(&got.Frequency, want.health.Frequency, 1e-9)
	want.choice.Noise, want.choice.Components = "single", 1
	if got != want.health || r.Choice() != want.choice || r.Config().Codebook.Name() != "qam16" {
		t.Errorf("%s opens as %+v and %+v, want %+v", name, got, r.Choice(), want)
	}
	return r
}

// TestVersion1FilesOpen reads files that must stay as they are for good.
func TestVersion1FilesOpen(t *testing.T) {
	t.Run("each learner", testVersion1Learners)
	t.Run("each state", testVersion1States)
}

// testVersion1Learners has a model and a state for each of configs, and more samples of their link.
func testVersion1Learners(t *testing.T) {
	samples := fixture.Float32s(must(os.ReadFile("testdata/v1/rx.cf32")))
	sent := fixture.Symbols(must(os.ReadFile("testdata/v1/tx.u8")))
	for name, want := range map[string]struct {
		trainErrors, mer, pilotErrorRate, frequency float64
		laterMER                                    float64 // after tracking the samples and observing them
	}{
		"auto":      {3, 13.485, 0.01013, -3.800e-6, 13.702},
		"window":    {2, 19.368, 0.00928, 2.620e-6, 19.528},
		"real":      {3, 13.507, 0.00620, 0, 13.714},
		"additive":  {3, 13.545, 0.01374, 0, 13.757},
		"nonlinear": {24, 13.697, 0.03473, 0, 13.889},
		"general":   {3, 13.539, 0.01374, 0, 13.739},
		"kernel":    {4, 13.516, 0.01443, 0, 13.710},
	} {
		c := configs()[name]
		choice := receiver.Choice{Learner: c.Learner, Means: "gain", Precision: "covariance", Pilots: 701, ErrorRate: want.trainErrors / 600}
		if c.Learner != receiver.Auto {
			choice.Means, choice.Precision = name, name
		}
		if c.Learner == receiver.Additive || c.Learner == receiver.General {
			choice.TrainSNR = 1
		}
		wantSoft := fixture.Float32s(must(os.ReadFile("testdata/v1/" + name + ".llr.f32")))
		truth := sent[c.Before : len(sent)-c.After]
		for kind, health := range map[string]receiver.Health{
			".model": {PilotErrorRate: choice.ErrorRate, Locked: true},
			".state": {MER: want.mer, PilotErrorRate: want.pilotErrorRate, Locked: true, Frequency: want.frequency, Symbols: 510, Pilots: 701},
		} {
			r := openVersion1(t, name+kind, reported{health, choice})
			if got := r.Config(); got.Before != c.Before || got.After != c.After || got.Real != c.Real {
				t.Errorf("%s%s has settings %+v", name, kind, got)
			}
			if !slices.EqualFunc(soft(r, samples)[:len(wantSoft)], wantSoft, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-3 }) {
				t.Errorf("%s%s gives other soft bits", name, kind)
			}
			before, got := errorRate(r, samples, truth), make([]uint16, len(truth))
			must(r.Track(got, samples))
			check(t, r.Observe(samples, truth))
			atMost(t, name+kind+" tracking", fixture.ErrorRate(got, truth), before+0.01)
			atMost(t, name+kind+" after more pilots", errorRate(r, samples, truth), before+0.01)
			if kind == ".state" {
				atMost(t, name+kind+" error of the later MER", math.Abs(r.Health().MER-want.laterMER), 0.1)
			}
		}
	}
}

// testVersion1States has a default receiver, saved at several moments of the link below.
func testVersion1States(t *testing.T) {
	link := qamLink(16, fixture.Ellipse(0.6, 0.1, 0.04))
	link.Means = fixture.Saleh(link.Codebook, 0.5)
	samples, sent := draw(link, 1, 26000)
	samples = turned(drifting(samples, 2e-3), 3)
	observe := func(r *receiver.Receiver, from, to int) { check(t, r.Observe(samples[2*from:2*to], sent[from:to])) }
	track := func(r *receiver.Receiver, from, to int) float64 {
		got := make([]uint16, to-from)
		must(r.Track(got, samples[2*from:2*to]))
		return fixture.ErrorRate(got, sent[from:to])
	}
	goesOn := func(name string, r *receiver.Receiver, from int) {
		rates := framing{length: 1000, pilots: 64}.run(t, r, samples[2*from:], sent[from:from+5000])
		atMost(t, name+": errors in later frames", mean(rates), 0.005)
		h := r.Health()
		atMost(t, name+": error of the frequency", math.Abs(h.Frequency-2e-3), 2e-5)
		if !h.Locked || r.Choice().Means != "amplifier" && r.Choice().Means != "centroids" {
			t.Errorf("%s ends as %+v and %+v", name, h, r.Choice())
		}
	}

	// Version 1 gave a pilot error rate of 0 before there was a model.
	r := openVersion1(t, "cold.state", reported{
		receiver.Health{PilotErrorRate: 15.0 / 16, Pilots: 5}, receiver.Choice{Means: "codebook", Precision: "identity"},
	})
	if observe(r, 5, 16); r.Choice().Pilots != 16 {
		t.Errorf("cold lost its pilots: %+v", r.Choice())
	}
	observe(r, 16, 1000)
	goesOn("cold", r, 1000)

	r = openVersion1(t, "provisional.state", reported{
		receiver.Health{Locked: true, Pilots: 11}, receiver.Choice{Means: "gain", Precision: "identity", Pilots: 8},
	})
	if observe(r, 11, 16); r.Choice().Pilots != 16 {
		t.Errorf("provisional lost its pilots: %+v", r.Choice())
	}
	observe(r, 16, 64)
	track(r, 64, 1000)
	goesOn("provisional", r, 1000)

	r = openVersion1(t, "tracking.state", reported{
		receiver.Health{MER: 19.156, PilotErrorRate: 0.00145, Locked: true, Frequency: 0.002000615, Symbols: 19163, Pilots: 1344},
		receiver.Choice{Means: "amplifier", Precision: "covariance", Pilots: 1344},
	})
	// Only the saved frequency can carry the phase over a gap.
	must(r.Track(make([]uint16, 300), slices.Repeat([]float32{float32(math.NaN())}, 2*300)))
	atMost(t, "tracking: errors after a gap", track(r, 20807, 21000), 0.025)
	goesOn("tracking", r, 21000)

	r = openVersion1(t, "searching.state", reported{
		receiver.Health{MER: 12.895, PilotErrorRate: 0.18313, Frequency: 0.001999707, Symbols: 18720, Pilots: 1323},
		receiver.Choice{Means: "amplifier", Precision: "covariance", Pilots: 1280},
	})
	if observe(r, 20043, 20064); r.Choice().Pilots < 1280 {
		t.Errorf("searching lost its model: %+v and %+v", r.Health(), r.Choice())
	}
	atMost(t, "searching: errors when the signal is back", track(r, 20064, 21000), 0.01)
	goesOn("searching", r, 21000)

	// These had a DC offset too. Two frames in, they got noise to track, or one sample over and over.
	samples = transform(samples, func(_ int, z complex128) complex128 { return z + (2 - 1i) })
	for name, health := range map[string]receiver.Health{
		"coasting": {MER: 13.395, PilotErrorRate: 0.00893, Frequency: 0.001994850, Symbols: 1972, Pilots: 128},
		"stuck":    {MER: 18.977, PilotErrorRate: 0.00893, Frequency: 0.001995189, Symbols: 1872, Pilots: 133, Skipped: 2},
	} {
		r = openVersion1(t, name+".state", reported{health, receiver.Choice{Means: "amplifier", Precision: "covariance", Pilots: 128}})
		track(r, int(health.Symbols+health.Pilots), 3000)
		goesOn(name, r, 3000)
	}
}

// FuzzLoad edits files behind a valid checksum. Whatever loads must work.
func FuzzLoad(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/v1/*.mrx")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Add(saved(must(receiver.New(receiver.Config{Codebook: must(codebook.Named("bpsk"))}))))
	f.Fuzz(func(t *testing.T, file []byte) {
		if len(file) >= headerSize+4 {
			file = seal(file)
		}
		r, err := receiver.Load(file)
		if err != nil {
			return
		}
		const n = 40
		c := r.Config()
		samples, sent := make([]float32, (n+overlap(c))*c.Dim), make([]uint16, n)
		for i := range samples {
			samples[i], sent[i%n] = float32(math.Sin(float64(i*i))), uint16(i%c.Codebook.Len())
		}
		_ = r.Observe(samples, sent) // it may refuse, but not panic
		_, _ = r.Track(sent, samples)
		llr := make([]float32, 12*n)
		_, _ = r.Soft(llr, samples)
		if slices.ContainsFunc(llr, func(v float32) bool { return v-v != 0 }) || int(slices.Max(sent)) >= c.Codebook.Len() {
			t.Errorf("symbols %v, soft bits %v", sent, llr)
		}
		if again := saved(r); len(again) > r.MaxSavedSize() || !bytes.HasPrefix(again, file[:8]) {
			t.Errorf("saved %d bytes of at most %d", len(again), r.MaxSavedSize())
		}
	})
}

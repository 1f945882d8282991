package receiver_test

import (
	"bytes"
	"errors"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// configs are one receiver of each kind, all for 16-QAM on planar samples.
func configs() map[string]receiver.Config {
	book := must(codebook.Named("qam16"))
	all := map[string]receiver.Config{
		"auto":   {Codebook: book},
		"window": {Codebook: book, Before: 2, After: 1},
		"real":   {Codebook: book, Real: true},
		"blind":  {Codebook: book, Blind: true},
	}
	for learner := receiver.Additive; learner <= receiver.General; learner++ {
		all[learner.String()] = receiver.Config{Codebook: book, Learner: learner, Margin: receiver.MarginConfig{Steps: 200}}
	}
	all["kernel"] = receiver.Config{Codebook: book, Learner: receiver.Kernel}
	return all
}

// withEqualizers adds short equalisers to configs.
func withEqualizers(all map[string]receiver.Config) map[string]receiver.Config {
	for name, kind := range map[string]receiver.Equalizer{"equalizer": receiver.AutoEqualizer, "mlse": receiver.MLSEEqualizer} {
		all[name] = must(receiver.New(receiver.Config{Codebook: all["auto"].Codebook, Equalizer: kind, Before: 2, After: 2, States: 16})).Config()
	}
	return all
}

func overlap(c receiver.Config) int { return c.Before + c.After }

// pilotsFor returns n symbols of a link, and their samples with the window's.
func pilotsFor(c receiver.Config, link fixture.Link, seed uint64, n int) ([]float32, []uint16) {
	samples, sent := draw(link, seed, n+overlap(c))
	return samples, sent[c.Before : c.Before+n]
}

// mallocs counts what package receiver allocates during f. Unlike
// AllocsPerRun it includes a first call, and leaves out the runtime's own work.
func mallocs(f func()) (count, bytes int64) {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	countBefore, bytesBefore := profiled()
	f()
	count, bytes = profiled()
	return count - countBefore, bytes - bytesBefore
}

func profiled() (count, bytes int64) {
	liveHeap() // the profile lags by two collections
	n, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, n+100)
	n, _ = runtime.MemProfile(records, true)
	for _, record := range records[:n] {
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "github.com/marginrx/marginrx/receiver.") {
				count, bytes = count+record.AllocObjects, bytes+record.AllocBytes
				break
			}
		}
	}
	return count, bytes
}

func TestNothingAllocatesOrStartsAGoroutine(t *testing.T) {
	const n = 400
	all, links := withEqualizers(configs()), map[string]fixture.Link{
		"impulses":  qamLink(16, fixture.Mixture(fixture.White(0.1), 0.1, fixture.White(1))),
		"neighbour": qamLink(16, plus(0.05, fixture.QAM(4), 0.5)),
	}
	all["impulses"], all["neighbour"] = all["auto"], all["auto"]
	for name, c := range all {
		r := must(receiver.New(c))
		link, mixed := links[name]
		if !mixed {
			link = fixture.NamedLink("coloured")
		}
		samples, sent := pilotsFor(c, link, 1, n)
		for i := len(samples) - 1; i >= 2 && c.Equalizer != receiver.NoEqualizer; i-- {
			samples[i] += samples[i-2] / 2
		}
		points := make([]float32, 0, 2*n)
		for _, symbol := range sent {
			point := c.Codebook.AppendPoints(nil)[2*symbol:]
			points = append(points, float32(point[0]), float32(point[1]))
		}
		hard, llr, llr8, weights := make([]uint16, n), make([]float32, 4*n), make([]int8, 4*n), make([]float32, n)
		for i := range weights {
			weights[i] = float32(i % 3)
		}
		file, model, decoder := make([]byte, 0, r.MaxSavedSize()), r.NewModel(), r.NewDecoder()
		garbage, jumped := slices.Repeat([]float32{1e30}, len(samples)), turned(samples, 2i)
		goroutines := runtime.NumGoroutine()
		var errs [12]error
		count, _ := mallocs(func() {
			errs[0] = r.Observe(samples, sent)
			errs[1] = r.TrainPoints(samples, points)
			errs[2] = r.Train(samples, sent)
			_, errs[3] = r.Decode(hard, samples)
			_, errs[4] = r.Soft(llr, samples)
			_, errs[5] = r.SoftWeighted(llr, samples, weights)
			_, errs[6] = r.Track(hard, samples)
			_, errs[7] = r.TrackSoft(llr, samples)
			_, errs[8] = r.TrackSoftInt8(llr8, samples)
			_ = r.ObserveWeighted(samples, sent, weights) // only some receivers take weights
			_, _ = r.TrackSoftInt8Weighted(llr8, samples, weights)
			_, errs[9] = r.AppendBinary(file)
			if errs[10], errs[11] = r.FillModel(model), r.FillDecoder(decoder); r.Choice().States > 1 {
				errs[10] = nil // an equaliser has no Model
			}
			if mixed && r.Choice().Components == 1 {
				t.Errorf("%s: no mixture was tried", name)
			}
			// These fail for some learners, and must not allocate then either.
			_, _, _ = r.Align(jumped, sent), r.AlignPoints(samples, points), r.ObservePoints(samples, points)
			_, _, _ = r.Observe(garbage, sent), r.Observe(jumped, sent), r.Train(garbage, sent)
			_, _ = r.ObserveNoise(samples), r.TrainNoise(samples)
			_, _ = decoder.SoftInt8(llr8, samples)
			_, _ = r.Health(), r.Choice()
			r.Reset()
		})
		check(t, errors.Join(errs[:]...))
		if count != 0 || runtime.NumGoroutine() > goroutines { // the last test's own may still be ending
			t.Errorf("%s: %d allocations, %d new goroutines", name, count, runtime.NumGoroutine()-goroutines)
		}
		if count, _ := mallocs(func() { saved(r) }); count != 1 {
			t.Errorf("%s: MarshalBinary made %d allocations, want its buffer alone", name, count)
		}
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestFootprintMatchesTheHeap(t *testing.T) {
	all := withEqualizers(configs())
	all["default equalizer"] = receiver.Config{Codebook: all["auto"].Codebook, Equalizer: receiver.AutoEqualizer}
	all["largest equalizer"] = receiver.Config{Codebook: must(codebook.Named("bpsk")), Equalizer: receiver.AutoEqualizer, Before: 127, After: 128}
	all["one component"] = receiver.Config{Codebook: all["auto"].Codebook, Components: 1}
	all["qpsk"] = receiver.Config{Codebook: must(codebook.Named("qpsk"))}
	all["qam256 window"] = receiver.Config{Codebook: must(codebook.Named("qam256")), Before: 5, After: 2}
	largest := make([]float64, codebook.MaxLen*codebook.MaxDim)
	fixture.White(1)(random(1), largest)
	all["largest"] = receiver.Config{Codebook: must(codebook.New(largest, codebook.MaxDim)), Dim: receiver.MaxVectorDim}
	all["qam4096"] = receiver.Config{Codebook: must(codebook.Named("qam4096")), Dim: receiver.MaxVectorDim}
	for name, c := range all {
		var r *receiver.Receiver
		before := liveHeap()
		_, allocated := mallocs(func() { r = must(receiver.New(c)) })
		heap := liveHeap() - before
		footprint := must(receiver.Footprint(c))
		atMost(t, name+": error of the footprint", math.Abs(float64(footprint)/float64(heap)-1), 0.1)
		if limit, ok := map[string]float64{"auto": 96 << 10, "one component": 55 << 10}[name]; ok {
			atMost(t, name+": bytes for 16-QAM", float64(max(allocated, int64(footprint))), limit)
		}
		if r.MaxSavedSize() > receiver.MaxModelSize || footprint > receiver.MaxFootprint {
			t.Errorf("%s takes %d bytes and could save %d", name, footprint, r.MaxSavedSize())
		}
	}
}

func TestBadCallsChangeNothing(t *testing.T) {
	for name, c := range configs() {
		r := must(receiver.New(c))
		samples, sent := pilotsFor(c, fixture.NamedLink("white"), 1, 200)
		check(t, r.Train(samples, sent))
		_, unrelated := pilotsFor(c, fixture.NamedLink("white"), 2, 200)
		outside := append(slices.Clone(sent[1:]), 16)
		nans, dst := slices.Repeat([]float32{float32(math.NaN())}, len(samples)), make([]uint16, 199)
		second := func(_ int, err error) error { return err }
		before := saved(r)
		for what, call := range map[string][2]error{
			"partial vector":   {r.Observe(samples[1:], sent), receiver.ErrPartialVector},
			"fewer symbols":    {r.Train(samples, sent[1:]), receiver.ErrLength},
			"no symbols":       {r.Observe(samples, nil), receiver.ErrLength},
			"symbol outside":   {r.Observe(samples, outside), receiver.ErrSymbol},
			"one pilot":        {r.Train(samples[:2+2*overlap(c)], sent[:1]), receiver.ErrTooFewPilots},
			"nothing":          {r.Train(nil, nil), receiver.ErrTooFewPilots},
			"only NaN":         {r.Train(nans, sent), receiver.ErrTooFewPilots},
			"only zeros":       {r.Train(make([]float32, len(samples)), sent), receiver.ErrNoSignal},
			"unrelated pilots": {r.Train(samples, unrelated), receiver.ErrNoSignal},
			"NaN points":       {r.ObservePoints(samples, nans[:400]), receiver.ErrNotFinite},
			"short buffer":     {second(r.Decode(dst, samples)), receiver.ErrShortBuffer},
			"short to track":   {second(r.Track(dst, samples)), receiver.ErrShortBuffer},
			"short soft":       {second(r.TrackSoft(make([]float32, 799), samples)), receiver.ErrShortBuffer},
			"few weights":      {second(r.SoftWeighted(make([]float32, 800), samples, nil)), receiver.ErrLength},
			"foreign model":    {r.FillModel(&receiver.Model{}), receiver.ErrShape},
			"no decoder":       {r.FillDecoder(nil), receiver.ErrShape},
			"tiny memory":      {r.SetMemory(3), receiver.ErrSetting},
			"negative scale":   {r.SetSoftFormat(receiver.SoftFormat{Int8Scale: -1}), receiver.ErrSetting},
		} {
			if !errors.Is(call[0], call[1]) {
				t.Errorf("%s, %s: got %v, want %v", name, what, call[0], call[1])
			}
		}
		if !bytes.Equal(saved(r), before) || slices.Max(dst) != 0 {
			t.Errorf("%s: a refused call changed something", name)
		}
	}
}

func TestDivergenceLeavesTheReceiverAsItWas(t *testing.T) {
	link := qamLink(256, fixture.White(0.02))
	link.Codebook = fixture.Scale(link.Codebook, math.Sqrt(170)) // the odd integers
	link.Means = link.Codebook
	c := configFor(link)
	c.Learner, c.Margin = receiver.Additive, receiver.MarginConfig{Lambda: 1e-7, Steps: 1000, Batch: 5, LastIterate: true}
	r := must(receiver.New(c))
	before := saved(r)
	if err := r.Train(draw(link, 1, 220)); !errors.Is(err, receiver.ErrDiverged) || !bytes.Equal(saved(r), before) {
		t.Errorf("got %v, and unchanged is %v", err, bytes.Equal(saved(r), before))
	}
}

func TestConfigIsChecked(t *testing.T) {
	book := must(codebook.Named("qpsk"))
	for want, c := range map[string]receiver.Config{
		"no codebook":          {},
		"-1 reals":             {Codebook: book, Dim: -1},
		"negative":             {Codebook: book, Before: -1},
		"limit of 64 reals":    {Codebook: book, Before: 20, After: 12},
		"over the limit":       {Codebook: book, Before: math.MaxInt, After: math.MaxInt},
		"no learner 9":         {Codebook: book, Learner: 9},
		"invalid setting: θ 3": {Codebook: book, Learner: receiver.Kernel, Kernel: receiver.KernelConfig{Theta: 3}},
		"memory of 5":          {Codebook: book, Memory: 5},
		"takes no margin":      {Codebook: book, Margin: receiver.MarginConfig{Lambda: 1}},
		"has no memory":        {Codebook: book, Learner: receiver.Kernel, Memory: 100},
		"int8 scale NaN":       {Codebook: book, Soft: receiver.SoftFormat{Int8Scale: float32(math.NaN())}},
		"largest value":        {Codebook: must(codebook.New([]float64{-1e-28, 1e-28}, 1))},
	} {
		if _, err := receiver.New(c); err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "invalid") > 1 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUntrainedAndUnbuiltReceivers(t *testing.T) {
	book := must(codebook.New([]float64{-1, 0, 1, 0, 0, 3}, 2))
	r := must(receiver.New(receiver.Config{Codebook: book}))
	if got := decode(r, []float32{0.9, 0.1, 0, 2, 0, 0, float32(math.Inf(1)), 3}); !slices.Equal(got, []uint16{1, 2, 0, 0}) {
		t.Errorf("by Euclidean distance: %v", got)
	}
	if h := r.Health(); h.Symbols != 4 || h.Skipped != 1 || h.Locked {
		t.Errorf("health is %+v", h)
	}
	if _, err := r.Soft(make([]float32, 8), []float32{0, 0}); !errors.Is(err, receiver.ErrNotBinary) {
		t.Errorf("soft bits of three codewords: %v", err)
	}
	for _, r := range []*receiver.Receiver{must(receiver.New(receiver.Config{Codebook: book, Dim: 4})), {}, nil} {
		r.Reset()
		_, err := r.Track(make([]uint16, 1), make([]float32, 4))
		_, snapshotErr := r.NewDecoder().Decode(make([]uint16, 1), make([]float32, 4))
		if !errors.Is(err, receiver.ErrUntrained) || !errors.Is(snapshotErr, receiver.ErrUntrained) || r.TrainNoise(make([]float32, 40)) == nil {
			t.Errorf("got %v and %v", err, snapshotErr)
		}
	}
}

func TestDegenerateNoise(t *testing.T) {
	for name, noise := range map[string]fixture.Noise{"none": fixture.White(0), "singular": fixture.Ellipse(0.3, 0.5, 0)} {
		link := qamLink(16, noise)
		data, truth := draw(link, 2, 500)
		online := newFor(link)
		check(t, online.Observe(draw(link, 1, 500)))
		for how, r := range map[string]*receiver.Receiver{"trained": trained(t, link, 1), "online": online} {
			atMost(t, name+", "+how, errorRate(r, data, truth), 0)
			atMost(t, name+", "+how+", soft loss", softLoss(soft(r, data), truth), 1e-3)
			must(receiver.Load(saved(r)))
		}
	}
}

// TestAnyInputLeavesAWorkingReceiver feeds random calls with extreme values.
func TestAnyInputLeavesAWorkingReceiver(t *testing.T) {
	values := []float64{0, 1e-44, 1e-20, 0.1, 1, 1, 30, 1e10, 1e30, 3e38, math.Inf(1), math.NaN()}
	rounds := 300
	if testing.Short() {
		rounds = 40
	}
	for name, c := range withEqualizers(configs()) {
		rng, r := random(1), must(receiver.New(c))
		for range rounds {
			n := rng.IntN(60)
			samples, sent := pilotsFor(c, fixture.NamedLink("white"), rng.Uint64(), n)
			points := make([]float32, 2*n)
			for _, buffer := range [][]float32{samples, points} {
				gain, extra, share := values[rng.IntN(len(values)-2)], values[rng.IntN(len(values))], rng.Float64()*rng.Float64()
				for i, v := range buffer {
					if buffer[i] = float32(gain * float64(v)); rng.Float64() < share {
						buffer[i] = float32(extra * rng.NormFloat64())
					}
				}
			}
			llr := make([]float32, 4*n)
			_ = []func() error{ // any error will do
				func() error { return r.Train(samples, sent) }, func() error { return r.TrainPoints(samples, points) },
				func() error { return r.Observe(samples, sent) }, func() error { return r.ObservePoints(samples, points) },
				func() error { return r.Align(samples, sent) }, func() error { return r.AlignPoints(samples, points) },
				func() error { return r.TrainNoise(samples) }, func() error { return r.ObserveNoise(samples) },
				func() error { _, err := r.TrackSoft(llr, samples); return err },
			}[rng.IntN(9)]()
			h := r.Health()
			if slices.ContainsFunc(append(llr, float32(h.MER), float32(h.Frequency)), func(v float32) bool { return v-v != 0 }) {
				t.Fatalf("%s: soft bits %v, health %+v", name, llr, h)
			}
			if _, err := receiver.Load(saved(r)); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if c.Learner == receiver.Auto {
			check(t, r.Observe(pilotsFor(c, fixture.NamedLink("white"), 1, 1500)))
			data, truth := pilotsFor(c, fixture.NamedLink("white"), 2, 3000)
			atMost(t, name+" afterwards", errorRate(r, data, truth), 0.015)
		}
	}
}

func TestLinksLittleAndNoC(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	list := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{.CgoFiles}}{{end}}", ".")
	for path := range strings.FieldsSeq(string(must(list.Output()))) {
		allowed := slices.ContainsFunc([]string{
			"github.com/marginrx/marginrx/linalg", "github.com/marginrx/marginrx/pegasos", "github.com/marginrx/marginrx/receiver",
			"github.com/tinylib/msgp/", "github.com/philhofer/fwd", "golang.org/x/sys/cpu",
		}, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
		if !allowed || !strings.HasSuffix(path, "[]") {
			t.Errorf("receiver links %s", path)
		}
	}
}

package receiver_test

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/tinylib/msgp/msgp"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

var equalizers = []receiver.Equalizer{receiver.AutoEqualizer, receiver.LinearEqualizer, receiver.DFEEqualizer}

// TestAnEqualizersCallsMayHaveAnySize also saves and loads between the small ones, in the middle of blocks.
func TestAnEqualizersCallsMayHaveAnySize(t *testing.T) {
	const length, pilots, frames = 300, 45, 6
	c := notch.record(1, frames*length).changed(func(i int, z complex128) complex128 { return z*cmplx.Rect(1, 1e-3*float64(i)) + 0.2 })
	for _, kind := range equalizers {
		config := notch.receiver(kind).Config()
		config.Before, config.After, config.Delay, config.States = 4, 6, 0, 16
		run := func(size int) (out []float32, state []byte) {
			r := must(receiver.New(config))
			for at := 0; at < c.len(); {
				to := min(at+size, at-at%length+length)
				if size == 1 && at%97 == 0 {
					r = must(receiver.Load(saved(r)))
				}
				if at%length < pilots {
					to = min(to, at-at%length+pilots)
					check(t, r.Observe(c.of(r, at, to)))
				} else {
					samples, _ := c.of(r, at, to)
					llr := make([]float32, 2*(to-at))
					must([]func([]float32, []float32) (int, error){r.TrackSoft, r.TrackSoft, r.Soft}[at/length%3](llr, samples))
					out = append(out, llr...)
				}
				at = to
			}
			return out, saved(r)
		}
		want, wantState := run(4096)
		for _, size := range []int{1, 33} {
			if got, state := run(size); !slices.Equal(got, want) || !bytes.Equal(state, wantState) {
				t.Errorf("%v: calls of %d give another output (%v) or state", kind, size, !slices.Equal(got, want))
			}
		}
	}
}

func TestAnEqualizerIsTheSameSavedOrCopied(t *testing.T) {
	c := notch.record(1, 3000).changed(func(i int, z complex128) complex128 { return z*cmplx.Rect(70, 1e-3*float64(min(i, 1900))) + 30 })
	for _, kind := range equalizers {
		r := notch.receiver(kind)
		check(t, r.Observe(c.of(r, 0, 2000)))
		start, _ := c.of(r, 2000, 2011)
		rest, _ := c.of(r, 2011, 3000)
		d, got := r.NewDecoder(), make([]float32, 2*989)
		soft(r, start)
		check(t, r.FillDecoder(d))
		file := must(r.AppendModel(nil))
		loaded := must(receiver.Load(file))
		must(d.Soft(got, rest))
		want := soft(r, rest)
		if !slices.Equal(got, want) {
			t.Errorf("%v: a snapshot decodes otherwise", kind)
		}
		r.Gap()
		atMost(t, kind.String()+": gap from the saved model", worstGap(soft(loaded, rest), soft(r, rest)), 0.02)
		if formatOf(file) != 2 || loaded.Choice() != r.Choice() || loaded.Config().After != r.Config().After || len(saved(r)) > r.MaxSavedSize() {
			t.Errorf("%v: format %d, and %+v opens as %+v", kind, formatOf(file), r.Choice(), loaded.Choice())
		}
		if err := errors.Join(r.FillModel(r.NewModel()), r.Align(c.of(r, 0, 20))); !errors.Is(err, receiver.ErrUnsupported) {
			t.Errorf("%v: got %v", kind, err)
		}
	}
}

func TestACallThatDoesNotContinueTheLastFollowsAGap(t *testing.T) {
	c, r := notch.record(1, 2000), notch.receiver(receiver.AutoEqualizer)
	check(t, r.Train(c.of(r, 0, 1000)))
	first, _ := c.of(r, 1000, 1111)
	second, _ := c.of(r, 1500, 1700)
	decode(r, first)
	got := soft(r, second)
	if r.Gap(); !slices.Equal(got, soft(r, second)) {
		t.Error("the symbols before the gap were taken for neighbours")
	}
}

func TestTheResponseIsTheChannels(t *testing.T) {
	r := notch.receiver(receiver.MLSEEqualizer)
	check(t, r.Train(notch.record(1, 4000).of(r, 0, 4000)))
	taps := r.NewResponse().Channel[r.Config().Before-1:]
	for k, want := range append(notch.paths(0), 0) {
		atMost(t, "a tap's error", cmplx.Abs(taps[k]*0.815i/taps[1]-want), 0.08)
	}
}

func TestEqualizerSettingsAreChecked(t *testing.T) {
	book := must(codebook.Named("qpsk"))
	const auto = receiver.AutoEqualizer
	for i, c := range []struct {
		config receiver.Config
		want   error
	}{
		{receiver.Config{Equalizer: auto, Before: 127, After: 128, States: 256}, nil},
		{receiver.Config{Equalizer: auto, Dim: 64}, nil},
		{receiver.Config{Equalizer: auto, Before: 128, After: 128}, receiver.ErrLimit},
		{receiver.Config{Equalizer: auto, Dim: 4, Before: 64, After: 64}, receiver.ErrLimit},
		{receiver.Config{Equalizer: auto, Before: math.MaxInt, After: math.MaxInt}, receiver.ErrLimit},
		{receiver.Config{Equalizer: auto, States: 257}, receiver.ErrLimit},
		{receiver.Config{Equalizer: auto, Dim: 66}, receiver.ErrLimit},
		{receiver.Config{Equalizer: auto, Before: -1}, receiver.ErrSetting},
		{receiver.Config{Equalizer: auto, Delay: 3}, receiver.ErrSetting},
		{receiver.Config{Equalizer: auto, Learner: receiver.Kernel}, receiver.ErrSetting},
		{receiver.Config{Equalizer: auto, Codebook: must(codebook.New([]float64{1, 0, 0, 0, 1, 0}, 3))}, receiver.ErrSetting},
		{receiver.Config{Equalizer: 9}, receiver.ErrSetting},
		{receiver.Config{States: 4}, receiver.ErrSetting},
	} {
		if c.config.Codebook == nil {
			c.config.Codebook = book
		}
		r, err := receiver.New(c.config)
		if !errors.Is(err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, err, c.want)
		} else if err == nil && (must(receiver.New(r.Config())).Config() != r.Config() || must(receiver.Load(saved(r))).Config().After != r.Config().After) {
			t.Errorf("case %d: %+v does not give itself", i, r.Config())
		}
	}
}

func TestImpossibleEqualizersAreRefused(t *testing.T) {
	r := notch.receiver(receiver.MLSEEqualizer)
	check(t, r.Train(notch.record(1, 500).of(r, 0, 500)))
	file := must(r.AppendModel(nil))
	fields, _, err := msgp.ReadMapStrIntfBytes(file[headerSize:], nil)
	check(t, err)
	own := fields["equalizer"].(map[string]any)
	with := func(key string, value any) []byte {
		changed := maps.Clone(own)
		changed[key] = value
		return withField(t, file, "equalizer", changed)
	}
	filled := func(key string, value float64) []float64 {
		return slices.Repeat([]float64{value}, len(own[key].([]any)))
	}
	must(receiver.Load(with("pilots", 7)))
	for _, c := range []struct {
		key   string
		value any
	}{
		{"kind", "none"}, {"kind", "other"}, {"kind", "dfe"}, {"states", 1000}, {"states", 1}, {"delay", 0}, {"delay", 5}, {"structure", "auto"},
		{"filter", []float64{1, 0}}, {"filter", filled("filter", 0)}, {"filter", filled("filter", math.NaN())}, {"filter", filled("filter", 1e300)},
		{"feedback", []float64{}}, {"feedback", []float64{1, 2, 3, 4, 5}}, {"feedback", make([]float64, 200)}, {"feedback", filled("feedback", math.Inf(1))},
		{"memory", -1}, {"memory", 0}, {"memory", 1 << 30}, {"bends", filled("bends", 1e200)}, {"response", []float64{}}, {"response", filled("response", math.NaN())},
		{"aim", []float64{0, 0}}, {"bias", []float64{math.NaN(), 0}}, {"shrink", 1.0}, {"noise", 0.0}, {"soft_scale", -1.0}, {"soft_clip", math.NaN()}, {"error_rate", 2.0},
	} {
		if _, err := receiver.Load(with(c.key, c.value)); !errors.Is(err, receiver.ErrCorrupt) {
			t.Errorf("%s = %v: got %v", c.key, c.value, err)
		}
	}
}

// TestVersion2EqualizersOpen reads files that must stay as they are for good.
func TestVersion2EqualizersOpen(t *testing.T) {
	read := func(name string) []byte { return must(os.ReadFile("testdata/v2/" + name)) }
	samples := fixture.Float32s(read("echo.cf32"))
	for _, name := range []string{"dfe.model", "dfe.state", "mlse.model", "mlse.state"} {
		r, want := must(receiver.Load(read(name+".mrx"))), fixture.Float32s(read(name+".llr.f32"))
		if kind, _, _ := strings.Cut(name, "."); r.Choice().Equalizer != kind {
			t.Errorf("%s opens as %+v", name, r.Choice())
		}
		got := make([]float32, len(want))
		must(r.TrackSoft(got, samples))
		atMost(t, name+": change of the soft bits", worstGap(got, want), 0.1)
	}
}

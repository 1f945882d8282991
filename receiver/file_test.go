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

// TestVersion1FilesOpen reads files that must stay as they are for good. Each
// learned from the link below, with the configuration of its name.
func TestVersion1FilesOpen(t *testing.T) {
	samples := fixture.Float32s(must(os.ReadFile("testdata/v1/rx.cf32")))
	sent := fixture.Symbols(must(os.ReadFile("testdata/v1/tx.u8")))
	for name, c := range configs() {
		wantSoft := fixture.Float32s(must(os.ReadFile("testdata/v1/" + name + ".llr.f32")))
		for _, kind := range []string{".model.mrx", ".state.mrx"} {
			r, err := receiver.Load(must(os.ReadFile("testdata/v1/" + name + kind)))
			check(t, err)
			if got := r.Config(); got.Learner != c.Learner || got.Before != c.Before || got.Real != c.Real || got.Codebook.Name() != "qam16" {
				t.Errorf("%s%s has settings %+v", name, kind, got)
			}
			if !slices.EqualFunc(soft(r, samples)[:len(wantSoft)], wantSoft, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-3 }) {
				t.Errorf("%s%s gives other soft bits", name, kind)
			}
			truth := sent[c.Before : len(sent)-c.After]
			check(t, r.Observe(samples, truth))
			atMost(t, name+kind+" after more pilots", errorRate(r, samples, truth), 0.1)
		}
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

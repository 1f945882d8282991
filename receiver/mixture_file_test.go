package receiver_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

func formatOf(file []byte) int { return int(binary.LittleEndian.Uint16(file[8:])) }

func worstGap(a, b []float32) (worst float64) {
	for i := range a {
		worst = max(worst, math.Abs(float64(a[i]-b[i])))
	}
	return worst
}

// posterior is the soft bits as Mixture's comment defines them.
func posterior(model *receiver.Model, m *receiver.Mixture, samples []float32, bits int) (llr []float32) {
	dim := model.Dim
	for y := range slices.Chunk(samples, dim) {
		sums := make([][2]float64, bits)
		for j, prior := range m.Priors {
			p := math.Exp(m.LogFloor)
			for k, share := range m.Shares {
				precision := m.Precisions[k*dim*dim:]
				if k == 0 && m.PerSymbol != nil {
					precision = m.PerSymbol[j*dim*dim:]
				}
				a := float64(y[0]) - model.Means[j*dim] - m.Offsets[k*dim]
				square, determinant := precision[0]*a*a, precision[0]/(2*math.Pi)
				if dim == 2 {
					b := float64(y[1]) - model.Means[2*j+1] - m.Offsets[2*k+1]
					square += 2*precision[1]*a*b + precision[3]*b*b
					determinant = (precision[0]*precision[3] - precision[1]*precision[1]) / (4 * math.Pi * math.Pi)
				}
				p += share * math.Sqrt(determinant) * math.Exp(-square/2)
			}
			for bit := range sums {
				sums[bit][j>>(bits-1-bit)&1] += prior * p
			}
		}
		for _, sum := range sums {
			llr = append(llr, float32(max(-m.SoftClip, min(m.SoftClip, math.Log(sum[1]/sum[0])))))
		}
	}
	return llr
}

// TestAMixtureIsTheSameEverywhere has a receiver whose gain has turned, in a converter's units.
func TestAMixtureIsTheSameEverywhere(t *testing.T) {
	links := mixedLinks()
	if testing.Short() {
		links = links[4:9]
	}
	for _, link := range links {
		samples, sent := draw(link.Link, 1, link.Pilots+300)
		if link.Dim == 2 {
			samples = transform(samples, func(_ int, z complex128) complex128 { return z*(300+400i) + 70 })
		}
		r, data := newFor(link.Link), samples[link.Pilots*link.Dim:]
		check(t, r.Train(samples[:link.Pilots*link.Dim], sent[:link.Pilots]))
		if link.Dim == 2 {
			data = transform(data, func(_ int, z complex128) complex128 { return (z-70)*(0.6+0.8i) + 70 })
			check(t, r.Align(data, sent[link.Pilots:]))
		}
		mixture, want := r.NewMixture(), soft(r, data)
		if mixture == nil {
			continue // a draw that shows too little; TestTrainFindsTheNoisesForm bounds those
		}
		atMost(t, link.Name+": gap from the definition", worstGap(want, posterior(r.NewModel(), mixture, data, len(want)/300)), 0.08)

		file := must(r.AppendModel(nil))
		loaded := must(receiver.Load(file))
		atMost(t, link.Name+": gap from the saved model", worstGap(want, soft(loaded, data)), 0.01)
		if formatOf(file) != 2 || loaded.Choice() != r.Choice() || len(saved(r)) > r.MaxSavedSize() {
			t.Errorf("%s: format %d, and %+v opens as %+v", link.Name, formatOf(file), r.Choice(), loaded.Choice())
		}

		d, got, hard := must(receiver.NewDecoder(r.NewModel())), make([]float32, len(want)), make([]uint16, 300)
		must(d.Soft(got, data))
		nearest := slices.Clone(got)
		check(t, r.FillDecoder(d))
		must(d.Soft(got, data))
		if must(d.Decode(hard, data)); !slices.Equal(got, want) || !slices.Equal(hard, decode(r, data)) || slices.Equal(nearest, want) {
			t.Errorf("%s: a filled decoder differs from the receiver, or the model's does not", link.Name)
		}
		plain := withComponents(link.Link, 1)
		check(t, errors.Join(plain.Train(samples[:link.Pilots*link.Dim], sent[:link.Pilots]), plain.FillDecoder(d)))
		if must(d.Soft(got, data)); !slices.Equal(got, soft(plain, data)) {
			t.Errorf("%s: a decoder keeps a mixture that its receiver does not have", link.Name)
		}
	}
}

func TestOneComponentIsTheNearestNeighbourRule(t *testing.T) {
	link := fixture.NamedLink("qpsk-neighbour")
	pilots, sent := draw(link, 1, link.Pilots)
	for how, learn := range trainOrObserve {
		for _, components := range []int{1, 3} {
			r := withComponents(link, components)
			check(t, learn(r, pilots, sent))
			file, choice := must(r.AppendModel(nil)), r.Choice()
			if choice.Components > components || must(receiver.Load(file)).Config().Components != components {
				t.Errorf("%s with %d components: %+v", how, components, choice)
			}
			if components == 1 && (formatOf(file) != 1 || r.NewMixture() != nil || choice.Noise != "single") {
				t.Errorf("%s: format %d, and %+v", how, formatOf(file), choice)
			}
		}
	}
	c := configFor(link)
	for components, want := range map[int]error{-1: receiver.ErrSetting, receiver.MaxComponents + 1: receiver.ErrLimit} {
		c.Components = components
		if _, err := receiver.New(c); !errors.Is(err, want) {
			t.Errorf("%d components: got %v", components, err)
		}
	}
}

func TestImpossibleMixturesAreRefused(t *testing.T) {
	file := must(trained(t, fixture.NamedLink("co-channel"), 1).AppendModel(nil))
	fields, _, err := msgp.ReadMapStrIntfBytes(file[headerSize:], nil)
	check(t, err)
	with := func(key string, value any) []byte {
		mixture := maps.Clone(fields["mixture"].(map[string]any))
		mixture[key] = value
		return withField(t, file, "mixture", mixture)
	}
	must(receiver.Load(with("shaping", 1.0)))
	twice := func(values ...float64) []float64 { return slices.Repeat(values, 2) }
	for _, c := range []struct {
		key   string
		value any
	}{
		{"form", "single"}, {"form", "other"}, {"form", "gaussian"}, {"form", "scales"}, {"form", "ring"},
		{"shares", []float64{}}, {"shares", []float64{1}}, {"shares", twice(0.7)}, {"shares", []float64{1.5, -0.5}}, {"shares", twice(math.NaN())},
		{"offsets", twice(1)}, {"offsets", twice(math.Inf(1), 0)}, {"offsets", twice(1e300, 0)}, {"offsets", twice(1e30, 0)},
		{"covariances", twice(0, 0, 0, 0)}, {"covariances", twice(1, 2, 2, 1)}, {"covariances", twice(1, 0.5, 0, 1)}, {"covariances", twice(1, 1, 1, 1)},
		{"covariances", twice(1e-60, 0, 0, 1e-60)}, {"covariances", twice(1e70, 0, 0, 1e70)}, {"covariances", twice(math.NaN(), 0, 0, 1)},
		{"terms", []any{[]float64{math.NaN(), 0, 0}, []float64{0, 0, 0}}}, {"terms", []any{}},
		{"outliers", 0.0}, {"outliers", 1.0}, {"log_flat", math.NaN()}, {"shaping", -1.0}, {"shaping", 100.0},
		{"shares", msgp.Raw{0xdd, 0x7f, 0xff, 0xff, 0xff}},
	} {
		if _, err := receiver.Load(with(c.key, c.value)); !errors.Is(err, receiver.ErrCorrupt) {
			t.Errorf("%s = %v: got %v", c.key, c.value, err)
		}
	}
	for key, value := range map[string]any{"trained": false, "learner": "kernel"} {
		if _, err := receiver.Load(withField(t, file, key, value)); !errors.Is(err, receiver.ErrCorrupt) {
			t.Errorf("%s = %v: got %v", key, value, err)
		}
	}
}

// TestAMixtureResumesExactly saves at every few pilots, and so in the middle of contests.
func TestAMixtureResumesExactly(t *testing.T) {
	link := fixture.NamedLink("qpsk-neighbour")
	samples, sent := draw(link, 1, 40*100)
	whole, resumed := newFor(link), newFor(link)
	for at := 0; at < len(sent); at += 100 {
		f, frame := framing{length: 100, pilots: 21}, samples[2*at:][:200]
		resumed = must(receiver.Load(saved(resumed)))
		if !slices.Equal(f.run(t, whole, frame, sent[at:][:100]), f.run(t, resumed, frame, sent[at:][:100])) || !bytes.Equal(saved(whole), saved(resumed)) {
			t.Fatalf("they differ after %d symbols", at+100)
		}
	}
	if whole.NewMixture() == nil {
		t.Error("no mixture was learned")
	}
}

// TestVersion2FilesOpen reads files that must stay as they are for good.
func TestVersion2FilesOpen(t *testing.T) {
	samples := fixture.Float32s(must(os.ReadFile("testdata/v1/rx.cf32")))[:400]
	for _, form := range []string{"gaussian", "covariances", "neighbour", "codeword"} {
		r := must(receiver.Load(must(os.ReadFile("testdata/v2/" + form + ".model.mrx"))))
		if r.Choice().Noise != form {
			t.Errorf("%s opens as %+v", form, r.Choice())
		}
		atMost(t, form+": change of the soft bits", worstGap(soft(r, samples), fixture.Float32s(must(os.ReadFile("testdata/v2/"+form+".llr.f32")))), 0.1)
	}
}

func TestVersion2StatesGoOnTracking(t *testing.T) {
	samples := fixture.Float32s(must(os.ReadFile("testdata/v2/turning.cf32")))
	for _, name := range []string{"blind", "codebooks"} {
		r, llr := must(receiver.Load(must(os.ReadFile("testdata/v2/"+name+".state.mrx")))), make([]float32, 2*len(samples))
		if c := r.Config(); c.Blind != (name == "blind") || c.Blind != (c.Others[0] == nil) || !r.Health().Locked {
			t.Errorf("%s opens as %+v, with the health %+v", name, c, r.Health())
		}
		must(r.TrackSoft(llr, samples))
		atMost(t, name+": change of the soft bits", worstGap(llr, fixture.Float32s(must(os.ReadFile("testdata/v2/"+name+".state.llr.f32")))), 0.1)
	}
}

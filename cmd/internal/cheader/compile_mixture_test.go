//go:build integration

package cheader

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// A definition is receiver.Mixture's formula, in float64.
type definition struct {
	*receiver.Mixture
	model *receiver.Model
	terms [][]term // of each symbol
}

type term struct {
	peak              float64
	centre, precision []float64
}

func define(model *receiver.Model, m *receiver.Mixture) *definition {
	d, dim := &definition{m, model, make([][]term, len(m.Priors))}, model.Dim
	for j, prior := range m.Priors {
		for k, share := range m.Shares {
			precision := m.Precisions[k*dim*dim:][:dim*dim]
			if k == 0 && m.PerSymbol != nil {
				precision = m.PerSymbol[j*dim*dim:][:dim*dim]
			}
			logDet, _ := mat.LogDet(mat.NewDense(dim, dim, precision))
			peak := math.Log(prior*share) + (logDet-float64(dim)*math.Log(2*math.Pi))/2
			centre := floats.AddTo(make([]float64, dim), model.Means[j*dim:][:dim], m.Offsets[k*dim:][:dim])
			d.terms[j] = append(d.terms[j], term{peak, centre, precision})
		}
	}
	return d
}

// scores returns ln of each symbol's prior times its likelihood, the floor left out.
func (d *definition) scores(y []float32) []float64 {
	scores, logs := make([]float64, len(d.terms)), make([]float64, len(d.Shares))
	for j, terms := range d.terms {
		for k, term := range terms {
			logs[k] = term.peak
			for i, p := range term.precision {
				row, column := i/len(y), i%len(y)
				logs[k] -= p * (float64(y[row]) - term.centre[row]) * (float64(y[column]) - term.centre[column]) / 2
			}
		}
		scores[j] = floats.LogSumExp(logs)
	}
	return scores
}

func (d *definition) soft(scores []float64) (soft []float32) {
	if bits.OnesCount(uint(len(scores))) != 1 {
		return nil
	}
	for mask := len(scores) / 2; mask > 0; mask /= 2 {
		var sums [2]float64
		for j, score := range scores {
			sums[min(j&mask, 1)] += d.Priors[j] + math.Exp(score-d.LogFloor)
		}
		soft = append(soft, float32(max(-d.SoftClip, min(math.Log(sums[1]/sums[0]), d.SoftClip))))
	}
	return soft
}

func checkSoft(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d soft bits, want %d", len(got), len(want))
	}
	worst := 0.0
	for i := range want {
		miss := math.Abs(float64(got[i] - want[i]))
		if worst = max(worst, miss); !(miss <= tolerance) {
			t.Fatalf("soft bit %d is %v, want %v", i, got[i], want[i])
		}
	}
	t.Logf("soft bits are within %.2g", worst)
}

// checkTies fails if two decisions differ by more than so many nats, and float32's rounding.
func checkTies(t *testing.T, d *definition, samples []float32, got, want []uint16, tolerance float64) {
	t.Helper()
	for i := range want {
		if got[i] == want[i] {
			continue
		}
		scores := d.scores(samples[i*d.model.Dim:][:d.model.Dim])
		a, b := scores[got[i]], scores[want[i]]
		if !(math.Abs(a-b) <= tolerance+1e-6*math.Abs(b-d.LogFloor)) {
			t.Fatalf("decision %d is %d, which scores %v; want %d, which scores %v", i, got[i], a, want[i], b)
		}
	}
}

func TestExportFollowsTheMixturesDefinition(t *testing.T) {
	for name, b := range blends {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const symbols = 1000
			d, rng := define(b.model(), b.mixture()), rand.New(rand.NewPCG(3, 4))
			var samples, wantSoft []float32
			var want []uint16
			for range symbols {
				deviation := b.scale * math.Pow(10, 3*rng.Float64()-2) // from the peaks out to the floor
				for _, v := range d.terms[rng.IntN(b.symbols)][rng.IntN(b.components)].centre {
					samples = append(samples, float32(v+deviation*rng.NormFloat64()))
				}
				scores := d.scores(samples[len(samples)-b.dim:])
				want, wantSoft = append(want, uint16(floats.MaxIdx(scores))), append(wantSoft, d.soft(scores)...)
			}
			got, gotSoft := decodeInC(t, d.model, d.Mixture, samples, symbols)
			checkTies(t, d, samples, got, want, 1e-3)
			checkSoft(t, gotSoft, wantSoft, 1e-3)

			folder := export(t, d.model, d.Mixture)
			checkFreestanding(t, folder)
			checkCPlusPlus(t, folder)
		})
	}
}

func TestExportStaysFiniteOverAVeryLowFloor(t *testing.T) {
	b := blends["scales"]
	d := define(b.model(), b.mixture())
	var samples, want []float32
	for _, v := range d.model.Means {
		samples = append(samples, float32(v))
	}
	d.LogFloor = -500
	for y := range slices.Chunk(samples, b.dim) {
		want = append(want, d.soft(d.scores(y))...)
	}
	_, got := decodeInC(t, d.model, d.Mixture, samples, b.symbols)
	checkSoft(t, got, want, 1e-3)
}

// A scene is a link on which a receiver finds a mixture. Its samples arrive times a gain, plus an offset.
type scene struct {
	link         fixture.Link
	gain, offset float64
}

func scenes() map[string]scene {
	all := map[string]scene{}
	for _, name := range []string{"impulses", "class-a", "mixture", "qpsk-neighbour", "fm-carrier", "phase-noise", "optical", "shaped"} {
		all[name] = scene{fixture.NamedLink(name), 1, 0}
	}
	all["ADC counts"] = scene{fixture.NamedLink("phase-noise"), 1000, 30000}
	all["tiny"] = scene{fixture.NamedLink("qpsk-neighbour"), 1e-20, 0}
	all["huge"] = scene{fixture.NamedLink("impulses"), 1e20, 0}

	ring := fixture.NamedLink("fm-carrier")
	ring.Noise = func(rng *rand.Rand, dst []float64) {
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		dst[0], dst[1] = 0.8*cos+0.07*rng.NormFloat64(), 0.8*sin+0.07*rng.NormFloat64()
	}
	all["strong carrier"] = scene{ring, 1, 0}

	qpsk, triangle := fixture.QAM(4), []float64{1, 0, -0.5, 0.87, -0.5, -0.87}
	var antennas []float64
	for p := range slices.Chunk(qpsk, 2) {
		antennas = append(antennas, p[0], p[1], -0.5*p[1], 0.5*p[0])
	}
	impulses := fixture.Mixture(fixture.White(0.2), 0.1, fixture.White(2))
	lumps := fixture.Mixture(fixture.White(0.1).Shifted(0.9, 0.2), 0.3, fixture.Mixture(
		fixture.White(0.1).Shifted(-0.7, 1.1), 0.4, fixture.White(0.1).Shifted(-0.3, -1.4)))
	all["two antennas"] = scene{fixture.Link{Codebook: qpsk, CodeDim: 2, Means: antennas, Dim: 4, Noise: impulses}, 1, 0}
	all["not binary"] = scene{fixture.Link{Codebook: triangle, CodeDim: 2, Means: triangle, Dim: 2, Noise: lumps}, 1, 0}
	return all
}

func (s scene) draw(seed uint64, count int) (samples []float32, sent []uint16) {
	samples, sent = s.link.Draw(seed, count)
	for i, v := range samples {
		samples[i] = float32(s.gain*float64(v) + s.offset)
	}
	return samples, sent
}

func (s scene) trained(t *testing.T) *receiver.Receiver {
	t.Helper()
	r := must(receiver.New(receiver.Config{Codebook: must(codebook.New(s.link.Codebook, s.link.CodeDim)), Dim: s.link.Dim}))
	if err := r.Train(s.draw(1, 4000)); err != nil || r.NewMixture() == nil {
		t.Fatalf("no mixture: %v", err)
	}
	t.Logf("%s, of %d components", r.Choice().Noise, r.Choice().Components)
	return r
}

// checkAgainst compares the header with the receiver. Go's kernels round soft bits by up to
// 0.05, and may take a symbol that is 0.031 nats short of the best.
func checkAgainst(t *testing.T, r *receiver.Receiver, samples []float32) {
	t.Helper()
	d := define(r.NewModel(), r.NewMixture())
	count := len(samples) / d.model.Dim
	want, wantSoft := make([]uint16, count), make([]float32, count*r.Config().Codebook.Bits())
	if must(r.Decode(want, samples)); len(wantSoft) > 0 {
		must(r.Soft(wantSoft, samples))
	}
	got, gotSoft := decodeInC(t, d.model, d.Mixture, samples, count)
	checkTies(t, d, samples, got, want, 0.035)
	checkSoft(t, gotSoft, wantSoft, 0.06)

	// Rounding excuses any decision on a huge sample, so the count has a limit too.
	if rate := fixture.ErrorRate(got, want); rate > 0.01 {
		t.Errorf("%v of the decisions differ", rate)
	}
}

func TestExportDecodesAMixtureAsTheReceiverDoes(t *testing.T) {
	for name, s := range scenes() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, dim, rng := s.trained(t), s.link.Dim, rand.New(rand.NewPCG(7, 8))
			samples, _ := s.draw(2, 3000)
			samples[100*dim], samples[201*dim-1] = float32(math.NaN()), float32(math.Inf(-1))
			for far := range slices.Chunk(samples[2000*dim:], dim) {
				size := s.gain * math.Pow(math.MaxFloat32/s.gain, rng.Float64())
				for i := range far {
					far[i] = float32(size * (2*rng.Float64() - 1))
				}
			}
			checkAgainst(t, r, samples)
		})
	}
}

// Tracking leaves a gain, a phase and a noise level that training did not find.
func TestExportDecodesAMixtureAfterTracking(t *testing.T) {
	for _, name := range []string{"qpsk-neighbour", "phase-noise"} {
		t.Run(name, func(t *testing.T) {
			s := scenes()[name]
			r := s.trained(t)
			s.link = s.link.Boost(-1)
			samples, sent := s.draw(2, 2000)
			for i := range sent {
				sin, cos := math.Sincos(2e-4 * float64(i))
				y := complex(samples[2*i], samples[2*i+1]) * complex(float32(cos), float32(sin))
				samples[2*i], samples[2*i+1] = real(y), imag(y)
			}
			if _, err := r.Track(sent, samples); err != nil || r.NewMixture() == nil {
				t.Fatalf("no mixture: %v", err)
			}
			checkAgainst(t, r, samples)
		})
	}
}

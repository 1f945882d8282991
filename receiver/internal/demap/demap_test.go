package demap

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var seed uint64 = 1

// A bench is a demapper whose metric is the precision of a link's Gaussian noise.
type bench struct {
	Demapper
	link  fixture.Link
	level float64
	block [link.Block]link.Sample
}

// newBench sends QAM to each antenna at another phase, in noise with the given axes.
func newBench(m, antennas int, major, minor float64) *bench {
	const angle = 0.6
	dim := 2 * antennas
	b := &bench{link: fixture.Link{Codebook: fixture.QAM(m), CodeDim: 2, Means: make([]float64, m*dim), Dim: dim, Noise: fixture.Ellipse(angle, major, minor)}}
	for i := range m * antennas {
		dense.Rotate(dense.Row(b.link.Means, i, 2), dense.Row(b.link.Codebook, i/antennas, 2), cmplx.Rect(1/math.Sqrt(float64(antennas)), float64(i%antennas)))
	}
	metric := make([]float64, dim*dim)
	for at := 0; at < dim; at += 2 {
		axis := make([]float64, dim)
		axis[at+1], axis[at] = math.Sincos(angle)
		dense.AddLower(metric, 1/(major*major), axis)
		dense.Rotate(axis, axis, 1i)
		dense.AddLower(metric, 1/(minor*minor), axis)
	}
	dense.Square(metric, dim).Mirror()
	new(store.Store).Build(func(st *store.Store) {
		b.Layout(st, link.NewGeometry(b.link.Codebook, 2, dim, 1, true), 0)
		for i := range b.block {
			b.block[i].Layout(st, dim)
		}
	})
	b.Set(Rule{Means: b.link.Means, Precision: metric, Metric: metric})
	b.SetInput(make([]float64, dim), 1)
	b.ForgetCalibration()
	b.level = 1 / b.Information()
	return b
}

func (b *bench) decide(samples []float32) []uint16 {
	decisions := make([]uint16, len(samples)/b.g.Dim)
	b.Tables(0).scan(decisions, samples, b.g.Dim)
	return decisions
}

func (b *bench) pilot(x *link.Sample, vector []float32, symbol uint16) *link.Sample {
	x.Label = int(symbol)
	x.Enter(vector[:b.g.Dim], make([]float64, b.g.Dim), 1)
	x.Compare(b.mean(x.Label), b.Metric)
	return x
}

// logLikelihood is that of a vector if the symbol arrives at the gain eᶻ.
func (b *bench) logLikelihood(vector []float32, symbol int, z complex128) float64 {
	residual := make([]float64, len(vector))
	dense.Rotate(residual, b.mean(symbol), -cmplx.Exp(z))
	for i, v := range vector {
		residual[i] += float64(v)
	}
	return -dense.Quadratic(b.Metric, residual) / 2
}

func (b *bench) likelihood(vector []float32, z complex128) (sum float64) {
	for j := range b.g.M {
		sum += math.Exp(b.logLikelihood(vector, j, z))
	}
	return sum
}

func figures(r link.Reading) []float64 {
	a, p := r.Amplitude, r.Phase
	return []float64{
		r.Count, r.Symbols, a.Sum, a.Information, a.Square, a.Doubt, p.Sum, p.Information, p.Square, p.Doubt,
		r.Tilt, r.Noise, r.Exposure, r.Outliers, r.Excess, r.Error,
	}
}

func TestThePlanarReadingIsThePlainOne(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-9*max(1, math.Abs(b)) }
	for _, m := range []int{4, 16, 256} {
		for _, axes := range [][2]float64{{0.005, 0.003}, {0.03, 0.02}, {0.1, 0.05}, {0.4, 0.2}, {3, 0.003}} {
			b := newBench(m, 1, axes[0], axes[1])
			b.link.Noise = fixture.Mixture(fixture.Mixture(b.link.Noise, 0.2, b.link.Noise.Scaled(4)), 0.05, fixture.White(3))
			samples, _ := b.link.Draw(seed, 1000)
			samples[20], samples[41], samples[60] = float32(math.NaN()), 1e30, float32(math.Inf(-1))
			for i, decision := range b.decide(samples) {
				var got, want link.Reading
				b.ReadDecisions(&got, samples[2*i:], []uint16{decision}, b.level)
				b.readPlain(&want, samples[2*i:], []uint16{decision}, b.level)
				if !slices.EqualFunc(figures(got), figures(want), near) || (got.Count == 0) != (i == 10 || i == 20 || i == 30) {
					t.Fatalf("%d-QAM at %g, sample %d:\n got %+v\nwant %+v", m, axes, i, got, want)
				}
				fast, plain := *b.Weigh(samples[2*i:][:2], decision, b.level), b.weigh(samples[2*i:][:2], decision, b.level)
				if !slices.Equal(fast.Symbols[:fast.Len], plain.Symbols[:plain.Len]) || !slices.EqualFunc(fast.Chances[:fast.Len], plain.Chances[:plain.Len], near) {
					t.Fatalf("%d-QAM at %g, sample %d:\n got %+v\nwant %+v", m, axes, i, fast, plain)
				}
			}
		}
	}
}

func TestAGlanceIsAReadingWhereDecisionsAreSure(t *testing.T) {
	b := newBench(16, 1, 0.01, 0.008)
	samples, _ := b.link.Draw(seed, 1000)
	var r link.Reading
	var g link.Glance
	b.ReadDecisions(&r, samples, b.decide(samples), 4*b.level) // at which none is an outlier
	b.Glance(new(link.Power), &g, samples, b.decide(samples), 4*b.level)
	if got, want := []float64{g.Count, g.Amplitude, g.Phase, g.Tilt}, []float64{r.Count, r.Amplitude.Sum, r.Phase.Sum, r.Tilt}; !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
		t.Errorf("got %g, want %g", got, want)
	}
	samples[0] = 100
	g = link.Glance{}
	if b.Glance(new(link.Power), &g, samples, b.decide(samples), b.level); !(g.Surprise(b.level) < 40) {
		t.Errorf("one impulse makes a surprise of %g", g.Surprise(b.level))
	}
}

func TestThePosteriorIsTheSoftmax(t *testing.T) {
	for antennas := 1; antennas <= 2; antennas++ {
		b := newBench(16, antennas, 0.2, 0.15)
		samples, _ := b.link.Draw(seed, 500)
		for i, decision := range b.decide(samples) {
			vector, got := samples[i*b.g.Dim:][:b.g.Dim], make([]float64, b.g.M)
			p := b.Weigh(vector, decision, b.level)
			for k, j := range p.Symbols[:p.Len] {
				got[j] = p.Chances[k]
			}
			for j, chance := range got { // up to three codewords may just be ignored
				want := math.Exp(b.logLikelihood(vector, j, 0)) / b.likelihood(vector, 0)
				if !(math.Abs(chance-want) < 3*math.Exp(-unlikely)+0.002) {
					t.Fatalf("%.2f is symbol %d with the chance %.4f, want %.4f", vector, j, chance, want)
				}
			}
		}
	}
}

func TestOddsIsTheExponential(t *testing.T) {
	for x := 0.0; x <= unlikely; x += 1.0 / 64 {
		if math.Abs(odds(x)-math.Exp(-x)) > 0.001 {
			t.Fatalf("odds(%g) = %g, want %g", x, odds(x), math.Exp(-x))
		}
	}
}

func TestScoresAreDerivativesOfTheLogLikelihood(t *testing.T) {
	const n, h = 500, 1e-5
	for antennas := 1; antennas <= 2; antennas++ {
		b := newBench(16, antennas, 0.2, 0.12)
		samples, sent := b.link.Draw(seed, n)
		decisions := b.decide(samples)
		for name, c := range map[string]struct {
			read      func(r *link.Reading, vector []float32, i int)
			log       func(vector []float32, i int, z complex128) float64
			tolerance float64 // over a score's deviation
		}{
			"pilots": {
				func(r *link.Reading, v []float32, i int) {
					b.ReadPilot(r, b.pilot(&b.block[0], v, sent[i]), 100*b.level)
				},
				func(v []float32, i int, z complex128) float64 { return b.logLikelihood(v, int(sent[i]), z) }, 1e-6,
			},
			"decisions": {
				func(r *link.Reading, v []float32, i int) { b.ReadDecisions(r, v, decisions[i:i+1], b.level) },
				func(v []float32, _ int, z complex128) float64 { return math.Log(b.likelihood(v, z)) }, 0.03,
			},
		} {
			square := 0.0
			for i := range n {
				var r link.Reading
				vector := samples[i*b.g.Dim:][:b.g.Dim]
				if c.read(&r, vector, i); r.Outliers > 0 {
					continue
				}
				for z, score := range map[complex128]float64{h: r.Amplitude.Sum, h * 1i: r.Phase.Sum} {
					miss := score/b.level - (c.log(vector, i, z)-c.log(vector, i, -z))/(2*h)
					square += miss * miss * b.level / (2 * n)
				}
			}
			if !(math.Sqrt(square) < c.tolerance) {
				t.Errorf("%s on %d antennas: the scores are off by %.2g deviations", name, antennas, math.Sqrt(square))
			}
		}
	}
}

// If the noise turns with the signal, a change of phase turns the whole vector back.
func TestTheTiltCompletesThePhaseScore(t *testing.T) {
	const h = 1e-5
	b := newBench(4, 1, 0.1, 0.02)
	samples, sent := b.link.Draw(seed, 1)
	var r link.Reading
	x := b.pilot(&b.block[0], samples, sent[0])
	b.ReadPilot(&r, x, 100*b.level)
	log := func(angle float64) float64 {
		dense.Rotate(x.Residual, x.Y, cmplx.Rect(1, -angle))
		linalg.AddScaled(x.Residual, -1, x.Mean)
		return -dense.Quadratic(b.Metric, x.Residual) / 2
	}
	if got, want := (r.Phase.Sum+r.Tilt)/b.level, (log(h)-log(-h))/(2*h); !(math.Abs(got-want) < 1e-4) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestAReadingShowsTheLevelAndTheMER(t *testing.T) {
	const n, sigma = 4000, 0.05
	for antennas := 1; antennas <= 3; antennas++ {
		b := newBench(16, antennas, sigma, sigma)
		samples, sent := b.link.Draw(seed, n)
		var pilots, decisions, silence link.Reading
		b.ReadDecisions(&decisions, samples, b.decide(samples), b.level)
		for i, symbol := range sent {
			x := b.pilot(&b.block[0], samples[i*b.g.Dim:], symbol)
			b.ReadPilot(&pilots, x, b.level)
			x.Label = b.g.SilentLabel()
			b.ReadPilot(&silence, x, b.level)
		}
		for name, r := range map[string]link.Reading{"pilots": pilots, "decisions": decisions, "silence": silence} {
			if level, power := r.Level()/(sigma*sigma), r.Error/(2*n*sigma*sigma); !(math.Abs(level-1) < 0.1 && math.Abs(power-1) < 0.1) {
				t.Errorf("%s on %d antennas: %.2f times the level, and %.2f times the error power", name, antennas, level, power)
			}
		}
	}
}

func (b *bench) mark(samples []float32, sent []uint16) (errors, pilots float64) {
	for i, symbol := range sent {
		if b.pilot(&b.block[i%link.Block], samples[i*b.g.Dim:], symbol); i%link.Block == link.Block-1 {
			marks := b.Mark(b.block[:], b.level, b.level)
			wrong, count := marks.Errors, marks.Pilots
			errors, pilots = errors+wrong, pilots+count
		}
	}
	return errors, pilots
}

func TestFewGaussianPilotsRarelyMoveTheScale(t *testing.T) {
	const runs = 100
	b, moved := newBench(16, 1, 0.15, 0.15), 0
	want, _ := b.SoftScale(b.level)
	for run := range uint64(runs) {
		b.mark(b.link.Draw(seed*runs+run, 256))
		b.Calibrate(false, 0)
		if scale, _ := b.SoftScale(b.level); scale != want {
			moved++
		}
	}
	if moved > runs*3/10 {
		t.Errorf("the scale moved in %d runs of %d", moved, runs)
	}
}

func TestCalibrationFitsTheScaleAndTheClip(t *testing.T) {
	const n, sigma = 8000, 0.15
	impulses := fixture.Mixture(fixture.White(sigma/3), 0.05, fixture.White(2))
	for name, c := range map[string]struct {
		noise       fixture.Noise
		assumed     float64 // deviation
		heavyTails  bool
		scale, clip [2]float64 // the former over that for the assumed noise
	}{
		"Gaussian":         {fixture.White(sigma), sigma, false, [2]float64{0.999, 1.001}, [2]float64{6, 30}},
		"noisier":          {fixture.White(1.5 * sigma), sigma, false, [2]float64{0.35, 0.75}, [2]float64{4, 30}},
		"quieter":          {fixture.White(sigma), 1.5 * sigma, false, [2]float64{1.3, 2.9}, [2]float64{4, 30}},
		"clean":            {fixture.White(sigma / 3), sigma / 3, false, [2]float64{0.999, 1.001}, [2]float64{12, 30}},
		"impulses":         {impulses, sigma / 3, true, [2]float64{0, 1.001}, [2]float64{3, 5}}, // ln 39 is 3.7
		"impulses to come": {fixture.White(sigma / 3), sigma / 3, true, [2]float64{0.999, 1.001}, [2]float64{6, 12}},
	} {
		b := newBench(16, 1, c.assumed, c.assumed)
		b.link.Noise = c.noise
		samples, sent := b.link.Draw(seed, n)
		errors, pilots := b.mark(samples, sent)
		if want := fixture.ErrorRate(b.decide(samples), sent); errors/pilots != want {
			t.Errorf("%s: %g errors in %g pilots, want the rate %g", name, errors, pilots, want)
		}
		before, _ := b.SoftScale(b.level)
		b.Calibrate(c.heavyTails, 1)
		scale, clip := b.SoftScale(b.level)
		if scale /= before; !(scale > c.scale[0] && scale < c.scale[1] && clip > c.clip[0] && clip < c.clip[1]) {
			t.Errorf("%s: the scale is %.2f and the clip %.1f, want %g and %g", name, scale, clip, c.scale, c.clip)
		}
	}
}

// Gray-coded QPSK in white noise has the exact LLR √2·y/σ² in each real.
func TestSoftBitsAreLogLikelihoodRatios(t *testing.T) {
	const sigma = 0.5
	rng, b := rand.New(rand.NewPCG(seed, 0)), newBench(4, 1, 0.1, 0.1)
	vector, soft := []float32{rng.Float32(), -rng.Float32()}, make([]float32, 2)
	scale, clip := b.SoftScale(sigma * sigma)
	b.Tables(0).Soft(soft, vector, 2, float32(scale), float32(clip))
	for k, y := range vector {
		if want := math.Sqrt2 * float64(y) / (sigma * sigma); !(math.Abs(float64(soft[k])-want) < 1e-4) {
			t.Errorf("%g gives the soft bit %g, want %g", y, soft[k], want)
		}
	}
	if scale, clip = b.SoftScale(b.AdoptSoft(3, 7)); math.Abs(scale-3) > 1e-12 || clip != 7 {
		t.Errorf("adopted a scale of 3 and a clip of 7 as %g and %g", scale, clip)
	}
}

package paper

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
)

// windowed is 16-QAM on the first of three taps, under interference from two more
// symbols on all of them.
func windowed() fixture.Link {
	link := fixture.Link{Name: "windowed", Codebook: fixture.QAM(16), CodeDim: 2, Dim: 6}
	for x := range slices.Chunk(link.Codebook, 2) {
		link.Means = append(link.Means, x[0], x[1], 0.3*x[1], -0.3*x[0], 0, 0)
	}
	link.Noise = func(rng *rand.Rand, z []float64) {
		fixture.White(0.11)(rng, z)
		i, q := rng.NormFloat64(), rng.NormFloat64()
		linalg.AddScaled(z, 0.7, []float64{0.4 * i, 0.4 * q, i, q, i, q})
	}
	return link
}

func TestDefaultsAgainstTheTextbook(t *testing.T) {
	// Online, the kernel learner sees each pilot once, where Train replays them.
	const n, singlePassCost = 1000, 1.2
	for _, c := range []struct {
		config   Config
		link     fixture.Link
		receiver string
		ratio    float64
	}{
		{Config{Kind: Additive}, fixture.NamedLink("coloured"), "covariance", 1.25},
		{Config{Kind: Additive}, fixture.NamedLink("adc-counts"), "covariance", 1.25},
		{Config{Kind: Additive}, fixture.NamedLink("bounded"), "covariance", 0.6},
		{Config{Kind: Nonlinear}, fixture.NamedLink("white"), "slicer", 1.25},
		{Config{Kind: Nonlinear}, fixture.NamedLink("bounded"), "slicer", 1.25},
		{Config{Kind: Nonlinear, Margin: MarginConfig{Degree: 3, Steps: 300}}, fixture.NamedLink("amplifier-64"), "slicer", 0.2},
		{Config{Kind: General}, fixture.NamedLink("co-channel"), "covariance", 1.25},
		{Config{Kind: General}, windowed(), "covariance", 1.25},
		{Config{Kind: Kernel}, fixture.NamedLink("coloured"), "covariance", 1.25},
		{Config{Kind: Kernel}, fixture.NamedLink("amplifier-256"), "covariance", 0.05},
		{Config{Kind: Kernel}, windowed(), "covariance", 1.25},
	} {
		t.Run([]string{"additive", "nonlinear", "general", "kernel"}[c.config.Kind-Additive]+"/"+c.link.Name, func(t *testing.T) {
			l, data, yardstick := must(New(on(c.link, c.config))), pilots(c.link, 1, n), textbook(c.link, c.receiver, n)
			observeAll(t, l, data)
			online := errorRate(decoder(t, l), c.link)
			noError(t, l.Train(data))
			batch := errorRate(decoder(t, l), c.link)
			t.Logf("online %g, batch %g, %s %g", online, batch, c.receiver, yardstick)
			if c.config.Kind == Kernel {
				online /= singlePassCost
			}
			if max(online, batch) > c.ratio*yardstick {
				t.Errorf("want at most %g times the yardstick", c.ratio)
			}
		})
	}
}

func TestDefaultsIgnoreScale(t *testing.T) {
	link := fixture.NamedLink("coloured")
	for _, name := range []string{"additive", "nonlinear", "general cubic", "kernel"} {
		var rates []float64
		for _, scale := range [][2]float64{{1, 1}, {1e-4, 1e4}, {1e12, 1e-20}} {
			scaled := link
			scaled.Codebook = fixture.Scale(link.Codebook, scale[0])
			scaled.Means, scaled.Noise = fixture.Scale(link.Means, scale[1]), link.Noise.Shifted(30, -7).Scaled(scale[1])
			l := must(New(on(scaled, configs()[name])))
			noError(t, l.Train(pilots(scaled, 1, 500)))
			rates = append(rates, errorRate(decoder(t, l), scaled))
		}
		if slices.Max(rates) > 1.05*slices.Min(rates) || rates[0] > 0.06 {
			t.Errorf("%s: error rates %v", name, rates)
		}
	}
}

func TestNoiselessLink(t *testing.T) {
	link := fixture.NamedLink("white")
	for _, noise := range []fixture.Noise{fixture.White(0), fixture.Ellipse(0.4, 0.03, 0)} {
		link.Noise = noise
		for _, name := range []string{"additive", "nonlinear", "general cubic", "kernel"} {
			l := must(New(on(link, configs()[name])))
			noError(t, l.Train(pilots(link, 1, 100)))
			if rate := errorRate(decoder(t, l), link); rate != 0 {
				t.Errorf("%s: error rate %v", name, rate)
			}
		}
	}
}

func TestVeryNoisyLink(t *testing.T) {
	for _, link := range []fixture.Link{fixture.NamedLink("bounded"), fixture.NamedLink("white")} {
		link.Noise = fixture.White(3)
		for _, kind := range []Kind{Additive, Nonlinear, General, Kernel} {
			l := must(New(on(link, Config{Kind: kind})))
			noError(t, l.Train(pilots(link, 1, 1000)))
			if rate, yardstick := errorRate(decoder(t, l), link), textbook(link, "slicer", 1000); rate > 1.1*yardstick {
				t.Errorf("%s, kind %d: error rate %v, against %v", link.Name, kind, rate, yardstick)
			}
		}
	}
}

func TestAdditiveLearnsFromNoiseAlone(t *testing.T) {
	link := fixture.NamedLink("coloured")
	silent := link
	silent.Means = make([]float64, len(link.Means))
	noise := pilots(silent, 1, 1000)
	noise.Sent = nil
	l := must(New(on(link, Config{Kind: Additive})))
	for _, learn := range []func(){func() { observeAll(t, l, noise) }, func() { noError(t, l.Train(noise)) }} {
		learn()
		r := decoder(t, l)
		if rate, yardstick := errorRate(r, link), textbook(link, "covariance", 1000); rate > 1.25*yardstick {
			t.Errorf("error rate %v, against %v", rate, yardstick)
		}
		for i, v := range link.Codebook {
			if math.Abs(r.Means[i]-v) > 1e-8 {
				t.Fatalf("means %v are not the codebook", r.Means)
			}
		}
	}
}

func TestGivenLambdaIsAlgorithm1(t *testing.T) {
	link := fixture.NamedLink("coloured")
	data, x := pilots(link, 1, 200), linalg.Matrix{Rows: 16, Cols: 2, Data: link.Codebook}
	l := must(New(on(link, Config{Kind: General, Seed: 7, Margin: MarginConfig{
		Lambda: 0.02, LambdaK: 0.01, SharedStep: true, Frobenius: true, Steps: 300, Batch: 5, TrainSNR: 0.8, LastIterate: true, Degree: 2,
	}})))
	want := must(pegasos.New(pegasos.Config{
		Model: pegasos.General, Codebook: must(pegasos.Monomials(x, 2)), Dim: 2, Seed: 7,
		Lambda: 0.02, LambdaH: 0.02, LambdaK: 0.01, SharedStep: true, Frobenius: true, Batch: 5, TrainSNR: 0.8,
	}))
	noError(t, l.Train(data))
	noError(t, want.Train(data, nil, 300))
	noError(t, l.Observe(data.Received.Row(0), 3))
	noError(t, want.Observe(data.Received.Row(0), 3))
	got, means, precision := decoder(t, l), make([]float64, 32), make([]float64, 4)
	noError(t, want.Decoder(means, precision))
	if !slices.Equal(got.Means, means) || !slices.Equal(got.Precision, precision) {
		t.Error("the decoder is not that of package pegasos")
	}
}

// At this λ and the link's own SNR, the regulariser keeps S too near white.
func TestCrossValidationFindsABetterTrainSNR(t *testing.T) {
	link := fixture.NamedLink("co-channel")
	rate := func(auto bool) (float64, float64) {
		l := must(New(on(link, Config{Kind: Additive, Margin: MarginConfig{Lambda: 1e-2, Steps: 300, AutoTrainSNR: auto}})))
		noError(t, l.Train(pilots(link, 1, 600)))
		return errorRate(decoder(t, l), link), l.TrainSNR()
	}
	fixed, _ := rate(false)
	chosen, gamma := rate(true)
	t.Logf("Γ = %.2f errs at %v, and Γ = 1 at %v", gamma, chosen, fixed)
	if chosen > 0.8*fixed {
		t.Error("cross-validation gained too little")
	}
}

func TestFoldsAreDisjointAndHoldEveryCodeword(t *testing.T) {
	for _, n := range []int{900, 5 * maxHeldOutSpan} {
		data := &pegasos.Samples{Received: linalg.NewMatrix(n, 1), Sent: make([]int, n)}
		for i := range n {
			data.Received.Data[i], data.Sent[i] = float64(i), i%6
		}
		m, y, uses := margin{config: MarginConfig{Lambda: 1}}, make([]float64, 1), make([]int, n)
		for index := range folds {
			var seen uint
			eachSample(m.view(index, data, 1<<index), y, func(sent int) {
				uses[int(y[0])]++
				seen |= 1 << sent
			})
			if seen != 1<<6-1 {
				t.Errorf("%d samples: fold %d has only the codewords %b", n, index, seen)
			}
		}
		if slices.Min(uses) != 1 || slices.Max(uses) != 1 {
			t.Errorf("%d samples: each is used %d to %d times", n, slices.Min(uses), slices.Max(uses))
		}
	}
}

package paper

import (
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noError(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

// configs are each learner by default, and with the papers' settings.
func configs() map[string]Config {
	return map[string]Config{
		"additive":        {Kind: Additive, Margin: MarginConfig{Steps: 200}},
		"additive auto Γ": {Kind: Additive, Margin: MarginConfig{Steps: 60, AutoTrainSNR: true}},
		"nonlinear":       {Kind: Nonlinear, Margin: MarginConfig{Steps: 200}},
		"general cubic":   {Kind: General, Margin: MarginConfig{Steps: 60, Degree: 3}},
		"kernel":          {Kind: Kernel},
		"exact additive":  {Kind: Additive, Margin: MarginConfig{Steps: 200, Lambda: 1e-3}},
		"exact nonlinear": {Kind: Nonlinear, Margin: MarginConfig{Steps: 200, Lambda: 1e-2}},
		"exact general":   {Kind: General, Margin: MarginConfig{Steps: 200, Lambda: 1e-2}},
		"exact kernel":    {Kind: Kernel, Kernel: KernelConfig{TheoremSteps: true, Degree: 3, Sigma: 0.3, Passes: 2}},
	}
}

// eachLearner runs test on every config, for one link and its pilots.
func eachLearner(t *testing.T, test func(t *testing.T, c Config, data *pegasos.Samples)) {
	t.Helper()
	link := fixture.NamedLink("coloured")
	for name, c := range configs() {
		t.Run(name, func(t *testing.T) { test(t, on(link, c), pilots(link, 1, 200)) })
	}
}

func on(link fixture.Link, c Config) Config {
	c.Codebook, c.CodeDim, c.Dim = link.Codebook, link.CodeDim, link.Dim
	return c
}

func pilots(link fixture.Link, seed uint64, n int) *pegasos.Samples {
	samples, sent := link.Draw(seed, n)
	data := &pegasos.Samples{Received: linalg.NewMatrix(n, link.Dim), Sent: make([]int, n)}
	for i, v := range samples {
		data.Received.Data[i] = float64(v)
	}
	for i, symbol := range sent {
		data.Sent[i] = int(symbol)
	}
	return data
}

func observeAll(tb testing.TB, l *Learner, data *pegasos.Samples) {
	tb.Helper()
	y := make([]float64, l.dim)
	eachSample(data, y, func(sent int) { noError(tb, l.Observe(y, sent)) })
}

func decoder(tb testing.TB, l *Learner) baseline.Receiver {
	tb.Helper()
	r := baseline.Receiver{Means: make([]float64, l.codewords*l.dim), Precision: make([]float64, l.dim*l.dim), Dim: l.dim}
	if !l.Model(r.Means, r.Precision) {
		tb.Fatal("no model")
	}
	return r
}

func errorRate(r baseline.Receiver, link fixture.Link) float64 {
	samples, sent := link.Draw(99, 10_000)
	return fixture.ErrorRate(r.Decode(samples), sent)
}

// textbook returns the error rate of the slicer or the covariance receiver.
func textbook(link fixture.Link, name string, n int) float64 {
	samples, sent := link.Draw(1, n)
	for _, r := range must(baseline.Fit(link.Codebook, link.CodeDim, samples, link.Dim, sent)) {
		if r.Name == name {
			return errorRate(r, link)
		}
	}
	panic("no receiver " + name)
}

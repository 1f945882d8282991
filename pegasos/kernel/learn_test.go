package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/reference"
	"github.com/marginrx/marginrx/linalg"
)

func newReference(c Config, kappa2 float64) *reference.Kernel {
	c = must(c.Resolve())
	k := &reference.Kernel{Width: c.Width, Degree: c.Degree, Sigma: c.Sigma, Lambda: c.Lambda, Theta: c.Theta, C: c.Lambda + kappa2}
	if c.TheoremSteps {
		k.C = c.Lambda + 4*(kappa2+1)
	}
	return k
}

// With room for every point, the projection loses nothing, so both forms are exact.
func TestBothFormsFollowReference(t *testing.T) {
	for _, c := range []Config{
		{Width: 0.5, Sigma: 0.2},
		{Width: 0.7, Sigma: 0.5, Lambda: 0.05, TheoremSteps: true},
		{Width: 0.7, Sigma: math.Inf(1), Lambda: 0.3, Theta: 1},
		{Degree: 3, Lambda: 0.01, Theta: 0.7, TheoremSteps: true},
		{Degree: 2, Width: 2, Sigma: 0.1},
	} {
		c.Outputs = 2
		a := newAmplifier(16, impulsive())
		table := must(NewTable(a.points, c))
		regressor := must(NewRegressor(2, Budget{16, minNovelty}, c))
		want := newReference(c, math.Pow(1+1.8/(table.config.Width*table.config.Width), float64(c.Degree)))
		got := make([]float64, 2)
		for step := range 100 {
			symbol, y := a.draw()
			if step == 0 {
				symbol = 0 // a corner, from which the regressor knows κ
			}
			noError(t, table.Update(symbol, y))
			noError(t, regressor.Update(a.points.Row(symbol), y))
			want.Update(a.points.Row(symbol), y)

			what, probe := fmt.Sprintf("%+v step %d", c, step), step%16
			noError(t, table.Predict(got, probe))
			assertNear(t, "table "+what, got, want.Predict(a.points.Row(probe)), 1e-10)
			noError(t, regressor.Predict(got, []float64{0.1, -0.4}))
			assertNear(t, "regressor "+what, got, want.Predict([]float64{0.1, -0.4}), 1e-9)
		}
		assertNear(t, "norms", []float64{table.Norm(), regressor.Norm()}, []float64{want.Norm(), want.Norm()}, 1e-9)
	}
}

// Lemma 3.1 holds whatever the outputs. These push one way, so it is nearly met.
func TestNormBound(t *testing.T) {
	for _, c := range []Config{
		{Sigma: 0.3, Lambda: 0.1},
		{Sigma: 1, Lambda: 0.5, Theta: 0.2, TheoremSteps: true},
		{Sigma: 0.1, Lambda: 2, Degree: 2},
	} {
		a := newAmplifier(16, nil)
		table, regressor := must(NewTable(a.points, c)), must(NewRegressor(2, Budget{Centres: 3}, c))
		bound := math.Sqrt(table.kappa2) * c.Sigma / c.Lambda
		for step := range 2000 {
			symbol := 0
			if step < 1000 {
				symbol = step % 16
			}
			noError(t, table.Update(symbol, []float64{1e30}))
			noError(t, regressor.Update(a.points.Row(symbol), []float64{1e30}))
			if norm := max(table.Norm(), regressor.Norm()); !(norm <= bound*(1+1e-12)) {
				t.Fatalf("%+v: norm %g passes %g at step %d", c, norm, bound, step)
			}
		}
		if norm := min(table.Norm(), regressor.Norm()); norm < 0.99*bound {
			t.Errorf("%+v: norm %g never neared %g", c, norm, bound)
		}
	}
}

func TestConvergesToBatchMinimiser(t *testing.T) {
	const n = 60
	c := Config{Outputs: 2, Width: 0.7, Sigma: 0.5, Lambda: 0.05, Theta: 0.5, TheoremSteps: true}
	a := newAmplifier(16, impulsive())
	var symbols []int
	var inputs, outputs [][]float64
	for range n {
		symbol, y := a.draw()
		symbols, inputs, outputs = append(symbols, symbol), append(inputs, a.points.Row(symbol)), append(outputs, y)
	}
	batch, want := must(NewTable(a.points, c)), newReference(c, 1)
	noError(t, batch.Minimise(symbols, rowsOf(slices.Concat(outputs...), 2)))
	want.Minimise(inputs, outputs)
	for j := range a.points.Rows {
		assertNear(t, "minimiser", batch.State().Predictions.Row(j), want.Predict(a.points.Row(j)), 1e-9)
	}

	online := must(NewTable(a.points, c))
	last := must(online.Distance(batch))
	assertNear(t, "distance from zero", []float64{last}, []float64{want.Norm()}, 1e-9)
	for _, steps := range []int{10_000, 200_000} {
		for range steps {
			i := a.rng.IntN(n)
			noError(t, online.Update(symbols[i], outputs[i]))
		}
		distance := must(online.Distance(batch))
		if distance > last/2 {
			t.Errorf("distance went from %g to %g", last, distance)
		}
		last = distance
	}
	if last > 0.02*want.Norm() {
		t.Errorf("distance %g from a minimiser of norm %g", last, want.Norm())
	}
}

func TestBeatsSquaredLossUnderOutliers(t *testing.T) {
	misfits := func(noise fixture.Noise) (robust, squared float64) {
		a := newAmplifier(64, noise)
		c := Config{Outputs: 2, Width: 0.7, Sigma: 0.2, Average: true}
		first := must(NewTable(a.points, c))
		c.Sigma = math.Inf(1)
		second := must(NewTable(a.points, c))
		a.teach(t, 5000, first, second)
		return a.misfit(first), a.misfit(second)
	}
	robust, squared := misfits(impulsive())
	t.Logf("outliers: %.2g against %.2g", robust, squared)
	if robust > squared/20 {
		t.Errorf("with outliers the misfit is %g, against %g for squared loss", robust, squared)
	}
	if robust, squared = misfits(fixture.White(0.05)); robust > 1.5*squared {
		t.Errorf("without outliers the misfit is %g, against %g for squared loss", robust, squared)
	}
}

func TestUnsentPointLearnsFromNeighbours(t *testing.T) {
	const unsent = 27
	a := newAmplifier(64, fixture.White(0.02))
	table := must(NewTable(a.points, Config{Outputs: 2, Width: 0.7, Average: true}))
	for range 3000 {
		if symbol, y := a.draw(); symbol != unsent {
			noError(t, table.Update(symbol, y))
		}
	}
	assertNear(t, "unsent point", table.State().Predictions.Row(unsent), a.means.Row(unsent), 0.03)
}

func BenchmarkTableUpdate(b *testing.B) {
	for _, m := range []int{16, 64, 256} {
		b.Run(fmt.Sprintf("m=%d", m), func(b *testing.B) {
			table, y := must(NewTable(rowsOf(fixture.QAM(m), 2), Config{Outputs: 2, Average: true})), []float64{1, 0}
			for i := 0; b.Loop(); i++ {
				noError(b, table.Update(i%m, y))
			}
		})
	}
}

func BenchmarkRegressorUpdate(b *testing.B) {
	const n = 1000
	r, x := must(NewRegressor(6, Budget{}, Config{Outputs: 2, Average: true})), linalg.NewMatrix(n, 6)
	fixture.White(1)(newAmplifier(4, nil).rng, x.Data)
	for i := 0; b.Loop(); i++ {
		noError(b, r.Update(x.Row(i%n), x.Row(i % n)[:2]))
	}
}

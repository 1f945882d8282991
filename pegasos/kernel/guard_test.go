package kernel

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

func TestBadSettings(t *testing.T) {
	points, nan := rowsOf([]float64{0, 1}, 1), math.NaN()
	for _, c := range []Config{
		{Outputs: -1}, {Outputs: MaxDim + 1}, {Width: -1}, {Width: nan}, {Degree: -1}, {Degree: MaxDegree + 1},
		{Sigma: -1}, {Sigma: nan}, {Lambda: -1}, {Lambda: math.Inf(1)}, {Theta: 1.5}, {Theta: nan},
		{TheoremSteps: true}, {TheoremSteps: true, Lambda: 2},
	} {
		_, errTable := NewTable(points, c)
		_, errRegressor := NewRegressor(1, Budget{}, c)
		if !errors.Is(errTable, ErrSetting) || !errors.Is(errRegressor, ErrSetting) {
			t.Errorf("%+v: %v, %v", c, errTable, errRegressor)
		}
	}
	for _, bad := range []linalg.Matrix{{}, {Rows: 2, Cols: 2}, rowsOf([]float64{nan}, 1), rowsOf([]float64{1e60}, 1), linalg.NewMatrix(MaxPoints+1, 1)} {
		if _, err := NewTable(bad, Config{Degree: 2}); !errors.Is(err, ErrSetting) {
			t.Errorf("%d×%d points: %v", bad.Rows, bad.Cols, err)
		}
	}
	for _, b := range []Budget{{Centres: -1}, {Centres: MaxCentres + 1}, {Novelty: 1}, {Novelty: nan}} {
		if _, err := NewRegressor(1, b, Config{}); !errors.Is(err, ErrSetting) {
			t.Errorf("%+v: %v", b, err)
		}
	}
}

func TestBadCallsChangeNothing(t *testing.T) {
	table, r := trained(t)
	saved := func() []byte { return must(r.AppendBinary(must(table.MarshalBinary()))) }
	before, good, nan := saved(), []float64{0, 1}, []float64{0, math.NaN()}
	_, errDistance := table.Distance(must(NewTable(table.points, Config{})))
	for i, c := range []struct{ got, want error }{
		{table.Update(-1, good), ErrSymbol},
		{table.Update(4, good), ErrSymbol},
		{table.Update(0, good[:1]), ErrShape},
		{table.Update(0, nan), ErrNotFinite},
		{table.Update(0, []float64{1e200, 0}), ErrNotFinite},
		{table.Predict(nil, 0), ErrShape},
		{table.Predict(good, 4), ErrSymbol},
		{table.Minimise(nil, linalg.Matrix{}), ErrShape},
		{table.Minimise([]int{0}, rowsOf(nan, 2)), ErrNotFinite},
		{must(NewTable(table.points, Config{Outputs: 2})).Minimise([]int{0}, rowsOf(good, 2)), ErrSetting},
		{table.SetState(State{}), ErrShape},
		{table.SetSigma(0), ErrSetting},
		{errDistance, ErrShape},
		{r.Update(nan, good), ErrNotFinite},
		{r.Update(good, nan), ErrNotFinite},
		{r.Update([]float64{1e60, 0}, good), ErrNotFinite},
		{r.Update(nil, good), ErrShape},
		{r.Predict(nil, good), ErrShape},
		{r.Predict(good, nan), ErrNotFinite},
		{r.SetSigma(math.NaN()), ErrSetting},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("call %d: got %v, want %v", i, c.got, c.want)
		}
	}
	if !bytes.Equal(before, saved()) {
		t.Error("a refused call changed a learner")
	}
}

func TestResetIsAsNew(t *testing.T) {
	table, r := trained(t)
	want := must(r.AppendBinary(must(table.MarshalBinary())))
	table.Reset()
	r.Reset()
	teachBoth(t, table, r)
	if !bytes.Equal(want, must(r.AppendBinary(must(table.MarshalBinary())))) {
		t.Error("learning after Reset differs from learning after construction")
	}
}

func TestNoAllocation(t *testing.T) {
	table, r := trained(t)
	v, buffer, symbols := []float64{0.3, 0.1}, make([]byte, 0, 4096), []int{1}
	allocations := testing.AllocsPerRun(10, func() {
		r.Reset()
		noError(t, errors.Join(
			table.Update(1, v), table.Predict(v, 2), table.Minimise(symbols, rowsOf(v, 2)), table.SetState(table.State()),
			r.Update(v, v), r.Predict(v, v),
		))
		must(r.AppendBinary(must(table.AppendBinary(buffer))))
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

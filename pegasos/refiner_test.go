package pegasos

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture/reference"
	"github.com/marginrx/marginrx/linalg"
)

func randomPrecision(seed uint64, dim int) linalg.Matrix {
	precision, rows := linalg.NewMatrix(dim, dim), randomMatrix(seed, 3*dim, dim)
	for i := range rows.Rows {
		precision.AddLower(1, rows.Row(i))
	}
	precision.Mirror()
	return precision
}

func TestRefinerMatchesTheReferenceStepByStep(t *testing.T) {
	for dim, steps := range map[int]int{1: 200, 2: 4300, 3: 400, 6: 400} {
		r, twin, got := must(NewRefiner(dim)), reference.Refiner{}, linalg.NewMatrix(dim, dim)
		noise, differences, projections := randomMatrix(1, steps, dim), randomMatrix(2, steps, dim), 0
		for i := range steps {
			if i%150 == 0 {
				start := randomPrecision(uint64(i), dim)
				noError(t, r.SetStart(start))
				twin.SetStart(toRows(start))
			}
			linalg.Scale(noise.Row(i), []float64{1, 3, 30}[i%3]) // ordinary, hopeless and long samples
			if i < 100 {                                         // errors on one pair, which shrink the iterate until it leaves the cone
				copy(differences.Row(i), differences.Row(0))
				linalg.AddScaled(noise.Row(i), -2, differences.Row(i))
			}
			noError(t, errors.Join(r.Step(noise.Row(i), differences.Row(i)), r.Precision(got)))
			if twin.Step(noise.Row(i), differences.Row(i)) {
				projections++
			}
			assertClose(t, "precision", got, twin.Precision())
		}
		if projections == 0 {
			t.Errorf("dimension %d: no step left the cone, so the projection went untested", dim)
		}
	}
}

// The noise is bounded in I and Gaussian in Q, with a white covariance. The best
// boundary between ±(1, 1) listens to I alone.
func TestRefinerFindsWhatTheCovarianceHides(t *testing.T) {
	r, precision, rng := must(NewRefiner(2)), fromRows([][]float64{{3, 0}, {0, 3}}), rand.New(rand.NewPCG(1, 2))
	noError(t, r.SetStart(precision))
	for range 5000 {
		noError(t, r.Step([]float64{2*rng.Float64() - 1, rng.NormFloat64() / math.Sqrt(3)}, []float64{2, 2}))
	}
	noError(t, r.Precision(precision))
	normal := make([]float64, 2)
	if precision.MulVec(normal, []float64{1, 1}); !(normal[0] > 1.5*math.Abs(normal[1])) {
		t.Errorf("the boundary's normal is %v", normal)
	}
}

func TestRefinerResumesAndRefusesWithoutChange(t *testing.T) {
	const dim = 3
	r, resumed, samples := must(NewRefiner(dim)), must(NewRefiner(dim)), randomMatrix(1, 200, dim)
	noError(t, r.SetStart(randomPrecision(1, dim)))
	for i := range 100 {
		if i == 50 {
			copy(resumed.State(), r.State())
		}
		noError(t, errors.Join(r.Step(samples.Row(i), samples.Row(100+i)), resumed.Step(samples.Row(i), samples.Row(100+i))))
	}
	good := samples.Row(0)
	_, tooLong := NewRefiner(MaxDim + 1)
	for i, pair := range [][2]error{
		{r.Step(good[1:], good), ErrShape},
		{r.Step([]float64{0, math.NaN(), 0}, good), ErrNotFinite},
		{r.Step(good, []float64{1e200, 0, 0}), ErrNotFinite},
		{r.Step(good, make([]float64, dim)), ErrNotFinite},
		{r.SetStart(linalg.NewMatrix(dim, dim)), linalg.ErrNotPositive},
		{r.SetStart(linalg.Matrix{}), ErrShape},
		{r.Precision(linalg.Matrix{}), ErrShape},
		{tooLong, ErrSetting},
	} {
		if !errors.Is(pair[0], pair[1]) {
			t.Errorf("call %d: got %v, want %v", i, pair[0], pair[1])
		}
	}
	if !slices.Equal(r.State(), resumed.State()) {
		t.Error("the states differ")
	}
}

func TestRefinerAllocatesOnlyItsFootprint(t *testing.T) {
	for _, dim := range []int{2, 16} {
		const count = 100
		var before, after runtime.MemStats
		var r *Refiner
		runtime.ReadMemStats(&before)
		for range count {
			r = must(NewRefiner(dim))
		}
		runtime.ReadMemStats(&after)
		if got := float64(after.TotalAlloc-before.TotalAlloc) / count; math.Abs(got/float64(RefinerFootprint(dim))-1) > 0.15 {
			t.Errorf("dimension %d takes %v bytes, and its footprint is %d", dim, got, RefinerFootprint(dim))
		}
		start, samples, i := randomPrecision(1, dim), randomMatrix(1, count+2, dim), 0
		if n := testing.AllocsPerRun(count, func() {
			i++
			noError(t, errors.Join(r.SetStart(start), r.Step(samples.Row(i), samples.Row(i-1)), r.Precision(start)))
		}); n != 0 {
			t.Errorf("dimension %d: %v allocations", dim, n)
		}
	}
}

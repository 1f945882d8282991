package kernel

import (
	"math"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"gonum.org/v1/gonum/mat"
)

func readCapture(t *testing.T, file string) linalg.Matrix {
	t.Helper()
	var values []float64
	for _, v := range fixture.Float32s(fixture.Capture(t, "pa-gan-doherty", file)) {
		values = append(values, float64(v))
	}
	return rowsOf(values, 2)
}

// A five-tap linear filter models a measured GaN Doherty amplifier, and the
// regressor learns what that leaves from three neighbouring samples. Both see only
// the first 60,000 samples, the regressor once.
func TestMeasuredAmplifier(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	const training, reach = 60_000, 2
	in, out := readCapture(t, "in.cf32"), readCapture(t, "out.cf32")
	linalg.Scale(in.Data, 1/math.Sqrt(fixture.Energy(in.Data[:2*training], 2)))
	around := func(i, reach int) []float64 { return in.Data[2*(i-reach) : 2*(i+reach+1)] }

	taps := mat.NewDense(in.Rows-2*reach, 2*(2*reach+1), nil)
	for i := reach; i < in.Rows-reach; i++ {
		taps.SetRow(i-reach, around(i, reach))
	}
	wanted := mat.NewDense(in.Rows-2*reach, 2, out.Data[2*reach:len(out.Data)-2*reach])
	var filter, residual mat.Dense
	noError(t, filter.Solve(taps.Slice(0, training-reach, 0, taps.RawMatrix().Cols), wanted.Slice(0, training-reach, 0, 2)))
	residual.Mul(taps, &filter)
	residual.Sub(wanted, &residual)

	sigma := 2 * math.Sqrt(fixture.Energy(residual.RawMatrix().Data[:2*(training-reach)], 2))
	r := must(NewRegressor(6, Budget{Centres: 64}, Config{Outputs: 2, Width: 2, Sigma: sigma, Average: true}))
	for i := reach; i < training; i++ {
		noError(t, r.Update(around(i, 1), residual.RawRowView(i-reach)))
	}
	var signal, linear, left float64
	for i, guess := training, make([]float64, 2); i < in.Rows-reach; i++ {
		target := residual.RawRowView(i - reach)
		noError(t, r.Predict(guess, around(i, 1)))
		linalg.AddScaled(guess, -1, target)
		signal += linalg.Dot(out.Row(i), out.Row(i))
		linear += linalg.Dot(target, target)
		left += linalg.Dot(guess, guess)
	}
	decibels := 10 * math.Log10(left/signal)
	t.Logf("linear filter %.1f dB; with %d centres %.1f dB", 10*math.Log10(linear/signal), r.Centres(), decibels)
	if decibels > -30 {
		t.Errorf("error on the rest is %.1f dB, want −30 or lower", decibels)
	}
}

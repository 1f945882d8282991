package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func dense(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

func clone(m Matrix) Matrix { return Matrix{m.Rows, m.Cols, slices.Clone(m.Data)} }

func gaussian(rng *rand.Rand, rows, cols int, scale float64) Matrix {
	m := NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = scale * rng.NormFloat64()
	}
	return m
}

func symmetric(rng *rand.Rand, n int, scale float64) Matrix {
	m := gaussian(rng, n, n, scale)
	m.Mirror()
	return m
}

// spectra gives eigenvalue i of n for each kind of test matrix.
var spectra = map[string]func(i, n int) float64{
	"indefinite":   func(i, n int) float64 { return float64(i) - float64(n)/2 + 0.3 },
	"definite":     func(i, _ int) float64 { return float64(i + 1) },
	"negative":     func(i, _ int) float64 { return -float64(i + 1) },
	"one negative": func(i, _ int) float64 { return float64(i) - 0.01 },
	"repeated":     func(i, _ int) float64 { return float64(i%2*3 - 1) },
	"clustered":    func(i, _ int) float64 { return float64(i%2*3-1) + 1e-9*float64(i) },
	"equal":        func(_, _ int) float64 { return 2 },
	"singular":     func(i, _ int) float64 { return float64(i%3 - 1) },
	"rank one":     func(i, _ int) float64 { return float64(1 - min(i, 1)) },
	"zero":         func(_, _ int) float64 { return 0 },
	"spread":       func(i, n int) float64 { return math.Pow(-1, float64(i)) * math.Pow(1e24, float64(i)/float64(n)-0.5) },
	"huge":         func(i, _ int) float64 { return 1e200 * (float64(i) - 0.5) },
	"tiny":         func(i, _ int) float64 { return 1e-200 * (float64(i) - 0.5) },
}

// withSpectrum returns a matrix with those eigenvalues in a random basis.
func withSpectrum(n int, value func(i, n int) float64) Matrix {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(dense(gaussian(rand.New(rand.NewPCG(1, uint64(n))), n, n, 1)))
	qr.QTo(&q)
	a := NewMatrix(n, n)
	for i := range n {
		a.AddLower(value(i, n), q.RawRowView(i))
	}
	a.Mirror()
	return a
}

func gonumEigen(tb testing.TB, a Matrix) ([]float64, *mat.Dense) {
	tb.Helper()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(a.Rows, a.Data), true) {
		tb.Fatal("gonum did not converge")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	return eigen.Values(nil), &vectors
}

func gonumProject(tb testing.TB, a Matrix) Matrix {
	tb.Helper()
	values, vectors := gonumEigen(tb, a)
	for i, v := range values {
		values[i] = max(v, 0)
	}
	out := NewMatrix(a.Rows, a.Rows)
	dense(out).Product(vectors, mat.NewDiagDense(a.Rows, values), vectors.T())
	return out
}

func largest(x []float64) (size float64) {
	for _, v := range x {
		size = max(size, math.Abs(v))
	}
	return size
}

func assertNear(tb testing.TB, what string, got, want []float64, tolerance float64) {
	tb.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			tb.Fatalf("%s: entry %d is %g, want %g within %g", what, i, got[i], want[i], tolerance)
		}
	}
}

func soil(matrices ...Matrix) {
	for _, m := range matrices {
		for i := range m.Data {
			m.Data[i] = math.NaN()
		}
	}
}

func assertNoAllocation(t *testing.T, f func() error) {
	t.Helper()
	if n := testing.AllocsPerRun(10, func() { check(t, f()) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

package linalg

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestCholeskyMatchesGonum(t *testing.T) {
	for n := 1; n <= 32; n++ {
		a, l := withSpectrum(n, spectra["definite"]), NewMatrix(n, n)
		soil(l)
		check(t, Cholesky(l, a))
		var chol mat.Cholesky
		var want mat.TriDense
		if !chol.Factorize(mat.NewSymDense(n, a.Data)) {
			t.Fatal("gonum refused the matrix")
		}
		chol.LTo(&want)
		assertNear(t, "factor", l.Data, mat.DenseCopyOf(&want).RawMatrix().Data, 1e-13)

		x, unit := slices.Clone(a.Row(0)), make([]float64, n)
		unit[0] = 1
		check(t, CholeskySolve(l, x))
		assertNear(t, "solution", x, unit, 1e-13)

		check(t, Cholesky(a, a))
		assertNear(t, "in place", a.Data, l.Data, 0)
	}
}

func TestCholeskyRefusals(t *testing.T) {
	l := NewMatrix(2, 2)
	for _, a := range [][]float64{{1, 2, 2, 1}, {1, 1, 1, 1}, {0, 0, 0, 0}, {math.Inf(1), 0, 0, 1}, {1, 0, math.NaN(), 1}} {
		if err := Cholesky(l, Matrix{2, 2, a}); !errors.Is(err, ErrNotPositive) {
			t.Errorf("%v: %v", a, err)
		}
	}
	for _, err := range []error{Cholesky(l, NewMatrix(3, 3)), Cholesky(l, NewMatrix(2, 3)), CholeskySolve(l, nil)} {
		if !errors.Is(err, ErrShape) {
			t.Errorf("got %v, want ErrShape", err)
		}
	}
}

func TestCholeskyDoesNotAllocate(t *testing.T) {
	a, l, b := withSpectrum(5, spectra["definite"]), NewMatrix(5, 5), make([]float64, 5)
	assertNoAllocation(t, func() error { return errors.Join(Cholesky(l, a), CholeskySolve(l, b)) })
}

package linalg

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func assertDecomposes(t *testing.T, what string, e *Eigen, a Matrix) {
	t.Helper()
	check(t, e.Decompose(a))
	n := a.Rows
	want, _ := gonumEigen(t, a)
	tolerance := 1e-13 * largest(want)
	assertNear(t, what+" values", slices.Sorted(slices.Values(e.Values)), want, tolerance)

	got, identity, v := NewMatrix(n, n), NewMatrix(n, n), dense(e.Vectors)
	dense(got).Product(v.T(), mat.NewDiagDense(n, e.Values), v)
	assertNear(t, what+" product", got.Data, a.Data, tolerance)
	dense(got).Mul(v, v.T())
	identity.SetIdentity()
	assertNear(t, what+" basis", got.Data, identity.Data, 1e-13)
}

func TestEigenMatchesGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for n := 1; n <= 32; n++ {
		if testing.Short() && n > 8 && n != 17 {
			continue
		}
		e := must(NewEigen(n))
		for name, spectrum := range spectra {
			what, a := fmt.Sprint(name, " ", n), withSpectrum(n, spectrum)
			soil(e.Vectors, e.work, e.product)
			assertDecomposes(t, what+" dirty", e, a)
			assertDecomposes(t, what+" warm", e, a)
			check(t, e.Decompose(symmetric(rng, n, 1)))
			assertDecomposes(t, what+" misled", e, a)
		}
	}
}

func TestStartIsUsedOnlyIfItIsABasis(t *testing.T) {
	e, a := must(NewEigen(8)), withSpectrum(8, spectra["indefinite"])
	check(t, e.Decompose(a))
	copy(e.Vectors.Row(0), e.Vectors.Row(1)) // no longer a basis
	assertDecomposes(t, "dependent start", e, a)

	// A cold start would not keep an order imposed on the vectors.
	first, last := slices.Clone(e.Vectors.Row(0)), slices.Clone(e.Vectors.Row(7))
	copy(e.Vectors.Row(0), last)
	copy(e.Vectors.Row(7), first)
	check(t, e.Decompose(a))
	assertNear(t, "kept vector", e.Vectors.Row(0), last, 1e-13)
}

func TestWarmStartDoesNotDrift(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	e := must(NewEigen(4))
	for range 20000 {
		check(t, e.Decompose(symmetric(rng, 4, 1)))
	}
	assertDecomposes(t, "after a long run", e, symmetric(rng, 4, 1))
}

func TestEigenRefusals(t *testing.T) {
	for _, n := range []int{-1, 0, maxOrder + 1} {
		if _, err := NewEigen(n); !errors.Is(err, ErrShape) {
			t.Errorf("order %d: %v", n, err)
		}
	}
	e, top := must(NewEigen(2)), math.MaxFloat64
	for _, c := range []struct {
		a    Matrix
		want error
	}{
		{NewMatrix(3, 3), ErrShape},
		{Matrix{2, 2, nil}, ErrShape},
		{Matrix{2, 2, []float64{1, 0, math.NaN(), 1}}, ErrNotFinite},
		{Matrix{2, 2, []float64{top, top, top, top}}, ErrNotFinite},
	} {
		if err := e.Decompose(c.a); !errors.Is(err, c.want) {
			t.Errorf("%v: got %v, want %v", c.a, err, c.want)
		}
	}
}

func TestEigenDoesNotAllocate(t *testing.T) {
	e, a := must(NewEigen(5)), withSpectrum(5, spectra["indefinite"])
	assertNoAllocation(t, func() error { return e.Decompose(a) })
}

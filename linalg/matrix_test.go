package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestMatrixHelpersMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	m, u, v := gaussian(rng, 3, 5, 1), gaussian(rng, 3, 1, 1), gaussian(rng, 5, 1, 1)
	same := func(what string, got Matrix, want mat.Matrix) {
		t.Helper()
		if !mat.EqualApprox(dense(got), want, 1e-12) {
			t.Errorf("%s gave %v", what, got.Data)
		}
	}

	var product, difference, outer, square mat.Dense
	got := NewMatrix(3, 1)
	product.Mul(dense(m), dense(v))
	m.MulVec(got.Data, v.Data)
	same("MulVec", got, &product)

	difference.Sub(&product, dense(u))
	Subtract(got.Data, got.Data, u.Data)
	same("Subtract", got, &difference)

	outer.RankOne(dense(m), -2, dense(u).ColView(0), dense(v).ColView(0))
	m.AddOuter(-2, u.Data, v.Data)
	same("AddOuter", m, &outer)

	a := symmetric(rng, 5, 1)
	square.RankOne(dense(a), 3, dense(v).ColView(0), dense(v).ColView(0))
	a.AddLower(3, v.Data)
	a.Mirror()
	same("AddLower and Mirror", a, &square)
	if math.Abs(a.Trace()-mat.Trace(&square)) > 1e-12 {
		t.Errorf("Trace gave %v", a.Trace())
	}
}

func TestMatrixHelpersStayInsideMisshapenMatrices(t *testing.T) {
	ones := slices.Repeat([]float64{1}, 9)
	for _, shape := range [][2]int{{3, 3}, {-1, 2}, {2, -1}, {0, 0}, {math.MaxInt, math.MaxInt}} {
		buffer := make([]float64, 9)
		m := Matrix{shape[0], shape[1], buffer[:4]}
		m.AddOuter(1, ones, ones)
		m.AddLower(1, ones)
		m.Mirror()
		m.MulVec(make([]float64, 9), ones)
		if m.Trace() < 0 || slices.Max(buffer[4:]) != 0 {
			t.Errorf("%v: wrote %v", shape, buffer)
		}
	}
}

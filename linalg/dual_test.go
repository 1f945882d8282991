package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// stepAway returns a pair such as a step of the learner leaves: K was HᵀH and a slack
// of that rank, and then both moved. Only the lower triangle of K is set.
func stepAway(rng *rand.Rand, rows, cols, rank int, move float64) (h, k Matrix) {
	h, k = gaussian(rng, rows, cols, 1/math.Sqrt(float64(cols))), NewMatrix(cols, cols)
	for i := range rows {
		k.AddLower(1, h.Row(i))
	}
	for range rank {
		k.AddLower(1, gaussian(rng, 1, cols, 0.3).Data)
	}
	AddScaled(h.Data, 1, gaussian(rng, rows, cols, move).Data)
	AddScaled(k.Data, 1, symmetric(rng, cols, move).Data)
	for i := range cols {
		soil(Matrix{Data: k.Row(i)[i+1:]})
	}
	return h, k
}

func TestFastPathsMatchPlainProjection(t *testing.T) {
	rng := rand.New(rand.NewPCG(10, 10))
	for _, shape := range [][2]int{{2, 2}, {1, 2}, {7, 2}, {1, 1}, {2, 5}, {4, 4}, {6, 3}, {9, 9}} {
		const trials = 120
		rows, cols := shape[0], shape[1]
		g, answered := must(NewGram(rows, cols)), 0
		for trial := range trials {
			h0, k0 := stepAway(rng, rows, cols, trial%(cols+1), []float64{0, 1e-12, 1e-6, 1e-3, 0.03, 0.3}[trial/20])
			h, k, wantH, wantK := clone(h0), clone(k0), clone(h0), clone(k0)
			check(t, g.Project(h, k))
			check(t, g.project(wantH, wantK, false))
			assertNear(t, fmt.Sprint(shape, trial, " H"), h.Data, wantH.Data, 1e-12)
			assertNear(t, fmt.Sprint(shape, trial, " K"), k.Data, wantK.Data, 1e-12)

			copy(g.h.Data, h0.Data)
			if cols == 2 && projectGramPlane(h0.Data, (*[4]float64)(k0.Data)) || cols != 2 && g.solveDual(h0, k0) {
				answered++
			}
		}
		if answered < trials*9/10 {
			t.Errorf("%v: the fast path answered %d of %d", shape, answered, trials)
		}
	}
}

// A step with a tiny λ leaves a huge H of rank 1, on which Newton's method can overflow.
func TestAHugePairIsProjectedOrRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for _, n := range []int{2, 3} {
		g := must(NewGram(n, n))
		for trial := range 300 {
			size := math.Pow(10, 20+25*rng.Float64())
			h, k := NewMatrix(n, n), symmetric(rng, n, size)
			h.AddOuter(size, gaussian(rng, 1, n, 1).Data, gaussian(rng, 1, n, 1).Data)
			if g.Project(h, k) == nil && (!Finite(h.Data) || !Finite(k.Data)) {
				t.Fatalf("%d columns, trial %d: got %v and %v with no error", n, trial, h.Data, k.Data)
			}
		}
	}
}

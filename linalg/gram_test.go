package linalg

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func fromRows(rows [][]float64) Matrix {
	return Matrix{len(rows), len(rows[0]), slices.Concat(rows...)}
}

func TestGramVectors(t *testing.T) {
	var cases []struct {
		Name         string
		H0, K0, H, K [][]float64
	}
	check(t, json.Unmarshal(must(os.ReadFile("testdata/cone-projection.json")), &cases))
	if len(cases) == 0 {
		t.Fatal("no vectors")
	}
	for _, c := range cases {
		h, k, wantH, wantK := fromRows(c.H0), fromRows(c.K0), fromRows(c.H), fromRows(c.K)
		check(t, must(NewGram(h.Rows, h.Cols)).Project(h, k))
		assertNear(t, c.Name+" H", h.Data, wantH.Data, 1e-8*largest(wantH.Data))
		assertNear(t, c.Name+" K", k.Data, wantK.Data, 1e-8*largest(wantK.Data))
	}
}

// assertOptimal checks K = K₀ + Λ and H(I + 2Λ) = H₀, with Λ = Π₊(HᵀH − K₀) from gonum.
func assertOptimal(t *testing.T, what string, h, k, h0, k0 Matrix) {
	t.Helper()
	excess := NewMatrix(k.Rows, k.Rows)
	dense(excess).Mul(dense(h).T(), dense(h))
	size := largest(excess.Data) + largest(k0.Data)
	AddScaled(excess.Data, -1, k0.Data)
	lambda := gonumProject(t, excess)

	back := clone(k)
	AddScaled(back.Data, -1, lambda.Data)
	assertNear(t, what+" K", back.Data, k0.Data, 1e-12*size)
	back = clone(h)
	dense(back).Mul(dense(h), dense(lambda))
	Scale(back.Data, 2)
	AddScaled(back.Data, 1, h.Data)
	assertNear(t, what+" H", back.Data, h0.Data, 1e-11*(largest(h0.Data)+size*largest(h.Data)))
}

func TestGramIsOptimalAtAnyScale(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	scales := []float64{0, 1e-6, 1, 1e2, 1e4, 1e7}
	for _, shape := range [][2]int{{1, 1}, {2, 2}, {1, 4}, {2, 5}, {2, 9}, {6, 3}, {8, 8}, {64, 2}} {
		rows, cols := shape[0], shape[1]
		g := must(NewGram(rows, cols))
		for _, scaleH := range scales {
			for _, scaleK := range scales {
				h0, k0 := gaussian(rng, rows, cols, scaleH), symmetric(rng, cols, scaleK)
				h, k := clone(h0), clone(k0)
				soil(g.excess, g.base, g.step, g.eigen.Vectors, g.newton.x, g.newton.direction, g.newton.image)
				what := fmt.Sprint(shape, scaleH, scaleK)
				if err := g.Project(h, k); err != nil {
					t.Errorf("%s: %v", what, err)
					continue
				}
				assertOptimal(t, what, h, k, h0, k0)
			}
		}
	}
}

func TestGramRefusals(t *testing.T) {
	for _, shape := range [][2]int{{0, 1}, {1, 0}, {maxOrder + 1, 1}} {
		if _, err := NewGram(shape[0], shape[1]); !errors.Is(err, ErrShape) {
			t.Errorf("%v: %v", shape, err)
		}
	}
	g := must(NewGram(1, 1))
	if err := g.Project(NewMatrix(2, 1), NewMatrix(1, 1)); !errors.Is(err, ErrShape) {
		t.Errorf("wrong shape: %v", err)
	}
	for _, c := range [][2]float64{{math.Inf(1), 1}, {1, math.Inf(1)}, {1e100, 1}, {1e200, 1}} {
		got := c
		if err := g.Project(Matrix{1, 1, got[:1]}, Matrix{1, 1, got[1:]}); !errors.Is(err, ErrNotFinite) || got != c {
			t.Errorf("%v became %v: %v", c, got, err)
		}
	}
}

// gramJob returns a function that projects one infeasible pair afresh.
func gramJob(rows, cols int) func() error {
	rng := rand.New(rand.NewPCG(9, 9))
	g, h0, k0 := must(NewGram(rows, cols)), gaussian(rng, rows, cols, 1), symmetric(rng, cols, 1)
	h, k := clone(h0), clone(k0)
	return func() error {
		copy(h.Data, h0.Data)
		copy(k.Data, k0.Data)
		return g.Project(h, k)
	}
}

func TestGramDoesNotAllocate(t *testing.T) {
	assertNoAllocation(t, gramJob(3, 4))
}

func BenchmarkGram(b *testing.B) {
	for _, n := range []int{2, 4, 8, 16} {
		job := gramJob(n, n)
		b.Run(fmt.Sprintf("d=%d", n), func(b *testing.B) {
			for b.Loop() {
				check(b, job())
			}
		})
	}
}

package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// In each of these models float32 scores get many decisions wrong.
func TestClosePointsAreToldApart(t *testing.T) {
	const n = 3*tile + 5
	for name, c := range map[string]struct {
		trial
		noise []float64
	}{
		"4096-PAM":        {trial{m: 4096, dim: 1, means: wholePoints(4096, 1), precision: []float64{8}}, []float64{0.3}},
		"noise in I only": {trial{m: 256, dim: 2, means: wholePoints(16, 2), precision: []float64{8, 0, 0, 1e9}}, []float64{0.3, 0}},
		"one clean real":  {trial{m: 64, dim: 3, means: wholePoints(4, 3), precision: []float64{8, 1, 0, 1, 8, 0, 0, 0, 1e9}}, []float64{0.3, 0.3, 0}},
	} {
		rng := rand.New(rand.NewPCG(1, 1))
		c.stride = c.dim
		for range n {
			for k, mean := range c.mean(rng.IntN(c.m)) {
				c.samples = append(c.samples, float32(mean+c.noise[k]*rng.NormFloat64()))
			}
		}
		table := New(c.m, c.dim)
		table.CopyFrom(c.table(hasVector()))
		got := decodeAll(table, c.samples, c.dim, n)
		for i, symbol := range got.hard {
			scores, _ := c.scores(i)
			if want := slices.Index(scores, slices.Max(scores)); int(symbol) != want {
				t.Fatalf("%s: vector %d decodes as %d, want %d", name, i, symbol, want)
			}
			for b, want := range plainSoft(scores, table.bits, 1, 50) {
				if soft := got.soft[i*table.bits+b]; math.Abs(float64(soft)-want) > 0.02 {
					t.Fatalf("%s: soft bit %d of vector %d is %g, want %g", name, b, i, soft, want)
				}
			}
		}
		c.samples[0], c.samples[c.dim] = float32(math.NaN()), 3e38
		allocations := testing.AllocsPerRun(3, func() {
			got.skipped = table.Hard(got.hard, c.samples, c.dim) + table.Soft(got.soft, c.samples, c.dim, 1, 50)
		})
		if allocations != 0 || got.skipped != 2 || !dense.Finite(got.soft) {
			t.Errorf("%s: %g allocations, %d skipped, soft bits %v", name, allocations, got.skipped, got.soft)
		}
	}
}

func TestCrowdedAgreesWithEveryPair(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	seen := map[bool]int{}
	for range 200 {
		m, dim := 3+rng.IntN(60), 1+rng.IntN(4)
		means, table := make([]float64, m*dim), New(m, dim)
		fixture.White(1)(rng, means)
		for k := range dim {
			means[k] = means[dim+k] + 0.01*rng.NormFloat64()*float64(rng.IntN(2))
		}
		table.Set(means, identity(dim))
		want := false
		for j := range m {
			for k := range j {
				square := table.squareWithin(j, k, math.Inf(1))
				want = want || square >= flat*flat && square < near*near
			}
		}
		if seen[want]++; table.fine != want {
			t.Fatalf("%d points in %d reals: crowded is %t", m, dim, table.fine)
		}
	}
	if seen[true] < 20 || seen[false] < 20 {
		t.Errorf("the cases are lopsided: %v", seen)
	}
}

func TestUsualCodebooksKeepTheFastKernels(t *testing.T) {
	for m := 4; m <= 4096; m *= 4 {
		table := New(m, 2)
		if table.Set(fixture.QAM(m), []float64{1, 0, 0, 30}); table.fine {
			t.Errorf("%d-QAM is searched in float64", m)
		}
	}
}

package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

// planarModels are usual codebooks, and ones that suit a grid badly.
func planarModels() map[string]*trial {
	rng := rand.New(rand.NewPCG(1, 2))
	var ring, line, clusters []float64
	for j := range 64 {
		sin, cos := math.Sincos(2 * math.Pi * float64(j) / 64)
		ring = append(ring, cos, sin)
		line = append(line, float64(j), float64(2*j))
		clusters = append(clusters, float64(j%3)+1e-6*rng.NormFloat64(), float64(j%5)+1e-6*rng.NormFloat64())
	}
	model := func(means []float64, precision ...float64) *trial {
		return &trial{m: len(means) / 2, dim: 2, stride: 2, means: means, precision: precision}
	}
	return map[string]*trial{
		"square":    model(fixture.QAM(256), 1, 0, 0, 1),
		"skewed":    model(fixture.QAM(256), 3, 2, 2, 4),
		"jammed":    model(fixture.QAM(64), 1, 0.9999, 0.9999, 1),
		"saturated": model(fixture.Saleh(fixture.QAM(1024), 0.7), 1, 0, 0, 1),
		"repeated":  model(slices.Repeat(fixture.QAM(16), 6), 1, 0, 0, 1),
		"ring":      model(ring, 1, 0, 0, 1),
		"line":      model(line, 1, 0, 0, 1),
		"clusters":  model(clusters, 1, 0, 0, 1),
	}
}

// Half of the vectors start midway between two means, where the ties are.
func TestGridEqualsScanAtAnyNoise(t *testing.T) {
	n := 1 << 13
	if testing.Short() {
		n = 1 << 8
	}
	eachKernel(t, func(t *testing.T, vector bool) {
		rng := rand.New(rand.NewPCG(3, 4))
		samples, searched, scanned := make([]float32, 2*n), make([]uint16, n), make([]uint16, n)
		for name, c := range planarModels() {
			table := c.table(vector)
			// Build and use the grid even where a table would not.
			table.fine, table.lattice.ready = false, false
			table.grid.drop()
			table.Index()
			table.grid.ready = true
			for _, noise := range []float64{0, 1e-7, 0.01, 0.1, 1, 100, 1e30} {
				for i := range n {
					a := rng.IntN(c.m)
					b := []int{a, rng.IntN(c.m)}[i%2]
					for k := range 2 {
						samples[2*i+k] = float32((c.mean(a)[k]+c.mean(b)[k])/2 + noise*rng.NormFloat64())
					}
				}
				table.Hard(searched, samples, 2)
				table.Scan(scanned, samples, 2)
				if !slices.Equal(searched, scanned) {
					t.Errorf("%s, noise %g: the grid and the scan disagree", name, noise)
				}
			}
		}
	})
}

func TestGridSeldomMisses(t *testing.T) {
	const n, m = 20 * chunk, 256
	eachKernel(t, func(t *testing.T, vector bool) {
		c := newTrial(shape{m, 2, 2, 2}, n, usualNoise, 1)
		table, misses := c.table(vector), 0
		var dst [chunk]uint16
		for at := 0; at < n; at += chunk {
			table.project(c.samples[2*at:], 2, chunk)
			table.lookUp(dst[:])
			misses += len(slices.DeleteFunc(dst[:], func(s uint16) bool { return s != missed }))
		}
		if misses > n/200 {
			t.Errorf("%d misses in %d vectors", misses, n)
		}
	})
}

func TestGridIsBuiltOnlyForAModelThatStands(t *testing.T) {
	const n = gridPayoff / 4
	c := newTrial(shape{gridFrom, 2, 2, 2}, n, usualNoise, 1)
	table, dst := New(c.m, 2), make([]uint16, n)
	for range 2 {
		table.Set(c.means, c.precision)
		for range 3 {
			table.Hard(dst, c.samples, 2)
		}
		table.Scan(dst, c.samples, 2)
		if table.grid.ready {
			t.Fatal("the grid was built before it could repay")
		}
	}
	table.Hard(dst, c.samples, 2)
	table.SetInput(c.mean(0), 1i)
	if !table.grid.ready {
		t.Error("a model that stands has no grid")
	}
}

func TestGridIsNotUsedWhereItWouldMiss(t *testing.T) {
	c := trial{m: 260, dim: 2, precision: identity(2)}
	c.means = slices.Concat(fixture.Scale(fixture.QAM(256), 0.03), fixture.QAM(4))
	if table := c.table(false); table.fine || table.grid.ready {
		t.Error("nearly all codewords share a few cells, yet the grid is in use")
	}
}

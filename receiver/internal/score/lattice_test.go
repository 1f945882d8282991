package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomLattices calls test with lattices of every size and skew, and vectors from
// on the points to far outside them.
func randomLattices(t *testing.T, n int, test func(s latticeShape, c *trial, table *Table)) {
	t.Helper()
	eachKernel(t, func(t *testing.T, vector bool) {
		rng, rounds := rand.New(rand.NewPCG(7, 8)), 120
		if testing.Short() {
			rounds = 30
		}
		for round := range rounds {
			s := latticeShape{m: []int{4, 16, 32, 64, 128, 256, 16, 64, 256, 512}[round%10], dim: 2, gray: rng.IntN(3) > 0}
			if round%30 == 9 {
				s.m = 2048 << rng.IntN(2)
			}
			if s.correlation = []float64{0, 0.5, 0.84, 0.95, 0.99}[rng.IntN(5)]; rng.IntN(2) == 0 {
				s.correlation = -s.correlation
			}
			c := newLatticeTrial(s, n, []float64{0.2, 1, 4, 100}[rng.IntN(4)], rng.Uint64())
			table := c.table(vector)
			if table.lattice.ready == table.fine {
				t.Fatalf("%v: lattice %t, fine %t", s, table.lattice.ready, table.fine)
			}
			test(s, c, table)
		}
	})
}

// Near ties are scanned, so the decisions are the very same.
func TestSlicerEqualsTheFullSearch(t *testing.T) {
	const n = chunk + 3
	randomLattices(t, n, func(s latticeShape, c *trial, table *Table) {
		for i := 0; i < n; i += 7 {
			a, b := c.mean(i%c.m), c.mean(i%c.m^1<<(i%table.bits))
			c.samples[2*i], c.samples[2*i+1] = float32((a[0]+b[0])/2), float32((a[1]+b[1])/2)
		}
		got, want := make([]uint16, n), make([]uint16, n)
		table.Scan(got, c.samples, 2)
		table.lattice.ready = false
		if table.Scan(want, c.samples, 2); !slices.Equal(got, want) {
			t.Errorf("%v: the slicer and the full search disagree", s)
		}
	})
}

func TestSlicerSeldomMisses(t *testing.T) {
	eachKernel(t, func(t *testing.T, vector bool) {
		c := newLatticeTrial(latticeShape{256, 2, 0.6, true}, chunk, usualNoise, 1)
		table := c.table(vector)
		var dst [chunk]uint16
		table.project(c.samples, 2, chunk)
		table.slice(dst[:])
		misses := len(slices.DeleteFunc(dst[:], func(s uint16) bool { return s != missed }))
		if window := table.lattice.slicer.window; misses > 2 || window != 2 {
			t.Errorf("%d misses, in a window of %d", misses, window)
		}
	})
}

func TestOnePointOffTheLatticeIsSeen(t *testing.T) {
	c := newLatticeTrial(latticeShape{64, 2, 0.3, true}, 0, 0, 1)
	for at, v := range c.means {
		c.means[at] = float64(float32(v))
	}
	if !c.table(false).lattice.ready {
		t.Error("means that were kept as float32 are no lattice")
	}
	for at, v := range c.means {
		for _, c.means[at] = range []float64{v + 1e-5, c.means[at^2], math.NaN()} {
			if c.table(false).lattice.ready {
				t.Fatalf("a lattice was found with %g for %g at %d", c.means[at], v, at)
			}
		}
		c.means[at] = v
	}
}

package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// randomLattices calls test with lattices of every size and skew, and vectors from
// on the points to far outside them.
func randomLattices(t *testing.T, n int, test func(s latticeShape, c *trial, table *Table)) {
	t.Helper()
	eachKernel(t, func(t *testing.T, vector bool) {
		rng, rounds := rand.New(rand.NewPCG(7, 8)), 60
		if testing.Short() {
			rounds = 12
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

func TestLatticeSoftBitsEqualTheGoKernelsAndTheFullSearch(t *testing.T) {
	const n, scale, clip = 3*tile + 1, -0.7, 1e9
	randomLattices(t, n, func(s latticeShape, c *trial, table *Table) {
		soft := func() []float32 {
			dst := make([]float32, n*table.bits)
			table.Soft(dst, c.samples, 2, scale, clip)
			return dst
		}
		got := soft()
		table.vector = false
		twin := soft()
		table.lattice.ready = false
		full := soft()
		for i := range n {
			// A score is about the product of a point and the vector, and no point is beyond 1.
			table.project(c.samples[2*i:], 2, 1)
			slack := tolerance * table.unit * (1 + math.Hypot(float64(table.z[0][0]), float64(table.z[1][0])))
			for at := i * table.bits; at < (i+1)*table.bits; at++ {
				if !(math.Abs(float64(got[at]-twin[at])) <= slack && math.Abs(float64(got[at]-full[at])) <= slack) {
					t.Fatalf("%v: soft bit %d is %g, but %g in Go and %g in full", s, at, got[at], twin[at], full[at])
				}
			}
		}
	})
}

func TestBytesAreQuantizedFloats(t *testing.T) {
	const total = chunk + longest
	eachKernel(t, func(t *testing.T, vector bool) {
		for m := 4; m <= 256; m *= 4 {
			c := newLatticeTrial(latticeShape{m, 2, 0.4, true}, total, 0.4, 1)
			c.samples[6], c.samples[41], c.samples[90] = float32(math.NaN()), float32(math.Inf(-1)), math.MaxFloat32
			table := c.table(vector)
			for n := range longest + 2 {
				if n > longest {
					n = total
				}
				// The clip is below the bytes' range, at its edge, or beyond it.
				clip := []float32{2, int8Edge / 32, 127.5 / 32, float32(math.Inf(1))}[n%4]
				soft, want := make([]float32, n*table.bits), make([]int8, n*table.bits)
				wantSkipped := table.Soft(soft, c.samples, 2, -9, clip)
				wantClipped := quantizeGo(want, soft, 32)
				got, intact := guarded[int8](len(want), n%tile, -128)
				skipped, clipped := table.SoftInt8(got, c.samples, 2, -9, clip, 32)
				if !slices.Equal(got, want) || !intact() || skipped != wantSkipped || clipped != wantClipped {
					t.Fatalf("%d vectors of %d points: %d skipped and %d clipped, want %d and %d; or the bytes differ",
						n, m, skipped, clipped, wantSkipped, wantClipped)
				}
			}
		}
	})
}

func TestNamedQAMTakesTheFastestMethod(t *testing.T) {
	for _, name := range codebook.Names() {
		book, err := codebook.Named(name)
		if err != nil {
			t.Fatal(err)
		}
		if book.Dim() != 2 {
			continue
		}
		// GNU Radio's bits do not split by axis, and a cross is no lattice.
		want := strings.HasPrefix(name, "q") && !slices.Contains([]string{"qam16-gnuradio", "qam32", "qam128"}, name)
		c := trial{m: book.Len(), dim: 2, stride: 2, means: book.AppendPoints(nil), precision: identity(2), samples: make([]float32, 2*tile)}
		c.draw(rand.New(rand.NewPCG(1, 1)), tile, 0.1)
		table := c.table(hasVector())
		if l := &table.lattice; l.ready != want || want && l.axes.method != byFolds && l.axes.method != bySigns {
			t.Errorf("%s: lattice %t, method %d", name, l.ready, l.axes.method)
		}
		if err := c.check(table, tile); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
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

func TestCodebooksOfSixDecimalsAreLattices(t *testing.T) {
	const n = 5 * tile
	for m := 16; m <= 1024; m *= 4 {
		for _, size := range []float64{0.5, 0.7, 0.85, 1} { // the points are scaled by powers of two
			c := trial{m: m, dim: 2, stride: 2, means: fixture.QAM(m), samples: make([]float32, 2*n)}
			for at, v := range c.means {
				c.means[at] = math.Round(v*1e6) / 1e6
			}
			c.precision = fixture.Scale([]float64{3, 1, 1, 2}, 10*size*size)
			c.draw(rand.New(rand.NewPCG(1, 1)), n, 0.1)
			table := New(m, 2)
			table.Set(c.means, c.precision)
			if err := c.check(table, n); err != nil || !table.lattice.ready {
				t.Errorf("%d points at size %g: lattice %t, %v", m, size, table.lattice.ready, err)
			}
		}
	}
}

func TestOnePointOffTheLatticeIsSeen(t *testing.T) {
	c := newLatticeTrial(latticeShape{64, 2, 0.3, true}, 0, 0, 1)
	for at, v := range c.means {
		for _, c.means[at] = range []float64{v + 5e-5, c.means[at^2], math.NaN()} {
			if c.table(false).lattice.ready {
				t.Fatalf("a lattice was found with %g for %g at %d", c.means[at], v, at)
			}
		}
		c.means[at] = v
	}
}

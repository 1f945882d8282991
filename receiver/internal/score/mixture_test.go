package score

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// eachMixture runs a test on every kernel, with n vectors of every shape.
func eachMixture(t *testing.T, n int, test func(t *testing.T, c *mixtureTrial, table *MixtureTable)) {
	t.Helper()
	eachKernel(t, func(t *testing.T, vector bool) {
		for _, s := range mixtureShapes() {
			t.Run(s.String(), func(t *testing.T) {
				c := newMixtureTrial(s, n, usualNoise, 2)
				test(t, c, c.table(vector))
			})
		}
	})
}

func mixtureSoftWidth(t *MixtureTable) int {
	if 1<<t.bits != t.m {
		return 0
	}
	return t.bits
}

func decodeMixture(t *MixtureTable, samples []float32, stride, n int) results {
	r := results{hard: make([]uint16, n), soft: make([]float32, n*mixtureSoftWidth(t))}
	r.skipped = t.Hard(r.hard, samples, stride)
	if skipped := t.Soft(r.soft, samples, stride, 1, 50); len(r.soft) > 0 && skipped != r.skipped {
		r.skipped = -1
	}
	return r
}

// largestGap returns the greatest difference between two lists, or NaN.
func largestGap(a, b []float32) (gap float64) {
	for i := range a {
		gap = max(gap, math.Abs(float64(a[i]-b[i])))
	}
	return gap
}

func TestPowerAndLogRatioKeepTheirBounds(t *testing.T) {
	for x := -80.0; x < 80; x += 0.0037 {
		v := math.Exp(x)
		if off := math.Log(float64(power(float32(exponentOf(v))))) - x; !(math.Abs(off) <= 0.0156) {
			t.Fatalf("power is %g nats off at %g", off, x)
		}
		if off := float64(logRatio(float32(v), float32(math.Pow(v, -0.77))))/(4*perNat) - 1.77*x; !(math.Abs(off) <= 0.0155) {
			t.Fatalf("logRatio is %g nats off at %g", off, x)
		}
	}
	for _, exponent := range []float64{0, -1e30, math.Inf(-1), math.NaN()} {
		if v := power(float32(exponent)); v < 0x1p-126 || v > 0x1p-125 {
			t.Errorf("the power of %g is %g", exponent, v)
		}
	}
}

func TestRandomMixtures(t *testing.T) {
	shapes := []mixtureShape{{shape{4096, 2, 2, 2}, 2, true}, {shape{4095, 3, 3, 3}, 1, false}, {shape{512, 2, 2, 2}, 16, false}}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 96 {
		dim, components := 1+rng.IntN(2), 1+rng.IntN(16)
		if i%2 == 0 {
			dim, components = 1+i/2%16, 1+rng.IntN(4)
		}
		m := 2 << rng.IntN(7)
		if i%3 == 0 {
			m = 2 + rng.IntN(40)
		}
		shapes = append(shapes, mixtureShape{shape{m, 1 + rng.IntN(dim), dim, 1 + rng.IntN(dim+2)}, components, dim <= 2 && rng.IntN(2) == 0})
	}
	eachKernel(t, func(t *testing.T, vector bool) {
		for i, s := range shapes {
			if testing.Short() && i%5 != 0 {
				continue
			}
			c := newMixtureTrial(s, 19, 0.05+0.5*rng.Float64(), 3)
			table := c.table(vector)
			for _, spread := range []float64{0.3, 1, 7, 1e4} {
				if err := c.check(table, 19, spread); err != nil {
					t.Errorf("%v, spread %g: %v", s, spread, err)
				}
			}
		}
	})
}

// Pairs of codewords lie as close as the noise, so that soft bits stay unclipped
// where an expanded quadratic form would lose them to rounding.
func TestMixtureNoiseFarBelowTheSignal(t *testing.T) {
	const n, noise = 100, 3e-4
	eachKernel(t, func(t *testing.T, vector bool) {
		for _, s := range []mixtureShape{{shape{16, 2, 2, 2}, 2, false}, {shape{16, 2, 2, 2}, 1, true}, {shape{16, 2, 6, 6}, 2, false}} {
			c := newMixtureTrial(s, n, noise, 4)
			for j := 1; j < c.m; j += 2 {
				copy(c.mean(j), c.mean(j-1))
				c.mean(j)[j/2%c.dim] += 2 * noise
			}
			if err := c.check(c.table(vector), n, 1); err != nil {
				t.Errorf("%v: %v", s, err)
			}
		}
	})
}

func TestMixtureAssemblyAgreesWithGo(t *testing.T) {
	if !hasVector() {
		t.Skip("this build has no assembly for this CPU")
	}
	const n = 200
	for _, s := range mixtureShapes() {
		c := newMixtureTrial(s, n, usualNoise, 5)
		got, want := decodeMixture(c.table(true), c.samples, c.stride, n), decodeMixture(c.table(false), c.samples, c.stride, n)
		if gap := largestGap(got.soft, want.soft); !(gap < 1e-3) {
			t.Errorf("%v: soft bits differ by %g", s, gap)
		}
		for i, p := range c.posteriors(n, 1) {
			if got.hard[i] != want.hard[i] && math.Abs(p[got.hard[i]]-p[want.hard[i]]) > hardSlack {
				t.Errorf("%v: vector %d decodes as %d and as %d", s, i, got.hard[i], want.hard[i])
			}
		}
	}
}

// Each block must repeat, bit for bit, its part of one long block.
func TestMixtureAtEveryLength(t *testing.T) {
	const total = chunk + 4*tile
	eachMixture(t, total, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		// One distant vector and one beyond the horizon must not affect their neighbours.
		c.samples[11*c.stride], c.samples[20*c.stride] = 300, -1e20
		table.SetInput(slices.Repeat([]float64{0.1}, c.dim), 0.9+0.1i)
		whole, bits := decodeMixture(table, c.samples, c.stride, total), mixtureSoftWidth(table)
		for _, cut := range []int{1, tile, 2 * tile, table.batch, table.batch + tile, chunk, chunk + tile} {
			for n := cut - 1; n <= cut+1 && (n < chunk-1 || !testing.Short() || c.m <= 4); n++ {
				offset := (3*n + 1) % (2 * tile)
				samples, _ := guarded(max(n-1, 0)*c.stride+c.dim, offset, float32(math.Inf(1)))
				copy(samples, c.samples[offset*c.stride:])
				hard, intact := guarded[uint16](n, offset, 0xdead)
				if table.Hard(hard, samples, c.stride) != 0 || !intact() || !slices.Equal(hard, whole.hard[offset:][:n]) {
					t.Fatalf("%d decisions at offset %d are wrong", n, offset)
				}
				soft, intact := guarded[float32](n*bits, offset, 777)
				if table.Soft(soft, samples, c.stride, 1, 50) != 0 || !intact() || !slices.Equal(soft, whole.soft[offset*bits:][:n*bits]) {
					t.Fatalf("soft bits of %d vectors at offset %d are wrong", n, offset)
				}
			}
		}
	})
}

func TestMixtureKernelsStayInTheirScratch(t *testing.T) {
	const n = fewestSums/4 + 1
	eachMixture(t, n, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		want := decodeMixture(table, c.samples, c.stride, n)
		for _, scratch := range []*[]float32{&table.sums, &table.whitened, &table.tailSoft} {
			var intact func() bool
			*scratch, intact = guarded[float32](len(*scratch), 1, 777)
			if !decodeMixture(table, c.samples, c.stride, n).equal(want) || !intact() {
				t.Error("a kernel reads stale scratch, or writes beyond it")
			}
		}
	})
}

func TestMixtureSkipsNonFiniteVectorsAlone(t *testing.T) {
	const n = 3*tile + 3
	eachMixture(t, n, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		clean, bits := decodeMixture(table, c.samples, c.stride, n), mixtureSoftWidth(table)
		for k, at := range []int{0, 1, 7*c.stride + c.dim - 1, 3 * tile * c.stride, len(c.samples) - 1} {
			samples := slices.Clone(c.samples)
			samples[at] = float32([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[k%3])
			want := results{hard: slices.Clone(clean.hard), soft: slices.Clone(clean.soft)}
			for i := range n {
				if at >= i*c.stride && at < i*c.stride+c.dim {
					want.hard[i] = 0
					clear(want.soft[i*bits:][:bits])
					want.skipped++
				}
			}
			if got := decodeMixture(table, samples, c.stride, n); !got.equal(want) {
				t.Errorf("%g at %d: skipped %d of %d, or changed others", samples[at], at, got.skipped, want.skipped)
			}
		}
	})
}

func scaledSamples(samples []float32, by float32) []float32 {
	scaled := slices.Clone(samples)
	for i := range scaled {
		scaled[i] *= by
	}
	return scaled
}

func TestDistantVectorsStillDecode(t *testing.T) {
	const n = 19
	eachMixture(t, n, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		near := c.samples
		for _, by := range []float32{3, 30, 1000} {
			c.samples = scaledSamples(near, by)
			if err := c.check(table, n, 1); err != nil {
				t.Errorf("samples of %g: %v", by, err)
			}
		}
		// Further out only the direction decides, and soft bits are the priors' own.
		c.samples = scaledSamples(near, 0x1p50)
		want := decodeMixture(table, c.samples, c.stride, n)
		for i, posteriors := range c.posteriors(n, 1) {
			for b, odds := range c.odds(posteriors, mixtureSoftWidth(table)) {
				if got := float64(want.soft[i*table.bits+b]); !(math.Abs(got-odds) <= softSlack) {
					t.Errorf("soft bit %d of vector %d is %g, not %g", b, i, got, odds)
				}
			}
		}
		for _, by := range []float32{0x1p62, 0x1p66, 0x1p122} {
			if !decodeMixture(table, scaledSamples(near, by), c.stride, n).equal(want) {
				t.Errorf("samples of %g decode differently", by)
			}
		}
	})
}

// qpsk returns four means at the corners of a square, under white noise of the
// given precision in two equal components.
func qpsk(precision float64) ([]float64, *Mixture) {
	return []float64{-1, -1, -1, 1, 1, -1, 1, 1}, &Mixture{
		Shares: []float64{0.5, 0.5}, Offsets: make([]float64, 4), Priors: []float64{0.25, 0.25, 0.25, 0.25}, Floor: 1e-6,
		Precisions: []float64{precision, 0, 0, precision, precision, 0, 0, precision},
	}
}

func TestMixtureTiesAndDirections(t *testing.T) {
	const huge = math.MaxFloat32
	samples := []float32{0, 0, 1, 0, 0, 1, huge, huge, -huge, huge / 100, huge / 100, -huge, 0, huge}
	want := []uint16{0, 2, 1, 3, 1, 2, 1}
	eachKernel(t, func(t *testing.T, vector bool) {
		table := NewMixtureTable(4, 2, 2)
		table.vector = vector
		for _, precision := range []float64{4, 1 << 20} { // the second leaves every vector distant
			table.Set(qpsk(precision))
			if got := decodeMixture(table, samples, 2, len(want)).hard; !slices.Equal(got, want) {
				t.Errorf("precision %g: got %v, want %v", precision, got, want)
			}
		}
	})
}

func TestMixtureTiesAboveThePlane(t *testing.T) {
	var cube []float64
	for j := range 8 {
		cube = append(cube, float64(j>>2*2-1), float64(j&2-1), float64(j&1*2-1))
	}
	eachKernel(t, func(t *testing.T, vector bool) {
		table := NewMixtureTable(8, 3, 1)
		table.vector = vector
		table.Set(cube, &Mixture{
			Shares: []float64{1}, Offsets: make([]float64, 3), Precisions: []float64{900, 0, 0, 0, 700, 0, 0, 0, 500},
			Priors: slices.Repeat([]float64{0.125}, 8), Floor: 1e-6,
		})
		samples, want := []float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1}, []uint16{0, 4, 2, 1, 6, 3}
		if got := decodeMixture(table, samples, 3, len(want)).hard; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestMixturePivotIsFinerThanTheSamples(t *testing.T) {
	table := NewMixtureTable(4, 2, 2)
	table.Set(qpsk(4))
	table.SetInput([]float64{1000 - 1e-5, 1000 - 1e-5}, 1e-3)
	if got := decodeMixture(table, []float32{1000, 1000}, 2, 1).hard[0]; got != 3 {
		t.Errorf("got %d, want 3", got)
	}
}

func TestMixtureSpreadIsBounded(t *testing.T) {
	table, samples := NewMixtureTable(4, 2, 2), []float32{0.3, -0.6}
	table.Set(qpsk(4))
	table.SetSpread(leastSpread)
	want := decodeMixture(table, samples, 2, 1)
	for _, spread := range []float64{0, -1, math.NaN()} {
		if table.SetSpread(spread); !decodeMixture(table, samples, 2, 1).equal(want) {
			t.Errorf("a spread of %g does not count as the least", spread)
		}
	}
}

// Rounding can make a precision singular.
func TestMixtureSingularPrecisionLeavesNoHistory(t *testing.T) {
	fresh, reused, samples := NewMixtureTable(4, 2, 2), NewMixtureTable(4, 2, 2), []float32{0.3, -0.6}
	reused.Set(qpsk(9))
	means, x := qpsk(4)
	x.Precisions[3] = 0
	fresh.Set(means, x)
	reused.Set(means, x)
	if !decodeMixture(reused, samples, 2, 1).equal(decodeMixture(fresh, samples, 2, 1)) {
		t.Error("Set depends on the model before")
	}
}

// Two components that are each a little less likely than a third outweigh it.
func TestDistantVectorsSumTheirComponents(t *testing.T) {
	table := NewMixtureTable(2, 1, 3)
	table.Set([]float64{-1, 1}, &Mixture{
		Shares: []float64{0.4, 0.3, 0.3}, Offsets: []float64{-29, 29, 29}, Precisions: []float64{1, 1, 1},
		Priors: []float64{0.5, 0.5}, Floor: 1e-6,
	})
	// At 0, symbol 0 is 28 from the last two components, and symbol 1 from the first.
	if got := decodeMixture(table, []float32{0}, 1, 1).hard[0]; got != 0 {
		t.Errorf("got %d, want 0", got)
	}
}

func TestMixtureInputOfAnyScale(t *testing.T) {
	const n = 19
	eachMixture(t, n, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		want := decodeMixture(table, c.samples, c.stride, n)
		for _, size := range []float64{1e-38, 1e-25, 0.7, 1e25, 4e36} {
			gain, pivot := cmplx.Rect(size, 2), make([]float64, c.dim)
			if c.dim%2 == 1 {
				gain = complex(real(gain), 0)
			}
			for k := range pivot {
				pivot[k] = size * float64(3-k%5)
			}
			samples := make([]float32, n*c.dim)
			for at := range samples {
				i, k := at/c.dim, at%c.dim
				y := c.samples[i*c.stride:][:c.dim]
				turned := gain * complex(float64(y[k&^1]), float64(y[min(k|1, c.dim-1)]))
				samples[at] = float32(pivot[k] + [2]float64{real(turned), imag(turned)}[k%2])
			}
			table.SetInput(pivot, gain)
			table.Set(c.means, &c.Mixture)
			got := decodeMixture(table, samples, c.dim, n)
			if gap := largestGap(got.soft, want.soft); !(gap < 0.01) || got.skipped != 0 {
				t.Errorf("gain %g: soft bits move by %g, %d skipped", size, gap, got.skipped)
			}
		}
	})
}

func TestMixtureOutputIsAlwaysInRange(t *testing.T) {
	const n = tile + 1
	inf, nan := math.Inf(1), math.NaN()
	eachMixture(t, n, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		c.samples[0], c.samples[len(c.samples)-1] = math.MaxFloat32, -math.MaxFloat32
		try := func(what string, v float64, scale, clip float32) {
			hard, soft := make([]uint16, n), make([]float32, n*mixtureSoftWidth(table))
			skipped := table.Hard(hard, c.samples, c.stride) + table.Soft(soft, c.samples, c.stride, scale, clip)
			if skipped != 0 || int(slices.Max(hard)) >= c.m || !dense.Finite(soft) {
				t.Errorf("%s %g: %d skipped, %v, %v", what, v, skipped, hard, soft)
			}
		}
		for _, v := range []float64{0, -1, 1e-300, 1e300, inf, nan} {
			try("scale", v, float32(v), 9)
			try("clip", v, 1, float32(v))
			table.SetSpread(v)
			try("spread", v, 1, 9)
			table.SetSpread(1)
			table.SetInput(c.mean(0), complex(v, 0))
			try("gain", v, 1, 9)
			table.SetInput(c.mean(0), 1)
			x := c.Mixture
			x.Floor = v
			table.Set(c.means, &x)
			try("floor", v, 1, 9)
			x = c.Mixture
			x.Precisions, x.Own = slices.Clone(x.Precisions), slices.Clone(x.Own)
			linalg.Scale(x.Precisions, v)
			linalg.Scale(x.Own, v)
			table.Set(c.means, &x)
			try("precision", v, 1, 9)
			table.Set(c.means, &c.Mixture)
		}
	})
}

func TestMixtureTableBeforeSet(t *testing.T) {
	eachMixture(t, 11, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		decodeMixture(table, c.samples, c.stride, 11)
		table.CopyFrom(NewMixtureTable(c.m, c.dim, 1))
		want := results{hard: make([]uint16, 11), soft: make([]float32, 11*mixtureSoftWidth(table))}
		if got := decodeMixture(table, c.samples, c.stride, 11); !got.equal(want) {
			t.Errorf("got %v", got)
		}
	})
}

// A table with more room, and another model in it, must forget that model.
func TestMixtureSetAndCopyLeaveNoHistory(t *testing.T) {
	const n = 21
	eachMixture(t, n, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		table.SetInput(c.mean(0), 1.1+0.2i)
		table.SetSpread(2.5)
		want := decodeMixture(table, c.samples, c.stride, n)
		other := newMixtureTrial(mixtureShape{shape{c.m, c.dim, c.dim, c.dim}, len(c.Shares) + 1, c.dim <= 2 && len(c.Own) == 0}, 0, 1, 9)

		reused := other.table(table.vector)
		reused.SetInput(c.mean(0), 1.1+0.2i)
		reused.SetSpread(2.5)
		reused.Set(c.means, &c.Mixture)
		if !decodeMixture(reused, c.samples, c.stride, n).equal(want) {
			t.Error("Set depends on the model before, or drops the input or the spread")
		}

		duplicate, snug := other.table(table.vector), c.table(table.vector)
		duplicate.CopyFrom(table)
		snug.CopyFrom(reused)
		reused.Set(other.means, &other.Mixture)
		for _, copied := range []*MixtureTable{duplicate, snug} {
			if !decodeMixture(copied, c.samples, c.stride, n).equal(want) {
				t.Error("the copy decodes differently")
			}
		}
	})
}

func TestMixtureAllocatesNothing(t *testing.T) {
	eachMixture(t, 21, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		duplicate := c.table(table.vector)
		c.samples[0], c.samples[len(c.samples)-1] = float32(math.NaN()), math.MaxFloat32
		allocations := testing.AllocsPerRun(3, func() {
			// These move to the heap if anything lets its arguments escape.
			var hard [21]uint16
			var soft [21 * 8]float32
			x := c.Mixture
			table.Set(c.means, &x)
			table.SetInput(c.mean(1), 1i+1)
			table.SetSpread(2)
			duplicate.CopyFrom(table)
			duplicate.Hard(hard[:], c.samples, c.stride)
			duplicate.Soft(soft[:21*mixtureSoftWidth(table)], c.samples, c.stride, 1, 9)
		})
		if allocations != 0 {
			t.Errorf("%g allocations", allocations)
		}
	})
}

func TestMixtureFootprint(t *testing.T) {
	if got := store.Measure(func(st *store.Store) { new(MixtureTable).Layout(st, 16, 2, 16) }); got > 14<<10 {
		t.Errorf("16 components round 16 points in the plane take %d bytes", got)
	}
}

package score

import (
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const longest = 70

// guarded returns n elements that start offset elements into an aligned buffer,
// with guard all round them, and a function that reports whether the guards
// still stand.
func guarded[T comparable](n, offset int, guard T) (inside []T, intact func() bool) {
	const margin = 64
	buffer := slices.Repeat([]T{guard}, 2*margin+offset+n)
	from := margin + offset
	return buffer[from : from+n : from+n], func() bool {
		return !slices.ContainsFunc(slices.Concat(buffer[:from], buffer[from+n:]), func(v T) bool { return v != guard })
	}
}

// eachPlacement calls try with every length and every alignment within a vector
// register; in a short run, with one alignment for each length.
func eachPlacement(try func(n, offset int)) {
	for n := range longest + 1 {
		for offset := range 2 * tile {
			if !testing.Short() || offset == 3*n%(2*tile) {
				try(n, offset)
			}
		}
	}
}

// Each block must repeat, bit for bit, its part of one long block, which is
// itself held to the definition.
func TestEveryLengthAndAlignment(t *testing.T) {
	const total = longest + 2*tile
	eachShape(t, total, func(t *testing.T, c *trial, table *Table) {
		if err := c.check(table, total); err != nil {
			t.Fatal(err)
		}
		whole, bits := decodeAll(table, c.samples, c.stride, total), softWidth(table)
		eachPlacement(func(n, offset int) {
			// A kernel that used a sample beyond these would skip its vector.
			samples, _ := guarded(max(n-1, 0)*c.stride+c.dim, offset, float32(math.Inf(1)))
			copy(samples, c.samples[offset*c.stride:])
			for _, decide := range []func([]uint16, []float32, int) int{table.Hard, table.Scan} {
				hard, intact := guarded[uint16](n, offset, 0xdead)
				if decide(hard, samples, c.stride) != 0 || !intact() || !slices.Equal(hard, whole.hard[offset:][:n]) {
					t.Fatalf("%d decisions at offset %d are wrong", n, offset)
				}
			}
			soft, intact := guarded[float32](n*bits, offset, 777)
			if table.Soft(soft, samples, c.stride, 1, 50) != 0 || !intact() || !slices.Equal(soft, whole.soft[offset*bits:][:n*bits]) {
				t.Fatalf("soft bits of %d vectors at offset %d are wrong", n, offset)
			}
		})
	})
}

func TestNonFiniteVectorsAreSkippedAlone(t *testing.T) {
	const n = chunk + tile + 3
	eachShape(t, n, func(t *testing.T, c *trial, table *Table) {
		clean, bits := decodeAll(table, c.samples, c.stride, n), softWidth(table)
		for k, at := range []int{0, 1, 7*c.stride + c.dim - 1, chunk * c.stride, len(c.samples) - 1} {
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
			if got := decodeAll(table, samples, c.stride, n); !got.equal(want) {
				t.Errorf("%g at %d: skipped %d of %d, or changed others", samples[at], at, got.skipped, want.skipped)
			}
		}
	})
}

// Far out only the direction decides, however far that is.
func TestHugeSamplesKeepTheirDirection(t *testing.T) {
	const n = 19
	eachShape(t, n, func(t *testing.T, c *trial, table *Table) {
		table.SetInput(c.mean(0), 0.5+0.25i)
		scaled := func(by float32) results {
			samples := slices.Clone(c.samples)
			for i := range samples {
				samples[i] *= by
			}
			return decodeAll(table, samples, c.stride, n)
		}
		want := scaled(0x1p40)
		for _, by := range []float32{0x1p62, 0x1p66, 0x1p90, 0x1p122} {
			if !scaled(by).equal(want) {
				t.Errorf("samples of %g decode differently", by)
			}
		}
	})
}

func TestSoftBitsAreAlwaysFinite(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	eachShape(t, tile, func(t *testing.T, c *trial, table *Table) {
		c.samples[0], c.samples[len(c.samples)-1] = math.MaxFloat32, -math.MaxFloat32
		soft := make([]float32, tile*softWidth(table))
		for _, s := range [][2]float32{{inf, inf}, {-1e38, 1e38}, {0, inf}, {nan, 1}, {1, nan}, {1, -1}} {
			if table.Soft(soft, c.samples, c.stride, s[0], s[1]) != 0 || !dense.Finite(soft) {
				t.Errorf("scale %g, clip %g: %v", s[0], s[1], soft)
			}
		}
	})
}

func TestQuantize(t *testing.T) {
	inf := float32(math.Inf(1))
	cases := []struct {
		llr     float32
		want    int8
		clipped int
	}{
		{0, 0, 0}, {0.25, 0, 0}, {0.75, 2, 0}, {-1.25, -2, 0}, {0.26, 1, 0}, {int8Edge / 2, 127, 0}, {-int8Edge / 2, -127, 0},
		{63.75, 127, 1}, {-63.75, -127, 1}, {3e38, 127, 1}, {inf, 127, 1}, {-inf, -127, 1}, {inf - inf, 0, 0},
	}
	eachKernel(t, func(t *testing.T, vector bool) {
		eachPlacement(func(n, offset int) {
			llr, _ := guarded(n, offset, inf)
			want, clipped := make([]int8, n), 0
			for i := range llr {
				c := cases[(i+offset)%len(cases)]
				llr[i], want[i], clipped = c.llr, c.want, clipped+c.clipped
			}
			got, intact := guarded[int8](n, offset, -128)
			if count := quantize(got, llr, 2, vector); count != clipped || !slices.Equal(got, want) || !intact() {
				t.Fatalf("%v gives %v with %d clipped, want %v with %d", llr, got, count, want, clipped)
			}
		})
	})
}

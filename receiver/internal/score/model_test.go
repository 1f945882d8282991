package score

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

func identity(dim int) []float64 {
	a := make([]float64, dim*dim)
	for i := range dim {
		a[i*dim+i] = 1
	}
	return a
}

// wholePoints returns every vector of dim whole numbers below side.
func wholePoints(side, dim int) (points []float64) {
	for j := range int(math.Pow(float64(side), float64(dim))) {
		for k := 0; k < dim; k, j = k+1, j/side {
			points = append(points, float64(j%side))
		}
	}
	return points
}

// The numbers here are exact in float32, and so are the ties.
func TestTiesGoToTheLowerSymbol(t *testing.T) {
	eachKernel(t, func(t *testing.T, vector bool) {
		for _, s := range []struct{ side, dim int }{{2, 1}, {33, 1}, {2, 2}, {4, 2}, {5, 2}, {9, 2}, {16, 2}, {2, 4}, {3, 3}} {
			means := wholePoints(s.side, s.dim)
			c := trial{m: len(means) / s.dim, dim: s.dim, stride: s.dim, means: means, precision: identity(s.dim)}
			for _, v := range wholePoints(2*s.side, s.dim) {
				c.samples = append(c.samples, float32(v)/2)
			}
			for i, got := range decodeAll(c.table(vector), c.samples, s.dim, len(c.samples)/s.dim).hard {
				scores, _ := c.scores(i)
				if want := slices.Index(scores, slices.Max(scores)); int(got) != want {
					t.Fatalf("%v: vector %d decodes as %d, want %d", s, i, got, want)
				}
			}
		}
	})
}

func TestSingularPrecision(t *testing.T) {
	const n = 100
	eachKernel(t, func(t *testing.T, vector bool) {
		c := newTrial(shape{64, 2, 2, 2}, n, 0.3, 1)
		c.means = wholePoints(8, 2)
		for _, c.precision = range [][]float64{{0.36, 0.48, 0.48, 0.64}, {1e-34, 1e-16, 1e-16, 1}, {1, 0, 0, -1e-17}} {
			if err := c.check(c.table(vector), n); err != nil {
				t.Errorf("%v: %v", c.precision, err)
			}
		}
		// The last metric sees only the first real, so each column is one tie.
		if got := decodeAll(c.table(vector), c.samples, 2, n).hard; slices.Max(got) >= 8 {
			t.Errorf("a tie went to symbol %d", slices.Max(got))
		}
	})
}

func TestModelThatTellsNothingApartGivesZeros(t *testing.T) {
	eachKernel(t, func(t *testing.T, vector bool) {
		c := newTrial(shape{32, 3, 3, 3}, 20, 0.3, 1)
		want := results{hard: make([]uint16, 20), soft: make([]float32, 100)}
		if !decodeAll(New(32, 3), c.samples, 3, 20).equal(want) {
			t.Error("a new table tells symbols apart")
		}
		for name, model := range map[string][2][]float64{
			"no precision": {c.means, make([]float64, 9)},
			"equal means":  {make([]float64, 96), c.precision},
			"overflow":     {fixture.Scale(c.means, 1e300), fixture.Scale(c.precision, 1e300)},
		} {
			table := c.table(vector)
			table.Set(model[0], model[1])
			table.Index()
			if !decodeAll(table, c.samples, 3, 20).equal(want) {
				t.Errorf("%s: not all zeros", name)
			}
		}
	})
}

func TestSearchesOnlyTheSpanOfTheMeans(t *testing.T) {
	for s, want := range map[shape]int{{256, 2, 16, 2}: 2, {64, 1, 9, 1}: 2, {81, 4, 64, 64}: 4, {6, 9, 9, 9}: 5, {16, 4, 4, 4}: 4} {
		table := newTrial(s, 0, 0, 1).table(false)
		if table.rank != want || table.grid.ready != (want == plane) {
			t.Errorf("%v: rank %d, want %d; indexed: %t", s, table.rank, want, table.grid.ready)
		}
	}
}

// The definition sees the samples as they were rounded, so the table may lose
// nothing further, in any units.
func TestUnitsAndOffsetsCostNoAccuracy(t *testing.T) {
	const n = 40
	eachShape(t, n, func(t *testing.T, c *trial, table *Table) {
		for _, u := range []struct{ even, odd, offset float64 }{{3, 3, 1e6 + 0.3}, {1e-25, 1e-25, 0}, {1e25, 1e25, -1e28}, {1e-6, 1e6, 0}} {
			if u.even != u.odd && c.stride%2 == 1 {
				continue
			}
			moved, unit := *c, [2]float64{u.even, u.odd}
			moved.means, moved.precision, moved.samples = nil, nil, nil
			for i, v := range c.means {
				moved.means = append(moved.means, v*unit[i%c.dim%2]+u.offset)
			}
			for i, v := range c.precision {
				moved.precision = append(moved.precision, v/unit[i/c.dim%2]/unit[i%c.dim%2])
			}
			for i, v := range c.samples {
				moved.samples = append(moved.samples, float32(float64(v)*unit[i%2]+u.offset))
			}
			if err := moved.check(moved.table(table.vector), n); err != nil {
				t.Errorf("%v: %v", u, err)
			}
		}
	})
}

func TestSetInputUndoesPivotAndGain(t *testing.T) {
	const n = 40
	eachKernel(t, func(t *testing.T, vector bool) {
		for _, s := range []shape{{64, 2, 2, 2}, {16, 4, 6, 6}, {8, 3, 3, 3}, {4, 1, 1, 1}} {
			for _, size := range []float64{1e-30, 1, -7, 1e30} {
				c, gain := newTrial(s, n, 0.5, 1), cmplx.Rect(size, float64(1-s.dim%2))
				pivot := fixture.Scale(c.mean(1), size)
				turned := make([]float32, len(c.samples))
				for i, v := range c.samples {
					y := real(gain) * float64(v)
					if s.dim%2 == 0 {
						y += float64(2*(i%2)-1) * imag(gain) * float64(c.samples[i^1])
					}
					turned[i] = float32(y + pivot[i%s.dim])
				}
				table := c.table(vector)
				table.SetInput(pivot, gain)
				got := decodeAll(table, turned, s.dim, n)
				if err := c.verify(got.hard, got.soft, 1, 50); err != nil {
					t.Errorf("%v, gain %g: %v", s, gain, err)
				}
				table.Set(c.means, c.precision)
				if !decodeAll(table, turned, s.dim, n).equal(got) {
					t.Errorf("%v, gain %g: Set lost the input transform", s, gain)
				}
			}
		}
	})
}

func TestSetForgetsTheModelBefore(t *testing.T) {
	eachShape(t, 30, func(t *testing.T, c *trial, table *Table) {
		used := newTrial(shape{c.m, c.dim, c.dim, c.dim}, 0, 0, 9).table(table.vector)
		used.Set(c.means, c.precision)
		if !decodeAll(used, c.samples, c.stride, 30).equal(decodeAll(table, c.samples, c.stride, 30)) {
			t.Error("a used table differs from a new one")
		}
	})
}

// The rotation gathers all 64 coordinates into one, eight times as large.
func TestLineAlongTheDiagonal(t *testing.T) {
	const m, dim, n = 32, 64, 9
	c := trial{m: m, dim: dim, stride: dim, precision: identity(dim)}
	for j := range m {
		c.means = append(c.means, slices.Repeat([]float64{float64(j)}, dim)...)
	}
	for i := range n {
		c.samples = append(c.samples, slices.Repeat([]float32{3.7 * float32(i)}, dim)...)
	}
	eachKernel(t, func(t *testing.T, vector bool) {
		if err := c.check(c.table(vector), n); err != nil {
			t.Error(err)
		}
	})
}

// A model file may hold any numbers, and no model may make the table panic.
func TestAbsurdModelsGiveUsableOutput(t *testing.T) {
	const n = 2*tile + 1
	eachKernel(t, func(t *testing.T, vector bool) {
		rng := rand.New(rand.NewPCG(5, 6))
		absurd := func(count int) []float64 {
			size, spread := 600*rng.Float64()-300, []float64{0, 1, 5, 100}[rng.IntN(4)]
			size *= float64(rng.IntN(2))
			values := make([]float64, count)
			for i := range values {
				values[i] = float64(rng.IntN(5)-1) * math.Pow(10, size+spread*rng.NormFloat64())
			}
			return values
		}
		for range 500 {
			m, dim := 2<<rng.IntN(6), 1+rng.IntN(5)
			c := trial{m: m, dim: dim, means: absurd(m * dim), precision: absurd(dim * dim)}
			for _, v := range absurd(n * dim) {
				c.samples = append(c.samples, float32(v))
			}
			table := c.table(vector)
			if gain := absurd(2); rng.IntN(2) == 0 {
				table.SetInput(absurd(dim), complex(gain[0], gain[1]))
			}
			if got := decodeAll(table, c.samples, dim, n); int(slices.Max(got.hard)) >= m || !dense.Finite(got.soft) {
				t.Fatalf("%+v gives %+v", c, got)
			}
		}
	})
}

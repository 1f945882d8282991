package score

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// eachKernel runs a test on the Go kernels, and on the assembly if there is any.
func eachKernel(t *testing.T, test func(t *testing.T, vector bool)) {
	t.Helper()
	for _, name := range Kernels() {
		t.Run(name, func(t *testing.T) { test(t, name != portableName) })
	}
}

// eachShape runs a test on every kernel, with n noisy vectors of every shape.
func eachShape(t *testing.T, n int, test func(t *testing.T, c *trial, table *Table)) {
	t.Helper()
	eachKernel(t, func(t *testing.T, vector bool) {
		for _, s := range checkShapes() {
			t.Run(s.String(), func(t *testing.T) {
				c := newTrial(s, n, 0.7, 2)
				test(t, c, c.table(vector))
			})
		}
		for _, s := range latticeShapes() {
			t.Run(s.String(), func(t *testing.T) {
				c := newLatticeTrial(s, n, 0.7, 2)
				table := c.table(vector)
				if !table.lattice.ready {
					t.Fatal("the lattice was not found")
				}
				test(t, c, table)
			})
		}
	})
}

// results are all that a table makes of some vectors.
type results struct {
	hard    []uint16
	soft    []float32 // none unless m is a power of two
	skipped int
}

func softWidth(t *Table) int {
	if 1<<t.bits != t.m {
		return 0
	}
	return t.bits
}

func decodeAll(t *Table, samples []float32, stride, n int) results {
	r := results{hard: make([]uint16, n), soft: make([]float32, n*softWidth(t))}
	r.skipped = t.Hard(r.hard, samples, stride)
	t.Soft(r.soft, samples, stride, 1, 50)
	return r
}

func (r results) equal(o results) bool {
	return slices.Equal(r.hard, o.hard) && slices.Equal(r.soft, o.soft) && r.skipped == o.skipped
}

func TestAgreesWithDefinition(t *testing.T) {
	for _, name := range Kernels() {
		if err := Check(name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCheckSeesAWrongTable(t *testing.T) {
	c := newTrial(shape{16, 2, 2, 2}, 200, 0.7, 1)
	table := c.table(false)
	table.unit *= 1.001
	if c.check(table, 200) == nil {
		t.Error("soft bits 0.1% too large pass")
	}
	c = newTrial(shape{15, 2, 2, 2}, 200, 0.7, 1)
	table = c.table(false)
	table.groups[0][1] += 0.05
	if c.check(table, 200) == nil {
		t.Error("a biased codeword passes")
	}
}

func TestRandomShapes(t *testing.T) {
	shapes := []shape{{4096, 2, 2, 2}, {4095, 3, 3, 3}, {2048, 2, 4, 2}, {2, 2, 64, 64}, {128, 64, 64, 1}}
	rng := rand.New(rand.NewPCG(1, 1))
	for dim := 1; dim <= 64; dim++ {
		m := 2 + rng.IntN(40)
		if dim%3 == 0 {
			m = 2 << rng.IntN(5)
		}
		shapes = append(shapes, shape{m, 1 + rng.IntN(dim), dim, 1 + rng.IntN(dim+2)})
	}
	eachKernel(t, func(t *testing.T, vector bool) {
		for i, s := range shapes {
			if testing.Short() && i%4 != 0 {
				continue
			}
			c := newTrial(s, 11, 0.4, 3)
			if err := c.check(c.table(vector), 11); err != nil {
				t.Errorf("%v: %v", s, err)
			}
		}
	})
}

func TestCopyDecodesAlikeAndStandsAlone(t *testing.T) {
	eachShape(t, 50, func(t *testing.T, c *trial, table *Table) {
		table.SetInput(c.mean(0), 1.1+0.2i)
		want := decodeAll(table, c.samples, c.stride, 50)
		other := newTrial(shape{c.m, c.dim, c.dim, c.dim}, 0, 0, 9)
		duplicate := other.table(table.vector)
		duplicate.CopyFrom(table)
		if duplicate.grid.ready != table.grid.ready {
			t.Error("the search structure was not copied")
		}
		table.Set(other.means, other.precision)
		table.Index()
		if !decodeAll(duplicate, c.samples, c.stride, 50).equal(want) {
			t.Error("the copy decodes differently")
		}
	})
}

func TestNothingAllocates(t *testing.T) {
	eachShape(t, 21, func(t *testing.T, c *trial, table *Table) {
		duplicate := New(c.m, c.dim)
		c.samples[0], c.samples[len(c.samples)-1] = float32(math.NaN()), math.MaxFloat32
		allocations := testing.AllocsPerRun(3, func() {
			// These move to the heap if a kernel lets its arguments escape.
			var hard [21]uint16
			var soft [21 * 10]float32
			var bytes [len(soft)]int8
			table.Set(c.means, c.precision)
			table.SetInput(c.mean(1), 1i+1)
			table.Scan(hard[:], c.samples, c.stride)
			table.Index()
			duplicate.CopyFrom(table)
			duplicate.Hard(hard[:], c.samples, c.stride)
			duplicate.Soft(soft[:21*softWidth(table)], c.samples, c.stride, 1, 9)
			Quantize(bytes[:], soft[:], 8)
			if table.Quantizes() {
				duplicate.SoftInt8(bytes[:21*table.bits], c.samples, c.stride, 1, 9, 8)
			}
		})
		if allocations != 0 {
			t.Errorf("%g allocations", allocations)
		}
	})
}

func TestFootprintIsWhatNewAllocates(t *testing.T) {
	footprint := func(m, dim int) int {
		return int(unsafe.Sizeof(Table{})) + store.Measure(func(st *store.Store) { new(Table).Layout(st, m, dim) })
	}
	if got := footprint(16, 2); got > 8<<10 {
		t.Errorf("16 points in the plane take %d bytes", got)
	}
	for _, s := range [][2]int{{2, 1}, {16, 2}, {256, 2}, {64, 16}, {4096, 64}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		table := New(s[0], s[1])
		runtime.ReadMemStats(&after)
		runtime.KeepAlive(table)
		// The store allows for the allocator's rounding, on average.
		got, want := int(after.TotalAlloc-before.TotalAlloc), footprint(s[0], s[1])
		if got < want-want/16 || got > want+want/16 {
			t.Errorf("%v: New takes %d bytes, its footprint is %d", s, got, want)
		}
	}
}

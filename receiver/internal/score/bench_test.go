package score

import (
	"fmt"
	"testing"
	"time"
)

const benchBlock = 4096

// benchShapes are planar codebooks, windows over them, and full-rank ones.
func benchShapes() []shape {
	return []shape{
		{4, 1, 1, 1}, {4, 2, 2, 2}, {16, 2, 2, 2}, {32, 2, 2, 2}, {64, 2, 2, 2}, {256, 2, 2, 2}, {4096, 2, 2, 2},
		{16, 2, 16, 2}, {256, 2, 16, 16}, {16, 16, 16, 2}, {256, 8, 8, 8},
	}
}

// eachBench reports the least time of an item in any call, which other work on
// the machine disturbs less than the mean.
func eachBench(b *testing.B, items int, prepare func(c *trial, t *Table) func()) {
	b.Helper()
	run := func(name string, c *trial) {
		b.Run(name, func(b *testing.B) {
			work, least := prepare(c, c.table(hasVector())), time.Hour
			if work == nil {
				b.Skip("the call is not for this model")
			}
			for b.Loop() {
				start := time.Now()
				work()
				least = min(least, time.Since(start))
			}
			b.ReportMetric(float64(least)/float64(items), "least-ns/item")
		})
	}
	for _, s := range benchShapes() {
		run(s.String(), newTrial(s, benchBlock, usualNoise, 1))
	}
	for m := 4; m <= 1024; m *= 4 {
		for _, s := range []latticeShape{{m, 2, 0, true}, {m, 2, 0.6, true}} {
			run("lattice/"+s.String(), newLatticeTrial(s, benchBlock, usualNoise, 1))
		}
	}
}

func BenchmarkHard(b *testing.B) {
	dst := make([]uint16, benchBlock)
	eachBench(b, benchBlock, func(c *trial, t *Table) func() {
		return func() { t.Hard(dst, c.samples, c.stride) }
	})
}

func BenchmarkScan16(b *testing.B) {
	dst := make([]uint16, 16)
	eachBench(b, benchBlock, func(c *trial, t *Table) func() {
		return func() {
			for at := 0; at < benchBlock; at += len(dst) {
				t.Scan(dst, c.samples[at*c.stride:], c.stride)
			}
		}
	})
}

func BenchmarkSoft(b *testing.B) {
	eachBench(b, benchBlock, func(c *trial, t *Table) func() {
		dst := make([]float32, benchBlock*t.bits)
		return func() { t.Soft(dst, c.samples, c.stride, 1, 20) }
	})
}

func BenchmarkSoftInt8(b *testing.B) {
	for _, block := range []int{32, benchBlock} {
		b.Run(fmt.Sprint("block=", block), func(b *testing.B) {
			eachBench(b, benchBlock, func(c *trial, t *Table) func() {
				if !t.Quantizes() {
					return nil
				}
				dst := make([]int8, block*t.bits)
				return func() {
					for at := 0; at < benchBlock; at += block {
						t.SoftInt8(dst, c.samples[at*c.stride:], c.stride, 1, 20, 8)
					}
				}
			})
		})
	}
}

func BenchmarkSet(b *testing.B) {
	const calls = 16
	eachBench(b, calls, func(c *trial, t *Table) func() {
		return func() {
			for range calls {
				t.Set(c.means, c.precision)
			}
		}
	})
}

func BenchmarkSetInput(b *testing.B) {
	const calls = 256
	eachBench(b, calls, func(c *trial, t *Table) func() {
		return func() {
			for range calls {
				t.SetInput(c.mean(0), 1+2i)
			}
		}
	})
}

func BenchmarkIndex(b *testing.B) {
	eachBench(b, 1, func(_ *trial, t *Table) func() {
		return func() {
			t.grid.drop()
			t.Index()
		}
	})
}

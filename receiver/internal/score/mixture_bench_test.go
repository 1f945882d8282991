package score

import (
	"fmt"
	"testing"
	"time"
)

func mixtureBenchShapes() (shapes []mixtureShape) {
	for _, m := range []int{4, 16, 64, 256} {
		for _, components := range []int{1, 2, 3, 4, 16} {
			shapes = append(shapes, mixtureShape{shape{m, 2, 2, 2}, components, false})
		}
		shapes = append(shapes, mixtureShape{shape{m, 2, 2, 2}, 1, true})
	}
	for _, s := range []shape{{4, 1, 1, 1}, {16, 2, 8, 8}, {16, 8, 8, 8}} {
		shapes = append(shapes, mixtureShape{s, 1, false}, mixtureShape{s, 2, false}, mixtureShape{s, 4, false})
	}
	return shapes
}

// eachMixtureBench times a mixture's work in turn with a Table's, on blocks of
// two lengths. It reports the ratio of their least times, for each component.
func eachMixtureBench(b *testing.B, prepare func(c *mixtureTrial, n int) (mixture, plain func(samples []float32))) {
	b.Helper()
	for _, n := range []int{benchBlock, 32} {
		for _, s := range mixtureBenchShapes() {
			b.Run(fmt.Sprintf("block=%d/%v", n, s), func(b *testing.B) {
				c := newMixtureTrial(s, benchBlock, usualNoise, 1)
				mixture, plain := prepare(c, n)
				least := [2]time.Duration{time.Hour, time.Hour}
				for b.Loop() {
					for i, work := range []func([]float32){mixture, plain} {
						start := time.Now()
						for at := 0; at < benchBlock; at += n {
							work(c.samples[at*c.stride:])
						}
						least[i] = min(least[i], time.Since(start))
					}
				}
				b.ReportMetric(float64(least[0])/benchBlock, "least-ns/item")
				b.ReportMetric(float64(least[0])/float64(least[1])/float64(s.components), "tables/component")
			})
		}
	}
}

func BenchmarkMixtureSoft(b *testing.B) {
	eachMixtureBench(b, func(c *mixtureTrial, n int) (mixture, plain func([]float32)) {
		t, table := c.table(hasVector()), c.trial.table(hasVector())
		dst := make([]float32, n*t.bits)
		return func(samples []float32) { t.Soft(dst, samples, c.stride, 1, 20) },
			func(samples []float32) { table.Soft(dst, samples, c.stride, 1, 20) }
	})
}

func BenchmarkMixtureHard(b *testing.B) {
	eachMixtureBench(b, func(c *mixtureTrial, n int) (mixture, plain func([]float32)) {
		t, table := c.table(hasVector()), c.trial.table(hasVector())
		dst := make([]uint16, n)
		return func(samples []float32) { t.Hard(dst, samples, c.stride) },
			func(samples []float32) { table.Scan(dst, samples, c.stride) }
	})
}

func BenchmarkMixtureUpdate(b *testing.B) {
	for _, s := range []mixtureShape{{shape{16, 2, 2, 2}, 3, false}, {shape{256, 2, 2, 2}, 2, true}, {shape{16, 2, 8, 8}, 3, false}} {
		c := newMixtureTrial(s, 0, usualNoise, 1)
		t := c.table(hasVector())
		for _, update := range []struct {
			name string
			call func()
		}{
			{"Set", func() { t.Set(c.means, &c.Mixture) }},
			{"SetInput", func() { t.SetInput(c.mean(0), 1+2i) }},
			{"SetSpread", func() { t.SetSpread(1.5) }},
		} {
			b.Run(update.name+"/"+s.String(), func(b *testing.B) {
				for b.Loop() {
					update.call()
				}
			})
		}
	}
}

package trellis

import (
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

func BenchmarkDetector(b *testing.B) {
	const blocks = 256 // too many for a branch predictor to learn
	for _, s := range []shape{
		{2, 0, 6, true}, {4, 0, 3, false}, {16, 0, 3, false}, {64, 0, 3, false}, {256, 0, 3, false},
		{2, 4, 0, true}, {4, 2, 0, false}, {4, 2, 4, false}, {16, 1, 0, false}, {16, 1, 3, false},
		{2, 6, 0, true}, {2, 6, 8, true}, {4, 3, 8, false}, {2, 8, 0, true},
	} {
		c := newTrial(s, true, blocks*Block+Lag, 0.1, seed)
		hard, soft := make([]uint16, Block), make([]float32, Block*c.bits)
		for _, job := range []struct {
			name string
			work func(z []complex64)
		}{
			{"Hard", func(z []complex64) { c.Run(z); c.Hard(hard); c.Advance() }},
			{"Soft", func(z []complex64) { c.Run(z); c.Soft(soft); c.Advance() }},
			{"Set", func([]complex64) { c.Set(&c.Channel) }},
		} {
			b.Run(job.name+"/"+s.String(), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					job.work(c.z[i%blocks*Block:])
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/Block, "ns/symbol")
				b.ReportMetric(float64(store.Measure(func(st *store.Store) { new(Detector).Layout(st, s.m, s.states()) })), "bytes")
			})
		}
	}
}

package ofdm_test

import (
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

func BenchmarkTrackSoft(b *testing.B) {
	linear, amplified := packets(64, 26), packets(64, 30)
	linear.Frequency, amplified.Drive = 0.01, 0.5
	for _, c := range []struct {
		name string
		link fixture.OFDM
		rows int
	}{
		{"52 carriers", linear, 2000}, {"packets of 24 rows", linear, 24},
		{"amplifier", amplified, 2000}, {"600 carriers", broadcast(64, 26), 200},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, rows := newFor(c.link), c.link.Draw(1, c.rows)
			llr := trackSoft(r, rows)
			b.ReportAllocs()
			for b.Loop() {
				check(b, r.StartBurst())
				must(r.TrackSoft(llr, rows.Cells, rows.Sent))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(rows.Symbols)), "ns/cell")
		})
	}
}

package receiver_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/marginrx/marginrx/receiver"
)

// BenchmarkPaperCalls replays short calls of Observe from cold, and keeps the least
// time of each. It reports their median, and over that the first and the worst of the rest.
func BenchmarkPaperCalls(b *testing.B) {
	const calls, length = 64, 256
	for _, learner := range []receiver.Learner{receiver.Additive, receiver.Nonlinear, receiver.General} {
		for _, m := range []int{16, 256} {
			b.Run(fmt.Sprint(learner, "/m=", m), func(b *testing.B) {
				link := benchLink(m)
				r := must(receiver.New(receiver.Config{Codebook: newFor(link).Config().Codebook, Learner: learner}))
				samples, sent := link.Draw(2, calls*length)
				least := slices.Repeat([]time.Duration{time.Hour}, calls)
				for b.Loop() {
					r.Reset()
					for i := range least {
						start := time.Now()
						check(b, r.Observe(samples[2*i*length:][:2*length], sent[i*length:][:length]))
						least[i] = min(least[i], time.Since(start))
					}
				}
				median := float64(slices.Sorted(slices.Values(least))[calls/2])
				b.ReportMetric(median/length, "median-ns/symbol")
				b.ReportMetric(float64(least[0])/median, "first/median")
				b.ReportMetric(float64(slices.Max(least[1:]))/median, "worst/median")
			})
		}
	}
}

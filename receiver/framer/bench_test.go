package framer

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/marginrx/marginrx/receiver"
)

const benchSymbols = 16000

// BenchmarkOverhead times each way to synchronise beside the receiver's own calls, in ns a symbol.
// The jobs take turns, and each keeps the least time of its turns.
func BenchmarkOverhead(b *testing.B) {
	for _, shape := range [][2]int{{1000, 64}, {128, 16}} {
		length, pilots := shape[0], shape[1]
		l := newLink("qam16", pilots, int64(length)).frames(benchSymbols / length).noise(20)
		l.config.Spans = 1024
		samples, symbols := receiver.Floats(l.samples), make([]uint16, 4*benchSymbols)
		r := l.framer(plain).r
		jobs := map[string]func(){"receiver": func() {
			for frame := range slices.Chunk(samples, 2*length) {
				_ = r.Observe(frame[:2*pilots], l.config.Pilots)
				must(r.Track(symbols, frame[2*pilots:]))
			}
		}}
		for sync, name := range []string{Fixed: "fixed", Hinted: "hinted", Search: "search"} {
			l.config.Sync = Sync(sync)
			f := l.framer(plain)
			_ = f.Hint(0, 0)
			jobs[name] = func() { must(f.Decode(symbols, samples)) }
		}
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			times := map[string][]time.Duration{}
			for b.Loop() {
				for name, job := range jobs {
					start := time.Now()
					job()
					times[name] = append(times[name], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			for name, each := range times {
				b.ReportMetric(float64(slices.Min(each))/benchSymbols, name+"-ns/symbol")
			}
		})
	}
}

// BenchmarkNoise times a search that finds nothing. Each piece of the stream keeps its least time.
func BenchmarkNoise(b *testing.B) {
	const piece = 250
	noise := receiver.Floats(newLink("qpsk", 0, 0).idle(benchSymbols).noise(0).samples)
	llr := make([]float32, 16*benchSymbols)
	for _, l := range []*link{searched("qam16", 64, 1000), searched("qam16", 16, 1600).comb()} {
		l.config.Spans = 0
		f := l.framer(plain)
		b.Run(fmt.Sprint(len(l.config.Pilots)), func(b *testing.B) {
			least := slices.Repeat([]time.Duration{time.Hour}, benchSymbols/piece)
			for b.Loop() {
				for i := range least {
					start := time.Now()
					must(f.Soft(llr, noise[2*i*piece:][:2*piece]))
					least[i] = min(least[i], time.Since(start))
				}
			}
			var sum time.Duration
			for _, each := range least {
				sum += each
			}
			b.ReportMetric(float64(sum)/benchSymbols, "ns/symbol")
		})
	}
}

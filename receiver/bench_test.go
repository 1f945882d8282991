package receiver_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

const benchSymbols, benchBlock = 65536, 4096

// benchLink is square QAM through a skewed channel, with about 1% of errors.
func benchLink(m int) fixture.Link {
	sigma := map[int]float64{4: 0.3, 16: 0.12, 64: 0.055, 256: 0.027}[m]
	link := qamLink(m, fixture.Ellipse(0.6, sigma, sigma/2))
	link.Means = mapPoints(link.Codebook, func(z complex128) []complex128 { return []complex128{z*(0.9+0.4i) + complex(0.1*imag(z), 0)} })
	link.Pilots = 1000
	return link
}

func benchStream(b *testing.B, call func(r *receiver.Receiver, samples []float32, sent []uint16) error) {
	for _, m := range []int{4, 16, 64, 256} {
		b.Run(fmt.Sprint("m=", m), func(b *testing.B) {
			link := benchLink(m)
			r := trained(b, link, 1)
			samples, sent := link.Draw(2, benchSymbols)
			b.ReportAllocs()
			for at := 0; b.Loop(); at = (at + benchBlock) % benchSymbols {
				check(b, call(r, samples[2*at:][:2*benchBlock], sent[at:][:benchBlock]))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchBlock, "ns/symbol")
		})
	}
}

func BenchmarkObserve(b *testing.B) { benchStream(b, (*receiver.Receiver).Observe) }

func benchOutput[T any](b *testing.B, call func(*receiver.Receiver, []T, []float32) (int, error)) {
	dst := make([]T, 8*benchBlock)
	benchStream(b, func(r *receiver.Receiver, samples []float32, _ []uint16) error {
		_, err := call(r, dst, samples)
		return err
	})
}

func BenchmarkDecode(b *testing.B)   { benchOutput(b, (*receiver.Receiver).Decode) }
func BenchmarkSoft(b *testing.B)     { benchOutput(b, (*receiver.Receiver).Soft) }
func BenchmarkSoftInt8(b *testing.B) { benchOutput(b, (*receiver.Receiver).SoftInt8) }
func BenchmarkTrack(b *testing.B)    { benchOutput(b, (*receiver.Receiver).Track) }

// BenchmarkTrain has 1000 pilots of 64-QAM, with and without room for a mixture.
func BenchmarkTrain(b *testing.B) {
	gaussian := benchLink(64)
	gaussian.Name = "gaussian"
	neighbour := qamLink(64, plus(0.03, fixture.QAM(16), 0.5))
	neighbour.Name = "neighbour"
	for _, link := range []fixture.Link{gaussian, fixture.NamedLink("amplifier-impulses"), fixture.NamedLink("phase-noise"), neighbour} {
		for _, components := range []int{1, receiver.MaxComponents} {
			b.Run(fmt.Sprint(link.Name, "/components=", components), func(b *testing.B) {
				r := withComponents(link, components)
				samples, sent := link.Draw(1, 1000)
				b.ReportAllocs()
				for b.Loop() {
					check(b, r.Train(samples, sent))
				}
			})
		}
	}
}

// BenchmarkMixture reports the time of Soft over that with one component, for each that the mixture has.
func BenchmarkMixture(b *testing.B) {
	for _, link := range mixedLinks() {
		b.Run(link.Name, func(b *testing.B) {
			r, single := newFor(link.Link), withComponents(link.Link, 1)
			pilots, sent := link.Draw(1, link.Pilots)
			check(b, errors.Join(r.Train(pilots, sent), single.Train(pilots, sent)))
			samples, _ := link.Draw(2, benchBlock)
			llr, hard := make([]float32, 8*benchBlock), make([]uint16, benchBlock)
			follower := must(receiver.Load(saved(r)))
			least := [...]time.Duration{time.Hour, time.Hour, time.Hour}
			for b.Loop() {
				for i, call := range []func() (int, error){
					func() (int, error) { return r.Soft(llr, samples) },
					func() (int, error) { return single.Soft(llr, samples) },
					func() (int, error) { return follower.Track(hard, samples) },
				} {
					start := time.Now()
					must(call())
					least[i] = min(least[i], time.Since(start))
				}
			}
			components := float64(r.Choice().Components)
			b.ReportMetric(components, "components")
			b.ReportMetric(float64(least[0])/float64(least[1])/components, "cost/component")
			b.ReportMetric(float64(least[0])/benchBlock, "soft-ns/symbol")
			b.ReportMetric(float64(least[2])/benchBlock, "track-ns/symbol")
		})
	}
}

package receiver_test

import (
	"fmt"
	"testing"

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

func BenchmarkTrain(b *testing.B) {
	link := benchLink(64)
	r := newFor(link)
	samples, sent := link.Draw(1, 1000)
	b.ReportAllocs()
	for b.Loop() {
		check(b, r.Train(samples, sent))
	}
}

package main

import (
	"os"
	"testing"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// BenchmarkReceive times the whole command, from file to file, beside the
// library calls that it makes. The difference is the cost of input and output.
func BenchmarkReceive(b *testing.B) {
	const symbols, pilots, block = 1 << 22, 1024, 4096
	link := newTestLink(symbols, nil)
	b.Chdir(b.TempDir())
	for name, data := range map[string][]byte{"rx.cf32": packed(link.samples), "tx.u8": symbolBytes(link.sent[:pilots])} {
		noError(b, os.WriteFile(name, data, 0o644))
	}
	book, err := codebook.Named("qam16")
	noError(b, err)
	timed := func(name string, once func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				once(b)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/symbols, "ns/symbol")
		})
	}
	for track, decide := range map[string]func(*receiver.Receiver, []uint16, []float32) (int, error){
		trackDecisions: (*receiver.Receiver).Track, trackOff: (*receiver.Receiver).Decode,
	} {
		timed(track+"/command", func(b *testing.B) {
			if got := invoke(nil, "receive"+linkArgs+" -o out.u8 --track "+track); got.status != exitOK {
				b.Fatal(got.stderr)
			}
		})
		timed(track+"/library", func(b *testing.B) {
			r, err := receiver.New(receiver.Config{Codebook: book})
			noError(b, err)
			noError(b, r.Observe(link.samples[:2*pilots], link.sent[:pilots]))
			dst := make([]uint16, block)
			for i := pilots; i < symbols; i += block {
				_, err := decide(r, dst, link.samples[2*i:2*min(i+block, symbols)])
				noError(b, err)
			}
		})
	}
}

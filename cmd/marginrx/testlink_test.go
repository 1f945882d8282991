package main

import (
	"encoding/binary"
	"math"
	"os"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

// linkArgs names the files of a testLink.
const linkArgs = " --codebook qam16 --rx rx.cf32 --tx tx.u8"

// A testLink is a capture of 16-QAM that is turned by 1 radian, so that it
// decodes almost without error after learning, and not at all before.
type testLink struct {
	samples []float32
	sent    []uint16
}

// newTestLink draws n symbols. Pilot, if not nil, may fix the symbol at a position.
func newTestLink(n int, pilot func(position int) (symbol uint16, ok bool)) testLink {
	const cos, sin = 0.5403, 0.8415
	book := fixture.QAM(16)
	link := fixture.Link{Codebook: book, CodeDim: 2, Means: make([]float64, len(book)), Dim: 2, Noise: fixture.Ellipse(0.6, 0.07, 0.03)}
	samples, sent := link.Draw(1, n)
	for i := range sent {
		if pilot != nil {
			if symbol, ok := pilot(i); ok {
				sent[i] = symbol
			}
		}
		x, y := book[2*sent[i]], book[2*sent[i]+1]
		samples[2*i] += float32(cos*x - sin*y)
		samples[2*i+1] += float32(sin*x + cos*y)
	}
	return testLink{samples, sent}
}

// drift adds a carrier offset, in radians a symbol, from the symbol at first on.
func (l testLink) drift(first int, offset float64) testLink {
	for i := first; i < len(l.sent); i++ {
		sin, cos := math.Sincos(offset * float64(i-first))
		z := complex(l.samples[2*i], l.samples[2*i+1]) * complex64(complex(cos, sin))
		l.samples[2*i], l.samples[2*i+1] = real(z), imag(z)
	}
	return l
}

// enter moves to a new folder that holds the link as rx.cf32 and tx.u8.
func (l testLink) enter(t *testing.T) testLink {
	t.Helper()
	t.Chdir(t.TempDir())
	writeFile(t, "rx.cf32", packed(l.samples))
	writeFile(t, "tx.u8", symbolBytes(l.sent))
	return l
}

func packed(values any) []byte {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return data
}

func symbolBytes(symbols []uint16) []byte {
	data := make([]byte, len(symbols))
	for i, s := range symbols {
		data[i] = byte(s)
	}
	return data
}

// wantErrorRate checks that output has one byte for each sent symbol, of which at most limit are wrong.
func wantErrorRate(t *testing.T, output string, sent []uint16, limit float64) {
	t.Helper()
	if len(output) != len(sent) {
		t.Fatalf("%d decisions for %d symbols", len(output), len(sent))
	}
	rate := fixture.ErrorRate(fixture.Symbols([]byte(output)), sent)
	if t.Logf("symbol error rate %.3g", rate); rate > limit {
		t.Errorf("the symbol error rate is %.3g, above %g", rate, limit)
	}
}

// wantFiles checks how many files the current folder holds, temporary ones included.
func wantFiles(t *testing.T, n int) {
	t.Helper()
	if entries, err := os.ReadDir("."); err != nil || len(entries) != n {
		t.Errorf("the folder holds %v, want %d files (%v)", entries, n, err)
	}
}

// enterFibre moves to a new folder that holds the measured fibre link, and returns what was sent.
func enterFibre(t *testing.T) []uint16 {
	t.Helper()
	contents := map[string][]byte{}
	for _, name := range []string{"codebook.csv", "rx.cf32", "tx.u8"} {
		contents[name] = fixture.Capture(t, "arof-16qam-raw", name)
	}
	t.Chdir(t.TempDir())
	for name, data := range contents {
		writeFile(t, name, data)
	}
	return fixture.Symbols(contents["tx.u8"])
}

//go:build cgo && integration

package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/marginrx/marginrx/receiver"
)

// These match tests/speed.c.
const (
	block   = 4096
	blocks  = 16
	maxBits = 8
)

// BenchmarkThroughC has a C program and Go take turns on the same model and
// samples, and reports the best pass of each. `make bench-c` runs it.
func BenchmarkThroughC(b *testing.B) {
	symbols, soft := make([]uint16, block), make([]float32, maxBits*block)
	for _, name := range []string{"qpsk", "qam16", "qam64", "qam256"} {
		trained, samples, _ := trainedOn(b, name, blocks*block)
		model := must(trained.AppendModel(nil))
		r, timeC := must(receiver.Load(model)), startC(b, model, samples)
		b.Run(name+"/hard", func(b *testing.B) {
			compare(b, func() float64 { return timeC("h") }, samples, func(y []float32) { must(r.Decode(symbols, y)) })
		})
		b.Run(name+"/soft", func(b *testing.B) {
			compare(b, func() float64 { return timeC("s") }, samples, func(y []float32) { must(r.Soft(soft, y)) })
		})
	}
}

func compare(b *testing.B, timeC func() float64, samples []float32, decode func([]float32)) {
	bestC, bestGo := math.Inf(1), math.Inf(1)
	for b.Loop() {
		start := time.Now()
		for i := range blocks {
			decode(samples[i*2*block:][:2*block])
		}
		bestGo = min(bestGo, float64(time.Since(start)))
		bestC = min(bestC, timeC())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bestGo/(blocks*block), "Go-ns/symbol")
	b.ReportMetric(bestC/(blocks*block), "C-ns/symbol")
	b.ReportMetric(bestC/bestGo, "C/Go")
}

// startC starts the C program, and returns a function that times one of its passes.
func startC(b *testing.B, model []byte, samples []float32) func(work string) float64 {
	program := os.Getenv("MARGINRX_SPEED")
	if program == "" {
		b.Skip("run this through make bench-c, which builds the C side")
	}
	file := func(data []byte) string {
		path := filepath.Join(b.TempDir(), "data")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			b.Fatal(err)
		}
		return path
	}
	cmd := exec.CommandContext(b.Context(), program, file(model), file(must(binary.Append(nil, binary.NativeEndian, samples))))
	requests, replies := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() }) // the end of the context has killed it
	return func(work string) (nanoseconds float64) {
		must(io.WriteString(requests, work))
		must(fmt.Fscanln(replies, &nanoseconds))
		return nanoseconds
	}
}

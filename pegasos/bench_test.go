package pegasos

import (
	"fmt"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

var modelNames = map[Model]string{Additive: "additive", Nonlinear: "nonlinear", General: "general"}

// benchmarkLearner is past its first, long steps, on square QAM in the plane and
// a random codebook beyond it.
func benchmarkLearner(b *testing.B, model Model, d, m, n int) (*Learner, *Samples) {
	b.Helper()
	c := Config{Model: model, Codebook: randomMatrix(1, m, d), Lambda: 1e-3, LambdaH: 1e-2}
	if d == 2 {
		c.Codebook = squareQAM(map[int]int{16: 4, 64: 8, 256: 16, 4096: 64}[m])
	}
	l, data := must(New(c)), transmit(2, c.Codebook, linalg.Matrix{}, n, 0.03, 0.1)
	for range 200 {
		noError(b, l.Step(data))
	}
	return l, data
}

// BenchmarkStep gives the cost of an iteration on one sample, projection included.
func BenchmarkStep(b *testing.B) {
	for _, model := range []Model{Additive, Nonlinear, General} {
		for _, size := range [][2]int{{2, 16}, {2, 64}, {2, 256}, {2, 4096}, {4, 16}, {4, 256}, {8, 16}, {8, 256}, {16, 256}} {
			b.Run(fmt.Sprintf("%s/d=%d/m=%d", modelNames[model], size[0], size[1]), func(b *testing.B) {
				const n = 4096
				l, data := benchmarkLearner(b, model, size[0], size[1], n)
				for i := 0; b.Loop(); i++ {
					if err := l.Observe(data.Received.Row(i%n), data.Sent[i%n]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkStepByDataSize shows that only the cache sees the number of samples.
func BenchmarkStepByDataSize(b *testing.B) {
	for _, n := range []int{100, 10_000, 1_000_000} {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			l, data := benchmarkLearner(b, Additive, 2, 16, n)
			for b.Loop() {
				noError(b, l.Step(data))
			}
		})
	}
}

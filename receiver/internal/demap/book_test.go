package demap

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

func TestTheLeastGapIsThatOfAllRivals(t *testing.T) {
	b, rng := newBench(64, 1, 0.1, 0.01), rand.New(rand.NewPCG(seed, 0))
	for trial := range 200 {
		for i := range b.Means {
			b.Means[i] = rng.NormFloat64()
		}
		affine := trial%2 == 0
		if m := [6]float64(b.Means); affine {
			for j := range b.g.M {
				x := b.g.Codeword(j)
				b.Means[2*j], b.Means[2*j+1] = m[0]*x[0]+m[1]*x[1]+m[2], m[3]*x[0]+m[4]*x[1]+m[5]
			}
		}
		if b.book.gaps.affine(b.g.Codebook, b.Means) != affine {
			t.Fatalf("affine: %v, and taken for the opposite", affine)
		}
		want := math.Inf(1)
		for j := range b.g.M {
			for _, rival := range b.book.rivals.of(j)[1:] {
				own, other := b.mean(j), b.mean(int(rival))
				want = min(want, dense.Quadratic(b.Metric, []float64{other[0] - own[0], other[1] - own[1]}))
			}
		}
		if got := b.book.gaps.least(b.g, b.book, (*[4]float64)(b.Metric)); math.Abs(got/want-1) > 1e-6 {
			t.Fatalf("got %g, want %g", got, want)
		}
	}
}

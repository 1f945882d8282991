package demap

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

func TestTheLeastGapIsThatOfAllRivals(t *testing.T) {
	b, rng := newBench(64, 1, 0.1, 0.01), rand.New(rand.NewPCG(seed, 0))
	for range 200 {
		for i := range b.Means {
			b.Means[i] = rng.NormFloat64()
		}
		want := math.Inf(1)
		for j := range b.g.M {
			for _, rival := range b.book.rivals.of(j)[1:] {
				own, other := b.mean(j), b.mean(int(rival))
				want = min(want, dense.Quadratic(b.Metric, []float64{other[0] - own[0], other[1] - own[1]}))
			}
		}
		if got := b.book.leastGap((*[4]float64)(b.Metric)); math.Abs(got/want-1) > 1e-9 {
			t.Fatalf("got %g, want %g", got, want)
		}
	}
}

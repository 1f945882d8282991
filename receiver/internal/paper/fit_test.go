package paper

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

// A third received real takes a fit off the planar path, and leaves the other moments alone.
func TestPlanarFitMatchesPlainFit(t *testing.T) {
	rng, features := rand.New(rand.NewPCG(1, 1)), linalg.Matrix{Rows: 3, Cols: 2, Data: []float64{1, 2, -3, 0.5, 0, -1}}
	fast, plain := newFit(features, 2, 2), newFit(features, 2, 3)
	for range 50 {
		y, sent := []float64{5 + rng.NormFloat64(), rng.NormFloat64(), 0}, rng.IntN(3)
		fast.add(y[:2], sent)
		plain.add(y, sent)
	}
	for i, mean := range fast.mean {
		for j, v := range fast.scatter.Row(i) {
			if want := plain.scatter.Row(i)[j]; !(math.Abs(v-want)+math.Abs(mean-plain.mean[i]) < 1e-12) {
				t.Errorf("entry (%d, %d) is %v, with mean %v; want %v and %v", i, j, v, mean, want, plain.mean[i])
			}
		}
	}
}

package noise

import (
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

func TestEarlierRivalsHideNone(t *testing.T) {
	rng, means, step := rand.New(rand.NewPCG(1, 2)), fixture.QAM(256), make([]float64, 2)
	for anchor := range 256 {
		var carried rivals
		for range candidates {
			var fresh rivals
			a, b, c := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
			precision := []float64{a * a, a * b, a * b, b*b + c*c}
			fresh.find(means, precision, anchor, step)
			if carried.find(means, precision, anchor, step); carried != fresh || fresh.len != maxFacets {
				t.Fatalf("got %v, want %v", carried, fresh)
			}
		}
	}
}

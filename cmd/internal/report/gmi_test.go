package report

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestLossFollowsItsFormula(t *testing.T) {
	for llr := float32(-40); llr <= 40; llr += 0.0371 {
		var loss Loss
		loss.Add([]float32{llr, 0}, []uint16{0b10}, 2)
		loss.Add([]float32{0, -llr}, []uint16{0b10}, 2)
		if got, want := loss.GMI(2), 1-math.Log2(1+math.Exp(-float64(llr))); math.Abs(got-want) > 2e-6 {
			t.Fatalf("a soft bit of %g and an erasure give %g, want %g", llr, got, want)
		}
	}
}

func TestEntropyIsThatOfTheCountsOnlyIfTheyAreUneven(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ bits, symbols int }{{1, 0}, {1, 10}, {4, 100}, {12, 500}, {12, 4096}, {6, 100_000}} {
		counts := make(Histogram, 1<<c.bits)
		for range c.symbols {
			counts.Add([]uint16{uint16(rng.IntN(len(counts)))})
		}
		if got := counts.Entropy(); got != float64(c.bits) {
			t.Errorf("%d uniform symbols of %d bits have an entropy of %g", c.symbols, c.bits, got)
		}
	}
	if got := (Histogram{200, 100, 0, 100}).Entropy(); got != 1.5 {
		t.Errorf("shares of ½, ¼ and ¼ have an entropy of %g", got)
	}
}

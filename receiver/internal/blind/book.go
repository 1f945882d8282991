package blind

import (
	"math/cmplx"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// A book is one codebook on the link.
type book struct {
	shape
	usual  average    // the evidence of a sample
	centre complex128 // of the model's means
	lean   complex128 // from them to the shape's points
}

// Aim takes the model's means, which may have turned and grown away from the codebook.
func (w *Watch) Aim(means []float64) {
	for i, own := range w.g.Books {
		b := &w.books[i]
		var sum, centre, product complex128
		for j, p := range b.points {
			mean := dense.Complex(dense.Row(means, own.First+j, w.g.Dim))
			sum, centre, product = sum+mean, centre+p, product+mean*cmplx.Conj(p)
		}
		share := 1 / float64(own.Len)
		sum, centre = dense.Times(sum, share), dense.Times(centre, share)
		gain := dense.Times(dense.Times(product, share)-sum*cmplx.Conj(centre), 1/(1-dense.Power(centre)))
		b.centre, b.lean = sum-gain*centre, dense.Reciprocal(gain)
	}
}

// An average holds the evidence that a sample usually gives on each rung, and then its weight.
type average []float64

func (a average) add(evidence *ladder, samples float64) {
	_, usual := a.best()
	memory := usualNats / max(usual, float64(usualNats)/usualMemory)
	a[rungs] = dense.Clamp(a[rungs]+samples, samples, max(memory, samples))
	for rung, sum := range evidence {
		a[rung] += (sum - samples*a[rung]) / a[rungs]
	}
}

// best returns the rung with the most.
func (a average) best() (rung int, evidence float64) {
	evidence = slices.Max(a[:rungs])
	return max(slices.Index(a[:rungs], evidence), 0), evidence
}

package receiver_test

import (
	"math"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/internal/score"
)

// The fast soft bits need means that are affine to within rounding, so a learner must keep
// nothing of a term that the link lacks. One enters by chance a few times in a hundred.
func TestLinearLinksLeaveTheMeansOnALattice(t *testing.T) {
	statistical(t)
	const trials, symbols = 5, 1 << 15
	onLattice := func(r *receiver.Receiver) float64 {
		model := r.NewModel()
		table := score.New(len(model.Means)/2, 2)
		if table.Set(model.Means, model.Precision); table.Quantizes() {
			return 1
		}
		return 0
	}
	var afterTraining, afterTracking float64
	for _, m := range []int{16, 256} {
		spacing := math.Sqrt(6 / float64(m-1))
		link := qamLink(m, fixture.Ellipse(0.6, 0.2*spacing, 0.1*spacing))
		link.Means = mapPoints(link.Codebook, func(z complex128) []complex128 { return []complex128{z + complex(0.1*imag(z), 0.03)} })
		for seed := range uint64(trials) {
			r := trained(t, link, seed)
			afterTraining += onLattice(r)
			samples, _ := draw(link, trials+seed, symbols)
			must(r.Track(make([]uint16, symbols), samples))
			afterTracking += onLattice(r)
		}
	}
	if min(afterTraining, afterTracking) < trials {
		t.Errorf("of %d models, %g were lattices after training and %g after tracking", 2*trials, afterTraining, afterTracking)
	}
}

package receiver_test

import (
	"bytes"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// On a steady link the loops close seldom. They must still meet a sudden change, with no pilots to help.
func TestARestEndsWhenTheCarrierMoves(t *testing.T) {
	statistical(t)
	const n, draws = 100000, 4
	link, opening := qamLink(16, whiteAt(16.5)), framing{length: n, pilots: 500}
	errors := func(angle func(i int) float64) (sum float64) {
		for seed := range uint64(draws) {
			samples, sent := draw(link, seed, n)
			samples = transform(samples, func(i int, z complex128) complex128 { return z * cmplx.Rect(1, angle(i)) })
			sum += opening.run(t, newFor(link), samples, sent)[0]
		}
		return sum
	}
	still := errors(func(int) float64 { return 0 })
	atMost(t, "errors with steps of the CFO, over a still link's", errors(func(i int) float64 { return 3e-4 * math.Abs(float64(i%20000-10000)) })/still, 1.17)
	atMost(t, "errors with steps of the phase, over a still link's", errors(func(i int) float64 { return 0.12 * float64(i/10000) })/still, 1.17)
}

func TestARestIsAlikeInCallsOfAnySize(t *testing.T) {
	const n = 20000
	link := qamLink(16, fixture.Mixture(whiteAt(22), 0.001, fixture.White(3)))
	samples, _ := draw(link, 2, n)
	samples = transform(samples, func(i int, z complex128) complex128 {
		if i > 9000 && i%1500 < 200 { // outages that begin anywhere in a rest
			z *= 0.05
		}
		return z * cmplx.Rect(1, 1e-4*float64(i))
	})
	run := func(chunk int, reload bool) ([]int8, []byte) {
		r, llr := withComponents(link, 1), make([]int8, 4*n)
		check(t, r.Train(draw(link, 1, 4000)))
		for at := 0; at < n; at += chunk {
			if must(r.TrackSoftInt8(llr[4*at:], samples[2*at:2*min(at+chunk, n)])); reload {
				r = must(receiver.Load(saved(r)))
			}
		}
		return llr, saved(r)
	}
	want, state := run(n, false)
	for _, chunk := range []int{1, 37, 1001} {
		if got, own := run(chunk, chunk > 1000); !slices.Equal(got, want) || !bytes.Equal(own, state) {
			t.Errorf("chunks of %d give other soft bits or another state", chunk)
		}
	}
}

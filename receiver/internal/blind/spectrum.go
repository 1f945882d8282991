package blind

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A spectrum finds the strongest line in a run of values.
type spectrum struct{ bins, roots []complex128 }

// layout makes room for n values, a power of two, and as many zeros.
func (f *spectrum) layout(st *store.Store, n int) {
	f.bins, f.roots = store.Make[complex128](st, 2*n), store.Make[complex128](st, n)
	for k := range f.roots {
		f.roots[k] = cmplx.Rect(1, -math.Pi*float64(k)/float64(n))
	}
}

// peak returns the frequency and the energy of the strongest line in the first n bins, which it overwrites.
func (f *spectrum) peak(n int) (frequency, energy float64) {
	bins := f.bins[:2*n]
	clear(bins[n:])
	for half := n; half > 0; half /= 2 { // an FFT by decimation in frequency, which leaves the bins in bit-reversed order
		stride := len(f.roots) / half
		for first := 0; first < len(bins); first += 2 * half {
			low, high := bins[first:][:half], bins[first+half:][:half]
			for k, a := range low {
				low[k], high[k] = a+high[k], (a-high[k])*f.roots[k*stride]
			}
		}
	}
	best := 0
	for i, z := range bins {
		if dense.Power(z) > energy {
			best, energy = i, dense.Power(z)
		}
	}
	reversed := func(i int) int { return int(bits.Reverse32(uint32(i)) >> (32 - bits.Len(uint(n)))) }
	best = reversed(best)
	below, at, above := cmplx.Abs(bins[reversed(best+2*n-1)]), math.Sqrt(energy), cmplx.Abs(bins[reversed(best+1)])
	shift := (above - below) / (2 * max(2*at-below-above, dense.Tiny))
	return math.Remainder(math.Pi*(float64(best)+shift)/float64(n), 2*math.Pi), energy
}

package learn

import (
	"math/bits"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// sizes are a receiver's dimensions.
type sizes struct {
	m       int  // codewords
	codeDim int  // reals in one
	dim     int  // reals in a received vector, with its window
	span    int  // vectors in the window, and so symbols that one bad sample spoils
	iq      bool // received vectors are I,Q pairs
}

// workspace is what all parts of a learner share. Only the generator in it
// outlives a call.
type workspace struct {
	sizes
	basis      *basis
	psd        *linalg.PSD
	random     generator
	gauges     [candidates]float64
	regression regression
	recent     scatter
	vector     [3][]float64 // for calls that call nothing else that uses them
	matrix     []float64
	ranks      []float64 // for medians
}

// medianSamples is the most samples from which a median is taken.
const medianSamples = 127

func (w *workspace) layout(st *store.Store) {
	width := w.maxWidth()
	w.regression = regression{
		gram:     store.Make[float64](st, width*width),
		root:     store.Make[float64](st, width*width),
		cross:    store.Make[float64](st, width*w.dim),
		span:     store.Make[float64](st, w.codeDim*w.dim),
		spanDual: store.Make[float64](st, w.codeDim*w.dim),
	}
	w.recent.sum = store.Make[float64](st, w.dim*w.dim)
	for i := range w.vector {
		w.vector[i] = store.Make[float64](st, w.dim)
	}
	w.matrix = store.Make[float64](st, w.dim*w.dim)
	w.ranks = store.Make[float64](st, medianSamples)
	st.Part("generator")
	st.Uint64("state", (*uint64)(&w.random))
}

// generator is SplitMix64. Its whole state is one integer, which a save holds.
type generator uint64

// below returns a number from 0 to n−1.
func (g *generator) below(n int) int {
	*g += 0x9e3779b97f4a7c15
	z := uint64(*g)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	high, _ := bits.Mul64(z^z>>31, uint64(n))
	return int(high)
}

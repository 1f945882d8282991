package score

import "github.com/marginrx/marginrx/receiver/internal/store"

// A Filter is an FIR with real input and complex output. It holds its own
// scratch space, so it serves one goroutine at a time.
type Filter struct {
	width  int
	vector bool   // use the assembly kernels
	taps   []quad // as Table.fold lays them out, with every origin at 0
	z      []row  // scratch
}

// Layout makes room for windows of up to maxWidth reals. Until Set, the window
// is one real and its weight is 0.
func (f *Filter) Layout(st *store.Store, maxWidth int) {
	*f = Filter{width: 1, vector: hasVector()}
	f.taps = store.Make[quad](st, 1+2*pairs(maxWidth))
	f.z = store.Make[row](st, plane)
}

// Set takes a weight for each real of the window, of which there is at least one.
func (f *Filter) Set(weights []complex128) {
	f.width = len(weights)
	for i := 0; i < len(weights); i += 2 {
		x, y := complex128(0), weights[i] // the last pair of an odd window starts one real early
		if i+1 < len(weights) {
			x, y = y, weights[i+1]
		}
		f.taps[2+i] = quad{float32(real(x)), float32(imag(x)), float32(real(y)), float32(imag(y))}
	}
}

// Run sets dst[i] to Σ weights[k]·samples[i·stride+k], for at most 64 outputs.
// An output depends on its own window alone, and not on its place in the call.
// It is not finite if a sample in that window is not.
func (f *Filter) Run(dst []complex64, samples []float32, stride int) {
	n, z := len(dst), (*[2]row)(f.z)
	switch {
	case n == 0:
	case f.width == 1:
		for i, w := 0, &f.taps[2]; i < n; i++ {
			dst[i] = complex(w[2]*samples[i*stride], w[3]*samples[i*stride])
		}
	case !f.vector:
		filterGo(z, n, samples, stride, f.width, f.taps)
		interleave(dst, z)
	case n < tile:
		// A stride of 0 fills a tile with one window.
		for i := range dst {
			f.tiles(tile, samples[i*stride:], 0)
			interleave(dst[i:i+1], z)
		}
	default:
		bulk := n &^ (tile - 1)
		f.tiles(bulk, samples, stride)
		interleave(dst[:bulk], z)
		if bulk < n {
			f.tiles(tile, samples[(n-tile)*stride:], stride)
			interleave(dst[n-tile:], z)
		}
	}
}

// tiles fills n columns of z. It avoids the kernel for a plane, which rounds
// differently from the one that short calls need.
func (f *Filter) tiles(n int, samples []float32, stride int) {
	samples = samples[:(n-1)*stride+f.width]
	var energy [tile]float32
	if stride == 2 {
		filterPackedVector(&samples[0], n, &f.z[0], 4*stride, f.width, &f.taps[0], &energy)
	} else {
		filterVector(&samples[0], n, &f.z[0], 4*stride, f.width, &f.taps[0], &energy)
	}
}

func interleave(dst []complex64, z *[2]row) {
	re, im := z[0][:len(dst)], z[1][:len(dst)]
	for i := range dst {
		dst[i] = complex(re[i], im[i])
	}
}

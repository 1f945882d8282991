package trellis

import "github.com/marginrx/marginrx/receiver/internal/store"

// chunkBits is the most bits of a history that one look-up covers. It trades
// the work of Set against that of each survivor at each step.
const chunkBits = 8

// A tail is the echoes of the symbols in a history.
type tail struct {
	taps   []complex64
	points []complex64 // padded with zeros, so that any digit of a history has one

	bits, chunk int                         // in a digit, and digits in a look-up
	sums        [][1 << chunkBits]complex64 // the echo of each chunk of a history; only with several states
}

func (t *tail) layout(st *store.Store, m int, tabulated bool) {
	t.bits = digitBits(m)
	t.taps = store.Make[complex64](st, Reach(m))
	t.points = store.Make[complex64](st, 1<<t.bits)
	if tabulated {
		t.chunk = chunkBits / t.bits
		t.sums = store.Make[[1 << chunkBits]complex64](st, t.chunks(Reach(m)-1))
	}
}

func (t *tail) chunks(taps int) int { return (taps + t.chunk - 1) / t.chunk }

// times is a·b without the float64 arithmetic that Go gives complex64.
func times(a, b complex64) complex64 {
	return complex(real(a)*real(b)-imag(a)*imag(b), real(a)*imag(b)+imag(a)*real(b))
}

// tabulate fills sums, a digit at a time. A table repeats over the bits that no
// tap covers, so any byte can index it.
func (t *tail) tabulate() {
	t.sums = t.sums[:t.chunks(len(t.taps))]
	for c := range t.sums {
		sums, size := &t.sums[c], 1
		sums[0] = 0
		for _, tap := range t.taps[c*t.chunk : min((c+1)*t.chunk, len(t.taps))] {
			for a := len(t.points) - 1; a >= 0; a-- {
				echo, part := times(tap, t.points[a]), sums[a*size:][:size]
				for i, sum := range sums[:size] {
					part[i] = sum + echo
				}
			}
			size *= len(t.points)
		}
		for ; size < len(sums); size *= 2 {
			copy(sums[size:], sums[:size])
		}
	}
}

// cancel sets re and im to the sample less the echoes of each history. The
// tail must have a tap.
func (t *tail) cancel(re, im []float32, sample complex64, histories []uint64) {
	re, im = re[:len(histories)], im[:len(histories)]
	first := &t.sums[0]
	for s, h := range histories {
		echo := first[uint8(h)]
		re[s], im[s] = real(sample)-real(echo), imag(sample)-imag(echo)
	}
	for c := 1; c < len(t.sums); c++ {
		sums, shift := &t.sums[c], c*t.chunk*t.bits&63
		for s, h := range histories {
			echo := sums[uint8(h>>shift)]
			re[s] -= real(echo)
			im[s] -= imag(echo)
		}
	}
}

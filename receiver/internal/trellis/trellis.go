// Package trellis detects symbols sent through a channel with memory, by delayed
// decision-feedback sequence estimation (DDFSE). The latest ν symbols before the
// present one make the state of a Viterbi search, and the echoes of older ones
// are cancelled along each survivor. With ν = 0 it is a decision-feedback
// equaliser (DFE).
//
// A state is the number whose base-m digits are its symbols, the latest lowest.
// Of S states, pattern p leads from state p/m to state p mod S, so that
//
//	metric'[n] = min over j < m of metric[p/m] + |z − tail(p/m) − mean[p]|², p = n + j·S.
//
// The lowest bits of each new metric are overwritten with the state p/m that it
// came from. One minimum then both compares and selects, and the metrics are
// also the record that is traced back. It costs log2(S) of their 24 bits.
//
// With its digits reversed, the backward recursion is the same one, so the kernels
// serve both. kernel.go defines them, and score's generator writes the assembly.
package trellis

import (
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// Block is the number of symbols that one Run decides.
	Block = 32
	// Lag is the most samples beyond them that it uses.
	Lag = 32
	// MaxStates is the most states in a trellis.
	MaxStates = 256
	// MaxBranches is the most branches in a step, if there is more than one state.
	MaxBranches = 4096

	// tile is the lane count of the widest kernel. A kernel may read so far
	// past the end of a row.
	tile = 8
)

// Reach returns the most earlier symbols that a channel of m codewords can have.
func Reach(m int) int { return min(32, 64/digitBits(m)) }

func digitBits(m int) int { return bits.Len(uint(m - 1)) }

// A Detector decides a block of symbols at a time. Its state is the entry: the
// path metrics and survivors' histories before the block. Its results depend on
// the channel, the entry and the samples alone. It holds its own scratch space,
// so it serves one goroutine at a time.
type Detector struct {
	m, bits int
	vector  bool // use the assembly kernels

	entry entry

	// From Set.
	memory, states    int
	real              bool // the channel has no imaginary part
	means             []complex64
	tail              tail
	digits            []digits // of each state
	forward, backward section
	mirrored          bool // backward has the present means

	// From Run.
	samples      []complex64 // with one state, less the tail
	loud, erased marks
	planes       []float32 // a row for each step of metrics, then of real and of imaginary residuals
	histories    []uint64  // of the survivors after Block samples, then two rows of scratch
	followed     bool      // histories has every survivor's own
	path         [Block]uint16

	// Scratch.
	future   []float32   // two rows of backward metrics
	reversed []complex64 // samples in time, or residuals by their states' digits
	least    []key       // for each codeword
}

// digits holds what would take divisions to find from a state's number.
type digits struct{ latest, oldest, reversed uint8 }

// Layout makes room for m codewords, from 2 to 4096, and up to so many states.
// Until Set, the channel has no memory and every mean is 0.
func (d *Detector) Layout(st *store.Store, m, states int) {
	*d = Detector{m: m, bits: digitBits(m), vector: hasVector() && m&(m-1) == 0, memory: -1}
	d.entry.layout(st, states)
	d.means = store.Make[complex64](st, states*m)
	d.tail.layout(st, m, states > 1)
	d.samples = store.Make[complex64](st, Block+Lag+1)
	d.histories = store.Make[uint64](st, 3*states)
	d.least = store.Make[key](st, 1<<d.bits)
	if states == 1 {
		d.forward.layout(st, m)
		d.planes = store.Make[float32](st, tile+m/4)
	} else {
		row := max(states, tile)
		d.digits = store.Make[digits](st, states)
		d.forward.layout(st, row*m)
		d.backward.layout(st, row*m)
		d.planes = store.Make[float32](st, 3*((Block+Lag+1)*row+tile))
		d.future = store.Make[float32](st, 2*row+tile)
		d.reversed = store.Make[complex64](st, max(row, Block+Lag+1))
	}
	if d.means != nil {
		d.Set(&Channel{Means: d.means[:m]})
	}
}

// CopyFrom takes the channel and the entry of o, which has the same layout.
func (d *Detector) CopyFrom(o *Detector) {
	d.Set(&Channel{Memory: o.memory, Means: o.means, Points: o.tail.points[:o.m], Tail: o.tail.taps})
	copy(d.entry.metrics, o.entry.metrics)
	copy(d.entry.histories, o.entry.histories)
}

// Ahead returns how many samples beyond the block Run uses: enough for the
// survivors to merge.
func (d *Detector) Ahead() int {
	if d.memory == 0 {
		return 0
	}
	return min(6*d.memory+8, Lag)
}

// Run makes the forward pass from the entry, which it leaves alone, over
// Block+Ahead() samples of about unit power. One that is not finite, or whose
// power is over 10⁶, is an erasure. On a real channel only the real parts count.
func (d *Detector) Run(z []complex64) {
	z = z[:Block+d.Ahead()]
	d.admit(z)
	if d.memory == 0 {
		d.feedBack()
	} else {
		d.search(len(z))
		d.traceBack(len(z))
	}
}

// Hard writes the Block symbols of the best path of the last Run.
func (d *Detector) Hard(dst []uint16) { copy(dst[:Block], d.path[:]) }

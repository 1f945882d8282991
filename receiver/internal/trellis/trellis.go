// Package trellis detects a sequence of symbols sent through a channel with memory.
package trellis

import (
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// Block is the number of symbols that one Run decides, and Lag the most
	// samples beyond them that it uses.
	Block, Lag = 32, 32
	// MaxStates and MaxBranches bound a trellis of more than one state.
	MaxStates, MaxBranches = 256, 4096

	erasure = 1e6
	far     = 1e15
)

// Reach returns the most earlier symbols that a channel of m codewords can have.
func Reach(m int) int { return min(32, 64/bits.Len(uint(m-1))) }

// A Channel gives the mean of a sample from the symbols sent.
type Channel struct {
	Memory int         // ν: earlier symbols in the trellis, which has m^ν states
	Means  []complex64 // m^(ν+1): by the pattern whose base-m digits are the symbols, the present one lowest
	Points []complex64 // the m codewords
	Tail   []complex64 // Tail[k] times the codeword sent ν+1+k symbols ago adds to the mean
}

// A Detector is a reduced-state sequence detector.
type Detector struct {
	m, bits, memory, states int
	means, points, tail     []complex64
	entryMetrics            []float32
	entryHistories          []uint16

	metrics, beta []float32
	residuals     []complex64
	winners       []uint16
	histories     []uint64
	erased        [Block + Lag]bool
}

// Layout makes room for m codewords and up to so many states.
func (d *Detector) Layout(st *store.Store, m, states int) {
	*d = Detector{m: m, bits: bits.Len(uint(m - 1)), states: 1}
	st.Part("trellis")
	d.entryMetrics = st.Samples("metrics", states)
	d.entryHistories = st.Symbols("histories", 4*states, 1<<16-1)
	d.means = store.Make[complex64](st, states*m)
	d.points = store.Make[complex64](st, 1<<d.bits)
	d.tail = store.Make[complex64](st, Reach(m))[:0]
	d.metrics = store.Make[float32](st, (Block+Lag+1)*states)
	d.beta = store.Make[float32](st, 2*states)
	d.residuals = store.Make[complex64](st, (Block+Lag)*states)
	d.winners = store.Make[uint16](st, (Block+Lag)*states)
	d.histories = store.Make[uint64](st, (Block+Lag+1)*states)
}

// Set takes a copy of the channel, and leaves the entry alone.
func (d *Detector) Set(c *Channel) {
	d.memory, d.states = c.Memory, len(c.Means)/d.m
	copy(d.means, c.Means)
	copy(d.points, c.Points)
	d.tail = append(d.tail[:0], c.Tail...)
}

// CopyFrom takes the channel and the entry of o, which has the same layout.
func (d *Detector) CopyFrom(o *Detector) {
	d.Set(&Channel{o.memory, o.means[:o.states*o.m], o.points, o.tail})
	copy(d.entryMetrics, o.entryMetrics)
	copy(d.entryHistories, o.entryHistories)
}

// Open makes all states alike, with histories of symbol 0.
func (d *Detector) Open() {
	clear(d.entryMetrics)
	clear(d.entryHistories)
}

// Pin says that these Reach(m) symbols were sent, the latest first.
func (d *Detector) Pin(past []uint16) {
	var history uint64
	state := 0
	for k := len(past) - 1; k >= 0; k-- {
		history = history<<d.bits | uint64(past[k])
		state = (state*d.m + int(past[k])) % d.states
	}
	for s := range d.entryMetrics {
		d.enter(s, far, history)
	}
	d.entryMetrics[state] = 0
}

func (d *Detector) enter(s int, metric float32, history uint64) {
	d.entryMetrics[s] = metric
	for i := range 4 {
		d.entryHistories[4*s+i] = uint16(history >> (16 * i))
	}
}

// Ahead returns how many samples beyond the block Run uses.
func (d *Detector) Ahead() int {
	if d.memory == 0 {
		return 0
	}
	return min(6*d.memory+8, Lag)
}

func (d *Detector) branch(t, p int) float32 {
	if d.erased[t] {
		return 0
	}
	e := d.residuals[t*d.states+p/d.m] - d.means[p]
	return real(e)*real(e) + imag(e)*imag(e)
}

// Run makes the forward pass from the entry, over Block+Ahead() samples.
func (d *Detector) Run(z []complex64) {
	n := d.states
	for s := range n {
		d.metrics[s], d.histories[s] = min(max(d.entryMetrics[s], 0), far), 0
		for i := range 4 {
			d.histories[s] |= uint64(d.entryHistories[4*s+i]) << (16 * i)
		}
	}
	for t, v := range z[:Block+d.Ahead()] {
		d.erased[t] = !(real(v)*real(v)+imag(v)*imag(v) <= erasure)
		for s := range n {
			r := v
			for k, w := range d.tail {
				r -= w * d.points[d.histories[t*n+s]>>((d.memory+k)*d.bits)&(1<<d.bits-1)]
			}
			d.residuals[t*n+s] = r
		}
		next, least := d.metrics[(t+1)*n:][:n], float32(2*far)
		for s := range next {
			best, winner := float32(2*far), s
			for p := s; p < n*d.m; p += n {
				if sum := d.metrics[t*n+p/d.m] + d.branch(t, p); sum < best {
					best, winner = sum, p
				}
			}
			next[s], least, d.winners[t*n+s] = best, min(least, best), uint16(winner)
			d.histories[(t+1)*n+s] = d.histories[t*n+winner/d.m]<<d.bits | uint64(winner%d.m)
		}
		for s := range next {
			next[s] -= least
		}
	}
}

// Hard writes the Block symbols of the best path of the last Run.
func (d *Detector) Hard(dst []uint16) {
	steps, state := Block+d.Ahead(), 0
	for s, v := range d.metrics[steps*d.states:][:d.states] {
		if v == 0 {
			state = s
			break
		}
	}
	for t := steps - 1; t >= 0; t-- {
		p := int(d.winners[t*d.states+state])
		if state = p / d.m; t < Block {
			dst[t] = uint16(p % d.m)
		}
	}
}

// Soft writes Block·log2(m) max-log values, most significant bit first.
func (d *Detector) Soft(dst []float32) {
	n := d.states
	after, before := d.beta[:n], d.beta[n:2*n]
	clear(after)
	for t := Block + d.Ahead() - 1; t >= 0; t-- {
		var least [12][2]float32
		for b := range d.bits {
			least[b] = [2]float32{2 * far, 2 * far}
		}
		for s := range n {
			before[s] = 2 * far
			for a := range d.m {
				p := s*d.m + a
				rest := d.branch(t, p) + after[p%n]
				before[s] = min(before[s], rest)
				for b := 0; b < d.bits && t < Block; b++ {
					least[b][a>>b&1] = min(least[b][a>>b&1], d.metrics[t*n+s]+rest)
				}
			}
		}
		for b := 0; b < d.bits && t < Block; b++ {
			dst[(t+1)*d.bits-1-b] = least[b][0] - least[b][1]
		}
		after, before = before, after
	}
}

// Advance makes the entry the state that the last Run had after Block samples.
func (d *Detector) Advance() {
	for s := range d.states {
		d.enter(s, d.metrics[Block*d.states+s], d.histories[Block*d.states+s])
	}
}

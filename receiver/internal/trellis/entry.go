package trellis

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// An entry is where the search of a block starts. A history packs the symbols
// that a survivor had before those of its state, the latest lowest.
type entry struct {
	metrics   []float32
	histories []uint16 // four for each state, the lowest first
}

func (e *entry) layout(st *store.Store, states int) {
	st.Part("trellis")
	e.metrics = st.Samples("metrics", states)
	e.histories = st.Symbols("histories", 4*states, math.MaxUint16)
}

func (e *entry) history(state int) uint64 {
	h := (*[4]uint16)(e.histories[4*state:])
	return uint64(h[0]) | uint64(h[1])<<16 | uint64(h[2])<<32 | uint64(h[3])<<48
}

func (e *entry) setHistory(state int, history uint64) {
	h := (*[4]uint16)(e.histories[4*state:])
	h[0], h[1], h[2], h[3] = uint16(history), uint16(history>>16), uint16(history>>32), uint16(history>>48)
}

// Open makes all states of the entry alike, with symbol 0 before each.
func (d *Detector) Open() {
	clear(d.entry.metrics)
	clear(d.entry.histories)
}

// Pin makes the entry say that these Reach(m) symbols were sent, the latest
// first. It goes by the present channel's Memory.
func (d *Detector) Pin(past []uint16) {
	state, history := 0, uint64(0)
	for k := len(past) - 1; k >= d.memory; k-- {
		history = history<<d.bits | uint64(past[k])
	}
	for k := d.memory - 1; k >= 0; k-- {
		state = state*d.m + int(past[k])
	}
	d.Open()
	for s := range d.states {
		if s != state {
			d.entry.metrics[s] = far
		}
		d.entry.setHistory(s, history)
	}
}

// Advance makes the entry the state that the last Run had after Block samples.
// A Run with no tail has no use for each survivor's own history, so they all
// take that of the best path, for any tail that comes later.
func (d *Detector) Advance() {
	if d.memory > 0 {
		copy(d.entry.metrics, d.metrics(Block))
	}
	for s := range d.states {
		history := d.histories[0]
		if d.followed {
			history = d.histories[s]
		}
		d.entry.setHistory(s, history)
	}
}

// pack returns the history of symbols in the order sent. A block has enough
// for any tail.
func (d *Detector) pack(symbols []uint16) (history uint64) {
	shift := d.bits & 63
	for _, symbol := range symbols {
		history = history<<shift | uint64(symbol)
	}
	return history
}

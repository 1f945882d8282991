package link

import (
	"errors"
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// Block is how many pilots are looked at together, so that a jump of the gain
	// is undone before they teach anything.
	Block = 8

	// alikeRun equal codewords in a row are no longer taken for chance.
	alikeRun = 8
)

// A Queue holds the latest pilots: those of the block being gathered and, while
// the receiver searches for the signal, those since it was lost.
type Queue struct {
	g       *Geometry
	samples []float32
	labels  []uint16
	points  []float32
	gaps    []uint16 // other symbols before each pilot
	weights []float32
	len     int
	fresh   int // how many of the last have not been looked at
	gap     int // other symbols since the last

	lastLabel, run int // a pilot, and how many before it were the same
	lastPoint      []float32
}

// QueueSize is the most pilots from which the receiver tries to acquire a weak
// signal. It is enough for a covariance.
func (g *Geometry) QueueSize() int {
	if g.Dim > 16 {
		return 256
	}
	return 128
}

// Layout gives q its memory.
func (q *Queue) Layout(st *store.Store, g *Geometry) {
	q.g = g
	st.Part("queue")
	q.samples = st.Samples("samples", g.QueueSize()*g.Dim)
	q.labels = st.Symbols("labels", g.QueueSize(), g.SilentLabel())
	q.points = st.Samples("points", g.QueueSize()*g.CodeDim)
	q.gaps = st.Symbols("gaps", g.QueueSize(), math.MaxUint16)
	q.weights = st.Samples("weights", g.QueueSize())
	q.lastPoint = st.Samples("last point", g.CodeDim)
	st.Int("length", &q.len, g.QueueSize()-1)
	st.Int("fresh", &q.fresh, Block-1)
	st.Int("gap", &q.gap, math.MaxUint16)
	st.Int("last label", &q.lastLabel, g.SilentLabel())
	st.Int("run", &q.run, alikeRun)
}

// Resume follows a load, and returns what makes the queue impossible, if anything.
func (q *Queue) Resume() error {
	for i := range q.len {
		if Weights(q.weights).At(i) == 0 { // the state is from before there were weights
			q.weights[i] = 1
		}
	}
	if q.fresh > q.len || q.len-q.fresh+Block > q.g.QueueSize() {
		return errors.New("its queue of pilots is inconsistent")
	}
	return nil
}

// Push adds a pilot, and reports whether it completes a block.
func (q *Queue) Push(vector []float32, label int, point []float32, weight float64) bool {
	q.weights[q.len] = float32(weight)
	copy(q.samples[q.len*len(vector):], vector)
	q.labels[q.len], q.gaps[q.len], q.gap = uint16(label), uint16(q.gap), 0
	if label == q.g.PointLabel() {
		copy(q.points[q.len*q.g.CodeDim:], point)
	}
	q.len++
	q.fresh++
	return q.Complete()
}

// Room returns how many pilots complete the block.
func (q *Queue) Room() int { return Block - q.fresh }

// Complete reports whether none do.
func (q *Queue) Complete() bool { return q.fresh == Block }

// PushSymbols is Push for codewords at a weight of 1, up to the end of the block. Their labels count from first.
func (q *Queue) PushSymbols(vectors []float32, first int, sent []uint16) {
	copy(q.samples[q.len*q.g.Dim:], vectors)
	labels, gaps, weights := q.labels[q.len:][:len(sent)], q.gaps[q.len:][:len(sent)], q.weights[q.len:][:len(sent)]
	for i, symbol := range sent {
		labels[i], gaps[i], weights[i] = uint16(first)+symbol, 0, 1
	}
	gaps[0], q.gap = uint16(q.gap), 0
	q.len, q.fresh = q.len+len(sent), q.fresh+len(sent)
}

// Pass notes that n other symbols have gone by.
func (q *Queue) Pass(n int) { q.gap = min(q.gap+min(n, math.MaxUint16), math.MaxUint16) }

// Len returns the number of pilots held.
func (q *Queue) Len() int { return q.len }

// Waiting reports whether there are pilots that Take has not returned.
func (q *Queue) Waiting() bool { return q.fresh > 0 }

// Full reports whether another block would not fit.
func (q *Queue) Full() bool { return q.len+Block > q.g.QueueSize() }

// Take returns the pilots that have come since its last call, as Last does.
func (q *Queue) Take() (Pilots, []uint16) {
	n := q.fresh
	q.fresh = 0
	return q.Last(n)
}

// Last returns the latest n pilots, or all if there are fewer, and the number of
// other symbols before each.
func (q *Queue) Last(n int) (p Pilots, gaps []uint16) {
	all := Pilots{Geometry: q.g, Samples: q.samples, Stride: q.g.Dim, Sent: q.labels, Points: q.points, Weights: q.weights}
	first := max(q.len-n, 0)
	return all.Slice(first, q.len), q.gaps[first:q.len]
}

// Empty drops the pilots held.
func (q *Queue) Empty() { q.len, q.fresh = 0, 0 }

// Forget begins a new stream.
func (q *Queue) Forget() { q.gap, q.lastLabel, q.run = 0, 0, 0 }

// Alike notes what was sent, and reports whether it continues a run of equal
// pilots. Those can show a gain and nothing more.
func (q *Queue) Alike(label int, point []float32) bool {
	isPoint := label == q.g.PointLabel()
	if label != q.lastLabel || isPoint && !slices.Equal(point, q.lastPoint) {
		q.lastLabel, q.run = label, 0
		if isPoint {
			copy(q.lastPoint, point)
		}
		return false
	}
	q.run = min(q.run+1, alikeRun)
	return isPoint || q.run == alikeRun && label != q.g.SilentLabel()
}

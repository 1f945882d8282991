package learn

import (
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Pilots is a run of received vectors with what was sent: symbols, points or,
// if both are nil, nothing at all.
type Pilots struct {
	Len     int
	Samples []float32 // vector i starts at i·Stride
	Stride  int
	Sent    []uint16
	Points  []float32
}

// A label says what was sent: a symbol, or one of two marks that follow the
// last symbol.
func (s *sizes) pointLabel() int  { return s.m }
func (s *sizes) silentLabel() int { return s.m + 1 }

func (p *Pilots) vector(i, dim int) []float32 { return p.Samples[i*p.Stride:][:dim] }

func (p *Pilots) slice(from, to, codeDim int) Pilots {
	part := Pilots{Len: to - from, Samples: p.Samples[from*p.Stride:], Stride: p.Stride}
	if p.Sent != nil {
		part.Sent = p.Sent[from:to]
	}
	if p.Points != nil {
		part.Points = p.Points[from*codeDim:]
	}
	return part
}

// label returns what was sent for pilot i. A point that is a codeword counts as
// that codeword's symbol.
func (p *Pilots) label(i int, b *basis) (label int, point []float32) {
	if p.Points != nil {
		point = p.Points[i*b.codeDim:][:b.codeDim]
	}
	switch {
	case p.Sent != nil:
		return int(p.Sent[i]), point
	case point != nil:
		return b.find(point), point
	}
	return b.silentLabel(), nil
}

// census counts the usable pilots, and among them those with a signal, and
// reports whether the latter are all alike.
func (p *Pilots) census(b *basis) (usable, signals int, alike bool) {
	var firstLabel int
	var firstPoint []float32
	alike = true
	for i := range p.Len {
		if !finite(p.vector(i, b.dim)) {
			continue
		}
		usable++
		label, point := p.label(i, b)
		if label == b.silentLabel() {
			continue
		}
		if signals++; signals == 1 {
			firstLabel, firstPoint = label, point
		}
		alike = alike && label == firstLabel && (label != b.pointLabel() || slices.Equal(point, firstPoint))
	}
	return usable, signals, alike
}

// queue holds the latest pilots: those of the block being gathered and, while
// the receiver searches for the signal, those since it was lost.
type queue struct {
	*sizes
	samples []float32
	labels  []uint16
	points  []float32
	len     int
	fresh   int // how many of the last have not been looked at
}

// queueSize is the most pilots from which the receiver tries to acquire a weak
// signal: a power of two, and enough for a covariance.
func (s *sizes) queueSize() int {
	if s.dim > 16 {
		return 256
	}
	return 128
}

func (q *queue) layout(st *store.Store, s *sizes) {
	q.sizes = s
	st.Part("queue")
	q.samples = st.Samples("samples", s.queueSize()*s.dim)
	q.labels = st.Symbols("labels", s.queueSize(), s.silentLabel()+1)
	q.points = st.Samples("points", s.queueSize()*s.codeDim)
	st.Int("length", &q.len, s.queueSize()-1)
	st.Int("fresh", &q.fresh, pilotBlock-1)
}

func (q *queue) push(vector []float32, label int, point []float32) {
	copy(q.samples[q.len*len(vector):], vector)
	q.labels[q.len] = uint16(label)
	if label == q.pointLabel() {
		copy(q.points[q.len*q.codeDim:], point)
	}
	q.len++
	q.fresh++
}

// last returns the latest n pilots, or all if there are fewer.
func (q *queue) last(n int) Pilots {
	n = min(n, q.len)
	first := q.len - n
	return Pilots{
		Len:     n,
		Samples: q.samples[first*q.dim : q.len*q.dim],
		Stride:  q.dim,
		Sent:    q.labels[first:q.len],
		Points:  q.points[first*q.codeDim:],
	}
}

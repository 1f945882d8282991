package link

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// Pilots is a run of received vectors with what was sent: symbols, points or, if
// both are nil, nothing at all.
type Pilots struct {
	*Geometry
	Len     int
	Samples []float32 // vector i starts at i·Stride
	Stride  int
	Sent    []uint16
	First   int // the label of Sent's symbol 0
	Points  []float32
	Weights Weights
}

// Vector returns received vector i.
func (p *Pilots) Vector(i int) []float32 { return p.Samples[i*p.Stride:][:p.Dim] }

// Label returns what was sent for pilot i. The point counts only with PointLabel.
func (p *Pilots) Label(i int) (label int, point []float32) {
	if p.Points != nil {
		point = p.Points[i*p.CodeDim:][:p.CodeDim]
	}
	switch {
	case p.Sent != nil:
		return p.First + int(p.Sent[i]), point
	case point != nil:
		return p.label(point), point
	}
	return p.SilentLabel(), nil
}

// Slice returns the pilots from one index up to another.
func (p *Pilots) Slice(from, to int) Pilots {
	part := Pilots{Geometry: p.Geometry, Len: to - from, Samples: p.Samples[from*p.Stride:], Stride: p.Stride, First: p.First, Weights: p.Weights.From(from)}
	if p.Sent != nil {
		part.Sent = p.Sent[from:to]
	}
	if p.Points != nil {
		part.Points = p.Points[from*p.CodeDim:]
	}
	return part
}

// Census counts the finite pilots, and among them those with a signal, and
// reports whether the latter are all alike.
func (p *Pilots) Census() (usable, signals int, alike bool) {
	var firstLabel int
	var firstPoint []float32
	alike = true
	for i := range p.Len {
		if !dense.Finite(p.Vector(i)) {
			continue
		}
		usable++
		label, point := p.Label(i)
		if label == p.SilentLabel() {
			continue
		}
		if signals++; signals == 1 {
			firstLabel, firstPoint = label, point
		}
		alike = alike && label == firstLabel && (label != p.PointLabel() || slices.Equal(point, firstPoint))
	}
	return usable, signals, alike
}

// Grain returns the least step, other than 0, between a value and the same one of the next
// vector. A converter's step cannot be less.
func (p *Pilots) Grain() float64 {
	least := uint32(math.MaxUint32)
	width, step, end := p.Dim, p.Stride, (p.Len-1)*p.Stride
	if p.Stride == p.Dim { // the vectors are one run
		width, step = end, end
	}
	for at := 0; at < end; at += step {
		next := p.Samples[at+p.Stride:][:width]
		for k, v := range p.Samples[at:][:len(next)] {
			// Sizes order as their bits do, and 0 wraps round to the top.
			least = min(least, math.Float32bits(next[k]-v)<<1-1)
		}
	}
	if least >= math.Float32bits(math.MaxFloat32)<<1 {
		return math.MaxFloat32
	}
	return float64(math.Float32frombits((least + 1) >> 1))
}

// Quantile returns the given quantile of value, over an even spread of the finite pilots.
func (p *Pilots) Quantile(share float64, value func(vector []float32) float64) float64 {
	var room [127]float64
	ranks, step := room[:0], (p.Len+len(room)-1)/len(room)
	for i := 0; i < p.Len && len(ranks) < len(room); i++ {
		if vector := p.Vector(i); dense.Finite(vector) {
			ranks = append(ranks, value(vector))
			i += step - 1
		}
	}
	if len(ranks) == 0 {
		return 0
	}
	slices.Sort(ranks)
	return ranks[int(share*float64(len(ranks)-1)+0.5)]
}

// Reach returns the given quantile of the vectors' squared distances from centre.
func (p *Pilots) Reach(share float64, centre []float64) float64 {
	return p.Quantile(share, func(vector []float32) float64 { return dense.SquaredDistance(vector, centre) })
}

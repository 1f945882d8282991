package equalize

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
	"github.com/marginrx/marginrx/receiver/internal/trellis"
)

// A mode says what a block's symbols are for. A block is all of one.
type mode int

const (
	fixed   mode = iota // they teach nothing
	tracked             // their decisions teach
	pilots
)

// A stream holds the block that is being handed out, and what came before it.
type stream struct {
	detector trellis.Detector
	mode     mode
	used     int       // of the block's symbols; 0 if none is open
	samples  []float32 // the block's, with its window, in the rule's frame
	rotor    complex128
	step     complex128 // by which each symbol moves the rotor
	scale    float64    // from squared distances to soft bits
	clip     float64

	// The symbols before the block and then its own, as labels and as points. Where a pilot is
	// no codeword its label is the decision.
	labels []uint16
	sent   []complex128
	known  int    // how many before the block are real, and not from before a gap
	next   uint64 // the key of the overlap that continues the stream

	// Derived from the open block.
	z      [Delay]complex64
	hard   [block]uint16
	soft   []float32
	summed bool // soft is up to date
	spoilt bool // a vector of the block is not finite
	past   []uint16
}

func (s *stream) layout(st *store.Store, sh *shape) {
	s.detector.Layout(st, sh.M, sh.branches/sh.M)
	st.Part("stream")
	st.Int("mode", (*int)(&s.mode), int(pilots))
	st.Int("used", &s.used, block-1)
	s.samples = st.AnySamples("samples", sh.width()+sh.Dim*Delay)
	store.Struct(st, "rotor", &s.rotor)
	store.Struct(st, "step", &s.step)
	st.Float("scale", &s.scale)
	st.Float("clip", &s.clip)
	s.labels, s.sent = st.Symbols("labels", sh.reach+block, sh.M-1), st.Pairs("sent", sh.reach+block)
	st.Int("known", &s.known, sh.reach)
	st.Uint64("next", &s.next)
	s.soft, s.past = store.Make[float32](st, block*sh.bits), store.Make[uint16](st, sh.reach)
}

// key sums up the overlap that begins at samples.
func (e *Equalizer) key(samples []float32) (key uint64) {
	for _, vector := range [...]int{0, e.Before, e.Before + e.After + Delay - 1} {
		for _, v := range samples[vector*e.Dim:][:e.Dim] {
			key = (key + uint64(math.Float32bits(v)) + 1) * 0x9e3779b97f4a7c15
		}
	}
	return key
}

// begin opens a call of n symbols. One whose overlap is not the end of the last call's follows a gap.
func (e *Equalizer) begin(samples []float32, n int, m mode) {
	s := &e.stream
	if s.next != e.key(samples) {
		e.Gap()
	}
	e.change(m)
	s.next = e.key(samples[n*e.Dim:])
}

// change ends a block of another mode.
func (e *Equalizer) change(m mode) {
	if s := &e.stream; s.mode != m {
		e.EndBlock()
		s.mode = m
	}
}

// Gap says that the next symbol does not follow the last.
func (e *Equalizer) Gap() {
	s := &e.stream
	e.EndBlock()
	clear(s.labels)
	clear(s.sent)
	s.known, s.next = 0, 0
	s.detector.Open()
}

// open decides the block that begins with samples.
func (e *Equalizer) open(samples []float32) {
	r, s := &e.rule, &e.stream
	from, to := r.first/e.Dim, r.last/e.Dim+block+s.detector.Ahead()
	if e.learner != nil && e.learner.open(samples) {
		from, to = 0, max(to, e.Before+e.After+block)
	}
	from, to = min(from, e.Before), max(to, e.Before+block)
	e.derotate(s.samples[from*e.Dim:to*e.Dim], samples[from*e.Dim:], s.rotor, s.step, from-e.Before)
	if e.decide(); e.learner != nil && s.mode != fixed {
		e.learner.watchPower()
	}
	for i, symbol := range s.hard {
		s.labels[e.reach+i], s.sent[e.reach+i] = symbol, e.points[symbol]
	}
}

// derotate multiplies vectors by a rotor that each moves by step. The first is so many steps on.
func (e *Equalizer) derotate(dst, samples []float32, rotor, step complex128, first int) {
	if samples = samples[:len(dst)]; !e.IQ {
		for i, v := range samples {
			dst[i] = float32(real(rotor) * float64(v))
		}
		return
	}
	if step != 1 {
		rotor *= cmplx.Pow(step, complex(float64(first), 0))
	}
	for i, left := 1, e.Dim; i < len(samples); i += 2 {
		y := rotor * complex(float64(samples[i-1]), float64(samples[i]))
		dst[i-1], dst[i] = float32(real(y)), float32(imag(y))
		if left -= 2; left == 0 {
			rotor, left = rotor*step, e.Dim
		}
	}
}

// decide derives all else from the open block's samples.
func (e *Equalizer) decide() {
	r, s := &e.rule, &e.stream
	s.summed, s.spoilt = false, !dense.Finite(s.samples[e.Before*e.Dim:][:block*e.Dim])
	if !r.trained {
		clear(s.hard[:])
		return
	}
	z := s.z[:block+s.detector.Ahead()]
	r.filter.Run(z, s.samples[r.first:], e.Dim)
	rotor, offset := s.rotor, complex64(r.offset(s.rotor))
	for i := range z {
		if z[i] += offset; s.step != 1 {
			rotor *= s.step
			offset = complex64(r.offset(rotor))
		}
	}
	s.detector.Run(z)
	s.detector.Hard(s.hard[:])
}

// unscaled returns the open block's soft bits, as squared distances.
func (e *Equalizer) unscaled() []float32 {
	if s := &e.stream; !s.summed {
		s.detector.Soft(s.soft)
		s.summed = true
	}
	return e.stream.soft
}

// close ends the open block after the symbols that were used.
func (e *Equalizer) close() {
	s := &e.stream
	whole, memory := s.used == block && s.mode != pilots && e.rule.trained, e.rule.memory
	if whole {
		s.detector.Advance()
	}
	if e.learner != nil && s.mode != fixed {
		m, next := s.mode, s.next
		e.learner.close()
		s.mode, s.next = m, next // though all else may have been reset
	}
	if e.shift(); !whole || memory != e.rule.memory {
		e.pin()
	}
}

// shift makes the symbols used the latest before the block.
func (e *Equalizer) shift() {
	s := &e.stream
	copy(s.labels, s.labels[s.used:])
	copy(s.sent, s.sent[s.used:])
	s.known, s.used = min(s.known+s.used, e.reach), 0
}

// pin starts the trellis from the symbols before the block.
func (e *Equalizer) pin() {
	s := &e.stream
	for k := range s.past {
		s.past[k] = s.labels[e.reach-1-k]
	}
	s.detector.Pin(s.past)
}

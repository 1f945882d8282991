package trellis

import (
	"math"
	"math/bits"
)

// Soft writes Block·log2(m) max-log values of the last Run, most significant bit
// first: the least metric of a path with the bit clear, less that of one with it
// set. They are finite. m must be a power of two.
func (d *Detector) Soft(dst []float32) {
	dst = dst[:Block*d.bits]
	if d.memory == 0 {
		d.softAlone(dst)
		return
	}
	d.mirror()
	if count := Block + d.Ahead(); d.followed {
		d.softWithTail(dst, count)
	} else {
		d.softSweep(dst, count)
	}
}

// softSweep keeps the backward metrics where a tail's residuals would be.
func (d *Detector) softSweep(dst []float32, count int) {
	s, rows := &d.backward, d.planes[d.gap():]
	for t, z := range d.samples[:count] {
		d.reversed[count-1-t] = z
	}
	reverse := func(m marks) marks { return marks(bits.Reverse64(uint64(m)) >> (64 - count)) }
	s.open(rows)
	s.sweep(rows, d.reversed[:count-1], reverse(d.loud), reverse(d.erased), d.real)
	for t := range Block {
		d.join(dst[t*d.bits:][:d.bits], d.metrics(t+1), rows[(count-1-t)*s.pitch:])
	}
}

// softWithTail takes the residuals of the forward pass, so that both search one
// trellis and agree on its best path.
func (d *Detector) softWithTail(dst []float32, count int) {
	s := &d.backward
	after, before := d.future[:s.pitch], d.future[s.pitch:2*s.pitch]
	s.open(after)
	for t := count - 1; t >= 0; t-- {
		if t < Block {
			d.join(dst[t*d.bits:][:d.bits], d.metrics(t+1), after)
		}
		if d.erased.has(t) {
			s.skip(before, after)
		} else {
			re, im, residuals := d.row(t)[d.gap():], d.row(t)[2*d.gap():], d.reversed[:d.states]
			for n, digits := range d.digits[:d.states] {
				residuals[n] = complex(re[digits.reversed], im[digits.reversed])
			}
			s.stepInto(before, after, residuals)
		}
		if d.loud.has(t) {
			s.level(before, before)
		}
		after, before = before, after
	}
}

// softAlone is Soft on one state, where all paths share their past and future.
func (d *Detector) softAlone(dst []float32) {
	least := d.least[:len(d.means)]
	for t, z := range d.samples[:Block] {
		out := dst[t*d.bits:][:d.bits]
		if d.erased.has(t) {
			clear(out)
			continue
		}
		for j, mean := range d.means {
			least[j] = keyOf(power(z - mean))
		}
		settle(out, d.least)
	}
}

// mirror gives the backward section its means. Its states have their digits
// reversed, and branch j into one is the forward branch out of it by symbol j.
func (d *Detector) mirror() {
	if d.mirrored {
		return
	}
	for n, digits := range d.digits[:d.states] {
		d.backward.setInto(n, d.means[int(digits.reversed)*d.m:], 1)
	}
	d.mirrored = true
}

// join writes the soft bits of a symbol, from the forward and backward metrics
// just after it.
func (d *Detector) join(dst, forward, backward []float32) {
	digits, least := d.digits[:len(forward)], d.least
	for a := range least {
		best := key(math.MaxUint32)
		for n := a; uint(n) < uint(len(forward)); n += len(least) {
			best = min(best, keyOf(forward[n]+backward[digits[n].reversed]))
		}
		least[a] = best
	}
	settle(dst, least)
}

// settle turns the metric of each symbol into a value for each bit. It folds
// the metrics in half for each, and so spoils them.
func settle(dst []float32, least []key) {
	for b := range dst {
		half := len(least) / 2
		low, high := least[:half], least[half:][:half]
		zero, one := key(math.MaxUint32), key(math.MaxUint32)
		for j, k := range low {
			zero, one, low[j] = min(zero, k), min(one, high[j]), min(k, high[j])
		}
		dst[b], least = metricOf(zero)-metricOf(one), low
	}
}

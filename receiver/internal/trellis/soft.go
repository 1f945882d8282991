package trellis

import "math"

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
	pitch := d.backward.pitch
	after, before := d.future[:pitch], d.future[pitch:2*pitch]
	for n := range after {
		after[n] = floor
	}
	for t := Block + d.Ahead() - 1; t >= 0; t-- {
		if t < Block {
			d.join(d.metrics(t+1), after)
			settle(dst[t*d.bits:][:d.bits], d.least)
		}
		d.stepBack(before, after, t)
		after, before = before, after
	}
}

// softAlone is Soft on one state, where all paths share their past and future.
func (d *Detector) softAlone(dst []float32) {
	least := d.least[:len(d.means)]
	for t, z := range d.samples[:Block] {
		out := dst[t*d.bits:][:d.bits]
		if d.levels[t] == erased {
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

// stepBack takes the backward metrics over sample t. Its residuals are those of
// the forward pass, so both search one trellis and agree on its best path.
func (d *Detector) stepBack(before, after []float32, t int) {
	s := &d.backward
	switch {
	case d.levels[t] == erased:
		s.skip(before, after)
	case d.followed:
		re, im := d.row(t)[d.gap():], d.row(t)[2*d.gap():]
		for n, digits := range d.digits[:d.states] {
			d.residuals[n] = complex(re[digits.reversed], im[digits.reversed])
		}
		s.stepInto(before, after, d.residuals)
	default:
		s.steps(before, after, d.samples[t:t+1], d.real)
	}
	if d.levels[t] == loud {
		s.level(before, before)
	}
}

// join sets least to the best metric of a whole path through each symbol, from
// the forward and backward metrics just after it.
func (d *Detector) join(forward, backward []float32) {
	digits, m := d.digits[:len(forward)], d.m
	for a := range d.least[:m] {
		best := key(math.MaxUint32)
		for n := a; n < len(forward); n += m {
			best = min(best, keyOf(forward[n]+backward[digits[n].reversed]))
		}
		d.least[a] = best
	}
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

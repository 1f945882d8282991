package trellis

import "math"

// row returns the planes from the metrics after t samples.
func (d *Detector) row(t int) []float32 { return d.planes[t*d.forward.pitch:] }

func (d *Detector) metrics(t int) []float32 { return d.row(t)[:d.states] }

// gap is the distance between the planes.
func (d *Detector) gap() int { return len(d.planes) / 3 }

// search fills the metrics for so many samples.
func (d *Detector) search(count int) {
	s := &d.forward
	s.level(d.row(0), d.entry.metrics)
	d.followed = len(d.tail.taps) > 0
	if d.followed {
		d.searchWithTail(count)
	} else {
		s.sweep(d.planes, d.samples[:count], d.loud, d.erased, d.real)
	}
}

// searchWithTail also follows each survivor's history, and keeps its residuals:
// the samples less the echoes of that history.
func (d *Detector) searchWithTail(count int) {
	s, gap := &d.forward, d.gap()
	now, next := d.histories[d.states:][:d.states], d.histories[2*d.states:][:d.states]
	for n := range now {
		now[n] = d.entry.history(n)
	}
	for t := range count {
		from, to := d.row(t), d.row(t+1)
		if d.erased.has(t) {
			s.skip(to, from)
		} else {
			d.tail.cancel(from[gap:], from[2*gap:], d.samples[t], now)
			s.stepFrom(to, from, gap)
		}
		if d.loud.has(t) {
			s.level(to, to)
		}
		d.follow(next, now, to)
		if now, next = next, now; t+1 == Block {
			copy(d.histories, now)
		}
	}
}

// follow gives each state the history of its source, and the symbol that left.
func (d *Detector) follow(next, now []uint64, metrics []float32) {
	digits, mask, shift := d.digits[:len(now)], d.forward.sourceMask, d.bits&63
	for n, k := range keysOf(metrics)[:len(next)] {
		source := k & mask
		next[n] = now[source]<<shift | uint64(digits[source].oldest)
	}
}

// traceBack finds the best path after so many samples, and its history if the
// search did not follow them all.
func (d *Detector) traceBack(count int) {
	best := uint64(math.MaxUint64)
	mask, pitch := d.forward.sourceMask, d.forward.pitch
	for n, k := range keysOf(d.metrics(count)) {
		best = min(best, uint64(k&^mask)<<32|uint64(n))
	}
	state, keys, digits := int(uint32(best)), keysOf(d.planes), d.digits
	for t := count; t > Block; t-- {
		state = int(keys[t*pitch+state] & mask)
	}
	for t := Block; t > 0; t-- {
		d.path[t-1] = uint16(digits[state].latest)
		state = int(keys[t*pitch+state] & mask)
	}
	if !d.followed {
		d.histories[0] = d.pack(d.path[:Block-d.memory])
	}
}

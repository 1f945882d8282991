package trellis

import "math"

// wideFrom is the least m at which a kernel finds the nearest mean sooner than
// Go does. It gives the kernel a fan of at least a whole vector.
const wideFrom = 64

// wide reports whether a single state's means are shared out among the lanes of
// a kernel, as the branches into so many states.
func (d *Detector) wide() bool { return d.vector && d.m >= wideFrom }

// feedBack is the search on one state: a DFE. It takes the tail off the samples.
func (d *Detector) feedBack() {
	// The codewords decided, the latest first, after room for those of the block.
	var sent [2 * Block]complex64
	taps, points, history := d.tail.taps, d.tail.points, d.entry.history(0)
	for k := range taps {
		sent[Block+k] = points[history>>(k*d.bits)&uint64(len(points)-1)]
	}
	for t := range Block {
		z, past := d.samples[t], sent[Block-t:][:len(taps)]
		// The latest decision comes last, so that the rest need not wait for it.
		if d.real {
			x := real(z)
			for k := len(taps) - 1; k >= 0; k-- {
				x -= real(taps[k]) * real(past[k])
			}
			z = complex(x, 0)
		} else {
			for k := len(taps) - 1; k >= 0; k-- {
				z -= times(taps[k], past[k])
			}
		}
		d.samples[t] = z
		var symbol uint16
		switch {
		case d.erased.has(t):
		case d.wide():
			symbol = d.nearestWide(t)
		case d.real:
			symbol = nearestReal(d.means, real(z))
		default:
			symbol = nearest(d.means, z)
		}
		d.path[t], sent[Block-1-t] = symbol, points[symbol]
	}
	d.histories[0], d.followed = d.pack(d.path[:]), true
}

// nearest returns the first of the means nearest to z. Inlined where its result
// is an index, it would be compiled to branches, which noise defeats.
//
//go:noinline
func nearest(means []complex64, z complex64) uint16 {
	best, symbol := key(math.MaxUint32), 0
	for j, mean := range means {
		if k := keyOf(power(z - mean)); k < best {
			best, symbol = k, j
		}
	}
	return uint16(symbol)
}

// nearestReal is nearest for real means.
//
//go:noinline
func nearestReal(means []complex64, z float32) uint16 {
	best, symbol := key(math.MaxUint32), 0
	for j, mean := range means {
		if k := keyOf(z-real(mean)) << 1; k < best { // without the sign
			best, symbol = k, j
		}
	}
	return uint16(symbol)
}

// nearestWide is nearest for sample t, by a step from metrics of 0.
//
//go:noinline
func (d *Detector) nearestWide(t int) uint16 {
	s := &d.forward
	s.steps(d.planes, d.planes[tile:], d.samples[t:t+1], d.real)
	best := uint64(math.MaxUint64)
	for lane, metric := range d.planes[:lanes] {
		best = min(best, uint64(keyOf(metric))*lanes+uint64(lane))
	}
	return uint16(best & (uint64(s.sourceMask+1)*lanes - 1))
}

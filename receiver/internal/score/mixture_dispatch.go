package score

import "math"

// The functions here are to a MixtureTable what those of dispatch.go are to a
// Table. Each takes a whole number of tiles, and at most a batch.

// sum sets the sums of n columns of the intake, from the given one.
func (t *MixtureTable) sum(column, n int) {
	sums := t.sums[:n*len(t.exponents)]
	if !t.vector || len(t.ranks) == 0 {
		clear(sums)
	}
	z, count, first := &t.intake.z[0][column], t.groupCount(), 1
	constants := quad{t.slope, leastExponent, math.Float32frombits(octave / 2)}
	for k := range t.ranks {
		switch c := t.component(k); {
		case !t.vector:
			termsGo(sums, &c, t.intake.z[:t.width()], column, t.slope, t.exponents, t.whitened)
		case c.whitener == nil:
			termsOwnVector(&sums[0], n, z, &c.groups[0], count, &constants, first)
		case t.dim <= plane:
			termsPlaneVector(&sums[0], n, z, &c.groups[0], count, &constants, first, &c.whitener[0])
		default:
			termsVector(&sums[0], n, z, &c.groups[0], count, &constants, first, &c.whitener[0], t.dim, c.rank, &t.whitened[0])
		}
		first = 0
	}
}

func (t *MixtureTable) greatest(dst []uint16) {
	if t.vector {
		greatestVector(&dst[0], len(dst), &t.sums[0], t.groupCount(), int(keyOf(leastSum)))
	} else {
		greatestGo(dst, t.sums, len(t.exponents))
	}
}

func (t *MixtureTable) odds(dst []float32, n int, limits *quad) {
	if t.vector {
		oddsVector(&dst[0], n, &t.sums[0], t.groupCount(), 4*t.bits, limits, &t.floors[0], 4*lanes*len(t.exponents))
	} else {
		oddsGo(dst, t.sums, t.bits, t.floors, limits)
	}
}

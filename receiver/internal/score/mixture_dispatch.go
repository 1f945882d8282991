package score

import "math"

// The functions here are to a MixtureTable what those of dispatch.go are to a
// Table. Each takes a whole number of tiles, and at most a batch.

// sum sets the sums of n columns of the intake, from the given one.
func (t *MixtureTable) sum(column, n int) {
	if !t.vector || len(t.ranks) == 0 {
		sums := t.sums[:n*len(t.exponents)]
		clear(sums)
		for k := range t.ranks {
			c := t.component(k)
			termsGo(sums, &c, t.intake.z[:t.width()], column, t.slope, t.exponents, t.whitened)
		}
		return
	}
	sums, z, count, first := &t.sums[0], &t.intake.z[0][column], t.groupCount(), 1
	whitenerSize, groupsSize := t.whitenerSize(), t.groupsSize()
	constants := quad{t.slope, leastExponent, math.Float32frombits(octave / 2)}
	for k, rank := range t.ranks {
		whitener, groups := &t.whiteners[k*whitenerSize], &t.groups[k*groupsSize]
		switch {
		case k == 0 && len(t.own) > 0:
			termsOwnVector(sums, n, z, &t.own[0], count, &constants, first)
		case t.dim <= plane:
			termsPlaneVector(sums, n, z, groups, count, &constants, first, whitener)
		default:
			termsVector(sums, n, z, groups, count, &constants, first, whitener, t.dim, rank, &t.whitened[0])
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

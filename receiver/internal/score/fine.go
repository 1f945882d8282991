package score

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// Rounding a score moves the boundary between two points by about 1e-7 over
// their distance. A model with points so close that this matters, such as
// 4096-PAM, or QAM with no noise at all on one axis, is searched in float64.

const (
	// near is the distance below which that shift is more than a few
	// hundredths of the distance itself.
	near = 2e-3
	// The crowding test projects on the unit vector lead·(1, decay, decay², …),
	// along which no usual codebook lines up. The result is within ±reach.
	lead, decay, reach = 0.79, 0.61, 2.03
	// mostBuckets keeps a bucket at least near wide.
	mostBuckets = 2000
)

// crowded reports whether two points are nearer than near, yet distinct. It
// files them in buckets along a line, and compares only neighbours there.
func (t *Table) crowded() bool {
	along := t.work[:t.m]
	clear(along)
	for k, w := 0, lead; k < t.rank; k, w = k+1, w*decay {
		linalg.AddScaled(along, w, t.points[k*t.m:][:t.m])
	}
	// Each bucket is a chain of points, numbered from 1.
	earlier, latest := t.chains[:t.m], t.chains[t.m:]
	clear(latest)
	density := float64(len(latest)) / (2 * (reach + 2*near))
	bucket := func(at float64) int { return int((at + reach + 2*near) * density) }
points:
	for j, at := range along {
		for _, k := range latest[bucket(at-near) : bucket(at+near)+1] {
			for ; k > 0; k = earlier[k-1] {
				if square := t.squareWithin(j, int(k-1), near*near); square < flat*flat {
					continue points // a repeat, which ties in any precision
				} else if square < near*near {
					return true
				}
			}
		}
		b := bucket(at)
		earlier[j], latest[b] = latest[b], uint16(j+1)
	}
	return false
}

// squareWithin returns the squared distance between two points, or as much of
// it as reaches the limit.
func (t *Table) squareWithin(j, k int, limit float64) (square float64) {
	for at := 0; at < t.rank*t.m && square < limit; at += t.m {
		d := t.points[at+j] - t.points[at+k]
		square += d * d
	}
	return square
}

// fineScores returns every codeword's score for a column of z, and the first best.
func (t *Table) fineScores(column int) (scores []float64, best int) {
	scores = t.work[:t.m]
	copy(scores, t.constants)
	for k := range t.rank {
		linalg.AddScaled(scores, float64(t.z[k][column]), t.points[k*t.m:][:t.m])
	}
	top := math.Inf(-1)
	for j, s := range scores {
		if s > top {
			top, best = s, j
		}
	}
	return scores, best
}

// hardFine is hardGo in float64.
func (t *Table) hardFine(dst []uint16) {
	for i := range dst {
		_, best := t.fineScores(i)
		dst[i] = uint16(best)
	}
}

// softFine is softGo in float64, until each score is relative to the best.
func (t *Table) softFine(dst []float32, limits *quad) {
	keys := t.maxima[:t.m]
	for i := 0; len(dst) > 0; i, dst = i+1, dst[t.bits:] {
		scores, best := t.fineScores(i)
		for j, s := range scores {
			keys[j] = ordered(keyOf(float32(s - scores[best])))
		}
		settle(dst[:t.bits], keys, limits)
	}
}

package score

import "math"

const (
	// scoreSlack, times one plus the size of z, bounds the float32 rounding
	// in the difference of two planar scores.
	scoreSlack = 2e-6
	// cellSlack, in cells, bounds the rounding in a position on the grid.
	cellSlack = 1.0 / 32
	// pairwise is the longest list in which every codeword is tried against
	// every other. It trades the time of a build against the number of lists.
	pairwise = 8
)

// A region is the parallelogram of all z that can land in a box.
type region struct {
	centre [2]float64
	half   [2][2]float64 // from the centre to the middle of two sides
	slack  float64       // the lead in score that rounding cannot undo
}

func (b *builder) region(cells box) region {
	r := region{centre: b.corner}
	for axis, c := range cells {
		for k, step := range b.step[axis] {
			r.centre[k] += step * float64(c[0]+c[1]) / 2
			r.half[axis][k] = step * (float64(c[1]-c[0])/2 + cellSlack)
		}
	}
	size := 1.0
	for k, c := range r.centre {
		size += math.Abs(c) + math.Abs(r.half[0][k]) + math.Abs(r.half[1][k])
	}
	r.slack = scoreSlack * size
	return r
}

// prune appends to kept the rivals that it cannot rule out in the region.
func (r *region) prune(b *builder, kept, rivals []uint16) []uint16 {
	leader, best := rivals[0], math.Inf(-1)
	for _, j := range rivals {
		bias, x, y := b.codeword(j)
		if s := bias + x*r.centre[0] + y*r.centre[1]; s > best {
			leader, best = j, s
		}
	}
	for _, j := range rivals {
		if !r.beats(b, leader, j) {
			kept = append(kept, j)
		}
	}
	if len(kept) <= 4 || len(kept) > pairwise {
		return kept
	}
	var short [pairwise]uint16
	rivals, kept = short[:copy(short[:], kept)], kept[:0]
next:
	for _, j := range rivals {
		for _, k := range rivals {
			if k != leader && r.beats(b, k, j) {
				continue next
			}
		}
		kept = append(kept, j)
	}
	return kept
}

// beats reports whether a kernel prefers codeword k to j all over the region.
func (r *region) beats(b *builder, k, j uint16) bool {
	kb, kx, ky := b.codeword(k)
	jb, jx, jy := b.codeword(j)
	bias, x, y := kb-jb, kx-jx, ky-jy
	if bias == 0 && x == 0 && y == 0 {
		return k < j
	}
	swing := math.Abs(x*r.half[0][0]+y*r.half[0][1]) + math.Abs(x*r.half[1][0]+y*r.half[1][1])
	return bias+x*r.centre[0]+y*r.centre[1]-swing > r.slack
}

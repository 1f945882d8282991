package pegasos

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// diameter finds the pair of codewords that a matrix maps farthest apart, in
// any dimension. It scans pairs and stores none. Two images are no farther apart
// than the sum of their distances from the centroid, which rules most pairs out.
type diameter struct {
	images  []float64
	centre  []float64
	radii   []float64
	outside []int // the codewords far enough out to be in the widest pair
}

func newDiameter(codewords, rows int) *diameter {
	return &diameter{
		images: make([]float64, codewords*rows), centre: make([]float64, rows),
		radii: make([]float64, codewords), outside: make([]int, 0, codewords),
	}
}

// find returns the pair that maximises ‖m(x_p − x_q)‖, leaving out the pairs
// (0, j) that are single. The codebook has at least three rows.
func (d *diameter) find(x, m linalg.Matrix, single []bool) (p, q int) {
	images := linalg.Matrix{Rows: x.Rows, Cols: m.Rows, Data: d.images[:x.Rows*m.Rows]}
	outermost := d.mapCodewords(images, x, m)
	p, q = 1, 2
	if d.radii[outermost] == 0 {
		return p, q
	}
	longest := math.Sqrt(squaredDistance(images.Row(p), images.Row(q)))
	try := func(i, j int) {
		if d.radii[i]+d.radii[j] <= longest || min(i, j) == 0 && single[max(i, j)] {
			return
		}
		if length := math.Sqrt(squaredDistance(images.Row(i), images.Row(j))); length > longest {
			longest, p, q = length, i, j
		}
	}
	for j := range x.Rows {
		try(outermost, j)
	}
	outside := d.outside[:0]
	for i, radius := range d.radii {
		if radius+d.radii[outermost] > longest {
			for _, j := range outside {
				try(i, j)
			}
			outside = append(outside, i)
		}
	}
	return p, q
}

// mapCodewords fills images and radii, and returns the row with the largest radius.
func (d *diameter) mapCodewords(images, x, m linalg.Matrix) (outermost int) {
	centre := d.centre[:m.Rows]
	clear(centre)
	for j := range x.Rows {
		m.MulVec(images.Row(j), x.Row(j))
		linalg.AddScaled(centre, 1/float64(x.Rows), images.Row(j))
	}
	for j := range d.radii {
		if d.radii[j] = math.Sqrt(squaredDistance(centre, images.Row(j))); d.radii[j] > d.radii[outermost] {
			outermost = j
		}
	}
	return outermost
}

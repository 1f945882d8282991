package pegasos

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// pruneSlack keeps rounding in the radii from ruling out a pair, so that the widest
// is the same however many are asked for.
const pruneSlack = 1 + 1e-12

// chord is a pair of codewords, and the distance between their images.
type chord struct {
	p, q   int32
	length float64
}

// diameter finds the pairs of codewords that a matrix maps farthest apart, in
// any dimension. It scans pairs and stores few. Two images are no farther apart
// than the sum of their distances from the centroid, which rules most pairs out.
type diameter struct {
	codebook linalg.Matrix
	single   []bool // whether the pair (0, j) is left out
	centroid []float64
	// span bounds the length of a difference, and extent that of a codeword.
	span, extent float64

	rows    int // of the matrix last mapped
	images  []float64
	centre  []float64
	radii   []float64
	outside []int32 // the codewords far enough out to be in a wide pair
}

// newDiameter takes a codebook of at least three rows, and the most rows of a matrix.
func newDiameter(x linalg.Matrix, single []bool, rows int) *diameter {
	d := &diameter{
		codebook: x, single: single, centroid: make([]float64, x.Cols),
		images: make([]float64, x.Rows*rows), centre: make([]float64, rows),
		radii: make([]float64, x.Rows), outside: make([]int32, 0, x.Rows),
	}
	for j := range x.Rows {
		linalg.AddScaled(d.centroid, 1/float64(x.Rows), x.Row(j))
	}
	for j := range x.Rows {
		d.span = max(d.span, 2*math.Sqrt(squaredDistance(d.centroid, x.Row(j))))
		d.extent = max(d.extent, math.Sqrt(linalg.Dot(x.Row(j), x.Row(j))))
	}
	return d
}

// ranking is the widest chords so far, in order, in storage of a fixed capacity. The
// earlier wins a tie.
type ranking struct {
	chords []chord
	share  float64 // of the widest, which a chord must pass to be kept
	floor  float64 // no chord that was left out is longer
}

func (r *ranking) add(c chord) {
	at := len(r.chords)
	for at > 0 && r.chords[at-1].length < c.length {
		at--
	}
	for i := at - 1; i >= 0 && r.chords[i].length == c.length; i-- {
		if r.chords[i] == c {
			return
		}
	}
	r.chords = r.chords[:min(len(r.chords)+1, cap(r.chords))]
	copy(r.chords[at+1:], r.chords[at:])
	r.chords[at] = c
	if r.floor = r.share * r.chords[0].length; len(r.chords) == cap(r.chords) {
		r.floor = max(r.floor, r.chords[len(r.chords)-1].length)
	}
}

// rank fills r with the pairs that maximise ‖m(x_p − x_q)‖. There is at least one.
func (d *diameter) rank(r *ranking, m linalg.Matrix) {
	outermost := d.mapCodewords(m)
	r.chords = r.chords[:0]
	r.add(chord{1, 2, math.Sqrt(squaredDistance(d.image(1), d.image(2)))})
	for j, radius := range d.radii {
		if radius+d.radii[outermost] > r.floor {
			d.try(r, min(outermost, j), max(outermost, j))
		}
	}
	outside := d.outside[:0]
	for i, radius := range d.radii {
		if radius+d.radii[outermost] <= r.floor || i == outermost {
			continue
		}
		for _, j := range outside {
			if radius+d.radii[j] > r.floor {
				d.try(r, int(j), i)
			}
		}
		outside = append(outside, int32(i))
	}
}

// try offers r the pair p ≤ q.
func (d *diameter) try(r *ranking, p, q int) {
	length := math.Sqrt(squaredDistance(d.image(p), d.image(q)))
	if length > r.floor && (p != 0 || !d.single[q]) {
		r.add(chord{int32(p), int32(q), length})
	}
}

func (d *diameter) image(j int) []float64 { return d.images[j*d.rows:][:d.rows] }

// mapCodewords fills images and radii, and returns the row with the largest radius.
func (d *diameter) mapCodewords(m linalg.Matrix) (outermost int) {
	x, centre := d.codebook, d.centre[:m.Rows]
	d.rows = m.Rows
	m.MulVec(centre, d.centroid)
	linalg.Matrix{Rows: x.Rows, Cols: m.Rows, Data: d.images[:x.Rows*m.Rows]}.MulTransposed(x, m)
	for j := range d.radii {
		if d.radii[j] = pruneSlack * math.Sqrt(squaredDistance(centre, d.image(j))); d.radii[j] > d.radii[outermost] {
			outermost = j
		}
	}
	return outermost
}

// widest returns the pair that maximises ‖m(x_p − x_q)‖.
func (d *diameter) widest(m linalg.Matrix) chord {
	var room [1]chord
	r := ranking{chords: room[:0]}
	d.rank(&r, m)
	return room[0]
}

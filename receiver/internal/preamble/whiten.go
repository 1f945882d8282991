package preamble

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// negligible is the share of the power below which a direction holds only rounding.
	negligible = 1e-10
	// loud is the most power that a vector keeps, over the mean. Less would distort dense
	// constellations; more would let impulses drown the pilots.
	loud = 4
	// maxLimits bounds the passes that find the mean without the impulses.
	maxLimits = 8
)

// A whitener conditions rows of samples. A row has an even width, and an odd vector ends in a zero.
type whitener struct {
	width         int
	root, scratch []float64
}

func (w *whitener) init(dim int) {
	w.width = dim + dim%2
	w.root, w.scratch = make([]float64, w.width*w.width), make([]float64, w.width*w.width)
}

// load copies vectors to rows, and returns the reals that it wrote. A vector that is not finite becomes zero.
func load(rows []float64, vectors []float32, dim int) (written int) {
	if dim%2 == 0 {
		var sum float64
		rows := rows[:len(vectors)]
		for k := 1; k < len(rows); k += 2 {
			rows[k-1], rows[k] = float64(vectors[k-1]), float64(vectors[k])
			sum += rows[k-1] + rows[k]
		}
		if !math.IsNaN(sum - sum) {
			return len(rows)
		}
	}
	for ; len(vectors) > 0; vectors, written = vectors[dim:], written+dim+dim%2 {
		row := rows[written:][:dim+dim%2]
		if clear(row); dense.Finite(vectors[:dim]) {
			for k, x := range vectors[:dim] {
				row[k] = float64(x)
			}
		}
	}
	return written
}

// condition limits impulses, and removes the mean if asked to.
func (w *whitener) condition(rows []float64, centre bool) {
	n := float64(len(rows) / w.width)
	for range maxLimits {
		if centre {
			w.centre(rows)
		}
		limit, limited := loud*linalg.Dot(rows, rows)/n, false
		for i := 0; i < len(rows); i += w.width {
			row := rows[i : i+w.width]
			power := row[0] * row[0]
			power += row[1] * row[1]
			for _, x := range row[2:] {
				power += x * x
			}
			if power > limit {
				limited = limited || power > 2*limit
				for k, scale := 0, math.Sqrt(limit/power); k < len(row); k++ {
					row[k] *= scale
				}
			}
		}
		if !limited {
			return
		}
	}
}

func (w *whitener) centre(rows []float64) {
	width, n := w.width, float64(len(rows)/w.width)
	for k := 1; k < width; k += 2 {
		var x, y float64
		for i := k; i < len(rows); i += width {
			x, y = x+rows[i-1], y+rows[i]
		}
		x, y = x/n, y/n
		for i := k; i < len(rows); i += width {
			rows[i-1], rows[i] = rows[i-1]-x, rows[i]-y
		}
	}
}

// fit factors the rows' scatter matrix, and reports whether they have any power.
func (w *whitener) fit(rows []float64) bool {
	clear(w.root)
	if w.width == 2 {
		var xx, xy, yy float64
		for i := 1; i < len(rows); i += 2 {
			x, y := rows[i-1], rows[i]
			xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
		}
		w.root[0], w.root[2], w.root[3] = xx, xy, yy
	} else {
		for i := 0; i < len(rows); i += w.width {
			dense.AddLower(w.root, 1, rows[i:i+w.width])
		}
	}
	var power float64
	for k := range w.width {
		power += w.root[k*w.width+k]
	}
	dense.AddDiagonal(w.root, w.width, negligible*power)
	dense.Square(w.root, w.width).Mirror()
	return power > 0 && dense.Factor(w.root, w.width)
}

// apply maps rows so that those that were fitted have the identity for their scatter. dst may be rows.
func (w *whitener) apply(dst, rows []float64) {
	for k := range w.width {
		line := dense.Row(w.root, k, w.width)
		scale := 1 / line[k]
		for i := 0; i < len(rows); i += w.width {
			x := rows[i+k]
			for j, factor := range line[:k] {
				x -= factor * dst[i+j]
			}
			dst[i+k] = x * scale
		}
	}
}

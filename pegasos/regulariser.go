package pegasos

import (
	"unsafe"

	"github.com/marginrx/marginrx/linalg"
)

// regulariser is Σ η·max‖Mδ‖² over the groups of a partition, for one matrix M of
// the iterate.
type regulariser struct {
	*partition
	shortlist    *shortlist // nil without a diameter
	delta, image []float64
}

// newRegulariser returns one for a matrix of that many rows.
func newRegulariser(p *partition, rows int) regulariser {
	r := regulariser{partition: p, delta: make([]float64, p.codebook.Cols), image: make([]float64, rows)}
	if p.diameter != nil {
		r.shortlist = newShortlist(p.diameter, rows)
	}
	return r
}

// regulariserFootprint bounds the bytes that newRegulariser allocates, on codewords of cols reals.
func regulariserFootprint(rows, cols int) int {
	bytes := floatBytes * (rows + cols)
	if cols > 2 {
		bytes += int(unsafe.Sizeof(shortlist{})+shortlistSize*unsafe.Sizeof(chord{})) + floatBytes*(rows*cols+rows+cols)
	}
	return bytes
}

// widest returns the difference δ in the last group that maximises ‖mδ‖, or zero if
// all pairs are single. The next call overwrites it.
func (r *regulariser) widest(m linalg.Matrix) []float64 {
	if r.shortlist != nil {
		c := r.shortlist.widest(m)
		linalg.Subtract(r.delta, row(r.codebook, int(c.p)), row(r.codebook, int(c.q)))
		return r.delta
	}
	var widest [2]float64
	longest := -1.0
	for _, corner := range r.corners {
		delta := [2]float64{corner.x, corner.y}
		if length := r.squaredImage(m, delta[:]); length > longest {
			longest, widest = length, delta
		}
	}
	copy(r.delta, widest[:])
	return r.delta
}

// squaredImage returns ‖mδ‖².
func (r *regulariser) squaredImage(m linalg.Matrix, delta []float64) float64 {
	m.MulVec(r.image, delta)
	return linalg.Dot(r.image, r.image)
}

func (r *regulariser) value(m linalg.Matrix) float64 {
	var sum float64
	for group, weight := range r.weights[:r.singles.Rows] {
		sum += weight * r.squaredImage(m, row(r.singles, group))
	}
	return sum + r.restWeight*r.squaredImage(m, r.widest(m))
}

// gradient sets dst to a sub-gradient of λ times the regulariser at m: 2λ·m·Σ η·δδᵀ.
func (r *regulariser) gradient(dst linalg.Matrix, lambda float64, m linalg.Matrix) {
	delta := r.widest(m)
	n, whole := len(delta), r.whole.Data
	for i, u := range delta {
		singles, out := r.moment.Data[i*n:][:n], whole[i*n:][:n]
		for k, v := range delta {
			out[k] = 2 * lambda * (singles[k] + r.restWeight*u*v)
		}
	}
	dst.MulTransposed(m, r.whole)
}

package mixture

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// ringSize is how many residuals the forms are compared on. It shows ten impulses in a thousand.
const ringSize = 1024

// ring holds the latest pilots' residuals.
type ring struct {
	g         *link.Geometry
	residuals []float32
	labels    []uint16
	len, next int
}

func (r *ring) layout(st *store.Store, g *link.Geometry) {
	st.Part("ring")
	r.g, r.residuals, r.labels = g, st.Samples("residuals", ringSize*g.Dim), st.Symbols("labels", ringSize, g.SilentLabel())
	st.Int("length", &r.len, ringSize)
	st.Int("next", &r.next, ringSize-1)
}

func (r *ring) push(x *link.Sample) {
	row := r.residuals[r.next*len(x.Residual):][:len(x.Residual)]
	for i, v := range x.Residual {
		row[i] = float32(v)
	}
	r.labels[r.next] = uint16(x.Label)
	r.next, r.len = int(uint(r.next+1)%ringSize), min(r.len+1, ringSize)
}

// place returns where the i-th oldest is.
func (r *ring) place(i int) int { return int(uint(r.next+ringSize-r.len+i) % ringSize) }

func (r *ring) label(i int) int { return int(r.labels[r.place(i)]) }

func (r *ring) row(i int) []float32 { return r.residuals[r.place(i)*r.g.Dim:][:r.g.Dim] }

// runs returns the residuals from one age to another, which may wrap round the ring's end.
func (r *ring) runs(from, to int) [2][]float32 {
	first, dim := r.place(from), r.g.Dim
	end := first + to - from
	return [2][]float32{r.residuals[first*dim : min(end, ringSize)*dim], r.residuals[:max(end-ringSize, 0)*dim]}
}

// nearer returns by how much, in all, the oldest residuals are nearer to a point than the given
// squared distances.
func (r *ring) nearer(distances, point []float64) float64 {
	twice := 0.0
	for _, run := range r.runs(0, len(distances)) {
		n := len(run) / len(point)
		for i, gain := range distances[:n] {
			if len(point) == 2 {
				y, x := float64(run[2*i+1])-point[1], float64(run[2*i])-point[0]
				gain -= x*x + y*y
			} else {
				gain -= dense.SquaredDistance(run[i*len(point):][:len(point)], point)
			}
			twice += gain + math.Abs(gain)
		}
		distances = distances[n:]
	}
	return twice / 2
}

// read sets dst to the i-th oldest residual, and returns it.
func (r *ring) read(dst []float64, i int) []float64 {
	for k, v := range r.row(i) {
		dst[k] = float64(v)
	}
	return dst
}

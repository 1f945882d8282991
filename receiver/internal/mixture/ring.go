package mixture

import (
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
	r.next, r.len = (r.next+1)%ringSize, min(r.len+1, ringSize)
}

// place returns where the i-th oldest is.
func (r *ring) place(i int) int { return (r.next + ringSize - r.len + i) % ringSize }

func (r *ring) label(i int) int { return int(r.labels[r.place(i)]) }

func (r *ring) row(i int) []float32 { return r.residuals[r.place(i)*r.g.Dim:][:r.g.Dim] }

// read sets dst to the i-th oldest residual, and returns it.
func (r *ring) read(dst []float64, i int) []float64 {
	for k, v := range r.row(i) {
		dst[k] = float64(v)
	}
	return dst
}

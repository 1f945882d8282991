package channel

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// Ridges, in samples, settle what the pilots leave open.
	affineRidge, nonlinearRidge = 1e-4, 0.2

	// onLine is |Σ x²|/Σ |x|² from which points are taken to lie on a line.
	onLine = 0.8
)

// scratch is the working memory of one call.
type scratch struct {
	raw, point, vector []float64

	normal    []float64 // width × width: the Gram matrix
	root      []float64 // count × count
	effects   []float64 // width × dim
	span      span
	gainFit   link.GainFit
	available float64 // the samples' weight
}

func (r *scratch) layout(st *store.Store, b *Basis) {
	width := b.maxWidth()
	r.normal, r.root = store.Make[float64](st, width*width), store.Make[float64](st, (width-b.CodeDim)*(width-b.CodeDim))
	r.effects = store.Make[float64](st, width*b.Dim)
	r.raw, r.point, r.vector = store.Make[float64](st, b.raws), store.Make[float64](st, width), store.Make[float64](st, b.Dim)
	r.span.layout(st, b.Geometry)
	r.gainFit.Layout(st, b.Dim, b.IQ)
}

func (c *Channel) effect(k int) []float64 { return dense.Row(c.effects, k, c.dim) }

// Solve fits the means to the sums, given the noise's precision.
func (c *Channel) Solve(metric []float64) {
	c.settle()
	if c.available = c.Weight(); !(c.available > dense.Tiny) {
		return
	}
	c.gather()
	c.onALine = c.findLine()
	if !c.factor() {
		return
	}
	clear(c.coefficients)
	c.kind, c.fitted, c.span.rank = Gain, 1, 0
	if c.fitGain(metric); c.basis.amplifier.kept {
		c.kind = Amplifier
	}
	c.decorrelate()
	c.weigh(metric)
	c.backSubstitute(c.basis.count)
	for j := range c.basis.M {
		c.combine(c.of(j), c.basis.of(j))
	}
	c.addCentroids(metric)
}

// gather forms the normal equations.
func (c *Channel) gather() {
	copy(c.normal, c.gram)
	copy(c.effects, c.cross)
	for j, weight := range c.weight {
		if weight > 0 {
			dense.AddLower(c.normal, weight, c.basis.of(j))
			c.rows(c.effects).AddOuter(1, c.basis.of(j), dense.Row(c.sums, j, c.dim))
		}
	}
	dense.Square(c.normal, c.basis.width).Mirror()
}

func (c *Channel) factor() bool {
	n := c.basis.count
	for k := range n {
		copy(dense.Row(c.root, k, n), c.normal[k*c.basis.width:])
		ridge := nonlinearRidge
		if k < c.basis.affine {
			ridge = affineRidge
		}
		c.root[k*n+k] += ridge + 1e-12*c.root[k*n+k]
	}
	return dense.Factor(c.root, n)
}

// decorrelate takes the gain's part out of the cross sums and multiplies them by
// the inverse of the Cholesky factor. That leaves each feature's own effect.
func (c *Channel) decorrelate() {
	n, width := c.basis.count, c.basis.width
	for k := range n {
		for i := n; i < width; i++ {
			linalg.AddScaled(c.effect(k), -c.normal[k*width+i], c.coefficients[i*c.dim:])
		}
		for i := range k {
			linalg.AddScaled(c.effect(k), -c.root[k*n+i], c.effect(i))
		}
		linalg.Scale(c.effect(k), 1/c.root[k*n+k])
	}
}

// backSubstitute turns the first n effects into coefficients.
func (c *Channel) backSubstitute(n int) {
	stride := c.basis.count
	for k := n - 1; k >= 0; k-- {
		coefficient := dense.Row(c.coefficients, k, c.dim)
		copy(coefficient, c.effect(k))
		for i := k + 1; i < n; i++ {
			linalg.AddScaled(coefficient, -c.root[i*stride+k], c.coefficients[i*c.dim:])
		}
		linalg.Scale(coefficient, 1/c.root[k*stride+k])
	}
}

// OnALine reports whether the points of the last Solve lay on a line, as a BPSK
// preamble does, while the codewords do not.
func (c *Channel) OnALine() bool { return c.onALine }

func (c *Channel) findLine() bool {
	b := c.basis
	if b.CodeDim != 2 || b.affine < 3 {
		return false
	}
	// The linear features are white over the codebook.
	xx, xy, yy := c.normal[b.width+1], c.normal[2*b.width+1], c.normal[2*b.width+2]
	return dense.Power(complex(xx-yy, 2*xy)) > onLine*onLine*(xx+yy)*(xx+yy)
}

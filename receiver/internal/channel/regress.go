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

	normal    []float64 // width × width: the Gram matrix, lower triangle
	root      []float64 // tried × tried: its Cholesky factor, in place of the features' rows
	tried     int       // features, from the first on
	groups    []group   // those that they make up
	effects   []float64 // width × dim
	hinted    Kind      // the richest among them that nearly entered, or did
	span      span
	gainFit   link.GainFit
	available float64 // the samples' weight
}

func (r *scratch) layout(st *store.Store, b *Basis) {
	width := b.maxWidth()
	r.normal = store.Make[float64](st, width*width)
	r.root = r.normal
	r.effects = store.Make[float64](st, width*b.Dim)
	r.raw, r.point, r.vector = store.Make[float64](st, b.raws), store.Make[float64](st, width), store.Make[float64](st, b.Dim)
	r.span.layout(st, b.Geometry)
	r.gainFit.Layout(st, b.Dim, b.IQ)
}

func (c *Channel) effect(k int) []float64 { return dense.Row(c.effects, k, c.dim) }

// Solve fits the means to the sums, given the noise's precision.
func (c *Channel) Solve(metric []float64) {
	copy(c.normal, c.gram)
	copy(c.effects, c.cross)
	c.gather(c.normal, c.effects, 0, c.basis.M, c.basis.count)
	if c.fit(metric, c.basis.count) {
		c.finish(metric)
	}
}

// fit solves the normal equations for the gain and the first n features, and reports whether it could.
func (c *Channel) fit(metric []float64, n int) bool {
	b := c.basis
	c.settle()
	if c.draft.next, c.available = 0, c.Weight(); !(c.available > dense.Tiny) {
		return false
	}
	for c.tried, c.groups = n, b.groups; c.groups[len(c.groups)-1].end > n; {
		c.groups = c.groups[:len(c.groups)-1]
	}
	c.onALine = c.findLine()
	if !c.factor() {
		return false
	}
	clear(c.coefficients)
	c.kind, c.fitted, c.span.rank = Gain, 1, 0
	if c.fitGain(metric); b.amplifier.kept {
		c.kind = Amplifier
	}
	c.decorrelate()
	kept := c.weigh(metric)
	clear(c.coefficients[:b.affine*c.dim])
	c.backSubstitute(kept)
	return true
}

// finish sets the means from the coefficients and the centroids.
func (c *Channel) finish(metric []float64) {
	c.tabulate()
	c.addCentroids(metric)
}

// tabulate sets the means from the coefficients.
func (c *Channel) tabulate() {
	b := c.basis
	if !b.planar() {
		for j := range b.M {
			c.combine(c.of(j), b.of(j))
		}
		return
	}
	n := b.count
	for n > 3 && c.coefficients[2*n-2] == 0 && c.coefficients[2*n-1] == 0 {
		n--
	}
	gain, first := [4]float64(c.coefficients[2*b.count:]), [6]float64(c.coefficients)
	for j := range b.M {
		row := b.of(j)
		f, point := (*[3]float64)(row), (*[2]float64)(row[b.count:])
		x := f[0]*first[0] + f[1]*first[2] + f[2]*first[4] + (point[0]*gain[0] + point[1]*gain[2])
		y := f[0]*first[1] + f[1]*first[3] + f[2]*first[5] + (point[0]*gain[1] + point[1]*gain[3])
		for k := 3; k < n; k++ {
			y, x = y+row[k]*c.coefficients[2*k+1], x+row[k]*c.coefficients[2*k]
		}
		c.means[2*j+1], c.means[2*j] = y, x
	}
}

func (c *Channel) factor() bool {
	n := c.tried
	for k := range n {
		copy(dense.Row(c.root, k, n)[:k+1], c.normal[k*c.basis.width:])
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
	n, width := c.tried, c.basis.width
	for k := range n {
		root := c.root[k*n:][:k+1]
		for d := range c.dim {
			effect := c.effects[k*c.dim+d]
			for i := c.basis.count; i < width; i++ {
				effect -= c.normal[i*width+k] * c.coefficients[i*c.dim+d]
			}
			for i, v := range root[:k] {
				effect -= v * c.effects[i*c.dim+d]
			}
			c.effects[k*c.dim+d] = effect / root[k]
		}
	}
}

// backSubstitute turns the first n effects into coefficients.
func (c *Channel) backSubstitute(n int) {
	stride := c.tried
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

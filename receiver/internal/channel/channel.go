// Package channel learns the means: what each point that is sent arrives as,
// without noise. They are a weighted least-squares fit from running sums, built
// up from a plain gain by one group of features after another.
package channel

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const varianceMemory = 1024 // samples

// A Channel holds the sums from which the means are fitted, and the fit. Each
// codeword forgets only when it is seen again, so pilots that cover part of the
// codebook leave the rest as it was.
type Channel struct {
	basis  *Basis
	dim    int
	weight []float64 // of each codeword's samples
	sums   []float64 // M × dim

	// The normal equations of pilots that are not codewords.
	gram, cross []float64
	pointWeight float64

	// The variance of a weighted residual in the metric, which heavy tails raise above 1.
	variance  dense.Average
	unsettled struct{ sum, weight float64 } // samples that have yet to enter it

	// The residuals' correlation with the watched features since the last look.
	drift       []float64
	driftWeight float64

	coefficients []float64 // width × dim
	means        []float64 // M × dim
	kind         Kind
	onALine      bool
	fitted       float64 // how many samples' worth of freedom the fit used up

	draft draft
	*scratch
}

// Layout gives c its memory.
func (c *Channel) Layout(st *store.Store, b *Basis) {
	width := b.maxWidth()
	c.basis, c.dim, c.scratch = b, b.Dim, &b.scratch
	st.Part("means")
	c.weight = st.Floats("weight", b.M)
	c.sums = st.Floats("sums", b.M*b.Dim)
	c.gram = st.Floats("gram", width*width)
	c.cross = st.Floats("cross", width*b.Dim)
	st.Float("point weight", &c.pointWeight)
	store.Struct(st, "variance", &c.variance)
	store.Struct(st, "unsettled", &c.unsettled)
	c.drift = st.Floats("watched", b.maxWatched()*b.Dim)
	st.Float("watched weight", &c.driftWeight)
	c.coefficients = st.Floats("coefficients", width*b.Dim)
	c.means = st.Floats("table", b.M*b.Dim)
	st.Int("kind", (*int)(&c.kind), int(Centroids))
	st.Bool("on a line", &c.onALine)
	st.Float("fitted", &c.fitted)
}

// Means returns c's own table of the means, a row for each codeword.
func (c *Channel) Means() []float64 { return c.means }

// Kind returns the richest term in the means.
func (c *Channel) Kind() Kind { return c.kind }

// Fitted returns how many samples' worth of freedom the fit used up.
func (c *Channel) Fitted() float64 { return c.fitted }

func (c *Channel) of(symbol int) []float64 { return dense.Row(c.means, symbol, c.dim) }

// features returns those of what was sent. The next call may overwrite them.
func (c *Channel) features(x *link.Sample) []float64 {
	if x.Label < c.basis.M {
		return c.basis.of(x.Label)
	}
	expand(c.basis, c.raw, x.Point)
	c.basis.mixInto(c.point, c.raw)
	return c.point[:c.basis.width]
}

// Mean returns the mean of what was sent for x, and may use x.Mean for it.
func (c *Channel) Mean(x *link.Sample) []float64 {
	switch x.Label {
	case c.basis.SilentLabel():
		clear(x.Mean)
	case c.basis.PointLabel():
		c.combine(x.Mean, c.features(x))
	default:
		return c.of(x.Label)
	}
	return x.Mean
}

func (c *Channel) combine(dst, features []float64) {
	clear(dst)
	for k, v := range features {
		linalg.AddScaled(dst, v, c.coefficients[k*c.dim:])
	}
}

// Add takes in a sample, which it restores if it is whitened. A codebook's codewords together remember so many samples, and
// each at least two.
func (c *Channel) Add(x *link.Sample, memory float64) {
	if x.Label == c.basis.SilentLabel() {
		return
	}
	x.Restore()
	inlier := x.Inlier()
	weight := x.Weight * inlier
	c.unsettled.sum += weight * inlier * x.Q
	c.unsettled.weight += x.Weight
	c.driftWeight += weight
	c.kind = max(c.kind, Gain) // the means no longer rest on the codebook alone
	if x.Label < c.basis.M && c.basis.planar() {
		c.addPlanar(x, weight, memory)
		return
	}
	features := c.features(x)
	c.rows(c.drift).AddOuter(weight, features[:c.basis.watched], x.Residual)
	if x.Label == c.basis.PointLabel() {
		c.pointWeight += weight
		dense.AddLower(c.gram, weight, features)
		c.rows(c.cross).AddOuter(weight, features, x.Y)
		return
	}
	keep := c.keep(x.Label, weight, memory)
	c.weight[x.Label] = keep*c.weight[x.Label] + weight
	sum := dense.Row(c.sums, x.Label, len(x.Y))
	for i, v := range x.Y {
		sum[i] = keep*sum[i] + weight*v
	}
}

// keep returns the share of a codeword's sums that a sample leaves.
func (c *Channel) keep(label int, weight, memory float64) float64 {
	rate := float64(c.basis.Books[c.basis.BookOf(label)].Len) / memory
	if rate > 0.5 {
		rate = 0.5
	}
	if lost := weight * rate; lost < 1 {
		return 1 - lost
	}
	return 0
}

// addPlanar ends Add for a codeword in the plane.
func (c *Channel) addPlanar(x *link.Sample, weight, memory float64) {
	basis, label, residual, y := c.basis, x.Label, (*[2]float64)(x.Residual), (*[2]float64)(x.Y)
	f, drift, a, b := (*[5]float64)(basis.features[label*basis.width:]), (*[10]float64)(c.drift), weight*residual[0], weight*residual[1]
	drift[0], drift[2], drift[4] = drift[0]+f[0]*a, drift[2]+f[1]*a, drift[4]+f[2]*a
	drift[1], drift[3], drift[5] = drift[1]+f[0]*b, drift[3]+f[1]*b, drift[5]+f[2]*b
	if basis.watched > 3 {
		drift[6], drift[7] = drift[6]+f[3]*a, drift[7]+f[3]*b
	}
	if basis.watched > 4 {
		drift[8], drift[9] = drift[8]+f[4]*a, drift[9]+f[4]*b
	}
	keep, sum := c.keep(label, weight, memory), (*[2]float64)(c.sums[2*label:])
	c.weight[label] = keep*c.weight[label] + weight
	sum[0], sum[1] = keep*sum[0]+weight*y[0], keep*sum[1]+weight*y[1]
}

func (c *Channel) settle() {
	c.variance.Add(c.unsettled.sum/float64(c.dim), c.unsettled.weight, varianceMemory)
	c.unsettled.sum, c.unsettled.weight = 0, 0
}

func (c *Channel) rows(data []float64) linalg.Matrix {
	return linalg.Matrix{Rows: len(data) / c.dim, Cols: c.dim, Data: data}
}

// FadePoints scales the sums of the pilots that are no codewords.
func (c *Channel) FadePoints(keep float64) {
	if c.pointWeight == 0 {
		return
	}
	if c.pointWeight < dense.Tiny {
		keep = 0
	}
	linalg.Scale(c.gram, keep)
	linalg.Scale(c.cross, keep)
	c.pointWeight *= keep
}

// Fade scales all the sums.
func (c *Channel) Fade(keep float64) {
	if c.draft.next = 0; keep != 1 {
		linalg.Scale(c.weight, keep)
		linalg.Scale(c.sums, keep)
	}
	c.FadePoints(keep)
	c.variance.Weight *= keep
}

// Weight returns that of all the samples in the sums.
func (c *Channel) Weight() float64 {
	total := c.pointWeight
	for _, weight := range c.weight {
		total += weight
	}
	return total
}

// Limit fades the sums until they weigh no more than so many samples.
func (c *Channel) Limit(samples float64) {
	if total := c.Weight(); total > samples {
		c.Fade(samples / total)
	}
}

// Believe makes the sums those of so many noiseless samples of the present means,
// which stay as they are and take the given kind.
func (c *Channel) Believe(samples float64, metric []float64, kind Kind) {
	each := samples / float64(c.basis.M)
	c.Fade(0)
	for j := range c.weight {
		c.weight[j] = each
	}
	linalg.AddScaled(c.sums, each, c.means)
	c.Solve(metric)
	copy(c.means, c.sums)
	linalg.Scale(c.means, 1/each)
	c.kind, c.fitted = kind, 0
}

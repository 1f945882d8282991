package channel

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// In the coordinates of the Gram matrix's Cholesky factor the groups of features
// are independent, and noise alone gives each a χ² energy. So a group's energy
// tells what it would gain on held-out pilots (Mallows's Cp), with no refit.
// Lower levels follow weaker distortion, and higher ones resist noise.
const (
	kindDeviations   = 3.1 // for a kind of non-linear term to enter at all, or to leave the span
	hintDeviations   = 1.6 // for such a kind to be worth trying at the next fit
	groupDeviations  = 1.4 // for each group of a kind that has entered
	offsetDeviations = 2.1 // higher, as a false offset would turn with the carrier

	nonlinearRepeats = 3 // pilots that a non-linear term needs for each feature up to its own

	// In a window the pattern of the pilots can mimic a non-linear term, so its
	// levels rise with the window's length, up to this many times.
	maxCaution = 3
)

// weigh keeps as much of each group's effect as stands out from the noise, and returns how many features
// it takes to cover those that have any left.
func (c *Channel) weigh(metric []float64) (kept int) {
	entered := Affine
	c.hinted = Affine
	for i, g := range c.groups {
		if g.kind != entered && (i == 0 || c.groups[i-1].kind != g.kind) && c.standsOut(c.groups[i:], metric, hintDeviations) {
			if c.hinted = g.kind; c.standsOut(c.groups[i:], metric, kindDeviations) {
				entered = g.kind
			}
		}
		var keep split
		size := float64(g.end - g.start)
		if g.kind == Affine && g.start > 0 && c.dim%c.basis.CodeDim == 0 {
			size = max(size-1, 0.5) // the gain was one of the linear terms
		}
		if g.kind == entered && c.affords(g, size) {
			keep = c.share(g, size, metric)
		}
		for k := g.start; k < g.end; k++ {
			c.span.shrink(c.effect(k), keep)
		}
		if keep != (split{}) {
			kept = g.end
		}
		if c.spend(size, keep, g.kind); g.end == c.basis.affine {
			c.findSpan(metric)
		}
	}
	return kept
}

func (c *Channel) affords(g group, size float64) bool {
	if g.kind == Affine {
		return c.available >= c.fitted+size+1
	}
	return c.available >= nonlinearRepeats*float64(g.end)
}

// addEnergy adds the energy of a group, in units of the noise.
func (c *Channel) addEnergy(sum *split, g group, metric []float64) {
	for k := g.start; k < g.end; k++ {
		c.span.addEnergy(sum, 1/max(c.variance.Value, 1), metric, c.effect(k))
	}
}

// standsOut reports whether the first groups of one kind, however many, together
// hold more than chance.
func (c *Channel) standsOut(groups []group, metric []float64, deviations float64) bool {
	var energy split
	for _, g := range groups {
		if g.kind != groups[0].kind || !c.affords(g, 0) {
			break
		}
		c.addEnergy(&energy, g, metric)
		if keep := c.evidence(energy, float64(g.end-groups[0].start), deviations*c.caution(), true); keep != (split{}) {
			return true
		}
	}
	return false
}

func (c *Channel) caution() float64 { return float64(min(c.basis.Span, maxCaution)) }

// share returns how much of a group to keep.
func (c *Channel) share(g group, size float64, metric []float64) split {
	var energy split
	c.addEnergy(&energy, g, metric)
	switch {
	case g.start == 0:
		return c.evidence(energy, size, offsetDeviations, false)
	case g.kind == Affine:
		return c.evidence(energy, size, groupDeviations, false)
	}
	return c.evidence(energy, size, groupDeviations*c.caution(), true)
}

// evidence returns the share to keep of so many vectors with the given energy. In
// a window none may leave the span: the neighbours in a preamble, the more so a
// repeated one, depend on the symbol as those of data do not.
func (c *Channel) evidence(energy split, vectors, deviations float64, mayLeave bool) (keep split) {
	dims := c.span.dimensions()
	keep.inside = dense.Evidence(energy.inside, dense.Chance(vectors*dims.inside, deviations))
	if mayLeave && dims.outside > 0 && c.basis.Span == 1 && c.available >= 2*(c.fitted+vectors+float64(c.dim)) {
		keep.outside = dense.Evidence(energy.outside, dense.Chance(vectors*dims.outside, kindDeviations))
	}
	return keep
}

// spend records that the fit has taken so many vectors' worth of a kind of term.
func (c *Channel) spend(vectors float64, keep split, kind Kind) {
	dims := c.span.dimensions()
	if share := (keep.inside*dims.inside + keep.outside*dims.outside) / float64(c.dim); share > 0 {
		c.fitted += vectors * share
		c.kind = max(c.kind, kind)
	}
}

// misfit returns the step from a codeword's mean to its centroid.
func (c *Channel) misfit(symbol int) []float64 {
	for i, mean := range c.of(symbol) {
		c.vector[i] = c.sums[symbol*c.dim+i]/c.weight[symbol] - mean
	}
	return c.vector
}

// misfits returns the energy of all of those, with the number and the weight of the codewords seen.
func (c *Channel) misfits(metric []float64) (energy split, seen, weight float64) {
	scale, planar := 1/max(c.variance.Value, 1), c.dim == 2 && c.span.rank == 0
	for j, w := range c.weight {
		switch {
		case !(w > dense.Tiny):
			continue
		case planar:
			m, sum, mean := (*[4]float64)(metric), (*[2]float64)(c.sums[2*j:]), (*[2]float64)(c.means[2*j:])
			x, y := sum[0]-w*mean[0], sum[1]-w*mean[1]
			energy.inside += (m[0]*x*x + (2*m[2]*x+m[3]*y)*y) * (scale / w)
		default:
			c.span.addEnergy(&energy, w*scale, metric, c.misfit(j))
		}
		seen, weight = seen+1, weight+w
	}
	return energy, seen, weight
}

// addCentroids moves each mean towards its samples' centroid, by as much as
// the centroids stray beyond chance (empirical Bayes).
func (c *Channel) addCentroids(metric []float64) {
	energy, seen, weight := c.misfits(metric)
	if c.available < 1.5*seen+float64(c.dim) { // too few repeats to tell misfit from noise
		return
	}
	dims, freedom := c.span.dimensions(), max(seen-c.fitted, 1)
	stray := c.evidence(energy, freedom, kindDeviations*c.caution(), true)
	if stray == (split{}) {
		return
	}
	// The misfit's variance over that of the noise in a sample of unit weight.
	stray.inside *= (energy.inside/(freedom*dims.inside) - 1) * seen / weight
	stray.outside *= (energy.outside/(freedom*max(dims.outside, 1)) - 1) * seen / weight
	for j, w := range c.weight {
		if w > dense.Tiny {
			step, keep := c.misfit(j), split{w * stray.inside / (1 + w*stray.inside), w * stray.outside / (1 + w*stray.outside)}
			c.span.shrink(step, keep)
			linalg.AddScaled(c.of(j), 1, step)
			c.spend(freedom/seen, keep, Centroids)
		}
	}
}

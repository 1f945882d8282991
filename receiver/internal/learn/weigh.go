package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// In the coordinates of the Gram matrix's Cholesky factor the groups of features
// are independent, and noise alone gives each a χ² energy. So a group's energy
// tells what it would gain on held-out pilots (Mallows's Cp), with no refit.
const (
	groupDeviations    = 1.5 // chance level of a group: lower follows weak distortion, higher resists noise
	offsetDeviations   = 3   // higher, as a false offset would turn with the carrier
	centroidDeviations = 2.5 // higher, as centroids cost the most freedom
	outsideDeviations  = 4   // leaving the linear terms' span also costs decoding time

	nonlinearRepeats = 3 // pilots that a non-linear term needs for each feature up to its own

	maxCaution = 5 // see caution
)

// findSpan records the span of the linear terms, when it is less than the
// whole space. A distortion ahead of a linear channel stays inside it.
func (e *means) findSpan(metric []float64) {
	if e.dim <= e.codeDim {
		return
	}
	r, b := &e.regression, e.basis
	e.backSubstitute(b.affine)
	for i := range e.codeDim {
		axis, dual := row(r.span, r.spanRank, e.dim), row(r.spanDual, r.spanRank, e.dim)
		copy(axis, e.coefficients[(b.count+i)*e.dim:])
		for k := range b.affine {
			linalg.AddScaled(axis, b.mix[k*len(b.raw)+1+i], e.coefficients[k*e.dim:])
		}
		whole := quadratic(metric, axis)
		for k := range r.spanRank {
			linalg.AddScaled(axis, -linalg.Dot(axis, r.spanDual[k*e.dim:]), r.span[k*e.dim:])
		}
		if left := apply(dual, metric, axis); left > dependence*whole {
			linalg.Scale(axis, 1/math.Sqrt(left))
			linalg.Scale(dual, 1/math.Sqrt(left))
			r.spanRank++
		}
	}
}

// split is a quantity for the parts inside and outside the linear terms' span.
type split struct{ inside, outside float64 }

func (e *means) dimensions() split {
	if rank := e.regression.spanRank; rank > 0 {
		return split{float64(rank), float64(e.dim - rank)}
	}
	return split{inside: float64(e.dim)}
}

// addEnergy adds weight times the energy of effect, in units of the noise.
func (e *means) addEnergy(sum *split, weight float64, metric, effect []float64) {
	r := &e.regression
	whole := quadratic(metric, effect)
	inside := whole
	if r.spanRank > 0 {
		inside = 0
		for k := range r.spanRank {
			along := linalg.Dot(effect, r.spanDual[k*e.dim:])
			inside += along * along
		}
	}
	sum.inside += weight * inside / r.variance
	sum.outside += weight * (whole - inside) / r.variance
}

// shrink scales the two parts of effect.
func (e *means) shrink(effect []float64, keep split) {
	r := &e.regression
	if r.spanRank == 0 {
		linalg.Scale(effect, keep.inside)
		return
	}
	whole := e.vector[0]
	copy(whole, effect)
	linalg.Scale(effect, keep.outside)
	for k := range r.spanRank {
		linalg.AddScaled(effect, (keep.inside-keep.outside)*linalg.Dot(whole, r.spanDual[k*e.dim:]), r.span[k*e.dim:])
	}
}

// spend records that the fit has taken so many vectors' worth of a kind of term.
func (e *means) spend(vectors float64, keep split, kind MeansKind) {
	dims := e.dimensions()
	if share := (keep.inside*dims.inside + keep.outside*dims.outside) / float64(e.dim); share > 0 {
		e.fitted += vectors * share
		e.kind = max(e.kind, int(kind))
	}
}

// caution widens the chance level of non-linear terms in a window, where the
// pattern of the pilots can mimic them.
func (s *sizes) caution(kind MeansKind) float64 {
	if kind == AffineMeans {
		return 1
	}
	return float64(min(s.span, maxCaution))
}

// mayLeaveSpan reports whether so many vectors may be fitted outside the linear
// terms' span. In a window none may: the neighbours in a preamble, the more so
// a repeated one, depend on the symbol as those of data do not.
func (e *means) mayLeaveSpan(vectors float64) bool {
	return e.span == 1 && e.regression.available >= 2*(vectors+float64(e.dim))
}

// weigh keeps as much of a group's effect as stands out from the noise.
func (e *means) weigh(g group, metric []float64) {
	r := &e.regression
	size := float64(g.end - g.start)
	var energy, keep split
	for k := g.start; k < g.end; k++ {
		e.addEnergy(&energy, 1, metric, row(r.cross, k, e.dim))
	}
	needed := nonlinearRepeats * float64(g.end)
	if g.kind == AffineMeans {
		if g.start > 0 && e.dim%e.codeDim == 0 {
			size = max(size-1, 0.5) // the gain was one of the linear terms
		}
		needed = e.fitted + size + 1
	}
	if r.available >= needed {
		dims, deviations := e.dimensions(), groupDeviations*e.caution(g.kind)
		if g.start == 0 {
			deviations = offsetDeviations
		}
		keep.inside = evidence(energy.inside, chanceLevel(size*dims.inside, deviations))
		if dims.outside > 0 && (g.kind == AffineMeans || e.mayLeaveSpan(e.fitted+size)) {
			keep.outside = evidence(energy.outside, chanceLevel(size*dims.outside, outsideDeviations))
		}
	}
	for k := g.start; k < g.end; k++ {
		e.shrink(row(r.cross, k, e.dim), keep)
	}
	e.spend(size, keep, g.kind)
}

// misfit sets dst to the step from a codeword's mean to its centroid.
func (e *means) misfit(dst []float64, symbol int) {
	clear(dst)
	linalg.AddScaled(dst, 1/e.weight[symbol], e.sums[symbol*e.dim:])
	subtract(dst, dst, e.of(symbol))
}

// addCentroids moves each mean towards its samples' centroid, by as much as
// the centroids stray beyond chance (empirical Bayes).
func (e *means) addCentroids(metric []float64) {
	r, step := &e.regression, e.vector[1]
	var energy split
	var seen, weight float64
	for j, w := range e.weight {
		if w > forgotten {
			e.misfit(step, j)
			e.addEnergy(&energy, w, metric, step)
			seen++
			weight += w
		}
	}
	if r.available < 1.5*seen+float64(e.dim) { // too few repeats to tell misfit from noise
		return
	}
	dims, freedom := e.dimensions(), max(seen-e.fitted, 1)
	excess := func(energy, dims, deviations float64) float64 { // misfit over noise, for unit weight
		return evidence(energy, chanceLevel(freedom*dims, deviations)) * (energy/(freedom*dims) - 1) * seen / weight
	}
	stray := split{inside: excess(energy.inside, dims.inside, centroidDeviations*e.caution(CentroidMeans))}
	if dims.outside > 0 && e.mayLeaveSpan(seen) {
		stray.outside = excess(energy.outside, dims.outside, outsideDeviations)
	}
	if stray.inside <= 0 && stray.outside <= 0 {
		return
	}
	for j, w := range e.weight {
		if w > forgotten {
			keep := split{w * stray.inside / (1 + w*stray.inside), w * stray.outside / (1 + w*stray.outside)}
			e.misfit(step, j)
			e.shrink(step, keep)
			linalg.AddScaled(e.of(j), 1, step)
			e.spend(freedom/seen, keep, CentroidMeans)
		}
	}
}

package learn

import "math"

// The means are a weighted least-squares fit, built up from a plain gain by one
// group of features after another. In the coordinates of the Gram matrix's
// Cholesky factor the groups are independent, and noise alone gives each a χ²
// energy. So a group's energy tells what it would gain on held-out pilots
// (Mallows's Cp), with no refit.
const (
	groupDeviations    = 1.5 // chance level of a group: lower follows weak distortion, higher resists noise
	centroidDeviations = 2.5 // higher, as centroids cost the most freedom
	outsideDeviations  = 4   // leaving the linear terms' span also costs decoding time

	windowRepeats, windowPilots = 16, 256 // see mayLeaveSpan

	nonlinearRepeats = 3 // pilots that a non-linear term needs for each feature up to its own

	maxCaution = 5

	// Ridges, in samples: they settle what the pilots leave open.
	affineRidge    = 1e-4
	nonlinearRidge = 0.2

	mirrorAdvantage = 1.2 // a mirrored gain must fit this much better; collinear pilots tie
)

// regression is the scratch of one fit.
type regression struct {
	gram      []float64 // width × width
	root      []float64 // count × count
	cross     []float64 // width × dim
	span      []float64 // codeDim × dim: the linear terms, orthonormal in the metric
	spanDual  []float64 // metric · span
	spanRank  int       // zero if the linear terms fill the whole space
	variance  float64   // of a unit-weight sum, in the metric
	available float64   // pilots' worth of freedom
}

// solve fits the means, given the noise's precision.
func (e *means) solve(metric []float64) {
	weight, weight2 := e.total()
	if !(weight > forgotten) {
		return
	}
	r := &e.regression
	r.variance, r.available = max(e.level.value, 1)*weight2/weight, weight*weight/weight2
	e.gather()
	if !e.factorGram() {
		return
	}
	clear(e.coefficients)
	e.kind, e.fitted, r.spanRank = int(GainMeans), 1, 0
	e.fitGain()
	e.decorrelate()
	for _, g := range e.basis.groups {
		e.weigh(g, metric)
		if g.end == e.basis.affine {
			e.findSpan(metric)
		}
	}
	e.backSubstitute(e.basis.count)
	for j := range e.m {
		e.combine(e.of(j), e.basis.of(j))
	}
	e.addCentroids(metric)
}

// gather forms the normal equations.
func (e *means) gather() {
	r := &e.regression
	copy(r.gram, e.gram)
	copy(r.cross, e.cross)
	for j, weight := range e.weight {
		if weight == 0 {
			continue
		}
		features := e.basis.of(j)
		addOuter(r.gram, weight, features)
		for k, v := range features {
			addScaled(row(r.cross, k, e.dim), v, e.sums[j*e.dim:])
		}
	}
	mirror(r.gram, e.basis.width)
}

func (e *means) factorGram() bool {
	r, n := &e.regression, e.basis.count
	for k := range n {
		copy(row(r.root, k, n), r.gram[k*e.basis.width:])
		ridge := nonlinearRidge
		if k < e.basis.affine {
			ridge = affineRidge
		}
		r.root[k*n+k] += ridge + 1e-12*r.root[k*n+k]
	}
	return factor(r.root, n)
}

// fitGain fits one gain to each copy of the codeword in the received vector: a
// complex one, perhaps mirrored, for I,Q pairs. Where the vector holds no whole
// number of copies, the linear terms do all the work.
func (e *means) fitGain() {
	r, d, n := &e.regression, e.codeDim, e.basis.count
	energy := 0.0
	for i := n; i < n+d; i++ {
		energy += r.gram[i*e.basis.width+i]
	}
	if e.dim%d != 0 || !(energy > 0) {
		e.kind, e.fitted = int(AffineMeans), 0
		return
	}
	cross, gains := r.cross[n*e.dim:], e.coefficients[n*e.dim:]
	if !e.iq || d%2 != 0 {
		for at := 0; at < e.dim; at += d {
			gain := 0.0
			for i := range d {
				gain += cross[i*e.dim+at+i] / energy
			}
			for i := range d {
				gains[i*e.dim+at+i] = gain
			}
		}
		return
	}
	var straight, mirrored float64
	for at := 0; at < e.dim; at += d {
		straight += power(e.correlation(cross[at:], 1))
		mirrored += power(e.correlation(cross[at:], -1))
	}
	hand := 1.0
	if mirrored > mirrorAdvantage*straight {
		hand = -1
	}
	for at := 0; at < e.dim; at += d {
		gain := e.correlation(cross[at:], hand) * complex(1/energy, 0)
		for i := 0; i < d; i += 2 {
			block := gains[i*e.dim+at+i:]
			block[0], block[1] = real(gain), imag(gain)
			block[e.dim], block[e.dim+1] = -hand*imag(gain), hand*real(gain)
		}
	}
}

// correlation returns Σ y·x̄ over the pairs of one copy, or Σ y·x if hand is −1.
func (e *means) correlation(cross []float64, hand float64) (sum complex128) {
	for i := 0; i < e.codeDim; i += 2 {
		block := cross[i*e.dim+i:]
		sum += complex(block[0]+hand*block[e.dim+1], block[1]-hand*block[e.dim])
	}
	return sum
}

// decorrelate takes the gain's part out of the cross sums and multiplies them
// by the inverse of the Cholesky factor.
func (e *means) decorrelate() {
	r, n := &e.regression, e.basis.count
	for k := range n {
		effect := row(r.cross, k, e.dim)
		for i := n; i < e.basis.width; i++ {
			addScaled(effect, -r.gram[k*e.basis.width+i], e.coefficients[i*e.dim:])
		}
		for i := range k {
			addScaled(effect, -r.root[k*n+i], r.cross[i*e.dim:])
		}
		scale(effect, 1/r.root[k*n+k])
	}
}

// backSubstitute turns the first n effects into coefficients.
func (e *means) backSubstitute(n int) {
	r, stride := &e.regression, e.basis.count
	for k := n - 1; k >= 0; k-- {
		coefficient := row(e.coefficients, k, e.dim)
		copy(coefficient, r.cross[k*e.dim:])
		for i := k + 1; i < n; i++ {
			addScaled(coefficient, -r.root[i*stride+k], e.coefficients[i*e.dim:])
		}
		scale(coefficient, 1/r.root[k*stride+k])
	}
}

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
			addScaled(axis, b.mix[k*len(b.raw)+1+i], e.coefficients[k*e.dim:])
		}
		whole := quadratic(metric, axis)
		for k := range r.spanRank {
			addScaled(axis, -dot(axis, r.spanDual[k*e.dim:]), r.span[k*e.dim:])
		}
		if left := apply(dual, metric, axis); left > dependence*whole {
			scale(axis, 1/math.Sqrt(left))
			scale(dual, 1/math.Sqrt(left))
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
			along := dot(effect, r.spanDual[k*e.dim:])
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
		scale(effect, keep.inside)
		return
	}
	whole := e.vector[0]
	copy(whole, effect)
	scale(effect, keep.outside)
	for k := range r.spanRank {
		addScaled(effect, (keep.inside-keep.outside)*dot(whole, r.spanDual[k*e.dim:]), r.span[k*e.dim:])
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

// mayLeaveSpan reports whether there are pilots enough to fit so many vectors
// outside the linear terms' span. In a window it takes many: the neighbours in
// a short or patterned preamble depend on the symbol, as those of data do not.
func (e *means) mayLeaveSpan(vectors float64) bool {
	if e.span > 1 {
		return e.regression.available >= windowRepeats*vectors+windowPilots
	}
	return e.regression.available >= 2*(vectors+float64(e.dim))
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
		dims := e.dimensions()
		keep.inside = evidence(energy.inside, chanceLevel(size*dims.inside, groupDeviations*e.caution(g.kind)))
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
	addScaled(dst, 1/e.weight[symbol], e.sums[symbol*e.dim:])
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
			addScaled(e.of(j), 1, step)
			e.spend(freedom/seen, keep, CentroidMeans)
		}
	}
}

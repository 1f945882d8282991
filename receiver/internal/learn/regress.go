package learn

import "github.com/marginrx/marginrx/linalg"

// The means are a weighted least-squares fit, built up from a plain gain by one
// group of features after another. Ridges, in samples, settle what the pilots
// leave open.
const (
	affineRidge    = 1e-4
	nonlinearRidge = 0.2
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
			linalg.AddScaled(row(r.cross, k, e.dim), v, e.sums[j*e.dim:])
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

// decorrelate takes the gain's part out of the cross sums and multiplies them
// by the inverse of the Cholesky factor.
func (e *means) decorrelate() {
	r, n := &e.regression, e.basis.count
	for k := range n {
		effect := row(r.cross, k, e.dim)
		for i := n; i < e.basis.width; i++ {
			linalg.AddScaled(effect, -r.gram[k*e.basis.width+i], e.coefficients[i*e.dim:])
		}
		for i := range k {
			linalg.AddScaled(effect, -r.root[k*n+i], r.cross[i*e.dim:])
		}
		linalg.Scale(effect, 1/r.root[k*n+k])
	}
}

// backSubstitute turns the first n effects into coefficients.
func (e *means) backSubstitute(n int) {
	r, stride := &e.regression, e.basis.count
	for k := n - 1; k >= 0; k-- {
		coefficient := row(e.coefficients, k, e.dim)
		copy(coefficient, r.cross[k*e.dim:])
		for i := k + 1; i < n; i++ {
			linalg.AddScaled(coefficient, -r.root[i*stride+k], e.coefficients[i*e.dim:])
		}
		linalg.Scale(coefficient, 1/r.root[k*stride+k])
	}
}

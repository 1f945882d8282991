package learn

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// means holds the sums from which every candidate for the means is fitted, and
// the fit. Each codeword forgets only when it is seen again, so pilots that
// cover part of the codebook leave the rest as it was.
type means struct {
	*workspace
	weight  []float64 // of each codeword's samples
	weight2 []float64 // the sum of their squares
	sums    []float64 // m × dim

	// The normal equations of pilots that are not codewords.
	gram, cross               []float64
	pointWeight, pointWeight2 float64

	// The variance of a weighted residual in the metric, which heavy tails raise above 1.
	level average

	// The residuals' correlation with the affine features since the last look.
	drift       []float64
	driftWeight float64

	coefficients []float64 // width × dim
	table        []float64 // m × dim: the means
	kind         int       // a MeansKind
	fitted       float64   // how many pilots' worth of freedom the fit used up
}

func (e *means) layout(st *store.Store, w *workspace) {
	e.workspace = w
	st.Part("means")
	e.weight = st.Floats("weight", w.m)
	e.weight2 = st.Floats("squared weight", w.m)
	e.sums = st.Floats("sums", w.m*w.dim)
	e.gram = st.Floats("gram", w.maxWidth()*w.maxWidth())
	e.cross = st.Floats("cross", w.maxWidth()*w.dim)
	st.Float("point weight", &e.pointWeight)
	st.Float("squared point weight", &e.pointWeight2)
	e.level.layout(st, "level", "level samples")
	e.drift = st.Floats("drift", (1+w.codeDim)*w.dim)
	st.Float("drift weight", &e.driftWeight)
	e.coefficients = st.Floats("coefficients", w.maxWidth()*w.dim)
	e.table = st.Floats("table", w.m*w.dim)
	st.Int("kind", &e.kind, int(CentroidMeans))
	st.Float("fitted", &e.fitted)
}

func (e *means) of(symbol int) []float64 { return row(e.table, symbol, e.dim) }

// predict sets dst to the mean of what was sent, and returns the features of
// that, which are nil for silence.
func (e *means) predict(dst []float64, label int, point []float32) (features []float64) {
	switch label {
	case e.silentLabel():
		clear(dst)
	case e.pointLabel():
		features = e.basis.at(point)
		e.combine(dst, features)
	default:
		for i, v := range e.of(label) {
			dst[i] = v
		}
		features = e.basis.of(label)
	}
	return features
}

func (e *means) combine(dst, features []float64) {
	clear(dst)
	for k, v := range features {
		linalg.AddScaled(dst, v, e.coefficients[k*e.dim:])
	}
}

// addSymbol takes in a sample of a codeword, after scaling its past by keep.
func (e *means) addSymbol(symbol int, y []float64, weight, keep float64) {
	e.weight[symbol] = keep*e.weight[symbol] + weight
	e.weight2[symbol] = keep*keep*e.weight2[symbol] + weight*weight
	sum := e.sums[symbol*len(y):][:len(y)]
	for i, v := range y {
		sum[i] = keep*sum[i] + weight*v
	}
}

func (e *means) addPoint(features, y []float64, weight float64) {
	e.pointWeight += weight
	e.pointWeight2 += weight * weight
	addOuter(e.gram, weight, features)
	for k, v := range features {
		linalg.AddScaled(row(e.cross, k, e.dim), weight*v, y)
	}
}

func (e *means) fadePoints(keep float64) {
	if e.pointWeight == 0 {
		return
	}
	if e.pointWeight < forgotten {
		keep = 0
	}
	linalg.Scale(e.gram, keep)
	linalg.Scale(e.cross, keep)
	e.pointWeight *= keep
	e.pointWeight2 *= keep * keep
}

// fade scales all the sums by keep.
func (e *means) fade(keep float64) {
	linalg.Scale(e.weight, keep)
	linalg.Scale(e.weight2, keep*keep)
	linalg.Scale(e.sums, keep)
	e.fadePoints(keep)
	e.level.samples *= keep
}

// total returns the weight of all samples and the sum of its squares.
func (e *means) total() (weight, weight2 float64) {
	weight, weight2 = e.pointWeight, e.pointWeight2
	for j, w := range e.weight {
		weight += w
		weight2 += e.weight2[j]
	}
	return weight, weight2
}

// limit fades the sums until they weigh no more than the given number of samples.
func (e *means) limit(samples float64) {
	if weight, _ := e.total(); weight > samples {
		e.fade(samples / weight)
	}
}

// believe makes the sums those of so many noiseless samples of the present
// table. The table stays; the fit is for points that are no codewords.
func (e *means) believe(samples float64, metric []float64) {
	each := samples / float64(e.m)
	e.fade(0)
	for j := range e.m {
		e.weight[j], e.weight2[j] = each, each
	}
	linalg.AddScaled(e.sums, each, e.table)
	e.solve(metric)
	clear(e.table)
	linalg.AddScaled(e.table, 1/each, e.sums)
}

func (e *means) addDrift(features, residual []float64, weight float64) {
	e.driftWeight += weight
	if len(residual) == 2 {
		a, b := weight*residual[0], weight*residual[1]
		for k, v := range features[:e.basis.affine] {
			e.drift[2*k] += v * a
			e.drift[2*k+1] += v * b
		}
		return
	}
	for k, v := range features[:e.basis.affine] {
		linalg.AddScaled(row(e.drift, k, e.dim), weight*v, residual)
	}
}

// checkDrift forgets the past early if the latest residuals depend on what was
// sent, which shows that the means have moved.
func (e *means) checkDrift(metric []float64) {
	if e.driftWeight < e.changeSamples() {
		return
	}
	energy := 0.0
	for k := range e.basis.affine {
		energy += quadratic(metric, row(e.drift, k, e.dim)) / e.driftWeight
	}
	if level := e.changeLevel(float64(e.basis.affine * e.dim)); energy/max(e.level.value, 1) > level {
		e.limit(e.driftWeight * (1 + level/energy))
	}
	clear(e.drift)
	e.driftWeight = 0
}

// centre sets dst to the average of the means and returns their mean squared
// distance from it.
func (e *means) centre(dst []float64) (spread float64) {
	clear(dst)
	for j := range e.m {
		linalg.AddScaled(dst, 1/float64(e.m), e.of(j))
	}
	for j := range e.m {
		for i, v := range e.of(j) {
			spread += (v - dst[i]) * (v - dst[i])
		}
	}
	return spread / float64(e.m)
}

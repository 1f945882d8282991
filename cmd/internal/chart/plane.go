package chart

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A plane is a Constellation in two dimensions.
type plane struct {
	means, samples []point
	components     []ellipse
	metric         metric
	xLabel, yLabel string
	isotropic      bool    // both axes have one unit
	held           float64 // the share of the means' spread that lies in the plane
}

var errNotFinite = errors.New("the model cannot be drawn: its means or precision are not finite")

func (cn Constellation) plane() (plane, error) {
	for _, values := range [][]float64{cn.Means, cn.Precision} {
		for _, x := range values {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return plane{}, errNotFinite
			}
		}
	}
	vectors := make([]float64, len(cn.Vectors))
	for i, x := range cn.Vectors {
		vectors[i] = float64(x)
	}
	switch s := cn.Precision; cn.Dim {
	case 1:
		p := strip(cn.Means, vectors)
		p.components = cn.Mixture.ellipses(p.means, mat.NewDense(1, 2, []float64{1, 0}))
		return p, nil
	case 2:
		return plane{
			components: cn.Mixture.ellipses(pairs(cn.Means), mat.NewDiagDense(2, []float64{1, 1})),
			means:      pairs(cn.Means), samples: pairs(vectors), metric: metric{{s[0], s[1]}, {s[2], s[3]}},
			xLabel: "I", yLabel: "Q", isotropic: true, held: 1,
		}, nil
	}
	return cn.project(vectors)
}

func pairs(values []float64) []point {
	points := make([]point, len(values)/2)
	for i := range points {
		points[i] = point{values[2*i], values[2*i+1]}
	}
	return points
}

// strip spreads real samples over time.
func strip(means, samples []float64) plane {
	p := plane{metric: metric{{1, 0}, {0, 0}}, xLabel: "sample", yLabel: "position among those drawn", held: 1}
	for _, x := range means {
		p.means = append(p.means, point{x, float64(len(samples)) / 2})
	}
	for i, x := range samples {
		p.samples = append(p.samples, point{x, float64(i)})
	}
	return p
}

// project whitens by the precision and keeps the two directions in which the
// means spread most. Where they span no more than a plane, as those of a window on
// I,Q codewords nearly do, every sample falls in the region that the decoder gives it.
func (cn Constellation) project(vectors []float64) (plane, error) {
	values, whitener, ok := eigen(mat.NewSymDense(cn.Dim, cn.Precision))
	if !ok {
		return plane{}, errNotFinite
	}
	whitener.Apply(func(_, k int, x float64) float64 { return x * math.Sqrt(max(0, values[k])) }, whitener)
	centre := centroid(cn.Means, cn.Dim)
	means := transform(cn.Means, centre, whitener)

	var spread mat.SymDense
	spread.SymOuterK(1, means.T())
	values, directions, ok := eigen(&spread)
	if !ok {
		return plane{}, errNotFinite
	}
	p := plane{metric: metric{{1, 0}, {0, 1}}, xLabel: "first axis of the means", yLabel: "second axis", isotropic: true, held: 1}
	if total := mat.Trace(&spread); total > 0 {
		p.held = (values[cn.Dim-1] + values[cn.Dim-2]) / total
	}
	axes := mat.NewDense(cn.Dim, 2, nil)
	axes.SetCol(0, mat.Col(nil, cn.Dim-1, directions))
	axes.SetCol(1, mat.Col(nil, cn.Dim-2, directions))

	var toPlane mat.Dense
	toPlane.Mul(whitener, axes)
	if len(cn.Codebook) == 2*len(cn.Means)/cn.Dim {
		if by, distance, ok := equaliser(transform(cn.Means, centre, &toPlane), cn.Codebook); ok {
			toPlane.Mul(&toPlane, by)
			p.metric, p.xLabel, p.yLabel = distance, "I, projected", "Q, projected"
		}
	}
	p.means = pairs(transform(cn.Means, centre, &toPlane).RawMatrix().Data)
	p.components = cn.Mixture.ellipses(p.means, &toPlane)
	if len(vectors) > 0 {
		p.samples = pairs(transform(vectors, centre, &toPlane).RawMatrix().Data)
	}
	return p, nil
}

// equaliser returns the linear map that brings centred planar means nearest to
// their codewords, and what Euclidean distance becomes under it. It fails if
// either lie on a line.
func equaliser(means *mat.Dense, codebook []float64) (by mat.Matrix, distance metric, ok bool) {
	const worstCondition = 1e4
	var forward, back, s mat.Dense
	codewords := mat.NewDense(len(codebook)/2, 2, codebook)
	if !(mat.Cond(means, 2) < worstCondition) || forward.Solve(means, codewords) != nil ||
		!(mat.Cond(&forward, 2) < worstCondition) || back.Inverse(&forward) != nil {
		return nil, metric{}, false
	}
	s.Mul(&back, back.T())
	return &forward, metric(pairs(s.RawMatrix().Data)), true
}

// eigen returns eigenvalues in rising order, and their vectors as columns.
func eigen(a mat.Symmetric) (values []float64, vectors *mat.Dense, ok bool) {
	var e mat.EigenSym
	if !e.Factorize(a, true) {
		return nil, nil, false
	}
	vectors = new(mat.Dense)
	e.VectorsTo(vectors)
	return e.Values(nil), vectors, true
}

func centroid(rows []float64, dim int) []float64 {
	table, centre := mat.NewDense(len(rows)/dim, dim, rows), make([]float64, dim)
	for k := range centre {
		centre[k] = stat.Mean(mat.Col(nil, k, table), nil)
	}
	return centre
}

// transform returns (row − centre)·by for every row.
func transform(rows, centre []float64, by mat.Matrix) *mat.Dense {
	var centred, result mat.Dense
	centred.Apply(func(_, k int, x float64) float64 { return x - centre[k] }, mat.NewDense(len(rows)/len(centre), len(centre), rows))
	result.Mul(&centred, by)
	return &result
}

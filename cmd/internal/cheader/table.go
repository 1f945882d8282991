package cheader

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/marginrx/marginrx/receiver"
)

// rankTolerance drops a direction in which the means spread this much less than
// in the widest, which float32 could not tell from none.
const rankTolerance = 1e-7

var errUnusable = errors.New("the model cannot tell its symbols apart in float32")

// A table is a model in the fewest dimensions that separate its means, with
// every number near 1:
//
//	z = Filter · Gain·(y − Centre)        score j = −‖z − Points[j]‖²
//
// Up to a term that all symbols share, SoftScale times a score is the model's
// own soft scale times −½(μ−y)ᵀS(μ−y).
type table struct {
	Centre              []float32
	Gain                float32
	Filter, Points      [][]float32
	SoftScale, SoftClip float32
}

func newTable(model *receiver.Model) (*table, error) {
	width := model.Dim * (model.Before + model.After + 1)
	centre, means := centred(mat.NewDense(len(model.Means)/width, width, model.Means))
	filter, ok := separatingFilter(means, mat.NewSymDense(width, model.Precision))
	if !ok {
		return nil, errUnusable
	}
	var points mat.Dense
	points.Mul(means, filter.T())
	spread := floats.Norm(points.RawMatrix().Data, math.Inf(1))
	largest := floats.Norm(filter.RawMatrix().Data, math.Inf(1))

	t := &table{
		Centre:    centre,
		Gain:      float32(largest / spread),
		Filter:    scaledRows(filter, 1/largest),
		Points:    scaledRows(&points, 1/spread),
		SoftScale: float32(min(model.SoftScale*spread*spread/2, math.MaxFloat32)),
		SoftClip:  float32(min(model.SoftClip, math.MaxFloat32)),
	}
	if !(t.Gain > 0 && t.Gain <= math.MaxFloat32) {
		return nil, errUnusable
	}
	return t, nil
}

// centred returns the means' centre as C will hold it, and the means less exactly that.
func centred(means *mat.Dense) ([]float32, *mat.Dense) {
	_, width := means.Dims()
	centre := make([]float32, width)
	for k := range centre {
		centre[k] = float32(stat.Mean(mat.Col(nil, k, means), nil))
	}
	var rest mat.Dense
	rest.Apply(func(_, k int, v float64) float64 { return v - float64(centre[k]) }, means)
	return centre, &rest
}

// separatingFilter whitens the noise, then keeps only the directions that the means span.
func separatingFilter(means *mat.Dense, precision *mat.SymDense) (*mat.Dense, bool) {
	var eigen mat.EigenSym
	if !eigen.Factorize(precision, true) {
		return nil, false
	}
	var whiten, whitened, directions, filter mat.Dense
	eigen.VectorsTo(&whiten)
	values := eigen.Values(nil)
	whiten.Apply(func(_, k int, v float64) float64 { return v * math.Sqrt(max(values[k], 0)) }, &whiten)
	whitened.Mul(means, &whiten)

	var svd mat.SVD
	if !svd.Factorize(&whitened, mat.SVDThinV) || svd.Rank(rankTolerance) == 0 {
		return nil, false
	}
	svd.VTo(&directions)
	filter.Mul(directions.Slice(0, len(values), 0, svd.Rank(rankTolerance)).T(), whiten.T())
	return &filter, true
}

func scaledRows(m *mat.Dense, scale float64) [][]float32 {
	count, _ := m.Dims()
	rows := make([][]float32, count)
	for i := range rows {
		for _, v := range m.RawRowView(i) {
			rows[i] = append(rows[i], float32(v*scale))
		}
	}
	return rows
}

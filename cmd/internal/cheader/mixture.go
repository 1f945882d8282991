package cheader

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/receiver"
)

const (
	// tallest is the most nats from the floor up to a peak. Sums of such terms fit a float32.
	tallest = 80
	// largestRoot keeps the squared distance of a sample at the header's horizon within a float32.
	largestRoot = 1e10
	// shapeTolerance is the relative difference at which two precisions still have one shape.
	shapeTolerance = 1e-9
)

// A mixtureTable is a mixture in units in which all that it expects lies within about 1.
// With x = Gain·(y − Centre), component k gives symbol j the term
//
//	exp(Peak_k − ‖Root_k·(x − Means[j] − Offsets[k])‖²)
//
// The symbol's likelihood, over the floor, is 1 plus the sum of its terms.
type mixtureTable struct {
	Centre         []float32
	Gain           float32
	Means, Offsets [][]float32
	Shapes         []gaussian // of each component
	Own            []gaussian // nil, or the first component's for each symbol
	Priors         []float32
	SoftClip       float32
	// Nearest says that the first component alone makes the same decisions as all do.
	Nearest bool
}

// A gaussian is the size and shape of a component.
type gaussian struct {
	Peak float32
	Root []float32 // the upper Cholesky factor of half the precision, each row from its diagonal
}

func newMixtureTable(model *receiver.Model, m *receiver.Mixture) (*mixtureTable, error) {
	dim, count := model.Dim, len(m.Shares)
	centre, means := centred(mat.NewDense(len(m.Priors), dim, model.Means))

	var factors []*mat.Cholesky
	var peaks []float64
	widest := 0.0
	for k, precision := range slices.Collect(slices.Chunk(slices.Concat(m.Precisions, m.PerSymbol), dim*dim)) {
		factor, share := new(mat.Cholesky), m.Shares[0]
		if !factor.Factorize(mat.NewSymDense(dim, precision)) {
			return nil, errUnusable
		}
		if k < count {
			share = m.Shares[k]
		}
		factors = append(factors, factor)
		peaks = append(peaks, math.Log(share)+(factor.LogDet()-float64(dim)*math.Log(2*math.Pi))/2)
		widest = max(widest, deviation(factor))
	}
	unit := floats.Norm(means.RawMatrix().Data, math.Inf(1)) + floats.Norm(m.Offsets, math.Inf(1)) + widest
	gain := float32(1 / unit)
	if !(gain > 0 && gain <= math.MaxFloat32) {
		return nil, errUnusable
	}
	unit = 1 / float64(gain) // as C will hold it

	shapes, floor := make([]gaussian, len(factors)), max(m.LogFloor, slices.Max(peaks)-tallest)
	for k, factor := range factors {
		if !(mat.Norm(factor.RawU(), math.Inf(1))*unit <= largestRoot) {
			return nil, errUnusable
		}
		shapes[k] = gaussian{float32(peaks[k] - floor), packed(factor.RawU(), unit/math.Sqrt2)}
	}
	return &mixtureTable{
		Centre:   centre,
		Gain:     gain,
		Means:    scaledRows(means, 1/unit),
		Offsets:  scaledRows(mat.NewDense(count, dim, m.Offsets), 1/unit),
		Shapes:   shapes[:count],
		Own:      shapes[count:],
		Priors:   scaledRows(mat.NewDense(1, len(m.Priors), m.Priors), 1)[0],
		SoftClip: float32(m.SoftClip),
		Nearest:  nearestDecides(m, dim),
	}, nil
}

// deviation returns the root of a Gaussian's total variance, given the factor of its precision.
func deviation(factor *mat.Cholesky) float64 {
	var inverse mat.TriDense
	_ = inverse.InverseTri(factor.RawU()) // it only warns of the condition, and a rough size will do
	return mat.Norm(&inverse, 2)
}

func packed(root mat.Triangular, scale float64) (values []float32) {
	dim, _ := root.Dims()
	for i := range dim {
		for k := i; k < dim; k++ {
			values = append(values, float32(scale*root.At(i, k)))
		}
	}
	return values
}

// nearestDecides reports whether the symbols are equally likely, and their noise is one shape
// at several sizes. The likelihood then falls with the distance in that shape.
func nearestDecides(m *receiver.Mixture, dim int) bool {
	if m.PerSymbol != nil || slices.Min(m.Priors) != slices.Max(m.Priors) || floats.Norm(m.Offsets, 1) != 0 {
		return false
	}
	first := m.Precisions[:dim*dim]
	for precision := range slices.Chunk(m.Precisions, dim*dim) {
		for i, v := range precision {
			row, column := i/dim, i%dim
			size := math.Sqrt(first[row*dim+row] * first[column*dim+column])
			if math.Abs(v*first[0]/precision[0]-first[i]) > shapeTolerance*size {
				return false
			}
		}
	}
	return true
}

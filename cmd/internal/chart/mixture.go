package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Mixture is noise of several Gaussian components, with the decoder that knows it.
// The numbers are as in receiver.Mixture.
type Mixture struct {
	Offsets, Precisions, PerSymbol []float64
	Decode                         func(dst []uint16, vectors []float32) (symbols int, err error)
}

// deviations is the size at which a component is drawn. In the plane that holds 86% of it.
const deviations = 2

// An ellipse is a component in the plane. Its axes are one deviation long.
type ellipse struct {
	centre point
	axes   [2]point
}

// ellipses returns the components under a linear map to the plane, in which the means lie.
// Those that all symbols share are put round the most central mean alone, as copies would
// hide the samples and each other.
func (m *Mixture) ellipses(means []point, toPlane mat.Matrix) (all []ellipse) {
	if m == nil {
		return nil
	}
	dim, _ := toPlane.Dims()
	offsets := pairs(transform(m.Offsets, make([]float64, dim), toPlane).RawMatrix().Data)
	add := func(mean, offset point, precision []float64) {
		if axes, ok := principalAxes(mat.NewDense(dim, dim, precision), toPlane); ok {
			all = append(all, ellipse{mean.plus(offset), axes})
		}
	}
	for k, offset := range offsets {
		if k > 0 || m.PerSymbol == nil {
			add(mostCentral(means), offset, m.Precisions[k*dim*dim:][:dim*dim])
			continue
		}
		for j, mean := range means {
			add(mean, offset, m.PerSymbol[j*dim*dim:][:dim*dim])
		}
	}
	return all
}

func mostCentral(means []point) point {
	var centre point
	for j, mean := range means {
		centre = centre.towards(mean, 1/float64(j+1))
	}
	return slices.MinFunc(means, func(a, b point) int {
		a, b = a.minus(centre), b.minus(centre)
		return cmp.Compare(a.dot(a), b.dot(b))
	})
}

// principalAxes returns those of a Gaussian once it is mapped to the plane.
func principalAxes(precision, toPlane mat.Matrix) (axes [2]point, ok bool) {
	var solved, covariance mat.Dense
	if solved.Solve(precision, toPlane) != nil {
		return axes, false
	}
	covariance.Mul(toPlane.T(), &solved)
	variances, directions, ok := eigen(mat.NewSymDense(2, covariance.RawMatrix().Data))
	for k, variance := range variances {
		length := math.Sqrt(max(0, variance))
		axes[k] = point{length * directions.At(0, k), length * directions.At(1, k)}
	}
	return axes, ok
}

// outline returns the ellipse as a closed line, or as a bar if it has no width.
func (e ellipse) outline() (line []point) {
	const sides = 32
	minor, major := e.axes[0], e.axes[1]
	last := sides
	if minor == (point{}) { // the way back would fill the gaps between the dashes
		last /= 2
	}
	for i := range last + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / sides)
		line = append(line, e.centre.plus(point{deviations * (cos*major.x + sin*minor.x), deviations * (cos*major.y + sin*minor.y)}))
	}
	return line
}

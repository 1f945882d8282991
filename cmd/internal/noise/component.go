package noise

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/receiver"
)

// A Component is one Gaussian of a mixture.
type Component struct {
	Share             float64
	Offset, Precision []float64

	covariance *mat.Dense
}

// Components returns those of a mixture, the quietest first.
func Components(m *receiver.Mixture) []Component {
	dim := len(m.Offsets) / len(m.Shares)
	components := make([]Component, len(m.Shares))
	for k, share := range m.Shares {
		precision := m.Precisions[k*dim*dim:][:dim*dim]
		components[k] = Component{share, m.Offsets[k*dim:][:dim], precision, invert(precision, dim)}
	}
	slices.SortStableFunc(components, func(a, b Component) int { return cmp.Compare(a.power(), b.power()) })
	return components
}

// power returns the component's mean energy about its offset.
func (c Component) power() float64 { return mat.Trace(c.covariance) }

func invert(matrix []float64, dim int) *mat.Dense {
	var inverse mat.Dense
	_ = inverse.Inverse(mat.NewDense(dim, dim, matrix)) // a mixture's are positive definite, so it can only warn of rounding
	return &inverse
}

// quadratic returns vᵀ·a·v.
func quadratic(a mat.Matrix, v []float64) float64 {
	column := mat.NewVecDense(len(v), v)
	return mat.Inner(column, a, column)
}

// varianceAlong returns a covariance's in a direction of any length but zero.
func varianceAlong(covariance mat.Matrix, direction []float64) float64 {
	return quadratic(covariance, direction) / energy(direction)
}

func energy(v []float64) float64 { return floats.Dot(v, v) }

func difference(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// A cloud is weighted points about their centre.
type cloud struct {
	points  [][]float64
	weights []float64 // they sum to 1
}

func newCloud(points [][]float64, weights []float64) cloud {
	c := cloud{weights: floats.ScaleTo(make([]float64, len(weights)), 1/floats.Sum(weights), weights)}
	centre := make([]float64, len(points[0]))
	for i, point := range points {
		floats.AddScaled(centre, c.weights[i], point)
	}
	for _, point := range points {
		c.points = append(c.points, difference(point, centre))
	}
	return c
}

func (c cloud) energies() (energies []float64) {
	for _, point := range c.points {
		energies = append(energies, energy(point))
	}
	return energies
}

func (c cloud) power() float64 { return floats.Dot(c.weights, c.energies()) }

package paper

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

const (
	// dependence is the share of a feature's size below which what it adds to the
	// earlier ones is taken for rounding.
	dependence = 1e-6
	// spacingProbes is the number of points whose nearest neighbours give a spacing.
	spacingProbes = 61
)

// radius returns the RMS distance of points from their centroid.
func radius(points linalg.Matrix) float64 {
	var square float64
	for k := range points.Cols {
		var mean float64
		for j := range points.Rows {
			step := points.Row(j)[k] - mean
			mean += step / float64(j+1)
			square += step * (points.Row(j)[k] - mean)
		}
	}
	return math.Sqrt(square / float64(points.Rows))
}

// spacing returns the typical distance from a point to its nearest neighbour.
func spacing(points linalg.Matrix) float64 {
	probes := min(points.Rows, spacingProbes)
	var sum float64
	for probe := range probes {
		i, nearest := probe*points.Rows/probes, math.Inf(1)
		for j := range points.Rows {
			var square float64
			for k, v := range points.Row(j) {
				square += (v - points.Row(i)[k]) * (v - points.Row(i)[k])
			}
			if j != i {
				nearest = min(nearest, square)
			}
		}
		sum += math.Sqrt(nearest)
	}
	return sum / float64(probes)
}

// standardise returns features with the same affine span as x's columns that,
// over the rows, are uncorrelated, with mean 0 and variance 1. It takes the columns
// in order and drops those that add nothing.
func standardise(x linalg.Matrix) linalg.Matrix {
	m := float64(x.Rows)
	basis, count := linalg.NewMatrix(x.Cols+1, x.Rows), 1 // row 0 is the constant
	for j := range x.Rows {
		basis.Data[j] = 1
	}
	for k := range x.Cols {
		column := basis.Row(count)
		for j := range column {
			column[j] = x.Row(j)[k]
		}
		size := math.Sqrt(linalg.Dot(column, column) / m)
		for i := range 2 * count { // twice, so that rounding leaves nothing in the span
			earlier := basis.Row(i % count)
			linalg.AddScaled(column, -linalg.Dot(column, earlier)/m, earlier)
		}
		if rest := math.Sqrt(linalg.Dot(column, column) / m); rest > dependence*size {
			linalg.Scale(column, 1/rest)
			count++
		}
	}
	features := linalg.NewMatrix(x.Rows, count-1)
	for j := range features.Rows {
		for k := range features.Cols {
			features.Row(j)[k] = basis.Row(k + 1)[j]
		}
	}
	return features
}

func addToDiagonal(a linalg.Matrix, v float64) {
	for i := range a.Rows {
		a.Row(i)[i] += v
	}
}

// multiply sets dst to a·b.
func multiply(dst, a, b linalg.Matrix) {
	clear(dst.Data)
	for i := range a.Rows {
		for k, v := range a.Row(i) {
			linalg.AddScaled(dst.Row(i), v, b.Row(k))
		}
	}
}

// addProduct adds weight·a·x to dst.
func addProduct(dst []float64, weight float64, a linalg.Matrix, x []float64) {
	for i := range dst {
		dst[i] += weight * linalg.Dot(a.Row(i), x)
	}
}

// invert sets dst to the inverse of the positive semidefinite a, with a ridge that
// makes a singular one invertible. factor is workspace, and may be a.
func invert(dst, a, factor linalg.Matrix) bool {
	const ridge = 1e-12
	copy(factor.Data, a.Data)
	addToDiagonal(factor, ridge*a.Trace())
	if linalg.Cholesky(factor, factor) != nil {
		return false
	}
	dst.SetIdentity()
	for i := range dst.Rows {
		if linalg.CholeskySolve(factor, dst.Row(i)) != nil {
			return false
		}
	}
	dst.Mirror()
	return true
}

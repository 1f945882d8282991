package paper

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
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
		// From the first point, so that points which are all alike leave no rounding.
		var mean float64
		first := points.Data[k]
		for at := k; at < len(points.Data); at += points.Cols {
			mean += points.Data[at] - first
		}
		mean /= float64(points.Rows)
		for at := k; at < len(points.Data); at += points.Cols {
			square += (points.Data[at] - first - mean) * (points.Data[at] - first - mean)
		}
	}
	return math.Sqrt(square / float64(points.Rows))
}

// spacing returns the typical distance from a point to its nearest neighbour.
func spacing(points linalg.Matrix) float64 {
	if points.Cols == 0 {
		return 0
	}
	probes := min(points.Rows, spacingProbes)
	var sum float64
	for probe := range probes {
		at := probe * points.Rows / probes * points.Cols
		before, point, after := points.Data[:at], points.Data[at:][:points.Cols], points.Data[at+points.Cols:]
		sum += math.Sqrt(nearest(point, before, nearest(point, after, math.Inf(1))))
	}
	return sum / float64(probes)
}

// nearest returns the least squared distance from point to any of others, or least
// if that is lower.
func nearest(point, others []float64, least float64) float64 {
	if len(point) == 2 {
		x, y := point[0], point[1]
		for i := 1; i < len(others); i += 2 {
			if dx, dy := others[i-1]-x, others[i]-y; dx*dx+dy*dy < least {
				least = dx*dx + dy*dy
			}
		}
		return least
	}
	for at := 0; at < len(others); at += len(point) {
		var square float64
		for k, v := range point {
			square += (others[at+k] - v) * (others[at+k] - v)
		}
		least = min(least, square)
	}
	return least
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
	dense.AddDiagonal(factor.Data, factor.Rows, ridge*a.Trace())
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

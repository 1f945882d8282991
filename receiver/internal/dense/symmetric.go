package dense

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// Square views the start of data as an n×n matrix.
func Square(data []float64, n int) linalg.Matrix {
	return linalg.Matrix{Rows: n, Cols: n, Data: data[:n*n]}
}

// Apply sets dst to matrix·x and returns xᵀ·matrix·x.
func Apply(dst, matrix, x []float64) (form float64) {
	if len(x) == 2 {
		m := (*[4]float64)(matrix)
		a, b := m[0]*x[0]+m[1]*x[1], m[2]*x[0]+m[3]*x[1]
		dst[0], dst[1] = a, b
		return a*x[0] + b*x[1]
	}
	Square(matrix, len(x)).MulVec(dst, x)
	return linalg.Dot(dst, x)
}

// Quadratic returns xᵀ·matrix·x for a symmetric matrix.
func Quadratic(matrix, x []float64) (form float64) {
	if len(x) == 2 {
		m := (*[4]float64)(matrix)
		return m[0]*x[0]*x[0] + (2*m[2]*x[0]+m[3]*x[1])*x[1]
	}
	for i, v := range x {
		line := matrix[i*len(x):]
		form += v * (2*linalg.Dot(x[:i], line) + line[i]*v)
	}
	return form
}

// AddLower adds weight·x·xᵀ to the lower triangle of matrix.
func AddLower(matrix []float64, weight float64, x []float64) {
	if len(x) == 2 {
		m, a, b := (*[4]float64)(matrix), weight*x[0], weight*x[1]
		m[0], m[2], m[3] = m[0]+a*x[0], m[2]+a*x[1], m[3]+b*x[1]
		return
	}
	Square(matrix, len(x)).AddLower(weight, x)
}

// AddDiagonal adds value·I to an n×n matrix.
func AddDiagonal(matrix []float64, n int, value float64) {
	for i := range n {
		matrix[i*n+i] += value
	}
}

// SetDiagonal sets an n×n matrix to value·I.
func SetDiagonal(matrix []float64, n int, value float64) {
	clear(matrix)
	AddDiagonal(matrix, n, value)
}

// Transpose transposes an n×n matrix in place.
func Transpose(matrix []float64, n int) {
	for i := range n {
		for j := range i {
			matrix[i*n+j], matrix[j*n+i] = matrix[j*n+i], matrix[i*n+j]
		}
	}
}

// RotateBoth sets a symmetric matrix M to G·M·Gᵀ, where G multiplies each I,Q pair by gain.
func RotateBoth(matrix []float64, n int, gain complex128) {
	for range 2 {
		for i := range n {
			Rotate(Row(matrix, i, n), Row(matrix, i, n), gain)
		}
		Transpose(matrix, n)
	}
	Square(matrix, n).Mirror()
}

// Circularise projects a covariance on those that a common phase leaves alone.
func Circularise(c []float64, n int) {
	for i := 0; i < n; i += 2 {
		for j := 0; j < n; j += 2 {
			block := c[i*n+j:]
			re, im := (block[0]+block[n+1])/2, (block[n]-block[1])/2
			block[0], block[1], block[n], block[n+1] = re, -im, im, re
		}
	}
}

// Factor replaces a symmetric matrix by its Cholesky factor, and reports
// whether it was positive definite.
func Factor(matrix []float64, n int) bool {
	return linalg.Cholesky(Square(matrix, n), Square(matrix, n)) == nil
}

// LogDeterminant returns ln det(root·rootᵀ).
func LogDeterminant(root []float64, n int) (sum float64) {
	product := 1.0
	for i := range n {
		if product *= root[i*n+i]; i%8 == 7 || i == n-1 { // a longer product could leave the range
			sum += math.Log(product)
			product = 1
		}
	}
	return 2 * sum
}

// Invert sets dst to the inverse of a symmetric matrix, and leaves it alone unless that is
// positive definite.
func Invert(dst, matrix, scratch []float64, n int) (ok bool) {
	if copy(scratch, matrix); !Factor(scratch, n) {
		return false
	}
	clear(dst)
	AddInverse(dst, 1, scratch, n)
	Square(dst, n).Mirror()
	return true
}

// AddInverse adds weight·(root·rootᵀ)⁻¹ to the lower triangle of dst, and
// destroys root.
func AddInverse(dst []float64, weight float64, root []float64, n int) {
	for i := range n {
		line := Row(root, i, n)
		pivot := 1 / line[i]
		for j := range i {
			sum := 0.0
			for k := j; k < i; k++ {
				sum += line[k] * root[k*n+j]
			}
			line[j] = -sum * pivot
		}
		line[i] = pivot
		AddLower(dst, weight, line)
	}
}

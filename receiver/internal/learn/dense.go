package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// Matrices here are square or row-major slices whose shape the caller knows.
// The loops that run for every symbol have a case for the plane, where loop
// overhead would otherwise cost more than the arithmetic.

func row(matrix []float64, i, width int) []float64 { return matrix[i*width : (i+1)*width] }

func square(data []float64, n int) linalg.Matrix {
	return linalg.Matrix{Rows: n, Cols: n, Data: data[:n*n]}
}

// turnedDot returns (j·a)·b, where j turns each I,Q pair by a right angle.
func turnedDot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		sum += a[i-1]*b[i] - a[i]*b[i-1]
	}
	return sum
}

func subtract(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// rotate sets dst to gain·x, pair by pair. A real gain suits any length.
func rotate(dst, x []float64, gain complex128) {
	re, im := real(gain), imag(gain)
	x = x[:len(dst)]
	for i := 1; i < len(dst); i += 2 {
		dst[i-1], dst[i] = re*x[i-1]-im*x[i], im*x[i-1]+re*x[i]
	}
	if last := len(dst) - 1; last%2 == 0 {
		dst[last] = re * x[last]
	}
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func reciprocal(z complex128) complex128 {
	inverse := 1 / power(z)
	return complex(real(z)*inverse, -imag(z)*inverse)
}

// apply sets dst to matrix·x and returns xᵀ·matrix·x.
func apply(dst, matrix, x []float64) (form float64) {
	if len(x) == 2 {
		m := (*[4]float64)(matrix)
		a, b := m[0]*x[0]+m[1]*x[1], m[2]*x[0]+m[3]*x[1]
		dst[0], dst[1] = a, b
		return a*x[0] + b*x[1]
	}
	for i, v := range x {
		dst[i] = linalg.Dot(x, matrix[i*len(x):])
		form += dst[i] * v
	}
	return form
}

// quadratic returns xᵀ·matrix·x for a symmetric matrix.
func quadratic(matrix, x []float64) (form float64) {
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

// addOuter adds weight·x·xᵀ to the lower triangle of matrix.
func addOuter(matrix []float64, weight float64, x []float64) {
	if len(x) == 2 {
		m, a, b := (*[4]float64)(matrix), weight*x[0], weight*x[1]
		m[0], m[2], m[3] = m[0]+a*x[0], m[2]+a*x[1], m[3]+b*x[1]
		return
	}
	for i, v := range x {
		linalg.AddScaled(matrix[i*len(x):][:i+1], weight*v, x)
	}
}

// mirror copies the lower triangle to the upper.
func mirror(matrix []float64, n int) {
	for i := range n {
		for j := range i {
			matrix[j*n+i] = matrix[i*n+j]
		}
	}
}

func trace(matrix []float64, n int) (sum float64) {
	for i := range n {
		sum += matrix[i*n+i]
	}
	return sum
}

func addDiagonal(matrix []float64, n int, value float64) {
	for i := range n {
		matrix[i*n+i] += value
	}
}

func setIdentity(matrix []float64, n int, value float64) {
	clear(matrix)
	addDiagonal(matrix, n, value)
}

// factor replaces a symmetric matrix by its Cholesky factor, and reports
// whether it was positive definite.
func factor(matrix []float64, n int) bool {
	return linalg.Cholesky(square(matrix, n), square(matrix, n)) == nil
}

// logDeterminant returns ln det(root·rootᵀ).
func logDeterminant(root []float64, n int) (sum float64) {
	product := 1.0
	for i := range n {
		if product *= root[i*n+i]; i%8 == 7 || i == n-1 { // a longer product could leave the range
			sum += math.Log(product)
			product = 1
		}
	}
	return 2 * sum
}

// addInverse adds weight·(root·rootᵀ)⁻¹ to the lower triangle of dst, and
// destroys root.
func addInverse(dst []float64, weight float64, root []float64, n int) {
	for i := range n {
		line := row(root, i, n)
		pivot := 1 / line[i]
		for j := range i {
			sum := 0.0
			for k := j; k < i; k++ {
				sum += line[k] * root[k*n+j]
			}
			line[j] = -sum * pivot
		}
		line[i] = pivot
		addOuter(dst, weight, line)
	}
}

// whiten sets dst to rootᵀ·x, whose squared length is xᵀ·root·rootᵀ·x.
func whiten(dst, root, x []float64) {
	if len(x) == 2 {
		m := (*[4]float64)(root)
		dst[0], dst[1] = m[0]*x[0]+m[2]*x[1], m[3]*x[1]
		return
	}
	clear(dst)
	for i, v := range x {
		linalg.AddScaled(dst[:i+1], v, root[i*len(x):])
	}
}

func finite[T float32 | float64](values []T) bool {
	var zero T
	for _, v := range values {
		zero += v * 0
	}
	return zero == 0
}

func clamp(x, low, high float64) float64 {
	if x > high {
		return high
	}
	if x >= low {
		return x
	}
	return low // for NaN too
}

// chanceLevel is the energy that noise with the given degrees of freedom
// exceeds by the given number of standard deviations.
func chanceLevel(freedom, deviations float64) float64 {
	return freedom + deviations*math.Sqrt(2*freedom)
}

// evidence is the share of an estimated effect that is worth keeping: none up
// to the level that chance reaches, and nearly all soon above it.
func evidence(energy, level float64) float64 {
	if !(energy > level) {
		return 0
	}
	return 1 - level*level/(energy*energy)
}

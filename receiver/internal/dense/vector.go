// Package dense is the arithmetic that the receiver's parts share, beyond that of
// package linalg: I,Q pairs, symmetric matrices held as bare slices, and the
// statistics by which a part tells an effect from chance.
//
// The functions that run for every symbol have a case for the plane, where loop
// overhead would otherwise cost more than the arithmetic.
package dense

import "math"

// Row returns row i of a matrix of the given width.
func Row(matrix []float64, i, width int) []float64 { return matrix[i*width : (i+1)*width] }

// QuadratureDot returns (j·a)·b, where j turns each I,Q pair by a right angle.
func QuadratureDot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		sum += a[i-1]*b[i] - a[i]*b[i-1]
	}
	return sum
}

// Rotate sets dst to gain·x, pair by pair. A real gain suits any length.
func Rotate(dst, x []float64, gain complex128) {
	re, im := real(gain), imag(gain)
	x = x[:len(dst)]
	for i := 1; i < len(dst); i += 2 {
		dst[i-1], dst[i] = re*x[i-1]-im*x[i], im*x[i-1]+re*x[i]
	}
	if last := len(dst) - 1; last%2 == 0 {
		dst[last] = re * x[last]
	}
}

// Power returns |z|².
func Power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Direction returns the unit vector along (x, y), which is (1, 0) at the origin, and the power.
func Direction(x, y float64) (unit [2]float64, power float64) {
	if power = x*x + y*y; !(power > 0) {
		return [2]float64{1, 0}, 0
	}
	inverse := 1 / math.Sqrt(power)
	return [2]float64{x * inverse, y * inverse}, power
}

// Reciprocal returns 1/z, faster than a division does.
func Reciprocal(z complex128) complex128 {
	inverse := 1 / Power(z)
	return complex(real(z)*inverse, -imag(z)*inverse)
}

// SquaredDistance returns |x − y|².
func SquaredDistance[T float32 | float64](x []T, y []float64) (sum float64) {
	for i, v := range x {
		sum += (float64(v) - y[i]) * (float64(v) - y[i])
	}
	return sum
}

// Finite reports whether values are free of NaNs and infinities.
func Finite[T float32 | float64](values []T) bool {
	var zero T
	for _, v := range values {
		zero += v * 0
	}
	return zero == 0
}

// Clamp returns x within the bounds, and the lower one for a NaN.
func Clamp(x, low, high float64) float64 {
	if x > high {
		return high
	}
	if x >= low {
		return x
	}
	return low
}

// Insert puts a value into a list that is sorted by rising keys, in place of its last.
func Insert[T any](keys []float64, values []T, key float64, value T) {
	k := len(keys) - 1
	for ; k > 0 && keys[k-1] > key; k-- {
		keys[k], values[k] = keys[k-1], values[k-1]
	}
	keys[k], values[k] = key, value
}

// Times returns z·by, without the products that a complex factor would take.
func Times(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

// Along returns the real part of a·b̄.
func Along(a, b complex128) float64 { return real(a)*real(b) + imag(a)*imag(b) }

// Complex returns a vector of one or two reals as a complex number.
func Complex[T float32 | float64](vector []T) complex128 {
	if len(vector) == 1 {
		return complex(float64(vector[0]), 0)
	}
	return complex(float64(vector[0]), float64(vector[1]))
}

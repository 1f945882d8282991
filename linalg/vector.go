package linalg

import "math"

// Dot returns the inner product of x and y, over the shorter one's length.
func Dot(x, y []float64) float64 {
	var sum float64
	for i := 0; i < len(x) && i < len(y); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

// AddScaled adds scale·x to dst, over the shorter one's length.
func AddScaled(dst []float64, scale float64, x []float64) {
	for i := 0; i < len(dst) && i < len(x); i++ {
		dst[i] += scale * x[i]
	}
}

// Subtract sets dst to x − y, over the shortest one's length.
func Subtract(dst, x, y []float64) {
	for i := 0; i < len(dst) && i < len(x) && i < len(y); i++ {
		dst[i] = x[i] - y[i]
	}
}

// Scale multiplies x by factor.
func Scale(x []float64, factor float64) {
	for i := range x {
		x[i] *= factor
	}
}

// Finite reports whether x is free of NaNs and infinities.
func Finite(x []float64) bool {
	for _, v := range x {
		if math.IsNaN(v - v) {
			return false
		}
	}
	return true
}

func norm(x []float64) float64 {
	return math.Sqrt(Dot(x, x))
}

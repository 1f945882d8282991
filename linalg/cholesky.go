package linalg

import "math"

// Cholesky factors the symmetric matrix a as l·lᵀ, with l lower triangular and
// zeros above its diagonal. l may be a. If a is not finite and positive
// definite, it returns ErrNotPositive and leaves l partly written.
func Cholesky(l, a Matrix) error {
	n := a.Rows
	if !a.HasShape(n, n) || !l.HasShape(n, n) {
		return ErrShape
	}
	// Column by column, so that the inner products of a column are independent.
	for j := range n {
		done := l.Data[j*n:][:j]
		pivot := a.Data[j*n+j] - Dot(done, done)
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return ErrNotPositive
		}
		root := math.Sqrt(pivot)
		l.Data[j*n+j] = root
		inverse := 1 / root
		for i := j + 1; i < n; i++ {
			l.Data[i*n+j] = (a.Data[i*n+j] - Dot(done, l.Data[i*n:][:j])) * inverse
			l.Data[j*n+i] = 0
		}
	}
	return nil
}

// CholeskySolve replaces b by the solution x of l·lᵀ·x = b, for a factor l from
// Cholesky.
func CholeskySolve(l Matrix, b []float64) error {
	n := len(b)
	if !l.HasShape(n, n) {
		return ErrShape
	}
	for i := range b {
		row := l.Row(i)
		b[i] = (b[i] - Dot(row[:i], b)) / row[i]
	}
	for i := n - 1; i >= 0; i-- {
		row := l.Row(i)
		b[i] /= row[i]
		AddScaled(b[:i], -b[i], row)
	}
	return nil
}

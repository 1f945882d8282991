// Package linalg is the small dense linear algebra of the learners: a Cholesky
// factorisation, a Jacobi eigensolver, and the two projections of "Learning
// Maximum Margin Channel Decoders" (Tsvieli and Weinberger), whose equation
// numbers the comments use.
//
// Only constructors allocate. A workspace serves one goroutine at a time. Of a
// symmetric argument, only the lower triangle is read.
package linalg

import "errors"

// The errors of this package.
var (
	ErrShape         = errors.New("linalg: matrix has the wrong shape")
	ErrNotFinite     = errors.New("linalg: matrix holds a NaN or infinity, or overflows")
	ErrNotPositive   = errors.New("linalg: matrix is not positive definite")
	ErrNoConvergence = errors.New("linalg: iteration did not converge")
)

const (
	// maxOrder keeps the size of every workspace within a 32-bit int.
	maxOrder = 1024
	// epsilon is the spacing of float64 values just above 1.
	epsilon = 0x1p-52
	// floatBytes is the size of a float64.
	floatBytes = 8
	// headerBytes covers the struct of a workspace, beside its matrices.
	headerBytes = 192
)

// Matrix is a row-major view of Data, which holds exactly Rows·Cols values.
// Copies of a Matrix share that storage.
type Matrix struct {
	Rows, Cols int
	Data       []float64
}

// NewMatrix returns a matrix of zeros. A negative size counts as 0.
func NewMatrix(rows, cols int) Matrix {
	rows, cols = max(rows, 0), max(cols, 0)
	return Matrix{rows, cols, make([]float64, rows*cols)}
}

// arena is storage that has yet to be given to matrices.
type arena []float64

func (a *arena) take(rows, cols int) Matrix {
	m := Matrix{rows, cols, (*a)[: rows*cols : rows*cols]}
	*a = (*a)[rows*cols:]
	return m
}

// Row returns the storage of row i, or nil if there is no such row.
func (m Matrix) Row(i int) []float64 {
	if i < 0 || m.Cols < 0 || uint64(i+1)*uint64(m.Cols) > uint64(len(m.Data)) || i >= len(m.Data) {
		return nil
	}
	return m.Data[i*m.Cols:][:m.Cols]
}

// HasShape reports whether m is a well-formed matrix of the given size.
func (m Matrix) HasShape(rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && rows >= 0 && cols >= 0 &&
		int64(len(m.Data)) == int64(rows)*int64(cols)
}

// SetIdentity puts ones on the diagonal and zeros elsewhere.
func (m Matrix) SetIdentity() {
	clear(m.Data)
	for i, at := 0, 0; i < m.Cols && at < len(m.Data); i, at = i+1, at+m.Cols+1 {
		m.Data[at] = 1
	}
}

// Trace returns the sum of the diagonal.
func (m Matrix) Trace() (sum float64) {
	for i, at := 0, 0; i < m.Cols && uint(at) < uint(len(m.Data)); i, at = i+1, at+m.Cols+1 {
		sum += m.Data[at]
	}
	return sum
}

// AddOuter adds weight·u·vᵀ.
func (m Matrix) AddOuter(weight float64, u, v []float64) {
	for i, rest := 0, m.Data; i < len(u) && uint(m.Cols) <= uint(len(rest)); i, rest = i+1, rest[m.Cols:] {
		AddScaled(rest[:m.Cols], weight*u[i], v)
	}
}

// AddLower adds weight·v·vᵀ to the lower triangle alone, at half the cost of AddOuter.
func (m Matrix) AddLower(weight float64, v []float64) {
	for i, rest := 0, m.Data; i < len(v) && uint(m.Cols) <= uint(len(rest)); i, rest = i+1, rest[m.Cols:] {
		AddScaled(rest[:m.Cols], weight*v[i], v[:i+1])
	}
}

// Mirror copies the lower triangle of a square matrix to the upper. It leaves
// any other matrix alone.
func (m Matrix) Mirror() {
	if !m.HasShape(m.Cols, m.Cols) {
		return
	}
	for i := range m.Rows {
		for j, v := range m.Data[i*m.Cols:][:i] {
			m.Data[j*m.Cols+i] = v
		}
	}
}

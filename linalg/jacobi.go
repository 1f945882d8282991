package linalg

import (
	"fmt"
	"math"
)

const (
	// maxSweeps bounds the work of a decomposition. Convergence is quadratic,
	// and takes about 8 sweeps from cold at order 32.
	maxSweeps = 60
	// maxExponent keeps the scaling of a matrix, and its inverse, normal numbers.
	maxExponent = 1000
)

// Eigen is the workspace and the result of a cyclic Jacobi eigensolver for
// symmetric matrices of one order.
type Eigen struct {
	// Values holds the eigenvalues, in no particular order.
	Values []float64
	// Vectors holds the unit eigenvector of Values[i] in row i. The next
	// decomposition starts from these, which saves sweeps when the matrix has
	// changed little. Any contents are safe: a poor start only costs time.
	Vectors Matrix

	work    Matrix // the scaled argument in the basis Vectors
	product Matrix
	round   []rotation
}

// NewEigen returns a workspace for n×n matrices, with n from 1 to 1024.
func NewEigen(n int) (*Eigen, error) {
	if n < 1 || n > maxOrder {
		return nil, fmt.Errorf("%w: order %d is outside 1–%d", ErrShape, n, maxOrder)
	}
	return &Eigen{
		Values:  make([]float64, n),
		Vectors: NewMatrix(n, n),
		work:    NewMatrix(n, n),
		product: NewMatrix(n, n),
		round:   make([]rotation, n/2),
	}, nil
}

// eigenFootprint returns the bytes that NewEigen(n) allocates, apart from the
// allocator's rounding.
func eigenFootprint(n int) int {
	return headerBytes + floatBytes*(3*n*n+n) + rotationBytes*(n/2)
}

// Reset forgets the warm start: the next result depends on its argument alone.
func (e *Eigen) Reset() {
	clear(e.Vectors.Data)
}

// Decompose finds the eigenvalues and eigenvectors of the symmetric matrix a,
// which it does not change. The error in each eigenvalue is a small multiple of
// the rounding error in the largest.
func (e *Eigen) Decompose(a Matrix) error {
	n := e.work.Rows
	if !a.HasShape(n, n) || !e.Vectors.HasShape(n, n) || len(e.Values) != n {
		return ErrShape
	}
	unit, ok := e.load(a)
	if !ok {
		return ErrNotFinite
	}
	// At order 2 one rotation is exact from any start.
	if n > 2 && e.startIsNear() && orthonormalise(e.Vectors) {
		e.changeBasis()
	} else {
		e.Vectors.SetIdentity()
	}
	return e.diagonalise(unit, epsilon)
}

// advance decomposes the matrix that is a in the basis Vectors. It may neglect
// entries up to the given size.
func (e *Eigen) advance(a Matrix, negligible float64) error {
	unit, ok := e.load(a)
	if !ok {
		return ErrNotFinite
	}
	return e.diagonalise(unit, max(negligible/unit, epsilon))
}

// diagonalise sweeps until no entry off the diagonal of work is above negligible.
func (e *Eigen) diagonalise(unit, negligible float64) error {
	n := e.work.Rows
	for sweeps := 0; e.sweep(negligible); sweeps++ {
		if sweeps == maxSweeps {
			return ErrNoConvergence
		}
	}
	for i := range e.Values {
		e.Values[i] = e.work.Data[i*n+i] * unit
	}
	if !Finite(e.Values) {
		return ErrNotFinite
	}
	return nil
}

// load sets work to a/unit, where unit is the power of two that brings the
// largest entry near 1, so that no square overflows and one threshold serves.
func (e *Eigen) load(a Matrix) (unit float64, finite bool) {
	var largest uint64 // magnitudes order as their bits do, with NaN last
	for i := range a.Rows {
		for _, v := range a.Row(i)[:i+1] {
			largest = max(largest, math.Float64bits(v)<<1)
		}
	}
	const bias, mantissaBits = 1023, 52
	exponent := int(largest>>(mantissaBits+1)) - bias
	if exponent > bias {
		return 0, false
	}
	exponent = min(max(exponent, -maxExponent), maxExponent)
	unit = math.Float64frombits(uint64(exponent+bias) << mantissaBits)
	inverse := 1 / unit
	for i, v := range a.Data {
		e.work.Data[i] = v * inverse
	}
	e.work.Mirror()
	return unit, true
}

// startIsNear reports whether the first of Vectors is still nearly an eigenvector
// of work. If not, the change of basis would cost more than it saves.
func (e *Eigen) startIsNear() bool {
	// nearShare is the most that it may miss by, as a share of the mean squared eigenvalue.
	const nearShare = 0.1
	v := e.Vectors.Row(0)
	var along, square, total float64
	for i, x := range v {
		row := e.work.Row(i)
		image := Dot(row, v)
		along, square, total = along+x*image, square+image*image, total+Dot(row, row)
	}
	return square-along*along <= nearShare*total/float64(len(v))
}

// orthonormalise removes the rounding that rotations leave in a basis, which
// would otherwise grow for ever. It reports false if v is far from orthonormal.
func orthonormalise(v Matrix) bool {
	for i := range v.Rows {
		row := v.Row(i)
		if square := Dot(row, row); !(square > 0.5 && square < 2) {
			return false
		}
		for j := range i {
			earlier := v.Row(j)
			AddScaled(row, -Dot(row, earlier), earlier)
		}
		square := Dot(row, row)
		if square < 0.5 {
			return false
		}
		Scale(row, 1/math.Sqrt(square))
	}
	return true
}

// changeBasis replaces work by Vectors·work·Vectorsᵀ.
func (e *Eigen) changeBasis() {
	e.product.MulTransposed(e.Vectors, e.work)
	e.work.mulSymmetric(e.product, e.Vectors)
}

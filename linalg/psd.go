package linalg

import "math"

// PSD is the workspace of the projection (28) on the positive semidefinite cone.
type PSD struct {
	eigen *Eigen
}

// NewPSD returns a workspace for n×n matrices, with n from 1 to 1024.
func NewPSD(n int) (*PSD, error) {
	eigen, err := NewEigen(n)
	if err != nil {
		return nil, err
	}
	return &PSD{eigen}, nil
}

// PSDFootprint returns the bytes that NewPSD(n) allocates, apart from the
// allocator's rounding.
func PSDFootprint(n int) int {
	return floatBytes + eigenFootprint(n)
}

// Reset forgets the warm start: the next result depends on its argument alone.
func (p *PSD) Reset() {
	p.eigen.Reset()
}

// WarmStart returns the storage of the warm start, which is all that one
// projection hands to the next. Save and restore it to resume bit for bit. Any
// contents are safe.
func (p *PSD) WarmStart() []float64 {
	return p.eigen.Vectors.Data
}

// Project replaces the symmetric matrix a by the nearest positive semidefinite
// one in the Frobenius norm. On an error a is unchanged.
func (p *PSD) Project(a Matrix) error {
	n := len(p.eigen.Values)
	if !a.HasShape(n, n) {
		return ErrShape
	}
	if n == 2 && projectPlane((*[4]float64)(a.Data)) {
		return nil
	}
	if Cholesky(p.eigen.work, a) != nil {
		if err := p.eigen.Decompose(a); err != nil {
			return err
		}
		clear(a.Data)
		p.eigen.addPositivePart(a, 1)
	}
	a.Mirror()
	return nil
}

// addPositivePart adds Π₊(sign·A) to the lower triangle of dst, where A is the
// matrix last decomposed.
func (e *Eigen) addPositivePart(dst Matrix, sign float64) {
	for i, value := range e.Values {
		if sign*value > 0 {
			dst.AddLower(sign*value, e.Vectors.Row(i))
		}
	}
}

// projectPlane is the closed form at order 2. It declines a matrix whose
// squares could overflow or underflow.
func projectPlane(a *[4]float64) bool {
	const smallest, largest = 1e-280, 1e280
	mean, half, off := (a[0]+a[3])/2, (a[0]-a[3])/2, a[2]
	radius2 := half*half + off*off // the eigenvalues are mean ± radius
	if size := mean*mean + radius2; !(size > smallest && size < largest) {
		return false
	}
	switch {
	case mean*mean < radius2:
		radius := math.Sqrt(radius2)
		weight := (mean + radius) / (2 * radius)
		a[0], a[3] = weight*(radius+half), weight*(radius-half)
		a[1], a[2] = weight*off, weight*off
	case mean > 0:
		a[1] = off
	default:
		*a = [4]float64{}
	}
	return true
}

package linalg

import "math"

const (
	// dualSteps bounds the Newton steps of an attempt, which usually needs a handful.
	dualSteps = 20
	// dualForcing is the most of its residual that a step's linear solve may leave. It
	// trades iterations of conjugate gradients against Newton steps.
	dualForcing = 0.03
	// smallestSquare is the least square that keeps its precision through a rotation.
	smallestSquare = 1e-280
)

// dual is the fast path of the projection (31). Its unknown is the symmetric E whose
// positive part is the multiplier Λ, and whose negative part is the slack K − HᵀH.
// With U = (I + 2Λ)⁻¹, H = H₀·U and B = HᵀH, the projection is the root of
//
//	R = B − K₀ − E
//
// In the eigenvectors of E, where U is diagonal, Newton's step W solves
//
//	W + 2(U·(Ω ∘ W)·B + B·(Ω ∘ W)·U) = R
//
// with the Ω of newtonSystem. Its diagonal is a far better preconditioner than that
// of the equation in H. The steps are not damped, and may fail. But whatever E is, it
// gives the exact projection of (H₀, K₀ + R), so an R within rounding proves the result.
type dual struct {
	shrink      []float64 // the diagonal of U
	g           Matrix    // V·Hᵀ, for the eigenvectors V
	b, omega    Matrix
	inverse     Matrix // of each diagonal entry of the left side
	y, product  Matrix // Ω ∘ W, and that times B
	w, residual Matrix
	direction   Matrix
}

// dualFloats is the storage that newDual needs.
func dualFloats(rows, cols int) int { return cols * (1 + rows + 8*cols) }

func newDual(rows, cols int, storage arena) dual {
	d := dual{shrink: storage.take(1, cols).Data, g: storage.take(cols, rows)}
	for _, m := range []*Matrix{&d.b, &d.omega, &d.inverse, &d.y, &d.product, &d.w, &d.residual, &d.direction} {
		*m = storage.take(cols, cols)
	}
	return d
}

// withinDualRange reports whether the squares of rounding errors in a problem of
// that size are far from underflow, and its own from overflow.
func withinDualRange(size float64) bool { return size > 1e-100 && size < 1e100 }

func positivePart(v float64) float64 { return (v + math.Abs(v)) / 2 }

// shrinkage returns the eigenvalue of U that goes with one of E.
func shrinkage(value float64) float64 { return 1 / (1 + value + math.Abs(value)) }

// firstGuess turns an eigenvalue of H₀ᵀH₀ − K₀ into one of E, by a Newton step from
// Λ = 0 along its eigenvector, where H₀ᵀH₀ is gram.
func firstGuess(value, gram float64) float64 {
	if value > 0 {
		return value / (1 + 4*gram)
	}
	return value
}

// solve starts from the decomposition of H₀ᵀH₀ − K₀ in e. If it reports true, e holds
// that of E, and h is the projection's H. k0 has both its triangles.
func (d *dual) solve(e *Eigen, h, h0, k0 Matrix) bool {
	d.g.MulTransposed(e.Vectors, h0)
	for i, value := range e.Values {
		e.Values[i] = firstGuess(value, Dot(d.g.Row(i), d.g.Row(i)))
	}
	for range dualSteps {
		size := d.setResidual(e, k0)
		if !withinDualRange(size) {
			return false
		}
		miss, blur := norm(d.residual.Data), roundingMargin*epsilon*size
		if miss <= blur {
			clear(h.Data)
			for i := range e.Values {
				h.AddOuter(1, d.g.Row(i), e.Vectors.Row(i))
			}
			return true
		}
		// Convergence is quadratic in the share by which E is wrong, so no step needs to be
		// more exact. What the eigensolver neglects comes back in R, times about 4B.
		share := max(min(dualForcing, 4*miss/norm(e.Values)), blur/miss/4)
		d.linearise(e.Values)
		d.step(share)
		for i, value := range e.Values {
			d.w.Data[i*len(e.Values)+i] += value
		}
		if e.advance(d.w, 2*share*miss/(float64(d.w.Rows)+4*size)) != nil {
			return false
		}
		d.g.MulTransposed(e.Vectors, h0)
	}
	return false
}

// setResidual takes V·H₀ᵀ in g, and leaves V·Hᵀ. It forms B and R, and returns the
// size to which R's rounding is in proportion.
func (d *dual) setResidual(e *Eigen, k0 Matrix) (size float64) {
	n, rows := d.g.Rows, d.g.Cols
	for i, value := range e.Values {
		d.shrink[i] = shrinkage(value)
		Scale(d.g.Data[i*rows:][:rows], d.shrink[i])
	}
	d.product.MulTransposed(e.Vectors, k0)
	d.residual.mulSymmetric(d.product, e.Vectors)
	d.b.mulSymmetric(d.g, d.g)
	Subtract(d.residual.Data, d.b.Data, d.residual.Data)
	for i, value := range e.Values {
		d.residual.Data[i*n+i] -= value
	}
	return d.b.Trace() + norm(e.Values)
}

// linearise forms Ω and the preconditioner.
func (d *dual) linearise(values []float64) {
	n, b, u := len(values), d.b.Data, d.shrink
	for i := range n {
		for j := range i + 1 {
			omega := dividedDifference(values[i], values[j])
			inverse := 1 / (1 + 2*omega*(u[i]*b[j*n+j]+u[j]*b[i*n+i]))
			d.omega.Data[i*n+j], d.omega.Data[j*n+i] = omega, omega
			d.inverse.Data[i*n+j], d.inverse.Data[j*n+i] = inverse, inverse
		}
	}
}

// step sets w by conjugate gradients, until that share of the residual is left. The
// left side is self-adjoint in the inner product that Ω weighs. Entries of weight 0
// act on no other, so the last, diagonal correction makes them exact.
func (d *dual) step(share float64) {
	w := d.w.Data
	omega, inverse, y := d.omega.Data[:len(w)], d.inverse.Data[:len(w)], d.y.Data[:len(w)]
	residual, direction := d.residual.Data[:len(w)], d.direction.Data[:len(w)]
	var energy float64
	for i, r := range residual {
		w[i], direction[i] = 0, inverse[i]*r
		y[i] = omega[i] * direction[i]
		energy += y[i] * r
	}
	target := share * share * energy
	for left := iterationsPerUnknown * d.w.Rows; left > 0 && energy > target; left-- {
		length, previous := energy/d.apply(), energy
		energy = 0
		for i, image := range d.product.Data[:len(w)] {
			w[i] += length * direction[i]
			residual[i] -= length * image
			energy += omega[i] * inverse[i] * residual[i] * residual[i]
		}
		keep := energy / previous
		for i, r := range residual {
			direction[i] = inverse[i]*r + keep*direction[i]
			y[i] = omega[i] * direction[i]
		}
	}
	for i, r := range residual {
		w[i] += inverse[i] * r
	}
}

// apply sets product to the left side at W = direction, and returns its inner
// product with y.
func (d *dual) apply() (curvature float64) {
	d.product.MulTransposed(d.y, d.b)
	n, p, direction, y := len(d.shrink), d.product.Data, d.direction.Data, d.y.Data
	for i, ui := range d.shrink {
		for j, uj := range d.shrink[:i] {
			image := direction[i*n+j] + 2*(ui*p[i*n+j]+uj*p[j*n+i])
			p[i*n+j], p[j*n+i] = image, image
			curvature += 2 * image * y[i*n+j]
		}
		p[i*n+i] = direction[i*n+i] + 4*ui*p[i*n+i]
		curvature += p[i*n+i] * y[i*n+i]
	}
	return curvature
}

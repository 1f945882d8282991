package linalg

const (
	// solveTolerance is the relative residual at which conjugate gradients stop. It
	// trades their iterations against Newton steps.
	solveTolerance = 1e-5
	// iterationsPerUnknown bounds them; 1 would do without rounding. Rows of H beyond
	// its columns lie outside its range and add few distinct curvatures.
	iterationsPerUnknown = 4
)

// newtonSystem is the Newton equation of Gram's cost, halved. With
// HᵀH − K₀ = VᵀDV, the unknown is X = V·ΔHᵀ, and with G = V·Hᵀ it reads
//
//	(I + 2D₊)·X + 2(Ω ∘ (XGᵀ + GXᵀ))·G = V·H₀ᵀ − (I + 2D₊)·G
//
// where Ω holds the divided differences of max(·, 0) between the eigenvalues.
type newtonSystem struct {
	weight   float64 // on ‖Λ‖² in the cost, and so on D₊ and Ω
	g        Matrix
	omega    Matrix
	diagonal Matrix // of the left side, as the preconditioner

	x, residual, scaled, direction, image Matrix
}

// newtonFloats is the storage that newNewtonSystem needs.
func newtonFloats(rows, cols int) int { return cols * (cols + 7*rows) }

func newNewtonSystem(rows, cols int, storage arena) newtonSystem {
	s := newtonSystem{omega: storage.take(cols, cols)}
	for _, m := range []*Matrix{&s.g, &s.diagonal, &s.x, &s.residual, &s.scaled, &s.direction, &s.image} {
		*m = storage.take(cols, rows)
	}
	return s
}

// set forms the right side at h, and returns its norm.
func (s *newtonSystem) set(e *Eigen, h, h0 Matrix) float64 {
	s.g.MulTransposed(e.Vectors, h)
	s.residual.MulTransposed(e.Vectors, h0)
	for i, value := range e.Values {
		AddScaled(s.residual.Row(i), -s.stiffness(value), s.g.Row(i))
	}
	return norm(s.residual.Data)
}

// stiffness is an entry of I + 2D₊.
func (s *newtonSystem) stiffness(value float64) float64 {
	return 1 + 2*s.weight*max(value, 0)
}

func dividedDifference(a, b float64) float64 {
	switch {
	case a > 0 && b > 0:
		return 1
	case a > 0:
		return a / (a - b)
	case b > 0:
		return b / (b - a)
	}
	return 0
}

// linearise forms Ω and the diagonal of the left side.
func (s *newtonSystem) linearise(values []float64) {
	for i, a := range values {
		omega, diagonal := s.omega.Row(i), s.diagonal.Row(i)
		for k := range diagonal {
			diagonal[k] = s.stiffness(a)
		}
		for j, b := range values {
			omega[j] = s.weight * dividedDifference(a, b)
			weight := 2 * omega[j]
			if i == j {
				weight *= 2
			}
			for k, v := range s.g.Row(j) {
				diagonal[k] += weight * v * v
			}
		}
	}
}

// apply sets image to the left side at X = direction.
func (s *newtonSystem) apply(values []float64) {
	clear(s.image.Data)
	for i, value := range values {
		xi, gi, out := s.direction.Row(i), s.g.Row(i), s.image.Row(i)
		AddScaled(out, s.stiffness(value), xi)
		for j, omega := range s.omega.Row(i)[:i+1] {
			if omega == 0 {
				continue
			}
			gj := s.g.Row(j)
			weight := 2 * omega * (Dot(xi, gj) + Dot(gi, s.direction.Row(j)))
			AddScaled(out, weight, gj)
			if j != i {
				AddScaled(s.image.Row(j), weight, gi)
			}
		}
	}
}

// solve sets step to the Newton step ΔH, and returns the cost's slope along it.
// Every iterate of conjugate gradients descends, so stopping early is safe.
func (s *newtonSystem) solve(step Matrix, e *Eigen) (slope float64) {
	s.linearise(e.Values)
	clear(s.x.Data)
	energy := s.precondition()
	copy(s.direction.Data, s.scaled.Data)
	target := solveTolerance * solveTolerance * energy
	for left := iterationsPerUnknown * s.x.Rows * min(s.x.Cols, s.x.Rows+1); left > 0 && energy > target; left-- {
		s.apply(e.Values)
		length := energy / Dot(s.direction.Data, s.image.Data)
		AddScaled(s.x.Data, length, s.direction.Data)
		AddScaled(s.residual.Data, -length, s.image.Data)
		slope -= 2 * length * energy
		previous := energy
		energy = s.precondition()
		Scale(s.direction.Data, energy/previous)
		AddScaled(s.direction.Data, 1, s.scaled.Data)
	}
	clear(step.Data)
	for i := range s.x.Rows {
		for k, v := range s.x.Row(i) {
			AddScaled(step.Row(k), v, e.Vectors.Row(i))
		}
	}
	return slope
}

// precondition sets scaled to residual/diagonal, and returns their inner product.
func (s *newtonSystem) precondition() float64 {
	for i, v := range s.residual.Data {
		s.scaled.Data[i] = v / s.diagonal.Data[i]
	}
	return Dot(s.residual.Data, s.scaled.Data)
}

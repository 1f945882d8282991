package linalg

import (
	"errors"
	"fmt"
	"math"
)

const (
	// These bound the Newton steps of a first, direct attempt, which usually needs a
	// handful, and of each stage and the end of a second.
	directSteps = 12
	stageSteps  = 20
	finalSteps  = 100
	// stageGrowth and stageTolerance trade the number of stages against their steps.
	stageGrowth    = 10
	stageTolerance = 1e-3
	// maxHalvings bounds the line search of one Newton step.
	maxHalvings = 60
	// sufficientDecrease is the share of its predicted gain that a step must make.
	sufficientDecrease = 1e-4
	// roughShare of a matrix is neglected in the decomposition that starts dual.
	roughShare = 1e-8
	// roundingMargin is how many rounding errors count as no change.
	roundingMargin = 16
)

// Gram is the workspace of the projection (31) on the pairs (H, K) in which K
// bounds the Gram matrix of H: HᵀH ⪯ K.
//
// For a fixed H the nearest K is K₀ + Λ with Λ = Π₊(HᵀH − K₀). That leaves the
// convex, differentiable cost ‖H − H₀‖² + ‖Λ‖², which damped Newton steps
// minimise. Conjugate gradients solve for each step, so that memory is in
// proportion to H and K, and not to their squares. That always converges, but
// slowly, so the undamped steps of dual are tried first.
type Gram struct {
	eigen  *Eigen // of excess
	excess Matrix // HᵀH − K₀
	h      Matrix // the point last evaluated
	base   Matrix // where the line search started
	step   Matrix
	wall   Matrix // K₀ as moved for a stage
	newton newtonSystem
	dual   dual
}

// NewGram returns a workspace for a rows×cols H and a cols×cols K, with both
// sizes from 1 to 1024.
func NewGram(rows, cols int) (*Gram, error) {
	if rows < 1 || rows > maxOrder {
		return nil, fmt.Errorf("%w: %d rows is outside 1–%d", ErrShape, rows, maxOrder)
	}
	eigen, err := NewEigen(cols)
	if err != nil {
		return nil, err
	}
	// The two methods take turns, and keep nothing from one to the next.
	storage := make(arena, max(newtonFloats(rows, cols), dualFloats(rows, cols)))
	return &Gram{
		eigen:  eigen,
		excess: NewMatrix(cols, cols),
		h:      NewMatrix(rows, cols),
		base:   NewMatrix(rows, cols),
		step:   NewMatrix(rows, cols),
		wall:   NewMatrix(cols, cols),
		newton: newNewtonSystem(rows, cols, storage),
		dual:   newDual(rows, cols, storage),
	}, nil
}

// GramFootprint returns the bytes that NewGram(rows, cols) allocates, apart from
// the allocator's rounding.
func GramFootprint(rows, cols int) int {
	return 5*headerBytes + eigenFootprint(cols) +
		floatBytes*(2*cols*cols+3*rows*cols+max(newtonFloats(rows, cols), dualFloats(rows, cols)))
}

// Project replaces h and the symmetric k by the nearest pair, in the Frobenius
// norm, with hᵀh ⪯ k. The result depends on the arguments alone. On an error
// they are unchanged. The work is bounded: a large pair with entries in the
// hundreds of thousands can end in ErrNoConvergence.
func (g *Gram) Project(h, k Matrix) error {
	if !h.HasShape(g.h.Rows, g.h.Cols) || !k.HasShape(h.Cols, h.Cols) {
		return ErrShape
	}
	if h.Cols == 2 && projectGramPlane(h.Data, (*[4]float64)(k.Data)) {
		return nil
	}
	return g.project(h, k, h.Cols != 2)
}

func (g *Gram) project(h, k Matrix, tryDual bool) error {
	copy(g.h.Data, h.Data)
	if !g.strictlyInside(k) {
		if !tryDual || !g.solveDual(h, k) {
			if err := g.minimise(h, k); err != nil {
				return err
			}
		}
		// K₀ + Λ, in the form that is feasible whatever the rounding in Λ.
		copy(h.Data, g.h.Data)
		clear(k.Data)
		g.addGram(k, 1)
		g.eigen.addPositivePart(k, -1)
	}
	k.Mirror()
	return nil
}

// addGram adds sign·HᵀH to the lower triangle of dst.
func (g *Gram) addGram(dst Matrix, sign float64) {
	for i := range g.h.Rows {
		dst.AddLower(sign, g.h.Row(i))
	}
}

func (g *Gram) strictlyInside(k Matrix) bool {
	copy(g.excess.Data, k.Data)
	g.addGram(g.excess, -1)
	return Cholesky(g.excess, g.excess) == nil
}

// solveDual does the work of minimise, or reports false and leaves g.h at h0.
func (g *Gram) solveDual(h0, k0 Matrix) bool {
	g.setExcess(k0)
	g.eigen.Vectors.SetIdentity()
	if g.eigen.advance(g.excess, roughShare*norm(g.excess.Data)) != nil {
		return false
	}
	copy(g.wall.Data, k0.Data)
	g.wall.Mirror()
	return g.dual.solve(g.eigen, g.h, h0, g.wall)
}

// minimise moves g.h from h0 to the minimum of the cost.
func (g *Gram) minimise(h0, k0 Matrix) error {
	g.eigen.Reset()
	g.newton.weight = 1
	if err := g.descend(h0, k0, directSteps, 0); !errors.Is(err, ErrNoConvergence) {
		return err
	}
	// A large H makes ‖Λ‖² a steep, curved wall, along which Newton's method crawls.
	// The method of multipliers starts with a soft wall and stiffens it in stages,
	// moving it each time by the Λ found so far.
	copy(g.h.Data, h0.Data)
	copy(g.wall.Data, k0.Data)
	for weight := 1 / (1 + Dot(h0.Data, h0.Data)); weight < 1; {
		g.newton.weight = weight
		if err := g.descend(h0, g.wall, stageSteps, stageTolerance); err != nil && !errors.Is(err, ErrNoConvergence) {
			return err
		}
		next := min(1, max(stageGrowth*weight, 1/Dot(g.h.Data, g.h.Data)))
		clear(g.wall.Data)
		g.eigen.addPositivePart(g.wall, 1)
		Scale(g.wall.Data, -weight*(1-next)/next)
		AddScaled(g.wall.Data, 1, k0.Data)
		weight = next
	}
	g.newton.weight = 1
	return g.descend(h0, k0, finalSteps, 0)
}

// descend takes Newton steps until the gradient is within rounding, or within that
// share of ‖H‖.
func (g *Gram) descend(h0, k0 Matrix, steps int, tolerance float64) error {
	cost, err := g.evaluate(h0, k0)
	for ; err == nil; steps-- {
		// HᵀH − K₀ is only known to within blur, and that limits all the rest.
		size := norm(g.h.Data)
		blur := roundingMargin * epsilon * (size*size + g.spectralRadius())
		gradient := g.newton.set(g.eigen, g.h, h0)
		if gradient <= (g.newton.weight*blur+tolerance)*size+roundingMargin*epsilon*norm(h0.Data) {
			return nil
		}
		if steps == 0 {
			return ErrNoConvergence
		}
		slope := g.newton.solve(g.step, g.eigen)
		noise := roundingMargin*epsilon*cost + 2*blur*math.Sqrt(g.newton.weight*cost)
		cost, err = g.search(h0, k0, cost+noise, slope)
	}
	return err
}

func (g *Gram) spectralRadius() float64 {
	var radius float64
	for _, value := range g.eigen.Values {
		radius = max(radius, math.Abs(value))
	}
	return radius
}

// search moves g.h along g.step, as far as lowers the cost enough below
// ceiling, and returns the new cost.
func (g *Gram) search(h0, k0 Matrix, ceiling, slope float64) (float64, error) {
	copy(g.base.Data, g.h.Data)
	length := 1.0
	for range maxHalvings {
		copy(g.h.Data, g.base.Data)
		AddScaled(g.h.Data, length, g.step.Data)
		cost, err := g.evaluate(h0, k0)
		if err != nil || cost <= ceiling+sufficientDecrease*length*slope {
			return cost, err
		}
		length /= 2
	}
	return 0, ErrNoConvergence
}

// setExcess sets excess to HᵀH − K₀.
func (g *Gram) setExcess(k0 Matrix) {
	for i, v := range k0.Data {
		g.excess.Data[i] = -v
	}
	g.addGram(g.excess, 1)
	g.excess.Mirror()
}

// evaluate decomposes HᵀH − K₀ and returns the cost of g.h.
func (g *Gram) evaluate(h0, k0 Matrix) (float64, error) {
	g.setExcess(k0)
	if err := g.eigen.Decompose(g.excess); err != nil {
		return 0, err
	}
	var cost float64
	for i, v := range g.h.Data {
		cost += (v - h0.Data[i]) * (v - h0.Data[i])
	}
	for _, value := range g.eigen.Values {
		cost += g.newton.weight * max(value, 0) * value
	}
	if math.IsInf(cost, 0) {
		return 0, ErrNotFinite
	}
	return cost, nil
}

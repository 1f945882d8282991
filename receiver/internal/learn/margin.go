package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	marginRate     = 10   // of the step, over dim²: faster learning against noisier iterates
	marginDistance = 5    // Γ brings the nearest rivals within this many deviations
	marginWarmUp   = 100  // steps by which the step size's decay is ahead
	marginHopeless = -3   // residuals with a worse margin are outliers that no precision can save
	marginAverage  = 4    // the average spans about the last 1/marginAverage of the steps
	marginFloor    = 1e-4 // of the start that stays in the result, so that no direction is ignored
)

// margin refines a starting precision by PEGASOS on the hinge loss (9), in the
// coordinates that the start makes white. There the curvature is near one at
// any SNR, so one step size serves every link and no λ is needed: the start
// and the averaging regularise.
type margin struct {
	*workspace
	root    []float64 // the start's Cholesky factor
	iterate []float64
	average []float64
	steps   float64
	idle    float64 // steps since the iterate last moved
	gamma   float64 // the training SNR Γ
	gate    float64 // below this gauge the hinge is surely flat
}

func (g *margin) layout(st *store.Store, part string, w *workspace) {
	g.workspace = w
	st.Part(part)
	g.root = st.Floats("root", w.dim*w.dim)
	g.iterate = st.Floats("iterate", w.dim*w.dim)
	g.average = st.Floats("average", w.dim*w.dim)
	st.Float("steps", &g.steps)
	st.Float("idle", &g.idle)
	st.Float("gamma", &g.gamma)
	st.Float("gate", &g.gate)
}

func (g *margin) restart() {
	setIdentity(g.iterate, g.dim, 1)
	setIdentity(g.average, g.dim, 1)
	g.steps, g.idle = 0, 0
}

// rebase takes a new start. What was learned relative to the old one carries over.
func (g *margin) rebase(start []float64) {
	copy(g.root, start)
	if !factor(g.root, g.dim) {
		setIdentity(g.root, g.dim, 1)
	}
}

// aim sets Γ from the start's squared distance between the nearest rivals.
func (g *margin) aim(depth float64) {
	distance := math.Sqrt(depth) + forgotten
	g.gamma = min(1, marginDistance/distance)
	size := max(trace(g.iterate, g.dim)/float64(g.dim), forgotten)
	g.gate = g.gamma - 3/(distance*size)
}

// count begins a step on a residual with the given gauge, and reports whether
// the hinge can have a slope there. If not, the step is already complete.
func (g *margin) count(gauge float64) bool {
	g.steps++
	g.idle++
	return gauge >= g.gate
}

// step is one round of Algorithm 1: the sample is the residual against the
// rival that it threatens most in c, this learner's own cell.
func (g *margin) step(residual []float64, c *cell, e *means, anchor int) {
	facet, along := c.nearestFacet(residual)
	a, u, scratch := g.vector[0], g.vector[1], g.vector[2]
	subtract(scratch, e.of(anchor), e.of(int(c.rivals[facet])))
	whiten(u, g.root, scratch)
	length := math.Sqrt(linalg.Dot(u, u))
	if !(length > 0) {
		return
	}
	linalg.Scale(u, math.Copysign(1/length, along))
	whiten(a, g.root, residual)
	linalg.AddScaled(a, g.gamma*length/2, u)
	apply(scratch, g.iterate, u)
	if m := linalg.Dot(a, scratch); !(m < 1 && m > marginHopeless) {
		return
	}

	g.catchUp()
	// A residual that runs along the boundary can be of any length.
	rate := marginRate / (2 * float64(g.dim*g.dim) * math.Sqrt(g.steps+marginWarmUp))
	if size, usual := linalg.Dot(a, a), 16*float64(g.dim); size > usual {
		rate *= math.Sqrt(usual / size)
	}
	for i := range a {
		line := g.iterate[i*len(a):][:len(a)]
		for j := range line {
			line[j] += rate * (a[i]*u[j] + u[i]*a[j])
		}
	}
	mirror(g.iterate, g.dim)
	g.psd.Reset() // a warm start would be state that a save does not hold
	if g.psd.Project(square(g.iterate, g.dim)) != nil {
		g.restart()
	}
}

// catchUp gives the iterate its share of the average for the steps it stood still.
func (g *margin) catchUp() {
	share := marginAverage * g.idle / (g.steps + marginAverage*(1+g.idle/2))
	share = min(share, 1)
	for i, v := range g.iterate {
		g.average[i] += share * (v - g.average[i])
	}
	g.idle = 0
}

// result sets precision to root·average·rootᵀ, at the start's scale.
func (g *margin) result(precision []float64) {
	g.catchUp()
	n, shaped := g.dim, g.matrix
	clear(shaped)
	linalg.AddScaled(shaped, float64(n)/max(trace(g.average, n), forgotten), g.average)
	addDiagonal(shaped, n, marginFloor)
	for i := range n {
		apply(g.vector[0], shaped, row(g.root, i, n))
		for j := range i + 1 {
			precision[i*n+j] = linalg.Dot(g.vector[0], g.root[j*n:])
		}
	}
	mirror(precision, n)
}

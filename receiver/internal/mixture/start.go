package mixture

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
)

const (
	// The floor is the density of a Gaussian with breadth times the samples' covariance: at its peak
	// in the plane, and for longer vectors as far out as their samples lie.
	breadth = 16
	// The last concentric component starts with widest times the plain covariance on top. What it
	// does not cover is left to the floor.
	widest = 4
	// A residual is of the core if its squared length in the metric is below coreReach a real.
	coreReach = 4
	// coreRounds of reweighting find the robust covariance.
	coreRounds = 6
	// seedRun is how many residuals the first offsets are sought among.
	seedRun = 256
	// Beyond seedReach times the core's energy, a residual is no nearer to an offset than to none.
	seedReach = 2
)

// firstScales and firstShares start so many concentric components, from the robust covariance.
var (
	firstScales = [...][4]float64{1: {1}, 2: {1, 10}, 3: {0.5, 3, 40}, 4: {0.4, 2, 12, 200}}
	firstShares = [...][4]float64{1: {1}, 2: {0.9, 0.1}, 3: {0.6, 0.35, 0.05}, 4: {0.5, 0.35, 0.12, 0.03}}
)

// findCore sets the ring's covariance, the robust one by Student-t weights, and its inverse.
func (l *Learner) findCore() {
	const tail = 4
	c, dim := &l.contest, l.g.Dim
	clear(c.metric)
	for round := range coreRounds {
		total := 0.0
		clear(c.core)
		for i := range c.judged {
			residual := l.ring.read(l.residual, i)
			weight := 1 / (tail + dense.Quadratic(c.metric, residual))
			dense.AddLower(c.core, weight, residual)
			total += weight
		}
		linalg.Scale(c.core, 1/total)
		dense.Square(c.core, dim).Mirror()
		dense.AddDiagonal(c.core, dim, l.leastVariance()+relativeFloor*l.trial.trace(c.core))
		if round == 0 {
			copy(c.plain, c.core)
		}
		dense.Invert(c.metric, c.core, l.trial.matrix, dim)
	}
}

// seeds returns the steps in a model's start.
func (m *model) seeds() int {
	if m.form == density.Clusters {
		return m.count
	}
	return 1
}

// start makes one of the steps to the trial's first guess at its model, with nothing random in it.
func (l *Learner) start(step int) {
	f, m, dim, n := &l.trial, l.trial.model(), l.g.Dim, l.contest.judged
	f.Form, f.Count, f.Shaping, f.Outliers = m.form, m.count, 0, unseenStrays/float64(n)
	if step == 0 {
		clear(f.Offsets)
		variance := f.trace(l.contest.core) / float64(dim)
		f.LogFlat, f.Terms = l.flat(), [2][3]float64{{variance}, {variance}}
	}
	switch {
	case m.points != nil:
		l.seedNeighbour(m.points)
	case m.form == density.Clusters:
		if l.seedCluster(step); step < m.count-1 {
			return
		}
	case m.spread == crossed:
		l.seedCrossed()
		return
	default:
		l.seedConcentric()
		return
	}
	var sum, count float64
	l.eachOfCore(func(residual []float64) {
		sum, count = sum+l.nearest(residual, f.Count), count+1
	})
	for k := range f.Count {
		f.Shares[k] = (1 - f.Outliers) / float64(f.Count)
		dense.SetDiagonal(f.Covariance(k), dim, sum/(count*float64(dim))+l.leastVariance())
	}
}

// flat returns ln of the density that an outlier has.
func (l *Learner) flat() float64 {
	g, f := l.g, &l.trial
	g.Centre(f.vector, l.means)
	copy(f.matrix, l.contest.plain)
	for j := range g.M {
		linalg.Subtract(l.residual, dense.Row(l.means, j, g.Dim), f.vector)
		dense.AddLower(f.matrix, 1/float64(g.M), l.residual)
	}
	dense.Square(f.matrix, g.Dim).Mirror()
	dense.Factor(f.matrix, g.Dim)
	return -(dense.LogDeterminant(f.matrix, g.Dim) + float64(g.Dim)*math.Log(2*math.Pi*breadth) + float64(max(g.Dim-2, 0))) / 2
}

// seedConcentric starts from the robust covariance at several sizes.
func (l *Learner) seedConcentric() {
	f := &l.trial
	for k := range f.Count {
		c := f.Covariance(k)
		copy(c, l.contest.core)
		if linalg.Scale(c, firstScales[f.Count][k]); k > 0 && k == f.Count-1 {
			linalg.AddScaled(c, widest, l.contest.plain)
		}
		f.Shares[k] = (1 - f.Outliers) * firstShares[f.Count][k]
	}
}

// seedCrossed starts from thin ellipses, evenly spaced in angle. The first lies where that many
// directions of the residuals agree best.
func (l *Learner) seedCrossed() {
	const thinness = 0.3
	f, root := &l.trial, [4]float64(l.contest.core)
	dense.Factor(root[:], 2)
	var sum complex128
	l.eachOfCore(func(residual []float64) {
		x := residual[0] / root[0]
		z := complex(x, (residual[1]-root[2]*x)/root[3])
		sum += cmplx.Rect(dense.Power(z), 2*float64(f.Count)*cmplx.Phase(z))
	})
	for k := range f.Count {
		sin, cos := math.Sincos((cmplx.Phase(sum)/2 + math.Pi*float64(k)) / float64(f.Count))
		c := f.Covariance(k)
		copy(c, l.contest.core)
		linalg.Scale(c, thinness)
		dense.AddLower(c, 2, []float64{root[0] * cos, root[2]*cos + root[3]*sin})
		c[1], f.Shares[k] = c[2], (1-f.Outliers)/float64(f.Count)
	}
}

func (l *Learner) eachOfCore(visit func(residual []float64)) {
	for i := range min(l.contest.judged, seedRun) {
		if dense.Quadratic(l.contest.metric, l.ring.read(l.residual, i)) < coreReach*float64(l.g.Dim) {
			visit(l.residual)
		}
	}
}

// nearest returns a residual's squared distance from the nearest of the first offsets.
func (l *Learner) nearest(residual []float64, offsets int) float64 {
	least := math.MaxFloat64
	for k := range offsets {
		if distance := dense.SquaredDistance(residual, l.trial.Offsets[k*len(residual):]); distance < least {
			least = distance
		}
	}
	return least
}

// seedCluster takes a residual for offset k: the one that brings all the others nearest to
// theirs. An outlier helps only itself, and so is passed over.
func (l *Learner) seedCluster(k int) {
	const candidates = 48
	f, n := &l.trial, min(l.contest.judged, seedRun)
	var room [seedRun]float64
	nearest, reach := room[:n], seedReach*f.trace(l.contest.core)
	for i := range nearest {
		nearest[i] = min(reach, l.nearest(l.ring.read(l.residual, i), k))
	}
	best := -1.0
	for c := range candidates {
		candidate := l.ring.read(f.vector, (k*candidates+c)%n)
		if gain := l.ring.nearer(nearest, candidate); gain > best {
			best = gain
			copy(f.Offset(k), candidate)
		}
	}
}

// seedNeighbour finds the strongest direction by power iteration, and then the phase on it
// at which a power of the residuals agrees with that of the points.
func (l *Learner) seedNeighbour(points []complex128) {
	const powerSteps = 24
	f, order := &l.trial, len(points)
	axis, next := f.vector, f.matrix[:l.g.Dim]
	for i := range axis {
		axis[i] = math.Sqrt(float64(1 + i))
	}
	for range powerSteps {
		dense.Apply(next, l.contest.core, axis)
		copy(axis, next)
		linalg.Scale(axis, 1/math.Sqrt(linalg.Dot(axis, axis)))
	}
	if f.model().spread != polar {
		order = min(order, 4)
	}
	raise := func(z complex128) complex128 { // to that power, at the size of its square
		turned := z * complex(1/math.Sqrt(dense.Power(z)+dense.Tiny*dense.Tiny), 0)
		for n := 1; n < order; n *= 2 {
			turned *= turned
		}
		return turned * complex(dense.Power(z), 0)
	}
	var seen, own complex128
	var energy, count float64
	l.eachOfCore(func(residual []float64) {
		z := complex(linalg.Dot(axis, residual), 0)
		if order > 2 {
			z += complex(0, dense.QuadratureDot(axis, residual))
		}
		seen, energy, count = seen+raise(z), energy+dense.Power(z), count+1
	})
	for _, point := range points {
		own += raise(point)
	}
	dense.Rotate(axis, axis, cmplx.Rect(math.Sqrt(energy/count), cmplx.Phase(seen*cmplx.Conj(own))/float64(order)))
	for k, point := range points {
		dense.Rotate(f.Offset(k), axis, point)
	}
}

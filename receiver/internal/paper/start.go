package paper

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// Without a λ, a max-margin learner starts from the least-squares means and the
// inverse covariance. It works in a frame where the noise is white (for Nonlinear,
// only scaled) and neighbouring means lie a unit apart, so that one set of step
// lengths suits every link.
const (
	// startLead is the lead in score of a mean over its neighbour at the start. The
	// hinge acts below a lead of 1, so a larger one heeds only larger noise.
	startLead = 5
	// kickS and kickH are about the relative change that one term of the hinge makes.
	// They trade how far the steps can go against the noise they leave.
	kickS = 0.03
	kickH = 5e-5
	// stepsPerExtent times the codebook's squared extent, in spacings, is the step
	// count at the start. A larger one means a smaller λ, and slower decay of the steps.
	stepsPerExtent = 1e6
)

// shortStepsPerCheck thins out the iterates tried on held-out samples, since these
// steps are short.
const shortStepsPerCheck = 16

// The frame's unit, in deviations of the noise, is at least minUnit, or on a very noisy
// link the start would be worse than zero. maxUnit keeps the frame clear of overflow.
const minUnit, maxUnit = 3, 1e50

// Online, a learner starts again from the least-squares fit whenever its samples have
// doubled, up to lastRestart of them: till then that fit improves faster than steps
// can. What Train has learned is worth keeping for longer. General goes on
// restarting, at least every longestRun samples: online no held-out choice stops its H
// from drifting to the rule's optimum, which decodes badly under coloured noise.
const (
	lastRestart   = 1024
	longestRun    = 2048
	onlineGrowth  = 2
	trainedGrowth = 4
)

// setDefaultProblem standardises the features and chooses each λ. It returns the
// number of features that are linear in the codeword.
func setDefaultProblem(c *pegasos.Config, codewords linalg.Matrix) (linear int) {
	plain := standardise(codewords)
	c.Codebook = standardise(c.Codebook)
	// In the frame H is about size, and K its square. The gradient of one near rival is
	// about radius for H and radius/size for K, over the number of rivals.
	size, rivals := 1/spacing(plain), float64(plain.Rows-1)
	steps := float64(startSteps(c.Codebook))
	c.Lambda = 1 / (kickS * 2 * startLead * float64(c.Batch) * steps)
	c.LambdaH = radius(plain) / (kickH * size * rivals * steps)
	c.LambdaK = c.LambdaH / (size * size)
	c.CheckEvery *= shortStepsPerCheck
	return plain.Cols
}

// startSteps takes the squared extent of a codebook to be its size, as for QAM.
func startSteps(features linalg.Matrix) uint64 {
	return uint64(stepsPerExtent * float64(features.Rows))
}

func (m *margin) restartDue() bool {
	return m.fit.samples() >= m.nextRestart && (!m.started() || m.nextRestart <= lastRestart || m.kind == General)
}

// scheduleRestart sets the next restart for when the samples have grown by a factor.
func (m *margin) scheduleRestart(samples, growth float64) {
	m.nextRestart = min(growth*samples, samples+longestRun)
}

// restart starts from the least-squares fit, if there is one.
func (m *margin) restart() bool {
	slope, offset, solved := m.fit.slope, m.fit.offset, m.fit.solve()
	if !solved {
		if m.fit.noiseCount < 2 || m.priorOffset == nil {
			return false
		}
		slope, offset = m.priorSlope, m.priorOffset
	}
	m.fit.covariance(m.square, solved)
	if m.kind == Nonlinear {
		variance := m.square.Trace() / float64(m.square.Rows)
		clear(m.square.Data)
		dense.AddDiagonal(m.square.Data, m.square.Rows, variance)
	}
	return m.enterFrame(slope, offset, m.square)
}

// enterFrame starts from an affine map and a covariance, which it overwrites.
func (m *margin) enterFrame(slope linalg.Matrix, offset []float64, covariance linalg.Matrix) bool {
	if !m.frame.whiten(offset, covariance) {
		return false
	}
	multiply(m.slope, m.frame.into, slope)
	clear(m.y)
	m.fit.fillMeans(m.means, m.slope, m.y)
	unit := max(spacing(m.means), minUnit)
	if !(unit < maxUnit) {
		m.learner.Reset()
		return false
	}
	m.frame.setUnit(unit)
	m.scheduleRestart(m.fit.samples(), onlineGrowth)
	linalg.Scale(m.slope.Data, 1/unit)
	clear(m.saved.S.Data)
	dense.AddDiagonal(m.saved.S.Data, m.saved.S.Rows, 2*startLead)
	return m.startAt(m.slope, startSteps(m.means))
}

// leaveFrame writes the decoder in the caller's units.
func (m *margin) leaveFrame(means, precision linalg.Matrix) {
	state := m.learner.State()
	multiply(m.slope, m.frame.back, state.H)
	copy(m.y, m.frame.centre)
	if m.kind != Additive {
		// The rule (19) fixes the size of H only through K, which the decoder drops.
		linalg.Scale(m.slope.Data, m.fit.gain(m.slope))
		m.fit.setOffset(m.y, m.slope)
	}
	m.fit.fillMeans(means, m.slope, m.y)

	// S has no scale of its own: give it that of the inverse covariance.
	m.square.SetIdentity()
	copy(m.square.Data, state.S.Data)
	linalg.Scale(m.square.Data, float64(m.square.Rows)/(m.square.Trace()*m.frame.noise))
	m.frame.leave(precision, m.square)
}

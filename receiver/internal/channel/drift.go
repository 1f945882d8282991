package channel

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// driftDeviations is the level of the test for drift, which gives a false alarm
// about once in 10⁵ looks.
const driftDeviations = 4.5

// Drift returns how far the latest residuals depend on what was sent. From 1 on, the means
// have moved.
func (c *Channel) Drift(metric []float64) float64 {
	b := c.basis
	if c.settle(); c.driftWeight < b.ChangeSamples() {
		return 0
	}
	energy := 0.0
	for k := range b.watched {
		energy += dense.Quadratic(metric, dense.Row(c.drift, k, c.dim)) / (c.driftWeight * max(c.variance.Value, 1))
	}
	// The means have noise of their own, and overlapping windows widen the spread.
	chance := dense.Chance(float64(b.watched*c.dim), driftDeviations*math.Sqrt(float64(b.Span)))
	return energy / (chance * (1 + c.driftWeight/max(c.Weight()-c.driftWeight, 1)))
}

// Drifted reports whether the means have moved, and if so forgets their past. It begins
// a new look.
func (c *Channel) Drifted(metric []float64) bool {
	drift := c.Drift(metric)
	if drift > 1 {
		c.Limit(c.driftWeight * (1 + 1/drift))
	}
	if c.driftWeight >= c.basis.ChangeSamples() {
		c.ForgetDrift()
	}
	return drift > 1
}

// ForgetDrift drops the residuals that Drifted would look at.
func (c *Channel) ForgetDrift() {
	clear(c.drift)
	c.driftWeight = 0
}

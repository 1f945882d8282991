package carrier

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/link"
)

// restless are the motions of a phase that no pilots hold. They reach further, as it may come from a
// host's own frequency loop that has not settled.
var restless = repertoire{
	{prior: 0.25}, {walk: 0.02, prior: 0.1}, {walk: 0.1, prior: 0.1}, {walk: 0.45, prior: 0.05},
	{bend: 0.002, prior: 0.1}, {bend: 0.007, prior: 0.1}, {bend: 0.02, prior: 0.1}, {bend: 0.05, prior: 0.1}, {bend: 0.12, prior: 0.1},
}

// Widen lets the loops follow any frequency, as a search with no pilots may find.
func (c *Carrier) Widen() { c.wide, c.phase.motions = true, &restless }

// reach returns how far from its centre the frequency is followed.
func (c *Carrier) reach() float64 {
	if c.wide {
		return math.Pi
	}
	return maxFrequency
}

// Centre returns the frequency that a host has given, or 0.
func (c *Carrier) Centre() float64 { return c.radio.centre }

// Seize is Start on a carrier that was found with no pilots. The variances are those of so many symbols ago.
func (c *Carrier) Seize(frame link.Frame, variance, frequency, frequencyVariance, lag float64) {
	c.radio.known = max(c.radio.known, 1)
	c.phase.setSlope(frequency, frequencyVariance)
	c.Start(frame, min(variance, unknown), Course{lag: lag})
}

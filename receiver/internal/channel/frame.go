package channel

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// Normalise scales all to bring the means to unit power, and returns the factor
// that it has taken out.
func (c *Channel) Normalise() (size float64) {
	if size = math.Sqrt(c.basis.Centre(c.vector, c.means)); !(size > 0 && size < math.MaxFloat64) {
		return 1
	}
	c.draft.next = 0
	for _, values := range [...][]float64{c.sums, c.cross, c.drift, c.coefficients, c.means} {
		linalg.Scale(values, 1/size)
	}
	return size
}

// Recentre makes the image of the zero point the origin, and returns where it was.
// The sums are left behind: the caller gathers them anew.
func (c *Channel) Recentre() (origin []float64) {
	clear(c.vector)
	for j, share := range c.basis.origin {
		linalg.AddScaled(c.vector, share, c.of(j))
	}
	c.Shift(-1, c.vector)
	return c.vector
}

// Shift adds a multiple of a vector to the mean of every point.
func (c *Channel) Shift(times float64, by []float64) {
	for j := range c.basis.M {
		linalg.AddScaled(c.of(j), times, by)
	}
	linalg.AddScaled(c.coefficients[:c.dim], times, by) // the first feature is the constant
}

// Turn turns the means, and all that they were fitted to, by an angle.
func (c *Channel) Turn(angle float64) {
	sin, cos := math.Sincos(angle)
	c.draft.next = 0
	for _, values := range [...][]float64{c.sums, c.cross, c.drift, c.coefficients, c.means} {
		dense.Rotate(values, values, complex(cos, sin))
	}
}

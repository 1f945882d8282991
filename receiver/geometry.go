package receiver

import (
	"fmt"
)

// geometry is how samples make up vectors.
type geometry struct{ dim, before, after int }

// width returns the reals in a vector with its window.
func (g geometry) width() int { return g.dim * (g.before + g.after + 1) }

func (g geometry) check() error {
	switch {
	case g.dim < 1:
		return fmt.Errorf("%w: a vector of %d reals", ErrSetting, g.dim)
	case g.before < 0 || g.after < 0:
		return fmt.Errorf("%w: the window %d,%d is negative", ErrSetting, g.before, g.after)
	case max(g.dim, g.before, g.after) > MaxVectorDim || g.width() > MaxVectorDim:
		return fmt.Errorf("%w of %d reals for a vector with its window: %d reals with the window %d,%d",
			ErrLimit, MaxVectorDim, g.dim, g.before, g.after)
	}
	return nil
}

// symbols returns how many symbols the samples hold.
func (g geometry) symbols(samples []float32) (int, error) {
	if len(samples)%g.dim != 0 {
		return 0, ErrPartialVector
	}
	return max(len(samples)/g.dim-g.before-g.after, 0), nil
}

func (c *Config) geometry() geometry { return geometry{c.Dim, c.Before, c.After} }

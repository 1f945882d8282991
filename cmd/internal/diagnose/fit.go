package diagnose

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
)

const (
	// noiseFactor is how many times the learned noise's energy the samples' median
	// residual may be, before the noise no longer explains it.
	noiseFactor = 4
	// spacingShare is the residual, as a share of the distance between neighbouring
	// means, below which samples decode well however small the learned noise was.
	// Samples that fall anywhere among planar means have a median of about 0.4.
	spacingShare = 0.25
)

// wrongShape says that samples of about the right size do not gather round a model's
// means, or returns "". The arguments are those of wrongLevel, and scale·precision is
// about the inverse of the noise's covariance. On a link so noisy that its own
// samples fill the space between the means, it finds nothing.
func wrongShape(samples []float32, stride int, means, precision []float64, scale float64) string {
	dim := order(precision)
	if len(samples) < (levelSymbols-1)*stride+dim {
		return ""
	}
	space := newSpace(means, precision)
	var residuals, spacings []float64
	y := make([]float64, dim)
	for i := range levelSymbols {
		for k, x := range samples[i*stride:][:dim] {
			y[k] = float64(x)
		}
		if j, energy := space.nearest(y, -1); j >= 0 {
			_, spacing := space.nearest(means[j*dim:][:dim], j)
			residuals, spacings = append(residuals, energy), append(spacings, spacing)
		}
	}
	if len(residuals) == 0 {
		return ""
	}
	residual := quantile(residuals, median)
	if scale*residual > noiseFactor*float64(dim) && residual > spacingShare*spacingShare*quantile(spacings, median) {
		return "the first samples do not gather round the points that the model learned"
	}
	return ""
}

// A space measures distances to the means, at a cost of one row for each.
type space struct {
	means, precision []float64
	dim              int
	mapped           []float64 // precision·mean, for each mean
}

func newSpace(means, precision []float64) space {
	s := space{means: means, precision: precision, dim: order(precision), mapped: make([]float64, 0, len(means))}
	for mean := range slices.Chunk(means, s.dim) {
		s.mapped = s.appendMapped(s.mapped, mean)
	}
	return s
}

func (s space) appendMapped(dst, y []float64) []float64 {
	for row := range slices.Chunk(s.precision, s.dim) {
		dst = append(dst, linalg.Dot(row, y))
	}
	return dst
}

// nearest returns the mean nearest to y, but for the one at except, and its squared
// distance. It returns −1 if y is not finite.
func (s space) nearest(y []float64, except int) (nearest int, least float64) {
	mapped := s.appendMapped(nil, y)
	nearest, least = -1, math.Inf(1)
	for j := range len(s.means) / s.dim {
		var energy float64
		for k, x := range y {
			energy += (x - s.means[j*s.dim+k]) * (mapped[k] - s.mapped[j*s.dim+k])
		}
		if energy = math.Abs(energy); j != except && energy < least {
			nearest, least = j, energy
		}
	}
	return nearest, least
}

// order returns the number of rows of a square matrix.
func order(square []float64) int { return int(math.Round(math.Sqrt(float64(len(square))))) }

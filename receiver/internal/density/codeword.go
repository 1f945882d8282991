package density

import (
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// A codeword's variances stay within this factor of the average one.
const widestRatio = 100

// DependsOnCodeword reports whether a link can have the Codeword form.
func DependsOnCodeword(g *link.Geometry) bool { return g.Dim == 1 || g.Dim == 2 && g.IQ }

// An Axis is a principal direction of one codeword's noise. Its variance is the Terms
// weighted by the features, within bounds.
type Axis struct {
	Direction [2]float64
	Features  [3]float64
	Variance  float64
}

// Axes returns those of the Codeword form at a mean, one for each real: in the plane, along
// the mean and across it.
func (d *Density) Axes(mean []float64) (axes [2]Axis) {
	x, average := mean[0]-d.centre[0], d.Covariances[0]
	if axes[0] = (Axis{Direction: [2]float64{1}, Features: [3]float64{1, x, x * x}}); len(mean) == 2 {
		y := mean[1] - d.centre[1]
		along, power := dense.Direction(x, y)
		axes[0] = Axis{Direction: along, Features: [3]float64{1, power, 0}}
		axes[1] = Axis{Direction: [2]float64{-along[1], along[0]}, Features: [3]float64{1, 0, power}}
		average = (average + d.Covariances[3]) / 2
	}
	for i := range mean {
		a, t := &axes[i], &d.Terms
		a.Variance = dense.Clamp(t[0]+t[1]*a.Features[1]+t[2]*a.Features[2], average/widestRatio, average*widestRatio)
	}
	return axes
}

// Along returns a residual's part on the axis.
func (a *Axis) Along(residual []float64) float64 {
	if len(residual) == 1 {
		return residual[0]
	}
	return a.Direction[0]*residual[0] + a.Direction[1]*residual[1]
}

// OwnPrecisions sets dst to the first component's precision at each of the means.
func (d *Density) OwnPrecisions(dst, means []float64) {
	dim := d.g.Dim
	clear(dst)
	for j := range d.g.M {
		axes, own := d.Axes(dense.Row(means, j, dim)), dense.Row(dst, j, dim*dim)
		for _, axis := range axes[:dim] {
			for i := range own {
				own[i] += axis.Direction[i/dim] * axis.Direction[i%dim] / axis.Variance
			}
		}
	}
}

// TermFactors returns those by which a gain multiplies the Terms.
func (d *Density) TermFactors(gain complex128) [3]float64 {
	if d.g.Dim == 1 {
		return [3]float64{dense.Power(gain), real(gain), 1}
	}
	return [3]float64{dense.Power(gain), 1, 1}
}

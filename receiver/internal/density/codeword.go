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

func (d *Density) locate(means []float64) {
	d.g.Centre(d.centre, means)
	d.first, _ = dense.Direction(d.fromCentre(means))
}

func (d *Density) fromCentre(mean []float64) (x, y float64) {
	if len(d.centre) == 2 {
		y = mean[1] - d.centre[1]
	}
	return mean[0] - d.centre[0], y
}

// Axes returns those of the Codeword form at a mean, one for each real: along the mean, and
// across it.
func (d *Density) Axes(mean []float64) (axes [2]Axis) {
	x, y := d.fromCentre(mean)
	along, power := dense.Direction(x, y)
	features, average := [3]float64{1, x*d.first[0] + y*d.first[1], power}, (d.Covariances[0]+d.Covariances[len(mean)*len(mean)-1])/2
	for i := range mean {
		t := &d.Terms[i]
		axes[i] = Axis{along, features, dense.Clamp(t[0]+t[1]*features[1]+t[2]*power, average/widestRatio, average*widestRatio)}
		along = [2]float64{-along[1], along[0]}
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

// TermFactors returns those by which a gain of the given size multiplies each axis's Terms.
func TermFactors(size float64) [3]float64 { return [3]float64{size * size, size, 1} }

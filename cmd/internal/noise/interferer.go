package noise

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const (
	// A circle takes circlePoints or more, whose radii vary by under radiusSpread of their
	// mean. Those of 16-QAM vary by 0.34.
	circlePoints, radiusSpread = 8, 0.2
	// Equal arcs of a circle lie √12 of their own deviations apart, and the points of a signal further.
	arcGap = 4
	// Two Gaussians that are closer than blurredGap deviations have a single peak.
	blurredGap = 2
	// Offsets within this many deviations of their centre leave the noise all but Gaussian.
	faintOffset = 0.6
	// A signal's points are about equally likely: their shares are within this ratio.
	evenShares = 3
)

func offsetsOf(components []Component) cloud {
	var offsets [][]float64
	var shares []float64
	for _, c := range components {
		offsets, shares = append(offsets, difference(c.Offset, components[0].Offset)), append(shares, c.Share)
	}
	return newCloud(offsets, shares)
}

// standOut reports whether the offsets show above the noise.
func standOut(components []Component, offsets cloud) bool {
	var deviations float64
	for k, c := range components {
		deviations += offsets.weights[k] * c.mahalanobis(offsets.points[k])
	}
	return deviations > faintOffset
}

// interferer explains components that lie apart.
func interferer(components []Component, offsets cloud, signal float64) Finding {
	f, power := Finding{Kind: "signal", Count: len(components)}, offsets.power()
	switch {
	case onCircle(offsets) && meanGap(components, offsets, Component.alongChord) < arcGap:
		f = Finding{Kind: "carrier", Text: "a carrier of constant envelope"}
		power += smear(components, offsets)
	case meanGap(components, offsets, Component.mahalanobis) < blurredGap:
		f.Count, f.Text = 0, "a second signal too blurred to count its points"
	case floats.Max(offsets.weights) > evenShares*floats.Min(offsets.weights):
		f.Kind, f.Text = "clusters", fmt.Sprintf("interference in %d clusters", f.Count)
	default:
		f.Text = fmt.Sprintf("a second signal with %d points", f.Count)
	}
	f.PowerDB = new(decibels(power / signal))
	f.Text += ", at " + signed(*f.PowerDB)
	return f
}

// meanGap returns the deviations from a component to its nearest, on average.
func meanGap(components []Component, offsets cloud, deviations func(Component, []float64) float64) (gap float64) {
	for k, c := range components {
		least := math.Inf(1)
		for other, point := range offsets.points {
			if other != k {
				least = min(least, deviations(c, difference(point, offsets.points[k])))
			}
		}
		gap += offsets.weights[k] * least
	}
	return gap
}

func (c Component) mahalanobis(step []float64) float64 {
	return math.Sqrt(quadratic(mat.NewDense(len(step), len(step), c.Precision), step))
}

// alongChord measures a step by the spread in its own direction. On a thin circle the
// Mahalanobis distance would count the curvature as a gap.
func (c Component) alongChord(step []float64) float64 {
	if energy(step) == 0 {
		return 0
	}
	return math.Sqrt(energy(step) / varianceAlong(c.covariance, step))
}

func onCircle(offsets cloud) bool {
	radii := offsets.energies()
	for k, square := range radii {
		radii[k] = math.Sqrt(square)
	}
	mean, deviation := stat.PopMeanStdDev(radii, offsets.weights)
	return len(radii) >= circlePoints && deviation < radiusSpread*mean
}

// smear returns the part of a carrier's power that lies within the components: what they have
// beyond noise that is everywhere as it is across the circle.
func smear(components []Component, offsets cloud) (power float64) {
	for k, c := range components {
		if radius := offsets.points[k]; energy(radius) > 0 {
			power += offsets.weights[k] * (c.power() - float64(len(radius))*varianceAlong(c.covariance, radius))
		}
	}
	return max(0, power)
}

// Package spline smooths noisy complex values along a line, as a channel's gain along frequency.
// Their second derivative is taken to be white noise, so the best estimate is a cubic spline. A
// Kalman filter and a backward pass find it in linear time, with its variance.
package spline

import "github.com/marginrx/marginrx/receiver/internal/dense"

// A Knot is one place on the line. Smooth uses its Weight and Sum up.
type Knot struct {
	Gap    float64    // from the one before
	Weight float64    // 1 over the variance of what was measured here, or 0
	Sum    complex128 // Weight times that
	p01    float64
}

// A Prior holds variances.
type Prior struct {
	Value, Slope float64 // at the first knot
	Roughness    float64 // what a unit of distance adds to the slope's
}

// Smooth sets the mean and the variance at each knot. It returns the roughness that the result
// has, and that which the prior would make it have. The evidence peaks where they are equal.
func Smooth(mean []complex128, variance []float64, knots []Knot, prior Prior) (found, expected float64) {
	mean, variance = mean[:len(knots)], variance[:len(knots)]
	filter(mean, variance, knots, prior)

	// r is the gradient of the later measurements' log-likelihood by value and slope, and n its variance.
	var r0, r1 complex128
	var n00, n01, n11 float64
	for i := len(knots) - 1; i >= 0; i-- {
		k, p00 := &knots[i], variance[i]
		keep, pull := 1-p00*k.Weight, k.p01*k.Weight
		r0 = k.Sum + dense.Times(r0, keep) - dense.Times(r1, pull)
		n00, n01 = k.Weight+keep*(keep*n00-2*pull*n01)+pull*pull*n11, keep*n01-pull*n11
		mean[i] += dense.Times(r0, p00) + dense.Times(r1, k.p01)
		variance[i] = p00 - p00*(p00*n00+2*k.p01*n01) - k.p01*k.p01*n11
		if !(variance[i] > 0) {
			variance[i] = 0
		}

		d := k.Gap
		found += d * (d*(d*(1.0/3)*dense.Along(r0, r0)+dense.Along(r0, r1)) + dense.Along(r1, r1))
		expected += d * (d*(d*(1.0/3)*n00+n01) + n11)
		r1 += dense.Times(r0, d)
		n01, n11 = n01+d*n00, n11+d*(2*n01+d*n00)
	}
	return prior.Roughness * found, prior.Roughness * expected
}

// filter leaves each knot's prediction in mean and variance, and its innovation, over the
// variance of that, in Sum.
func filter(mean []complex128, variance []float64, knots []Knot, prior Prior) {
	var value, slope complex128
	p00, p01, p11 := prior.Value, 0.0, prior.Slope
	for i := range knots {
		k := &knots[i]
		d, added := k.Gap, prior.Roughness*k.Gap
		value += dense.Times(slope, d)
		p00, p01, p11 = p00+d*(2*p01+d*(p11+added*(1.0/3))), p01+d*(p11+added/2), p11+added
		mean[i], variance[i], k.p01 = value, p00, p01

		keep := 1 / (1 + k.Weight*p00)
		k.Sum, k.Weight = dense.Times(k.Sum-dense.Times(value, k.Weight), keep), k.Weight*keep
		value, slope = value+dense.Times(k.Sum, p00), slope+dense.Times(k.Sum, p01)
		p00, p01, p11 = p00*keep, p01*keep, p11-p01*p01*k.Weight
	}
}

package spline

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// covariance is the prior's, between the values at two distances from the first knot.
func covariance(p Prior, a, b float64) float64 {
	near, far := min(a, b), max(a, b)
	return p.Value + p.Slope*a*b + p.Roughness*near*near*(far/2-near/6)
}

// solveDense solves the same problem as a Gaussian process, and returns the log-evidence too.
func solveDense(knots []Knot, p Prior) (mean []complex128, variance []float64, evidence float64) {
	n, places := len(knots), make([]float64, len(knots))
	for i := 1; i < n; i++ {
		places[i] = places[i-1] + knots[i].Gap
	}
	prior, all, values := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil), mat.NewDense(n, 2, nil)
	for i, k := range knots {
		for j := range n {
			prior.Set(i, j, covariance(p, places[i], places[j]))
			all.Set(i, j, prior.At(i, j))
		}
		weight := k.Weight + 1e-12
		all.Set(i, i, all.At(i, i)+1/weight)
		values.SetRow(i, []float64{real(k.Sum) / weight, imag(k.Sum) / weight})
	}
	var inverse, pull, fit, smoother, explained mat.Dense
	_ = inverse.Inverse(all) // it warns of the knots with no weight
	pull.Mul(&inverse, values)
	fit.Mul(prior, &pull)
	smoother.Mul(prior, &inverse)
	explained.Mul(&smoother, prior)
	evidence, _ = mat.LogDet(&inverse)
	for i := range n {
		mean, variance = append(mean, complex(fit.At(i, 0), fit.At(i, 1))), append(variance, prior.At(i, i)-explained.At(i, i))
		evidence -= mat.Dot(pull.RowView(i), values.RowView(i))
	}
	return mean, variance, evidence
}

func TestItIsTheGaussianProcess(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 30} {
		knots, p := make([]Knot, n), Prior{Value: 4, Slope: 0.1, Roughness: 0.003}
		for i := range knots {
			weight := float64((i+1)%3) * 20 * rng.Float64()
			knots[i] = Knot{Gap: float64(min(i, 1+rng.IntN(3))), Weight: weight, Sum: cmplx.Rect(weight, float64(i)/4+rng.NormFloat64()/3)}
		}
		want, wantVariance, evidence := solveDense(knots, p)
		const step = 1e-4
		_, _, rougher := solveDense(knots, Prior{p.Value, p.Slope, p.Roughness * math.Exp(step)})

		mean, variance := make([]complex128, n), make([]float64, n)
		found, expected := Smooth(mean, variance, knots, p)
		for i := range mean {
			if cmplx.Abs(mean[i]-want[i]) > 1e-6 || math.Abs(variance[i]-wantVariance[i]) > 1e-6 {
				t.Errorf("knot %d of %d: %v ± %v, want %v ± %v", i, n, mean[i], variance[i], want[i], wantVariance[i])
			}
		}
		if slope := (rougher - evidence) / step; math.Abs(found-expected-slope) > 0.01 {
			t.Errorf("%d knots: found %v and expected %v, but the evidence has the slope %v", n, found, expected, slope)
		}
	}
}

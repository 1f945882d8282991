package noise

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const heavyRatio = 1.8 // of the plain covariance to the robust one; Gaussian noise gives 1.2

// HeavyTails reports whether outliers hold much of the noise's energy. It uses the
// metric, in which a strong jammer does not hide them.
func (n *Noise) HeavyTails() bool {
	n.plain.covariance(n.matrix)
	return n.plain.weight > 0 && linalg.Dot(n.matrix, n.Metric()) > heavyRatio*float64(n.g.Dim)
}

// Tilt returns the Fisher information about the phase in one residual, if
// non-circular noise turns with the carrier.
func (n *Noise) Tilt() float64 {
	if !n.g.IQ {
		return 0
	}
	n.robust.covariance(n.matrix)
	whole := linalg.Dot(n.matrix, n.Metric())
	dense.Circularise(n.matrix, n.g.Dim)
	return max(2*(linalg.Dot(n.matrix, n.Metric())-whole), 0)
}

// Excess returns how much more of the robust covariance the chosen precision lets through
// to a decision than the metric does, less 1.
func (n *Noise) Excess() float64 {
	const probes = 7
	n.robust.covariance(n.matrix)
	passed := func(precision []float64) float64 {
		var noise, signal float64
		for probe := range probes {
			signal += dense.Apply(n.vector, precision, dense.Row(n.means, probe*n.g.M/probes, n.g.Dim))
			noise += dense.Quadratic(n.matrix, n.vector)
		}
		return noise / (signal * signal)
	}
	return dense.Clamp(passed(n.cells[n.chosen].precision)/passed(n.Metric())-1, 0, 1/dense.Tiny)
}

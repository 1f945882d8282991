package noise

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// Phase noise is named once it adds this share to the noise along the means.
	phaseShare = 0.3
	// Noise depends on the level once its variances span this ratio. A few hundred pilots
	// give less by chance.
	levelRatio = 2
	// Energies that vary by under this share of their mean are a constant envelope's.
	energySpread = 0.1
)

// bySymbol explains a precision for each symbol, on a line or in the plane.
func bySymbol(precisions []float64, signal cloud, codewords []float64) (findings []Finding) {
	dim := len(signal.points[0])
	var along, across []float64 // the variances, by the direction of each mean
	for j, mean := range signal.points {
		c := Component{covariance: invert(precisions[j*dim*dim:][:dim*dim], dim)}
		radial := c.power() / float64(dim)
		if energy(mean) > 0 {
			radial = varianceAlong(c.covariance, mean)
		}
		along, across = append(along, radial), append(across, c.power()-radial)
	}
	if variance := phaseVariance(along, across, signal); dim == 2 && variance*signal.power() > phaseShare*stat.Mean(along, signal.weights) {
		degrees := math.Sqrt(variance) * 180 / math.Pi
		findings = append(findings, Finding{Kind: "phase-noise", Degrees: degrees, Text: fmt.Sprintf("phase noise of about %.1f°", degrees)})
	}
	if ratio := floats.Max(along) / floats.Min(along); ratio >= levelRatio {
		f := Finding{Kind: "level", RiseDB: decibels(ratio)}
		verb := "grows"
		if !growsWithLevel(along, signal, codewords) {
			verb, f.RiseDB = "falls", -f.RiseDB
		}
		f.Text = fmt.Sprintf("noise that %s with the level, by %.0f dB", verb, math.Abs(f.RiseDB))
		findings = append(findings, f)
	}
	if len(findings) == 0 {
		findings = append(findings, Finding{Kind: "symbol", Text: "noise that depends on the symbol"})
	}
	return findings
}

// phaseVariance returns σ² of a phase error, which adds σ²·|μ|² across a mean μ. With a constant
// envelope there is no slope to see, and the other noise is taken to be white.
func phaseVariance(along, across []float64, signal cloud) float64 {
	energies := signal.energies()
	power, spread := stat.PopMeanVariance(energies, signal.weights)
	if spread < energySpread*energySpread*power*power {
		return (stat.Mean(across, signal.weights) - stat.Mean(along, signal.weights)) / power
	}
	_, slope := stat.LinearRegression(energies, across, nil, false)
	return slope
}

// growsWithLevel takes the level as a symbol's energy or, as for an intensity, as its codeword's
// first real: whichever the variances follow more closely.
func growsWithLevel(variances []float64, signal cloud, codewords []float64) bool {
	var intensities []float64
	for codeword := range slices.Chunk(codewords, len(codewords)/len(variances)) {
		intensities = append(intensities, codeword[0])
	}
	byEnergy, byIntensity := stat.Correlation(signal.energies(), variances, nil), stat.Correlation(intensities, variances, nil)
	// Two levels have one energy, but for rounding, which would correlate perfectly.
	if len(variances) == 2 || math.IsNaN(byEnergy) || math.Abs(byIntensity) > math.Abs(byEnergy) {
		return byIntensity > 0
	}
	return byEnergy > 0
}

package slicer

import (
	"math"
	"math/rand/v2"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// There are two grades an octave, from finestLevel of the least squared distance between
	// codewords, where decisions are as good as pilots, up to a level of coarsestLevel.
	gradeCount, gradeShift     = 48, 22
	finestLevel, coarsestLevel = 1.0 / 32, 16

	// Each is measured on gradeRuns runs of cells. Less than leastWeight is lost in that.
	gradeRuns, gradeRun, leastWeight = 32, 128, 0.02
)

// A Grade says what decisions are worth at one level. Decisions agree with the gain and the level
// that made them, and so show only part of their errors. Scaled by a Grade they show all, at a
// lower weight: that is Fisher scoring, with slopes that were measured on simulated cells.
type Grade struct {
	Weight           float64 // of a cell of unit energy, for its gain, where a pilot's is 1
	amplitude, phase float64 // Weight over the slopes of the score's parts
	bias             float64 // of the former

	NoiseWeight float64
	noise       float64 // NoiseWeight over the slope of the residual's energy
	usual       float64 // that energy, over the level
}

var pilotGrade = Grade{Weight: 1, amplitude: 1, phase: 1, NoiseWeight: 1, noise: 1, usual: 1}

// Grade returns the one for a level.
func (s *Slicer) Grade(level float32) *Grade {
	return &s.grades[min(max(int(math.Float32bits(level)>>gradeShift)-s.finest, 0), gradeCount-1)]
}

// Gain turns a score into Weight times the gain's relative error.
func (g *Grade) Gain(score complex128) complex128 {
	return complex(g.amplitude*(real(score)-g.bias), g.phase*imag(score))
}

// Noise turns a residual's energy over the level into NoiseWeight times the true level over it.
func (g *Grade) Noise(ratio float64) float64 { return g.NoiseWeight + g.noise*(ratio-g.usual) }

func (s *Slicer) grade(spacing float64) {
	s.finest, s.grades[0] = int(math.Float32bits(float32(finestLevel*spacing))>>gradeShift), pilotGrade
	for i := 1; i < gradeCount-1; i++ {
		if level := math.Float32frombits(uint32(s.finest+i)<<gradeShift | 1<<(gradeShift-1)); level < coarsestLevel {
			s.grades[i] = s.measure(level)
		}
	}
}

// A moment sums a statistic, its square, and its product with the likelihood's true derivative by a
// parameter. The last is the statistic's slope by that parameter.
type moment struct{ sum, square, slope, truth float64 }

func (m *moment) add(value, derivative float64) {
	const n = gradeRuns * gradeRun
	m.sum, m.square = m.sum+value/n, m.square+value*value/n
	m.slope, m.truth = m.slope+value*derivative/n, m.truth+derivative*derivative/n
}

// worth returns the statistic's slope and information, over those of a pilot.
func (m *moment) worth(centre float64) (slope, weight float64) {
	covariance := m.slope - m.sum*centre
	return covariance / m.truth, dense.Clamp(covariance*covariance/(m.truth*(m.square-m.sum*m.sum)), 0, 1)
}

func (s *Slicer) measure(level float32) (g Grade) {
	var z [gradeRun]complex64
	var noise [gradeRun]complex128
	var cells [gradeRun]Cell
	var soft [gradeRun * 16]float32
	var amplitude, phase, energy moment
	var ideal complex128 // the sums of what pilots would show, which take out most of the chance
	var idealEnergy float64
	rng, v := rand.New(rand.NewPCG(1, 2)), float64(level) //nolint:gosec // a fixed simulation
	for run := range gradeRuns {
		sent := func(i int) complex128 { return complex128(s.points[(run*gradeRun+i)%len(s.points)]) }
		for i := range z {
			noise[i] = dense.Times(complex(rng.NormFloat64(), rng.NormFloat64()), math.Sqrt(v/2))
			z[i], cells[i].Level = complex64(sent(i)+noise[i]), level
		}
		s.Slice(cells[:], soft[:], z[:])
		for i := range z {
			score, residual := cells[i].Score(complex128(z[i]))
			truth, ratio := noise[i]*complex(real(sent(i)), -imag(sent(i))), dense.Power(noise[i])/v
			amplitude.add(real(score), real(truth))
			phase.add(imag(score), imag(truth))
			energy.add(residual/v, ratio-1)
			ideal, idealEnergy = ideal+truth/(gradeRuns*gradeRun), idealEnergy+(ratio-1)/(gradeRuns*gradeRun)
		}
	}
	amplitudeSlope, amplitudeWeight := amplitude.worth(real(ideal))
	phaseSlope, phaseWeight := phase.worth(imag(ideal))
	if weight := min(amplitudeWeight, phaseWeight); weight > leastWeight && amplitudeSlope > 0 && phaseSlope > 0 {
		g = Grade{Weight: weight, amplitude: weight / amplitudeSlope, phase: weight / phaseSlope, bias: amplitude.sum - amplitudeSlope*real(ideal)}
	}
	if slope, weight := energy.worth(idealEnergy); weight > leastWeight && slope > 0 {
		g.NoiseWeight, g.noise, g.usual = weight, weight/slope, energy.sum-slope*idealEnergy
	}
	return g
}

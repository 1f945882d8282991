package slicer

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

func newSlicer(points []float64) *Slicer {
	s := new(Slicer)
	new(store.Store).Build(func(st *store.Store) { s.Layout(st, points) })
	return s
}

// natural is 8-PSK whose labels count round the circle, and so are no Gray code.
func natural() (points []float64) {
	for j := range 8 {
		sin, cos := math.Sincos(float64(j) * math.Pi / 4)
		points = append(points, cos, sin)
	}
	return points
}

// slice decides n cells that arrive at a gain, in noise of the given variance, as if it were level.
func (s *Slicer) slice(n int, gain complex128, variance, level float64) ([]Cell, []complex64) {
	rng, z, cells := rand.New(rand.NewPCG(3, 4)), make([]complex64, n), make([]Cell, n)
	for i := range z {
		noise := dense.Times(complex(rng.NormFloat64(), rng.NormFloat64()), math.Sqrt(variance/2))
		z[i], cells[i].Level = complex64(gain*complex128(s.points[i%len(s.points)])+noise), float32(level)
	}
	s.Slice(cells, make([]float32, n*s.Bits), z)
	return cells, z
}

func TestSoftDecisionsAreNearThePosterior(t *testing.T) {
	for level, points := range map[float64][]float64{0.5: fixture.QAM(4), 0.02: fixture.QAM(64), 0.1: natural()} {
		s := newSlicer(points)
		cells, z := s.slice(1000, 1, level, level)
		miss := 0.0
		for i, cell := range cells {
			var mean complex128
			total, likeliest := 0.0, 0.0
			for _, point := range s.points {
				chance := math.Exp(-dense.Power(complex128(z[i]-point)) / level)
				mean, total, likeliest = mean+dense.Times(complex128(point), chance), total+chance, max(likeliest, chance)
			}
			if own := math.Exp(-dense.Power(complex128(z[i]-s.points[cell.Symbol])) / level); own < 0.999*likeliest {
				t.Fatalf("%d points: %v is not decided as the nearest", len(s.points), z[i])
			}
			miss += dense.Power(complex128(cell.Mean)-dense.Times(mean, 1/total)) / (1000 * level)
		}
		if gray := len(s.points) != 8; miss > 0.1 || gray && miss > 0.003 {
			t.Errorf("%d points: the means are off by %.2g of the noise", len(s.points), miss)
		}
	}
}

// Plain decisions show only a part of these errors: 64-QAM errs on a fifth of the cells here.
func TestGradesShowTheWholeError(t *testing.T) {
	if testing.Short() {
		t.Skip("needs many cells")
	}
	const gain, louder, level = 1.02 + 0.02i, 1.15, 0.0195
	s := newSlicer(fixture.QAM(64))
	grade := s.Grade(level)
	var miss complex128
	var weight, noise, count float64
	cells, z := s.slice(100000, gain, level, level)
	for i := range cells {
		score, _ := cells[i].Score(complex128(z[i]))
		miss, weight = miss+grade.Gain(score), weight+grade.Weight
	}
	cells, z = s.slice(100000, 1, louder*level, level)
	for i := range cells {
		_, energy := cells[i].Score(complex128(z[i]))
		noise, count = noise+grade.Noise(energy/level), count+grade.NoiseWeight
	}
	if cmplx.Abs(1+dense.Times(miss, 1/weight)-gain) > 0.005 || math.Abs(noise/count-louder) > 0.06 || grade.Weight > 0.5 {
		t.Errorf("the gain shows as %.3f and the noise as %.3f, with %+v", 1+dense.Times(miss, 1/weight), noise/count, grade)
	}
}

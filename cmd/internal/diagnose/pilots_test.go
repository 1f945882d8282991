package diagnose

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A framed link is QPSK whose pilots repeat in every frame.
type framed struct {
	length    int
	positions []int
	pilots    func(rng *rand.Rand, i int) uint16
}

func (f framed) evidence(rng *rand.Rand, snr float64, taps ...complex128) Evidence {
	point := func(symbol uint16) complex128 {
		return complex(float64(symbol&2)-1, float64(symbol&1)*2-1) / math.Sqrt2
	}
	e := Evidence{Dim: 2, CodeDim: 2, Codewords: 4, ShiftAdvice: func(shift int) string { return fmt.Sprint("shift ", shift) }}
	var pilots []uint16
	for i := range f.positions {
		pilots = append(pilots, f.pilots(rng, i))
	}
	var sent []complex128
	for at := 0; len(e.Positions) < Pilots || at < e.Positions[Pilots-1]+MaxShift; at++ {
		sent = append(sent, point(uint16(rng.IntN(4))))
		if i, ok := slices.BinarySearch(f.positions, at%f.length); ok {
			sent[at] = point(pilots[i])
			e.Positions, e.Symbols = append(e.Positions, at), append(e.Symbols, pilots[i])
			e.Points = append(e.Points, float32(real(sent[at])), float32(imag(sent[at])))
		}
		y := complex(rng.NormFloat64(), rng.NormFloat64()) * complex(math.Pow(10, -snr/20)/math.Sqrt2, 0)
		for k, tap := range taps[:min(len(taps), at+1)] {
			y += tap * sent[at-k]
		}
		e.Samples = append(e.Samples, float32(real(y)), float32(imag(y)))
	}
	return e
}

func count(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestPilotsThatRepeatOrAreAlike(t *testing.T) {
	random := func(rng *rand.Rand, _ int) uint16 { return uint16(rng.IntN(4)) }
	// DVB-S2 has a header of π/2-BPSK, and then blocks of 36 equal pilots. These are nearer together.
	dvb := framed{length: 1200, positions: count(90), pilots: func(rng *rand.Rand, i int) uint16 {
		if i >= 90 {
			return 3
		}
		return uint16(i%2 ^ 3*rng.IntN(2))
	}}
	for i := range 5 * 36 {
		dvb.positions = append(dvb.positions, 250+i/36*180+i%36)
	}
	for name, link := range map[string]framed{
		"DVB-S2":      dvb,
		"32 pilots":   {200, count(32), random},
		"two symbols": {200, count(64), func(rng *rand.Rand, _ int) uint16 { return uint16(rng.IntN(2)) }},
	} {
		rng, missed := rand.New(rand.NewPCG(1, 2)), 0
		for range 4 {
			if finding := Examine(link.evidence(rng, 6, 1)); finding != (Finding{}) {
				t.Errorf("%s, on white noise: %+v", name, finding)
			}
		}
		if name == "two symbols" {
			continue
		}
		for range 3 {
			if finding := Examine(link.evidence(rng, 6, 0, 1)); !strings.HasSuffix(finding.Cause, "shift 1") {
				t.Errorf("%s, late: %+v", name, finding)
			}
			if finding := Examine(link.evidence(rng, 20, 0.7, 0.6i, 0.4)); !finding.Echoes {
				t.Errorf("%s, with echoes: %+v", name, finding)
			}
			other := link.evidence(rng, 10, 1)
			if other.Samples = link.evidence(rng, 10, 1).Samples; Examine(other) != (Finding{Unrelated: true}) {
				missed++
			}
		}
		if missed > 1 {
			t.Errorf("%s: other pilots were not called unrelated %d times of 3", name, missed)
		}
	}
}

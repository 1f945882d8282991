package blind

import (
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// toneMemory is the symbols over which each is compared with the last.
	toneMemory = 64
	// A tone is heard from this correlation between them. Two codewords need more, as their
	// data may hold long runs: HDLC's flags have 0.5.
	toneCorrelation, runCorrelation = 0.35, 0.7
	// toneCaution raises that on few symbols, by what chance gives them.
	toneCaution = 5
	// A lock outlasts a tone of so many symbols, which may be idle data.
	longestIdle = 1024
	// Each symbol of data makes up for so many of a tone.
	toneRecovery = 32
)

// A tone notices a bare carrier or a stuck input, which lies on a codeword as well as any signal.
type tone struct {
	last, sum, mean complex128 // a sample, and the products of each with the one before: in this tick, and on average
	count, weight   float64    // of those two
	run             float64    // the symbols for which it has been heard
}

func (s *shape) twoSided() bool { return len(s.points) == 2 }

// add takes a sample in the codebook's frame.
func (t *tone) add(s *shape, y complex128) {
	if !(dense.Power(y) < loudEnergy*s.peak) {
		return
	}
	y -= s.mean
	t.sum, t.last, t.count = t.sum+y*cmplx.Conj(t.last), y, t.count+1
}

func (t *tone) review(s *shape) {
	if !(t.count > 0) {
		return
	}
	t.weight = dense.Clamp(t.weight+t.count, t.count, max(toneMemory, t.count))
	t.mean += dense.Times(t.sum-dense.Times(t.mean, t.count), 1/t.weight)
	limit := toneCorrelation
	if s.twoSided() {
		limit = runCorrelation
	}
	if limit *= 1 - dense.Power(s.mean); dense.Power(t.mean) > limit*limit+toneCaution/t.weight {
		t.run = min(max(t.run, toneRecovery*tick)+t.count, longestIdle)
	} else {
		t.run = max(t.run-toneRecovery*t.count, 0)
	}
	t.sum, t.count = 0, 0
}

func (t *tone) heard() bool   { return t.run > 0 }
func (t *tone) lasting() bool { return t.run >= longestIdle }

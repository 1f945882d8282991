package noise

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	judgeErrors     = 12   // Γ shrinks until the better start errs this often
	judgeOutliers   = 3    // unless it errs this often as it is: then the tails matter, which Γ would hide
	judgeSoftness   = 0.12 // half the width of an error's edge: lower variance against bias
	judgeDeviations = 1.0  // by which a candidate must beat a simpler one
	judgeBias       = 0.04 // of a count: a residual is tried with both signs at once, on a few cells

	// Gauges are counted in bins, eight an octave, from 1 down.
	gaugeBins    = 48
	gaugeBinBits = 3
)

// judge keeps the candidates' smoothed error counts on residuals that they have
// not learned from. At high SNR errors are too rare to count, so it draws the
// boundaries in by a factor Γ.
type judge struct {
	errors [candidates]float64
	// The sum of squared differences between two candidates' errors.
	variance [candidates * candidates]float64
	gauges   [starts * gaugeBins]float64
	count    float64
	inverse  float64 // 1/Γ
}

func (j *judge) layout(st *store.Store) {
	st.Part("judge")
	store.Struct(st, "errors", &j.errors)
	store.Struct(st, "variance", &j.variance)
	store.Struct(st, "gauges", &j.gauges)
	st.Float("count", &j.count)
	st.Float("inverse gamma", &j.inverse)
}

// gaugeBin returns 0 for a gauge of 1 or more, and higher bins for lower ones.
func gaugeBin(gauge float64) int {
	const shift, one = 52 - gaugeBinBits, 1023 << gaugeBinBits
	return min(max(one-int(math.Float64bits(gauge)>>shift), 0), gaugeBins-1)
}

// survey notes the starts' gauges, from which Γ is set.
func (j *judge) survey(gauges *[candidates]float64, weight float64) {
	j.count += weight
	for c := range starts {
		j.gauges[c*gaugeBins+gaugeBin(gauges[c])] += weight
	}
}

// setGamma draws the boundaries in until both starts err often enough.
func (j *judge) setGamma() {
	wanted, bin := min(judgeErrors, j.count/8), 0
	for c := range starts {
		seen := 0.0
		for i, n := range j.gauges[c*gaugeBins:][:gaugeBins] {
			if seen += n; seen >= wanted || i == 0 && seen >= judgeOutliers || i == gaugeBins-1 {
				bin = max(bin, i)
				break
			}
		}
	}
	const shift, one = 52 - gaugeBinBits, 1023 << gaugeBinBits
	j.inverse = 1 / math.Float64frombits(uint64(one-bin)<<shift)
}

// score counts one residual, given its gauge under each candidate.
func (j *judge) score(gauges *[candidates]float64, weight float64) {
	worst := uint64(0) // gauges are not negative, and so order as their bit patterns do
	for c := range gauges {
		worst = max(worst, math.Float64bits(gauges[c]))
	}
	if math.Float64frombits(worst)*j.inverse <= 1-judgeSoftness {
		return
	}
	var loss [candidates]float64
	for c := range gauges {
		edge := dense.Clamp((gauges[c]*j.inverse-1)/(2*judgeSoftness)+0.5, 0, 1)
		// Beyond the drawn-in boundary a residual counts the more, the nearer it
		// comes to the real one: the errors to come may all be from the far tail.
		reach := dense.Clamp(gauges[c]*j.inverse, 1, j.inverse)
		loss[c] = weight * edge * edge * (3 - 2*edge) * reach * reach * reach
	}
	for c, own := range loss {
		j.errors[c] += own
		for simpler, other := range loss[:c] {
			j.variance[c*candidates+simpler] += (own - other) * (own - other)
		}
	}
}

func (j *judge) fade(keep float64) {
	for c, errors := range j.errors {
		if errors < dense.Tiny {
			j.errors[c] = 0
		}
	}
	linalg.Scale(j.errors[:], keep)
	linalg.Scale(j.variance[:], keep*keep)
	linalg.Scale(j.gauges[:], keep)
	j.count *= keep
}

// best returns the simplest candidate that none clearly beats. The robust one must beat
// the plain one, and a margin learner the others, by the given deviations.
func (j *judge) best(robustDeviations, marginDeviations float64) (best int) {
	for c := 1; c < candidates; c++ {
		deviations := judgeDeviations
		if c == robustCandidate {
			deviations = robustDeviations
		}
		if c >= plainMarginCandidate && best < plainMarginCandidate {
			deviations = marginDeviations
		}
		bias := judgeBias * j.errors[best]
		if j.errors[best]-j.errors[c] > deviations*math.Sqrt(j.variance[c*candidates+best]+0.25)+max(deviations, 0)*bias {
			best = c
		}
	}
	return best
}

// farAhead reports whether one candidate has under a third of the errors of another, beyond chance.
func (j *judge) farAhead(c, other int) bool {
	return j.errors[other] > 3*j.errors[c]+2*math.Sqrt(j.errors[c]+1)
}

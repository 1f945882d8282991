package carrier

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A motion is one way in which a phase, or the logarithm of an amplitude, may
// move. With r the variance of one pilot's measurement, each symbol adds
//
//	value += slope + N(0, walk²·r)
//	slope += N(0, bend⁴·r)
//
// so that on pilots walk is a first-order PLL's gain, and bend a second-order
// one's natural frequency.
type motion struct {
	walk, bend, prior float64
	bursts            bool // each run of pilots brings a new value
}

// A repertoire is the motions that a loop allows for.
type repertoire [9]motion

// motions run from a still link through phase noise to fading.
var motions = repertoire{
	{prior: 0.45}, {prior: 0.12, bursts: true},
	{walk: 0.01, prior: 0.1}, {walk: 0.035, prior: 0.08}, {walk: 0.12, prior: 0.05},
	{bend: 0.002, prior: 0.1}, {bend: 0.006, prior: 0.06}, {bend: 0.018, prior: 0.03}, {bend: 0.05, prior: 0.01},
}

const (
	// switchRate is the chance, for each symbol, that the motion changes. A higher
	// one widens the loop sooner, and adds jitter on a still link.
	switchRate = 3e-5

	// unknown is the variance at which nothing is known of a phase.
	unknown = 3

	// The chance of a jump at a block of pilots follows the jumps seen, over about
	// 1/hazardRate blocks, and never falls below rareJump.
	hazardRate, rareJump, sureJump = 0.15, 3e-4, 0.99
)

// A place is where in the stream a measurement was made, as far as jumps go.
type place int

const (
	inRun    place = iota // of pilots
	runStart              // its first block, after decisions
	nowhere               // decisions and lone pilots cannot show a jump
)

// hazards holds the chance of a jump at each place.
type hazards [nowhere]float64

// A filter is the Kalman filter of one motion. Its value and slope are relative to
// those that the loop has applied.
type filter struct {
	value, slope  float64
	p00, p01, p11 float64 // their covariance
	weight        float64 // the probability of its motion
}

// A loop follows one quantity with a filter for each motion, weighted by how well
// each has predicted: an interacting multiple-model estimator. So it is narrow on
// a steady link and wide on a restless one, with no bandwidth to set.
type loop struct {
	motions  *repertoire
	circular bool // the value is an angle
	filters  [len(motions)]filter
	slope    float64 // applied, for each symbol
	centre   float64 // of the slope's range
	hazard   hazards
	mixed    filter  // the covariance of all the filters together
	jumped   float64 // the probability that the last measurement showed a jump
	walk     float64 // the mean of the motions' walk², by their filters' weights
}

func (l *loop) layout(st *store.Store, part string, circular bool) {
	l.circular, l.motions = circular, &motions
	st.Part(part)
	store.Struct(st, "filters", &l.filters)
	store.Struct(st, "mixed", &l.mixed)
	store.Struct(st, "hazard", &l.hazard)
	st.Float("slope", &l.slope)
	st.Float("walk", &l.walk)
}

// start begins from a slope, with the variances of the value and of that slope.
func (l *loop) start(variance, slope, slopeVariance float64) {
	*l = loop{motions: l.motions, circular: l.circular, centre: l.centre, slope: slope, hazard: l.hazard, mixed: filter{p00: variance, p11: slopeVariance}}
	for i, m := range l.motions {
		l.filters[i] = filter{p00: variance, p11: slopeVariance, weight: m.prior}
	}
}

// possible reports whether a loaded loop can run.
func (l *loop) possible(maxSlope float64) bool {
	total := 0.0
	for _, f := range l.filters {
		if total += f.weight; min(f.weight, f.p11) < 0 {
			return false
		}
	}
	return math.Abs(total-1) < 0.01 && l.slope >= l.centre-maxSlope && l.slope <= l.centre+maxSlope
}

// reopen says that the value has been set anew, to within the given variance.
func (l *loop) reopen(variance float64) {
	for i := range l.filters {
		f := &l.filters[i]
		f.value, f.p00, f.p01 = 0, variance, 0
	}
	l.mixed.p00, l.mixed.p01 = variance, 0
}

// hold stops the loop, so that the value can only jump.
func (l *loop) hold() { l.start(0, l.slope, 0) }

// setSlope takes a slope from elsewhere, with its variance.
func (l *loop) setSlope(slope, variance float64) {
	l.slope, l.mixed.p01, l.mixed.p11 = slope, 0, variance
	for i := range l.filters {
		f := &l.filters[i]
		f.slope, f.p01, f.p11 = 0, 0, variance
	}
}

// follow takes the measurement of a block of n symbols, which belongs to its middle, and
// returns the correction of the value. So many symbols before it went unmeasured.
func (l *loop) follow(before, n float64, m measurement, r, maxSlope float64) float64 {
	l.predict(before+(n-1)/2, r)
	if l.jumped = 0; m.information > dense.Tiny {
		l.measure(m.base+m.score/m.information, m.level/m.information, m.at)
	}
	l.predict((n+1)/2, r)
	return l.apply(before+n, maxSlope)
}

// predict moves on by n symbols, on a link whose pilots measure with variance r.
func (l *loop) predict(n, r float64) {
	for i := range l.filters {
		f, m := &l.filters[i], &l.motions[i]
		if f.value += n * f.slope; f.p00 < unknown {
			bend := m.bend * m.bend * m.bend * m.bend * r * n
			f.p00 += n * (2*f.p01 + n*(f.p11+bend/3) + m.walk*m.walk*r)
			f.p01 += n * (f.p11 + bend/2)
			f.p11 += bend
		}
	}
}

// measure takes a measurement z of the value, with variance r. At a place where jumps
// come, the value may instead have gone to anywhere in a turn.
func (l *loop) measure(z, r float64, at place) {
	var hazard, total, jumped float64
	if at != nowhere {
		hazard = dense.Clamp(l.hazard[at], rareJump, sureJump)
	}
	for i := range l.filters {
		f, own := &l.filters[i], hazard
		if at == runStart && l.motions[i].bursts {
			own = sureJump
		}
		inverse, miss := 1/(f.p00+r), z-f.value
		if math.Abs(miss) > math.Pi && l.circular {
			miss = math.Remainder(miss, 2*math.Pi)
			f.value = z - miss
		}
		stay, jump := (1-own)*density(miss, f.p00+r), own/(2*math.Pi)
		jumped += f.weight * jump
		f.weight *= stay + jump + dense.Tiny*dense.Tiny
		if total += f.weight; jump > stay {
			f.value, f.p00, f.p01 = z, r, 0
			continue
		}
		gain, slopeGain := f.p00*inverse, f.p01*inverse
		f.value, f.slope = f.value+gain*miss, f.slope+slopeGain*miss
		f.p00, f.p01, f.p11 = gain*r, slopeGain*r, max(f.p11-slopeGain*f.p01, 0)
	}
	for i := range l.filters {
		l.filters[i].weight /= total
	}
	if l.jumped = jumped / total; at != nowhere {
		l.hazard[at] = hazard + hazardRate*(jumped/total-hazard)
	}
}

// density is Student's, of 15 degrees of freedom: a measurement's own variance is
// only an estimate.
func density(miss, variance float64) float64 {
	const peak = 0.392
	t := variance / (variance + miss*miss/15)
	t *= t
	t *= t
	return peak * t * t / math.Sqrt(variance)
}

// apply ends a block of n symbols. It takes the filters' weighted mean into the
// slope, mixes them by the chance that the motion has changed, and returns the
// correction of the value.
func (l *loop) apply(n, maxSlope float64) (correction float64) {
	var slope float64
	for i := range l.filters {
		f := &l.filters[i]
		correction, slope = correction+f.weight*f.value, slope+f.weight*f.slope
	}
	l.slope = dense.Clamp(l.slope+slope, l.centre-maxSlope, l.centre+maxSlope)
	var all filter
	l.walk = 0
	for i := range l.filters {
		f := &l.filters[i]
		f.value, f.slope = f.value-correction, f.slope-slope
		all.p00 += f.weight * (f.p00 + f.value*f.value)
		all.p01 += f.weight * (f.p01 + f.value*f.slope)
		all.p11 += f.weight * (f.p11 + f.slope*f.slope)
		l.walk += f.weight * l.motions[i].walk * l.motions[i].walk
	}
	change := min(n*switchRate, 1)
	for i := range l.filters {
		f := &l.filters[i]
		fresh := change * l.motions[i].prior
		f.weight = (1-change)*f.weight + fresh
		share := fresh / f.weight
		keep := 1 - share
		f.p00 = keep*(f.p00+share*f.value*f.value) + share*all.p00
		f.p01 = keep*(f.p01+share*f.value*f.slope) + share*all.p01
		f.p11 = keep*(f.p11+share*f.slope*f.slope) + share*all.p11
		f.value, f.slope = keep*f.value, keep*f.slope
	}
	l.mixed = all
	return correction
}

// drift returns the variance that n symbols with no measurement would add, on a
// link whose pilots measure with variance r.
func (l *loop) drift(n, r float64) float64 {
	return n * (2*l.mixed.p01 + n*l.mixed.p11 + l.walk*r)
}

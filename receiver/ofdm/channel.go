package ofdm

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/spline"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The smoother starts from these variances, at unit power: of a gain, and of its change from bin to bin.
	gainPrior, slopePrior = 4, 0.1
	// The roughness stays where float64 can tell it from none, and where neighbours say nothing.
	minRoughness, maxRoughness = 1e-22, 100

	// maxWeight is far beyond what cells can add up to.
	maxWeight = 1e30

	// Steps of the roughness are taken to these powers: in a fit to the same cells, and from row to row.
	hasty, wary = 1.5, 0.5

	// The memory, in rows. A refresh comes after an eighth of it or a quarter of the channel's age, and
	// after maxPeriod at the latest.
	minMemory, maxMemory, maxPeriod = 1, 1024, 16
	// The smoothed gains lag a channel that moves, along their own recent trend. The lead is the share of
	// that trend which later cells bear out. It is averaged with leadKeep, and used from a χ² of leadChance.
	leadKeep, leadChance, maxLead = 0.8, 4, 1.2
	// The lead makes up for most of the lag, and so the memory is best where the lag has lagShare times
	// the gains' variance. A refresh goes memoryRate of the way there, and grows it by maxGrowth at most.
	lagShare, memoryRate, maxGrowth = 0.7, 0.5, 1.1
)

// channel learns each carrier's gain, in the frame. Sums over the rows are kept for each carrier,
// and smoothed along frequency with each weighted by its own noise.
type channel struct {
	sum    []complex128 // Σ y·x̄
	weight []float64    // Σ |x|²

	gain     []complex128
	variance []float64    // of its error
	trend    []complex128 // how the gain has been moving
	power    float64      // the gains' mean

	roughness, memory float64
	age, fresh        float64 // rows since it was forgotten, and since the last refresh
	lead              struct{ sum, weight, applied float64 }

	knots  []spline.Knot
	before []complex64
}

func (c *channel) layout(st *store.Store, tones []tone) {
	n := len(tones)
	st.Part("channel")
	c.sum, c.weight = st.Pairs("sum", n), st.Floats("weight", n)
	c.gain, c.variance = st.Pairs("gain", n), st.Floats("variance", n)
	c.trend = st.Pairs("trend", n)
	st.Float("power", &c.power)
	st.Float("roughness", &c.roughness)
	st.Float("memory", &c.memory)
	st.Float("age", &c.age)
	st.Float("fresh", &c.fresh)
	store.Struct(st, "lead", &c.lead)
	c.knots, c.before = store.Make[spline.Knot](st, n), store.Make[complex64](st, n)
	for k := 1; k < len(c.knots); k++ {
		c.knots[k].Gap = float64(tones[k].bin - tones[k-1].bin)
	}
}

// known reports whether there is a channel.
func (c *channel) known() bool { return c.age > 0 }

func (c *channel) forget() {
	clear(c.sum)
	clear(c.weight)
	clear(c.gain)
	clear(c.trend)
	c.power, c.age, c.fresh, c.lead.applied = 0, 0, 0, 0
	if c.memory == 0 {
		c.memory = maxMemory
	}
}

// add takes weight times a cell's error of the gain.
func (c *channel) add(k int, miss complex128, weight float64) {
	c.sum[k] += dense.Times(c.gain[k], weight) + miss
	c.weight[k] += weight
}

// endRow counts a row, and reports whether a refresh is due.
func (c *channel) endRow() bool {
	c.age, c.fresh = min(c.age+1, 4*maxMemory), c.fresh+1
	return c.fresh >= min(c.age/4, c.memory/8, maxPeriod)
}

// gather sets the knots to the sums.
func (c *channel) gather(precision []float64) {
	for k := range c.knots {
		c.knots[k].Weight, c.knots[k].Sum = c.weight[k]*precision[k], dense.Times(c.sum[k], precision[k])
	}
}

// smooth sets the gains from the knots, and takes a step towards the roughness with the most
// evidence (MacKay's, to the power haste). It returns the factor of that step.
func (c *channel) smooth(haste float64) (step float64) {
	found, expected := spline.Smooth(c.gain, c.variance, c.knots, spline.Prior{Value: gainPrior, Slope: slopePrior, Roughness: c.roughness})
	c.power = 0
	for _, gain := range c.gain {
		c.power += dense.Power(gain)
	}
	c.power /= float64(len(c.gain))
	const inertia = 0.5 // holds it where the cells say nothing
	step = dense.Clamp((found+inertia)/(expected+inertia), 0.01, 100)
	c.roughness = dense.Clamp(c.roughness*math.Pow(step, haste), minRoughness, maxRoughness)
	return step
}

// refresh solves for the rows so far, leads the gains by their trend, and forgets.
func (c *channel) refresh(precision []float64, place func(k int) float64) {
	l, keep := &c.lead, math.Exp(-c.fresh/c.memory)
	past := keep * (1 - c.fresh/c.age) // the share of the sums that the last refresh had
	for k, gain := range c.gain {
		c.before[k] = complex64(gain - dense.Times(c.trend[k], l.applied))
	}
	c.gather(precision)
	c.smooth(wary)
	// What a frame can follow is left to it. Otherwise the two could turn against each other.
	var common reading
	for k, gain := range c.gain {
		weight := c.weight[k] * precision[k]
		common.add(dense.Times((gain-complex128(c.before[k]))*cmplx.Conj(gain), weight), weight*dense.Power(gain), place(k))
	}
	s := common.shift()
	var along, swing, variance float64
	for k, gain := range c.gain {
		trend, weight := c.trend[k], c.weight[k]*precision[k]
		moved := gain*complex(1-s[logGain], -s[phase]-s[delay]*place(k)) - complex128(c.before[k])
		along, swing, variance = along+weight*dense.Along(moved, trend), swing+weight*dense.Power(trend), variance+weight*c.variance[k]
		c.trend[k] = dense.Times(trend, past) + moved
	}
	l.sum, l.weight = leadKeep*l.sum+along, leadKeep*l.weight+(1-past)*swing
	lead := dense.Clamp(l.sum/(l.weight+dense.Tiny), 0, maxLead)
	l.applied = lead * dense.Evidence(2*l.weight*lead*lead, leadChance)
	// The lag grows as the memory's square, and the variance falls as the memory. Rows that it has not had yet do not count.
	if excess := l.applied * swing / (lagShare*variance + dense.Tiny); excess > 1 {
		c.memory = max(min(c.memory, c.age)*math.Pow(excess, -memoryRate/3), minMemory)
	} else {
		c.memory = min(c.memory*min(math.Pow(excess, -memoryRate/3), maxGrowth), maxMemory)
	}
	for k := range c.gain {
		c.gain[k] += dense.Times(c.trend[k], l.applied)
	}
	c.fade(keep)
	c.fresh = 0
}

// fade multiplies the sums.
func (c *channel) fade(by float64) {
	for k, weight := range c.weight {
		if c.sum[k], c.weight[k] = dense.Times(c.sum[k], by), weight*by; !(c.weight[k] > dense.Tiny && c.weight[k] < maxWeight) {
			c.sum[k], c.weight[k] = 0, 0
		}
	}
}

// turn takes a ramp out of all that is held.
func (c *channel) turn(tones []tone, r ramp) {
	for k, t := range tones {
		by := r.at(t.bin)
		c.sum[k], c.gain[k], c.trend[k] = c.sum[k]*by, c.gain[k]*by, c.trend[k]*by
	}
}

// slope returns that of the gains' phase, in radians a bin: the channel's mean delay.
func (c *channel) slope(tones []tone) float64 {
	var l lag
	for k, t := range tones {
		l.add(t.bin, c.gain[k])
	}
	perBin, _, _ := l.slope()
	return perBin
}

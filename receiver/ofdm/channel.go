package ofdm

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/spline"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The smoother starts from these variances, at unit power: of a gain, and of its change from bin to bin.
	gainPrior, slopePrior = 4, 0.1
	// The roughness stays where float64 can tell it from none, and where neighbours say nothing.
	minRoughness, maxRoughness = 1e-22, 100

	// The memory, in rows. A refresh comes after a quarter of it or of the channel's age, and
	// after maxPeriod at the latest.
	minMemory, maxMemory, maxPeriod = 1, 1024, 16
	// The gains lag a channel that moves, along their own recent trend. The lead is the share of that
	// trend which the next cells bear out. Above usualLead the memory shortens, and below it grows, by
	// memoryRate for each deviation. The lead is averaged with leadKeep, and used from leadChance on.
	usualLead, memoryRate, leadKeep, leadChance, maxLead = 0.3, 0.1, 0.9, 4, 1.5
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
	lag, swing        float64 // Σ of the cells' errors along the trend, and of its energy, over the noise
	lead              struct{ sum, weight, applied float64 }

	knots []spline.Knot
}

func (c *channel) layout(st *store.Store, tones []tone) {
	n := len(tones)
	st.Part("channel")
	c.sum, c.weight = st.Pairs("sum", n), st.Floats("weight", n)
	c.gain, c.variance, c.trend = st.Pairs("gain", n), st.Floats("variance", n), st.Pairs("trend", n)
	st.Float("power", &c.power)
	st.Float("roughness", &c.roughness)
	st.Float("memory", &c.memory)
	st.Float("age", &c.age)
	st.Float("fresh", &c.fresh)
	st.Float("lag", &c.lag)
	st.Float("swing", &c.swing)
	store.Struct(st, "lead", &c.lead)
	c.knots = store.Make[spline.Knot](st, n)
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
	c.power, c.age, c.fresh, c.lag, c.swing, c.lead.applied = 0, 0, 0, 0, 0, 0
	if c.memory == 0 {
		c.memory = maxMemory
	}
}

// add takes weight times a cell's error of the gain, on a carrier with the given precision.
func (c *channel) add(k int, miss complex128, weight, precision float64) {
	c.sum[k] += dense.Times(c.gain[k], weight) + miss
	c.weight[k] += weight
	c.lag += precision * dense.Along(miss, c.trend[k])
	c.swing += precision * weight * dense.Power(c.trend[k])
}

// endRow counts a row, and reports whether a refresh is due.
func (c *channel) endRow() bool {
	c.age, c.fresh = min(c.age+1, 4*maxMemory), c.fresh+1
	return c.fresh >= min(c.age/4, c.memory/4, maxPeriod)
}

// gather sets the knots to the sums.
func (c *channel) gather(precision []float64) {
	for k := range c.knots {
		c.knots[k].Weight, c.knots[k].Sum = c.weight[k]*precision[k], dense.Times(c.sum[k], precision[k])
	}
}

// smooth solves for the knots, and takes a step towards the roughness with the most evidence
// (MacKay's). It returns the factor of that step.
func (c *channel) smooth() (step float64) {
	for k, gain := range c.gain { // the trend gains the difference
		c.trend[k] += dense.Times(c.trend[k], c.lead.applied) - gain
	}
	found, expected := spline.Smooth(c.gain, c.variance, c.knots, spline.Prior{Value: gainPrior, Slope: slopePrior, Roughness: c.roughness})
	c.power, c.lead.applied = 0, 0
	for k, gain := range c.gain {
		c.trend[k] += gain
		c.power += dense.Power(gain)
	}
	c.power /= float64(len(c.gain))
	const inertia = 0.5 // holds it where the cells say nothing
	step = dense.Clamp((found+inertia)/(expected+inertia), 0.01, 100)
	c.roughness = dense.Clamp(c.roughness*step*math.Sqrt(step), minRoughness, maxRoughness)
	return step
}

// refresh solves for the rows so far, leads the gains by their trend, and forgets.
func (c *channel) refresh(precision []float64) {
	l := &c.lead
	shown := l.applied*c.swing + c.lag
	l.sum, l.weight = leadKeep*l.sum+shown, leadKeep*l.weight+c.swing
	deviations := dense.Clamp((shown-usualLead*c.swing)*math.Sqrt(2/(c.swing+dense.Tiny)), -3, 3)
	if deviations == 3 { // a longer memory than its age has had no effect
		c.memory = min(c.memory, c.age)
	}
	c.memory = dense.Clamp(c.memory*math.Exp(-memoryRate*deviations), minMemory, maxMemory)

	c.gather(precision)
	c.smooth()
	lead := dense.Clamp(l.sum/(l.weight+dense.Tiny), 0, maxLead)
	l.applied = lead * dense.Evidence(2*l.weight*lead*lead, leadChance)
	keep := math.Exp(-c.fresh / c.memory)
	trendKeep := keep * (1 - c.fresh/c.age)
	for k := range c.gain {
		c.trend[k] = dense.Times(c.trend[k], trendKeep)
		c.gain[k] += dense.Times(c.trend[k], l.applied)
		if c.sum[k], c.weight[k] = dense.Times(c.sum[k], keep), c.weight[k]*keep; c.weight[k] < dense.Tiny {
			c.sum[k], c.weight[k] = 0, 0
		}
	}
	c.fresh, c.lag, c.swing = 0, 0, 0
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

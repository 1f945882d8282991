package learn

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A loop's bandwidth, as its steady gain for each symbol. Its jitter adds
	// about half of that to the noise's energy.
	minBandwidth, startBandwidth, maxBandwidth = 1.0 / 1024, 1.0 / 384, 1.0 / 12

	adaptation  = 0.01 // of the bandwidth, for each block of correlated errors
	trendMemory = 0.9  // of the errors' running mean, for each block
	trendLimit  = 4.5  // deviations of that mean at which the loop has fallen behind

	startFrequency = 1.5e-3 // radians a symbol: the residual carrier offset expected at first
	maxFrequency   = 0.05
)

// A loop follows the phase, or the logarithm of the amplitude, as a Kalman
// filter. Its process noise rises while successive errors agree and falls while
// they do not, so it is narrow on a steady link and wide on a restless one.
type loop struct {
	secondOrder bool
	slope       float64    // a symbol
	covariance  [3]float64 // of the value, of value and slope, and of the slope
	bandwidth   float64
	trend       float64
}

func (l *loop) layout(st *store.Store, part string, secondOrder bool) {
	l.secondOrder = secondOrder
	st.Part(part)
	st.Float("slope", &l.slope)
	st.Array("covariance", l.covariance[:])
	st.Float("bandwidth", &l.bandwidth)
	st.Float("trend", &l.trend)
}

func (l *loop) restart(variance float64) {
	l.slope, l.bandwidth = 0, startBandwidth
	l.reopen(variance)
}

// reopen is for after a jump: the value is known anew to the given variance,
// and the slope is in question.
func (l *loop) reopen(variance float64) {
	l.covariance, l.trend = [3]float64{min(variance, 1)}, 0
	if l.secondOrder {
		l.covariance[2] = startFrequency*startFrequency + l.slope*l.slope
	}
}

// measure takes a block's error, as a score and its Fisher information, and
// returns the correction.
func (l *loop) measure(score, information float64) float64 {
	if !(information > forgotten) {
		return 0
	}
	p, noise := &l.covariance, 1/information
	offset := clamp(score*noise, -1, 1)
	surprise := clamp(offset/math.Sqrt(p[0]+noise), -4, 4)
	l.bandwidth = clamp(l.bandwidth*(1+adaptation*(surprise*clamp(l.trend, -3, 3)-0.05)), minBandwidth, maxBandwidth)
	l.trend = trendMemory*l.trend + math.Sqrt(1-trendMemory*trendMemory)*surprise
	if math.Abs(l.trend) > trendLimit {
		p[0] += noise
		p[2] *= 2
		l.trend = 0
	}
	gain, slopeGain := p[0]/(p[0]+noise), p[1]/(p[0]+noise)
	l.slope = clamp(l.slope+slopeGain*offset, -maxFrequency, maxFrequency)
	p[0], p[1], p[2] = (1-gain)*p[0], (1-gain)*p[1], max(p[2]-slopeGain*p[1], 0)
	return gain * offset
}

// advance moves on by n symbols, each of which would carry the given
// information, and returns the change that the slope predicts.
func (l *loop) advance(n, information float64) float64 {
	p := &l.covariance
	if p[0] < 1 {
		wander := n * l.bandwidth * l.bandwidth / max(information, 1)
		p[0] += n*(2*p[1]+n*p[2]) + wander
		p[1] += n * p[2]
		if l.secondOrder {
			p[2] += wander * l.bandwidth * l.bandwidth / 16
		}
	}
	return n * l.slope
}

// evidenceOfGain is what a block of symbols says about amplitude and phase.
type evidenceOfGain struct {
	amplitude, phase         float64 // scores
	amplitudeInfo, phaseInfo float64 // Fisher information
}

// steer moves the gain by a block of n symbols. A zero information lets that
// loop coast.
func (e *Engine) steer(n int, block *evidenceOfGain) {
	if !e.phaseLoop || !e.iq {
		return
	}
	growth := e.amplitude.measure(block.amplitude+e.leak*block.amplitudeInfo, block.amplitudeInfo)
	growth += e.amplitude.advance(float64(n), e.amplitudeInfo)
	half := (e.phase.measure(block.phase, block.phaseInfo) + e.phase.advance(float64(n), e.phaseInfo)) / 2
	// The Cayley form has exactly unit length, with no sine to pay for.
	size := (1 + clamp(growth, -0.5, 1)) / (1 + half*half)
	e.setGain(e.live.gain * complex(size*(1-half*half), size*2*half))
}

func (e *Engine) setGain(gain complex128) {
	if inRange(gain) {
		e.live.gain = gain
		e.Table.SetInput(e.live.pivot, gain)
	}
}

// information returns the Fisher information about amplitude and phase in one
// sample of the given mean.
func (w *workspace) information(metric, mean []float64) (amplitude, phase float64) {
	if len(mean) == 2 {
		m, a, b := (*[4]float64)(metric), mean[0], mean[1]
		cross := 2 * m[2] * a * b
		return m[0]*a*a + m[3]*b*b + cross, m[0]*b*b + m[3]*a*a - cross
	}
	rotate(w.vector[0], mean, 1i)
	return quadratic(metric, mean), quadratic(metric, w.vector[0])
}

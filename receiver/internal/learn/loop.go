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
	narrowing   = 0.05 // the correlation that leaves the bandwidth as it is
	trendMemory = 0.9  // of the errors' running mean, for each block
	trendLimit  = 4.5  // deviations of that mean at which the loop has fallen behind

	trendSymbols = 300 // over which it is then taken to have done so

	coastingEvidence, coastingDecay = 9, 0.98 // see measure

	maxJitter = 1e-3 // the variance that a wide loop may add, or it would slip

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
	l.slope, l.bandwidth, l.covariance = 0, startBandwidth, [3]float64{}
	l.reopen(variance, startFrequency)
}

// reopen is for after a jump: the value is known anew to the given variance,
// and the slope may be off by slip.
func (l *loop) reopen(variance, slip float64) {
	l.covariance[0], l.covariance[1], l.trend = min(variance, 1), 0, 0
	if l.secondOrder {
		l.covariance[2] = max(l.covariance[2], slip*slip)
	}
}

// measure takes a block's error, as a score and its Fisher information, and
// returns the correction. Only reliable errors change the bandwidth.
func (l *loop) measure(score, information float64, reliable bool) float64 {
	if !(information > forgotten) {
		// A slope that may be chance must not carry a coasting loop away.
		if l.slope*l.slope < coastingEvidence*l.covariance[2] {
			l.slope *= coastingDecay
		}
		return 0
	}
	p, noise := &l.covariance, 1/information
	offset := clamp(score*noise, -1, 1)
	if reliable {
		l.adapt(offset, noise)
	}
	gain, slopeGain := p[0]/(p[0]+noise), p[1]/(p[0]+noise)
	l.slope = clamp(l.slope+slopeGain*offset, -maxFrequency, maxFrequency)
	p[0], p[1], p[2] = (1-gain)*p[0], (1-gain)*p[1], max(p[2]-slopeGain*p[1], 0)
	return gain * offset
}

func (l *loop) adapt(offset, noise float64) {
	p := &l.covariance
	surprise := clamp(offset/math.Sqrt(p[0]+noise), -4, 4)
	l.bandwidth = clamp(l.bandwidth*(1+adaptation*(surprise*clamp(l.trend, -3, 3)-narrowing)), minBandwidth, maxBandwidth)
	l.trend = trendMemory*l.trend + math.Sqrt(1-trendMemory*trendMemory)*surprise
	if math.Abs(l.trend) > trendLimit {
		p[0] += noise
		if l.secondOrder {
			p[2] += noise / (trendSymbols * trendSymbols)
		}
		l.trend = 0
	}
}

// advance moves on by n symbols, each of which would carry the given
// information, and returns the change that the slope predicts.
func (l *loop) advance(n, information float64) float64 {
	p := &l.covariance
	if p[0] < 1 {
		information = max(information, 1)
		bandwidth := min(l.bandwidth, max(maxJitter*information, startBandwidth))
		wander := n * bandwidth * bandwidth / information
		p[0] += n*(2*p[1]+n*p[2]) + wander
		p[1] += n * p[2]
		if l.secondOrder {
			p[2] += wander * bandwidth * bandwidth / 16
		}
	}
	return n * l.slope
}

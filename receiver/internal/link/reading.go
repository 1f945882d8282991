package link

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// The bounds on the noise-to-signal ratios that samples can have.
const (
	MinLevel = 1e-14
	MaxLevel = 1e6
)

// A Reading is what a block of samples says about the gain and the noise. It is
// scaled so that an average codeword has a Fisher information of 1 for amplitude
// and for phase, when the noise is as strong as the signal.
type Reading struct {
	Count            float64 // usable samples
	Symbols          float64 // those of them that carry a signal
	Amplitude, Phase Score
	// Tilt is the score for the phase that non-circular noise adds by turning with
	// the carrier.
	Tilt float64
	// Noise sums the inliers' error energy after equalising, and Exposure the signal energy
	// of all. Outliers counts the samples over their limit, and Excess sums those limits.
	Noise, Exposure, Outliers, Excess float64
	// Error is the sum of the error powers over the signal's, for the MER.
	Error float64
}

// A Power sums the energies of some decided samples and of their residuals, in the noise's metric
// and over the signal's.
type Power struct {
	Count, Received, Missed float64
	peak, peakMissed        float64
}

// Add takes in one sample.
func (p *Power) Add(received, missed float64) {
	p.Count++
	p.Received += received
	p.Missed += missed
	// Energies order as their bits do, which needs no branch.
	peak, peakMissed, own, ownMissed := math.Float64bits(p.peak), math.Float64bits(p.peakMissed), math.Float64bits(received), math.Float64bits(missed)
	if own < peak {
		own, ownMissed = peak, peakMissed
	}
	p.peak, p.peakMissed = math.Float64frombits(own), math.Float64frombits(ownMissed)
}

// Trim leaves out the strongest sample if it has more than the given energy, as an impulse does.
func (p *Power) Trim(limit float64) {
	if p.peak > limit && p.peak > p.Received/2 {
		*p = Power{Count: p.Count - 1, Received: p.Received - p.peak, Missed: p.Missed - p.peakMissed}
	}
}

// A Glance is a cheap reading of some decisions, which takes each for right. Its sums are those of a Reading's
// scores, and of the residuals' energy in the metric. Each sample has a Fisher information of about 1.
type Glance struct {
	Count, Amplitude, Phase, Tilt, Missed float64
}

// Add takes in another.
func (g *Glance) Add(o *Glance) {
	*g = Glance{g.Count + o.Count, g.Amplitude + o.Amplitude, g.Phase + o.Phase, g.Tilt + o.Tilt, g.Missed + o.Missed}
}

// Surprise returns a χ² of 3 degrees of freedom if the gain is right and the noise has the given level.
func (g *Glance) Surprise(level float64) float64 {
	excess := g.Missed/(2*level) - g.Count
	return ((g.Amplitude*g.Amplitude+g.Phase*g.Phase)/level + excess*excess) / g.Count
}

// A Score sums the log-likelihood's derivative by one parameter of the gain.
type Score struct {
	Sum, Information float64
	// Square is the sum of squares, and Doubt that of the variances that come of
	// not knowing what was sent.
	Square, Doubt float64
}

// Level returns the block's noise-to-signal ratio. A few outliers are impulses, and
// hardly count. Many show that the level has risen.
func (r *Reading) Level() float64 {
	const impulse = 0.15 // of an outlier's least energy
	share := r.Outliers / max(r.Count, 1)
	return (r.Noise + r.Excess*(impulse+(1-impulse)*share*share)) / max(r.Exposure, dense.Tiny)
}

// AddWeighted takes in the reading of samples whose noise is the usual one over csi.
func (r *Reading) AddWeighted(other *Reading, csi float64) {
	r.Count, r.Symbols = r.Count+other.Count, r.Symbols+other.Symbols
	r.Amplitude.addWeighted(&other.Amplitude, csi)
	r.Phase.addWeighted(&other.Phase, csi)
	r.Tilt, r.Error = r.Tilt+csi*other.Tilt, r.Error+csi*other.Error
	r.Noise, r.Excess = r.Noise+csi*other.Noise, r.Excess+csi*other.Excess
	r.Exposure, r.Outliers = r.Exposure+other.Exposure, r.Outliers+other.Outliers
}

func (s *Score) addWeighted(other *Score, csi float64) {
	s.Sum, s.Information = s.Sum+csi*other.Sum, s.Information+csi*other.Information
	s.Square, s.Doubt = s.Square+csi*csi*other.Square, s.Doubt+csi*csi*other.Doubt
}

// AddNoise takes in one sample's energy, which is an outlier's from limit on. It returns a
// weight for the sample's scores.
func (r *Reading) AddNoise(energy, exposure, limit float64) (weight float64) {
	r.Count++
	if r.Exposure += exposure; energy > limit {
		r.Outliers++
		r.Excess += limit
		return limit / energy
	}
	r.Noise += energy
	return 1
}

// Efficiency returns the share of the information that is left when what was sent
// is not known.
func (s *Score) Efficiency() float64 {
	if !(s.Doubt > 0) {
		return 1
	}
	return s.Square / (s.Square + s.Doubt)
}

// Efficiency returns the same for amplitude and phase together.
func (r *Reading) Efficiency() float64 {
	both := Score{Square: r.Amplitude.Square + r.Phase.Square, Doubt: r.Amplitude.Doubt + r.Phase.Doubt}
	return both.Efficiency()
}

// Add takes in one sample, whose weight is below 1 if it is an outlier.
func (s *Score) Add(weight, score, doubt, information float64) {
	s.Sum += weight * score
	s.Square += weight * score * score
	s.Doubt += weight * doubt
	s.Information += information
}

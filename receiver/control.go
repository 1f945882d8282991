package receiver

import (
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/noise"
)

// Reset forgets all learning, clears the counters, unfreezes, and goes back to the first
// codebook. The settings and the memory stay.
func (r *Receiver) Reset() {
	if r.built() {
		r.engine.Reset()
		r.decoder.setCodewords(r.config.Codebook.Len())
		if r.configure(); r.decoder.equalizer != nil {
			r.decoder.equalizer.Reset()
		}
	}
}

// SetFrozen stops or resumes learning. While frozen, Observe only measures,
// Track only decodes, and Train and Align return ErrFrozen.
func (r *Receiver) SetFrozen(frozen bool) {
	if !r.built() || frozen == r.Frozen() {
		return
	}
	if e := r.decoder.equalizer; e != nil {
		e.EndBlock()
	}
	r.engine.SetFrozen(frozen)
	r.configure()
}

// Frozen reports whether learning is stopped.
func (r *Receiver) Frozen() bool { return r.built() && r.engine.Frozen() }

// SetMemory changes Config.Memory, which only Auto has.
func (r *Receiver) SetMemory(symbols int) error {
	if symbols == 0 {
		symbols = defaultMemory
	}
	if !r.built() || r.config.Learner != Auto || symbols < minMemory || symbols > maxMemory {
		return ErrSetting
	}
	r.config.Memory = symbols
	r.engine.SetMemory(symbols)
	r.configure()
	return nil
}

// SetPhaseLoop switches Auto's phase and amplitude loops. Other learners have none, and a blind
// receiver keeps them on.
func (r *Receiver) SetPhaseLoop(on bool) {
	if r.built() && r.config.Learner == Auto && !r.config.Blind {
		r.config.NoPhaseLoop = !on
		r.engine.SetPhaseLoop(on)
		r.configure()
	}
}

// SetSoftFormat changes Config.Soft.
func (r *Receiver) SetSoftFormat(f SoftFormat) error {
	if !r.built() {
		return ErrUntrained
	}
	err := r.decoder.SetSoftFormat(f)
	r.config.Soft = r.decoder.format
	return err
}

// Trained reports whether the receiver has learned a model. Until it has, it
// decodes by Euclidean distance if the dimensions agree and no particular equaliser was asked for.
func (r *Receiver) Trained() bool {
	return r.built() && (r.engine.Trained() || r.decoder.equalizer.Active())
}

// Health is the state of the link. Its figures are always finite.
type Health struct {
	// MER is the modulation error ratio in dB, over about the last thousand
	// pilots and tracked symbols. If the vector is longer than the codeword, it
	// is the ratio after equalising.
	MER float64
	// PilotErrorRate is over about the last two hundred pilots, each decided
	// before it was learned from.
	PilotErrorRate float64
	// Locked says that there is a model, and that pilots and decisions fit it.
	Locked bool
	// Frequency is the carrier offset that the phase loop follows, in radians a symbol.
	Frequency float64

	Symbols  uint64 // decoded
	Pilots   uint64 // given, noise samples included
	Skipped  uint64 // vectors that were not finite, and pilots that were stuck or absurd
	Clipped  uint64 // int8 soft bits that saturated
	Restarts uint64 // times that the link was lost and learned again
}

// Health returns the state of the link.
func (r *Receiver) Health() Health {
	if !r.built() {
		return Health{}
	}
	e := r.engine
	status, frequency := e.Health()
	if r.decoder.equalizer.Active() {
		status, frequency = r.decoder.equalizer.Health()
	}
	return Health{
		MER: status.MER, PilotErrorRate: status.PilotErrorRate, Locked: status.Locked, Frequency: frequency,
		Symbols: e.Symbols, Pilots: e.Pilots, Skipped: e.Skipped, Clipped: e.Clipped, Restarts: e.Restarts,
	}
}

// Choice says what a receiver decodes with. Later releases may add names.
type Choice struct {
	Learner Learner
	// Means is Auto's richest term: "codebook", "gain", "affine", "amplifier",
	// "kernel" or "centroids".
	Means string
	// Precision is Auto's choice: "identity", "circular", "covariance", "robust",
	// "margin" or "robust-margin". For another learner, both name that learner.
	Precision string
	// Pilots is how many pilots or noise samples the model was learned from.
	Pilots int
	// ErrorRate is the share of symbol errors on the pilots of the last Train.
	ErrorRate float64
	// TrainSNR is the Γ that one of the paper's learners used, or 0.
	TrainSNR float64
	// Noise is "single" for the nearest-neighbour rule. Otherwise it is the form of the [Mixture]:
	// "gaussian" (with outliers, or priors), "scales", "covariances", "neighbour", "ring",
	// "clusters" or "codeword". Components is how many that has, or 1.
	Noise      string
	Components int
	// Equalizer is the structure in use: "none", "linear", "dfe" or "mlse". It is "" if none was
	// asked for. Taps counts those in use in its filter, Feedback the earlier symbols that it
	// cancels or holds in the trellis, and States that trellis's. Means is then "gain", or
	// "patterns" if they are not linear, and Precision is "identity".
	Equalizer              string
	Taps, Feedback, States int
}

// The names are part of the model file.
var (
	meansNames = [...]string{
		channel.Codebook: "codebook", channel.Gain: "gain", channel.Affine: "affine",
		channel.Amplifier: "amplifier", channel.Kernel: "kernel", channel.Centroids: "centroids",
	}
	precisionNames = [...]string{
		noise.White: "identity", noise.Circular: "circular", noise.Full: "covariance",
		noise.Robust: "robust", noise.Margin: "margin", noise.RobustMargin: "robust-margin",
	}
)

// Choice returns what the receiver decodes with.
func (r *Receiver) Choice() Choice {
	if !r.built() {
		return Choice{}
	}
	const maxInt = int(^uint(0) >> 1)
	own := r.engine.Choice()
	c := Choice{
		Learner: r.config.Learner, Means: meansNames[own.Means], Precision: precisionNames[own.Precision],
		Pilots: int(min(own.Pilots, uint64(maxInt))), ErrorRate: own.ErrorRate, TrainSNR: own.TrainSNR,
		Noise: noiseNames[density.None], Components: 1,
	}
	if d := r.engine.Density(); d != nil {
		c.Noise, c.Components = noiseNames[d.Form], d.Count
	}
	if e := r.decoder.equalizer; e.Active() {
		s := e.Saved()
		c = Choice{
			Means: meansNames[channel.Gain], Precision: precisionNames[noise.White], Pilots: int(min(s.Pilots, uint64(maxInt))), ErrorRate: s.ErrorRate,
			Noise: noiseNames[density.None], Components: 1, Equalizer: structureName(s.Structure), Taps: s.Taps, Feedback: len(s.Feedback), States: s.States,
		}
		if s.Bent() {
			c.Means = "patterns"
		}
	} else if e != nil {
		c.Equalizer = NoEqualizer.String()
	}
	if c.Learner != Auto && r.Trained() {
		c.Means, c.Precision = c.Learner.String(), c.Learner.String()
	}
	return c
}

package receiver

import (
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/noise"
)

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
	// asked for. Taps counts the taps in use in its filter, Feedback the earlier symbols that it
	// cancels or holds in the trellis, and States the trellis's states. Means is then "gain", or
	// "patterns" if the ISI is not linear, and Precision is "identity".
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

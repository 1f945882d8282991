package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/receiver"
)

// A description is what inspect says of a model.
type description struct {
	Codebook        string         `json:"codebook"` // "" for a user's own
	Dim             int            `json:"dim"`
	Window          [2]int         `json:"window"`
	Learner         string         `json:"learner"`
	Settings        map[string]any `json:"settings"` // by the names of their flags
	Trained         bool           `json:"trained"`
	MeansChoice     string         `json:"means_choice"`
	PrecisionChoice string         `json:"precision_choice"`
	Pilots          int            `json:"pilots"`
	TrainErrorRate  float64        `json:"train_error_rate,omitzero"`
	TrainSNR        float64        `json:"train_snr,omitzero"`
	SoftScale       float64        `json:"soft_scale"`
	SoftClip        float64        `json:"soft_clip"`
	Footprint       int            `json:"footprint_bytes"`
	Codewords       [][]float64    `json:"codewords"`
	Means           [][]float64    `json:"means"`
	Precision       [][]float64    `json:"precision"`
}

func describeModel(r *receiver.Receiver) (description, error) {
	c, choice, model := r.Config(), r.Choice(), r.NewModel()
	footprint, err := receiver.Footprint(c)
	d := description{
		Codebook: c.Codebook.Name(), Dim: c.Dim, Window: [2]int{c.Before, c.After}, Learner: c.Learner.String(), Settings: settingsOf(c),
		Trained: r.Trained(), MeansChoice: choice.Means, PrecisionChoice: choice.Precision,
		Pilots: choice.Pilots, TrainErrorRate: choice.ErrorRate, TrainSNR: choice.TrainSNR, Footprint: footprint,
		Codewords: slices.Collect(slices.Chunk(c.Codebook.AppendPoints(nil), c.Codebook.Dim())),
	}
	if size := c.Dim * (c.Before + 1 + c.After); d.Trained {
		d.SoftScale, d.SoftClip = model.SoftScale, model.SoftClip
		d.Means, d.Precision = slices.Collect(slices.Chunk(model.Means, size)), slices.Collect(slices.Chunk(model.Precision, size))
	}
	return d, err
}

// settingsOf returns the settings that are not zero, and the seed.
func settingsOf(c receiver.Config) map[string]any {
	m, k := c.Margin, c.Kernel
	settings := map[string]any{
		"real": c.Real, "memory": c.Memory, "no-phase-loop": c.NoPhaseLoop,
		"lambda": cmp.Or(m.Lambda, k.Lambda), "lambda-k": m.LambdaK, "shared-step": m.SharedStep, "frobenius": m.Frobenius,
		"steps": m.Steps, "batch": m.Batch, "train-snr": m.TrainSNR, "last-iterate": m.LastIterate, "degree": cmp.Or(m.Degree, k.Degree),
		"width": k.Width, "sigma": k.Sigma, "theta": k.Theta, "theorem-steps": k.TheoremSteps, "passes": k.Passes,
	}
	if m.AutoTrainSNR {
		settings["train-snr"] = "auto"
	}
	maps.DeleteFunc(settings, func(_ string, value any) bool { return value == false || value == 0 || value == 0.0 })
	settings["seed"] = c.Seed
	return settings
}

func (d description) String() string {
	var b strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&b, "%-10s %s\n", label, fmt.Sprintf(format, args...))
	}
	line("codebook", "%s: %d codewords of dimension %d", cmp.Or(d.Codebook, "your own"), len(d.Codewords), len(d.Codewords[0]))
	line("samples", "dimension %d, window %d,%d", d.Dim, d.Window[0], d.Window[1])
	learner := d.Learner
	for _, name := range slices.Sorted(maps.Keys(d.Settings)) {
		learner += strings.TrimSuffix(fmt.Sprintf(", %s %v", name, d.Settings[name]), " true")
	}
	line("learner", "%s", learner)
	if d.Trained {
		line("means", "%s", d.MeansChoice)
		line("precision", "%s", d.PrecisionChoice)
		if d.TrainSNR != 0 {
			line("train SNR", "Γ = %.3g", d.TrainSNR)
		}
		line("pilots", "%d", d.Pilots)
		if d.TrainErrorRate > 0 { // it is also 0 for a model that train did not make
			line("errors", "%.3g%% of the pilots in train", 100*d.TrainErrorRate)
		}
		line("soft bits", "scale %.3g, clipped at ±%.3g", d.SoftScale, d.SoftClip)
	} else {
		line("model", "none yet")
	}
	line("footprint", "%d bytes", d.Footprint)
	return b.String()
}

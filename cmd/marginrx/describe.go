package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/noise"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// A description is what inspect says of a model.
type description struct {
	OtherCodebooks []string `json:"other_codebooks,omitempty"` // all else is of the one in use

	Codebook        string          `json:"codebook"` // "" for a user's own
	Dim             int             `json:"dim"`
	Window          [2]int          `json:"window"`
	Learner         string          `json:"learner"`
	Settings        map[string]any  `json:"settings"` // by the names of their flags
	Trained         bool            `json:"trained"`
	MeansChoice     string          `json:"means_choice"`
	PrecisionChoice string          `json:"precision_choice"`
	Pilots          int             `json:"pilots"`
	TrainErrorRate  float64         `json:"train_error_rate,omitzero"`
	TrainSNR        float64         `json:"train_snr,omitzero"`
	SoftScale       float64         `json:"soft_scale"` // of the nearest-neighbour rule, as Precision is
	SoftClip        float64         `json:"soft_clip"`  // of the soft bits that are written
	Footprint       int             `json:"footprint_bytes"`
	Codewords       [][]float64     `json:"codewords"`
	Means           [][]float64     `json:"means"`
	Precision       [][]float64     `json:"precision"`
	NoiseChoice     string          `json:"noise_choice"`
	Components      int             `json:"components"`
	Findings        []noise.Finding `json:"findings,omitempty"`
	Mixture         *mixtureNumbers `json:"mixture,omitempty"`
	Equalizer       *isi.Report     `json:"equalizer,omitempty"`
}

// mixtureNumbers are a receiver.Mixture, with vectors and matrices as the description has them.
type mixtureNumbers struct {
	Shares     []float64     `json:"shares"`
	Offsets    [][]float64   `json:"offsets"`
	Precisions [][][]float64 `json:"precisions"`
	PerSymbol  [][][]float64 `json:"symbol_precisions,omitempty"`
	Priors     []float64     `json:"priors"`
	LogFloor   float64       `json:"log_floor"`
}

func rows[T any](values []T, width int) [][]T { return slices.Collect(slices.Chunk(values, width)) }

func describeModel(r *receiver.Receiver) (description, error) {
	c, choice, model := r.Config(), r.Choice(), r.NewModel()
	footprint, err := receiver.Footprint(c)
	book := r.Codebook()
	before, after := isi.Reach(c)
	d := description{
		Codebook: book.Name(), Dim: c.Dim, Window: [2]int{before, after}, Learner: c.Learner.String(), Settings: settingsOf(c),
		Trained: r.Trained(), MeansChoice: choice.Means, PrecisionChoice: choice.Precision,
		Pilots: choice.Pilots, TrainErrorRate: choice.ErrorRate, TrainSNR: choice.TrainSNR, Footprint: footprint,
		Codewords:   rows(book.AppendPoints(nil), book.Dim()),
		NoiseChoice: choice.Noise, Components: choice.Components, Findings: noise.Explain(r), Equalizer: isi.Explain(r),
	}
	d.OtherCodebooks = nameOthers(codebooksOf(r), book)
	if size := c.Dim * (c.Before + 1 + c.After); d.Trained && d.Equalizer == nil {
		d.SoftScale, d.SoftClip = model.SoftScale, model.SoftClip
		d.Means, d.Precision = rows(model.Means, size), rows(model.Precision, size)
	}
	if m := r.NewMixture(); m != nil {
		d.SoftClip = m.SoftClip
		d.Mixture = &mixtureNumbers{
			Shares: m.Shares, Offsets: rows(m.Offsets, c.Dim), Priors: m.Priors, LogFloor: m.LogFloor,
			Precisions: rows(rows(m.Precisions, c.Dim), c.Dim), PerSymbol: rows(rows(m.PerSymbol, c.Dim), c.Dim),
		}
	}
	return d, err
}

// nameOthers returns the names of the books that are not in use.
func nameOthers(books []*codebook.Codebook, inUse *codebook.Codebook) (names []string) {
	for _, other := range books {
		if other != inUse {
			names = append(names, cmp.Or(other.Name(), fmt.Sprintf("your own of %d codewords", other.Len())))
		}
	}
	return names
}

// A listing is the text of a description: a label and its value on each line.
type listing struct{ strings.Builder }

func (l *listing) line(label, format string, args ...any) {
	fmt.Fprintf(l, "%-10s %s\n", label, fmt.Sprintf(format, args...))
}

// codebooks lists the one in use, and any others.
func (l *listing) codebooks(name string, codewords [][]float64, others []string) {
	l.line("codebook", "%s: %d codewords of dimension %d", cmp.Or(name, "your own"), len(codewords), len(codewords[0]))
	if len(others) > 0 {
		l.line("not in use", "%s", strings.Join(others, ", "))
	}
}

// settingsOf returns the settings that are not zero, and the seed.
func settingsOf(c receiver.Config) map[string]any {
	m, k := c.Margin, c.Kernel
	settings := map[string]any{
		"real": c.Real, "memory": c.Memory, "no-phase-loop": c.NoPhaseLoop, "components": c.Components,
		"lambda": cmp.Or(m.Lambda, k.Lambda), "lambda-k": m.LambdaK, "shared-step": m.SharedStep, "frobenius": m.Frobenius,
		"steps": m.Steps, "batch": m.Batch, "train-snr": m.TrainSNR, "last-iterate": m.LastIterate, "degree": cmp.Or(m.Degree, k.Degree),
		"width": k.Width, "sigma": k.Sigma, "theta": k.Theta, "theorem-steps": k.TheoremSteps, "passes": k.Passes,
	}
	if isi.Asked(c) {
		settings["equalizer"] = c.Equalizer.String()
	}
	if c.Equalizer == receiver.AutoEqualizer || c.Equalizer == receiver.MLSEEqualizer {
		settings["states"] = c.States
	}
	if m.AutoTrainSNR {
		settings["train-snr"] = "auto"
	}
	maps.DeleteFunc(settings, func(_ string, value any) bool { return value == false || value == 0 || value == 0.0 })
	settings["seed"] = c.Seed
	return settings
}

func (d description) String() string {
	var b listing
	line := b.line
	b.codebooks(d.Codebook, d.Codewords, d.OtherCodebooks)
	line("samples", "dimension %d, window %d,%d", d.Dim, d.Window[0], d.Window[1])
	learner := d.Learner
	for _, name := range slices.Sorted(maps.Keys(d.Settings)) {
		learner += strings.TrimSuffix(fmt.Sprintf(", %s %v", name, d.Settings[name]), " true")
	}
	line("learner", "%s", learner)
	if q := d.Equalizer; q != nil {
		line("equaliser", "%v", q)
		line("delay", "%d symbols beyond the window", q.Delay)
		if q.MainPath != 0 {
			line("main path", "at an offset of %d", q.MainPath)
		}
		line("echoes", "%s", q.EchoText())
	}
	if d.Trained {
		line("means", "%s", d.MeansChoice)
		line("precision", "%s", d.PrecisionChoice)
		soft := fmt.Sprintf("scale %.3g", d.SoftScale)
		if d.Mixture != nil {
			soft = "from the mixture"
			line("noise", "%s, %d-component mixture", d.NoiseChoice, d.Components)
		}
		for _, finding := range d.Findings {
			line("found", "%s", finding.Text)
		}
		if d.TrainSNR != 0 {
			line("train SNR", "Γ = %.3g", d.TrainSNR)
		}
		line("pilots", "%d", d.Pilots)
		if d.TrainErrorRate > 0 { // it is also 0 for a model that train did not make
			line("errors", "%.3g%% of the pilots in train", 100*d.TrainErrorRate)
		}
		if d.SoftClip > 0 { // an equaliser does not give it
			line("soft bits", "%s, clipped at ±%.3g", soft, d.SoftClip)
		}
	} else {
		line("model", "none yet")
	}
	line("footprint", "%d bytes", d.Footprint)
	return b.String()
}

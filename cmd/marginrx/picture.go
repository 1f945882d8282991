package main

import (
	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/chart"
	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/receiver"
)

// plotSymbols is the most samples in a picture. More would only blot it.
const plotSymbols = 5000

// plotFlag declares --plot. Its value is "" unless it is given.
func plotFlag(flags *pflag.FlagSet, usage string) *string {
	path := new(string)
	formatFlag(flags, path, "plot", usage, func(name string) error {
		_, err := chart.FormatOf(name)
		return err
	})
	return path
}

// A picture is a figure's file. It is created before the work, so that a bad path
// wastes none.
type picture struct {
	out    *files.Output
	format chart.Format
}

// createPicture returns nil for the path "".
func createPicture(e *env, path string) (*picture, error) {
	if path == "" {
		return nil, nil
	}
	format, err := chart.FormatOf(path)
	if err != nil {
		return nil, err
	}
	out, err := e.files.Create(path)
	return &picture{out, format}, err
}

// draw writes and commits the picture, if there is one.
func (p *picture) draw(figure chart.Figure) error {
	if p == nil {
		return nil
	}
	if err := figure.Write(p.out, p.format); err != nil {
		return err
	}
	return p.out.Commit()
}

// writeModelPlot draws vectors, each stacked with its neighbours, over a trained
// receiver's means and decision regions.
func writeModelPlot(e *env, path, title string, r *receiver.Receiver, vectors []float32) error {
	p, err := createPicture(e, path)
	if err != nil {
		return err
	}
	return p.draw(chart.Figure{Title: title, Panels: []chart.Panel{receiverPanel(r, vectors)}})
}

// receiverPanel shows the rule that r decodes by, which is its mixture if it has one.
func receiverPanel(r *receiver.Receiver, vectors []float32) chart.Constellation {
	panel := modelPanel(r.NewModel(), r.Codebook().AppendPoints(nil), vectors)
	if m := r.NewMixture(); m != nil {
		panel.Mixture = &chart.Mixture{Offsets: m.Offsets, Precisions: m.Precisions, PerSymbol: m.PerSymbol, Decode: r.NewDecoder().Decode}
	}
	return panel
}

// responsePanels show the channel that r's equaliser has learned.
func responsePanels(r *receiver.Receiver) []chart.Panel {
	const frequencies = 513
	profile := isi.NewProfile(r)
	impulse := chart.Levels{
		Title: "Impulse response", XLabel: "delay (symbols)", YLabel: "dB from the strongest path", Name: "taps", Stems: true,
		Guide: "limit of the estimate", GuideLevel: profile.Chance(),
	}
	if !isi.Active(r) {
		impulse.Title += ": no echoes found"
	}
	for _, path := range profile.Paths() {
		impulse.X, impulse.Y = append(impulse.X, float64(path.Delay)), append(impulse.Y, path.Level)
	}
	spectrum := chart.Levels{Title: "Frequency response", XLabel: "frequency (cycles a symbol)", YLabel: "dB from the peak", Name: "gain"}
	spectrum.X, spectrum.Y = profile.Spectrum(frequencies)
	return []chart.Panel{impulse, spectrum}
}

func modelPanel(m *receiver.Model, codewords []float64, vectors []float32) chart.Constellation {
	return chart.Constellation{
		Dim: m.Dim * (m.Before + 1 + m.After), Means: m.Means, Precision: m.Precision, Codebook: codewords, Vectors: vectors,
	}
}

// Package isi says what an equaliser has learned of intersymbol interference (ISI): the structure
// that it chose, and the channel's echoes.
package isi

import (
	"fmt"
	"strings"

	"github.com/marginrx/marginrx/receiver"
)

const mostEchoes = 5 // in a Report

// Reach returns the window as --window gives it, which is without an equaliser's decision delay.
func Reach(c receiver.Config) (before, after int) { return c.Before, c.After - c.Delay }

// Asked reports whether a receiver has an equaliser, even if that has chosen to do nothing.
func Asked(c receiver.Config) bool { return c.Equalizer != receiver.NoEqualizer }

// Active reports whether an equaliser decodes, and not the plain demapper.
func Active(r *receiver.Receiver) bool {
	return Asked(r.Config()) && r.Choice().Equalizer != receiver.NoEqualizer.String()
}

// A Report is what an equaliser chose.
type Report struct {
	Structure string `json:"structure"` // "none", "linear", "dfe" or "mlse"
	Taps      int    `json:"taps"`
	Feedback  int    `json:"feedback"`
	States    int    `json:"states"`
	Delay     int    `json:"delay"` // symbols that a decision waits for, beyond the window
	Nonlinear bool   `json:"nonlinear"`
	MainPath  int    `json:"main_path"` // the delay of the strongest
	Echoes    []Path `json:"echoes"`    // the strongest few
}

// Explain returns nil for a receiver with no equaliser, or one that has learned nothing.
func Explain(r *receiver.Receiver) *Report {
	if !Asked(r.Config()) || !r.Trained() {
		return nil
	}
	choice, profile := r.Choice(), NewProfile(r)
	echoes := profile.Echoes()
	return &Report{
		Structure: choice.Equalizer, Taps: choice.Taps, Feedback: choice.Feedback, States: choice.States,
		Delay: r.Config().Delay, Nonlinear: choice.Means == "patterns",
		MainPath: profile.path(profile.main).Delay, Echoes: echoes[:min(len(echoes), mostEchoes)],
	}
}

// String names the structure and its size.
func (r *Report) String() string {
	var text string
	switch taps, feedback := count(r.Taps, "tap"), count(r.Feedback, "symbol"); r.Structure {
	case receiver.LinearEqualizer.String():
		text = "a linear equaliser of " + taps
	case receiver.DFEEqualizer.String():
		text = fmt.Sprintf("a decision-feedback equaliser (DFE) of %s, with %s fed back", taps, feedback)
	case receiver.MLSEEqualizer.String():
		text = fmt.Sprintf("a sequence detector (MLSE) of %d states behind %s, with %s fed back", r.States, taps, feedback)
	default:
		return "no equaliser, as the pilots show no echoes worth undoing"
	}
	if r.Nonlinear {
		text += ", and non-linear means"
	}
	return text
}

// EchoText lists the echoes, with their delays from the strongest path.
func (r *Report) EchoText() string {
	if len(r.Echoes) == 0 {
		return "none that the pilots can show"
	}
	var texts []string
	for _, echo := range r.Echoes {
		lag, way := echo.Delay-r.MainPath, "late"
		if lag < 0 {
			lag, way = -lag, "early"
		}
		texts = append(texts, strings.Replace(fmt.Sprintf("%.1f dB, %s %s", echo.Level, count(lag, "symbol"), way), "-", "−", 1))
	}
	return strings.Join(texts, "; ")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/diagnose"
	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/input"
)

func decodeCommand() command {
	return command{
		name:    "decode",
		summary: "turn samples into symbols, bits or soft bits with a trained model",
		usage:   "--model MODEL --rx FILE [--output symbols|bits|llr|llr8] [-o FILE]",
		about: `Symbols take one byte each, or two above 256 codewords. Bits take one byte each. A soft bit
is the LLR ln P(1)/P(0), as float32 (llr) or int8 (llr8). The model stays as it is;
to follow a changing link, use receive.`,
		example: exampleModel + "marginrx decode --model link.mrx --rx link.sigmf-meta --output llr -o llr.f32",
		define: func(flags *pflag.FlagSet) func(*env) error {
			model := flags.String("model", "", "the `MODEL` that train or receive saved")
			rx, out := addSampleFlags(flags), addOutputFlags(flags)
			return func(e *env) error {
				if err := cmp.Or(require(flags, "model", "rx"), out.check()); err != nil {
					return err
				}
				return decode(e, *model, rx, out)
			}
		},
	}
}

func decode(e *env, model string, rxFlags *sampleFlags, outFlags *outputFlags) error {
	r, err := loadModel(e, model)
	if err != nil {
		return err
	}
	if !r.Trained() {
		return fmt.Errorf("%s has learned nothing yet; train it on pilots first", model)
	}
	rx, err := rxFlags.openFor(e, model, r.Config().Dim)
	if err != nil {
		return err
	}
	out, err := e.files.Create(*outFlags.path)
	if err != nil {
		return err
	}
	d, err := outFlags.newDecider(r, out, nil)
	if err != nil {
		return err
	}
	if err := decodeStream(e, d, rx, out); err != nil {
		return err
	}
	d.warnOfSkipped(e, rx.Name)
	return out.Commit()
}

func decodeStream(e *env, d *decider, rx *input.Samples, out *files.Output) error {
	line := e.progressLine(rx, out)
	defer line.Clear()
	config := d.r.Config()
	window := input.NewWindow(rx, config.Before, config.After)
	misfit := diagnose.NewMisfitWatch(d.r)
	return window.Each(func(samples []float32, n int) error {
		warnOfMisfit(e, misfit, rx, samples[config.Before*rx.Dim:][:n*rx.Dim])
		line.Update(window.Position)
		if err := d.decide(samples, n); err != nil {
			return err
		}
		return d.Flush()
	})
}

// warnOfMisfit names the mistake of decoding samples that are nothing like the model's.
func warnOfMisfit(e *env, watch *diagnose.MisfitWatch, rx *input.Samples, samples []float32) {
	if fault := watch.Add(samples); fault != "" {
		e.logf("warning: %s: %s; check --format, that a vector has the model's %d reals, and that the model is for this link, gain and phase",
			rx.Name, fault, rx.Dim)
	}
}

package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/chart"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/output"
	"github.com/marginrx/marginrx/receiver"
)

func inspectCommand() command {
	return command{
		name:     "inspect",
		summary:  "say what a model is for, and what its learner chose",
		usage:    "MODEL [--json] [--plot FILE [--rx FILE]]",
		operands: 1,
		example:  exampleModel + "marginrx inspect link.mrx --rx link.sigmf-meta --plot link.png",
		define: func(flags *pflag.FlagSet) func(*env) error {
			i := &inspector{flags: flags}
			flags.StringVar(&i.model, "model", "", "the `MODEL`, for those who prefer a flag")
			flags.BoolVar(&i.asJSON, "json", false, "print JSON, with the codebook, the means, the precision and any noise mixture in full")
			i.out = outFlag(flags, "write the description to `FILE` (default: standard output)")
			i.plot = plotFlag(flags, "draw to a .png or .svg `FILE`: the learned constellation and its decision regions, with any samples of --rx; or an equaliser's channel response; or each OFDM subcarrier's gain and noise")
			i.rx = addSampleFlags(flags)
			return i.run
		},
	}
}

type inspector struct {
	flags     *pflag.FlagSet
	model     string
	asJSON    bool
	out, plot *string
	rx        *sampleFlags
}

func (i *inspector) check() error {
	if (i.flags.NArg() == 1) == i.flags.Changed("model") {
		return usagef("name one model")
	}
	i.model = cmp.Or(i.model, i.flags.Arg(0))
	if *i.plot == "" {
		if err := forbid(i.flags, "without --plot", "rx"); err != nil {
			return err
		}
	}
	if !i.flags.Changed("rx") {
		return forbid(i.flags, "without --rx", "format", "dim", "skip", "limit", "no-checksum", "ignore-extensions")
	}
	return nil
}

func (i *inspector) run(e *env) error {
	if err := i.check(); err != nil {
		return err
	}
	model, err := openModel(e, i.model)
	if err != nil {
		return err
	}
	if model.ofdm != nil {
		d, err := describeOFDM(model.ofdm)
		if err != nil {
			return err
		}
		return i.write(e, d, func() error { return i.drawCarriers(e, d) })
	}
	d, err := describeModel(model.single)
	if err != nil {
		return err
	}
	return i.write(e, d, func() error { return i.draw(e, model.single) })
}

// write puts out a description, and draws the picture if one is wanted.
func (i *inspector) write(e *env, d fmt.Stringer, draw func() error) (err error) {
	report := []byte(d.String())
	if i.asJSON {
		if report, err = json.Marshal(d); err != nil {
			return err
		}
		report = append(report, '\n')
	}
	out, err := output.CreateText(e.files, *i.out, ".json")
	if err != nil {
		return err
	}
	if *i.plot != "" {
		if err := draw(); err != nil {
			return err
		}
	}
	return out.Finish(report)
}

func (i *inspector) drawCarriers(e *env, d ofdmDescription) error {
	if err := forbid(i.flags, "on an OFDM receiver, whose picture is each carrier's gain and noise", "rx"); err != nil {
		return err
	}
	if !d.Trained {
		return fmt.Errorf("%s has no channel at present, so there is none to draw", i.model)
	}
	p, err := createPicture(e, *i.plot)
	if err != nil {
		return err
	}
	return p.draw(chart.Figure{Title: i.model, Panels: carrierPanels(d)})
}

func (i *inspector) drawChannel(e *env, r *receiver.Receiver) error {
	if err := forbid(i.flags, "on a model with an equaliser, whose picture is the channel's response", "rx"); err != nil {
		return err
	}
	if !r.Trained() {
		return fmt.Errorf("%s has learned nothing yet, so it has no channel to draw", i.model)
	}
	p, err := createPicture(e, *i.plot)
	if err != nil {
		return err
	}
	return p.draw(chart.Figure{Title: i.model, Panels: responsePanels(r)})
}

func (i *inspector) draw(e *env, r *receiver.Receiver) error {
	if isi.Asked(r.Config()) {
		return i.drawChannel(e, r)
	}
	var vectors []float32
	if c := r.Config(); i.flags.Changed("rx") {
		rx, err := i.rx.openFor(e, i.model, c.Dim)
		if err != nil {
			return err
		}
		samples, err := rx.ReadUpTo(plotSymbols)
		if err == nil {
			err = rx.Finish()
		}
		if err != nil {
			return err
		}
		for size := (c.Before + 1 + c.After) * c.Dim; len(samples) >= size; samples = samples[c.Dim:] {
			vectors = append(vectors, samples[:size]...)
		}
	}
	return writeModelPlot(e, *i.plot, i.model, r, vectors)
}

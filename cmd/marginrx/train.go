package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/noise"
	"github.com/marginrx/marginrx/receiver"
)

// exampleCapture opens the examples that need a capture.
const exampleCapture = "marginrx simulate --codebook qam16 --symbols 20000 -o link\n"

// exampleModel opens the examples that need a model.
const exampleModel = exampleCapture + "marginrx train --codebook qam16 --rx link.sigmf-meta --tx link.tx.u8 --pilots 1000 -o link.mrx\n"

func trainCommand() command {
	return command{
		name:    "train",
		summary: "learn a decoder from pilots, or from noise alone",
		usage: "--codebook NAME|FILE --rx FILE --tx FILE [--pilots N] -o MODEL\n" +
			"--codebook NAME|FILE --noise FILE -o MODEL",
		about: `The default learner needs no tuning. The others are those of the papers. A flag that only
some learners take names them in brackets.`,
		example: exampleModel,
		define: func(flags *pflag.FlagSet) func(*env) error {
			t := &trainer{flags: flags, rx: addSampleFlags(flags), tx: addPilotFlags(flags)}
			flags.StringVar(&t.noise, "noise", "", "`FILE` of samples with no signal in them, in place of --rx and --tx")
			t.out = outFlag(flags, "write the model to `MODEL`")
			t.link = addLinkFlags(flags)
			return t.run
		},
	}
}

type trainer struct {
	flags *pflag.FlagSet
	rx    *sampleFlags
	tx    *pilotFlags
	link  *linkFlags
	noise string
	out   *string
}

func (t *trainer) check() error {
	if err := t.link.check(); err != nil {
		return err
	}
	if !t.flags.Changed("noise") {
		return require(t.flags, "rx", "tx", "out")
	}
	t.rx.path = t.noise
	if err := forbid(t.flags, "with --noise", "rx", "tx", "tx-format", "tx-skip", "pilots"); err != nil {
		return err
	}
	if t.link.equalized() {
		return usagef("--equalizer has no effect with --noise, which shows no echoes; train with --rx and --tx")
	}
	return require(t.flags, "out")
}

func (t *trainer) run(e *env) error {
	if err := t.check(); err != nil {
		return err
	}
	book, err := t.link.codebook(e)
	if err != nil {
		return err
	}
	out, err := createModel(e, *t.out, nil)
	if err != nil {
		return err
	}
	rx, err := t.rx.open(e, book)
	if err != nil {
		return err
	}
	r, err := t.link.newReceiver(book, rx.Dim)
	if err != nil {
		return err
	}
	learn := t.fromPilots
	if t.flags.Changed("noise") {
		learn = fromNoise
	}
	summary, err := learn(e, r, rx)
	if err != nil {
		return err
	}
	model, err := r.AppendModel(nil)
	if err != nil {
		return err
	}
	if err := out.Finish(model); err != nil {
		return err
	}
	e.logf("%s: %s, from %s", out.Name, chosen(r), summary)
	if found := noise.Summary(noise.Explain(r)); found != "" {
		e.logf("%s: %s", out.Name, found)
	}
	return nil
}

// chosen says what a trained receiver decodes with.
func chosen(r *receiver.Receiver) string {
	choice := r.Choice()
	demapper := fmt.Sprintf("%s means and %s precision", choice.Means, choice.Precision)
	switch equalizer := isi.Explain(r); {
	case equalizer == nil:
		return demapper
	case isi.Active(r):
		return equalizer.String()
	default:
		return fmt.Sprintf("%v; %s", equalizer, demapper)
	}
}

func (t *trainer) fromPilots(e *env, r *receiver.Receiver, rx *input.Samples) (summary string, err error) {
	tx, err := t.tx.open(e, r.Config().Codebook)
	if err != nil {
		return "", err
	}
	training, err := readTraining(e, t.tx, rx, tx, r.Config())
	if err != nil {
		return "", err
	}
	for _, finish := range []func() error{rx.Finish, tx.Finish, training.checkLengths} {
		if err := finish(); err != nil {
			return "", err
		}
	}
	if err := training.train(e, r); err != nil {
		return "", err
	}
	_, pilots := training.windowed()
	if pilots.Points != nil {
		return fmt.Sprintf("%d pilot points", pilots.Len()), nil
	}
	return fmt.Sprintf("%d pilots, of which it decodes %.3g%% wrongly", pilots.Len(), 100*r.Choice().ErrorRate), nil
}

func fromNoise(e *env, r *receiver.Receiver, rx *input.Samples) (summary string, err error) {
	if book := r.Config().Codebook; rx.Dim != book.Dim() {
		return "", fmt.Errorf("noise alone cannot tell where codewords of dimension %d land in vectors of dimension %d; train with --rx and --tx", book.Dim(), rx.Dim)
	}
	room := maxTrainingReals / rx.Dim
	samples, err := rx.ReadUpTo(room)
	if err != nil {
		return "", err
	}
	if err := rx.Finish(); err != nil {
		return "", err
	}
	n := len(samples) / rx.Dim
	if n == room && rx.Len() != int64(room) {
		e.logf("%s: training on the first %d samples, the most that are held", rx.Name, n)
	}
	if err := r.TrainNoise(samples); err != nil {
		return "", fmt.Errorf("training on %d samples of %s: %w", n, rx.Name, withRemedy(err))
	}
	return fmt.Sprintf("%d samples of noise", n), nil
}

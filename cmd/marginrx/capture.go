package main

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/progress"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// sampleFlags say where the received samples are.
type sampleFlags struct {
	path    string
	options input.Options
}

func addSampleFlags(flags *pflag.FlagSet) *sampleFlags {
	f := &sampleFlags{}
	flags.StringVar(&f.path, "rx", "", "received samples at the symbol rate: a `FILE`, or - for standard input")
	formatFlag(flags, &f.options.Format, "format",
		"the samples' `FORMAT`, where the extension does not tell: "+input.SampleFormats(), input.CheckSampleFormat)
	countFlag(flags, &f.options.Dim, "dim", 1, "a symbol's samples (its vector) have `N` real numbers: 2 for one I,Q pair, 4 for two antennas (default: the codebook's, or the model's)")
	countFlag(flags, &f.options.Skip, "skip", 0, "leave out the first `N` received vectors")
	countFlag(flags, &f.options.Limit, "limit", 1, "read at most `N` received vectors")
	flags.BoolVar(&f.options.SigMF.NoChecksum, "no-checksum", false, "do not verify a SigMF recording's SHA-512")
	flags.BoolVar(&f.options.SigMF.IgnoreExtensions, "ignore-extensions", false, "read a SigMF recording that requires an unknown extension")
	return f
}

// open opens the samples for a new receiver, which takes its dimension from them.
func (f *sampleFlags) open(e *env, book *codebook.Codebook) (*input.Samples, error) {
	options := f.options
	if options.Dim > receiver.MaxVectorDim {
		return nil, fmt.Errorf("--dim %d is over the limit of %d reals for a vector", options.Dim, receiver.MaxVectorDim)
	}
	if options.Dim == 0 {
		options.Dim, options.Widen = book.Dim(), true
	}
	rx, err := input.OpenSamples(e.files, f.path, options)
	if width, ok := errors.AsType[*input.WidthError](err); ok {
		return nil, fmt.Errorf("%w; pass --dim %d", err, width.Width)
	}
	if err == nil && rx.Dim != options.Dim {
		e.logf("%s has %d reals a sample: taking --dim %d", rx.Name, rx.Dim, rx.Dim)
	}
	return rx, err
}

// openFor opens the samples for a saved model of dimension dim.
func (f *sampleFlags) openFor(e *env, model string, dim int) (*input.Samples, error) {
	options := f.options
	if options.Dim != 0 && options.Dim != dim {
		return nil, fmt.Errorf("%s is a model for dimension %d, but --dim is %d", model, dim, options.Dim)
	}
	options.Dim = dim
	rx, err := input.OpenSamples(e.files, f.path, options)
	if width, ok := errors.AsType[*input.WidthError](err); ok {
		return nil, fmt.Errorf("%s is a model for dimension %d, but %s has %d reals a sample", model, dim, width.Name, width.Width)
	}
	return rx, err
}

// pilotFlags say what was sent.
type pilotFlags struct {
	flags        *pflag.FlagSet
	path, format string
	skip         int64
	count        int64 // 0 for all
}

func addPilotFlags(flags *pflag.FlagSet) *pilotFlags {
	f := &pilotFlags{flags: flags}
	flags.StringVar(&f.path, "tx", "", "`FILE` of the symbols or points that were sent, from the start of --rx")
	formatFlag(flags, &f.format, "tx-format", "the `FORMAT` of --tx, where the extension does not tell: u8, u16 or a sample format", input.CheckSentFormat)
	countFlag(flags, &f.skip, "tx-skip", 0, "leave out the first `N` symbols of --tx")
	countFlag(flags, &f.count, "pilots", 1, "learn from only the first `N` symbols of --tx")
	return f
}

func (f *pilotFlags) open(e *env, book *codebook.Codebook) (*input.Sent, error) {
	var waived sigmf.Options // by the flags of --rx, which hold for --tx too
	waived.NoChecksum, _ = f.flags.GetBool("no-checksum")
	waived.IgnoreExtensions, _ = f.flags.GetBool("ignore-extensions")
	tx, err := input.OpenSent(e.files, f.path, f.format, book, waived)
	if err != nil {
		return nil, err
	}
	return tx, tx.Skip(f.skip)
}

// checkLengths compares the files' lengths, as far as they are known by now.
func (f *pilotFlags) checkLengths(rx *input.Samples, tx *input.Sent) error {
	sent := tx.Total() - f.skip
	switch {
	case tx.Total() == input.Unknown:
		return nil
	case sent <= 0:
		return fmt.Errorf("%s has %d symbols, and --tx-skip %d leaves none", tx.Name, tx.Total(), f.skip)
	case sent < f.count:
		return fmt.Errorf("--pilots is %d, but %s has only %d symbols", f.count, tx.Name, sent)
	case rx == nil || rx.Total() == input.Unknown:
		return nil
	case sent > rx.Total():
		return longerError{tx.Name, rx.Name, sent, rx.Total(), rx.Dim}
	case f.count > rx.Len():
		return fmt.Errorf("--pilots is %d, but --skip and --limit leave only %d samples of %s", f.count, rx.Len(), rx.Name)
	}
	return nil
}

// A longerError says that more symbols were sent than received.
type longerError struct {
	tx, rx         string
	sent, received int64
	dim            int
}

func (e longerError) Error() string {
	return fmt.Sprintf("%s has %d symbols, but %s has only %d samples of dimension %d", e.tx, e.sent, e.rx, e.received, e.dim)
}

// progressLine returns a line for the reading of rx, or nil where nobody would
// see it or it would mix with results. Out may be nil.
func (e *env) progressLine(rx *input.Samples, out *files.Output) *progress.Line {
	if !files.IsTerminal(e.stderr) || out != nil && out.Terminal {
		return nil
	}
	return progress.New(e.stderr, rx.Len())
}

package main

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/output"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// The values of --output.
const (
	outputSymbols = "symbols"
	outputBits    = "bits"
	outputLLR     = "llr"
	outputLLR8    = "llr8"
)

// outputFlags say what is written for each symbol, and where.
type outputFlags struct {
	flags     *pflag.FlagSet
	path      *string
	kind      string
	positive  string
	int8Scale float64
}

func addOutputFlags(flags *pflag.FlagSet) *outputFlags {
	f := &outputFlags{flags: flags}
	f.path = outFlag(flags, "write to `FILE`, as text if it ends in .csv, .tsv or .txt (default: standard output)")
	choiceFlag(flags, &f.kind, "output", "`WHAT` to write", outputSymbols, outputBits, outputLLR, outputLLR8)
	choiceFlag(flags, &f.positive, "llr-positive", "the `BIT` that a positive LLR stands for", "1", "0")
	positiveFlag(flags, &f.int8Scale, "llr8-scale", "`COUNTS` of llr8 for one unit of log-likelihood ratio (default 8)")
	return f
}

func (f *outputFlags) check() error {
	if err := output.CheckName(*f.path); err != nil {
		return usagef("-o %s: %w", *f.path, err)
	}
	switch f.kind {
	case outputLLR8:
		return nil
	case outputLLR:
		return forbid(f.flags, "with --output llr; it is for llr8", "llr8-scale")
	}
	return forbid(f.flags, "with --output "+f.kind, "llr-positive", "llr8-scale")
}

// blockSymbols is the most that a framer decides at once.
const blockSymbols = 1 << 14

// decisions holds a receiver's output of the kind that was asked for, and writes it.
type decisions struct {
	*output.Writer
	kind    string
	bits    int // of the largest codebook
	symbols []uint16
	soft    []float32
	bytes   []int8
}

// A demapper is a receiver of either kind, as its output sees it.
type demapper interface {
	Codebook() *codebook.Codebook
	SetSoftFormat(receiver.SoftFormat) error
}

// newDecisions writes symbols of the codebook in use, and of any sections. It also sets r's
// soft-bit format, which goes by the flags alone and never by a saved model.
func (f *outputFlags) newDecisions(r demapper, out *files.Output, parts sections) (*decisions, error) {
	largest := r.Codebook()
	for _, part := range append(sections{{book: largest}}, parts...) {
		if f.kind != outputSymbols && part.book.Bits() == 0 {
			return nil, fmt.Errorf("--output %s needs a codebook whose size is a power of two, and this one has %d codewords", f.kind, part.book.Len())
		}
		if part.book.Len() > largest.Len() {
			largest = part.book
		}
	}
	if err := r.SetSoftFormat(receiver.SoftFormat{Invert: f.positive == "0", Int8Scale: float32(f.int8Scale)}); err != nil {
		return nil, usagef("--llr8-scale %g: %w", f.int8Scale, err)
	}
	return &decisions{Writer: output.NewWriter(out, largest.Len()), kind: f.kind, bits: largest.Bits()}, nil
}

// A decider turns the samples of one carrier into decisions.
type decider struct {
	*decisions
	r     *receiver.Receiver
	start receiver.Health
}

func (f *outputFlags) newDecider(r *receiver.Receiver, out *files.Output, parts sections) (*decider, error) {
	d, err := f.newDecisions(r, out, parts)
	if err != nil {
		return nil, err
	}
	return &decider{decisions: d, r: r, start: r.Health()}, nil
}

// decide adds the output for n symbols with their neighbours, and learns nothing.
func (d *decider) decide(samples []float32, n int) (err error) {
	switch d.kind {
	case outputLLR:
		n *= d.bits
		_, err = d.r.Soft(room(&d.soft, n), samples)
	case outputLLR8:
		n *= d.bits
		_, err = d.r.SoftInt8(room(&d.bytes, n), samples)
	default:
		_, err = d.r.Decode(room(&d.symbols, n), samples)
	}
	d.add(n)
	return err
}

// frame gives samples to a framer that reports one span a call, and adds its output. Books are the receiver's.
func (d *decider) frame(f *framer.Framer, books []*codebook.Codebook, samples []float32) (result framer.Result, err error) {
	switch d.kind {
	case outputLLR:
		result, err = f.Soft(room(&d.soft, blockSymbols*d.bits), samples)
	case outputLLR8:
		result, err = f.SoftInt8(room(&d.bytes, blockSymbols*d.bits), samples)
	default:
		result, err = f.Decode(room(&d.symbols, blockSymbols), samples)
	}
	if result.Written > 0 {
		d.SetBits(books[f.Spans()[0].Codebook].Bits())
		d.add(result.Written)
	}
	return result, err
}

// row gives an OFDM receiver one row with its known cells, and adds its output if keep is set.
func (d *decisions) row(r *ofdm.Receiver, cells, sent []float32, keep bool) (err error) {
	n, bits := len(sent)/2, r.Codebook().Bits()
	switch d.kind {
	case outputLLR:
		n, err = r.TrackSoft(room(&d.soft, n*bits), cells, sent)
		n *= bits
	case outputLLR8:
		n, err = r.TrackSoftInt8(room(&d.bytes, n*bits), cells, sent)
		n *= bits
	default:
		n, err = r.Track(room(&d.symbols, n), cells, sent)
	}
	if d.SetBits(bits); keep {
		d.add(n)
	}
	return err
}

// room makes a buffer n values long, and returns it.
func room[T any](buffer *[]T, n int) []T {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

// add writes the first n values that were decided.
func (d *decisions) add(n int) {
	switch d.kind {
	case outputLLR:
		d.Soft(d.soft[:n])
	case outputLLR8:
		d.SoftInt8(d.bytes[:n])
	case outputBits:
		d.Bits(d.symbols[:n])
	default:
		d.Symbols(d.symbols[:n])
	}
}

// health returns the receiver's health, with counts for this run alone.
func (d *decider) health() receiver.Health {
	h := d.r.Health()
	h.Symbols, h.Pilots, h.Restarts = h.Symbols-d.start.Symbols, h.Pilots-d.start.Pilots, h.Restarts-d.start.Restarts
	h.Skipped, h.Clipped = h.Skipped-d.start.Skipped, h.Clipped-d.start.Clipped
	return h
}

// warnOfSkipped mentions samples that could not be decoded.
func (d *decider) warnOfSkipped(e *env, name string) {
	if skipped := d.health().Skipped; skipped > 0 {
		e.logf("warning: %s: %d vectors hold a NaN or an infinity, and gave symbol 0 or soft bits of 0", name, skipped)
	}
}

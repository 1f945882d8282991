package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/output"
	"github.com/marginrx/marginrx/receiver"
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
	f.path = outFlag(flags, "write to `FILE`, as text if it ends in .csv or .txt (default: standard output)")
	choiceFlag(flags, &f.kind, "output", "`WHAT` to write", outputSymbols, outputBits, outputLLR, outputLLR8)
	choiceFlag(flags, &f.positive, "llr-positive", "the `BIT` that a positive soft bit stands for", "1", "0")
	positiveFlag(flags, &f.int8Scale, "llr8-scale", "`COUNTS` of llr8 for one unit of log-likelihood ratio (default 8)")
	return f
}

func (f *outputFlags) check() error {
	if ext := strings.ToLower(filepath.Ext(*f.path)); ext == ".npy" || ext == ".wav" || strings.HasPrefix(ext, ".sigmf") {
		return usagef("-o %s: the output is raw binary, or text in a .csv or .txt file, but never %s", *f.path, ext)
	}
	switch f.kind {
	case outputLLR8:
		return nil
	case outputLLR:
		return forbid(f.flags, "with --output llr; it is for llr8", "llr8-scale")
	}
	return forbid(f.flags, "with --output "+f.kind, "llr-positive", "llr8-scale")
}

// A decider turns samples into the output that was asked for.
type decider struct {
	*output.Writer
	r        *receiver.Receiver
	snapshot *receiver.Decoder // for pilots, if there is an equaliser
	kind     string
	bits     int
	start    receiver.Health
	symbols  []uint16
	soft     []float32
	bytes    []int8
}

// newDecider also sets r's soft-bit format, which goes by the flags alone and never by a saved model.
func (f *outputFlags) newDecider(r *receiver.Receiver, out *files.Output) (*decider, error) {
	book := r.Config().Codebook
	if f.kind != outputSymbols && book.Bits() == 0 {
		return nil, fmt.Errorf("--output %s needs a codebook whose size is a power of two, and this one has %d codewords", f.kind, book.Len())
	}
	if err := r.SetSoftFormat(receiver.SoftFormat{Invert: f.positive == "0", Int8Scale: float32(f.int8Scale)}); err != nil {
		return nil, usagef("--llr8-scale %g: %w", f.int8Scale, err)
	}
	d := &decider{Writer: output.NewWriter(out, book.Len()), r: r, kind: f.kind, bits: book.Bits(), start: r.Health()}
	if isi.Asked(r.Config()) {
		d.snapshot = r.NewDecoder()
	}
	return d, nil
}

// A demapper is a receiver or its snapshot.
type demapper interface {
	Decode(dst []uint16, samples []float32) (int, error)
	Soft(dst, samples []float32) (int, error)
	SoftInt8(dst []int8, samples []float32) (int, error)
}

// decide adds the output for n symbols, and learns from its decisions if track is set.
func (d *decider) decide(samples []float32, n int, track bool) error {
	return d.decideBy(d.r, samples, n, track)
}

func (d *decider) decideBy(fixed demapper, samples []float32, n int, track bool) (err error) {
	switch d.kind {
	case outputLLR:
		d.soft, err = fill(d.soft, n*d.bits, samples, track, fixed.Soft, d.r.TrackSoft)
		d.Soft(d.soft)
	case outputLLR8:
		d.bytes, err = fill(d.bytes, n*d.bits, samples, track, fixed.SoftInt8, d.r.TrackSoftInt8)
		d.SoftInt8(d.bytes)
	case outputBits:
		d.symbols, err = fill(d.symbols, n, samples, track, fixed.Decode, d.r.Track)
		d.Bits(d.symbols)
	default:
		d.symbols, err = fill(d.symbols, n, samples, track, fixed.Decode, d.r.Track)
		d.Symbols(d.symbols)
	}
	return err
}

// decidePilots is decide for symbols that the receiver also observes. Their bad vectors must be
// counted once, and an equaliser's stream must take them once.
func (d *decider) decidePilots(samples []float32, n int) error {
	if d.snapshot != nil {
		if err := d.r.FillDecoder(d.snapshot); err != nil && !errors.Is(err, receiver.ErrUntrained) {
			return err
		}
		return d.decideBy(d.snapshot, samples, n, false)
	}
	if !slices.ContainsFunc(samples, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
		return d.decide(samples, n, false)
	}
	counted := d.r.Health().Skipped
	err := d.decide(samples, n, false)
	d.start.Skipped += d.r.Health().Skipped - counted
	return err
}

// fill returns n values from one of two ways to decode. Until there is a model
// they are zeros, so that the output stays in step with the input.
func fill[T any](dst []T, n int, samples []float32, track bool, fixed, tracking func([]T, []float32) (int, error)) ([]T, error) {
	dst = slices.Grow(dst[:0], n)[:n]
	decode := fixed
	if track {
		decode = tracking
	}
	_, err := decode(dst, samples)
	if errors.Is(err, receiver.ErrUntrained) {
		clear(dst)
		return dst, nil
	}
	return dst, err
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

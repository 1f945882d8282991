package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/frame"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/text"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// frameFlags say where in a stream the pilots are.
type frameFlags struct {
	flags          *pflag.FlagSet
	length, offset int64 // length is 0 without frames
	pilotMap       string
}

func addFrameFlags(flags *pflag.FlagSet) *frameFlags {
	f := &frameFlags{flags: flags}
	countFlag(flags, &f.length, "frame", 1, "the pilots repeat in every frame of `N` symbols")
	countFlag(flags, &f.offset, "frame-offset", 0, "the first frame starts after `N` symbols")
	flags.StringVar(&f.pilotMap, "pilot-map", "", "the pilots' `POSITIONS` in a frame, from 0: a list such as 0-15,40,100-900/50, or a file of them")
	return f
}

func (f *frameFlags) check() error {
	if f.length == 0 {
		return forbid(f.flags, "without --frame", "pilot-map")
	}
	return nil
}

func (f *frameFlags) open(e *env, flags *pilotFlags, book *codebook.Codebook, rx *input.Samples) (*pilotPlan, error) {
	p := &pilotPlan{Layout: frame.Opening(0, frame.Endless, 0), framing: f, flags: flags}
	if !f.flags.Changed("tx") {
		return p, nil
	}
	var err error
	if p.tx, err = flags.open(e, book); err != nil {
		return nil, err
	}
	if f.length == 0 {
		p.Layout = frame.Opening(f.offset, frame.Endless, cmp.Or(flags.count, frame.Endless))
		return p, flags.checkLengths(rx, p.tx)
	}
	if p.repeated, err = p.tx.Read(int(min(cmp.Or(flags.count, frame.Endless), frame.MaxPilots+1))); err != nil {
		return nil, err
	}
	if err := flags.checkLengths(rx, p.tx); err != nil {
		return nil, err
	}
	p.Layout, err = f.layout(e, p.tx.Name, p.repeated.Len())
	return p, err
}

// layout places the pilots of the file tx in a frame.
func (f *frameFlags) layout(e *env, tx string, pilots int) (*frame.Layout, error) {
	const advice = "with --frame, --tx holds one frame's pilots, and --pilots N takes its first N"
	switch {
	case pilots > frame.MaxPilots:
		return nil, fmt.Errorf("%s: %w; %s", tx, frame.ErrTooManyPilots, advice)
	case int64(pilots) > f.length:
		return nil, fmt.Errorf("%s has %d pilots, but a frame has only %d symbols; %s", tx, pilots, f.length, advice)
	case !f.flags.Changed("pilot-map"):
		return frame.Opening(f.offset, f.length, int64(pilots)), nil
	}
	positions, err := f.positions(e)
	if err != nil {
		return nil, err
	}
	layout, err := frame.Mapped(f.offset, f.length, positions)
	if err != nil && frame.IsMap(f.pilotMap) {
		return nil, usagef("--pilot-map: %w", err)
	}
	if err != nil {
		return nil, files.Describe(f.pilotMap, err)
	}
	if len(positions) != pilots {
		return nil, fmt.Errorf("--pilot-map has %d positions, but %s has %d pilots", len(positions), tx, pilots)
	}
	return layout, nil
}

func (f *frameFlags) positions(e *env) ([]int64, error) {
	if frame.IsMap(f.pilotMap) {
		positions, err := frame.ParseMap(f.pilotMap)
		if err != nil {
			return nil, usagef("--pilot-map: %w", err)
		}
		return positions, nil
	}
	data, err := e.files.ReadFile(f.pilotMap, "a pilot map")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("--pilot-map %q is neither a list such as 0-15,40,100-900/50 nor a file", f.pilotMap)
	case err != nil:
		return nil, err
	}
	return readPositions(f.pilotMap, data)
}

var listSeparator = regexp.MustCompile(`\s*,\s*|\s+`)

// readPositions reads a file of numbers, or of ranges as --pilot-map takes them.
func readPositions(name string, data []byte) ([]int64, error) {
	if list := string(data); frame.IsMap(list) && strings.Contains(list, "-") {
		positions, err := frame.ParseMap(listSeparator.ReplaceAllString(strings.TrimSpace(list), ","))
		return positions, files.Describe(name, err)
	}
	var positions []int64
	for rows := text.NewReader(bytes.NewReader(data), text.Symbols); len(positions) <= frame.MaxPilots; {
		row, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF):
			return positions, nil
		case err != nil:
			return nil, fmt.Errorf("%s %w", name, err)
		case len(row.Values) != 1 || row.Values[0] != math.Floor(row.Values[0]) || math.Abs(row.Values[0]) > 1<<53:
			return nil, fmt.Errorf("%s line %d: %v is not one whole number", name, row.Line, row.Values)
		}
		positions = append(positions, int64(row.Values[0]))
	}
	return nil, fmt.Errorf("%s: %w", name, frame.ErrTooManyPilots)
}

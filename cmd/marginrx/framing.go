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
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/pilotmap"
	"github.com/marginrx/marginrx/cmd/internal/text"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// frameFlags say where in a stream the pilots are.
type frameFlags struct {
	flags          *pflag.FlagSet
	length, offset int64 // length is 0 without frames
	search, burst  bool
	pilotMap       string
	sections       sections
}

func addFrameFlags(flags *pflag.FlagSet) *frameFlags {
	f := &frameFlags{flags: flags}
	countFlag(flags, &f.length, "frame", 1, "the pilots repeat in every frame of `N` symbols")
	flags.Var(checkedFlag{set: f.setOffset}, "frame-offset", "the first frame starts after `N` symbols; auto finds the frames, and again after lost samples or idle gaps")
	flags.StringVar(&f.pilotMap, "pilot-map", "", "the pilots' `POSITIONS` in a frame, from 0: a list such as 0-15,40,100-900/50, or a file of them")
	flags.BoolVar(&f.burst, "burst", false, "every frame has a channel of its own [auto]")
	flags.Var(checkedFlag{set: f.sections.add}, "section", "from `POSITION:CODEBOOK` on, a frame's payload has that codebook; it may be repeated [auto]")
	return f
}

func (f *frameFlags) setOffset(s string) error {
	if f.offset, f.search = 0, strings.EqualFold(s, "auto"); f.search {
		return nil
	}
	if err := setCount(&f.offset, s, 0); err != nil {
		return fmt.Errorf("%w, or auto", err)
	}
	return nil
}

// repeats reports whether the pilots come again and again, rather than open the stream.
func (f *frameFlags) repeats() bool { return f.length > 0 || f.search }

func (f *frameFlags) check() error {
	if !f.repeats() {
		return forbid(f.flags, "without --frame", "pilot-map", "burst")
	}
	return nil
}

// open reads the pilots of a frame, which may have at most limit, or the first of those that open the stream.
// Rx, unless it is nil, must be long enough for them.
func (f *frameFlags) open(e *env, flags *pilotFlags, book *codebook.Codebook, rx *input.Samples, limit int) (*pilotPlan, error) {
	p := &pilotPlan{framing: f, flags: flags}
	if !f.flags.Changed("tx") {
		return p, nil
	}
	var err error
	if p.tx, err = flags.open(e, book); err != nil {
		return nil, err
	}
	wanted := cmp.Or(flags.count, math.MaxInt64)
	if !f.repeats() {
		if err := flags.checkLengths(rx, p.tx); err != nil {
			return nil, err
		}
		p.unread, p.end = wanted, f.offset
		return p, p.readPiece()
	}
	if p.pilots, err = p.tx.Read(int(min(wanted, int64(limit)+1))); err != nil {
		return nil, err
	}
	if err := flags.checkLengths(rx, p.tx); err != nil {
		return nil, err
	}
	const advice = "with --frame, --tx holds one frame's pilots, and --pilots N takes its first N"
	switch pilots := p.pilots.Len(); {
	case pilots > limit:
		return nil, fmt.Errorf("%s: %w; %s", p.tx.Name, pilotmap.LimitError(limit), advice)
	case f.length > 0 && int64(pilots) > f.length:
		return nil, fmt.Errorf("%s has %d pilots, but a frame has only %d symbols; %s", p.tx.Name, pilots, f.length, advice)
	case f.flags.Changed("pilot-map"):
		p.positions, err = f.positions(e, limit)
	}
	return p, err
}

// newFramer completes c with the frames and their pilots.
func (f *frameFlags) newFramer(r *receiver.Receiver, p *pilotPlan, c framer.Config) (_ *framer.Framer, err error) {
	if err := f.checkMap(r, p); err != nil {
		return nil, err
	}
	c.Length, c.Offset, c.Burst = f.length, f.offset, f.burst
	c.Pilots, c.Points, c.Map = p.pilots.Symbols, p.pilots.Points, p.positions
	if f.search {
		c.Sync = framer.Search
	}
	if c.Sections, err = f.sections.numbered(codebooksOf(r)); err != nil {
		return nil, err
	}
	frames, err := framer.New(r, c)
	if errors.Is(err, receiver.ErrSetting) {
		err = usageError{err}
	}
	return frames, err
}

// checkMap has the library judge the map alone, so that a fault is put down to it.
func (f *frameFlags) checkMap(r *receiver.Receiver, p *pilotPlan) error {
	if !f.flags.Changed("pilot-map") {
		return nil
	}
	_, err := framer.New(r, framer.Config{Length: f.length, Map: p.positions, Pilots: make([]uint16, len(p.positions))})
	return f.judgeMap(p, err)
}

// judgeMap says where the map is that has the fault err, or compares a sound one with the pilots.
func (f *frameFlags) judgeMap(p *pilotPlan, err error) error {
	switch {
	case err != nil && pilotmap.IsList(f.pilotMap):
		return usagef("--pilot-map: %w", err)
	case err != nil:
		return files.Describe(f.pilotMap, err)
	case len(p.positions) != p.pilots.Len():
		return fmt.Errorf("--pilot-map has %d positions, but %s has %d pilots", len(p.positions), p.tx.Name, p.pilots.Len())
	}
	return nil
}

func (f *frameFlags) positions(e *env, limit int) ([]int64, error) {
	if pilotmap.IsList(f.pilotMap) {
		positions, err := pilotmap.Parse(f.pilotMap, limit)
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
	return readPositions(f.pilotMap, data, limit)
}

var listSeparator = regexp.MustCompile(`\s*,\s*|\s+`)

// readPositions reads a file of numbers, or of ranges as --pilot-map takes them.
func readPositions(name string, data []byte, limit int) ([]int64, error) {
	if list := string(data); pilotmap.IsList(list) && strings.Contains(list, "-") {
		positions, err := pilotmap.Parse(listSeparator.ReplaceAllString(strings.TrimSpace(list), ","), limit)
		return positions, files.Describe(name, err)
	}
	var positions []int64
	for rows := text.NewReader(bytes.NewReader(data), text.Symbols); len(positions) <= limit; {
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
	return nil, fmt.Errorf("%s: %w", name, pilotmap.LimitError(limit))
}

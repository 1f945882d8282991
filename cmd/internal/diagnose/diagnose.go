// Package diagnose names the likely mistake when samples do not fit their pilots
// or their model: a shift, another sample format, another dimension.
package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/input"
)

const (
	// Pilots is the most pilots that are examined.
	Pilots = 1024
	// MaxShift is the largest shift that is tried, in either direction.
	MaxShift = 1024

	shiftBudget  = 1 << 26 // multiplications; long vectors get fewer shifts
	enoughPilots = 64      // to call a correlation absent
	maxOtherDim  = 16
	neighbours   = 4 // on each side, tried for interference between symbols
)

// Evidence is the start of a stream, and the pilots that are said to be in it.
type Evidence struct {
	Samples       []float32
	Dim           int
	Before, After int
	Others        []input.Reading // the same bytes in other formats

	Points    []float32
	CodeDim   int
	Symbols   []uint16 // nil if the pilots are not codewords
	Codewords int
	Positions []int // of each pilot among the samples, rising; nil if they open the stream

	// SuggestEqualizer makes --equalizer the remedy for echoes, and not a wider --window.
	SuggestEqualizer bool
	// ShiftAdvice says how to mend a stream in which the pilots come that many samples later than was said.
	ShiftAdvice func(shift int) string
}

// A Finding is what the evidence shows.
type Finding struct {
	// Unrelated reports that the samples, as they were read, do not depend on the
	// pilots, although these are many and varied enough to show it.
	Unrelated bool
	// Cause is a mistake that would explain a poor fit, with its remedy, or "".
	Cause string
	// Echoes reports that the Cause is interference between symbols.
	Echoes bool
}

// Mismatch describes pilots from the file tx that do not fit the samples of rx.
func (f Finding) Mismatch(tx, rx string) error {
	return fmt.Errorf("the pilots in %s do not match the samples in %s; %s", tx, rx, cmp.Or(f.Cause,
		"check that both start at the same symbol, that there is one sample a symbol and no carrier offset, and the codebook, --format and --dim; "+
			"under interference much stronger than the signal, give more pilots"))
}

// PoorFit is Mismatch for pilots that fit in part, and a Finding with a Cause.
func (f Finding) PoorFit(tx, rx string) error {
	return fmt.Errorf("the pilots in %s fit the samples in %s poorly; %s", tx, rx, f.Cause)
}

// A theory is another way to read the evidence.
type theory struct {
	match
	cause string
}

// Examine looks for a reading of the evidence that fits much better than the one given.
func Examine(e Evidence) Finding {
	n := min(len(e.Points)/e.CodeDim, Pilots)
	if e.Positions == nil {
		for i := range n {
			e.Positions = append(e.Positions, i)
		}
	}
	reached, _ := slices.BinarySearch(e.Positions, len(e.Samples)/e.Dim)
	if n = min(n, reached); n == 0 {
		return Finding{}
	}
	e.Positions = e.Positions[:n]
	sent, received := newPilots(e.Points, e.CodeDim, e.Positions), e.columns(e.Samples, e.Dim)
	given := sent.inWindow(received, e.Before, e.After)

	best := theory{match: given}
	for _, t := range slices.Concat(e.otherReadings(sent), []theory{e.bestShift(sent, received)}) {
		const preferEarlier = 1.05
		if t.sure && muchBetter(t.match, given) && t.share > preferEarlier*best.share {
			best = t
		}
	}
	finding := Finding{Unrelated: !given.sure && len(sent.positions) >= enoughPilots && len(sent.columns) > 0, Cause: best.cause}
	if !given.sure { // pilots that fit may well use few of the symbols
		finding.Cause = cmp.Or(e.symbolMistake(), best.cause, e.deadInput())
	}
	if finding.Cause != "" || !given.seen {
		return finding
	}
	if wider := sent.inWindow(received, e.Before+neighbours, e.After+neighbours); wider.sure && muchBetter(wider, given) {
		remedy := fmt.Sprintf("--window %d,%d", e.Before+neighbours/2, e.After+neighbours/2)
		if e.SuggestEqualizer {
			remedy = "--equalizer auto"
		}
		return Finding{Cause: "neighbouring samples hold much of each symbol (ISI); try " + remedy, Echoes: true}
	}
	return finding
}

// muchBetter reports whether a explains a multiple of what b does, or leaves a fraction of what b leaves.
func muchBetter(a, b match) bool {
	const factor, negligible = 2.5, 0.1
	return a.share > factor*b.share || factor*(1-a.share) < 1-b.share && a.share > b.share+negligible
}

// columns whitens as many vectors as the pilots and their shifts reach.
func (e Evidence) columns(reals []float32, dim int) [][]float64 {
	vectors := min(len(reals)/dim, e.Positions[len(e.Positions)-1]+MaxShift+1)
	return whiten(reals[:vectors*dim], dim)
}

func (e Evidence) bestShift(sent pilots, received [][]float64) theory {
	reach := min(MaxShift, shiftBudget/(2*len(e.Positions)*e.Dim*e.CodeDim))
	var best theory
	for distance := 1; distance <= reach; distance++ {
		if sent.frame > 0 && distance%sent.frame == 0 { // that is the same offset
			continue
		}
		for _, shift := range []int{distance, -distance} {
			const preferNearer = 1.2 // pilots that repeat fit at several shifts
			if m := sent.correlate(received, shift); m.sure && m.share > preferNearer*best.share {
				best = theory{m, fmt.Sprintf("they fit at an offset of %d samples: %s", shift, e.ShiftAdvice(shift))}
			}
		}
	}
	return best
}

// otherReadings tries other formats, then other dimensions, then both.
func (e Evidence) otherReadings(sent pilots) []theory {
	var theories []theory
	try := func(reals []float32, dim int, flags string) {
		if last := e.Positions[len(e.Positions)-1]; len(reals)/dim > last/8 {
			m := sent.correlate(e.columns(reals, dim), 0)
			theories = append(theories, theory{m, "they fit when the samples are read with " + flags})
		}
	}
	for _, other := range e.Others {
		try(other.Reals, e.Dim, "--format "+other.Format)
	}
	for dim := 1; dim <= maxOtherDim; dim++ {
		if dim != e.Dim {
			try(e.Samples, dim, fmt.Sprintf("--dim %d", dim))
		}
	}
	for _, other := range e.Others {
		if dim := e.CodeDim; dim != e.Dim {
			try(other.Reals, dim, fmt.Sprintf("--format %s --dim %d", other.Format, dim))
		}
	}
	return theories
}

// symbolMistake recognises files of something other than one symbol a number.
func (e Evidence) symbolMistake() string {
	if len(e.Symbols) < enoughPilots || e.Codewords <= 2 {
		return ""
	}
	var largest [2]uint16
	for i, symbol := range e.Symbols {
		largest[i%2] = max(largest[i%2], symbol)
	}
	even, odd := largest[0], largest[1]
	switch {
	case even > 0 && odd == 0:
		return "every second symbol is 0, as when wider integers are read as bytes; try --tx-format u16"
	case max(even, odd) == 1:
		return "the symbols are all 0 or 1, so they may be bits; give one number a symbol"
	}
	return ""
}

// deadInput recognises samples that can hold no signal where the pilots are.
func (e Evidence) deadInput() string {
	vector := func(position int) []float32 { return e.Samples[position*e.Dim:][:e.Dim] }
	var notFinite, stuck int
	for _, position := range e.Positions {
		if slices.ContainsFunc(vector(position), func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }) {
			notFinite++
		} else if slices.Equal(vector(position), vector(e.Positions[0])) {
			stuck++
		}
	}
	switch n := len(e.Positions); {
	case notFinite > n/2:
		return "most of those samples are NaN or infinite; check the capture, and --format"
	case stuck == n && n >= enoughPilots:
		return "those samples are all the same; check the capture, or --skip its silent start"
	}
	return ""
}

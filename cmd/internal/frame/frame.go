// Package frame says which symbols of a stream are pilots.
package frame

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// MaxPilots is the most pilots in a frame, all of which are held in memory.
const MaxPilots = 1 << 16

// A Kind is the part that a symbol plays.
type Kind int

// The kinds of symbol.
const (
	Lead Kind = iota // before the first frame
	Pilot
	Payload
)

// A Run is consecutive symbols of one kind.
type Run struct {
	Kind  Kind
	Len   int64
	First int64 // for pilots: which of the frame's pilots the run starts with
}

// A block is consecutive pilots of a frame.
type block struct{ start, end, first int64 }

// A Layout places the pilots in a stream.
type Layout struct {
	offset, length int64
	blocks         []block
}

// Endless is the length of a frame that never repeats.
const Endless = math.MaxInt64

// Opening returns frames of length symbols, from offset on, that each open with that many pilots.
func Opening(offset, length, pilots int64) *Layout {
	return &Layout{offset, length, []block{{0, pilots, 0}}}
}

// Mapped returns frames with pilots at positions, which must rise.
func Mapped(offset, length int64, positions []int64) (*Layout, error) {
	l := &Layout{offset: offset, length: length}
	for i, p := range positions {
		switch {
		case p < 0 || p >= length:
			return nil, fmt.Errorf("position %d is outside a frame of %d symbols (0–%d)", p, length, length-1)
		case i > 0 && p <= positions[i-1]:
			return nil, fmt.Errorf("position %d follows %d; positions must rise, in the order of the pilots", p, positions[i-1])
		case i > 0 && p == positions[i-1]+1:
			l.blocks[len(l.blocks)-1].end++
		default:
			l.blocks = append(l.blocks, block{p, p + 1, int64(i)})
		}
	}
	return l, nil
}

// At returns the rest of the run that a position of the stream is in. Runs end with their frame.
func (l *Layout) At(position int64) Run {
	if position < l.offset {
		return Run{Kind: Lead, Len: l.offset - position}
	}
	at := (position - l.offset) % l.length
	i := sort.Search(len(l.blocks), func(i int) bool { return l.blocks[i].end > at })
	if i == len(l.blocks) {
		return Run{Kind: Payload, Len: l.length - at}
	}
	b := l.blocks[i]
	if at < b.start {
		return Run{Kind: Payload, Len: b.start - at}
	}
	return Run{Kind: Pilot, Len: b.end - at, First: b.first + at - b.start}
}

// InFirstFrame reports whether a position comes before the second frame.
func (l *Layout) InFirstFrame(position int64) bool { return position-l.offset < l.length }

var (
	mapSyntax = regexp.MustCompile(`^[\d\s,/-]+$`)
	itemParts = regexp.MustCompile(`^(\d{1,15})(?:-(\d{1,15})(?:/(\d{1,15}))?)?$`)
	// ErrTooManyPilots says that a frame has more than MaxPilots.
	ErrTooManyPilots = errors.New("a frame has over " + strconv.Itoa(MaxPilots) + " pilots, which is the limit")
)

// IsMap reports whether s is meant for ParseMap, rather than as a file's name.
func IsMap(s string) bool { return mapSyntax.MatchString(s) }

// ParseMap returns the positions in a list such as "0-15,40,100-900/50": single
// positions, ranges with both ends, and ranges with a step.
func ParseMap(s string) ([]int64, error) {
	var positions []int64
	for item := range strings.SplitSeq(s, ",") {
		parts := itemParts.FindStringSubmatch(strings.TrimSpace(item))
		if parts == nil {
			return nil, fmt.Errorf("%q is not POSITION, FIRST-LAST or FIRST-LAST/STEP", item)
		}
		first := parseOr(parts[1], 0)
		last, step := parseOr(parts[2], first), parseOr(parts[3], 1)
		if last < first || step == 0 {
			return nil, fmt.Errorf("%q holds no positions", item)
		}
		if int64(len(positions))+(last-first)/step >= MaxPilots {
			return nil, ErrTooManyPilots
		}
		for p := first; p <= last; p += step {
			positions = append(positions, p)
		}
	}
	return positions, nil
}

func parseOr(digits string, absent int64) int64 {
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return n
	}
	return absent
}

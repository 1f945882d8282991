package framer

import (
	"fmt"
	"slices"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/internal/preamble"
)

// Limits on a frame's pilots.
const (
	MaxPilots = 1 << 16 // in a frame
	// MinPilots is the fewest that Hinted and Search take. Noise and payload look like fewer too often.
	MinPilots = preamble.MinPilots

	maxPlace    = 1 << 60 // so that sums of places cannot overflow
	maxSpans    = 1 << 20
	maxLateness = 1 << 20 // of a hint after its frame's start; so many symbols are held
)

// Config describes the frames. Its zero value has no pilots, and passes every symbol to the
// receiver as payload, which suits a blind or a trained one. New copies the slices.
type Config struct {
	// Length is the symbols in a frame, pilots included. With 0 the payload runs until the
	// next pilots, which are looked for once its last section has begun, and with Fixed never come.
	Length int64
	// Pilots are the symbols that every frame has, from the codebook that is in use at New.
	// Points gives them instead as what was sent, in the codebook's dimension and units.
	Pilots []uint16
	Points []float32
	// Map is each pilot's position in the frame, rising from 0. Without it they open the frame.
	Map []int64

	Sync Sync
	// Offset is the symbols from the start of the stream to the first frame, with Fixed. With
	// hints it is those from a hint to its frame, and may be negative.
	Offset int64

	// InPlace gives one output for every input symbol, and not for the payload alone.
	InPlace bool
	Learn   Learning
	// Burst says that every frame has a channel of its own; see [receiver.Receiver.StartBurst].
	Burst bool
	// Sections give parts of the payload other codebooks, in rising order. Before the first,
	// the codebook is the pilots'.
	Sections []Section
	// Spans is the most that one call may report in [Framer.Spans]. A call returns early
	// when it has that many. With 0 none are reported.
	Spans int
}

// A Sync is a way to tell where frames open.
type Sync int

// The ways to synchronise.
const (
	// Fixed frames follow one another from Offset on.
	Fixed Sync = iota
	// Hinted frames open at a [Framer.Hint], or where the last one ends, but only if the samples
	// show the pilots there. So hints may be false or missing.
	Hinted
	// Search finds frames by their pilots, after lost samples and idle gaps too.
	Search
	// Trusted frames open at every hint and nowhere else. They may have few pilots, or none.
	Trusted
)

// Learning says what the receiver learns from.
type Learning int

// The kinds of learning.
const (
	FromAll        Learning = iota // pilots, and decisions on the payload
	FromPilots                     // pilots alone
	FromFirstFrame                 // the first frame's pilots; the receiver is frozen from the second frame on
)

// A Section is the payload from one position of a frame up to the next section.
type Section struct {
	Start int64
	// Codebook is an index for [receiver.Receiver.UseCodebook], or Ask.
	Codebook int
}

// Ask is the codebook of a section that the host chooses in each frame, once it has read the
// header before it; see [Framer.Choose].
const Ask = -1

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", receiver.ErrSetting, fmt.Sprintf(format, args...))
}

func (c *Config) checked() bool { return c.Sync == Hinted || c.Sync == Search }

func (c *Config) check(pilots int) error {
	switch {
	case c.Sync < Fixed || c.Sync > Trusted:
		return invalid("there is no way to synchronise numbered %d", int(c.Sync))
	case c.Learn < FromAll || c.Learn > FromFirstFrame:
		return invalid("there is no kind of learning numbered %d", int(c.Learn))
	case c.Length < 0 || c.Length > maxPlace:
		return invalid("a frame cannot have %d symbols", c.Length)
	case c.Spans < 0 || c.Spans > maxSpans:
		return invalid("%d spans is outside 0 to %d", c.Spans, maxSpans)
	case pilots > MaxPilots:
		return fmt.Errorf("%w of %d pilots in a frame: there are %d", receiver.ErrLimit, MaxPilots, pilots)
	case c.Length > 0 && int64(pilots) > c.Length:
		return invalid("a frame of %d symbols cannot hold %d pilots", c.Length, pilots)
	case c.checked() && pilots < MinPilots:
		return invalid("finding frames, or checking hints, takes %d pilots, and there are %d", MinPilots, pilots)
	case c.Offset > maxPlace || c.Offset < 0 && c.Sync == Fixed:
		return invalid("the first frame cannot start at %d", c.Offset)
	case c.Offset < -maxLateness:
		return fmt.Errorf("%w of %d symbols from a frame to its hint: the offset is %d", receiver.ErrLimit, maxLateness, c.Offset)
	case c.Offset != 0 && c.Sync == Search:
		return invalid("a search takes no offset")
	case c.Burst && c.Learn == FromFirstFrame:
		return invalid("bursts must each be learned, and not the first frame alone")
	case len(c.Map) > 0 && len(c.Map) != pilots:
		return invalid("the map has %d positions for %d pilots", len(c.Map), pilots)
	}
	return c.checkPositions("pilot", c.Map)
}

func (c *Config) checkPositions(what string, positions []int64) error {
	for i, p := range positions {
		switch {
		case p < 0 || p >= c.frameLength():
			return invalid("%s position %d is outside a frame of %d symbols", what, p, c.Length)
		case i > 0 && p <= positions[i-1]:
			return invalid("%s position %d follows %d; positions must rise", what, p, positions[i-1])
		}
	}
	return nil
}

func (c *Config) checkSections(codebooks int) error {
	var starts []int64
	for _, s := range c.Sections {
		if starts = append(starts, s.Start); s.Codebook < Ask || s.Codebook >= codebooks {
			return invalid("a section has codebook %d, and the receiver has 0 to %d", s.Codebook, codebooks-1)
		}
	}
	return c.checkPositions("section", starts)
}

// frameLength returns Length, or endless in place of 0.
func (c *Config) frameLength() int64 {
	if c.Length == 0 {
		return endless
	}
	return c.Length
}

// positions returns each pilot's position in the frame.
func (c *Config) positions(pilots int) []int64 {
	positions := slices.Clone(c.Map)
	for i := len(positions); i < pilots; i++ {
		positions = append(positions, int64(i))
	}
	return positions
}

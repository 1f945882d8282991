package framer

import (
	"cmp"
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/internal/preamble"
)

const (
	// How sure a match must be, in standard normal deviations. A host's detector picks its hints from
	// every place in the stream, so chance must pass rarely (1e-7), unless a frame is also due (1e-2).
	certain, plausible = 5.2, 2.3
	// hysteresis is how much surer a rival must be to displace a frame that is due. Under echoes every
	// strong path shows the pilots, and a change of path is a new channel to an equaliser.
	hysteresis = 3.0
	// stride is how far the finder runs ahead of the output, beyond what a frame's rivals need.
	stride = 256
	// spareHints is the room for hints ahead of the samples.
	spareHints = 1024
)

// An opening is a place where a frame may start. Its length is 0 unless a hint gave one.
type opening struct{ start, length int64 }

// A finder decides where the next frame opens. It judges each candidate once, in order, and of
// those within reach of one another takes the surest. Its verdicts depend on the samples alone,
// and not on how they arrived.
type finder struct {
	f    *Framer
	test *preamble.Test
	searcher

	reach int64 // starts closer than this are rivals
	slip  int64 // how far inside the last frame the next may open

	hints  []opening // rising; those before cursor have been judged
	cursor int64     // the first place that has not been judged
	due    int64     // or endless
	missed int       // frames that were due since the last one found
	best   opening
	match  float64 // best's certainty, or −∞ if there is none
	bonus  float64 // its hysteresis
	// With hints most frames have no rival, and need only be sure enough. So match is a lower bound,
	// if rough is set, until a rival has it measured in full at the frequency of that time.
	rough     bool
	frequency float64
}

// init returns the symbols that must be held before and after the next one.
func (d *finder) init(f *Framer, test *preamble.Test) (history, lookahead int) {
	c := &f.config
	d.f, d.test, d.reach, d.missed = f, test, 1, 1
	extent := 0
	if test != nil {
		extent = test.Extent()
	}
	if c.Sync == Fixed {
		return extent, 0
	}
	if c.checked() {
		d.reach, d.slip = max(1, min(int64(extent), c.frameLength()-int64(f.pilots.count))), int64(f.pilots.count)
	}
	lookahead = stride + int(d.reach) + extent + int(max(0, -c.Offset))
	if c.Sync == Search {
		history, more := d.initSearch()
		return int(d.slip) + history, lookahead + more
	}
	// Every place that is held may have a hint.
	d.hints = make([]opening, 0, spareHints+lookahead+f.r.Config().After+pilotPiece+int(d.slip+min(max(0, c.Offset), maxLateness)))
	return int(d.slip), lookahead
}

func (d *finder) restart(place int64) {
	d.cursor, d.due, d.match, d.inStep = place, endless, math.Inf(-1), false
	if d.f.config.Sync == Fixed {
		d.due = place + d.f.config.Offset
	}
	if d.screen != nil {
		d.screen.Forget()
	}
}

func (d *finder) addHint(hint opening) error {
	stale := d.f.place - d.slip
	if len(d.hints) == cap(d.hints) {
		d.hints = slices.Delete(d.hints, 0, d.hintAt(stale))
	}
	switch i := d.hintAt(hint.start); {
	case hint.start < stale:
	case i < len(d.hints) && d.hints[i].start == hint.start:
		d.hints[i].length = cmp.Or(hint.length, d.hints[i].length)
	case len(d.hints) == cap(d.hints):
		return receiver.ErrLimit
	default:
		d.hints = slices.Insert(d.hints, i, hint)
	}
	return nil
}

// hintAt returns the index of the first hint at or after a place.
func (d *finder) hintAt(place int64) int {
	i, _ := slices.BinarySearchFunc(d.hints, place, func(h opening, place int64) int { return cmp.Compare(h.start, place) })
	return i
}

// follow begins to look for the frame after fr. If that has an end, the next may be due there.
func (d *finder) follow(fr *frame, due bool) {
	if d.match > math.Inf(-1) {
		d.noteFrame(d.match)
	}
	d.due, d.missed, d.match = endless, 0, math.Inf(-1)
	d.cursor = fr.start + max(1, d.f.pilots.end())
	if sections := d.f.config.Sections; len(sections) > 0 {
		d.cursor = max(d.cursor, fr.start+sections[len(sections)-1].Start)
	}
	if fr.end < endless {
		if d.cursor = fr.end - min(d.slip, (fr.end-fr.start)/2); due && d.f.config.Sync != Trusted {
			d.due = fr.end
		}
	}
	d.inStep = d.screen != nil && d.due < endless
}

// find returns the next frame if it is known, and otherwise the first place where it may start.
func (d *finder) find() (next opening, found bool) {
	if d.f.config.Sync == Fixed {
		return opening{start: d.due}, true
	}
	if d.inStep && !d.checkDue() {
		return opening{start: d.cursor}, false
	}
	for {
		limit := d.f.place + stride
		if d.match > math.Inf(-1) {
			limit = d.best.start + d.reachOf(d.best)
			if d.cursor >= limit {
				return d.best, true
			}
		}
		if d.cursor >= limit || !d.advance(limit) {
			break
		}
	}
	if d.match > math.Inf(-1) {
		return d.best, false
	}
	return opening{start: d.cursor}, false
}

func (d *finder) reachOf(o opening) int64 {
	if o.length > 0 {
		return max(1, min(d.reach, o.length-int64(d.f.pilots.count)))
	}
	return d.reach
}

// advance moves the cursor towards limit, past one candidate at most. It reports false if it must
// wait for samples or their hints.
func (d *finder) advance(limit int64) bool {
	s := &d.f.stream
	if s.ended && d.cursor >= s.end {
		d.cursor = limit
		return d.match > math.Inf(-1)
	}
	candidate, proposed, ok := d.nextCandidate(min(limit, d.due+1))
	if !ok || d.cursor > candidate.start {
		return ok
	}
	match, ok := d.judge(candidate.start, proposed)
	if !ok {
		return false
	}
	bonus := 0.0
	if candidate.start == d.due {
		if d.test.Echoes() {
			bonus = hysteresis
		}
		d.due, d.missed = min(d.due+d.f.config.frameLength(), endless), d.missed+1
	}
	if match > math.Inf(-1) && (d.match == math.Inf(-1) || match+bonus > d.rank()) {
		d.best, d.match, d.bonus = candidate, match, bonus
	}
	d.cursor++
	return true
}

// rank returns what a rival must exceed to displace the best so far.
func (d *finder) rank() float64 {
	if d.rough {
		d.match, d.rough = d.test.Match(d.f.stream.from(d.best.start), d.frequency, math.Inf(1)).Certainty(), false
	}
	return d.match + d.bonus
}

// nextCandidate moves the cursor to the first place before limit that is due, or is proposed by a
// hint or the screen. If it finds none, the cursor ends beyond the opening that it returns.
func (d *finder) nextCandidate(limit int64) (_ opening, proposed, ok bool) {
	if d.screen != nil {
		return d.nextScreened(limit)
	}
	s, late := &d.f.stream, max(0, -d.f.config.Offset)
	if s.ended {
		late = 0
	}
	// Hints yet to come cannot point further back than this.
	if limit = min(limit, s.end-late); limit <= d.cursor {
		return opening{}, false, false
	}
	next := opening{start: d.due}
	if i := d.hintAt(d.cursor); i < len(d.hints) && d.hints[i].start <= d.due {
		next, proposed = d.hints[i], true
	}
	if d.cursor = min(next.start, limit); d.cursor == limit {
		next.start = limit - 1
	}
	s.has(next.start + 1 + late)
	return next, proposed, true
}

// judge returns how surely the pilots are at a place, or −∞ if not surely enough. It reports
// false if it must wait for samples.
func (d *finder) judge(start int64, proposed bool) (match float64, ok bool) {
	s := &d.f.stream
	switch {
	case d.test == nil:
		return 0, true
	case !s.has(start + int64(d.test.Extent())):
		return math.Inf(-1), s.ended
	case d.screen != nil:
		return d.judgeFound(start)
	case proposed && start == d.due:
		return d.present(start, plausible), true
	}
	return d.present(start, certain), true
}

// present returns the certainty of the pilots at a place, or −∞ if neither they nor their echoes
// reach what is needed. The echoes together show that the pilots are near, but only one path says where.
func (d *finder) present(start int64, needed float64) float64 {
	samples, frequency := d.f.stream.from(start), d.f.r.Health().Frequency
	enough := math.Inf(1)
	if d.screen == nil && d.match == math.Inf(-1) {
		enough, d.rough, d.frequency = needed, true, frequency
	}
	match := d.test.Match(samples, frequency, enough).Certainty()
	if match >= needed || d.test.Echoes() && d.test.MatchEchoes(samples, frequency, needed).Certainty() >= needed {
		return match
	}
	return math.Inf(-1)
}

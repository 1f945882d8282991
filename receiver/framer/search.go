package framer

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/preamble"
)

const (
	// discovered is how sure a match must be at a place where nothing was due. Every place of the
	// stream is tried, so chance must pass less than once in 1e9.
	discovered = 6.2
	// fall is how far below the usual certainty a frame that is due may be, and be taken without a
	// look at its neighbours. A smaller one costs time; a larger one misses slips of pilots that
	// resemble their own shifts.
	fall = 3.0
	// usualFrames is how many frames the usual certainty remembers.
	usualFrames = 4
	// coastFrames is how many frames may go missing before one that is due must be certain.
	coastFrames = 4
	// A match that is not sure may be confirmed by up to maxWitnesses later frames, which must lie
	// within maxWait symbols. Each adds to the latency of a start, and to the memory.
	maxWitnesses, maxWait = 7, 1 << 17
	// promising is the certainty that each frame must hold, for a wait for the next to be worth it.
	promising = 2.0
	// unlike is how many times a match's evidence a witness may have. With more, the match was
	// chance ahead of a signal's start.
	unlike = 2.5
	// edge is the change of power that shows the start or the end of a burst.
	edge = 2.0
	// maxSlip bounds how much of the last frame is searched, after lost samples.
	maxSlip = 4096
)

// A searcher is the part of a finder that needs no hints.
type searcher struct {
	screen    *preamble.Screen // nil unless it searches
	witnesses int
	inStep    bool    // the frame that is due has yet to be tried, ahead of any search
	usual     float64 // certainty of recent frames
}

func (d *finder) initSearch() (history, lookahead int) {
	length := d.f.config.Length
	d.screen, d.slip = d.test.NewScreen(), min(d.f.config.frameLength()/2, maxSlip)
	if length > 0 {
		d.witnesses = int(min(maxWitnesses, maxWait/length))
	}
	return d.screen.Margin() + d.test.Pilots(), d.screen.Margin() + d.witnesses*int(length)
}

func (d *finder) noteFrame(match float64) {
	if d.usual == 0 {
		d.usual = match
	}
	d.usual += (match - d.usual) / usualFrames
}

// rise returns the power at a frame's pilots over that just before it, or 1 at the start of the stream.
func (d *finder) rise(start int64) float64 {
	if start -= int64(d.test.Pilots()); start >= d.f.stream.start {
		return d.test.Rise(d.f.stream.from(start))
	}
	return 1
}

// needed returns the certainty that the frame which is due must have. It is low only while a weak
// link goes on, so that the silence after a burst is not taken for a frame.
func (d *finder) needed() float64 {
	if d.missed >= coastFrames || d.rise(d.due) < 1/edge {
		return certain
	}
	return min(max(d.usual-fall, plausible), certain)
}

// checkDue takes the frame that is due if it is as sure as usual, which is all that a link in step
// costs. It reports false if it must wait for samples.
func (d *finder) checkDue() bool {
	s := &d.f.stream
	if !s.has(d.due + int64(d.test.Extent())) {
		d.inStep = !s.ended
		return s.ended
	}
	d.inStep = false
	enough := max(d.usual-fall, certain)
	if match := d.test.Match(s.from(d.due), d.f.r.Health().Frequency, enough).Certainty(); match >= enough {
		d.best, d.match, d.cursor = opening{start: d.due}, match, d.due+d.reach
	}
	return true
}

// nextScreened is nextCandidate for a search.
func (d *finder) nextScreened(limit int64) (_ opening, proposed, ok bool) {
	s, from := &d.f.stream, d.cursor
	for ; d.cursor < limit; d.cursor++ {
		if d.cursor == d.due {
			return opening{start: d.cursor}, false, true
		}
		if !s.has(d.screen.Needs(d.cursor)) {
			if !s.ended {
				break
			}
			if d.cursor+int64(d.test.Extent()) > s.end {
				d.cursor = min(limit, s.end, d.due)
				break
			}
		}
		if d.screen.Passes(s.view[:int(s.end-s.first)*s.dim], s.first, d.cursor) {
			return opening{start: d.cursor}, true, true
		}
	}
	return opening{start: d.cursor - 1}, false, d.cursor > from
}

// judgeFound is judge for a search.
func (d *finder) judgeFound(start int64) (match float64, ok bool) {
	if start == d.due {
		return d.present(start, d.needed()), true
	}
	s, frequency := &d.f.stream, d.f.r.Health().Frequency
	m := d.test.Match(s.from(start), frequency, math.Inf(1))
	if d.match > math.Inf(-1) && m.Certainty() <= d.rank() {
		return math.Inf(-1), true
	}
	echoes := preamble.Match{}
	if d.test.Echoes() {
		echoes = d.test.MatchEchoes(s.from(start), frequency, math.Inf(1))
	}
	// Payload has few values, and so mimics pilots far more often than noise does. None precedes a burst.
	if max(m.Certainty(), echoes.Certainty()) >= discovered && d.rise(start) > edge {
		return m.Certainty(), true
	}
	first := &m
	if echoes.Wary.Certainty() > m.Wary.Certainty() {
		first = &echoes
	}
	for sum, frames := first.Wary, 1; sum.Certainty() < discovered; frames++ {
		next := start + int64(frames)*d.f.config.Length
		if frames > d.witnesses || sum.Certainty() < promising*math.Sqrt(float64(frames)) {
			return math.Inf(-1), true
		}
		if !s.has(next + int64(d.test.Extent())) {
			return math.Inf(-1), s.ended
		}
		witness := d.test.Repeat(s.from(next), first)
		if witness.ChiSquared > unlike*first.Wary.ChiSquared {
			return math.Inf(-1), true
		}
		sum.Add(witness)
	}
	return m.Certainty(), true
}

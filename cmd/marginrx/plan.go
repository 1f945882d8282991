package main

import (
	"fmt"
	"math"

	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver/framer"
)

// pilotPiece is how many opening pilots are read at once. It is as many as a framer takes
// together, so that the output is what it would be with all of them in memory.
const pilotPiece = 64

// A pilotPlan holds the pilots that a framer has been given.
type pilotPlan struct {
	framing   *frameFlags
	flags     *pilotFlags
	tx        *input.Sent  // nil if there are no pilots
	pilots    input.Pilots // those of every frame, or the latest piece of the opening ones
	positions []int64      // of --pilot-map
	next      int          // among pilots, of the first that has not been observed

	unread int64 // opening pilots that are still wanted
	end    int64 // the place after those read
}

// readPiece reads the next opening pilots. If the file ends first, the rest of the stream is payload.
func (p *pilotPlan) readPiece() (err error) {
	wanted := int(min(p.unread, pilotPiece))
	if p.pilots, err = p.tx.Read(wanted); err != nil {
		return err
	}
	n := int64(p.pilots.Len())
	if p.next, p.unread, p.end = 0, p.unread-n, p.end+n; int(n) < wanted {
		p.unread = 0
		return p.flags.checkLengths(nil, p.tx)
	}
	return nil
}

// exhausted reports whether a stream that has come to a place needs the next piece.
func (p *pilotPlan) exhausted(place int64) bool { return p.unread > 0 && place == p.end }

// observed returns the pilots of the next span of them.
func (p *pilotPlan) observed(span framer.Span) input.Pilots {
	if p.framing.repeats() && span.Place-span.Frame == p.firstPosition() {
		p.next = 0
	}
	p.next += int(span.Symbols)
	return p.pilots.Slice(p.next-int(span.Symbols), p.next)
}

func (p *pilotPlan) firstPosition() int64 {
	if p.positions == nil {
		return 0
	}
	return p.positions[0]
}

// finish compares the files' lengths, once the samples have ended at position.
func (p *pilotPlan) finish(rx *input.Samples, position int64) error {
	if p.tx == nil {
		return nil
	}
	if position <= p.framing.offset {
		return fmt.Errorf("%s ended after %d samples, before the first pilot at --frame-offset %d", rx.Name, position, p.framing.offset)
	}
	if position < p.end {
		if err := p.tx.Skip(math.MaxInt64); err != nil { // to count them
			return err
		}
	}
	if err := p.tx.Finish(); err != nil {
		return err
	}
	return p.flags.checkLengths(rx, p.tx)
}

// shiftAdvice returns the flag that lines up pilots which come shift samples later than was said.
func (p *pilotPlan) shiftAdvice(rx *input.Samples, shift int) string {
	offset, length := p.framing.offset+int64(shift), p.framing.length
	if offset < 0 && length > 0 {
		offset = (offset%length + length) % length
	}
	if offset < 0 {
		return skipAdvice(rx.Skipped(), p.flags.skip, shift)
	}
	return fmt.Sprintf("pass --frame-offset %d", offset)
}

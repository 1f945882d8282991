package main

import (
	"fmt"
	"math"

	"github.com/marginrx/marginrx/cmd/internal/frame"
	"github.com/marginrx/marginrx/cmd/internal/input"
)

// A pilotPlan says which symbols of a stream are pilots, and what they are.
type pilotPlan struct {
	*frame.Layout
	framing  *frameFlags
	flags    *pilotFlags
	tx       *input.Sent  // nil if there are no pilots
	repeated input.Pilots // those of every frame; opening pilots are read as they are needed
}

// read returns the first n pilots of a run. If opening pilots end before that, the rest is payload.
func (p *pilotPlan) read(run frame.Run, n int) (input.Pilots, error) {
	if p.framing.length > 0 {
		return p.repeated.Slice(int(run.First), int(run.First)+n), nil
	}
	pilots, err := p.tx.Read(n)
	if err == nil && pilots.Len() < n {
		p.Layout = frame.Opening(p.framing.offset, frame.Endless, run.First+int64(pilots.Len()))
		err = p.flags.checkLengths(nil, p.tx)
	}
	return pilots, err
}

// finish compares the files' lengths, once the samples have ended at position.
func (p *pilotPlan) finish(rx *input.Samples, position int64) error {
	if p.tx == nil {
		return nil
	}
	if position <= p.framing.offset {
		return fmt.Errorf("%s ended after %d samples, before the first pilot at --frame-offset %d", rx.Name, position, p.framing.offset)
	}
	if p.framing.length == 0 && p.At(position).Kind == frame.Pilot {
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

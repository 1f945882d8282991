package framer

import (
	"cmp"
	"errors"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	rxlink "github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/trellis"
)

const (
	// pilotPiece is the most pilots whose output may wait for the receiver to lock.
	pilotPiece = 64
	// pilotBlock is how many pilots take effect together in Receiver.Observe.
	pilotBlock = rxlink.Block
	// equalizerBlock is the same with an equaliser.
	equalizerBlock = trellis.Block
)

// run gives a span to the receiver, and writes its output.
func (f *Framer) run(out *output, span *Span, pilot int) (err error) {
	n := int(span.Symbols)
	if span.Kind == Idle && (span.Values == 0 || f.config.Sync != Fixed) {
		out.erase(span.Values)
		return nil
	}
	if span.Kind == Payload && span.Values == 0 { // the last frame wrote them
		return nil
	}
	err = f.catchUp(span.Kind)
	f.given = f.place + span.Symbols
	before := f.inUse()
	if span.Codebook != before {
		err = cmp.Or(err, f.r.UseCodebook(span.Codebook))
	}
	if span.Kind != Pilot {
		return cmp.Or(f.payload(out, n), err)
	}
	err = cmp.Or(f.observe(out, pilot, n, span.Values > 0), err)
	if f.config.Sync == Fixed && f.config.Length > 0 {
		f.watch.passed(f, pilot, n)
	}
	if span.Codebook != before && len(f.config.Sections) == 0 { // the host chose the payload's
		err = cmp.Or(err, f.r.UseCodebook(before))
	}
	return err
}

// catchUp tells the receiver of the symbols that it was not given, and of a new burst.
func (f *Framer) catchUp(kind Kind) (err error) {
	if f.place != f.given && (f.config.Sync != Fixed || f.frames > 1) {
		f.r.Gap()
		if missed := f.place - f.given; missed > 0 {
			err = f.r.Skip(int(min(missed, 1<<31-1)))
		}
	}
	if kind != Idle && !f.frame.begun && (kind == Pilot || f.pilots.count == 0) {
		if f.frame.begun = true; f.config.Burst {
			err = cmp.Or(err, f.r.StartBurst())
		}
		if f.config.Learn == FromFirstFrame && f.frames > 1 {
			f.r.SetFrozen(true)
		}
	}
	if errors.Is(err, receiver.ErrFrozen) {
		return nil
	}
	return err
}

// learnable returns which of the next n symbols may be learned from. An equaliser's window is
// too long to give up those with padding in it.
func (f *Framer) learnable(n int) (first, last int) {
	if f.equalized {
		return 0, n
	}
	return f.stream.unpadded(f.place, n)
}

// window returns the symbols from first up to last after the next, with their neighbours.
func (f *Framer) window(first, last int) []float32 {
	return f.stream.window(f.place+int64(first), last-first)
}

// payload decides the next n symbols.
func (f *Framer) payload(out *output, n int) error {
	first, last := f.learnable(n)
	if f.config.Learn != FromAll {
		first, last = n, n
	}
	if last-first == n {
		return f.decide(out, tracking, 0, n)
	}
	return cmp.Or(f.decide(out, fixed, 0, first), f.decide(out, tracking, first, last), f.decide(out, fixed, last, n))
}

// observe learns from the next n symbols, which are the pilots from the one numbered pilot on.
//
// If they have output it goes block by block. The receiver decides at the carrier phase that it has
// reached, so each block is decided before the next moves that on. Without lock a decision is worth
// little, and waits for more of the piece. A locked equaliser decides first, as only then does it
// know the symbols before the block.
func (f *Framer) observe(out *output, pilot, n int, writes bool) (err error) {
	if !writes {
		return f.learn(pilot, 0, n)
	}
	for decided, first, last := 0, 0, 0; first < n; first = last {
		if last = min(first+pilotBlock, n); decided == first && f.equalizerLocked() {
			last = min(first+equalizerBlock, n)
			err, decided = cmp.Or(err, f.decidePilots(out, first, last)), last
		}
		err = cmp.Or(err, f.learn(pilot, first, last))
		if decided < last && (last == n || f.r.Health().Locked) {
			err, decided = cmp.Or(err, f.decidePilots(out, decided, last)), last
		}
	}
	return err
}

func (f *Framer) equalizerLocked() bool {
	return f.equalized && f.r.Choice().Equalizer != receiver.NoEqualizer.String() && f.r.Health().Locked
}

// learn observes a piece's pilots from first up to last, as far as they are learnable.
func (f *Framer) learn(pilot, first, last int) error {
	from, to := f.learnable(last)
	if from = max(from, first); from >= to {
		return nil
	}
	p := &f.pilots
	if p.arePoints {
		return f.r.ObservePoints(f.window(from, to), p.points[(pilot+from)*p.dim:(pilot+to)*p.dim])
	}
	return f.r.Observe(f.window(from, to), p.symbols[pilot+from:pilot+to])
}

// decidePilots decides symbols that the receiver also observes. An equaliser's stream must take
// them once, and their bad vectors must be counted once.
func (f *Framer) decidePilots(out *output, first, last int) error {
	if !f.equalized && dense.Finite(f.window(first, last)) {
		return f.decide(out, fixed, first, last)
	}
	if err := f.r.FillDecoder(f.snapshot); err != nil {
		out.erase((last - first) * out.width(f.r.Codebook()))
		return unlessUntrained(err)
	}
	return f.decide(out, aside, first, last)
}

package framer

import (
	"cmp"

	"github.com/marginrx/marginrx/receiver"
)

// A frame is the one in progress.
type frame struct {
	open       bool
	start, end int64 // end is endless while the payload runs until the next pilots
	section    int   // the next of Config.Sections
	codebook   int   // of the present section
	begun      bool  // the receiver has been told of it
}

// A halt is why work stops.
type halt int

const (
	going   halt = iota
	starved      // for samples
	early        // the host must act first
)

func (f *Framer) restart() {
	f.stream.restart()
	f.place, f.reached, f.frame = f.stream.end, f.stream.end, frame{}
	f.finder.restart(f.place)
}

func (f *Framer) process(out *output, samples []float32) (Result, error) {
	if err := f.checkCall(out, samples); err != nil {
		return Result{}, err
	}
	s := &f.stream
	f.spans = f.spans[:0]
	origin := s.end
	end := origin + int64(len(samples)/s.dim)
	stop, err := f.work(out)
	if stop == starved && s.ended {
		f.restart()
	}
	for stop == starved && s.end < end {
		if !s.borrow(samples, origin, f.place) {
			s.add(samples[int(s.end-origin)*s.dim:], f.place)
			stop, err = f.work(out)
			continue
		}
		if stop, err = f.work(out); stop == early {
			end = max(s.seen, f.place)
		}
		s.keep(f.place, end)
	}
	return Result{Taken: int(s.end-origin) * s.dim, Written: out.written, More: stop == early, Asking: stop == early && f.asking()}, err
}

func (f *Framer) checkCall(out *output, samples []float32) error {
	if !f.built() {
		return receiver.ErrUntrained
	}
	if len(samples)%f.stream.dim != 0 {
		return receiver.ErrPartialVector
	}
	need := 1
	for _, book := range f.books {
		if out.width(book) == 0 && (len(f.config.Sections) > 0 || book == f.r.Codebook() || book == f.pilots.book) {
			return receiver.ErrNotBinary
		}
		need = max(need, out.width(book))
	}
	if f.snapshot != nil {
		need *= pilotPiece
	}
	if out.size < need {
		return receiver.ErrShortBuffer
	}
	return nil
}

// work handles the symbols in view.
func (f *Framer) work(out *output) (stop halt, err error) {
	for stop == going && err == nil {
		if f.place >= f.pause {
			f.pause = endless
			return early, nil
		}
		stop, err = f.step(out)
	}
	if err != nil {
		stop = early
	}
	return stop, err
}

// step handles one run of symbols, or passes from one frame or section to the next.
func (f *Framer) step(out *output) (halt, error) {
	fr := &f.frame
	if fr.open && f.place == fr.end {
		fr.open = false
	}
	if !fr.open {
		return f.between(out, Idle)
	}
	at, sections := f.place-fr.start, f.config.Sections
	limit := fr.end
	if fr.section < len(sections) {
		switch next := sections[fr.section]; {
		case next.Start > at:
			limit = min(limit, fr.start+next.Start)
		case next.Codebook != Ask:
			fr.codebook = next.Codebook
			fr.section++
			return going, nil
		case f.stream.ended && f.place == f.stream.end:
			return starved, nil
		default:
			return early, nil
		}
	}
	block := f.pilots.next(at)
	switch {
	case block.start <= at:
		return f.handle(out, Pilot, min(limit, fr.start+block.end, f.place+pilotPiece), block.first+int(at-block.start))
	case block.start < endless:
		limit = min(limit, fr.start+block.start)
	case limit == endless:
		return f.between(out, Payload)
	}
	return f.handle(out, Payload, limit, 0)
}

func (f *Framer) asking() bool {
	fr, sections := &f.frame, f.config.Sections
	return fr.open && fr.section < len(sections) && sections[fr.section] == Section{f.place - fr.start, Ask}
}

// between handles the symbols that come before the next frame, or opens that.
func (f *Framer) between(out *output, kind Kind) (halt, error) {
	next, found := f.finder.find()
	switch {
	case next.start > f.place:
		return f.handle(out, kind, next.start, 0)
	case !found || next.start == f.stream.end:
		return starved, nil
	}
	f.place = next.start
	f.frame = frame{open: true, start: next.start, end: endless, codebook: f.pilots.codebook}
	if length := cmp.Or(next.length, f.config.Length); length > 0 {
		f.frame.end = next.start + length
	}
	f.frames++
	f.finder.follow(&f.frame, next.length == 0)
	return going, nil
}

// handle takes symbols of one kind, up to a place. Pilots begin with the one numbered pilot, and
// go only as a whole piece, so that their output never depends on how the input arrived.
func (f *Framer) handle(out *output, kind Kind, limit int64, pilot int) (halt, error) {
	s := &f.stream
	writes := kind == Payload || f.config.InPlace
	if f.config.InPlace && f.place < f.reached {
		writes, limit = false, min(limit, f.reached)
	}
	if kind != Pilot {
		limit = min(limit, f.pause)
	} else if limit > s.ready() && !s.ended {
		return starved, nil
	}
	if limit = min(limit, s.ready()); limit <= f.place {
		return starved, nil
	}
	span := Span{Kind: kind, Place: f.place, Frame: -1, Codebook: f.codebookOf(kind), Output: out.written}
	n, width := int(limit-f.place), 0
	if kind != Idle {
		span.Frame = f.frame.start
	}
	if writes {
		width = out.width(f.books[span.Codebook])
		room := (out.size - out.written) / width
		if room == 0 || room < n && kind == Pilot {
			return early, nil
		}
		n = min(n, room)
	}
	if span.Symbols, span.Values = int64(n), n*width; !f.report(span) {
		return early, nil
	}
	s.has(min(s.end, f.place+int64(n+s.after)))
	err := f.run(out, &span, pilot)
	f.place += int64(n)
	f.reached, out.written = max(f.reached, f.place), span.Output+span.Values
	return going, err
}

func (f *Framer) codebookOf(kind Kind) int {
	switch {
	case kind == Pilot || kind == Idle && len(f.config.Sections) > 0:
		return f.pilots.codebook
	case len(f.config.Sections) > 0:
		return f.frame.codebook
	}
	return f.inUse()
}

// report adds a span to those of this call, if there is room.
func (f *Framer) report(span Span) bool {
	if n := len(f.spans); n > 0 && span.Kind != Pilot {
		last := &f.spans[n-1]
		if last.Kind == span.Kind && last.Frame == span.Frame && last.Codebook == span.Codebook && (last.Values == 0) == (span.Values == 0) {
			last.Symbols, last.Values = last.Symbols+span.Symbols, last.Values+span.Values
			return true
		}
	}
	if len(f.spans) == cap(f.spans) {
		return cap(f.spans) == 0
	}
	f.spans = append(f.spans, span)
	return true
}

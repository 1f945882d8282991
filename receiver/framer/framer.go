// Package framer runs a receiver on a stream: it finds the frames, teaches the receiver their
// pilots, and returns the payload's symbols or soft bits (LLRs).
//
// # Calls
//
// [Framer.Decode], [Framer.Soft] and [Framer.SoftInt8] take the stream's next samples, in calls of
// any size and with no overlap. The size of a call never changes what is learned or decided. Output
// lags input by the receiver's window, and by what it takes to be sure of a frame; [Framer.Flush]
// brings out the rest. Until the receiver can decode, the output is zeros.
//
// A call takes all of its samples if dst has [Framer.Room] for them, unless Config.Spans, Ask or
// [Framer.Pause] stops it. In general:
//
//	for more := true; more; {
//		result, err := f.Soft(dst, samples)
//		// use dst[:result.Written] and f.Spans(); if result.Asking, call f.Choose
//		samples, more = samples[result.Taken:], result.More
//	}
//
// A place is the number of input symbols before a symbol, since New.
//
// # Memory and errors
//
// Nothing allocates after [New]. A Framer serves one goroutine at a time. Between its calls the
// host may save, freeze, reset or read the receiver, but should give it no samples.
package framer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// ErrNotNow means that a call does not suit the framer's settings, or the place that it has reached.
var ErrNotNow = errors.New("the framer does not expect this call now")

// A Framer cuts one stream into frames for one receiver.
type Framer struct {
	r      *receiver.Receiver
	config Config
	books  []*codebook.Codebook
	// equalized says that the receiver was asked for an equaliser.
	equalized bool
	snapshot  *receiver.Decoder // decides pilots that the receiver must not take twice

	stream stream
	pilots pilots
	finder finder
	watch  watch

	frame   frame
	place   int64 // of the next symbol to handle
	reached int64 // the furthest place so far; after lost samples a frame opens before it
	given   int64 // the place after the last symbol that the receiver was given
	pause   int64
	frames  uint64
	spans   []Span
}

// New returns a framer for r, and allocates all that it will ever use.
func New(r *receiver.Receiver, c Config) (*Framer, error) {
	rc := r.Config()
	if rc.Codebook == nil {
		return nil, fmt.Errorf("%w: there is no receiver", receiver.ErrSetting)
	}
	f := &Framer{r: r, books: codebooks(&rc), equalized: rc.Equalizer != receiver.NoEqualizer, pause: endless}
	if err := f.pilots.init(&c, r.Codebook(), f.inUse()); err != nil {
		return nil, err
	}
	if err := c.checkSections(len(f.books)); err != nil {
		return nil, err
	}
	test, err := f.pilots.newTest(&c, &rc)
	if err != nil {
		return nil, err
	}
	c.Pilots, c.Points, c.Map, c.Sections = nil, nil, nil, slices.Clone(c.Sections)
	f.config, f.spans = c, make([]Span, 0, c.Spans)
	if c.InPlace && f.pilots.count > 0 {
		f.snapshot = r.NewDecoder()
	}
	f.watch.init(test, &f.pilots)
	history, lookahead := f.finder.init(f, test)
	f.stream.init(&rc, history, lookahead+pilotPiece)
	f.restart()
	return f, nil
}

func codebooks(c *receiver.Config) []*codebook.Codebook {
	books := []*codebook.Codebook{c.Codebook}
	for _, book := range c.Others {
		if book != nil {
			books = append(books, book)
		}
	}
	return books
}

// inUse returns the index of the receiver's present codebook.
func (f *Framer) inUse() int {
	if len(f.books) == 1 {
		return 0
	}
	return slices.Index(f.books, f.r.Codebook())
}

func (f *Framer) built() bool { return f != nil && f.r != nil }

// A Result says how far a call came.
type Result struct {
	Taken   int // reals of the samples. The rest must be given again.
	Written int // values of dst: symbols, or soft bits
	// More says that the call returned early. Call again, even if no samples are left.
	More bool
	// Asking says that it stopped at a section whose codebook is Ask. Calls do nothing until Choose.
	Asking bool
}

// Decode takes the stream's next samples, and writes the symbols that are then known. dst must
// have room for one symbol or, with InPlace and pilots, for 64.
//
// If the receiver refuses some pilots or a burst, the call stops after them and returns that
// error with a valid Result. The stream can go on. Any other error changes nothing.
func (f *Framer) Decode(dst []uint16, samples []float32) (Result, error) {
	return f.process(&output{format: hard, symbols: dst, size: len(dst)}, samples)
}

// Soft is Decode for soft bits, as [receiver.Receiver.Soft] writes them. A symbol has as many
// as its codebook has bits.
func (f *Framer) Soft(dst, samples []float32) (Result, error) {
	return f.process(&output{format: soft, soft: dst, size: len(dst)}, samples)
}

// SoftInt8 is Soft with the values of [receiver.Receiver.SoftInt8].
func (f *Framer) SoftInt8(dst []int8, samples []float32) (Result, error) {
	return f.process(&output{format: softInt8, softInt8: dst, size: len(dst)}, samples)
}

// Room returns the most symbols that a call with so many input symbols can write.
func (f *Framer) Room(symbols int) int {
	if !f.built() {
		return 0
	}
	room := max(symbols, 0) + f.stream.lookahead + pilotPiece
	if f.config.Sync != Fixed && !f.config.InPlace {
		room = 2*room + f.stream.history // frames may overlap by half
	}
	return room
}

// Flush ends the stream, or a burst, after the samples taken so far. The next call first writes
// all that still waits, with zeros for the neighbours that never came; it needs no samples. A frame
// in progress ends there. Later samples begin a new stream, whose places count on.
func (f *Framer) Flush() {
	if f.built() {
		f.stream.finish()
	}
}

// Hint says that a frame may open at place + Config.Offset. If length is not 0 that frame has so
// many symbols, pilots included, and none is due after it. Give a hint before the sample at its place;
// one that comes too late is ignored. There is room for 1024 hints ahead of the samples, and with more
// Hint may return [receiver.ErrLimit]: give the samples before that hint, and then the hint again.
func (f *Framer) Hint(place, length int64) error {
	switch {
	case !f.built() || f.config.Sync != Hinted && f.config.Sync != Trusted:
		return ErrNotNow
	case place < 0 || place > maxPlace || length < 0 || length > maxPlace:
		return receiver.ErrSetting
	}
	return f.finder.addHint(opening{place + f.config.Offset, length})
}

// Choose answers Result.Asking with the section's codebook. If length is not 0, this frame
// has so many symbols in all, and the next is due after them.
func (f *Framer) Choose(codebook int, length int64) error {
	switch {
	case !f.built() || !f.asking():
		return ErrNotNow
	case codebook < 0 || codebook >= len(f.books) || length != 0 && (length < max(1, f.place-f.frame.start) || length > maxPlace):
		return receiver.ErrSetting
	}
	f.frame.codebook = codebook
	if f.frame.section++; length != 0 {
		f.frame.end = f.frame.start + length
		f.finder.follow(&f.frame, true)
	}
	return nil
}

// Expect says that the symbols from Status.Place on are these pilots, given as symbols or as
// points. It is for a stream that opens with more pilots than memory should hold, or has them at
// odd times. The framer must be Fixed with no Length, and past its earlier pilots, and Config must
// have had as many as these. With Config.Spans 1, a call returns where pilots end.
func (f *Framer) Expect(symbols []uint16, points []float32) error {
	if !f.built() || f.config.Sync != Fixed || f.config.Length != 0 || !f.frame.open || f.place-f.frame.start < f.pilots.end() {
		return ErrNotNow
	}
	return f.pilots.replace(symbols, points, f.place-f.frame.start)
}

// Pause makes the call that reaches a place return there, or after up to 63 more pilots, so that
// the host can read or set the receiver at that symbol. It replaces any earlier pause.
func (f *Framer) Pause(place int64) {
	if f.built() {
		f.pause = place
	}
}

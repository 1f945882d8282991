package framer

// A Kind is the part that a symbol plays.
type Kind int

// The kinds of symbol.
const (
	// Idle symbols are outside any frame. InPlace gives them zeros, but with Fixed it decodes them.
	Idle    Kind = iota
	Pilot        // known to the receiver, which learns from them
	Payload      // the rest of a frame
)

// A Span is consecutive input symbols of one kind, frame and codebook. One of pilots has at most 64.
type Span struct {
	Kind  Kind
	Place int64 // of the first symbol
	// Frame is the place at which their frame opens, or −1 if they are idle.
	Frame    int64
	Symbols  int64
	Codebook int
	// Their output is dst[Output:][:Values]. Values is 0 if they have none.
	Output, Values int
}

// Spans returns what the last call handled, in order, and is valid until the next. Places rise,
// but for this: after lost samples a frame may open inside the last one, which keeps its full
// length. Their common symbols are then handled twice, and InPlace writes them the first time.
func (f *Framer) Spans() []Span {
	if !f.built() {
		return nil
	}
	return f.spans
}

// Status is the state of the framing.
type Status struct {
	Place  int64  // of the next symbol to be handled
	Frames uint64 // opened so far
	// Lost says that the pilots are not where frames are due. With Fixed that takes several frames
	// in which neither the receiver nor a test of the samples sees them. With Hinted and Search
	// it holds from a missing frame, and from the start, until a frame is found.
	Lost bool
}

// Status returns the state of the framing.
func (f *Framer) Status() Status {
	if !f.built() {
		return Status{}
	}
	return Status{Place: f.place, Frames: f.frames, Lost: f.watch.lost || f.config.checked() && !f.frame.open && f.finder.missed > 0}
}

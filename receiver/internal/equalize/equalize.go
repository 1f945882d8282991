// Package equalize decodes a link whose symbols leak into one another (ISI). A filter shortens
// the channel, so that its output is
//
//	z[t] = mean(x[t], x[t−1] … x[t−ν]) + Σ_{k>ν} feedback[k]·x[t−k] + noise
//
// and package trellis finds the likeliest symbols x. With ν = 0 that is a decision-feedback
// equaliser (DFE), and with no feedback either a linear one. Filter and feedback are one
// least-squares fit of x[t] to the samples round it and the symbols before it.
//
// Symbols go by in blocks. A block is decided when its first symbol is asked for, from the overlap
// that the caller supplies, and is learned from after its last. So the size of a call never matters.
package equalize

import (
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
	"github.com/marginrx/marginrx/receiver/internal/trellis"
)

const (
	// Delay is how many vectors beyond the filter's reach a symbol's decision waits for.
	Delay = trellis.Block + trellis.Lag
	// MaxTaps is the most that the filter may have: one for each I,Q pair, or each real.
	MaxTaps = 256

	block = trellis.Block
)

// A Structure is a kind of equaliser. Each does all that those before it do.
type Structure int

// The structures.
const (
	None Structure = iota // the plain demapper
	Linear
	DFE
	MLSE
)

// Config is an equaliser's settings, already checked.
type Config struct {
	*link.Geometry           // of one vector, with no window
	Structure      Structure // that was asked for; None lets it choose
	Before, After  int       // the filter's reach, in vectors
	States         int       // the most in the trellis
}

// An Equalizer decodes one stream. A snapshot has no learner.
type Equalizer struct {
	shape
	state   store.Store
	rule    rule
	stream  stream
	learner *learner
}

func (e *Equalizer) layout(st *store.Store, learns bool) {
	e.shape.layout(st)
	e.rule.layout(st, &e.shape)
	e.stream.layout(st, &e.shape)
	if learns {
		store.Keep(st, &e.learner).layout(st, e)
	}
}

// Footprint returns the bytes that New allocates.
func Footprint(c Config) int {
	return store.Measure(func(st *store.Store) {
		var e *Equalizer
		store.Keep(st, &e).Config = c
		e.layout(st, true)
	})
}

// New returns an equaliser that has learned nothing. While it finds no echo, and the structure
// is its own to choose, it teaches the plain demapper's engine.
func New(c Config, plain *learn.Engine) *Equalizer {
	e := &Equalizer{shape: shape{Config: c}}
	e.state.Build(func(st *store.Store) { e.layout(st, true) })
	e.learner.plain = plain
	return e
}

// Active reports whether the equaliser decodes, and not the plain demapper.
func (e *Equalizer) Active() bool { return e != nil && e.rule.active }

package receiver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/receiver/internal/equalize"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/trellis"
)

// Limits of an equaliser.
const (
	MaxTaps   = equalize.MaxTaps  // in its filter: one for each I,Q pair of the window, or each real
	MaxStates = trellis.MaxStates // in its trellis
)

const defaultReach = 32

// An Equalizer is a way to undo intersymbol interference (ISI).
type Equalizer int

// The equalisers. Each chooses its taps from the pilots, and leaves out what they do not support.
const (
	NoEqualizer     Equalizer = iota
	AutoEqualizer             // the cheapest of the others, or none, that is as good as any
	LinearEqualizer           // a least-squares feed-forward filter
	DFEEqualizer              // also decision feedback
	MLSEEqualizer             // also a trellis, for maximum-likelihood sequence estimation
)

var equalizerNames = [...]string{"none", "auto", "linear", "dfe", "mlse"}

// String returns the name that ParseEqualizer takes.
func (e Equalizer) String() string {
	if e < 0 || int(e) >= len(equalizerNames) {
		return "unknown"
	}
	return equalizerNames[e]
}

// ParseEqualizer returns the equaliser with the given name.
func ParseEqualizer(name string) (Equalizer, error) {
	if i := slices.Index(equalizerNames[:], strings.ToLower(name)); i >= 0 {
		return Equalizer(i), nil
	}
	return 0, fmt.Errorf("%w: unknown equaliser %q (there are %s)", ErrSetting, name, strings.Join(equalizerNames[:], ", "))
}

// resolveEqualizer checks the window and the equaliser's settings, and fills in their defaults.
func (c *Config) resolveEqualizer() error {
	switch {
	case c.Equalizer == NoEqualizer && (c.States != 0 || c.Delay != 0):
		return fmt.Errorf("%w: states and a delay need an equaliser", ErrSetting)
	case c.Equalizer == NoEqualizer:
		return c.geometry().check()
	case c.Equalizer < NoEqualizer || c.Equalizer > MLSEEqualizer:
		return fmt.Errorf("%w: there is no equaliser %d", ErrSetting, int(c.Equalizer))
	case c.Learner != Auto:
		return fmt.Errorf("%w: the %s learner takes no equaliser", ErrSetting, c.Learner)
	case c.Codebook.Dim() > 2:
		return fmt.Errorf("%w: an equaliser takes codewords of 1 or 2 reals, and these have %d", ErrSetting, c.Codebook.Dim())
	case c.States < 0 || c.Delay != 0 && c.Delay != equalize.Delay:
		return fmt.Errorf("%w: %d states with a delay of %d", ErrSetting, c.States, c.Delay)
	case c.States > MaxStates:
		return fmt.Errorf("%w of %d states for a trellis: %d were asked for", ErrLimit, MaxStates, c.States)
	case c.Before < 0 || c.After < c.Delay:
		return fmt.Errorf("%w: the window %d,%d is negative", ErrSetting, c.Before, c.After-c.Delay)
	}
	if err := (geometry{dim: c.Dim}).check(); err != nil {
		return err
	}
	channels, after := equalize.Channels(c.Dim, !c.Real), c.After-c.Delay
	if c.Before == 0 && c.After == 0 {
		after = min(defaultReach, (MaxTaps/channels-1)/2)
		c.Before = after
	}
	if max(c.Before, after) > MaxTaps || channels*(c.Before+after+1) > MaxTaps {
		return fmt.Errorf("%w of %d taps for an equaliser: %d for each symbol with the window %d,%d", ErrLimit, MaxTaps, channels, c.Before, after)
	}
	c.States, c.After, c.Delay = cmp.Or(c.States, MaxStates), after+equalize.Delay, equalize.Delay
	return nil
}

// demapped returns the geometry of the plain demapper, to which an equaliser gives no window.
func (c *Config) demapped() geometry {
	if c.Equalizer != NoEqualizer {
		return geometry{dim: c.Dim}
	}
	return c.geometry()
}

func (c *Config) equalizer(g *link.Geometry) equalize.Config {
	return equalize.Config{Geometry: g, Structure: equalize.Structure(c.Equalizer - AutoEqualizer), Before: c.Before, After: c.After - c.Delay, States: c.States}
}

func structureName(s equalize.Structure) string {
	if s == equalize.None {
		return NoEqualizer.String()
	}
	return (AutoEqualizer + Equalizer(s)).String()
}

// configure gives the equaliser, if there is one, the settings that may change.
func (r *Receiver) configure() {
	if e := r.decoder.equalizer; e != nil {
		e.Configure(r.config.Memory, !r.config.NoPhaseLoop, r.engine.Frozen())
	}
}

// Gap says that the next symbol does not follow the last, so that an equaliser forgets the symbols
// before it. A call whose overlap differs from the end of the last call's samples implies a gap.
// Without an equaliser Gap does nothing.
func (r *Receiver) Gap() {
	if r.built() {
		r.decoder.Gap()
	}
}

// Gap is [Receiver.Gap] for a snapshot of a receiver with an equaliser.
func (d *Decoder) Gap() {
	if d != nil && d.equalizer != nil {
		d.equalizer.Gap()
	}
}

// A Response is what an equaliser has learned of the channel.
type Response struct {
	// Channel is the impulse response, up to a gain: what a symbol adds to each vector from
	// Config.Before ahead of its own, for each I,Q pair or each real in turn.
	Channel []complex128
	// Feedback is the postcursor ISI that the filter leaves: each earlier symbol's part in its
	// output, the latest first, where the symbol's own is 1.
	Feedback []complex128
}

// NewResponse allocates a copy of the equaliser's [Response], or returns nil if no equaliser decodes.
func (r *Receiver) NewResponse() *Response {
	if !r.built() || !r.decoder.equalizer.Active() {
		return nil
	}
	s := r.decoder.equalizer.Saved()
	response := &Response{Channel: slices.Clone(s.Response), Feedback: slices.Clone(s.Feedback)}
	for k := range response.Feedback {
		response.Feedback[k] /= s.Aim
	}
	return response
}

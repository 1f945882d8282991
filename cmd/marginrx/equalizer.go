package main

import (
	"github.com/marginrx/marginrx/receiver"
)

// equalized reports whether the flags ask for an equaliser.
func (f *linkFlags) equalized() bool { return f.equalizer != receiver.NoEqualizer.String() }

// checkEqualizer reports a flag that the kind of equaliser would ignore.
func (f *linkFlags) checkEqualizer() error {
	kind, err := receiver.ParseEqualizer(f.equalizer)
	switch {
	case err != nil:
		return err
	case kind > receiver.AutoEqualizer && f.config.Components > 1:
		return usagef("--components %d has no effect with --equalizer %v, which takes one component", f.config.Components, kind)
	case kind != receiver.AutoEqualizer && kind != receiver.MLSEEqualizer:
		return forbid(f.flags, "without --equalizer auto or mlse", "states")
	}
	return nil
}

// newWindowed is receiver.New, but it keeps an equaliser to --window 0,0. The library takes that
// for its default unless After holds the delay.
func (f *linkFlags) newWindowed(c receiver.Config) (*receiver.Receiver, error) {
	r, err := receiver.New(c)
	if err != nil || !f.equalized() || !f.flags.Changed("window") || c.Before+c.After > 0 {
		return r, err
	}
	c.After, c.Delay = r.Config().Delay, r.Config().Delay
	return receiver.New(c)
}

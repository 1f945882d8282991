package receiver

import "math"

// StartBurst says that the next symbols have a channel of their own, and begin with pilots. It
// forgets the gain, the echoes and what each antenna sees. It keeps what belongs to the radio: the
// carrier frequency offset (CFO), the noise and the transmitter's amplifier. With a window the noise
// includes the ISI, and is forgotten with the echoes; an equaliser keeps the CFO alone.
//
// Until pilots have shown the new channel, soft bits are about 0 and there is no lock. Only Auto
// takes bursts.
func (r *Receiver) StartBurst() error {
	if err := r.following(); err != nil {
		return err
	}
	if e := r.decoder.equalizer; e != nil {
		e.StartBurst()
	} else {
		r.engine.StartBurst()
	}
	return nil
}

// SetFrequency gives the carrier frequency offset (CFO), from −π to π radians a symbol, as a host has
// measured it. The PLL goes on from there, and follows up to 0.05 on either side. Train forgets it.
func (r *Receiver) SetFrequency(radiansASymbol float64) error {
	switch err := r.following(); {
	case err != nil:
		return err
	case r.config.Real:
		return ErrNotIQ
	case r.config.NoPhaseLoop || !(math.Abs(radiansASymbol) <= math.Pi):
		return ErrSetting
	}
	if e := r.decoder.equalizer; e != nil {
		e.Tune(radiansASymbol)
	}
	r.engine.Tune(radiansASymbol)
	return nil
}

// Skip says that so many symbols have gone by which the receiver will not get. The phase moves on
// by the CFO, and is trusted as far as that is known. It implies a [Receiver.Gap].
func (r *Receiver) Skip(symbols int) error {
	switch {
	case !r.built():
		return ErrUntrained
	case symbols < 0:
		return ErrSetting
	case symbols == 0:
		return nil
	}
	if e := r.decoder.equalizer; e != nil {
		e.Skip(symbols)
	}
	if !r.engine.Frozen() {
		r.engine.Skip(symbols)
	}
	return nil
}

// following returns why the receiver cannot be told of its carrier, if it cannot.
func (r *Receiver) following() error {
	switch {
	case !r.built():
		return ErrUntrained
	case r.config.Learner != Auto:
		return ErrUnsupported
	case r.engine.Frozen():
		return ErrFrozen
	}
	return nil
}

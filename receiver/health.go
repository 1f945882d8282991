package receiver

// Health is the state of the link. Its figures are always finite.
type Health struct {
	// MER is the modulation error ratio in dB, over about the last thousand
	// pilots and tracked symbols. If the vector is longer than the codeword, it
	// is the ratio after equalising.
	MER float64
	// PilotErrorRate is over about the last two hundred pilots, each decided
	// before it was learned from.
	PilotErrorRate float64
	// Locked says that there is a model, and that pilots and decisions fit it.
	Locked bool
	// Frequency is the carrier frequency offset (CFO) that the PLL follows, in radians a symbol.
	Frequency float64

	Symbols  uint64 // decoded
	Pilots   uint64 // given, noise samples included
	Skipped  uint64 // vectors that were not finite, and pilots that were stuck or absurd
	Clipped  uint64 // int8 soft bits that saturated
	Restarts uint64 // times that the link was lost and learned again
}

// Health returns the state of the link.
func (r *Receiver) Health() Health {
	if !r.built() {
		return Health{}
	}
	e := r.engine
	status, frequency := e.Health()
	if r.decoder.equalizer.Active() {
		status, frequency = r.decoder.equalizer.Health()
	}
	return Health{
		MER: status.MER, PilotErrorRate: status.PilotErrorRate, Locked: status.Locked, Frequency: frequency,
		Symbols: e.Symbols, Pilots: e.Pilots, Skipped: e.Skipped, Clipped: e.Clipped, Restarts: e.Restarts,
	}
}

package receiver

// current returns the decoder over the live table, or nil if r was never built.
func (r *Receiver) current() *Decoder {
	if !r.built() {
		return nil
	}
	r.decoder.ready, r.decoder.tracks = r.usable(), false
	r.engine.SetInput()
	r.followRule()
	return &r.decoder
}

func (r *Receiver) usable() bool {
	return r.decoder.equalizer.Active() || r.engine.Usable() && r.config.Equalizer <= AutoEqualizer
}

// next is current for a call that is about to decode, if it is valid: pilots that an equaliser has
// waiting take effect first, as they may change the rule.
func (r *Receiver) next(room int, samples []float32, soft bool) *Decoder {
	if r.built() && r.decoder.equalizer != nil {
		r.decoder.ready = r.usable()
		if n, _ := r.decoder.prepare(room, samples, soft); n > 0 {
			r.decoder.equalizer.EndPilots()
		}
	}
	return r.current()
}

// followRule gives the decoder the engine's present rule.
func (r *Receiver) followRule() {
	scale, clip := r.engine.Soft()
	r.decoder.setRule(r.engine.Tables(), scale, clip)
	r.decoder.clip = min(r.decoder.clip, float32(r.engine.Trust()))
}

// count adds a call of the decoder to the counters, and passes its result on.
func (r *Receiver) count(symbols int, err error) (int, error) {
	if symbols > 0 {
		r.engine.Symbols += uint64(symbols)
		r.engine.Skipped += uint64(r.decoder.skipped)
		r.engine.Clipped += uint64(r.decoder.clipped)
	}
	return symbols, err
}

// Decode writes the likeliest symbol for each vector, and returns
// their number. A tie goes to the lower symbol.
func (r *Receiver) Decode(dst []uint16, samples []float32) (symbols int, err error) {
	return r.count(r.next(len(dst), samples, false).Decode(dst, samples))
}

// Soft writes each symbol's soft bits, the LLRs ln P(1)/P(0), the most significant first: max-log
// ones, or sums over a [Mixture]. It returns the number of symbols, not of bits.
func (r *Receiver) Soft(dst []float32, samples []float32) (symbols int, err error) {
	return r.count(r.next(len(dst), samples, true).Soft(dst, samples))
}

// SoftInt8 is Soft, multiplied by SoftFormat.Int8Scale and rounded into ±127.
func (r *Receiver) SoftInt8(dst []int8, samples []float32) (symbols int, err error) {
	return r.count(r.next(len(dst), samples, true).SoftInt8(dst, samples))
}

// SoftWeighted is Soft with a weight for each symbol, as in [Decoder.SoftWeighted].
func (r *Receiver) SoftWeighted(dst, samples, weights []float32) (symbols int, err error) {
	room := len(dst)
	if r.built() {
		if n, _ := r.decoder.symbols(samples); n != len(weights) {
			room = 0
		}
	}
	return r.count(r.next(room, samples, true).SoftWeighted(dst, samples, weights))
}

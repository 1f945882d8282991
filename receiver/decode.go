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

// Soft writes each symbol's soft bits, ln P(1)/P(0), the most significant first: max-log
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

// Track is Decode that also learns: its decisions steer the phase and amplitude
// loops and teach the model, each as far as it is probable. Give it every symbol
// between the pilots, in order. The size of a call never changes what is learned.
// While frozen it only decodes. Before there is a model it also counts the symbols,
// so that sparse pilots can show the carrier's frequency. With Config.Blind it needs no pilots at all.
func (r *Receiver) Track(dst []uint16, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, false) {
		return r.pass(r.Decode(dst, samples))
	}
	if r.decoder.equalizer.Active() {
		return r.count(r.decoder.Decode(dst, samples))
	}
	return r.track(samples, dst, nil)
}

// TrackSoft is Track with the output of Soft.
func (r *Receiver) TrackSoft(dst, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, true) {
		return r.pass(r.Soft(dst, samples))
	}
	if r.decoder.equalizer.Active() {
		return r.count(r.decoder.Soft(dst, samples))
	}
	return r.track(samples, nil, func(d *Decoder, vectors []float32, first, n int) {
		d.soft(dst[first*d.bits:][:n*d.bits], vectors, r.geometry.Dim, d.clip)
	})
}

// TrackSoftInt8 is Track with the output of SoftInt8.
func (r *Receiver) TrackSoftInt8(dst []int8, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, true) {
		return r.pass(r.SoftInt8(dst, samples))
	}
	if r.decoder.equalizer.Active() {
		return r.count(r.decoder.SoftInt8(dst, samples))
	}
	return r.track(samples, nil, func(d *Decoder, vectors []float32, first, n int) {
		d.softInt8(dst[first*d.bits:][:n*d.bits], vectors, r.geometry.Dim)
	})
}

// tracking reports whether a call is valid and has something to learn.
func (r *Receiver) tracking(room int, samples []float32, soft bool) bool {
	if r.built() && r.decoder.equalizer != nil {
		r.next(room, samples, soft)
	}
	if !r.built() || !r.Trained() && !r.config.Blind || r.engine.Frozen() {
		return false
	}
	r.decoder.ready, r.decoder.tracks = true, true
	n, _ := r.decoder.prepare(room, samples, soft)
	return n > 0
}

// pass tells the engine of symbols that were decoded with nothing to learn.
func (r *Receiver) pass(symbols int, err error) (int, error) {
	if symbols > 0 && !r.engine.Frozen() {
		r.engine.Pass(symbols)
	}
	return symbols, err
}

// track decodes up to each point at which the loops close. It writes the decisions
// to dst or, if there is none, lets write do the output from the derotated vectors.
func (r *Receiver) track(samples []float32, dst []uint16, write func(d *Decoder, vectors []float32, first, n int)) (int, error) {
	e, d := r.engine, &r.decoder
	symbols, _ := d.symbols(samples)
	skipped := 0
	if samples = d.centred(samples); d.equalizer != nil {
		d.equalizer.Pass(symbols)
	}
	for first, n := 0, 0; first < symbols; first += n {
		var vectors []float32
		vectors, n = e.Derotate(samples[first*d.dim:], d.dim, symbols-first)
		decided := r.decided[:n]
		if write == nil {
			decided = dst[first : first+n]
		} else {
			r.followRule()
			write(d, vectors, first, n)
		}
		skipped += e.Follow(decided)
	}
	d.skipped = skipped
	return r.count(symbols, nil)
}

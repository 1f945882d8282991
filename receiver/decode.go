package receiver

// current returns the decoder over the live table, or nil if r was never built.
func (r *Receiver) current() *Decoder {
	if !r.built() {
		return nil
	}
	r.decoder.ready = r.engine.Usable()
	r.decoder.setSoft(r.engine.SoftScale, r.engine.SoftClip)
	return &r.decoder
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

// Decode writes the nearest codeword's symbol for each vector, and returns
// their number. A tie goes to the lower symbol.
func (r *Receiver) Decode(dst []uint16, samples []float32) (symbols int, err error) {
	return r.count(r.current().Decode(dst, samples))
}

// Soft writes each symbol's max-log soft bits, ln P(1)/P(0), the most
// significant first. It returns the number of symbols, not of bits.
func (r *Receiver) Soft(dst []float32, samples []float32) (symbols int, err error) {
	return r.count(r.current().Soft(dst, samples))
}

// SoftInt8 is Soft, multiplied by SoftFormat.Int8Scale and rounded into ±127.
func (r *Receiver) SoftInt8(dst []int8, samples []float32) (symbols int, err error) {
	return r.count(r.current().SoftInt8(dst, samples))
}

// SoftWeighted is Soft with a weight for each symbol, as in [Decoder.SoftWeighted].
func (r *Receiver) SoftWeighted(dst, samples, weights []float32) (symbols int, err error) {
	return r.count(r.current().SoftWeighted(dst, samples, weights))
}

// Track is Decode that also learns: its decisions steer the phase and amplitude
// loops, and the confident ones teach the model. Give it every symbol between
// the pilots, in order. The size of a call never changes what is learned.
// Before there is a model, and while frozen, it only decodes.
func (r *Receiver) Track(dst []uint16, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, false) {
		return r.Decode(dst, samples)
	}
	return r.track(samples, dst, nil)
}

// TrackSoft is Track with the output of Soft.
func (r *Receiver) TrackSoft(dst, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, true) {
		return r.Soft(dst, samples)
	}
	return r.track(samples, nil, func(d *Decoder, first, n int) {
		d.soft(dst[first*d.bits:][:n*d.bits], samples[first*d.dim:], d.clip)
	})
}

// TrackSoftInt8 is Track with the output of SoftInt8.
func (r *Receiver) TrackSoftInt8(dst []int8, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, true) {
		return r.SoftInt8(dst, samples)
	}
	return r.track(samples, nil, func(d *Decoder, first, n int) {
		d.softInt8(dst[first*d.bits:][:n*d.bits], samples[first*d.dim:])
	})
}

// tracking reports whether a call is valid and has something to learn.
func (r *Receiver) tracking(room int, samples []float32, soft bool) bool {
	n, _ := r.current().prepare(room, samples, soft)
	return n > 0 && r.engine.Trained() && !r.engine.Frozen()
}

// track decodes up to each point at which the table may move. It writes the
// decisions to dst or, if there is none, lets write do the output.
func (r *Receiver) track(samples []float32, dst []uint16, write func(d *Decoder, first, n int)) (int, error) {
	e, dim := r.engine, r.config.Dim
	symbols, _ := r.decoder.symbols(samples)
	skipped := 0
	for first := 0; first < symbols; {
		n := min(symbols-first, e.Room())
		decided, rest := r.decided[:n], samples[first*dim:]
		if write == nil {
			decided = dst[first : first+n]
		} else {
			write(r.current(), first, n)
		}
		skipped += e.Table.Scan(decided, rest, dim)
		e.Follow(decided, rest, dim)
		first += n
	}
	r.decoder.skipped = skipped
	return r.count(symbols, nil)
}

package receiver

import "github.com/marginrx/marginrx/receiver/internal/link"

// Track is Decode that also learns: its decisions steer a decision-directed PLL
// and AGC, and teach the model, each as far as it is probable. Give it every symbol
// between the pilots, in order. The size of a call never changes what is learned.
// While frozen it only decodes. Before there is a model it also counts the symbols,
// so that sparse pilots can show the CFO. With Config.Blind it needs no pilots at all.
func (r *Receiver) Track(dst []uint16, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, false) {
		return r.pass(r.Decode(dst, samples))
	}
	if r.decoder.equalizer.Active() {
		return r.count(r.decoder.Decode(dst, samples))
	}
	return r.track(samples, nil, &output{hard: dst})
}

// TrackSoft is Track with the output of Soft.
func (r *Receiver) TrackSoft(dst, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, true) {
		return r.pass(r.Soft(dst, samples))
	}
	if r.decoder.equalizer.Active() {
		return r.count(r.decoder.Soft(dst, samples))
	}
	return r.track(samples, nil, &output{soft: dst})
}

// TrackSoftInt8 is Track with the output of SoftInt8.
func (r *Receiver) TrackSoftInt8(dst []int8, samples []float32) (symbols int, err error) {
	if !r.tracking(len(dst), samples, true) {
		return r.pass(r.SoftInt8(dst, samples))
	}
	if r.decoder.equalizer.Active() {
		return r.count(r.decoder.SoftInt8(dst, samples))
	}
	return r.track(samples, nil, &output{bytes: dst})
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

// An output is where a call writes: one of these.
type output struct {
	hard  []uint16
	soft  []float32
	bytes []int8
}

// track decodes up to each point at which the loops close.
func (r *Receiver) track(samples []float32, weights link.Weights, out *output) (int, error) {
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
		if out.hard != nil {
			decided = out.hard[first : first+n]
		}
		skipped += e.Decide(decided, weights.From(first))
		for from, to := 0, 0; from < n; from = to {
			if out.hard == nil {
				r.followRule()
			}
			to = e.Follow(decided, weights.From(first), from)
			low, high, part := (first+from)*d.bits, (first+to)*d.bits, vectors[from*r.geometry.Dim:]
			if out.soft != nil {
				d.softWeighted(out.soft[low:high], part, r.geometry.Dim, weights.From(first+from))
			} else if out.bytes != nil {
				d.softInt8(out.bytes[low:high], part, r.geometry.Dim, weights.From(first+from))
			}
		}
		e.Steer()
	}
	d.skipped = skipped
	return r.count(symbols, nil)
}

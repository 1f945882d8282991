package receiver

// ObserveWeighted is Observe for a host that equalises for itself, and so leaves each symbol another noise.
// A weight is the symbol's channel state information (CSI): its power gain over the mean of all, as in
// [Decoder.SoftWeighted]. The noise, the MER and a saved model are then those at a weight of 1. A pilot whose weight
// is not positive and finite is skipped. Only Auto takes weights, and only without an equaliser.
func (r *Receiver) ObserveWeighted(samples []float32, sent []uint16, weights []float32) error {
	p, err := r.symbolPilots(samples, sent)
	if p.Weights = weights; err == nil {
		err = r.checkWeights(samples, weights)
	}
	return r.observe(samples, &p, err)
}

// ObservePointsWeighted is ObservePoints with the weights of [Receiver.ObserveWeighted].
func (r *Receiver) ObservePointsWeighted(samples, points, weights []float32) error {
	p, err := r.pointPilots(samples, points)
	if p.Weights = weights; err == nil {
		err = r.checkWeights(samples, weights)
	}
	return r.observe(samples, &p, err)
}

// TrackWeighted is Track with the weights of [Receiver.ObserveWeighted].
func (r *Receiver) TrackWeighted(dst []uint16, samples, weights []float32) (symbols int, err error) {
	if err := r.checkWeights(samples, weights); err != nil {
		return 0, err
	}
	if !r.tracking(len(dst), samples, false) {
		return r.pass(r.Decode(dst, samples))
	}
	return r.track(samples, weights, &output{hard: dst})
}

// TrackSoftWeighted is TrackWeighted with the output of SoftWeighted.
func (r *Receiver) TrackSoftWeighted(dst, samples, weights []float32) (symbols int, err error) {
	if err := r.checkWeights(samples, weights); err != nil {
		return 0, err
	}
	if !r.tracking(len(dst), samples, true) {
		return r.pass(r.SoftWeighted(dst, samples, weights))
	}
	return r.track(samples, weights, &output{soft: dst})
}

// TrackSoftInt8Weighted is TrackSoftWeighted in the format of SoftInt8.
func (r *Receiver) TrackSoftInt8Weighted(dst []int8, samples, weights []float32) (symbols int, err error) {
	if err := r.checkWeights(samples, weights); err != nil {
		return 0, err
	}
	if r.tracking(len(dst), samples, true) {
		return r.track(samples, weights, &output{bytes: dst})
	}
	d := r.current()
	if symbols, err = d.prepare(len(dst), samples, true); symbols > 0 {
		d.softInt8(dst[:symbols*d.bits], samples, d.dim, weights)
	}
	return r.pass(r.count(symbols, err))
}

func (r *Receiver) checkWeights(samples, weights []float32) error {
	if !r.built() {
		return ErrUntrained
	}
	if r.config.Learner != Auto || r.decoder.equalizer != nil {
		return ErrUnsupported
	}
	n, err := r.decoder.symbols(samples)
	if err == nil && n != len(weights) {
		return ErrLength
	}
	return err
}

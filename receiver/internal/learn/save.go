package learn

import (
	"errors"

	"github.com/marginrx/marginrx/linalg"
)

// minAdopted is the least weight that a saved model has against new samples.
const minAdopted = 64

// Model sets means and precision to those that decode, in the samples' units.
func (e *Engine) Model(means, precision []float64) { e.live.leave(means, precision, e.precision) }

// Adopt continues from a model that was saved without the state.
func (e *Engine) Adopt(means, precision []float64, softScale, softClip float64, choice Choice) error {
	samples := clamp(float64(choice.Pilots), minAdopted, max(e.memory, minAdopted))
	s := &e.live
	s.adopt(e.precision, means, precision, softScale, samples)
	if p := power(s.gain); !(p > minGain*minGain/maxStray && p < maxGain*maxGain*maxStray) || !finite(s.means.table) || !finite(e.precision) {
		return errors.New("its means or precision are out of range")
	}
	if e.named != nil {
		calibrated := e.spare.noise.metric() // at the scale of an inverse covariance
		copy(calibrated, precision)
		linalg.Scale(calibrated, softScale)
		e.named.Adopt(means, calibrated)
		s.noise.chosen = robustCandidate
		s.noise.cells[robustCandidate].spread = 1
	}
	s.means.kind = int(choice.Means)
	e.trained, e.SoftScale, e.SoftClip, e.calibrator.clip = true, softScale, softClip, softClip
	e.load()
	e.survey()
	e.begin(samples)
	e.choice, e.pilotErrors = choice, average{choice.ErrorRate, pilotBlock}
	e.Table.Index()
	return nil
}

// MaxStateSize returns the spare capacity with which AppendState does not allocate.
func (e *Engine) MaxStateSize() int {
	size := e.state.MaxSize() + e.live.state.MaxSize()
	if e.named != nil {
		size += e.named.MaxStateSize()
	}
	return size
}

// AppendState appends all that the engine needs to resume exactly.
func (e *Engine) AppendState(b []byte) (_ []byte, err error) {
	if b, err = e.state.Append(b); err != nil {
		return nil, err
	}
	if b, err = e.live.state.Append(b); err != nil {
		return nil, err
	}
	if e.named != nil {
		b = e.named.AppendState(b)
	}
	return b, nil
}

// LoadState resumes from what AppendState wrote. After an error the engine must
// be dropped.
func (e *Engine) LoadState(b []byte) (err error) {
	if b, err = e.state.Load(b); err != nil {
		return err
	}
	if b, err = e.live.state.Load(b); err != nil {
		return err
	}
	switch {
	case !(power(e.live.gain) > 0) || !inRange(e.turn):
		return errors.New("its gain is out of range")
	case e.queue.fresh > e.queue.len || e.queue.len-e.queue.fresh+pilotBlock > e.queueSize():
		return errors.New("its queue of pilots is inconsistent")
	case e.named != nil:
		err = e.named.LoadState(b)
	case len(b) > 0:
		err = errors.New("it has trailing bytes")
	}
	e.load()
	e.Table.Index()
	return err
}

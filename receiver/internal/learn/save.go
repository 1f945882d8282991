package learn

import (
	"errors"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// minAdopted is the least weight that a saved model has against new samples.
const minAdopted = 64

// Saved is a model as a file holds it, in the samples' units.
type Saved struct {
	Means, Precision    []float64
	SoftScale, SoftClip float64
	Choice              Choice
	Mixture             *density.Parameters // or nil
}

// Model sets a codebook's means and the precision to those that decode, in the samples' units.
func (e *Engine) Model(book link.Book, means, precision []float64) {
	copy(means, book.Rows(e.demapper.Means, e.g.Dim))
	copy(precision, e.demapper.Precision)
	e.carrier.Frame().Leave(means, precision)
}

// Mixture returns the one that decodes, in the samples' units, or nil. The next call overwrites it.
func (e *Engine) Mixture() *density.Parameters {
	if !e.demapper.Mixed() {
		return nil
	}
	return e.demapper.Outside(e.learner.(*auto).mixture.Scratch(), e.softLevel(), e.carrier.Frame().Gain)
}

// Adopt makes a new engine continue from a saved model.
func (e *Engine) Adopt(saved *Saved) error {
	samples := dense.Clamp(float64(saved.Choice.Pilots), minAdopted, max(e.schedule.memory, minAdopted))
	m, ok := e.learner.adopt(saved, samples)
	if !ok {
		return errors.New("its mixture is impossible")
	}
	if !m.frame.Loadable() || !dense.Finite(m.Means) || !dense.Finite(m.Precision) || !dense.Finite(m.Metric) {
		return errors.New("its means or precision are out of range")
	}
	m.pilots = samples
	e.publish(&m)
	e.begin(&m, carrier.Course{}, lock.Settled, e.demapper.AdoptSoft(saved.SoftScale, saved.SoftClip))
	e.choice = saved.Choice
	e.lock.Meter(&link.Reading{}, link.Block*saved.Choice.ErrorRate, link.Block)
	e.resume()
	return nil
}

// MaxStateSize returns the spare capacity with which AppendState does not allocate.
func (e *Engine) MaxStateSize() int { return e.state.MaxSize() + e.learner.maxStateSize() }

// AppendState appends all that the engine needs to resume exactly.
func (e *Engine) AppendState(b []byte) ([]byte, error) {
	b, err := e.state.Append(b)
	if err != nil {
		return nil, err
	}
	return e.learner.appendState(b)
}

// LoadState resumes from what AppendState wrote, in a release with the given state
// version. It follows Adopt, which settles whatever the state lacks. After an error
// the engine must be dropped.
func (e *Engine) LoadState(b []byte, version int) error {
	saved := store.Entries{}
	b, err := saved.Read(b)
	if err == nil && version == 1 {
		b, err = e.migrateVersion1(saved, b)
	}
	if err == nil {
		err = errors.Join(e.learner.loadState(b, saved), e.state.Load(saved), e.queue.Resume())
	}
	if err == nil && !e.carrier.Resume() {
		err = errors.New("its gain is out of range")
	}
	if err == nil && (!e.learner.resume() || !e.resume()) {
		err = errors.New("its mixture is impossible")
	}
	return err
}

package receiver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/envelope"
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/noise"
)

// Load is New from a saved model. If the file holds the learner's state too,
// the receiver resumes exactly where it stopped.
func Load(file []byte) (*Receiver, error) {
	body, state, err := newest.Unseal(file)
	if err != nil {
		return nil, err
	}
	r, err := load(body, state)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return r, nil
}

func load(body []byte, version int) (*Receiver, error) {
	var w modelWire
	state, err := w.UnmarshalMsg(body)
	if err != nil {
		return nil, err
	}
	config, err := w.config()
	if err != nil {
		return nil, err
	}
	r, err := New(config)
	if err != nil {
		return nil, err
	}
	if len(w.Means) != len(r.saved.Means) || len(w.Precision) != len(r.saved.Precision) {
		return nil, errors.New("its matrices do not fit its codebook and dimension")
	}
	if w.Trained || w.Mixture != nil {
		if err := w.adopt(r.engine, config.demapped()); err != nil {
			return nil, err
		}
	}
	if w.Equalizer != nil {
		if err := w.Equalizer.adopt(r.decoder.equalizer); err != nil {
			return nil, err
		}
	}
	if r.UseCodebook(w.InUse) != nil {
		return nil, errors.New("it has no such codebook as the one in use")
	}
	if version == 0 {
		if len(state) > 0 {
			return nil, errors.New("it has trailing bytes")
		}
		return r, nil
	}
	if w.Equalizer != nil {
		state, err = r.decoder.equalizer.LoadState(state)
	}
	if err == nil {
		err = r.engine.LoadState(state, version)
	}
	if err != nil {
		return nil, fmt.Errorf("the learner's state: %w", err)
	}
	_, inUse := r.engine.InUse()
	if r.configure(); inUse != w.InUse || r.engine.Trained() != w.Trained || w.Equalizer != nil && r.decoder.equalizer.Active() != (w.Equalizer.Structure != "") {
		return nil, errors.New("the learner's state does not belong to the model")
	}
	if w.Trained {
		if err := r.wholeModel().check(); err != nil {
			return nil, fmt.Errorf("the learner's state: %w", err)
		}
	}
	return r, nil
}

func (w *modelWire) config() (Config, error) {
	book, err := envelope.Codebook(w.Codebook, w.Points, w.CodeDim)
	if err != nil {
		return Config{}, err
	}
	var others Codebooks
	if len(w.Others) > len(others) {
		return Config{}, errors.New("it has too many codebooks")
	}
	for i, other := range w.Others {
		if others[i], err = envelope.Codebook(other.Codebook, other.Points, w.CodeDim); err != nil {
			return Config{}, err
		}
	}
	learner, err := ParseLearner(w.Learner)
	c := Config{
		Codebook: book, Others: others, Dim: w.Dim, Before: w.Before, After: w.After, Real: w.Real,
		Learner: learner, Margin: MarginConfig(w.Margin), Kernel: KernelConfig(w.Kernel),
		Memory: w.Memory, NoPhaseLoop: w.NoPhaseLoop, Seed: w.Seed, Components: w.Components, Blind: w.Blind,
		Soft: SoftFormat{Invert: w.Invert, Int8Scale: w.Int8Scale},
	}
	if e := w.Equalizer; e != nil {
		if c.Equalizer, _ = ParseEqualizer(e.Kind); c.Equalizer == NoEqualizer || e.Delay == 0 {
			return c, errors.New("its equaliser is unknown")
		}
		c.States, c.Delay = e.States, e.Delay
	}
	return c, err
}

func (w *modelWire) adopt(e *learn.Engine, g geometry) error {
	model := Model{g.dim, g.before, g.after, w.Means, w.Precision, w.SoftScale, w.SoftClip}
	if err := model.check(); err != nil {
		return err
	}
	means, precision := slices.Index(meansNames[:], w.MeansKind), slices.Index(precisionNames[:], w.PrecisionKind)
	if !w.Trained || means < 0 || precision < 0 || !(w.ErrorRate >= 0 && w.ErrorRate <= 1) || !(w.TrainSNR >= 0 && w.TrainSNR <= math.MaxFloat32) {
		return errors.New("its record of the training is impossible")
	}
	saved := learn.Saved{Means: w.Means, Precision: w.Precision, SoftScale: w.SoftScale, SoftClip: w.SoftClip, Choice: learn.Choice{
		Means: channel.Kind(means), Precision: noise.Kind(precision),
		Pilots: w.Pilots, ErrorRate: w.ErrorRate, TrainSNR: w.TrainSNR,
	}}
	if w.Mixture != nil {
		var err error
		if saved.Mixture, err = w.Mixture.parameters(w.Dim); err != nil {
			return err
		}
	}
	return e.Adopt(&saved)
}

package receiver

import (
	"github.com/tinylib/msgp/msgp"

	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/envelope"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// A file holds the model, and the learner's state if there is one. docs/model-file.md has the layout.
const (
	formatVersion = 2 // for a model with a mixture, an equaliser or further codebooks, or a blind one; any other is of format 1, which earlier releases open
	stateVersion  = 2

	namesSize = 96 // room for the names that change between saves
)

var newest = envelope.Header{Magic: envelope.Receiver, Format: formatVersion, State: stateVersion}

// MarshalBinary returns the model and the learner's state, from which Load
// resumes exactly.
func (r *Receiver) MarshalBinary() ([]byte, error) {
	return r.AppendBinary(make([]byte, 0, r.MaxSavedSize()))
}

// AppendBinary appends what MarshalBinary returns. It does not allocate if b
// has MaxSavedSize bytes to spare.
func (r *Receiver) AppendBinary(b []byte) ([]byte, error) { return r.appendFile(b, stateVersion) }

// AppendModel is AppendBinary without the learner's state. The file is small,
// and a receiver loaded from it decodes as this one does and can go on learning.
func (r *Receiver) AppendModel(b []byte) ([]byte, error) { return r.appendFile(b, 0) }

// MaxSavedSize returns a size that no save of this receiver ever exceeds.
func (r *Receiver) MaxSavedSize() int {
	if !r.built() {
		return 0
	}
	unnamed := r.saved
	unnamed.Learner, unnamed.MeansKind, unnamed.PrecisionKind = "", "", ""
	unnamed.Mixture = &mixtureWire{}
	dim := r.geometry.Dim
	optional := msgp.Float64Size * density.Room(r.geometry, MaxComponents) * (1 + dim + dim*dim)
	if e := r.decoder.equalizer; e != nil {
		unnamed.Equalizer = &equalizerWire{}
		optional += 2*msgp.Float64Size*e.MaxRuleSize() + e.MaxStateSize()
	}
	return envelope.Size + unnamed.Msgsize() + optional + namesSize + r.engine.MaxStateSize()
}

func (r *Receiver) appendFile(b []byte, state uint16) (_ []byte, err error) {
	before := b
	if !r.built() {
		return before, ErrUntrained
	}
	format := uint16(1)
	if r.fillWire(); r.saved.Mixture != nil || r.saved.Equalizer != nil || r.saved.Others != nil || r.saved.Blind {
		format = formatVersion
	}
	b = envelope.Header{Magic: envelope.Receiver, Format: format, State: state}.Open(b)
	if b, err = r.saved.MarshalMsg(b); err == nil && state != 0 && r.decoder.equalizer != nil {
		b, err = r.decoder.equalizer.AppendState(b)
	}
	if err == nil && state != 0 {
		b, err = r.engine.AppendState(b)
	}
	if err != nil {
		return before, err
	}
	return envelope.Seal(b, len(before))
}

func (r *Receiver) fillWire() {
	c, w, e := &r.config, &r.saved, r.engine
	w.CodeDim = c.Codebook.Dim()
	_, w.InUse = e.InUse()
	w.Dim, w.Before, w.After, w.Real = c.Dim, c.Before, c.After, c.Real
	w.Learner, w.Margin, w.Kernel = c.Learner.String(), marginWire(c.Margin), kernelWire(c.Kernel)
	w.Memory, w.NoPhaseLoop, w.Seed, w.Components = c.Memory, c.NoPhaseLoop, c.Seed, c.Components
	w.Invert, w.Int8Scale, w.Blind = c.Soft.Invert, c.Soft.Int8Scale, c.Blind

	choice := e.Choice()
	w.Trained = e.Trained()
	w.SoftScale, w.SoftClip = e.Soft()
	e.Model(link.Book{Len: r.geometry.M}, w.Means, w.Precision)
	if w.Mixture = nil; w.Equalizer != nil {
		r.fillEqualizerWire()
	}
	if d := e.Mixture(); d != nil {
		w.Mixture = r.mixture
		w.Mixture.fill(d, r.geometry.Dim)
	}
	w.MeansKind, w.PrecisionKind = meansNames[choice.Means], precisionNames[choice.Precision]
	w.Pilots, w.ErrorRate, w.TrainSNR = choice.Pilots, choice.ErrorRate, choice.TrainSNR
}

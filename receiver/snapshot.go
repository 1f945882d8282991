package receiver

import (
	"fmt"

	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/score"
)

// NewDecoder returns a decoder for a model, which it does not keep.
func NewDecoder(m *Model) (*Decoder, error) {
	if m == nil {
		return nil, fmt.Errorf("%w: there is no model", ErrSetting)
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	g := geometry{m.Dim, m.Before, m.After}
	d := newDecoder(g, len(m.Means)/g.width(), SoftFormat{Int8Scale: link.DefaultInt8Scale})
	d.tables.Nearest.Set(m.Means, m.Precision)
	d.tables.Nearest.Index()
	d.setRule(d.tables, m.SoftScale, m.SoftClip)
	d.ready = true
	return d, nil
}

func newDecoder(g geometry, codewords int, format SoftFormat) *Decoder {
	d := new(Decoder)
	d.init(g, codewords, format)
	d.tables.Nearest = score.New(codewords, g.width())
	if room := density.Room(&link.Geometry{Dim: g.width(), Span: g.before + g.after + 1}, MaxComponents); room > 0 {
		d.room = score.NewMixtureTable(codewords, g.width(), room)
	}
	return d
}

// NewDecoder allocates a snapshot of the receiver. If there is nothing to decode
// with yet, the snapshot returns ErrUntrained until FillDecoder has succeeded.
func (r *Receiver) NewDecoder() *Decoder {
	if !r.built() {
		return &Decoder{}
	}
	d := newDecoder(r.config.demapped(), r.decoder.codewords, r.config.Soft)
	if d.geometry = r.decoder.geometry; r.decoder.equalizer != nil {
		d.equalizer = r.decoder.equalizer.NewSnapshot()
	}
	if r.FillDecoder(d) == nil {
		d.tables.Nearest.Index()
	}
	return d
}

// FillDecoder makes an idle decoder of the same dimensions decode exactly as
// the receiver does now, soft format included. With an equaliser it goes on from the same place in
// the stream, and must have room for as many states.
func (r *Receiver) FillDecoder(d *Decoder) error {
	own := r.current()
	switch {
	case own == nil || !own.ready:
		return ErrUntrained
	case d == nil || d.geometry != own.geometry || d.codewords != own.codewords || own.equalizer != nil && !d.equalizer.Suits(own.equalizer):
		return ErrShape
	}
	d.tables = demap.Tables{Nearest: d.tables.Nearest, Curved: own.tables.Curved}
	if d.tables.Nearest.CopyFrom(own.tables.Nearest); own.tables.Mixture != nil {
		d.tables.Mixture = d.room
		d.room.CopyFrom(own.tables.Mixture)
	}
	if own.equalizer != nil {
		d.equalizer.CopyFrom(own.equalizer)
	}
	d.ready, d.scale, d.clip, d.format = true, own.scale, own.clip, own.format
	return nil
}

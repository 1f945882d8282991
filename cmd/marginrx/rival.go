package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/fixture/baseline"
	"github.com/marginrx/marginrx/receiver"
)

// rivalClip bounds a textbook receiver's soft bits, as a FEC decoder's input would.
// Without it, a few impulses would outweigh all its other symbols.
const rivalClip = 20

// newRival enters a textbook receiver. It overwrites model, which has the contest's dimensions.
func newRival(rival baseline.Receiver, model *receiver.Model, pilots []float32, bits int) *entrant {
	model.Means, model.Precision = rival.Means, rival.Precision
	model.SoftScale, model.SoftClip = rival.SoftScale, rivalClip
	e := &entrant{name: rival.Name, model: model, decode: rivalDecoder(rival, model, pilots)}
	if bits > 0 {
		e.demap = rivalDemapper(rival, model, bits)
	}
	return e
}

// fitRivals returns the textbook receivers, the plain slicer first.
func fitRivals(c receiver.Config, samples []float32, sent []uint16) ([]baseline.Receiver, error) {
	book, dim, before, after := c.Codebook, c.Dim, c.Before, c.After
	codewords := book.AppendPoints(nil)
	plain, err := baseline.Plain(codewords, book.Dim(), samples[before*dim:][:len(sent)*dim], dim, sent)
	if err != nil {
		return nil, err
	}
	plain = plain.Widened(before, after)
	textbook, err := baseline.Fit(codewords, book.Dim(), baseline.Stack(samples, dim, before, after), plain.Dim, sent)
	if err != nil {
		return nil, err
	}
	textbook[baseline.Slicer].Name = "fitted slicer"
	return slices.Insert(textbook, 0, plain), nil
}

// fitEqualizers enters the textbook linear equaliser and DFE, which may reach as far as ours.
func fitEqualizers(c receiver.Config, samples []float32, sent []uint16) (entrants []*entrant, err error) {
	type fitFunc func([]float64, int, []float32, int, []uint16, int, int) (*baseline.Equalizer, error)
	before, after := isi.Reach(c)
	undelayed := func(samples []float32) []float32 { return samples[:len(samples)-c.Delay*c.Dim] }
	for _, fit := range []fitFunc{baseline.FitLinear, baseline.FitDFE} {
		rival, err := fit(c.Codebook.AppendPoints(nil), c.Codebook.Dim(), undelayed(samples), c.Dim, sent, before, after)
		if err != nil {
			return nil, fmt.Errorf("fitting the textbook equalisers to %d pilots: %w", len(sent), err)
		}
		var symbols []uint16
		var soft []float32 // one pass gives both, and a contest asks for the symbols first
		entrants = append(entrants, &entrant{
			name: rival.Name,
			decode: func(dst []uint16, samples []float32) (int, error) {
				symbols, soft = rival.Equalize(undelayed(samples), rivalClip)
				return copy(dst, symbols), nil
			},
			demap: func(dst, _ []float32) (int, error) {
				copy(dst, soft)
				return len(symbols), nil
			},
		})
	}
	return entrants, nil
}

// rivalDecoder returns the fast decoder for a textbook receiver if it makes the
// plain one's decisions on the first pilots. Nearly singular noise needs the
// float64 of the plain one, and a rival must not lose to our rounding.
func rivalDecoder(rival baseline.Receiver, m *receiver.Model, pilots []float32) decodeFunc {
	const checked = 1000
	plain := func(dst []uint16, samples []float32) (int, error) {
		return copy(dst, rival.Decode(baseline.Stack(samples, m.Dim, m.Before, m.After))), nil
	}
	fast, err := receiver.NewDecoder(m)
	if err != nil {
		return plain
	}
	pilots = pilots[:min(len(pilots), checked*m.Dim)]
	want, got := make([]uint16, checked), make([]uint16, checked)
	_, errPlain := plain(want, pilots)
	if _, err := fast.Decode(got, pilots); errors.Join(err, errPlain) != nil || !slices.Equal(got, want) {
		return plain
	}
	return fast.Decode
}

// rivalDemapper returns the fast soft bits for a textbook receiver, unless its fit is
// too degenerate for a Decoder. Rounding moves the GMI little, even in singular noise.
func rivalDemapper(rival baseline.Receiver, m *receiver.Model, bits int) demapFunc {
	if fast, err := receiver.NewDecoder(m); err == nil {
		return fast.Soft
	}
	return func(dst, samples []float32) (int, error) {
		return copy(dst, rival.Soft(baseline.Stack(samples, m.Dim, m.Before, m.After), m.SoftClip)) / bits, nil
	}
}

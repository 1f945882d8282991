package receiver

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/link"
)

func (r *Receiver) vectors(samples []float32) (link.Pilots, error) {
	if !r.built() {
		return link.Pilots{}, ErrUntrained
	}
	n, err := r.decoder.symbols(samples)
	if n > 0 && r.decoder.equalizer != nil {
		samples = samples[r.config.Before*r.config.Dim:]
	}
	book, _ := r.engine.InUse()
	return link.Pilots{Geometry: r.geometry, Len: n, Samples: samples, Stride: r.config.Dim, First: book.First}, err
}

func (r *Receiver) symbolPilots(samples []float32, sent []uint16) (link.Pilots, error) {
	p, err := r.vectors(samples)
	switch p.Sent = sent; {
	case err != nil:
		return p, err
	case len(sent) != p.Len:
		return p, ErrLength
	case len(sent) > 0 && int(slices.Max(sent)) >= r.decoder.codewords:
		return p, ErrSymbol
	}
	return p, nil
}

func (r *Receiver) pointPilots(samples, points []float32) (link.Pilots, error) {
	p, err := r.vectors(samples)
	switch p.Points = points; {
	case err != nil:
		return p, err
	case len(points)%r.config.Codebook.Dim() != 0:
		return p, ErrPartialVector
	case len(points)/r.config.Codebook.Dim() != p.Len:
		return p, ErrLength
	case slices.ContainsFunc(points, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }):
		return p, ErrNotFinite
	}
	return p, nil
}

// silence checks noise samples. Unless the means are known, they are taken to
// be the codewords.
func (r *Receiver) silence(samples []float32, meansKnown bool) (link.Pilots, error) {
	p, err := r.vectors(samples)
	if err == nil && (r.config.Before+r.config.After > 0 || !meansKnown && r.config.Dim != r.config.Codebook.Dim()) {
		err = ErrUnsupported
	}
	return p, err
}

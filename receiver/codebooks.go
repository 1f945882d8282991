package receiver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// Codebooks are the further codebooks of a link whose modulation changes, as with adaptive
// modulation or a header of its own. Any that are nil come last.
type Codebooks [7]*codebook.Codebook

// UseCodebook says which codebook the next symbols are from: 0 is Config.Codebook, and i is
// Config.Others[i-1]. Pilots, decisions, soft bits, models and snapshots are all of the one in use.
// Channel, noise and carrier are learned for all together, and a switch costs next to nothing.
func (r *Receiver) UseCodebook(index int) error {
	switch {
	case !r.built():
		return ErrUntrained
	case index < 0 || index >= len(r.geometry.Books):
		return ErrSetting
	}
	r.engine.Use(index)
	r.decoder.setCodewords(r.geometry.Books[index].Len)
	return nil
}

// Codebook returns the codebook in use; see [Receiver.UseCodebook].
func (r *Receiver) Codebook() *codebook.Codebook {
	if !r.built() {
		return nil
	}
	if _, index := r.engine.InUse(); index > 0 {
		return r.config.Others[index-1]
	}
	return r.config.Codebook
}

// points returns the codewords of every codebook, and the place at which each further one starts.
func (c *Config) points() (points []float64, starts []int, err error) {
	dim := c.Codebook.Dim()
	points = c.Codebook.AppendPoints(make([]float64, 0, c.Codebook.Len()*dim))
	err = checkAmplitude(points)
	for i, book := range c.Others {
		switch {
		case book == nil:
			continue
		case book.Len() == 0 || i != len(starts):
			return nil, nil, fmt.Errorf("%w: codebook %d is missing", ErrSetting, len(starts)+1)
		case c.Learner != Auto || c.Equalizer != NoEqualizer:
			return nil, nil, fmt.Errorf("%w: several codebooks need the auto learner, and no equaliser", ErrSetting)
		case book.Dim() != dim:
			return nil, nil, fmt.Errorf("%w: codebook %d has codewords of %d reals, and the first of %d", ErrSetting, i+1, book.Dim(), dim)
		case len(points)/dim+book.Len() > codebook.MaxLen:
			return nil, nil, fmt.Errorf("%w of %d codewords for all codebooks together", ErrLimit, codebook.MaxLen)
		}
		starts, points = append(starts, len(points)/dim), book.AppendPoints(points)
		err = errors.Join(err, checkAmplitude(points[starts[i]*dim:]))
	}
	return points, starts, err
}

func checkAmplitude(points []float64) error {
	if peak := max(slices.Max(points), -slices.Min(points)); peak < link.MinAmplitude || peak > link.MaxAmplitude {
		return fmt.Errorf("%w: the codebook's largest value, %g, is outside %g to %g", ErrLimit, peak, link.MinAmplitude, link.MaxAmplitude)
	}
	return nil
}

package receiver

import (
	"fmt"
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// precisionTolerance is how far, over its trace, rounding may leave a
	// precision from symmetric and positive semidefinite.
	precisionTolerance = 1e-9

	// maxPrecision is that of a noiseless link at the smallest gain.
	maxPrecision = 1e80
)

// A Model is a nearest-neighbour rule as plain numbers: the receiver's decoder or, if that has a
// [Mixture], the best such rule. With w = Dim·(Before+After+1), symbol j
// scores −½(μ_j − y)ᵀS(μ_j − y) on the w reals y. A soft bit is SoftScale times
// the best score with that bit set less the best with it clear, within ±SoftClip.
type Model struct {
	Dim, Before, After  int
	Means               []float64 // μ: w reals for each symbol
	Precision           []float64 // S: w × w, symmetric and positive semidefinite
	SoftScale, SoftClip float64
}

// NewModel allocates a Model of the receiver's dimensions, and fills it if the
// receiver can decode.
func (r *Receiver) NewModel() *Model {
	if !r.built() {
		return &Model{}
	}
	m := r.emptyModel(r.decoder.codewords)
	_ = r.FillModel(m) // it stays zero if there is nothing to decode with
	return m
}

func (r *Receiver) emptyModel(codewords int) *Model {
	g := r.config.demapped()
	return &Model{Dim: g.dim, Before: g.before, After: g.after, Means: make([]float64, codewords*g.width()), Precision: make([]float64, len(r.saved.Precision))}
}

// wholeModel returns the plain demapper's, even beside an equaliser, with the means of every codebook.
func (r *Receiver) wholeModel() *Model {
	m := r.emptyModel(r.geometry.M)
	r.fillModel(m, link.Book{Len: r.geometry.M})
	return m
}

// FillModel writes the present model to one that NewModel made. With an equaliser it returns
// ErrUnsupported.
func (r *Receiver) FillModel(m *Model) error {
	if r.built() && r.decoder.equalizer != nil {
		return ErrUnsupported
	}
	if !r.built() || !r.engine.Usable() {
		return ErrUntrained
	}
	if m == nil || len(m.Means) != r.decoder.codewords*r.geometry.Dim || len(m.Precision) != len(r.saved.Precision) {
		return ErrShape
	}
	m.Dim, m.Before, m.After = r.config.Dim, r.config.Before, r.config.After
	book, _ := r.engine.InUse()
	r.fillModel(m, book)
	return nil
}

func (r *Receiver) fillModel(m *Model, book link.Book) {
	m.SoftScale, m.SoftClip = r.engine.Soft()
	r.engine.Model(book, m.Means, m.Precision)
}

// check returns what makes m impossible to decode with, if anything.
func (m *Model) check() error {
	g := geometry{m.Dim, m.Before, m.After}
	if err := g.check(); err != nil {
		return err
	}
	width := g.width()
	switch codewords := len(m.Means) / width; {
	case len(m.Means)%width != 0 || codewords < 2 || len(m.Precision) != width*width:
		return fmt.Errorf("%w: %d means and %d precision values do not fit vectors of %d reals", ErrShape, len(m.Means), len(m.Precision), width)
	case codewords > codebook.MaxLen:
		return fmt.Errorf("%w of %d codewords: there are %d", ErrLimit, codebook.MaxLen, codewords)
	case !within(m.Means, math.MaxFloat32) || !within(m.Precision, maxPrecision):
		return fmt.Errorf("%w: a mean or the precision is not finite, or is out of range", ErrSetting)
	case slices.Equal(m.Means[width:], m.Means[:len(m.Means)-width]):
		return fmt.Errorf("%w: all the means are the same", ErrSetting)
	case !(m.SoftScale > 0 && m.SoftClip > 0) || !within([]float64{m.SoftScale, m.SoftClip}, math.MaxFloat32):
		return fmt.Errorf("%w: the soft scale %v and clip %v must be positive and finite", ErrSetting, m.SoftScale, m.SoftClip)
	case !semidefinite(m.Precision, width):
		return fmt.Errorf("%w: the precision is zero, or not symmetric and positive semidefinite", ErrSetting)
	}
	return nil
}

func within(values []float64, limit float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= limit) })
}

func semidefinite(matrix []float64, n int) bool {
	a, slack := linalg.Matrix{Rows: n, Cols: n, Data: slices.Clone(matrix)}, 0.0
	for i := range n {
		slack += precisionTolerance * matrix[i*n+i]
	}
	for i := range n {
		a.Data[i*n+i] += slack
		for j := range i {
			if math.Abs(matrix[i*n+j]-matrix[j*n+i]) > slack {
				return false
			}
		}
	}
	return linalg.Cholesky(a, a) == nil
}

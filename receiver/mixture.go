package receiver

import (
	"errors"
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A Mixture is the noise that a receiver has found, where one precision does not describe
// it. With μ_j the Model's means, and N a Gaussian density,
//
//	p(y | j) = Σ_k Shares[k]·N(y; μ_j + b_k, P_k⁻¹) + exp(LogFloor)
//
// The decision is the j with the largest Priors[j]·p(y | j). A soft bit is ln of the sum of
// those with that bit set over the sum with it clear, within ±SoftClip.
type Mixture struct {
	Shares     []float64 // of each component; the outliers have the rest
	Offsets    []float64 // b: Dim reals for each component
	Precisions []float64 // P: Dim × Dim for each component
	// PerSymbol is nil, unless the noise depends on the codeword. It then holds the first
	// component's precision for each symbol, and Precisions that of an average one.
	PerSymbol          []float64
	Priors             []float64 // each symbol's probability
	LogFloor, SoftClip float64
}

// NewMixture returns the mixture that the receiver decodes by now, in the samples' units, or
// nil if it decodes by its Model alone.
func (r *Receiver) NewMixture() *Mixture {
	if !r.built() || r.engine.Density() == nil || r.decoder.equalizer.Active() {
		return nil
	}
	var d density.Density
	g, p := r.geometry, r.engine.Mixture()
	book, _ := r.engine.InUse()
	means := r.wholeModel().Means
	new(store.Store).Build(func(st *store.Store) { d.Layout(st, g, p.Count, "") })
	d.Set(p)
	d.Prepare(means)
	m := &Mixture{
		Shares: d.Shares, Offsets: d.Offsets, Precisions: d.Precisions, Priors: make([]float64, book.Len),
		LogFloor: d.LogFloor(), SoftClip: demap.MixtureClip,
	}
	if density.Priors(m.Priors, g, d.Shaping); d.Form == density.Codeword {
		m.PerSymbol = make([]float64, g.M*g.Dim*g.Dim)
		d.OwnPrecisions(m.PerSymbol, means)
		m.PerSymbol = book.Rows(m.PerSymbol, g.Dim*g.Dim)
	}
	return m
}

// The names are part of the model file.
var noiseNames = [...]string{
	density.None: "single", density.Gaussian: "gaussian", density.Scales: "scales", density.Covariances: "covariances",
	density.Neighbour: "neighbour", density.Ring: "ring", density.Clusters: "clusters", density.Codeword: "codeword",
}

// fill makes w show a density, whose slices it shares.
func (w *mixtureWire) fill(d *density.Parameters, dim int) {
	*w = mixtureWire{
		Form: noiseNames[d.Form], Shares: d.Shares[:d.Count], Offsets: d.Offsets[:d.Count*dim], Covariances: d.Covariances[:d.Count*dim*dim],
		Terms: d.Terms, Outliers: d.Outliers, LogFlat: d.LogFlat, Shaping: d.Shaping,
	}
}

// parameters checks the shapes. The learner checks that they are those of a density.
func (w *mixtureWire) parameters(dim int) (*density.Parameters, error) {
	count, form := len(w.Shares), slices.Index(noiseNames[:], w.Form)
	if form <= int(density.None) || len(w.Offsets) != count*dim || len(w.Covariances) != count*dim*dim {
		return nil, errors.New("its mixture has an unknown form, or sizes that disagree")
	}
	if !within(w.Offsets, math.MaxFloat32) || !within(w.Covariances, maxPrecision) || !within(w.Terms[0][:], maxPrecision) ||
		!within(w.Terms[1][:], maxPrecision) || !within([]float64{w.LogFlat}, math.MaxFloat32) {
		return nil, errors.New("its mixture is not finite, or is out of range")
	}
	for covariance := range slices.Chunk(w.Covariances, dim*dim) {
		if !semidefinite(covariance, dim) {
			return nil, errors.New("a covariance of its mixture is not symmetric and positive definite")
		}
	}
	return &density.Parameters{
		Form: density.Form(form), Count: count, Shares: w.Shares, Offsets: w.Offsets, Covariances: w.Covariances,
		Terms: w.Terms, Outliers: w.Outliers, LogFlat: w.LogFlat, Shaping: w.Shaping,
	}, nil
}

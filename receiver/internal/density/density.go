// Package density is noise as a small Gaussian mixture. For the residual r of a
// codeword whose mean is μ,
//
//	p(r | μ) = Σ_k w_k·N(r; b_k, C_k) + e·flat
//
// where the last term is a floor for outliers. Package mixture learns one, and package
// demap decodes and measures by it.
package density

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// MaxCount is the most components, in the plane or on a line.
	MaxCount = 16
	// Longer vectors, up to maxDim reals, take longCount: each costs a whole filter.
	longCount, maxDim = 4, 16

	// MaxShaping is the steepest prior, at which 64-QAM loses 1.4 of its 6 bits.
	MaxShaping = 4

	// minFloor is the least floor, over the highest peak. It keeps likelihoods in range.
	minFloor = 1e-30
	// maxCondition bounds a covariance's, as float32 samples allow no deeper null.
	maxCondition = 1e10
)

// Room returns how many components a link may have when so many are asked for, or 0 if it
// takes no mixture. A window's ISI is an equaliser's concern.
func Room(g *link.Geometry, asked int) int {
	switch {
	case asked < 2 || g.Span > 1 || g.Dim > maxDim:
		return 0
	case g.Dim > 2:
		return min(asked, longCount)
	}
	return asked
}

// A Form is a family of noises.
type Form int

// The forms.
const (
	None        Form = iota // there is no mixture
	Gaussian                // one component, with the floor and the priors
	Scales                  // one shape at several sizes
	Covariances             // several shapes
	Neighbour               // the points of another PSK or QAM signal
	Ring                    // a carrier of constant envelope
	Clusters                // free offsets
	Codeword                // the first component depends on what was sent
)

// A Density is Parameters, with what Prepare derives from them. It must follow any change of those.
type Density struct {
	Parameters
	Precisions []float64

	g        *link.Geometry
	centre   []float64
	first    [2]float64 // the direction of the first codeword's mean
	heights  []float64  // of each component's peak, over the highest
	handicap []float64  // −ln of those
	firmness []float64  // each one's precision over the average, by their traces
	top      float64    // ln of the highest
	floor    float64    // over the highest
	reach    float64    // the exponent beyond which a component is far below the floor
	surprise float64    // what Surprise averages, before it is divided by this

	explanation
	root []float64 // scratch
}

// Layout is that of Parameters, with room for what Prepare derives.
func (d *Density) Layout(st *store.Store, g *link.Geometry, room int, name string) {
	square := g.Dim * g.Dim
	d.g = g
	d.Parameters.Layout(st, g.Dim, room, name)
	d.Precisions, d.root = store.Make[float64](st, room*square), store.Make[float64](st, square)
	d.heights, d.handicap, d.firmness = store.Make[float64](st, room), store.Make[float64](st, room), store.Make[float64](st, room)
	d.centre, d.step, d.pull = store.Make[float64](st, g.Dim), store.Make[float64](st, g.Dim), store.Make[float64](st, g.Dim)
}

// Precision returns that of component k.
func (d *Density) Precision(k int) []float64 { return dense.Row(d.Precisions, k, d.g.Dim*d.g.Dim) }

// Prepare derives all else from the parameters and the codewords' means. It reports
// whether they are those of a density.
func (d *Density) Prepare(means []float64) bool {
	dim, total := d.g.Dim, d.Outliers
	if d.Count < 1 || d.Form == Codeword && !DependsOnCodeword(d.g) || !(d.Outliers > 0 && d.Shaping >= 0 && d.Shaping <= MaxShaping) {
		return false
	}
	if d.top = math.Inf(-1); d.Form == Codeword {
		d.locate(means)
	}
	for k, share := range d.Shares[:d.Count] {
		if copy(d.root, d.Covariance(k)); !(share > 0) || !dense.Factor(d.root, dim) {
			return false
		}
		d.handicap[k] = math.Log(share) - (dense.LogDeterminant(d.root, dim)+float64(dim)*math.Log(2*math.Pi))/2
		d.top, total = max(d.top, d.handicap[k]), total+share
		clear(d.Precision(k))
		dense.AddInverse(d.Precision(k), 1, d.root, dim)
		if dense.Square(d.Precision(k), dim).Mirror(); !(dense.Square(d.Precision(k), dim).Trace()*dense.Square(d.Covariance(k), dim).Trace() < maxCondition) {
			return false
		}
	}
	d.floor = dense.Clamp(d.Outliers*math.Exp(d.LogFlat-d.top), minFloor, 1)
	d.reach = negligible - math.Log(d.floor)
	d.surprise = float64(dim)/2*(1-d.Outliers) - d.Outliers*math.Log(d.floor)
	for k, share := range d.Shares[:d.Count] {
		d.handicap[k] = d.top - d.handicap[k]
		d.heights[k] = math.Exp(-d.handicap[k])
		d.surprise += share * d.handicap[k]
		d.firmness[k] = dense.Square(d.Precision(k), dim).Trace()
	}
	linalg.Scale(d.firmness[:d.Count], 1/linalg.Dot(d.Shares[:d.Count], d.firmness))
	return math.Abs(total-1) < 1e-6 && d.surprise < math.MaxFloat64 && dense.Finite(d.Precisions[:d.Count*dim*dim])
}

// Top returns ln of the highest peak, over which Explain's likelihoods are taken.
func (d *Density) Top() float64 { return d.top }

// LogFloor returns ln of the outliers' density.
func (d *Density) LogFloor() float64 { return d.top + math.Log(d.floor) }

// Priors sets dst to each codeword's probability under the given shaping.
func Priors(dst []float64, g *link.Geometry, shaping float64) {
	const unlikeliest = 30 // nats, so that no codeword is ruled out
	total := 0.0
	for j := range dst {
		if dst[j] = 1; shaping > 0 {
			dst[j] = math.Exp(-min(shaping*g.Energy(j), unlikeliest))
		}
		total += dst[j]
	}
	linalg.Scale(dst, 1/total)
}

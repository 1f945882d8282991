package density

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Parameters define a density. Of the slices, Count components are in use.
type Parameters struct {
	Form                         Form
	Count                        int
	Shares, Offsets, Covariances []float64
	// Terms give the first covariance of the Codeword form, whose own is then the average. With μ
	// taken from the centre of the means, the variance along μ, and that across it, are each
	// a + b·t + c·|μ|². There t is μ's part along the first codeword's mean.
	Terms    [2][3]float64
	Outliers float64 // e
	LogFlat  float64
	// Shaping is ν of the Maxwell–Boltzmann prior e^(−ν|x|²), for a codebook of unit power.
	Shaping float64
}

// Layout gives p its memory, for so many components of dim reals. With a name it is state.
func (p *Parameters) Layout(st *store.Store, dim, room int, name string) {
	p.Shares, p.Offsets, p.Covariances = store.Make[float64](st, room), store.Make[float64](st, room*dim), store.Make[float64](st, room*dim*dim)
	if name == "" {
		return
	}
	st.Part(name)
	st.Int("form", (*int)(&p.Form), int(Codeword))
	st.Int("count", &p.Count, room)
	st.Attach("shares", p.Shares, room)
	st.Attach("offsets", p.Offsets, room*dim)
	st.Attach("covariances", p.Covariances, room*dim*dim)
	store.Struct(st, "terms", &p.Terms)
	st.Float("outliers", &p.Outliers)
	st.Float("flat", &p.LogFlat)
	st.Float("shaping", &p.Shaping)
}

// Set copies parameters, for which there must be room.
func (p *Parameters) Set(from *Parameters) {
	shares, offsets, covariances, dim := p.Shares, p.Offsets, p.Covariances, p.dim()
	clear(shares[copy(shares, from.Shares[:from.Count]):])
	clear(offsets[copy(offsets, from.Offsets[:from.Count*dim]):])
	clear(covariances[copy(covariances, from.Covariances[:from.Count*dim*dim]):])
	*p = *from
	p.Shares, p.Offsets, p.Covariances = shares, offsets, covariances
}

// Finite reports whether p is free of NaNs and infinities.
func (p *Parameters) Finite() bool {
	return dense.Finite(p.Shares) && dense.Finite(p.Offsets) && dense.Finite(p.Covariances) &&
		dense.Finite(p.Terms[0][:]) && dense.Finite(p.Terms[1][:]) && dense.Finite([]float64{p.Outliers, p.LogFlat, p.Shaping})
}

func (p *Parameters) dim() int { return len(p.Offsets) / len(p.Shares) }

// Offset returns that of component k.
func (p *Parameters) Offset(k int) []float64 { return dense.Row(p.Offsets, k, p.dim()) }

// Covariance returns that of component k.
func (p *Parameters) Covariance(k int) []float64 { return dense.Row(p.Covariances, k, p.dim()*p.dim()) }

// Curved reports whether the likeliest codeword can be other than the nearest in the
// first component's precision.
func (p *Parameters) Curved() bool { return p.Form > Scales || p.Shaping > 0 }

// Turn makes p the density of the residuals times gain.
func (p *Parameters) Turn(gain complex128) {
	dim := p.dim()
	if dim%2 != 0 {
		gain = complex(real(gain), 0)
	}
	for k := range p.Count {
		dense.Rotate(p.Offset(k), p.Offset(k), gain)
		dense.RotateBoth(p.Covariance(k), dim, gain)
	}
	for i, factor := range TermFactors(cmplx.Abs(gain)) {
		p.Terms[0][i] *= factor
		p.Terms[1][i] *= factor
	}
	p.LogFlat -= float64(dim) / 2 * math.Log(dense.Power(gain))
}

// Widen multiplies every covariance.
func (p *Parameters) Widen(spread float64) {
	linalg.Scale(p.Covariances[:p.Count*p.dim()*p.dim()], spread)
	linalg.Scale(p.Terms[0][:], spread)
	linalg.Scale(p.Terms[1][:], spread)
}

package carrier

import (
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	offsetMemory     = 2048 // samples
	offsetDeviations = 2.1  // by which an offset must stand out from its own noise
)

// offset follows the receiver's own DC, which does not turn with the carrier. Most
// receivers have none, so the estimate is applied only as far as it stands out.
type offset struct {
	applied, estimate []float64
	sum               []float64 // of the residuals since the last look, in the samples' units
	weight, fresh     float64   // of the estimate, and of that sum
	turned            []float64 // scratch
}

func (o *offset) layout(st *store.Store, dim int) {
	st.Part("offset")
	o.applied, o.estimate, o.sum = st.Floats("applied", dim), st.Floats("estimate", dim), st.Floats("sum", dim)
	st.Float("weight", &o.weight)
	st.Float("fresh", &o.fresh)
	o.turned = store.Make[float64](st, dim)
}

func (o *offset) start(value []float64) {
	copy(o.applied, value)
	copy(o.estimate, value)
	clear(o.sum)
	o.weight, o.fresh = 0, 0
}

// TrustOffset says that the DC offset rests on so many samples.
func (c *Carrier) TrustOffset(samples float64) { c.offset.weight = samples }

// AddResidual takes a sample's residual into the DC offset.
func (c *Carrier) AddResidual(x *link.Sample) {
	o, weight := &c.offset, x.Weight*x.Inlier()
	dense.Rotate(o.turned, x.Residual, dense.Reciprocal(c.inverse))
	linalg.AddScaled(o.sum, weight, o.turned)
	o.fresh += weight
}

// MoveOffset applies the residuals so far. level·metric⁻¹ is their covariance.
func (c *Carrier) MoveOffset(metric []float64, level float64) {
	o := &c.offset
	if !(o.fresh > dense.Tiny) {
		return
	}
	o.weight = dense.Clamp(o.weight+o.fresh, o.fresh, max(offsetMemory, o.fresh))
	for i, sum := range o.sum {
		o.estimate[i] += (sum + o.fresh*(o.applied[i]-o.estimate[i])) / o.weight
	}
	dense.Rotate(o.turned, o.estimate, c.inverse)
	share := dense.Evidence(o.weight*dense.Quadratic(metric, o.turned)/level, dense.Chance(float64(len(o.sum)), offsetDeviations))
	copy(o.applied, o.estimate)
	linalg.Scale(o.applied, share)
	clear(o.sum)
	o.fresh = 0
}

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
	block             []float64 // the sum of a block's residuals
	sum               []float64 // that of the blocks since the last look, in the samples' units
	weight, fresh     float64   // of the estimate, and of both sums
}

func (o *offset) layout(st *store.Store, dim int) {
	st.Part("offset")
	o.applied, o.estimate, o.sum = st.Floats("applied", dim), st.Floats("estimate", dim), st.Floats("sum", dim)
	o.block = st.Floats("block", dim)
	st.Float("weight", &o.weight)
	st.Float("fresh", &o.fresh)
}

func (o *offset) start(value []float64) {
	copy(o.applied, value)
	copy(o.estimate, value)
	clear(o.sum)
	clear(o.block)
	o.weight, o.fresh = 0, 0
}

// TrustOffset says that the DC offset rests on so many samples.
func (c *Carrier) TrustOffset(samples float64) { c.offset.weight = samples }

// DoubtOffset keeps the given share of that weight.
func (c *Carrier) DoubtOffset(keep float64) { c.offset.weight *= keep }

// AddResidual takes a sample's residual into the DC offset.
func (c *Carrier) AddResidual(x *link.Sample) {
	o, weight := &c.offset, x.Weight*x.Inlier()
	linalg.AddScaled(o.block, weight, x.Residual)
	o.fresh += weight
}

// EndResiduals ends a block of residuals, over which the gain has hardly moved.
func (c *Carrier) EndResiduals() {
	o := &c.offset
	dense.Rotate(o.block, o.block, dense.Reciprocal(c.inverse))
	linalg.AddScaled(o.sum, 1, o.block)
	clear(o.block)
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
	dense.Rotate(o.sum, o.estimate, c.inverse)
	share := dense.Evidence(o.weight*dense.Quadratic(metric, o.sum)/level, dense.Chance(float64(len(o.sum)), offsetDeviations))
	copy(o.applied, o.estimate)
	linalg.Scale(o.applied, share)
	if clear(o.sum); !c.Frame().Possible() { // the gain has fallen so far that it is another link's
		o.start(o.sum)
	}
	o.fresh = 0
}

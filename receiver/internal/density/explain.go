package density

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// negligible is how many nats below the floor a component is left out.
const negligible = 4

// An explanation is the last residual's: the E step of EM.
type explanation struct {
	Chances    [MaxCount]float64 // that it came from each component
	Stray      float64           // or from none
	exponents  [MaxCount]float64
	step, pull []float64 // scratch
}

// Explain shares a residual out among the components, when every covariance is spread
// times its own. It returns the likelihood over the highest peak. A nil mean stands for an
// average codeword.
func (d *Density) Explain(residual, mean []float64, spread float64) (likelihood float64) {
	half, first := 0.5/spread, d.heights[0]
	exponents := d.exponents[:d.Count]
	if len(residual) == 2 {
		for k := range exponents {
			b, p := (*[2]float64)(d.Offsets[2*k:]), (*[4]float64)(d.Precisions[4*k:])
			x, y := residual[0]-b[0], residual[1]-b[1]
			exponents[k] = half * (p[0]*x*x + (2*p[2]*x+p[3]*y)*y)
		}
	} else {
		for k := range exponents {
			linalg.Subtract(d.step, residual, d.Offset(k))
			exponents[k] = half * dense.Quadratic(d.Precision(k), d.step)
		}
	}
	if d.Form == Codeword && mean != nil {
		exponents[0], first = d.own(residual, mean)
		exponents[0] *= half
	}
	floor := d.floor
	if spread != 1 { // the peaks have fallen, and the floor has not
		floor *= math.Pow(spread, float64(len(residual))/2)
	}
	likelihood = floor
	for k, exponent := range exponents {
		if d.Chances[k] = 0; exponent < d.reach {
			height := d.heights[k]
			if k == 0 {
				height = first
			}
			d.Chances[k] = height * decay(exponent)
			likelihood += d.Chances[k]
		}
	}
	inverse := 1 / likelihood
	for k := range exponents {
		d.Chances[k] *= inverse
	}
	d.Stray = floor * inverse
	return likelihood
}

// own returns a residual's squared length in a codeword's own precision, and that peak's height.
func (d *Density) own(residual, mean []float64) (square, height float64) {
	axes, c := d.Axes(mean), d.Covariances
	volume := c[0]
	if len(mean) == 2 {
		volume = c[0]*c[3] - c[2]*c[2]
	}
	for i := range mean {
		part, inverse := axes[i].Along(residual), 1/axes[i].Variance
		square, volume = square+part*part*inverse, volume*inverse
	}
	return square, d.heights[0] * math.Sqrt(volume)
}

// decay is e⁻ˣ from 0 to 700, within 2 in 10⁴.
func decay(x float64) float64 {
	x *= math.Log2E
	whole := int32(x)
	f := x - float64(whole)
	return (1 + f*(-0.691363+f*(0.230477-f*0.039114))) * math.Float64frombits(uint64(1023-whole)<<52)
}

// Score sets dst to ψ, the gradient of the log-likelihood by the mean, for the residual just
// explained. For a Gaussian it is precision·residual.
func (d *Density) Score(dst, residual []float64) {
	clear(dst)
	for k, chance := range d.Chances[:d.Count] {
		if chance > 0 {
			linalg.Subtract(d.step, residual, d.Offset(k))
			dense.Apply(d.pull, d.Precision(k), d.step)
			linalg.AddScaled(dst, chance, d.pull)
		}
	}
}

// Firmness returns what the residual just explained says of its mean, over the average: little if
// it is an impulse.
func (d *Density) Firmness() float64 { return linalg.Dot(d.Chances[:d.Count], d.firmness) }

// Surprise returns how unlikely the residual just explained is, with its component, as a
// multiple of the average. For a Gaussian it is the squared length over the dimension.
func (d *Density) Surprise() float64 {
	sum := d.Stray * (d.reach - negligible)
	for k, chance := range d.Chances[:d.Count] {
		if chance > 0 {
			sum += chance * (d.exponents[k] + d.handicap[k])
		}
	}
	return sum / d.surprise
}

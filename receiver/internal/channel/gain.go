package channel

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// mirrorAdvantage is how much better a mirrored gain must fit; collinear pilots tie.
const mirrorAdvantage = 1.2

// fitGain fits one gain to each copy of the codeword in the received vector: a
// complex one, perhaps mirrored, for I,Q pairs. Where the vector holds no whole
// number of copies, the linear terms do all the work.
func (c *Channel) fitGain(metric []float64) {
	d, n := c.basis.CodeDim, c.basis.count
	energy := 0.0
	for i := n; i < n+d; i++ {
		energy += c.normal[i*c.basis.width+i]
	}
	if c.dim%d != 0 || !(energy > 0) {
		c.kind, c.fitted = Affine, 0
		return
	}
	cross, gains := c.effects[n*c.dim:], c.coefficients[n*c.dim:]
	if !c.basis.IQ || d%2 != 0 {
		for at := 0; at < c.dim; at += d {
			gain := 0.0
			for i := range d {
				gain += cross[i*c.dim+at+i] / energy
			}
			for i := range d {
				gains[i*c.dim+at+i] = gain
			}
		}
		return
	}
	var straight, mirrored float64
	for at := 0; at < c.dim; at += d {
		straight += dense.Power(c.correlation(cross[at:], 1))
		mirrored += dense.Power(c.correlation(cross[at:], -1))
	}
	hand := 1.0
	if mirrored > mirrorAdvantage*straight {
		hand = -1
	}
	for at := 0; at < c.dim; at += d {
		gain := c.correlation(cross[at:], hand) * complex(1/energy, 0)
		if c.dim == d {
			gain = c.weightedGain(metric, hand, gain)
		}
		for i := 0; i < d; i += 2 {
			block := gains[i*c.dim+at+i:]
			block[0], block[1] = real(gain), imag(gain)
			block[c.dim], block[c.dim+1] = -hand*imag(gain), hand*real(gain)
		}
	}
}

// weightedGain returns the one gain of a vector that is no longer than the codeword, by
// least squares in the metric. Under a jammer along one line the other shows it far better.
func (c *Channel) weightedGain(metric []float64, hand float64, plain complex128) complex128 {
	n, width, unit, sent := c.basis.count, c.basis.width, c.vector, c.span.whole
	for i := range c.dim {
		clear(unit)
		unit[i] = 1
		for k := range c.dim {
			sent[k] = c.normal[(n+max(i, k))*width+n+min(i, k)]
		}
		for k := 1; k < c.dim; k += 2 {
			unit[k], sent[k] = hand*unit[k], hand*sent[k]
		}
		c.gainFit.Add(metric, unit, sent, c.effect(n+i), 1)
	}
	if gain := c.gainFit.Solve(); dense.Power(gain) < math.MaxFloat64 {
		return gain
	}
	return plain
}

// correlation returns Σ y·x̄ over the pairs of one copy, or Σ y·x if hand is −1.
func (c *Channel) correlation(cross []float64, hand float64) (sum complex128) {
	for i := 0; i < c.basis.CodeDim; i += 2 {
		block := cross[i*c.dim+i:]
		sum += complex(block[0]+hand*block[c.dim+1], block[1]-hand*block[c.dim])
	}
	return sum
}

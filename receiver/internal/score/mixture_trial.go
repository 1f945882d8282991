package score

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// The errors allowed to a MixtureTable, in nats: those of power and logRatio,
// and a little for rounding.
const (
	hardSlack = 0.035
	softSlack = 0.05
)

// A mixtureShape describes a mixtureTrial.
type mixtureShape struct {
	shape
	components int
	own        bool
}

func (s mixtureShape) String() string {
	return fmt.Sprintf("%v/K=%d/own=%t", s.shape, s.components, s.own)
}

// A mixtureTrial is a trial under a mixture, with the plain float64 definition
// of what a table must make of it.
type mixtureTrial struct {
	*trial
	Mixture
}

// newMixtureTrial draws a mixture whose narrowest component is about as wide as
// the noise, which is in spacings of the lattice, and n vectors from all over it.
func newMixtureTrial(s mixtureShape, n int, noise float64, seed uint64) *mixtureTrial {
	rng := rand.New(rand.NewPCG(seed, uint64(s.components)))
	c := &mixtureTrial{trial: newTrial(s.shape, n, 0, seed)}
	c.Shares, c.Priors = randomShares(rng, s.components, 0.99), randomShares(rng, s.m, 1)
	c.Floor = 1e-4 * math.Pow(4, -float64(s.dim))
	widths := make([]float64, s.components)
	for k := range widths {
		widths[k] = noise * float64(1+k%3*(k%3))
		c.Precisions = append(c.Precisions, randomPrecision(rng, s.dim, widths[k])...)
		for range s.dim {
			c.Offsets = append(c.Offsets, 2*noise*rng.NormFloat64())
		}
	}
	for j := 0; s.own && j < s.m; j++ {
		c.Own = append(c.Own, randomPrecision(rng, s.dim, noise*(0.7+rng.Float64()))...)
	}
	for i := range n {
		k := rng.IntN(s.components)
		for l, mean := range c.mean(rng.IntN(s.m)) {
			c.samples[i*s.stride+l] = float32(mean + c.Offsets[k*s.dim+l] + widths[k]*rng.NormFloat64())
		}
	}
	return c
}

// randomShares returns n unequal parts of a total.
func randomShares(rng *rand.Rand, n int, total float64) []float64 {
	shares, sum := make([]float64, n), 0.0
	for i := range shares {
		shares[i] = 0.1 + rng.Float64()
		sum += shares[i]
	}
	linalg.Scale(shares, total/sum)
	return shares
}

// randomPrecision returns that of tilted noise of about the given width.
func randomPrecision(rng *rand.Rand, dim int, width float64) []float64 {
	precision, root := make([]float64, dim*dim), skewed(rng, dim, dim)
	for at, v := range root {
		linalg.AddScaled(precision[at%dim*dim:], v, root[at-at%dim:][:dim])
	}
	for i := range dim {
		precision[i*dim+i] += 0.1
	}
	linalg.Scale(precision, 1/(width*width))
	return precision
}

// table returns a table of the model, on the chosen kernels.
func (c *mixtureTrial) table(vector bool) *MixtureTable {
	t := NewMixtureTable(c.m, c.dim, len(c.Shares))
	t.vector = vector
	t.Set(c.means, &c.Mixture)
	return t
}

// logDeterminant eliminates a positive definite matrix.
func logDeterminant(matrix []float64, dim int) (sum float64) {
	a := slices.Clone(matrix)
	for k := range dim {
		sum += math.Log(a[k*dim+k])
		for i := k + 1; i < dim; i++ {
			linalg.AddScaled(a[i*dim:], -a[i*dim+k]/a[k*dim+k], a[k*dim:][:dim])
		}
	}
	return sum
}

// logSum returns the logarithm of the sum of the exponentials.
func logSum(logs []float64) float64 {
	top, sum := slices.Max(logs), 0.0
	for _, v := range logs {
		sum += math.Exp(v - top)
	}
	return top + math.Log(sum)
}

// posteriors returns ln(Priors[j]·p(y | j)), the floor left out, for every
// codeword j of each of the leading n vectors.
func (c *mixtureTrial) posteriors(n int, spread float64) [][]float64 {
	d, size := c.dim, c.dim*c.dim
	posteriors := make([][]float64, n)
	terms, peaks, residual := make([]float64, len(c.Shares)), make([]float64, len(c.Shares)), make([]float64, d)
	for j, prior := range c.Priors {
		precisions := slices.Clone(c.Precisions)
		if len(c.Own) > 0 {
			copy(precisions, c.Own[j*size:][:size])
		}
		linalg.Scale(precisions, 1/spread)
		for k, share := range c.Shares {
			peaks[k] = math.Log(prior*share) + (logDeterminant(precisions[k*size:][:size], d)-float64(d)*math.Log(2*math.Pi))/2
		}
		for i := range posteriors {
			for k, peak := range peaks {
				for l, mean := range c.mean(j) {
					residual[l] = float64(c.samples[i*c.stride+l]) - mean - c.Offsets[k*d+l]
				}
				terms[k] = peak
				for l, r := range residual {
					terms[k] -= r * linalg.Dot(precisions[k*size+l*d:][:d], residual) / 2
				}
			}
			posteriors[i] = append(posteriors[i], logSum(terms))
		}
	}
	return posteriors
}

// odds returns the exact soft bits, from one vector's posteriors.
func (c *mixtureTrial) odds(posteriors []float64, bits int) []float64 {
	soft := make([]float64, bits)
	for b := range soft {
		var sides [2][]float64
		var masses [2]float64
		for j, p := range posteriors {
			bit := j >> (bits - 1 - b) & 1
			sides[bit] = append(sides[bit], p)
			masses[bit] += c.Priors[j]
		}
		for bit, mass := range masses {
			sides[bit] = append(sides[bit], math.Log(mass*c.Floor))
		}
		soft[b] = logSum(sides[1]) - logSum(sides[0])
	}
	return soft
}

// check compares the table's results on n vectors with the plain definition.
func (c *mixtureTrial) check(t *MixtureTable, n int, spread float64) error {
	const scale, clip = -1, 30
	t.SetSpread(spread)
	hard := make([]uint16, n)
	skipped := t.Hard(hard, c.samples, c.stride)
	var soft []float32
	if 1<<t.bits == t.m {
		soft = make([]float32, n*t.bits)
		skipped += t.Soft(soft, c.samples, c.stride, scale, clip)
	}
	if skipped != 0 {
		return fmt.Errorf("%d finite vectors were skipped", skipped)
	}
	bits := len(soft) / n
	for i, posteriors := range c.posteriors(n, spread) {
		best := slices.Max(posteriors)
		if int(hard[i]) >= c.m || posteriors[hard[i]] < best-hardSlack-tolerance*math.Abs(best) {
			return fmt.Errorf("vector %d decodes as %d, but %d is likelier", i, hard[i], slices.Index(posteriors, best))
		}
		for b, odds := range c.odds(posteriors, bits) {
			got, want := soft[i*bits+b], dense.Clamp(scale*odds, -clip, clip)
			if !(math.Abs(float64(got)-want) <= softSlack) {
				return fmt.Errorf("soft bit %d of vector %d is %g, not %g", b, i, got, want)
			}
		}
	}
	return nil
}

package score

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/marginrx/marginrx/linalg"
)

// tolerance is the error allowed in a score, relative to the largest term in
// it. It is some tens of float32 roundings.
const tolerance = 4e-6

// A trial is a model and noisy vectors, with the plain float64 definition of
// what a table must make of them.
type trial struct {
	m, dim, stride   int
	means, precision []float64
	samples          []float32
}

// A shape describes a trial: m codewords on a jittered lattice of span
// dimensions, received in dim reals, with vectors stride apart.
type shape struct{ m, span, dim, stride int }

func (s shape) String() string {
	return fmt.Sprintf("m=%d/span=%d/dim=%d/stride=%d", s.m, s.span, s.dim, s.stride)
}

// newTrial draws a skewed model and n vectors, with noise of the given size
// in spacings of the lattice.
func newTrial(s shape, n int, noise float64, seed uint64) *trial {
	rng := rand.New(rand.NewPCG(seed, uint64(s.m*s.dim)))
	c := &trial{
		m: s.m, dim: s.dim, stride: s.stride,
		means:     make([]float64, s.m*s.dim),
		precision: make([]float64, s.dim*s.dim),
		samples:   make([]float32, max(n-1, 0)*s.stride+s.dim),
	}
	channel, root := skewed(rng, s.span, s.dim), skewed(rng, s.dim, s.dim)
	side := int(math.Ceil(math.Pow(float64(s.m), 1/float64(s.span)) - 1e-9))
	for j := range s.m {
		for k, digits := 0, j; k < s.span; k, digits = k+1, digits/side {
			level := float64(digits%side) - float64(side-1)/2 + 0.05*rng.NormFloat64()
			linalg.AddScaled(c.means[j*s.dim:], level, channel[k*s.dim:][:s.dim])
		}
	}
	c.setPrecision(root)
	c.draw(rng, n, noise)
	return c
}

func (c *trial) draw(rng *rand.Rand, n int, noise float64) {
	for i := range n {
		for k, mean := range c.mean(rng.IntN(c.m)) {
			c.samples[i*c.stride+k] = float32(mean + noise*rng.NormFloat64())
		}
	}
}

// skewed returns a random matrix near the identity.
func skewed(rng *rand.Rand, rows, cols int) []float64 {
	a := make([]float64, rows*cols)
	for i := range a {
		a[i] = 0.3 * rng.NormFloat64() / math.Sqrt(float64(cols))
		if i/cols == i%cols {
			a[i]++
		}
	}
	return a
}

func (c *trial) mean(j int) []float64 { return c.means[j*c.dim:][:c.dim] }

// table returns an indexed table of the model, on the chosen kernels.
func (c *trial) table(vector bool) *Table {
	t := New(c.m, c.dim)
	t.vector = vector
	t.Set(c.means, c.precision)
	t.Index()
	return t
}

// scores returns −½(μ−y)ᵀS(μ−y) for vector i and every mean, and the error
// allowed in a difference of two.
func (c *trial) scores(i int) (scores []float64, slack float64) {
	scores = make([]float64, c.m)
	residual := make([]float64, c.dim)
	for j := range scores {
		for k, mean := range c.mean(j) {
			residual[k] = mean - float64(c.samples[i*c.stride+k])
		}
		for k, r := range residual {
			for l, s := range c.precision[k*c.dim:][:c.dim] {
				scores[j] -= r * s * residual[l] / 2
			}
		}
		slack = max(slack, -tolerance*scores[j])
	}
	return scores, slack
}

// verify checks the decisions for the leading vectors, and their soft bits
// unless those are nil.
func (c *trial) verify(hard []uint16, soft []float32, scale, clip float64) error {
	for i, symbol := range hard {
		scores, slack := c.scores(i)
		for j, s := range scores {
			if int(symbol) >= c.m || s > scores[symbol]+slack {
				return fmt.Errorf("vector %d decodes as %d, but %d is nearer", i, symbol, j)
			}
		}
		bits := len(soft) / len(hard)
		for b, want := range plainSoft(scores, bits, scale, clip) {
			got := soft[i*bits+b]
			if !(math.Abs(float64(got)-want) <= math.Abs(scale)*slack) {
				return fmt.Errorf("soft bit %d of vector %d is %g, not %g", b, i, got, want)
			}
		}
	}
	return nil
}

// plainSoft returns max-log soft bits, one bit at a time.
func plainSoft(scores []float64, bits int, scale, clip float64) []float64 {
	soft := make([]float64, bits)
	for b := range soft {
		best := [2]float64{math.Inf(-1), math.Inf(-1)}
		for j, s := range scores {
			bit := j >> (bits - 1 - b) & 1
			best[bit] = max(best[bit], s)
		}
		soft[b] = min(max(scale*(best[1]-best[0]), -clip), clip)
	}
	return soft
}

// setPrecision makes that of a new trial rootᵀ·root.
func (c *trial) setPrecision(root []float64) {
	for at, v := range root {
		linalg.AddScaled(c.precision[at%c.dim*c.dim:], v, root[at-at%c.dim:][:c.dim])
	}
}

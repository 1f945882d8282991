package score

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/marginrx/marginrx/linalg"
)

// A latticeShape describes a trial on an affine image of QAM, with vectors of dim
// reals. Its axes correlate in the metric as given.
type latticeShape struct {
	m, dim      int
	correlation float64
	gray        bool // or any order of the levels
}

func (s latticeShape) String() string {
	return fmt.Sprintf("m=%d/dim=%d/correlation=%g/gray=%t", s.m, s.dim, s.correlation, s.gray)
}

// newLatticeTrial draws a model, with any of the symbol's bits on either axis and
// inverted or not, and n vectors with noise of the given size in spacings.
func newLatticeTrial(s latticeShape, n int, noise float64, seed uint64) *trial {
	rng := rand.New(rand.NewPCG(seed, uint64(s.m*s.dim)))
	c := &trial{
		m: s.m, dim: s.dim, stride: s.dim,
		means: make([]float64, s.m*s.dim), precision: make([]float64, s.dim*s.dim), samples: make([]float32, max(n, 1)*s.dim),
	}
	root, steps := skewed(rng, s.dim, s.dim), skewed(rng, plane, s.dim)
	c.setPrecision(root)
	c.correlate(steps[:s.dim], steps[s.dim:], s.correlation)

	count := bits.Len(uint(s.m)) - 1
	levels := [plane]int{1 << (count / 2), s.m >> (count / 2)}
	codes := [plane][]int{rng.Perm(levels[0]), rng.Perm(levels[1])}
	places, inverted := rng.Perm(count), rng.IntN(s.m)
	for at := range s.m {
		i, j := at/levels[1], at%levels[1]
		code, symbol := codes[0][i]*levels[1]+codes[1][j], inverted
		if s.gray {
			code = (i^i>>1)*levels[1] + (j ^ j>>1)
		}
		for k, place := range places {
			symbol ^= code >> k & 1 << place
		}
		linalg.AddScaled(c.mean(symbol), float64(i)-1, steps[:s.dim])
		linalg.AddScaled(c.mean(symbol), float64(j), steps[s.dim:])
	}
	c.draw(rng, n, noise)
	return c
}

// correlate turns b until it has the given correlation with a, in the metric.
func (c *trial) correlate(a, b []float64, correlation float64) {
	product := func(u, v []float64) (sum float64) {
		for k, own := range u {
			sum += own * linalg.Dot(v, c.precision[k*c.dim:])
		}
		return sum
	}
	linalg.AddScaled(b, -product(a, b)/product(a, a), a)
	length := math.Sqrt(product(b, b) / product(a, a))
	linalg.Scale(b, math.Sqrt(1-correlation*correlation))
	linalg.AddScaled(b, correlation*length, a)
}

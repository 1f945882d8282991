// Package codebook holds the set of points that a transmitter sends: a
// standard constellation from [Named], or your own from [New].
//
// A codeword's position is its symbol. When the number of codewords is a power
// of two, the binary digits of the symbol, most significant first, are its bits.
package codebook

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// The largest codebook that [New] accepts.
const (
	MaxLen = 4096 // codewords
	MaxDim = 32   // reals in a codeword
)

// A Codebook is an ordered list of distinct, finite codewords. It never
// changes, so any number of receivers and goroutines may share one.
type Codebook struct {
	name   string
	dim    int
	points []float64
}

// New returns a codebook with a copy of points, which lists codeword after
// codeword, dim reals each. A complex point is two reals, I then Q. Nothing is
// scaled or reordered, and the count need not be a power of two.
func New(points []float64, dim int) (*Codebook, error) {
	if err := checkShape(len(points), dim); err != nil {
		return nil, err
	}
	for i, v := range points {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("codebook: codeword %d is not finite: it holds %v", i/dim, v)
		}
	}
	c := &Codebook{dim: dim, points: slices.Clone(points)}
	if i, j, found := c.duplicate(); found {
		return nil, fmt.Errorf("codebook: codeword %d is a duplicate of codeword %d: both are %v", j, i, c.at(i))
	}
	return c, nil
}

func checkShape(reals, dim int) error {
	switch {
	case dim < 1:
		return fmt.Errorf("codebook: dimension is %d, and must be at least 1", dim)
	case dim > MaxDim:
		return fmt.Errorf("codebook: %d reals a codeword is over the limit of %d", dim, MaxDim)
	case reals%dim != 0:
		return fmt.Errorf("codebook: %d reals are not a whole number of codewords of dimension %d", reals, dim)
	case reals/dim < 2:
		return fmt.Errorf("codebook: too few codewords: got %d, need at least 2", reals/dim)
	case reals/dim > MaxLen:
		return fmt.Errorf("codebook: too many codewords: %d is over the limit of %d", reals/dim, MaxLen)
	}
	return nil
}

// duplicate finds two equal codewords, i < j.
func (c *Codebook) duplicate() (i, j int, found bool) {
	order := make([]int, c.Len())
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(c.at(a), c.at(b)) })
	for k := 1; k < len(order); k++ {
		if slices.Equal(c.at(order[k-1]), c.at(order[k])) {
			return order[k-1], order[k], true
		}
	}
	return 0, 0, false
}

func (c *Codebook) at(symbol int) []float64 { return c.points[symbol*c.dim:][:c.dim] }

// Len returns the number of codewords, which is 0 for the zero Codebook.
func (c *Codebook) Len() int { return len(c.points) / max(c.dim, 1) }

// Dim returns the number of reals in a codeword: 2 for a complex constellation.
func (c *Codebook) Dim() int { return c.dim }

// Bits returns the number of bits in a symbol, or 0 unless Len is a power of two.
func (c *Codebook) Bits() int {
	n := uint(c.Len())
	if bits.OnesCount(n) != 1 {
		return 0
	}
	return bits.TrailingZeros(n)
}

// Name returns the name that [Named] knows the codebook by, or "" if it came from [New].
func (c *Codebook) Name() string { return c.name }

// AppendPoints appends the codewords to dst, one after another, and returns the result.
func (c *Codebook) AppendPoints(dst []float64) []float64 { return append(dst, c.points...) }

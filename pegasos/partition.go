package pegasos

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
)

const (
	// independence is the share of a difference's length that must lie outside the
	// span of the earlier ones, for it to count as independent of them.
	independence = 1e-8
	// weightSlack is how far from 1 the weights may sum.
	weightSlack = 1e-6
)

// partition is the proper partition of Definition 1. It stores no list of pairs.
type partition struct {
	codebook   linalg.Matrix
	weights    []float64     // of the single pairs, and then of the rest, if any
	restWeight float64       // 0 if there is none
	singles    linalg.Matrix // the differences x₀ − x_j that are groups of their own
	single     []bool        // whether (0, j) is one of those pairs
	moment     linalg.Matrix // Σ η·δδᵀ over them
	whole      linalg.Matrix // room for that sum over all groups

	corners  []point   // in one or two dimensions, the vertices of the rest
	diameter *diameter // in more, the search for its widest pair
}

// newPartition builds the partition for matrices M of at most rows rows, or square.
func newPartition(x linalg.Matrix, weights []float64, rows int) (*partition, error) {
	p := &partition{codebook: x, single: make([]bool, x.Rows)}
	p.moment, p.whole = linalg.NewMatrix(x.Cols, x.Cols), linalg.NewMatrix(x.Cols, x.Cols)
	p.findSingles()
	if p.singles.Rows == 0 {
		return nil, badSetting("all codewords are the same")
	}
	groups := p.singles.Rows
	if x.Rows > 2 { // else the only pair is a single one
		groups++
		if x.Cols <= 2 {
			p.corners = differenceCorners(x, p.single)
		} else {
			p.diameter = newDiameter(x, p.single, max(rows, x.Cols))
		}
	}
	if err := p.setWeights(weights, groups); err != nil {
		return nil, err
	}
	for group, weight := range p.weights {
		if group < p.singles.Rows {
			p.moment.AddLower(weight, p.singles.Row(group))
		} else {
			p.restWeight = weight
		}
	}
	p.moment.Mirror()
	return p, nil
}

// findSingles picks the first independent differences. Those from codeword 0 come
// first and span all the others.
func (p *partition) findSingles() {
	x := p.codebook
	basis, singles, rank := linalg.NewMatrix(x.Cols, x.Cols), linalg.NewMatrix(x.Cols, x.Cols), 0
	for j := 1; j < x.Rows && rank < x.Cols; j++ {
		delta, rest := singles.Row(rank), basis.Row(rank)
		linalg.Subtract(delta, x.Row(0), x.Row(j))
		copy(rest, delta)
		for i := range 2 * rank { // twice, so that rounding leaves nothing in the span
			earlier := basis.Row(i % rank)
			linalg.AddScaled(rest, -linalg.Dot(rest, earlier), earlier)
		}
		if length := math.Sqrt(linalg.Dot(rest, rest)); length > independence*math.Sqrt(linalg.Dot(delta, delta)) {
			linalg.Scale(rest, 1/length)
			p.single[j] = true
			rank++
		}
	}
	p.singles = linalg.Matrix{Rows: rank, Cols: x.Cols, Data: singles.Data[:rank*x.Cols]}
}

func (p *partition) setWeights(weights []float64, groups int) error {
	if weights == nil {
		p.weights = slices.Repeat([]float64{1 / float64(groups)}, groups)
		return nil
	}
	if len(weights) != groups {
		return badSetting("%d Weights for a partition of %d groups", len(weights), groups)
	}
	var sum float64
	for _, weight := range weights {
		if !positive(weight) {
			return badSetting("weight %g is not positive and finite", weight)
		}
		sum += weight
	}
	if math.Abs(sum-1) > weightSlack {
		return badSetting("Weights sum to %g, not 1", sum)
	}
	p.weights = slices.Clone(weights)
	return nil
}

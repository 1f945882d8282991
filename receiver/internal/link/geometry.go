// Package link holds what the receiver's parts hand to one another: the link's
// geometry, runs of pilots, one sample set against what was sent, and what a
// block of samples says about the gain.
package link

import (
	"math"
	"math/bits"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// samePoint is the squared distance, at unit power, within which a point is a codeword.
const samePoint = 1e-8

// Geometry is a receiver's codebook and dimensions. It never changes.
type Geometry struct {
	Codebook  []float64
	Amplitude float64 // its root mean square
	M         int     // codewords
	CodeDim   int     // reals in one
	Dim       int     // reals in a received vector, with its window
	Span      int     // vectors in the window
	IQ        bool    // received vectors are I,Q pairs
}

// NewGeometry keeps codebook.
func NewGeometry(codebook []float64, codeDim, dim, span int, iq bool) *Geometry {
	m := len(codebook) / codeDim
	return &Geometry{codebook, math.Sqrt(linalg.Dot(codebook, codebook) / float64(m)), m, codeDim, dim, span, iq}
}

// Codeword returns the codeword of a symbol.
func (g *Geometry) Codeword(symbol int) []float64 { return dense.Row(g.Codebook, symbol, g.CodeDim) }

// Energy returns that of a symbol's codeword, over the average.
func (g *Geometry) Energy(symbol int) float64 {
	return linalg.Dot(g.Codeword(symbol), g.Codeword(symbol)) / (g.Amplitude * g.Amplitude)
}

// PointLabel is the label of a pilot that is no codeword. A codeword's is its symbol.
func (g *Geometry) PointLabel() int { return g.M }

// SilentLabel is the label of a sample with no signal in it.
func (g *Geometry) SilentLabel() int { return g.M + 1 }

// Bits returns those in a symbol, or 0 if the codewords are no power of two.
func (g *Geometry) Bits() int {
	if g.M&(g.M-1) != 0 {
		return 0
	}
	return bits.TrailingZeros(uint(g.M))
}

// GuessRate is the symbol error rate of guessing.
func (g *Geometry) GuessRate() float64 { return 1 - 1/float64(g.M) }

// label returns the symbol whose codeword is point, or else PointLabel.
func (g *Geometry) label(point []float32) int {
	for j := range g.M {
		if dense.SquaredDistance(point, g.Codeword(j)) <= samePoint*g.Amplitude*g.Amplitude {
			return j
		}
	}
	return g.PointLabel()
}

// Centre sets dst to the average of a table of means, and returns their mean
// squared distance from it: the signal's power.
func (g *Geometry) Centre(dst, means []float64) (power float64) {
	clear(dst)
	for j := range g.M {
		linalg.AddScaled(dst, 1/float64(g.M), dense.Row(means, j, g.Dim))
	}
	for j := range g.M {
		power += dense.SquaredDistance(dense.Row(means, j, g.Dim), dst)
	}
	return power / float64(g.M)
}

// ChangeSamples is the least weight on which a change of the link is judged.
func (g *Geometry) ChangeSamples() float64 { return float64(20 + 2*g.Dim) }

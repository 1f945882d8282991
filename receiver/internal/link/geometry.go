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

// Geometry is a receiver's codebooks and dimensions. It never changes. The codebooks stand one
// after another, and are one to the channel. A codeword's label is its place among them all.
type Geometry struct {
	Codebook  []float64
	Books     []Book
	Amplitude float64 // its root mean square
	M         int     // codewords
	CodeDim   int     // reals in one
	Dim       int     // reals in a received vector, with its window
	Span      int     // vectors in the window
	IQ        bool    // received vectors are I,Q pairs
}

// A Book is one of the codebooks: Len codewords, from the label First on.
type Book struct{ First, Len int }

// Rows returns the book's part of a table that has so many values for each label.
func (b Book) Rows(table []float64, width int) []float64 { return table[b.First*width:][:b.Len*width] }

// Bits returns those in a symbol, or 0 if the codewords are no power of two.
func (b Book) Bits() int {
	if b.Len&(b.Len-1) != 0 {
		return 0
	}
	return bits.TrailingZeros(uint(b.Len))
}

// GuessRate is the symbol error rate of guessing.
func (b Book) GuessRate() float64 { return 1 - 1/float64(b.Len) }

// NewGeometry keeps codebook. Each codebook after the first starts at one of the given labels.
func NewGeometry(codebook []float64, codeDim, dim, span int, iq bool, starts ...int) *Geometry {
	m := len(codebook) / codeDim
	books := []Book{{Len: m}}
	for i, first := range starts {
		books[i].Len = first - books[i].First
		books = append(books, Book{first, m - first})
	}
	return &Geometry{codebook, books, math.Sqrt(linalg.Dot(codebook, codebook) / float64(m)), m, codeDim, dim, span, iq}
}

// BookOf returns the index of the codebook that a codeword's label is in.
func (g *Geometry) BookOf(label int) (index int) {
	for index+1 < len(g.Books) && label >= g.Books[index+1].First {
		index++
	}
	return index
}

// Codeword returns the codeword of a symbol.
func (g *Geometry) Codeword(symbol int) []float64 { return dense.Row(g.Codebook, symbol, g.CodeDim) }

// Energy returns that of a symbol's codeword, over the average.
func (g *Geometry) Energy(symbol int) float64 {
	return linalg.Dot(g.Codeword(symbol), g.Codeword(symbol)) / (g.Amplitude * g.Amplitude)
}

// PointLabel is the label of a pilot that is no codeword.
func (g *Geometry) PointLabel() int { return g.M }

// SilentLabel is the label of a sample with no signal in it.
func (g *Geometry) SilentLabel() int { return g.M + 1 }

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
	if g.Dim == 2 {
		return centrePlane((*[2]float64)(dst), means[:2*g.M])
	}
	clear(dst)
	for j := range g.M {
		linalg.AddScaled(dst, 1/float64(g.M), dense.Row(means, j, g.Dim))
	}
	for j := range g.M {
		power += dense.SquaredDistance(dense.Row(means, j, g.Dim), dst)
	}
	return power / float64(g.M)
}

func centrePlane(dst *[2]float64, means []float64) (power float64) {
	var x, y float64
	for i := 1; i < len(means); i += 2 {
		x, y = x+means[i-1], y+means[i]
	}
	count := float64(len(means) / 2)
	x, y = x/count, y/count
	for i := 1; i < len(means); i += 2 {
		power += (means[i-1]-x)*(means[i-1]-x) + (means[i]-y)*(means[i]-y)
	}
	*dst = [2]float64{x, y}
	return power / count
}

// Flat reports whether a linear channel can be no more than one gain.
func (g *Geometry) Flat() bool { return g.CodeDim <= g.Dim && (g.Dim == 1 || g.Dim == 2 && g.IQ) }

// ChangeSamples is the least weight on which a change of the link is judged.
func (g *Geometry) ChangeSamples() float64 { return float64(20 + 2*g.Dim) }

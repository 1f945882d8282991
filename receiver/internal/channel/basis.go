package channel

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// Kind names the richest term that the means contain.
type Kind int

// The terms of the means, from the simplest to the richest.
const (
	Codebook  Kind = iota // the codewords as given
	Gain                  // one gain for each antenna and tap
	Affine                // any matrix and offset
	Amplifier             // x·|x|², x·|x|⁴, …
	Kernel                // all that a polynomial kernel spans
	Centroids             // a correction for each codeword
)

const (
	amplifierTerms  = 3  // x·|x|², x·|x|⁴ and x·|x|⁶
	amplifierMaxDim = 8  // longer codewords would need more pilots than they get
	kernelDegree    = 6  // of the polynomial kernel
	kernelMinLen    = 17 // smaller codebooks are served as well by centroids
	maxGroups       = 2 + amplifierTerms + kernelDegree - 1
	dependence      = 1e-7 // a feature with less of its energy left depends on the earlier ones
)

// A group is a run of features that enters the means, or not, as a whole.
type group struct {
	start, end int
	kind       Kind
}

// A Basis holds the functions of a sent point from which the means are built,
// made orthonormal over the codebook from the simplest on. A row of features
// ends with the point itself, at unit power, or what a kept amplifier makes of it. The channels on one Basis take turns.
type Basis struct {
	*link.Geometry
	count     int // independent features
	width     int // count + CodeDim
	affine    int // how many features the offset and linear terms make up
	watched   int // and how many the amplifier's first term does with them
	raws      int // features before the dependent ones are dropped
	groups    []group
	features  []float64 // M × width
	mix       []float64 // count × raws: each feature in terms of the raw ones
	scratch   scratch
	amplifier amplifier
	origin    []float64 // weights on the means that give the image of the zero point
}

// rawGroups calls visit with the size and kind of each group of raw features.
func (b *Basis) rawGroups(visit func(size int, kind Kind)) {
	visit(1, Affine)
	visit(b.CodeDim, Affine)
	if b.CodeDim <= amplifierMaxDim {
		for range amplifierTerms {
			visit(b.CodeDim, Amplifier)
		}
	}
	if b.hasKernel() {
		for degree := 2; degree <= kernelDegree; degree++ {
			visit(1+degree*(b.CodeDim-1), Kernel)
		}
	}
}

// planar reports whether codewords and vectors are pairs, and the features begin with the three of a plane.
func (b *Basis) planar() bool { return b.Dim == 2 && b.CodeDim == 2 && b.affine == 3 }

func (b *Basis) hasKernel() bool { return b.CodeDim <= 2 && b.M >= kernelMinLen }

// through returns how many features the terms up to a kind make up.
func (b *Basis) through(kind Kind) (n int) {
	for _, g := range b.groups {
		if g.kind <= kind {
			n = g.end
		}
	}
	return n
}

func (b *Basis) maxWatched() int { return min(b.raws, 1+2*b.CodeDim) }

func (b *Basis) maxWidth() int { return min(b.raws, b.M) + b.CodeDim }

// Layout gives b its memory, and builds it.
func (b *Basis) Layout(st *store.Store, g *link.Geometry) {
	*b = Basis{Geometry: g}
	b.rawGroups(func(size int, _ Kind) { b.raws += size })
	b.groups = store.Make[group](st, maxGroups)[:0]
	b.features = store.Make[float64](st, g.M*b.maxWidth())
	b.mix = store.Make[float64](st, b.raws*b.raws)
	b.scratch.layout(st, b)
	b.amplifier.layout(st, b)
	if b.origin = store.Make[float64](st, g.M); b.origin != nil {
		b.build(b.scratch.raw)
	}
}

// expand sets raw to the raw features of a point.
func expand[T float32 | float64](b *Basis, raw []float64, point []T) {
	d := b.CodeDim
	x, next := raw[1:1+d], 1+d
	raw[0] = 1
	for i, v := range point {
		x[i] = float64(v) / b.Amplitude
	}
	for ; d <= amplifierMaxDim && next < 1+d*(1+amplifierTerms); next++ {
		i := (next - 1) % d
		envelope := x[i] * x[i]
		if d%2 == 0 { // an amplifier acts on each I,Q pair
			envelope += x[i^1] * x[i^1]
		}
		raw[next] = raw[next-d] * envelope
	}
	for lower := x; next < len(raw); { // the monomials of one degree from those of the last
		start := next
		for _, v := range lower {
			raw[next] = v * x[0]
			next++
		}
		if d == 2 {
			raw[next] = lower[len(lower)-1] * x[1]
			next++
		}
		lower = raw[start:next]
	}
}

// mixInto turns raw features into a row of features.
func (b *Basis) mixInto(dst, raw []float64) {
	for k := range b.count {
		dst[k] = linalg.Dot(raw, b.mix[k*b.raws:])
	}
	copy(dst[b.count:b.width], raw[1:])
	for k := b.affine; k < b.count && b.amplifier.kept; k++ {
		linalg.AddScaled(dst[b.count:b.width], dst[k], b.amplifier.bend[k*b.CodeDim:])
	}
}

func (b *Basis) of(symbol int) []float64 { return dense.Row(b.features, symbol, b.width) }

// build orthonormalises the raw features by Gram–Schmidt.
func (b *Basis) build(raw []float64) {
	next := 0
	b.rawGroups(func(size int, kind Kind) {
		start := b.count
		for range size {
			b.admit(next, raw)
			next++
		}
		if b.count > start {
			b.groups = append(b.groups, group{start, b.count, kind})
		}
		if kind == Affine {
			b.affine = b.count
		}
		if next <= b.maxWatched() {
			b.watched = b.count
		}
	})
	b.width = b.count + b.CodeDim
	for j := range b.M {
		expand(b, raw, b.Codeword(j))
		b.mixInto(b.of(j), raw)
		for k, v := range b.of(j)[:b.affine] {
			b.origin[j] += v * b.mix[k*b.raws] / float64(b.M)
		}
	}
}

// admit adds what is new in one raw feature. Until build ends, b.features holds
// one column of M values after another.
func (b *Basis) admit(index int, raw []float64) {
	if b.count == b.M {
		return
	}
	column, mix, m := dense.Row(b.features, b.count, b.M), dense.Row(b.mix, b.count, b.raws), float64(b.M)
	for j := range column {
		expand(b, raw, b.Codeword(j))
		column[j] = raw[index]
	}
	clear(mix)
	mix[index] = 1
	energy := linalg.Dot(column, column)
	for range 2 { // the second pass removes what rounding left
		for k := range b.count {
			overlap := linalg.Dot(column, dense.Row(b.features, k, b.M)) / m
			linalg.AddScaled(column, -overlap, dense.Row(b.features, k, b.M))
			linalg.AddScaled(mix, -overlap, dense.Row(b.mix, k, b.raws))
		}
	}
	if left := linalg.Dot(column, column); left > dependence*max(energy, m*dependence) {
		linalg.Scale(column, math.Sqrt(m/left))
		linalg.Scale(mix, math.Sqrt(m/left))
		b.count++
	}
}

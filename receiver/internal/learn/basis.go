package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// MeansKind names the richest term that the means contain.
type MeansKind int

// The terms of the means, from the simplest to the richest.
const (
	CodebookMeans  MeansKind = iota // the codewords as given
	GainMeans                       // one gain for each antenna and tap
	AffineMeans                     // any matrix and offset
	AmplifierMeans                  // x·|x|², x·|x|⁴, …
	KernelMeans                     // all that a polynomial kernel spans
	CentroidMeans                   // a correction for each codeword
)

const (
	amplifierTerms  = 3  // x·|x|², x·|x|⁴ and x·|x|⁶
	amplifierMaxDim = 8  // longer codewords would need more pilots than they get
	kernelDegree    = 6  // of the polynomial kernel
	kernelMinLen    = 17 // smaller codebooks are served as well by centroids
	maxGroups       = 2 + amplifierTerms + kernelDegree - 1
	dependence      = 1e-7 // a feature with less of its energy left depends on the earlier ones
	samePoint       = 1e-8 // squared distance, at unit power, within which a point is a codeword
)

// A group is a run of features that enters the means, or not, as a whole.
type group struct {
	start, end int
	kind       MeansKind
}

// basis holds the functions of a sent point from which the means are built,
// made orthonormal over the codebook from the simplest on. A row of features
// ends with the point itself, at unit power.
type basis struct {
	*sizes
	codebook  []float64
	amplitude float64 // the codebook's root mean square
	improper  float64 // |mean x²| over mean |x|²: 1 for codewords on a line
	count     int     // independent features
	width     int     // count + codeDim
	affine    int     // how many features the offset and linear terms make up
	groups    []group
	features  []float64 // m × width
	mix       []float64 // count × raw: each feature in terms of the raw ones
	origin    []float64 // weights on the means that give the image of the zero point
	raw       []float64 // scratch
	point     []float64 // scratch: the features of a point that is no codeword
}

// rawGroups calls visit with the size and kind of each group of raw features.
func (s *sizes) rawGroups(visit func(size int, kind MeansKind)) {
	visit(1, AffineMeans)
	visit(s.codeDim, AffineMeans)
	if s.codeDim <= amplifierMaxDim {
		for range amplifierTerms {
			visit(s.codeDim, AmplifierMeans)
		}
	}
	if s.codeDim <= 2 && s.m >= kernelMinLen {
		for degree := 2; degree <= kernelDegree; degree++ {
			visit(1+degree*(s.codeDim-1), KernelMeans)
		}
	}
}

func (s *sizes) rawCount() (n int) {
	s.rawGroups(func(size int, _ MeansKind) { n += size })
	return n
}

func (s *sizes) maxWidth() int { return min(s.rawCount(), s.m) + s.codeDim }

func (b *basis) layout(st *store.Store, s *sizes) {
	b.sizes = s
	b.groups = store.Make[group](st, maxGroups)[:0]
	b.features = store.Make[float64](st, s.m*s.maxWidth())
	b.mix = store.Make[float64](st, s.rawCount()*s.rawCount())
	b.origin = store.Make[float64](st, s.m)
	b.raw = store.Make[float64](st, s.rawCount())
	b.point = store.Make[float64](st, s.maxWidth())
}

// expand fills b.raw, whose entries 1 to codeDim hold a point at unit power.
func (b *basis) expand() {
	d := b.codeDim
	x, next := b.raw[1:1+d], 1+d
	b.raw[0] = 1
	for ; d <= amplifierMaxDim && next < 1+d*(1+amplifierTerms); next++ {
		i := (next - 1) % d
		envelope := x[i] * x[i]
		if d%2 == 0 { // an amplifier acts on each I,Q pair
			envelope += x[i^1] * x[i^1]
		}
		b.raw[next] = b.raw[next-d] * envelope
	}
	for lower := x; next < len(b.raw); { // the monomials of one degree from those of the last
		start := next
		for _, v := range lower {
			b.raw[next] = v * x[0]
			next++
		}
		if d == 2 {
			b.raw[next] = lower[len(lower)-1] * x[1]
			next++
		}
		lower = b.raw[start:next]
	}
}

func expandPoint[T float32 | float64](b *basis, point []T) {
	for i, v := range point {
		b.raw[1+i] = float64(v) / b.amplitude
	}
	b.expand()
}

// mixInto turns b.raw into a row of features.
func (b *basis) mixInto(dst []float64) {
	for k := range b.count {
		dst[k] = linalg.Dot(b.raw, b.mix[k*len(b.raw):])
	}
	copy(dst[b.count:b.width], b.raw[1:])
}

// at returns the features of any point. The next call overwrites them.
func (b *basis) at(point []float32) []float64 {
	expandPoint(b, point)
	b.mixInto(b.point)
	return b.point[:b.width]
}

func (b *basis) of(symbol int) []float64 { return row(b.features, symbol, b.width) }

// find returns the symbol whose codeword is point, or else the label of a point.
func (b *basis) find(point []float32) int {
	tolerance := samePoint * b.amplitude * b.amplitude
	for j := range b.m {
		distance := 0.0
		for i, v := range row(b.codebook, j, b.codeDim) {
			distance += (v - float64(point[i])) * (v - float64(point[i]))
		}
		if distance <= tolerance {
			return j
		}
	}
	return b.pointLabel()
}

// build orthonormalises the raw features by Gram–Schmidt. spare has room for a
// value for each codeword.
func (b *basis) build(codebook, spare []float64) {
	b.codebook = codebook
	b.amplitude = math.Sqrt(linalg.Dot(codebook, codebook) / float64(b.m))
	var square complex128
	for i := 1; i < len(codebook); i += 2 {
		z := complex(codebook[i-1]/b.amplitude, codebook[i]/b.amplitude)
		square += z * z
	}
	b.improper = cmplx.Abs(square) / float64(b.m)
	next := 0
	b.rawGroups(func(size int, kind MeansKind) {
		start := b.count
		for range size {
			b.admit(next, spare[:b.m])
			next++
		}
		if b.count > start {
			b.groups = append(b.groups, group{start, b.count, kind})
		}
		if kind == AffineMeans {
			b.affine = b.count
		}
	})
	b.width = b.count + b.codeDim
	for j := range b.m {
		expandPoint(b, row(codebook, j, b.codeDim))
		b.mixInto(b.of(j))
		for k, v := range b.of(j)[:b.affine] {
			b.origin[j] += v * b.mix[k*len(b.raw)] / float64(b.m)
		}
	}
}

// admit adds what is new in one raw feature. Until build ends, b.features holds
// one column of m values after another.
func (b *basis) admit(index int, column []float64) {
	if b.count == b.m {
		return
	}
	for j := range column {
		expandPoint(b, row(b.codebook, j, b.codeDim))
		column[j] = b.raw[index]
	}
	mix := row(b.mix, b.count, len(b.raw))
	clear(mix)
	mix[index] = 1
	m := float64(b.m)
	energy := linalg.Dot(column, column)
	for range 2 { // the second pass removes what rounding left
		for k := range b.count {
			overlap := linalg.Dot(column, row(b.features, k, b.m)) / m
			linalg.AddScaled(column, -overlap, row(b.features, k, b.m))
			linalg.AddScaled(mix, -overlap, row(b.mix, k, len(b.raw)))
		}
	}
	left := linalg.Dot(column, column)
	if left <= dependence*max(energy, m*dependence) {
		return
	}
	linalg.Scale(column, math.Sqrt(m/left))
	linalg.Scale(mix, math.Sqrt(m/left))
	copy(row(b.features, b.count, b.m), column)
	b.count++
}

// Package score turns means and a model of the noise into decisions and soft
// bits: a Table under one precision, and a MixtureTable under a Mixture.
//
// Under a precision S the decoder is argmax_j −½(μ_j−y)ᵀS(μ_j−y). A Table finds,
// in float64, an affine map z = P(y−c) under which that metric is Euclidean and
// which keeps only the directions in which the means differ. With p_j the
// image of μ_j, it then works in float32 on the scores p_j·z − ½|p_j|².
//
// Vectors pass in chunks through two stages. The filter kernel applies the
// map, and leaves each coordinate of z as one row with a column for each
// vector. The hard, grid or soft kernel searches those columns, so that a
// vector register holds one coordinate of several received vectors and no
// kernel needs a horizontal operation. Each kernel is defined by its Go
// version, in kernel.go or kernel_soft.go; gen writes the assembly.
//
// If the points are a lattice, as QAM behind a linear channel is, few of them need
// a score: see lattice.go, and slicer.go and axis.go for its symbols and soft bits.
//
// A MixtureTable has such a map for each component, and its filter only undoes
// the input's pivot and gain. For each component a terms kernel whitens the
// columns, takes their distances to the codewords, and adds an exponential of
// each to that codeword's sum. It uses distances, not scores, which float32 rounds
// too coarsely when the noise is far below the signal. The greatest or odds
// kernel then makes symbols or soft bits of the sums. The Go versions are in
// kernel_mixture.go.
package score

import (
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// tile divides the number of vectors in every kernel call. It is the
	// lane count of the widest kernel.
	tile = 8
	// chunk is the most vectors in one kernel call, and so the length of a
	// row of coordinates. It trades the cost of a call against cache and
	// footprint; an odd number of cache lines spreads the rows over the sets.
	chunk = 496
	// plane is the least number of coordinates, and the one with kernels of
	// its own. A model of lower rank is padded with zeros.
	plane = 2
)

// A quad is the unit in which kernels read coefficients.
type quad = [4]float32

// A row is one coordinate of each vector in a chunk.
type row = [chunk]float32

// A Table decodes vectors of one dimension to one of m symbols. It holds its
// own scratch space, so it serves one goroutine at a time.
type Table struct {
	embedding // of the model, from Set

	bits   int  // log2(m), rounded down
	vector bool // use the assembly kernels

	// The rest of the model.
	rank      int       // coordinates in use, at least plane
	unit      float64   // the metric's value of one unit of score
	constants []float64 // the term of each score that z does not change
	groups    []quad    // for each four codewords: their constants, then each coordinate
	fine      bool      // the points are too close for float32

	// The model seen from the input, from SetInput.
	pivot []float64
	gain  complex128
	taps  []quad // both maps in one, as fold lays them out

	lattice lattice
	grid    grid

	// Scratch.
	chains   []uint16
	z        []row
	staged   []float32 // a tile of vectors that the filter cannot read in place
	maxima   []key     // the soft kernel's tree
	bad      []uint16
	tailHard [tile]uint16
	tailSoft []float32
}

// New returns a table for m ≥ 2 codewords in dim ≥ 1 reals, with the fastest
// kernels this CPU has. Until Set, everything decodes as symbol 0.
func New(m, dim int) *Table {
	t := new(Table)
	new(store.Store).Build(func(st *store.Store) { t.Layout(st, m, dim) })
	return t
}

// Layout is New in place, with the memory of a store.
func (t *Table) Layout(st *store.Store, m, dim int) {
	*t = Table{bits: bits.Len(uint(m)) - 1, vector: hasVector(), rank: plane, gain: 1}
	t.layout(st, m, dim)
	rows := 2 * pairs(max(min(t.dim, t.m), plane)) // the filter writes two at a time
	t.groups = store.Make[quad](st, t.groupCount()*(1+rows))
	t.pivot = store.Make[float64](st, t.dim)
	t.taps = store.Make[quad](st, rows/2*t.tapCount())
	t.constants = store.Make[float64](st, t.m)
	t.chains = store.Make[uint16](st, t.m+min(4*t.m, mostBuckets))
	t.z = store.Make[row](st, rows)
	t.staged = store.Make[float32](st, tile*(t.dim+1))
	t.maxima = store.Make[key](st, tile*t.groupCount())
	t.bad = store.Make[uint16](st, chunk)
	t.tailSoft = store.Make[float32](st, tile*t.bits)
	t.lattice.layout(st, t.m)
	t.grid.layout(st, t.m)
}

// pairs returns n/2, rounded up.
func pairs(n int) int { return (n + 1) / 2 }

// tapCount returns the number of quads in the filter of two coordinates.
func (t *Table) tapCount() int { return 1 + 2*pairs(t.dim) }

// CopyFrom makes t decode as o does. Both must have the same m and dim.
func (t *Table) CopyFrom(o *Table) {
	t.rank, t.unit, t.fine, t.gain = o.rank, o.unit, o.fine, o.gain
	if o.fine {
		copy(t.points, o.points)
		copy(t.constants, o.constants)
	}
	copy(t.centre, o.centre)
	copy(t.basis, o.basis)
	copy(t.groups, o.groups)
	copy(t.pivot, o.pivot)
	t.fold()
	t.lattice.copyFrom(&o.lattice)
	t.grid.copyFrom(&o.grid)
}

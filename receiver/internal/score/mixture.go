package score

import (
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A Mixture is the noise round each mean μ_j, and the codewords' priors:
//
//	p(y | j) = Σ_k Shares[k]·N(y; μ_j + b_k, P_jk⁻¹) + Floor
//
// The posterior of codeword j is in proportion to Priors[j]·p(y | j).
type Mixture struct {
	Shares     []float64 // K ≥ 1 of them, positive; they sum to 1 less the outliers' share
	Offsets    []float64 // b_k, K × dim
	Precisions []float64 // P_k, K × dim × dim, symmetric positive definite
	Own        []float64 // empty, or m × dim × dim: component 0's precision for each codeword, in place of its shared one (only for dim ≤ 2)
	Priors     []float64 // m, positive, sum 1
	Floor      float64   // the outliers' density, > 0
}

// The mixture's kernels take usualBatch vectors in one call, or the nearest
// number of whole tiles that has fewestSums…mostSums sums. All three trade the
// cost of a call against cache and footprint.
const (
	usualBatch = 32
	fewestSums = 512
	mostSums   = 4096
)

// A MixtureTable decodes vectors of one dimension to one of m symbols, under a
// Mixture. It holds its own scratch space, so it serves one goroutine at a time.
type MixtureTable struct {
	embedding      // of one component at a time, during Set
	bits      int  // log2(m), rounded down
	batch     int  // the most vectors in one kernel call, whole tiles
	vector    bool // use the assembly kernels

	// The model, from Set.
	ranks     []int  // of each component in use
	whiteners []quad // of each component
	groups    []quad // of each component
	own       []quad // component 0 in own groups, or empty
	masses    []quad // for each level of the soft kernel's tree, the priors in each place
	floor     float64

	// The model under a spread, from SetSpread.
	spread float64
	slope  float32 // the exponent's change for a unit of squared distance
	floors []quad  // the floor's part of the sums, by level and place

	intake intake

	// Scratch.
	sums      []float32 // a batch of each codeword's terms, in an order that is the kernels' own
	whitened  []float32 // a tile of a component's coordinates
	exponents []float32
	precise   []float64 // the exponents and coordinates of a distant vector
	tailHard  [tile]uint16
	tailSoft  []float32
}

// NewMixtureTable returns a table for m ≥ 2 codewords in dim ≥ 1 reals, and for
// mixtures of up to so many components. Until Set, everything decodes as symbol
// 0, with soft bits of 0.
func NewMixtureTable(m, dim, components int) *MixtureTable {
	t := new(MixtureTable)
	new(store.Store).Build(func(st *store.Store) { t.Layout(st, m, dim, components) })
	return t
}

// Layout is NewMixtureTable in place, with the memory of a store.
func (t *MixtureTable) Layout(st *store.Store, m, dim, components int) {
	*t = MixtureTable{bits: bits.Len(uint(m)) - 1, vector: hasVector(), spread: 1}
	t.layout(st, m, dim)
	padded := 4 * t.groupCount()
	t.batch = max(min(max(usualBatch*padded, fewestSums), mostSums)/padded&^(tile-1), tile)
	t.ranks = store.Make[int](st, components)[:0]
	t.whiteners = store.Make[quad](st, components*t.whitenerSize())
	t.groups = store.Make[quad](st, components*t.groupsSize())
	if dim <= plane {
		t.own = store.Make[quad](st, t.groupCount()*ownQuads)[:0]
	}
	t.masses = store.Make[quad](st, pairs(t.bits))
	t.floors = store.Make[quad](st, pairs(t.bits))
	t.intake.layout(st, dim)
	t.sums = store.Make[float32](st, t.batch*padded)
	t.whitened = store.Make[float32](st, tile*4*t.blocks())
	t.exponents = store.Make[float32](st, padded)
	t.precise = store.Make[float64](st, padded+4*t.blocks())
	t.tailSoft = store.Make[float32](st, tile*t.bits)
}

// width returns the number of coordinates, a line being padded to a plane.
func (t *MixtureTable) width() int { return max(t.dim, plane) }

// blocks returns the number of fours that hold the coordinates.
func (t *MixtureTable) blocks() int { return (t.dim + 3) / 4 }

// whitenerSize and groupsSize return the quads of room for one component.
func (t *MixtureTable) whitenerSize() int { return t.blocks() * (1 + t.width()) }
func (t *MixtureTable) groupsSize() int   { return t.groupCount() * (1 + t.width()) }

// component returns the coefficients of component k.
func (t *MixtureTable) component(k int) component {
	if k == 0 && len(t.own) > 0 {
		return component{groups: t.own}
	}
	rank := t.ranks[k]
	return component{
		rank:     rank,
		whitener: t.whiteners[k*t.whitenerSize():][:t.whitenerSize()],
		groups:   t.groups[k*t.groupsSize():][:t.groupCount()*(1+rank)],
	}
}

// SetInput makes the table decode (y − pivot)/gain, which should be of about
// unit power. The gain acts as in Table.SetInput.
func (t *MixtureTable) SetInput(pivot []float64, gain complex128) { t.intake.set(pivot, gain) }

// CopyFrom makes t decode as o does, bit for bit. Both must have the same m and
// dim, and t must have room for the components that o has in use.
func (t *MixtureTable) CopyFrom(o *MixtureTable) {
	used := len(o.ranks)
	t.ranks, t.own = t.ranks[:used], t.own[:len(o.own)]
	copy(t.ranks, o.ranks)
	copy(t.own, o.own)
	copy(t.whiteners, o.whiteners[:used*t.whitenerSize()])
	copy(t.groups, o.groups[:used*t.groupsSize()])
	copy(t.masses, o.masses)
	t.floor = o.floor
	t.SetSpread(o.spread)
	t.SetInput(o.intake.pivot, o.intake.gain)
}

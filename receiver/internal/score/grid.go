package score

import (
	"math"
	"math/bits"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// gridFrom is the least m at which a look-up beats scoring every codeword.
	gridFrom = 24
	// cellsEach and listsEach are the cells and candidate lists for each
	// codeword. They trade footprint against misses on a distorted codebook.
	cellsEach = 64
	listsEach = 6
	// gridMargin is how far the grid reaches past the outermost codewords,
	// in their mean spacing. Noisier vectors are misses.
	gridMargin = 3
	// gridPayoff is the number of vectors that Hard decodes with one model
	// before it builds the grid. Scanning them costs more than the build.
	gridPayoff = 1 << 16
	// missed stands for a symbol where the grid has no answer.
	missed = math.MaxUint16
)

// A grid is the search structure of a planar model. Each cell names a list
// with every codeword that can win in it, rounding allowed for, so a look-up
// gives what a scan would. A cell with more than four such codewords, and
// everything outside the grid, is a miss and is scanned.
type grid struct {
	ready   bool
	waiting int // vectors until the grid is due; negative once it has been built

	frame [2]quad  // for each axis: position = [0] + [1]·x + [2]·y, and [3] is the last cell
	size  [2]int   // cells along each axis
	cells []uint16 // an index into lists, row after row
	lists []candidates

	// Scratch.
	rivals  []uint16 // a stack of ever shorter lists, while building
	numbers []uint32 // the cell of each column
}

// candidates are four codewords in rising order, the last repeated if need be.
type candidates struct {
	group   [3]quad
	symbols [4]uint32
}

func (g *grid) layout(st *store.Store, m int) {
	if m < gridFrom {
		return
	}
	g.cells = store.Make[uint16](st, cellsEach*m)
	g.lists = store.Make[candidates](st, listsEach*m)
	// One list to start from, and one for the whole grid and for each halving.
	g.rivals = store.Make[uint16](st, m*(2+bits.Len(uint(cellsEach*m))+plane))
	g.numbers = store.Make[uint32](st, chunk)
	g.drop()
}

func (g *grid) drop() { g.ready, g.waiting = false, gridPayoff }

// due counts n more vectors, and reports whether it is time to build the grid.
func (g *grid) due(n int) bool {
	if g.waiting < 0 {
		return false
	}
	g.waiting = max(g.waiting-n, 0)
	return g.waiting == 0
}

func (g *grid) copyFrom(o *grid) {
	g.ready, g.waiting = o.ready, o.waiting
	if o.ready {
		g.frame, g.size = o.frame, o.size
		copy(g.cells, o.cells)
		g.lists = append(g.lists[:0], o.lists...)
	}
}

package framer

import (
	"fmt"
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/preamble"
)

// samePoint is how far a point may lie from a codeword and be that codeword, as a share of the
// codebook's largest coordinate. It forgives typing with five digits.
const samePoint = 1e-4

// A block is consecutive pilots of a frame.
type block struct {
	start, end int64
	first      int // which of the frame's pilots it starts with
}

// pilots are a frame's known symbols, and their positions.
type pilots struct {
	book       *codebook.Codebook
	codebook   int // its index
	codewords  []float64
	dim, count int
	blocks     []block
	latest     int // of them, that next returned

	arePoints bool // some are no codewords
	symbols   []uint16
	points    []float32
}

func (p *pilots) init(c *Config, book *codebook.Codebook, index int) error {
	p.book, p.codebook, p.codewords, p.dim = book, index, book.AppendPoints(nil), book.Dim()
	count := len(c.Pilots) + len(c.Points)/p.dim
	if err := c.check(count); err != nil {
		return err
	}
	p.symbols, p.points = make([]uint16, count), make([]float32, count*p.dim)
	if err := p.set(c.Pilots, c.Points); err != nil {
		return fmt.Errorf("the pilots, as symbols or else as points of %d reals: %w", p.dim, err)
	}
	for i, position := range c.positions(count) {
		if i > 0 && position == p.end() {
			p.blocks[len(p.blocks)-1].end++
		} else {
			p.blocks = append(p.blocks, block{position, position + 1, i})
		}
	}
	return nil
}

// set takes pilots as symbols or as points. Points that are all codewords become symbols, which
// every learner takes.
func (p *pilots) set(symbols []uint16, points []float32) error {
	count := len(symbols) + len(points)/p.dim
	switch {
	case len(symbols) > 0 && len(points) > 0:
		return receiver.ErrSetting
	case len(points)%p.dim != 0:
		return receiver.ErrPartialVector
	case count > len(p.symbols):
		return receiver.ErrLimit
	case len(symbols) > 0 && int(slices.Max(symbols)) >= p.book.Len():
		return receiver.ErrSymbol
	case !dense.Finite(points):
		return receiver.ErrNotFinite
	}
	p.count, p.arePoints = count, false
	copy(p.symbols, symbols)
	if copy(p.points, points) > 0 {
		p.arePoints = !p.snap()
	}
	return nil
}

// snap sets the symbols from the points, and reports whether those all are codewords.
func (p *pilots) snap() bool {
	tolerance := samePoint * max(slices.Max(p.codewords), -slices.Min(p.codewords))
	for i := range p.count {
		least := math.Inf(1)
		for symbol := range p.book.Len() {
			if d := dense.SquaredDistance(p.points[i*p.dim:][:p.dim], dense.Row(p.codewords, symbol, p.dim)); d < least {
				p.symbols[i], least = uint16(symbol), d
			}
		}
		if least > tolerance*tolerance*float64(p.dim) {
			return false
		}
	}
	return true
}

// replace puts other pilots in one run, from a position on.
func (p *pilots) replace(symbols []uint16, points []float32, start int64) error {
	if len(symbols)+len(points) == 0 {
		return nil
	}
	if err := p.set(symbols, points); err != nil {
		return err
	}
	p.blocks, p.latest = append(p.blocks[:0], block{start, start + int64(p.count), 0}), 0
	return nil
}

// next returns the block that a position is in, or else the one after it. It costs little while
// positions rise, as they do within a frame.
func (p *pilots) next(position int64) block {
	if position >= p.end() {
		return block{start: endless}
	}
	if p.latest > 0 && p.blocks[p.latest-1].end > position {
		p.latest = 0
	}
	for p.blocks[p.latest].end <= position {
		p.latest++
	}
	return p.blocks[p.latest]
}

// end returns the position after the last pilot.
func (p *pilots) end() int64 {
	if len(p.blocks) == 0 {
		return 0
	}
	return p.blocks[len(p.blocks)-1].end
}

// newTest returns the test for these pilots, or nil if the frames need none and can have none.
func (p *pilots) newTest(c *Config, rc *receiver.Config) (*preamble.Test, error) {
	if !c.checked() && (c.Sync == Trusted || c.Length == 0) {
		return nil, nil
	}
	pattern := preamble.Pattern{Positions: c.positions(p.count), CodeDim: p.dim, Dim: rc.Dim, IQ: !rc.Real}
	for i, x := range p.points {
		if pattern.Points = append(pattern.Points, float64(x)); !p.arePoints {
			pattern.Points[i] = p.codewords[int(p.symbols[i/p.dim])*p.dim+i%p.dim]
		}
	}
	test := preamble.NewTest(pattern, rc.Before+rc.After > 0)
	if c.checked() && (test == nil || test.Pilots() < MinPilots) {
		return nil, invalid("to be recognised, a frame needs %d pilots, not all zero, in its first %d symbols, and more of them than a vector has reals",
			MinPilots, preamble.MaxExtent)
	}
	return test, nil
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/pilotmap"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// maxKnownCells is the most pilots in an OFDM frame, which is held in memory.
const maxKnownCells = 1 << 20

// A rowPlan says, row after row, which cells are known and which codebook the others have.
type rowPlan struct {
	*pilotPlan
	book     *codebook.Codebook // the pilots'
	sections []framer.Section   // from the frame's start, with the pilots' codebook first
	points   []float32          // of pilotPlan.pilots
	sent     []float32          // of the present row, as ofdm.Receiver takes it
}

// wholeRows reports a flag whose count of cells is not one of rows.
func wholeRows(flag string, cells, width int64) error {
	if cells%width == 0 {
		return nil
	}
	below := max(cells-cells%width, width)
	return usagef("%s %d is no whole number of rows: it counts cells, and a row has the %d of --carriers; try %d or %d", flag, cells, width, below, below+width)
}

// checkRows reports a frame, or a part of one, that does not start with a row of so many carriers.
func (f *frameFlags) checkRows(carriers int) error {
	width := int64(carriers)
	err := cmp.Or(wholeRows("--frame", f.length, width), wholeRows("--frame-offset", f.offset, width))
	for _, s := range f.sections {
		if err = cmp.Or(err, wholeRows("--section", s.start, width)); err == nil && f.length > 0 && s.start >= f.length {
			err = usagef("--section %d:%s starts outside a frame of %d cells", s.start, s.name, f.length)
		}
	}
	return err
}

// openRows reads the pilots for rows of so many carriers. Book is theirs, and among the receiver's books.
func (f *frameFlags) openRows(e *env, flags *pilotFlags, carriers int, book *codebook.Codebook, books []*codebook.Codebook) (*rowPlan, error) {
	numbered, err := f.sections.numbered(books)
	if err != nil {
		return nil, err
	}
	pilots, err := f.open(e, flags, book, nil, maxKnownCells)
	if err != nil {
		return nil, err
	}
	if f.flags.Changed("pilot-map") {
		if pilotmap.IsList(f.pilotMap) && strings.Contains(f.pilotMap, "/") { // a comb has a range for each of its carriers
			slices.Sort(pilots.positions)
		}
		if err := f.judgeMap(pilots, checkPositions(pilots.positions, f.length)); err != nil {
			return nil, err
		}
	}
	return &rowPlan{
		pilotPlan: pilots, book: book, points: pilots.pilots.AsPoints(book), sent: make([]float32, 2*carriers),
		sections: append([]framer.Section{{Codebook: slices.Index(books, book)}}, numbered...),
	}, nil
}

func checkPositions(positions []int64, length int64) error {
	if len(positions) == 0 {
		return errors.New("it has no positions, and a frame needs pilots")
	}
	for i, position := range positions {
		switch {
		case position < 0 || position >= length:
			return fmt.Errorf("position %d is outside a frame of %d cells (0 to %d)", position, length, length-1)
		case i > 0 && position == positions[i-1]:
			return fmt.Errorf("position %d is given twice", position)
		case i > 0 && position < positions[i-1]:
			return fmt.Errorf("position %d follows %d, and they must rise", position, positions[i-1])
		}
	}
	return nil
}

// within returns where in its frame a place is. That is negative before the first frame.
func (p *rowPlan) within(place int64) int64 {
	if place -= p.framing.offset; place > 0 && p.framing.length > 0 {
		return place % p.framing.length
	}
	return place
}

// codebookAt returns the receiver's number for the codebook at a position of the frame.
func (p *rowPlan) codebookAt(position int64) int {
	for _, s := range slices.Backward(p.sections) {
		if s.Start <= position {
			return s.Codebook
		}
	}
	return p.sections[0].Codebook
}

// fill sets sent for the next row, which starts at a position of its frame. Pilots that open the
// stream are read as they are needed, inside wait.
func (p *rowPlan) fill(position int64, wait func(func() error) error) error {
	for i := range p.sent {
		p.sent[i] = float32(math.NaN())
	}
	if position == 0 {
		p.next = 0
	}
	for ; ; p.next++ {
		if p.next == p.pilots.Len() && p.unread > 0 && p.end-p.framing.offset < position+int64(len(p.sent)/2) {
			if err := wait(p.readPiece); err != nil {
				return err
			}
			p.points = p.pilots.AsPoints(p.book)
		}
		if p.next == p.pilots.Len() {
			return nil
		}
		cell := p.positionOf(p.next) - position
		if cell >= int64(len(p.sent)/2) {
			return nil
		}
		copy(p.sent[2*cell:], p.points[2*p.next:][:2])
	}
}

// positionOf returns where in the frame pilot i of those in hand is.
func (p *rowPlan) positionOf(i int) int64 {
	switch {
	case p.positions != nil:
		return p.positions[i]
	case p.framing.repeats():
		return int64(i)
	}
	return p.end - p.framing.offset - int64(p.pilots.Len()-i)
}

// finishRows compares the files' lengths, once the input has ended after so many cells. Cut says that only a part of it was read.
func (p *rowPlan) finishRows(rx string, cells int64, cut bool) error {
	if p.tx == nil {
		return nil
	}
	if cells <= p.framing.offset {
		return fmt.Errorf("%s ended after %d cells, before the first pilot at --frame-offset %d", rx, cells, p.framing.offset)
	}
	if err := p.tx.Finish(); err != nil {
		return err
	}
	if sent := p.tx.Total() - p.flags.skip; !cut && sent > cells {
		return fmt.Errorf("%s has %d symbols, but the rows of %s have only %d cells at --carriers", p.tx.Name, sent, rx, cells)
	}
	return p.flags.checkLengths(nil, p.tx)
}

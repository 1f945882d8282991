package demap

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// Marks count the pilots that carry a signal, the errors among them, and those that guessing would make.
type Marks struct{ Pilots, Errors, Guesses float64 }

// Mark decides a block of pilots at a noise-to-signal ratio, each in its own codebook. At a level
// above 0 it also counts their soft bits for the calibration. The tables must take their input in
// the model's frame.
func (d *Demapper) Mark(block []link.Sample, deciding, level float64) (m Marks) {
	for len(block) > 0 {
		b, n := d.bookOf(&block[0]), 1
		if len(d.books) == 1 {
			n = len(block)
		}
		for n < len(block) && d.bookOf(&block[n]) == b {
			n++
		}
		d.markRun(&m, b, block[:n], deciding, level)
		block = block[n:]
	}
	return m
}

func (d *Demapper) bookOf(x *link.Sample) *book {
	if x.Label >= d.g.M {
		return d.book
	}
	return &d.books[d.g.BookOf(x.Label)]
}

func (d *Demapper) markRun(m *Marks, b *book, run []link.Sample, deciding, level float64) {
	dim, bits, point := d.g.Dim, b.Bits(), d.g.PointLabel()
	for i := range run {
		x := &run[i]
		y := x.Y
		if x.Label == point { // it errs if its noise would have made a codeword err
			y = d.vector
			copy(y, dense.Row(b.means, i%b.Len, dim))
			linalg.AddScaled(y, 1, x.Residual)
		}
		if len(y) == 2 {
			d.staged[2*i+1], d.staged[2*i] = float32(y[1]), float32(y[0])
			continue
		}
		staged := d.staged[i*dim:][:len(y)]
		for k, v := range y {
			staged[k] = float32(v)
		}
	}
	var decisions [link.Block]uint16
	d.tablesOf(b, deciding).scan(decisions[:len(run)], d.staged, dim)
	if level > 0 && bits > 0 {
		b.table.Soft(d.soft[:len(run)*bits], d.staged, dim, float32(1/(level*d.reach)), math.MaxFloat32)
	}
	pilots, errors := 0, 0
	for i := range run {
		x := &run[i]
		symbol, usable := x.Label-b.First, x.Usable()
		if x.Label == point {
			symbol = i % b.Len
		}
		if x.Label > point || !usable && !dense.Finite(x.Y) { // silence carries no signal
			continue
		}
		if pilots++; int(decisions[i]) != symbol {
			errors++
		}
		if level > 0 && usable {
			soft := d.soft[i*bits:][:bits]
			for k := 0; x.CSI != 1 && k < bits; k++ {
				soft[k] *= float32(x.CSI)
			}
			d.calibrator.Add(soft, symbol)
		}
	}
	m.Pilots, m.Errors, m.Guesses = m.Pilots+float64(pilots), m.Errors+float64(errors), m.Guesses+float64(pilots)*b.GuessRate()
}

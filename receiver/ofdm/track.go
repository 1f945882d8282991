package ofdm

import (
	"math"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/internal/slicer"
)

// Track learns from rows, writes the likeliest symbol of each cell, and returns their number.
func (r *Receiver) Track(dst []uint16, rows, sent []float32) (cells int, err error) {
	return r.each(len(dst), false, rows, sent, func(at int) int { return r.writeSymbols(dst[at:]) })
}

// TrackSoft is Track with each cell's max-log soft bits, the LLRs ln P(1)/P(0), the most
// significant first. It returns the number of cells, not of bits.
func (r *Receiver) TrackSoft(dst, rows, sent []float32) (cells int, err error) {
	return r.each(len(dst), true, rows, sent, func(at int) int {
		n, _ := r.writeSoft(dst[at*r.slicer().Bits:], 0, len(r.tones))
		return n
	})
}

// TrackSoftInt8 is TrackSoft, multiplied by SoftFormat.Int8Scale and rounded into ±127.
func (r *Receiver) TrackSoftInt8(dst []int8, rows, sent []float32) (cells int, err error) {
	return r.each(len(dst), true, rows, sent, func(at int) int { return r.writeInt8(dst[at*r.slicer().Bits:]) })
}

func (r *Receiver) slicer() *slicer.Slicer { return &r.slicers[r.inUse] }

// each checks a call whose dst has the given length, and receives its rows. write puts out one
// from a cell of the output on, and returns how many it had.
func (r *Receiver) each(room int, soft bool, rows, sent []float32, write func(at int) int) (cells int, err error) {
	if !r.built() {
		return 0, receiver.ErrUntrained
	}
	if soft {
		room /= r.slicer().Bits
	}
	count, n := len(rows)/(2*r.width), len(r.tones)
	wanted := count * n
	switch {
	case len(rows)%(2*r.width) != 0:
		return 0, receiver.ErrPartialVector
	case len(sent) != 0 && len(sent) != 2*wanted:
		return 0, receiver.ErrLength
	}
	for i := 0; i < len(sent); i += 2 {
		if point := pairAt(sent, i/2); !unknown(point) {
			if !(math.Abs(float64(real(point)))+math.Abs(float64(imag(point))) < strongestPilot/r.unit) {
				return 0, receiver.ErrNotFinite
			}
			if r.config.PayloadOnly {
				wanted--
			}
		}
	}
	if wanted > room {
		return 0, receiver.ErrShortBuffer
	}
	for i := range count {
		r.row.cells, r.row.sent = rows[2*i*r.width:][:2*r.width], sent[min(2*i*n, len(sent)):min(2*(i+1)*n, len(sent))]
		r.receive()
		cells += write(cells)
	}
	r.row.cells, r.row.sent = nil, nil
	return cells, nil
}

func pairAt(values []float32, i int) complex64 {
	pair := (*[2]float32)(values[2*i:])
	return complex(pair[0], pair[1])
}

func unknown(point complex64) bool { return point != point } //nolint:gocritic,staticcheck // either part is NaN

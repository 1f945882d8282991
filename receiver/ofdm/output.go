package ofdm

import (
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/slicer"
)

// softClip bounds a soft bit, as the noise's tails may be heavier than has been seen.
const softClip = 20

// wanted reports whether a carrier of the present row has an output, by its index.
func (r *Receiver) wanted(index int) bool {
	return !r.config.PayloadOnly || !r.row.known(uint16(index))
}

func (r *Receiver) writeSymbols(dst []uint16) (cells int) {
	for i, k := range r.ranks {
		if !r.wanted(i) {
			continue
		}
		if dst[cells] = 0; r.row.decided[k].Level < erased {
			dst[cells] = r.row.decided[k].Symbol
		}
		cells++
	}
	return cells
}

// writeSoft puts out the carriers from one index on, until it has written the most cells or the
// row ends. It returns their number, and the next index.
func (r *Receiver) writeSoft(dst []float32, from, most int) (cells, next int) {
	w, bits, sign := &r.row, r.slicer().Bits, float32(1)
	if r.config.Soft.Invert {
		sign = -1
	}
	for next = from; next < len(r.ranks) && cells < most; next++ {
		if !r.wanted(next) {
			continue
		}
		k := int(r.ranks[next])
		cell, out := &w.decided[k], dst[cells*bits:][:bits]
		if cells++; cell.Level == erased {
			clear(out)
			continue
		}
		re, im, level := real(w.z[k])-real(cell.Mean), imag(w.z[k])-imag(cell.Mean), cell.Level
		if own := (re*re + im*im) * (1.0 / outlier); own > level {
			level = own
		}
		slicer.Scale(out, w.soft[k*bits:], sign/level, softClip)
	}
	return cells, next
}

func (r *Receiver) writeInt8(dst []int8) (cells int) {
	bits, stage := r.slicer().Bits, r.row.stage[:]
	for from, n := 0, 0; from < len(r.ranks); cells += n {
		n, from = r.writeSoft(stage, from, len(stage)/bits)
		r.counts.clipped += uint64(score.Quantize(dst[cells*bits:], stage[:n*bits], r.config.Soft.Int8Scale))
	}
	return cells
}

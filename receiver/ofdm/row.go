package ofdm

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/slicer"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// strongestPilot bounds a known point's parts, over the first codebook's amplitude.
	strongestPilot = 1e6
	// erased is the level of a cell that says nothing.
	erased = math.MaxFloat32
	// A cell whose residual has over outlier times its level is given the level that makes it so.
	outlier = 9

	// While the known cells are no better than guessed, the others get this level, and teach nothing.
	guessingLevel = 100

	// A row is decided again if its frame moves by more than movedShare of the noise.
	movedShare = 0.02
)

// row is the scratch for one row, in order of frequency.
type row struct {
	cells, sent []float32 // the caller's
	pilots      []uint16  // the tones that are known, and usable

	y       []complex64 // in the frame and without the distortion; 0 if it is not usable
	z       []complex64 // equalised
	decided []slicer.Cell
	soft    []float32

	spread float64 // of the row's noise over the usual
	// The variances that these add to a cell, over its gain's power.
	unsure, distortion float64
	skipped            int  // cells that are not usable
	cancelled          bool // the distortion has been taken out
	stage              [480]float32
}

func (w *row) layout(st *store.Store, carriers, bits int) {
	w.pilots = store.Make[uint16](st, carriers)
	w.y, w.z = store.Make[complex64](st, carriers), store.Make[complex64](st, carriers)
	w.decided, w.soft = store.Make[slicer.Cell](st, carriers), store.Make[float32](st, carriers*bits)
}

// known reports whether the caller has said what was sent on a carrier, by its index.
func (w *row) known(index uint16) bool {
	return len(w.sent) > 0 && !unknown(pairAt(w.sent, int(index)))
}

// sentOn returns the known point of a tone, at the first codebook's unit power.
func (r *Receiver) sentOn(k uint16) complex128 {
	return dense.Times(complex128(pairAt(r.row.sent, int(r.tones[k].index))), r.unit)
}

// receive decides a row, and learns from it.
func (r *Receiver) receive() {
	w := &r.row
	w.spread, w.cancelled, w.skipped = 1, false, 0
	r.counts.rows++
	entered := r.enter()
	if r.counts.skipped += uint64(w.skipped); !entered {
		for k := range w.decided {
			w.decided[k] = slicer.Cell{Level: erased}
		}
		return
	}
	amplified := !r.frozen && r.amplifier.Due() || r.amplifier.On()
	found := r.decideAndRead()
	if amplified {
		found = r.cancelDistortion(found)
	}
	if r.channel.known() { // otherwise this row defines the frame
		if moved := r.frame.correct(&found.reading); moved.size()*r.channel.power > movedShare*r.noise.pooled*w.spread {
			r.derotate()
			r.decide()
		}
	}
	r.judge()
	if !r.frozen {
		if r.learn(&found); amplified {
			r.amplifier.Close()
		}
	}
}

// enter brings the row into the frame, and lets its known cells take effect where they must. It
// reports whether there is a channel to decide it with.
func (r *Receiver) enter() bool {
	w, c := &r.row, &r.channel
	w.unsure, w.distortion = 0, r.amplifier.Power()
	if r.findPilots(); c.known() {
		r.frame.predict(min(r.noise.pooled/(2*c.power*float64(len(r.tones))+dense.Tiny), 1))
		present := r.align()
		if !r.frozen && (!present || r.noise.pooled > c.power) && r.clearAlone() {
			// What was learned from a fade or from garbage is too far off to be mended.
			r.counts.restarts++
			r.noise.scale(0)
			return r.open()
		}
		if !present {
			r.frame.coast()
			r.lock.StartBurst()
			return false
		}
		if r.lock.State() == lock.Opening && len(w.pilots) > 0 {
			r.lock.Realigned()
		}
		if r.lock.Guessing() {
			w.unsure += guessingLevel
		}
		if r.frozen {
			return true
		}
		if r.survey.on() {
			r.continueSurvey()
			return true
		}
		if !r.changed() {
			return true
		}
		r.counts.restarts++
		c.forget()
	}
	return !r.frozen && r.open()
}

// usable reports whether a cell is finite and not 0.
func usable(y complex64) bool {
	power := dense.Power(complex128(y))
	return power > 0 && power < math.MaxFloat64
}

// findPilots lists the known cells that are usable.
func (r *Receiver) findPilots() {
	w := &r.row
	w.pilots = w.pilots[:0]
	if len(w.sent) == 0 {
		return
	}
	for k, t := range r.tones {
		if !unknown(pairAt(w.sent, int(t.index))) && usable(pairAt(w.cells, int(t.cell))) {
			w.pilots = append(w.pilots, uint16(k))
		}
	}
	r.counts.pilots += uint64(len(w.pilots))
}

// derotate takes the cells into the frame as it is tried.
func (r *Receiver) derotate() {
	w, s := &r.row, r.frame.value
	for i, part := range r.frame.tried {
		s[i] += part
	}
	ramp := r.frame.undo(s)
	w.skipped = 0
	for k, t := range r.tones {
		y := complex128(pairAt(w.cells, int(t.cell))) * ramp.at(t.bin)
		if power := dense.Power(y); !(power > 0 && power < link.Absurd) {
			y = 0
			w.skipped++
		} else if w.cancelled {
			y -= r.channel.gain[k] * r.amplifier.At(int(t.bin))
		}
		w.y[k] = complex64(y)
	}
}

// decide equalises the cells, and slices them.
func (r *Receiver) decide() {
	w, c := &r.row, &r.channel
	for k, y := range w.y {
		gain := c.gain[k]
		// A gain that is no larger than its own error says little, and cannot blow a cell up.
		inverse := 1 / (dense.Power(gain) + dense.Tiny)
		level := (w.spread/r.noise.precision[k]+c.variance[k])*inverse + w.unsure + w.distortion
		if y == 0 {
			level = erased
		}
		w.z[k], w.decided[k].Level = complex64(dense.Times(complex128(y)*cmplx.Conj(gain), inverse)), float32(min(level, erased))
	}
	r.slicer().Slice(w.decided, w.soft, w.z)
}

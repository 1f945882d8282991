package ofdm

import "github.com/marginrx/marginrx/receiver/internal/dense"

// amplifierRounds is the most times that a row is decided again for the distortion.
const amplifierRounds = 4

// cancelDistortion fits the amplifier to the row as it has been decided. If that is worth it, it
// takes the distortion out and decides again, until no decision changes.
func (r *Receiver) cancelDistortion(found finding) finding {
	w := &r.row
	for round := range amplifierRounds {
		if r.formDistortion(); !r.frozen && !r.fitDistortion() && round == 0 {
			break
		}
		r.amplifier.Apply()
		before := r.fingerprint()
		w.cancelled, w.spread, w.distortion = true, 1, 0
		if r.derotate(); r.survey.on() && !r.frozen {
			r.refit(laterRounds)
		}
		if found = r.decideAndRead(); r.fingerprint() == before {
			break
		}
	}
	return found
}

// fingerprint changes when any decision does.
func (r *Receiver) fingerprint() (hash uint32) {
	for k := range r.row.decided {
		hash = 31*hash + uint32(r.row.decided[k].Symbol)
	}
	return hash
}

// formDistortion forms the terms of what was probably sent.
func (r *Receiver) formDistortion() {
	sent := r.amplifier.Open()
	for k, t := range r.tones {
		sent[t.bin] = complex128(r.row.decided[k].Mean)
	}
	for k, t := range r.tones {
		if r.row.known(t.index) {
			sent[t.bin] = r.sentOn(uint16(k))
		}
	}
	r.amplifier.Transform()
}

// fitDistortion fits them to what is left of the cells, and to what has been taken out already. It
// reports whether the result is worth using.
func (r *Receiver) fitDistortion() bool {
	w := &r.row
	for k, next := 0, 0; k < len(w.y); k++ {
		cell, known := &w.decided[k], r.isPilot(k, &next)
		x, energy := complex128(cell.Mean), dense.Power(complex128(cell.Mean))+float64(cell.Doubt)
		if known {
			x = r.sentOn(uint16(k))
			energy = dense.Power(x)
		}
		if cell.Level == erased || !(energy > dense.Tiny) {
			continue
		}
		miss, weight, _, _ := r.measure(k, known)
		left, cells, bin := dense.Times(miss*x, 1/energy), weight/energy, int(r.tones[k].bin)
		if w.cancelled {
			left += dense.Times(r.amplifier.At(bin), cells)
		}
		r.amplifier.Add(bin, dense.Times(left, 1/float64(cell.Level)), cells/float64(cell.Level), cells)
	}
	return r.amplifier.Solve()
}

package ofdm

import (
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

const (
	// A row is decided at most spreadRounds times to find how loud it is.
	spreadRounds = 6
	// Once a channel has held for steadyRows, each carrier's decisions teach in every other row.
	steadyRows = 64
)

// A finding is what a row's cells say, by their decisions or as they are known.
type finding struct {
	reading
	noise, cells float64 // Σ of the noise over the usual, by its weight, and that weight
}

func (f *finding) spread() float64 { return dense.Clamp(f.noise/f.cells, 0.01, 1e3) }

// isPilot reports whether tone k is the next of the pilots, and if so moves on.
func (r *Receiver) isPilot(k int, next *int) bool {
	if pilots := r.row.pilots; *next < len(pilots) && int(pilots[*next]) == k {
		*next++
		return true
	}
	return false
}

// measure returns a cell's weighted error of the gain, over that gain, with its weight, and its noise
// over its level, times the weight that goes with that.
func (r *Receiver) measure(k int, known bool) (miss complex128, weight, noise, count float64) {
	cell, z := &r.row.decided[k], complex128(r.row.z[k])
	level := float64(cell.Level)
	var ratio float64
	if known {
		x := r.sentOn(uint16(k))
		ratio = dense.Power(z-x) / level
		miss, weight, noise, count = (z-x)*cmplx.Conj(x), dense.Power(x), ratio, 1
	} else {
		grade := r.slicer().Grade(cell.Level)
		score, energy := cell.Score(z)
		ratio = energy / level
		miss, weight = grade.Gain(score), grade.Weight*(dense.Power(complex128(cell.Mean))+float64(cell.Doubt))
		noise, count = grade.Noise(ratio), grade.NoiseWeight
	}
	if ratio > outlier {
		miss, weight = dense.Times(miss, outlier/ratio), weight*outlier/ratio
	}
	return miss, weight, noise, count
}

// decideAndRead decides the row, and again at a higher level if all of it proves louder than usual.
func (r *Receiver) decideAndRead() (f finding) {
	w := &r.row
	for round := 1; ; round++ {
		r.decide()
		f = finding{}
		for k, next := 0, 0; k < len(w.y); k++ {
			if known := r.isPilot(k, &next); w.decided[k].Level < erased {
				miss, weight, noise, count := r.measure(k, known)
				precision := 1 / float64(w.decided[k].Level)
				f.add(dense.Times(miss, precision), weight*precision, r.frame.place(r.tones[k].bin))
				f.noise, f.cells = f.noise+min(noise, outlier*count), f.cells+count
			}
		}
		if round == spreadRounds || !(f.cells > 0) || f.spread() < 1 || !differs(f.spread(), f.cells) {
			return f
		}
		w.spread *= f.spread()
	}
}

// learn takes the row into the sums.
func (r *Receiver) learn(f *finding) {
	w, c, n := &r.row, &r.channel, &r.noise
	if r.survey.on() {
		r.learnKnown()
		return
	}
	quiet, resting := 1/w.spread, -1
	if min(c.age, c.memory) >= steadyRows {
		resting = int(r.counts.rows % 2)
	}
	for k, next := 0, 0; k < len(w.y); k++ {
		known := r.isPilot(k, &next)
		if k&1 == resting && !known || w.decided[k].Level == erased {
			continue
		}
		miss, weight, noise, count := r.measure(k, known)
		gain, precision := c.gain[k], n.precision[k]
		c.add(k, dense.Times(miss*gain, quiet), weight*quiet)
		// The noise is only a share of the level. The rest is the gain's own error.
		own := 1 / precision
		share := min(own*w.spread/(float64(w.decided[k].Level)*(dense.Power(gain)+dense.Tiny)), 1)
		n.add(k, own*share*(share*count+noise-count), share*share*count)
	}
	ratio := w.spread
	if ratio == 1 && f.cells > 0 && differs(f.spread(), f.cells) {
		ratio = f.spread()
	}
	if by := n.endRow(ratio); by != 1 { // the past is then worth that much more than a new cell
		c.fade(by)
	}
	if c.endRow() {
		n.forget(c.fresh)
		n.solve()
		c.refresh(n.precision, func(k int) float64 { return r.frame.place(r.tones[k].bin) })
		r.moveDelay(c.slope(r.tones))
	}
}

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
	// It is decided at most so many times, for the noise of the row and for the amplifier.
	spreadRounds, amplifierRounds = 6, 4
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
	w.spread, w.cancelled = 1, false
	r.counts.rows++
	if !r.enter() {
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
	if r.counts.skipped += uint64(r.findPilots()); c.known() {
		r.frame.predict(min(r.noise.pooled/(2*c.power*float64(len(r.tones))+dense.Tiny), 1))
		if !r.align() {
			r.frame.correct(&reading{})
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

// findPilots lists the known cells that are usable, and returns how many of all are not.
func (r *Receiver) findPilots() (skipped int) {
	w := &r.row
	w.pilots = w.pilots[:0]
	for k, t := range r.tones {
		if !usable(pairAt(w.cells, int(t.cell))) {
			skipped++
		} else if w.known(t.index) {
			w.pilots = append(w.pilots, uint16(k))
		}
	}
	r.counts.pilots += uint64(len(w.pilots))
	return skipped
}

// derotate takes the cells into the frame as it is tried.
func (r *Receiver) derotate() {
	w, s := &r.row, r.frame.value
	for i, part := range r.frame.tried {
		s[i] += part
	}
	ramp := r.frame.undo(s)
	for k, t := range r.tones {
		y := complex128(pairAt(w.cells, int(t.cell))) * ramp.at(t.bin)
		if power := dense.Power(y); !(power > 0 && power < link.Absurd) {
			y = 0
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
	quiet := 1 / w.spread
	for k, next := 0, 0; k < len(w.y); k++ {
		known := r.isPilot(k, &next)
		if w.decided[k].Level == erased {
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
	if by := n.endRow(ratio, f.noise, f.cells); by != 1 { // the past is then worth that much more than a new cell
		c.fade(by)
	}
	if c.endRow() {
		n.followAll(c.fresh)
		n.solve()
		c.refresh(n.precision)
		r.centreDelay()
	}
}

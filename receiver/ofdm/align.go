package ofdm

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// The nats that known cells must gain by a jump of gain and phase, and of the delay too.
	jumpCost, slipCost = 7, 14
	// The channel has changed if at least changeCells known ones miss it by changeLevel times their
	// noise, and neighbours do so with a correlation of changeCorrelation.
	changeCells, changeLevel, changeCorrelation = 8, 6, 0.5
)

// compare returns a known cell's y·conj(mean) and |mean|², each over its variance.
func (r *Receiver) compare(k uint16) (product complex128, weight float64) {
	x, y := r.sentOn(k), complex128(r.row.y[k])
	if y == 0 {
		return 0, 0
	}
	mean := r.channel.gain[k] * x
	precision := 1 / (1/r.noise.precision[k] + dense.Power(x)*r.channel.variance[k] + dense.Power(r.channel.gain[k])*(r.row.unsure+r.row.distortion))
	return dense.Times(y*cmplx.Conj(mean), precision), dense.Power(mean) * precision
}

// align brings the row into the frame at which it is first decided: the predicted one, moved by the
// known cells as far as that is unsure, or wholly if they show a jump.
func (r *Receiver) align() {
	w, f := &r.row, &r.frame
	r.derotate()
	var own reading
	var sum complex128
	var weight, misfit float64
	for _, k := range w.pilots {
		product, mean := r.compare(k)
		own.add(product-complex(mean, 0), mean, f.place(r.tones[k].bin))
		if sum, weight = sum+product, weight+mean; mean > 0 {
			misfit += dense.Power(product-complex(mean, 0)) / mean
		}
	}
	left, gained := 0.0, 0.0
	for i := range f.tried {
		variance := f.loops[i].Variance()
		variance /= 1 + variance*own.information[i]
		f.tried[i], left = variance*own.score[i], left+variance
		gained += f.tried[i] * own.score[i] / 2
	}
	if jump := dense.Power(sum-complex(weight, 0)) / weight; sum != 0 && (jump-gained > jumpCost || f.loops[phase].Restless() && weight > jumpCost) {
		f.tried[phase], left, gained = cmplx.Phase(sum), 1/weight, jump
		if size := cmplx.Abs(sum) / weight; weight*(size-1)*(size-1) > jumpCost {
			f.tried[logGain] = math.Log(size)
		} else {
			f.tried[logGain] = 0
		}
	}
	if misfit-gained > slipCost+float64(len(w.pilots)) {
		r.alignDelay(weight, gained)
	}
	if w.unsure = min(left, 1); f.tried.size()*r.channel.power > movedShare*r.noise.pooled {
		r.derotate()
	} else {
		f.tried = shift{}
	}
}

// alignDelay tries a jump of the delay, as when the host moves its FFT's window. The known cells
// have the given weight, and have gained so many nats without it.
func (r *Receiver) alignDelay(weight, gained float64) {
	var l lag
	for _, k := range r.row.pilots {
		product, _ := r.compare(k)
		l.add(r.tones[k].bin, product)
	}
	perBin, _, _ := l.slope()
	s := shift{delay: perBin / r.frame.perBin}
	var sum complex128
	for range 3 { // of Newton's method
		var moment complex128
		var first, second float64
		ramp := r.frame.undo(s)
		sum = 0
		for _, k := range r.row.pilots {
			product, mean := r.compare(k)
			product *= ramp.at(r.tones[k].bin)
			place := r.frame.place(r.tones[k].bin)
			sum, moment, first, second = sum+product, moment+dense.Times(product, place), first+mean*place, second+mean*place*place
		}
		s[delay] += dense.Clamp(imag(moment/sum)*weight/(second-first*first/weight+dense.Tiny), -0.5, 0.5)
	}
	// Without any shift the log-likelihood is 2·Re(sum) − weight, and gained is counted from there.
	var still complex128
	for _, k := range r.row.pilots {
		product, _ := r.compare(k)
		still += product
	}
	if dense.Power(sum)/weight-(2*real(still)-weight)-gained > slipCost {
		s[logGain], s[phase] = math.Log(cmplx.Abs(sum)/weight), cmplx.Phase(sum)
		r.frame.tried = s
	}
}

// changed reports whether the known cells are of another channel. Its error would be smooth along
// frequency, which noise is not.
func (r *Receiver) changed() bool {
	if len(r.row.pilots) < changeCells {
		return false
	}
	var l lag
	var far, near float64
	for _, k := range r.row.pilots {
		product, mean := r.compare(k)
		if !(mean > 0) {
			continue
		}
		if miss := product - complex(mean, 0); dense.Power(miss) > changeLevel*mean*math.Ln2 { // so far goes the median
			far++
			miss *= r.channel.gain[k]
			l.add(r.tones[k].bin, dense.Times(miss, 1/(cmplx.Abs(miss)+dense.Tiny)))
		} else {
			near++
		}
	}
	_, _, product := l.slope()
	return far > near && far >= changeCells && dense.Power(product) > max(changeCorrelation*changeCorrelation*far, 6)*far
}

// judge takes the row into the health figures.
func (r *Receiver) judge() {
	var wrong, count float64
	for _, k := range r.row.pilots {
		if product, mean := r.compare(k); mean > 0 && !r.survey.on() {
			if count++; real(product) < 0 {
				wrong++
			}
		}
	}
	cells := float64(len(r.tones))
	r.lock.Meter(&link.Reading{Error: cells * min(r.noise.mean*r.row.spread/(r.channel.power+dense.Tiny), link.MaxLevel), Count: cells}, wrong, count)
}

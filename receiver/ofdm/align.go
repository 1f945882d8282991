package ofdm

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// The nats that known cells must gain by a jump of gain and phase, and of the delay too.
	// No jump is taken unless they show a signal by signalCost.
	jumpCost, slipCost, signalCost = 6, 12, 7
	// Known cells with under loudPilots times their noise's energy may be of the usual noise. If that is
	// all that they have, and under emptyShare of the signal's, the signal has gone.
	loudPilots, emptyShare = 3, 0.25
	// The channel has changed if at least changeCells known ones miss it by changeLevel times their
	// noise, and neighbours do so with a correlation of changeCorrelation.
	changeCells, changeLevel, changeCorrelation = 8, 6, 0.5
	// Known cells are clear if neighbours' phases agree with a correlation of clearCorrelation, which takes
	// about 4 dB of SNR, and by clearNats beyond chance.
	clearCorrelation, clearNats = 0.6, 9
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

// A match sums how the known cells agree with their means, each over its variance.
type match struct {
	product               complex128 // Σ y·conj(mean)
	weight, energy, cells float64    // Σ |mean|² and Σ |y|²
}

// left returns the energy that is left if the means are multiplied by a factor.
func (m *match) left(factor complex128) float64 {
	return max(m.energy-2*dense.Along(m.product, factor)+dense.Power(factor)*m.weight, 0)
}

// cost returns the nats that so much energy costs, if the row may be louder than usual.
func (m *match) cost(left float64) float64 {
	if left < m.cells {
		return left
	}
	return m.cells * (1 + math.Log(left/m.cells))
}

// best returns the factor that fits, and the cost with it.
func (m *match) best() (factor complex128, cost float64) {
	factor = dense.Times(m.product, 1/m.weight)
	return factor, m.cost(m.left(factor))
}

// align brings the row into the frame at which it is first decided: the predicted one, moved by the
// known cells as far as that is unsure, or wholly if they show a jump. It reports whether the
// signal is there.
func (r *Receiver) align() (present bool) {
	w, f := &r.row, &r.frame
	r.derotate()
	var own reading
	var m match
	for _, k := range w.pilots {
		if product, weight := r.compare(k); weight > 0 {
			own.add(product-complex(weight, 0), weight, f.place(r.tones[k].bin))
			m = match{m.product + product, m.weight + weight, m.energy + dense.Power(product)/weight, m.cells + 1}
		}
	}
	left, spread, unsure := m.left(1), 1.0, 0.0
	factor, jumped := m.best()
	if m.cells > 1 {
		spread = max(m.left(factor)/(m.cells-1)/loudPilots, 1)
	}
	for i := range f.tried {
		variance := f.loops[i].Variance()
		variance /= spread + variance*own.information[i]
		f.tried[i], unsure = variance*own.score[i], unsure+spread*variance
		left -= f.tried[i] * (own.score[i] - f.tried[i]*own.information[i]/2)
	}
	cost, shown := m.cost(left), m.cost(m.energy)-jumped > signalCost
	if shown && (cost-jumped > jumpCost || f.loops[phase].Restless()) {
		// The delay's score was read at the old phase, which passes for a delay where one side of the band is the stronger.
		f.tried, cost, unsure = shift{phase: cmplx.Phase(factor)}, min(cost, jumped), spread/m.weight
		if size := cmplx.Abs(factor); m.cost(m.left(dense.Times(factor, 1/size)))-jumped > jumpCost {
			f.tried[logGain] = math.Log(size)
		}
	}
	if cost = min(cost, m.cost(m.energy)); cost > m.cells+slipCost && r.alignDelay(m, cost) {
		shown, unsure = true, min(unsure, parts/m.weight)
	}
	if w.unsure = min(unsure, 1); f.tried.size()*r.channel.power > movedShare*r.noise.pooled {
		r.derotate()
	} else {
		f.tried = shift{}
	}
	// Known cells that are all absurd in the frame are not this signal.
	return shown || m.energy >= min(emptyShare*m.weight, loudPilots*m.cells) && (m.cells > 0 || !r.pilotsAbsurd())
}

// alignDelay takes a jump of the delay, as when the host moves its FFT's window, if that beats the given cost.
func (r *Receiver) alignDelay(m match, cost float64) (jumped bool) {
	var l lag
	for _, k := range r.row.pilots {
		product, _ := r.compare(k)
		l.add(r.tones[k].bin, product)
	}
	perBin, _, _ := l.slope()
	s := shift{delay: perBin / r.frame.perBin}
	for range 4 { // of Newton's method
		var moment complex128
		var first, second float64
		ramp := r.frame.undo(s)
		m.product = 0
		for _, k := range r.row.pilots {
			product, weight := r.compare(k)
			product *= ramp.at(r.tones[k].bin)
			place := r.frame.place(r.tones[k].bin)
			m.product, moment, first, second = m.product+product, moment+dense.Times(product, place), first+weight*place, second+weight*place*place
		}
		s[delay] += dense.Clamp(imag(moment/m.product)*m.weight/(second-first*first/m.weight+dense.Tiny), -0.5, 0.5)
	}
	factor, own := m.best()
	if jumped = cost-own > slipCost; jumped {
		s[logGain], s[phase] = math.Log(cmplx.Abs(factor)), cmplx.Phase(factor)
		r.frame.tried = s
	}
	return jumped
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

// pilotsAbsurd reports whether the row has known cells, and the frame can hold none of them.
func (r *Receiver) pilotsAbsurd() bool {
	return len(r.row.pilots) > 0 && !slices.ContainsFunc(r.row.pilots, func(k uint16) bool { return r.row.y[k] != 0 })
}

// clearAlone reports whether the known cells show a clear signal, by nothing that has been learned.
func (r *Receiver) clearAlone() bool {
	var l lag
	for _, k := range r.row.pilots {
		t := r.tones[k]
		if gain := complex128(pairAt(r.row.cells, int(t.cell))) * cmplx.Conj(r.sentOn(k)); gain != 0 {
			l.add(t.bin, dense.Times(gain, 1/cmplx.Abs(gain)))
		}
	}
	pairs := float64(slices.Max(l.counts[:]))
	_, _, product := l.slope()
	return dense.Power(product) > max(clearCorrelation*clearCorrelation*pairs, clearNats)*pairs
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

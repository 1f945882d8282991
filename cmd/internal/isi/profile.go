package isi

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/marginrx/marginrx/receiver"
)

const (
	// A tap is a correlation over n pilots, so it errs by 1/n of the received power. It counts as a
	// path from chanceFactor times that: four deviations.
	chanceFactor = 16
	// Where noise outweighs the signal, the median tap shows the error better. It takes
	// medianTaps for most of them to be empty, and medianFactor is again about four deviations.
	medianTaps, medianFactor = 17, 32

	floorDB = -100 // keeps a tap of zero finite
)

// A Path is one tap of the channel's impulse response.
type Path struct {
	Delay int     `json:"delay"`    // in symbols, after the symbol's own place
	Level float64 `json:"level_db"` // relative to the strongest path
}

// A Profile is a channel's impulse response. Several antennas or sampling phases add in power.
type Profile struct {
	taps   [][]complex128 // for each delay, one for each antenna or phase
	power  []float64      // for each delay
	before int
	main   int     // the index of the strongest
	chance float64 // the power that an empty tap may reach
}

// NewProfile returns the response that r has learned: one path, unless an equaliser decodes.
func NewProfile(r *receiver.Receiver) Profile {
	response := r.NewResponse()
	if response == nil {
		return newProfile([]complex128{1}, 0, 0, math.MaxInt)
	}
	before, after := Reach(r.Config())
	return newProfile(response.Channel, before, after, r.Choice().Pilots)
}

func newProfile(channel []complex128, before, after, pilots int) Profile {
	p := Profile{taps: slices.Collect(slices.Chunk(channel, len(channel)/(before+1+after))), before: before}
	var total float64
	for k, taps := range p.taps {
		p.power = append(p.power, energy(taps))
		if total += p.power[k]; p.power[k] > p.power[p.main] {
			p.main = k
		}
	}
	if p.chance = chanceFactor * total / float64(max(pilots, 1)); len(p.power) >= medianTaps {
		p.chance = max(p.chance, medianFactor*slices.Sorted(slices.Values(p.power))[len(p.power)/2])
	}
	return p
}

func energy(values []complex128) (sum float64) {
	for _, v := range values {
		sum += real(v)*real(v) + imag(v)*imag(v)
	}
	return sum
}

func decibels(power, reference float64) float64 {
	if level := 10 * math.Log10(power/reference); level > floorDB {
		return level
	}
	return floorDB
}

func (p Profile) path(k int) Path { return Path{k - p.before, decibels(p.power[k], p.power[p.main])} }

// Paths returns every tap, the earliest first.
func (p Profile) Paths() (paths []Path) {
	for k := range p.power {
		paths = append(paths, p.path(k))
	}
	return paths
}

// Chance returns the level in dB below which a tap may be only the error of its estimate.
func (p Profile) Chance() float64 { return decibels(p.chance, p.power[p.main]) }

// Echoes returns the paths that are above chance, but for the strongest, in falling order of level.
func (p Profile) Echoes() []Path {
	echoes := []Path{}
	for k, power := range p.power {
		if k != p.main && power > p.chance {
			echoes = append(echoes, p.path(k))
		}
	}
	slices.SortStableFunc(echoes, func(a, b Path) int { return cmp.Compare(b.Level, a.Level) })
	return echoes
}

// Spectrum returns the gain in dB below its peak, at n frequencies from −½ to ½ cycle a symbol.
// It leaves out the taps beyond the outermost echoes, whose errors would fill the nulls.
func (p Profile) Spectrum(n int) (frequencies, gains []float64) {
	first, last := p.main, p.main
	for _, echo := range p.Echoes() {
		first, last = min(first, echo.Delay+p.before), max(last, echo.Delay+p.before)
	}
	for i := range n {
		frequency, sums := float64(i)/float64(n-1)-0.5, make([]complex128, len(p.taps[0]))
		for k, taps := range p.taps[first : last+1] {
			for branch, tap := range taps {
				sums[branch] += tap * cmplx.Rect(1, -2*math.Pi*frequency*float64(k))
			}
		}
		frequencies, gains = append(frequencies, frequency), append(gains, energy(sums))
	}
	peak := slices.Max(gains)
	for i, gain := range gains {
		gains[i] = decibels(gain, peak)
	}
	return frequencies, gains
}

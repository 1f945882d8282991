package ofdm

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// A carrier's noise is drawn to the pooled level, which counts as pooledCells. Unless it stands
	// three deviations above: then it is an interferer's, and skirt of that is expected next to it.
	pooledCells, skirt = 12, 0.15
	// It remembers noiseMemory cells, or loudRows while it is loudNoise times the pooled level.
	noiseMemory, loudRows, loudNoise = 128, 24, 2
	// A cell of surprise times its carrier's noise leaves that only freshMemory cells.
	surprise, freshMemory = 10, 4

	// The bounds on a variance, at unit power.
	minNoise, maxNoise = 1e-10, 1e9

	// A row's noise is taken to differ from the usual from spreadRatio either way, if the χ² of that
	// is spreadChance. After spreadRows such rows it is the usual.
	spreadRatio, spreadChance, spreadRows = 1.3, 12, 4
)

// noise learns each carrier's, in the frame.
type noise struct {
	energy, count []float64
	precision     []float64
	pooled, mean  float64 // the variance of a carrier with no interferer, and of all
	changing      float64 // rows for which all have been louder or, below 0, quieter

	// What known cells add, while their fit may change within a row.
	pending []struct{ energy, count float32 }
}

func (n *noise) layout(st *store.Store, carriers int) {
	st.Part("noise")
	n.energy, n.count, n.precision = st.Floats("energy", carriers), st.Floats("count", carriers), st.Floats("precision", carriers)
	st.Float("pooled", &n.pooled)
	st.Float("mean", &n.mean)
	st.Float("changing", &n.changing)
	n.pending = store.Make[struct{ energy, count float32 }](st, carriers)
}

// scale multiplies all of the noise so far. Noise that is out of range is forgotten.
func (n *noise) scale(by float64) {
	if pooled := n.pooled * by; !(pooled > minNoise && pooled < maxNoise) {
		clear(n.energy)
		clear(n.count)
		n.pooled, n.mean = 0, 0
		return
	}
	for k := range n.energy {
		n.energy[k], n.precision[k] = n.energy[k]*by, dense.Clamp(n.precision[k]/by, 1/maxNoise, 1/minNoise)
	}
	n.pooled, n.mean = n.pooled*by, n.mean*by
}

// forget does so for so many rows.
func (n *noise) forget(rows float64) {
	loudKeep := math.Exp(-rows / loudRows)
	for k, count := range n.count {
		keep := noiseMemory / max(count, noiseMemory)
		if n.precision[k]*n.pooled*loudNoise < 1 {
			keep = loudKeep
		}
		n.energy[k], n.count[k] = keep*n.energy[k], keep*count
	}
}

// assume gives every carrier one variance, until there are cells.
func (n *noise) assume(variance float64) {
	n.pooled, n.mean = variance, variance
	for k := range n.precision {
		n.precision[k] = 1 / variance
	}
}

// add takes count cells' worth of energy. A surprise takes effect at once.
func (n *noise) add(k int, energy, count float64) {
	if own := n.count[k]; energy*n.precision[k] > surprise*count && count > 0 {
		keep := min(1, freshMemory/(own+dense.Tiny))
		n.energy[k], n.count[k] = keep*n.energy[k], keep*own
		n.precision[k] = dense.Clamp((n.count[k]+1)/(n.count[k]/n.precision[k]+energy), 1/maxNoise, n.precision[k])
	}
	n.energy[k], n.count[k] = n.energy[k]+energy, n.count[k]+count
}

// commit takes the pending cells into the sums.
func (n *noise) commit() {
	for k, p := range n.pending {
		n.energy[k], n.count[k] = n.energy[k]+float64(p.energy), n.count[k]+float64(p.count)
	}
	clear(n.pending)
}

// chance returns the energy, over the variance, that so many cells exceed once in 700 times.
func chance(count float64) float64 { return count + 3*math.Sqrt(count) + 2.7 }

// solve sets the precisions from the sums and the pending cells.
func (n *noise) solve() {
	var energy, count float64
	for k, p := range n.pending {
		if own, sum := n.count[k]+float64(p.count), n.energy[k]+float64(p.energy); own > 0 {
			if limit := n.pooled * chance(own); sum > limit { // an interferer hardly counts
				energy, count = energy+limit/(1+own), count+own/(1+own)
			} else {
				energy, count = energy+sum, count+own
			}
		}
	}
	if count > 1 {
		n.pooled = dense.Clamp(energy/count, max(n.pooled/100, minNoise), maxNoise)
	}
	// above is what the carriers on either side have beyond the pooled level: the last one as it is now.
	above := func(k int) float64 {
		if k < 0 || k == len(n.precision) || n.precision[k]*n.pooled*loudNoise > 1 {
			return 0
		}
		return min(1/n.precision[k], dense.Clamp((n.energy[k]+float64(n.pending[k].energy))/(n.count[k]+float64(n.pending[k].count)), 0, maxNoise))
	}
	n.mean = 0
	for k, p := range n.pending {
		own, sum := n.count[k]+float64(p.count), n.energy[k]+float64(p.energy)
		expected := n.pooled + skirt*(above(k-1)+above(k+1))
		variance := (sum + pooledCells*expected) / (own + pooledCells)
		if sum > 1.2*own*n.pooled && own > 0 {
			if mean := sum / max(own, 1); mean > variance {
				variance += (mean - variance) * dense.Evidence(sum, n.pooled*chance(own))
			}
		}
		variance = dense.Clamp(variance, max(n.pooled/loudNoise, minNoise), maxNoise)
		n.precision[k], n.mean = 1/variance, n.mean+variance
	}
	n.mean /= float64(len(n.precision))
}

// differs reports whether a row's noise is not the usual, when so many cells show this ratio to it.
func differs(ratio, cells float64) bool {
	return (ratio > spreadRatio || ratio*spreadRatio < 1) && 2*cells*(ratio-1-math.Log(ratio)) > spreadChance
}

// endRow takes the ratio of a row's noise to the usual, or 1. One loud
// row is an impulse. It returns the factor by which the usual noise has changed.
func (n *noise) endRow(ratio float64) (by float64) {
	switch {
	case ratio > 1:
		n.changing = max(n.changing, 0) + 1
	case ratio < 1:
		n.changing = min(n.changing, 0) - 1
	default:
		n.changing = 0
	}
	if math.Abs(n.changing) < spreadRows {
		return 1
	}
	n.changing, by = 0, dense.Clamp(ratio, 2*minNoise/n.pooled, maxNoise/(2*n.pooled))
	n.scale(by)
	return by
}

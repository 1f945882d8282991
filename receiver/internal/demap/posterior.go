package demap

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// maxRivals is how many of a decision's neighbours in the codebook may have been
	// sent in its place: the ring round a point of QAM.
	maxRivals = 8
	// unlikely is the log-likelihood below the best at which a codeword is ignored.
	unlikely = 5
	// leastChance is the same as a probability.
	leastChance = 0.007
)

// rivals lists for each codeword itself, and then its nearest neighbours in the codebook.
type rivals struct {
	count   int
	lists   []uint16
	spacing float64 // the mean squared distance to the nearest codeword, at unit power
}

func (r *rivals) of(symbol int) []uint16 { return r.lists[symbol*r.count:][:r.count] }

func (r *rivals) layout(st *store.Store, g *link.Geometry, b link.Book) {
	r.count, r.spacing = min(b.Len, 1+maxRivals), dense.Tiny
	r.lists = store.Make[uint16](st, b.Len*r.count)
	for j := 0; j < b.Len && r.lists != nil; j++ {
		var distances [1 + maxRivals]float64
		list, own, found := r.of(j), g.Codeword(b.First+j), 0
		for k := range b.Len {
			if distance := dense.SquaredDistance(own, g.Codeword(b.First+k)); found < r.count || distance < distances[found-1] {
				found = min(found+1, r.count)
				dense.Insert(distances[:found], list[:found], distance, uint16(k))
			}
		}
		r.spacing += distances[1] / (g.Amplitude * g.Amplitude * float64(b.Len))
	}
}

// A Posterior lists the codewords that may have been sent, with their probabilities.
type Posterior struct {
	Len     int
	Symbols [1 + maxRivals]uint16
	Chances [1 + maxRivals]float64
}

// Weigh returns the posterior of a vector in the frame, given the table's decision and the
// noise-to-signal ratio. It is empty for an absurd one. The next call overwrites it.
func (d *Demapper) Weigh(vector []float32, decision uint16, level float64) *Posterior {
	if d.MayGlance() {
		d.weighPlanar(&d.posterior, float64(vector[0]), float64(vector[1]), decision, level)
		return &d.posterior
	}
	return d.weigh(vector, decision, level)
}

func (d *Demapper) weigh(vector []float32, decision uint16, level float64) *Posterior {
	p, pull := &d.posterior, d.vector
	if !d.enter(vector) {
		return p
	}
	if d.Mixed() {
		d.weighMixed(decision, level)
		return p
	}
	dense.Apply(pull, d.Metric, d.y)
	linalg.Scale(pull, d.unit)
	var likelihoods [1 + maxRivals]float64
	candidates, best, total := d.book.rivals.of(int(decision)), math.Inf(-1), 0.0
	for k, j := range candidates {
		likelihoods[k] = linalg.Dot(pull, d.mean(int(j))) - d.book.points[j].amplitude/2
		best = max(best, likelihoods[k])
	}
	for k, j := range candidates {
		if behind := (best - likelihoods[k]) / level; behind < unlikely {
			p.Symbols[p.Len], p.Chances[p.Len] = j, odds(behind)
			total += p.Chances[p.Len]
			p.Len++
		}
	}
	linalg.Scale(p.Chances[:p.Len], 1/total)
	return p
}

// enter sets d.y to a vector, empties the posterior, and reports whether the vector is not absurd.
func (d *Demapper) enter(vector []float32) bool {
	for k, v := range vector {
		d.y[k] = float64(v)
	}
	d.posterior.Len = 0
	return linalg.Dot(d.y, d.y) < link.Absurd
}

// odds is e⁻ˣ from 0 to unlikely, within 0.001.
func odds(x float64) float64 {
	x *= 1.0 / 8
	y := 1 - x*(1-x*(0.5-x*(1.0/6)))
	y *= y
	y *= y
	return y * y
}

package blind

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The noise is not known, so evidence is kept for each of a ladder of variances. The first
	// is widestRung times the squared distance between codewords, and each further one is half
	// the last. A sharper one would give a clean link more evidence than it needs.
	rungs, widestRung = 5, 0.64

	// The table has a radius every radiusShare of that distance, and at most maxRadii.
	radiusShare, maxRadii = 0.04, 1024
	// A circle is averaged at steps of arcShare of that distance, and at leastArcs or more.
	arcShare, leastArcs = 0.15, 128
)

// A ladder holds a number for each variance.
type ladder [rungs]float64

// An oddsTable says how much likelier a sample is on the codebook than with no signal.
//
// On the plane, with p the likelihood on the codebook, those odds are
//
//	p(y) / (the mean of p round the circle through y).
//
// If a sample's phase is uniform their mean is 1, whatever its size. So on noise of any level
// and any tails, their running product reaches k with a chance of at most 1/k (Ville's inequality).
// A real sample has no phase. It is set against a Gaussian, scaled so that the same holds for
// Gaussian noise of any level.
type oddsTable struct {
	perRadius float64
	perRung   float64 // 1 over the widest variance
	floors    ladder
	against   []ladder // the denominator at each radius
	beyond    ladder   // and past the last, over the numerator
}

func (t *oddsTable) layout(st *store.Store, s *shape) {
	radii := int(min(s.extent/(radiusShare*math.Sqrt(s.spacing)), maxRadii))
	t.perRadius, t.against = float64(radii)/s.extent, store.Make[ladder](st, radii+1)
}

func (s *shape) variance(rung int) float64 { return widestRung * s.spacing / float64(int(1)<<rung) }

// likelihoods sets p to those of y, of which an impulse's is part.
func (s *shape) likelihoods(p *ladder, y complex128) {
	a, b, c, d, e := s.odds.floors[0], s.odds.floors[1], s.odds.floors[2], s.odds.floors[3], s.odds.floors[4]
	for _, j := range s.near(y) {
		k := bell(dense.Power(y-s.points[j]) * s.odds.perRung)
		k2 := k * k
		k4 := k2 * k2
		k8 := k4 * k4
		a, b, c, d, e = a+k, b+k2, c+k4, d+k8, e+k8*k8
	}
	*p = ladder{a, b, c, d, e}
}

// circle visits evenly spaced points at a radius, with their directions and their share of it.
func (s *shape) circle(radius float64, visit func(p *ladder, direction complex128, share float64)) {
	arcs := int(dense.Clamp(2*math.Pi*radius/(arcShare*math.Sqrt(s.spacing)), leastArcs, 2*maxRadii))
	if !s.planar {
		arcs = 2
	}
	var p ladder
	direction, step := complex(1, 0), cmplx.Rect(1, 2*math.Pi/float64(arcs))
	for range arcs {
		s.likelihoods(&p, dense.Times(direction, radius))
		visit(&p, direction, 1/float64(arcs))
		direction *= step
	}
}

func (t *oddsTable) fill(s *shape) {
	t.perRung = 1 / s.variance(0)
	for rung := range rungs {
		t.floors[rung], t.beyond[rung] = s.floor(s.variance(rung)), 1
	}
	for i := range t.against {
		s.circle(float64(i)/t.perRadius, func(p *ladder, _ complex128, share float64) {
			for rung := range rungs {
				t.against[i][rung] += share * p[rung]
			}
		})
	}
	for rung := 0; rung < rungs && !s.planar; rung++ {
		t.fillReal(s, rung)
	}
}

// fillReal replaces the means of the likelihood at ±radius by the Gaussian.
func (t *oddsTable) fillReal(s *shape, rung int) {
	gaussian := func(i int, variance float64) float64 {
		radius := float64(i) / t.perRadius
		return math.Exp(-radius*radius/(2*variance)) / math.Sqrt(2*math.Pi*variance)
	}
	rival := func(i int) float64 {
		variance := s.variance(rung)
		return t.floors[rung] + float64(len(s.points))*math.Sqrt(math.Pi*variance)*gaussian(i, 1+variance/2)
	}
	worst := 1.0
	for variance := 0.1; variance < 10; variance *= 1.1 {
		mean := 1.0 // as beyond the table
		for i := range len(t.against) - 1 {
			mean += float64(min(i+1, 2)) / t.perRadius * gaussian(i, variance) * (t.against[i][rung]/rival(i) - 1)
		}
		worst = max(worst, mean)
	}
	t.beyond[rung] = worst
	for i := range t.against {
		t.against[i][rung] = worst * rival(i)
	}
}

// A tally multiplies the odds of a few samples, which saves a logarithm for each.
type tally struct {
	count         float64
	signal, noise ladder
}

// add takes a sample in the codebook's frame. One that is far from it says nothing.
func (t *tally) add(s *shape, y complex128) {
	if t.count++; t.count == 1 {
		t.signal, t.noise = ladder{1, 1, 1, 1, 1}, ladder{1, 1, 1, 1, 1}
	}
	at := math.Sqrt(dense.Power(y)) * s.odds.perRadius
	if !(at < float64(len(s.odds.against)-1)) {
		for rung := range rungs {
			t.noise[rung] *= s.odds.beyond[rung]
		}
		return
	}
	var p ladder
	s.likelihoods(&p, y)
	below, above, share := &s.odds.against[int(at)], &s.odds.against[int(at)+1], at-float64(int(at))
	for rung := range rungs {
		t.signal[rung] *= p[rung]
		t.noise[rung] *= below[rung] + share*(above[rung]-below[rung])
	}
}

// drain adds the evidence, in nats, to sum, and empties t.
func (t *tally) drain(sum *ladder) {
	for rung := 0; rung < rungs && t.count > 0; rung++ {
		if odds := t.signal[rung] / t.noise[rung]; odds > 0 && odds < math.MaxFloat64 {
			sum[rung] += math.Log(odds)
		}
	}
	t.count = 0
}

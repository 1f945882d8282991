package demap

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// pairs views values two by two, which spares the loops below most checks of bounds.
func pairs[T any](values []T) [][2]T {
	return unsafe.Slice((*[2]T)(unsafe.Pointer(unsafe.SliceData(values))), len(values)/2)
}

func (d *Demapper) planar() bool { return d.g.Dim == 2 && d.g.CodeDim == 2 && d.g.IQ }

// readPlanar is readPlain for one I,Q pair. Most residuals are too short for any rival to
// matter, and need no posterior.
func (d *Demapper) readPlanar(r *link.Reading, vectors []float32, decisions []uint16, level float64) {
	m00, m01, m11 := d.unit*d.Metric[0], d.unit*d.Metric[2], d.unit*d.Metric[3]
	sure, limit := d.book.sure(level), outlier*level
	means, points, samples := pairs(d.book.means), d.book.points, pairs(vectors)[:len(decisions)]
	for i, decision := range decisions {
		vector, mean, p := &samples[i], &means[decision], &points[decision]
		x, y := float64(vector[0]), float64(vector[1])
		a, b := x-mean[0], y-mean[1]
		pullA, pullB := m00*a+m01*b, m01*a+m11*b
		amplitude, phase := mean[0]*pullA+mean[1]*pullB, mean[0]*pullB-mean[1]*pullA
		noise, exposure, power := amplitude*amplitude+phase*phase, p.amplitude+p.phase, (a*a+b*b)*d.perSignal
		if !(a*pullA+b*pullB < sure && noise <= limit*exposure && power < errorCap) {
			d.readDoubtful(r, x, y, decision, level)
			continue
		}
		r.Count++
		r.Symbols++
		r.Noise += noise
		r.Exposure += exposure
		r.Amplitude.Sum += amplitude
		r.Amplitude.Square += amplitude * amplitude
		r.Amplitude.Information += p.amplitude
		r.Phase.Sum += phase
		r.Phase.Square += phase * phase
		r.Phase.Information += p.phase
		r.Tilt += a*pullB - b*pullA
		r.Error += power
	}
}

// sure returns the energy q of a residual in the metric, below which no rival matters. One at the distance D
// is behind by at least D²/2 − D·√q.
func (b *book) sure(level float64) float64 {
	root := dense.Clamp(b.nearest/2-unlikely*level/b.nearest, 0, math.MaxFloat64)
	return root * root
}

// likely sets the log-likelihoods, times the level, of a decision's candidates for a vector whose pull is given. It
// returns the best, and a bit for each that is near the decision's own. Which those are cannot be foretold, so it
// lists them with no branch.
func (b *book) likely(likelihoods *[1 + maxRivals]float64, candidates []uint16, pullX, pullY, level float64) (best float64, near uint) {
	means, points := pairs(b.means), b.points
	for k, j := range candidates {
		likelihoods[k] = means[j][0]*pullX + means[j][1]*pullY - points[j].amplitude/2
		near |= uint(math.Float64bits(likelihoods[0]-unlikely*level-likelihoods[k])>>63) << (k & 15)
	}
	best = likelihoods[0]
	for rivals := near &^ 1; rivals != 0; rivals &= rivals - 1 {
		best = max(best, likelihoods[bits.TrailingZeros(rivals)])
	}
	return best, near | 1
}

// weighPlanar is Weigh for one I,Q pair and no mixture.
func (d *Demapper) weighPlanar(p *Posterior, x, y float64, decision uint16, level float64) {
	if p.Len = 0; !(x*x+y*y < link.Absurd) {
		return
	}
	m, mean := (*[4]float64)(d.Metric), &pairs(d.book.means)[decision]
	m00, m01, m11, a, b := d.unit*m[0], d.unit*m[2], d.unit*m[3], x-mean[0], y-mean[1]
	if m00*a*a+(2*m01*a+m11*b)*b < d.book.sure(level) {
		p.Len, p.Symbols[0], p.Chances[0] = 1, decision, 1
		return
	}
	var likelihoods [1 + maxRivals]float64
	candidates, total := d.book.rivals.of(int(decision)), 0.0
	best, near := d.book.likely(&likelihoods, candidates, m00*x+m01*y, m01*x+m11*y, level)
	for ; near != 0; near &= near - 1 {
		k := bits.TrailingZeros(near)
		if behind := (best - likelihoods[k]) / level; behind < unlikely {
			p.Symbols[p.Len], p.Chances[p.Len] = candidates[k], odds(behind)
			total += p.Chances[p.Len]
			p.Len++
		}
	}
	linalg.Scale(p.Chances[:p.Len], 1/total)
}

func (d *Demapper) readDoubtful(r *link.Reading, x, y float64, decision uint16, level float64) {
	if !(x*x+y*y < link.Absurd) {
		return
	}
	m00, m01, m11 := d.unit*d.Metric[0], d.unit*d.Metric[2], d.unit*d.Metric[3]
	pullX, pullY := m00*x+m01*y, m01*x+m11*y
	means, points, candidates := pairs(d.book.means), d.book.points, d.book.rivals.of(int(decision))
	var likelihoods [1 + maxRivals]float64
	best, near := d.book.likely(&likelihoods, candidates, pullX, pullY, level)
	var s scores
	var total, meanX, meanY float64
	for inverse := 1 / level; near != 0; near &= near - 1 {
		k := bits.TrailingZeros(near)
		if behind := (best - likelihoods[k]) * inverse; behind < unlikely {
			chance, mean, p := odds(behind), &means[candidates[k]], &points[candidates[k]]
			a, b := x-mean[0], y-mean[1]
			s.take(chance, likelihoods[k]-p.amplitude/2, mean[0]*pullY-mean[1]*pullX-p.cross, a*a+b*b)
			total, meanX, meanY = total+chance, meanX+chance*a, meanY+chance*b
		}
	}
	if !(total > 0) {
		return
	}
	n := 1 / total
	a, b := n*meanX, n*meanY
	s = scores{n * s.amplitude, n * s.phase, n * s.amplitudeDoubt, n * s.phaseDoubt, x*(m01*a+m11*b) - y*(m00*a+m01*b), n * s.energy}
	s.centre()
	d.add(r, &s, &points[decision], level)
}

// Glance is ReadPower for two reals. It also takes the decisions into g, at a noise-to-signal ratio.
func (d *Demapper) Glance(p *link.Power, g *link.Glance, vectors []float32, decisions []uint16, level float64) {
	m, means, samples := (*[4]float64)(d.Metric), pairs(d.book.means), pairs(vectors)[:len(decisions)]
	m00, m01, m11, limit := d.plainUnit*m[0], d.plainUnit*m[2], d.plainUnit*m[3], 2*outlier*level
	for i, decision := range decisions {
		mean, x, y := &means[decision], float64(samples[i][0]), float64(samples[i][1])
		received := m00*x*x + (2*m01*x+m11*y)*y
		if !(received < link.Absurd) {
			continue
		}
		a, b := x-mean[0], y-mean[1]
		pullA, pullB := m00*a+m01*b, m01*a+m11*b
		missed := a*pullA + b*pullB
		if p.Add(received, missed); missed > limit {
			pullA, pullB, missed = pullA*limit/missed, pullB*limit/missed, limit
		}
		g.Count++
		g.Amplitude += mean[0]*pullA + mean[1]*pullB
		g.Phase += mean[0]*pullB - mean[1]*pullA
		g.Tilt += a*pullB - b*pullA
		g.Missed += missed
	}
}

// MayGlance reports whether a Glance holds for this rule.
func (d *Demapper) MayGlance() bool { return d.planar() && !d.Mixed() }

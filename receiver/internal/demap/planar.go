package demap

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/link"
)

func (d *Demapper) planar() bool { return d.g.Dim == 2 && d.g.CodeDim == 2 && d.g.IQ }

// readPlanar is readPlain for one I,Q pair. Most residuals are too short for any rival to
// matter, and need no posterior.
func (d *Demapper) readPlanar(r *link.Reading, vectors []float32, decisions []uint16, level float64) {
	m00, m01, m11 := d.unit*d.Metric[0], d.unit*d.Metric[2], d.unit*d.Metric[3]
	// A rival at the distance D is behind by at least D²/2 − D·√q.
	sure := max(d.book.nearest/2-unlikely*level/d.book.nearest, 0)
	sure, limit := sure*sure, outlier*level
	means, points := d.book.means, d.book.points
	for i, decision := range decisions {
		vector, mean, p := (*[2]float32)(vectors[2*i:]), (*[2]float64)(means[2*int(decision):]), &points[decision]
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

func (d *Demapper) readDoubtful(r *link.Reading, x, y float64, decision uint16, level float64) {
	if !(x*x+y*y < link.Absurd) {
		return
	}
	m00, m01, m11 := d.unit*d.Metric[0], d.unit*d.Metric[2], d.unit*d.Metric[3]
	pullX, pullY := m00*x+m01*y, m01*x+m11*y
	means, points := d.book.means, d.book.points
	var likelihoods [1 + maxRivals]float64
	candidates, best := d.book.rivals.of(int(decision)), math.Inf(-1)
	for k, j := range candidates {
		mean := (*[2]float64)(means[2*int(j):])
		if likelihoods[k] = mean[0]*pullX + mean[1]*pullY - points[j].amplitude/2; likelihoods[k] > best {
			best = likelihoods[k]
		}
	}
	var s scores
	var total, meanX, meanY float64
	inverse := 1 / level
	for k, j := range candidates {
		if behind := (best - likelihoods[k]) * inverse; behind < unlikely {
			chance, mean, p := odds(behind), (*[2]float64)(means[2*int(j):]), &points[j]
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

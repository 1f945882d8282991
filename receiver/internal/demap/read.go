package demap

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// outlier is how many times the expected energy makes a sample one.
	outlier = 10
	// errorCap is the most that one sample's error counts in the MER, over the signal's power.
	errorCap = 10
)

// scores are what one sample says, in the metric S over its information. For a mean μ and
// the residual r, the log-likelihood's derivatives by amplitude and by phase are μᵀSr and
// (jμ)ᵀSr. For a decision they are averaged over its posterior, as in the EM algorithm.
type scores struct {
	amplitude, phase           float64
	amplitudeDoubt, phaseDoubt float64 // their variances over the posterior
	turn                       float64 // (jy)ᵀSr: the phase's, if the noise turns too
	energy                     float64 // |r|²
}

// add takes the scores of a sample near the mean p into a reading, at a noise-to-signal ratio.
func (d *Demapper) add(r *link.Reading, s *scores, p *point, level float64) {
	noise, exposure := s.amplitude*s.amplitude+s.phase*s.phase+s.amplitudeDoubt+s.phaseDoubt, p.amplitude+p.phase
	d.addScores(r, s, *p, r.AddNoise(noise, exposure, outlier*level*exposure))
	d.addError(r, s.energy, noise)
}

func (d *Demapper) addScores(r *link.Reading, s *scores, p point, weight float64) {
	r.Symbols++
	r.Amplitude.Add(weight, s.amplitude, s.amplitudeDoubt, p.amplitude)
	r.Phase.Add(weight, s.phase, s.phaseDoubt, p.phase)
	r.Tilt += weight * (s.turn - s.phase)
}

// addError takes a sample into the MER. Where the vector is longer than the codeword, its
// noise after equalising stands for its energy.
func (d *Demapper) addError(r *link.Reading, energy, noise float64) {
	if d.g.Dim > d.g.CodeDim {
		energy = noise
	}
	r.Error += dense.Clamp(energy*d.perSignal, 0, errorCap)
}

// ReadPilot takes a sample whose label is known into a reading.
func (d *Demapper) ReadPilot(r *link.Reading, x *link.Sample, level float64) {
	if x.CSI == 1 {
		d.readPilot(r, x, level)
		return
	}
	var own link.Reading
	d.readPilot(&own, x, level/x.CSI)
	r.AddWeighted(&own, x.CSI)
}

func (d *Demapper) readPilot(r *link.Reading, x *link.Sample, level float64) {
	var p point
	switch {
	case !x.Usable():
		return
	case x.Label == d.g.SilentLabel():
		noise := d.parts * d.unit * x.Q / float64(d.g.Dim)
		if d.Mixed() {
			_, times := d.explain(&scores{}, x.Y, x.Mean, x.Residual, d.Spread(level))
			noise = d.parts * d.unit * times
		}
		r.AddNoise(noise, d.parts, outlier*level*d.parts)
		d.addError(r, x.Energy, noise)
		return
	case x.Label == d.g.PointLabel():
		p = d.products(d.Fisher(), x.Mean).times(d.unit)
	default:
		p = d.points[x.Label]
	}
	s := scores{energy: x.Energy}
	if d.Mixed() {
		_, noise := d.explain(&s, x.Y, x.Mean, x.Residual, d.Spread(level))
		d.addMixed(r, &s, &p, noise, d.mixed.Firmness())
		return
	}
	if s.amplitude = d.unit * linalg.Dot(x.Mean, x.Pull); d.g.IQ {
		s.phase, s.turn = d.unit*dense.QuadratureDot(x.Mean, x.Pull), d.unit*dense.QuadratureDot(x.Y, x.Pull)
	}
	d.add(r, &s, &p, level)
}

// ReadDecisions takes vectors in the frame, with the table's decisions on them, into a reading.
func (d *Demapper) ReadDecisions(r *link.Reading, vectors []float32, decisions []uint16, level float64) {
	switch {
	case d.Mixed():
		d.readMixed(r, vectors, decisions, level)
	case d.planar():
		d.readPlanar(r, vectors, decisions, level)
	default:
		d.readPlain(r, vectors, decisions, level)
	}
}

// ReadWeighted is ReadDecisions with a host's weights, if any are given.
func (d *Demapper) ReadWeighted(r *link.Reading, vectors []float32, decisions []uint16, weights link.Weights, level float64) {
	if weights == nil {
		d.ReadDecisions(r, vectors, decisions, level)
		return
	}
	for i := range decisions {
		if csi := weights.At(i); csi > 0 {
			var own link.Reading
			d.ReadDecisions(&own, vectors[i*d.g.Dim:], decisions[i:i+1], level/csi)
			r.AddWeighted(&own, csi)
		}
	}
}

func (d *Demapper) readPlain(r *link.Reading, vectors []float32, decisions []uint16, level float64) {
	y, pull := d.y, d.vector
	for i, decision := range decisions {
		posterior := d.weigh(vectors[i*len(y):][:len(y)], decision, level) // which leaves y, and S·y in pull
		if posterior.Len == 0 {
			continue
		}
		var s scores
		copy(d.residual, y)
		for k, j := range posterior.Symbols[:posterior.Len] {
			chance, mean, p := posterior.Chances[k], d.mean(int(j)), &d.book.points[j]
			amplitude, phase := linalg.Dot(mean, pull)-p.amplitude, 0.0
			if d.g.IQ {
				phase = dense.QuadratureDot(mean, pull) - p.cross
			}
			linalg.AddScaled(d.residual, -chance, mean)
			s.take(chance, amplitude, phase, dense.SquaredDistance(y, mean))
		}
		if s.centre(); d.g.IQ {
			dense.Apply(pull, d.Metric, d.residual)
			s.turn = d.unit * dense.QuadratureDot(y, pull)
		}
		d.add(r, &s, &d.book.points[decision], level)
	}
}

// ReadPower takes vectors in the frame, with the decisions on them, into p.
func (d *Demapper) ReadPower(p *link.Power, vectors []float32, decisions []uint16) {
	if d.g.Dim == 2 {
		d.Glance(p, new(link.Glance), vectors, decisions, link.MaxLevel)
		return
	}
	for i, decision := range decisions {
		d.enter(vectors[i*d.g.Dim:][:d.g.Dim])
		linalg.Subtract(d.residual, d.y, d.mean(int(decision)))
		if received := d.plainUnit * dense.Quadratic(d.Metric, d.y); received < link.Absurd {
			p.Add(received, d.plainUnit*dense.Quadratic(d.Metric, d.residual))
		}
	}
}

// Powers returns those of the signal, and of noise at a noise-to-signal ratio, in the units of a link.Power.
func (d *Demapper) Powers(level float64) (signal, noise float64) {
	return d.book.signal, float64(d.g.Dim) * d.plainUnit * level / d.unit
}

// take adds one codeword's scores by its probability. Until centre, the doubts hold squares.
func (s *scores) take(chance, amplitude, phase, energy float64) {
	s.amplitude, s.amplitudeDoubt = s.amplitude+chance*amplitude, s.amplitudeDoubt+chance*amplitude*amplitude
	s.phase, s.phaseDoubt = s.phase+chance*phase, s.phaseDoubt+chance*phase*phase
	s.energy += chance * energy
}

func (s *scores) centre() {
	s.amplitudeDoubt, s.phaseDoubt = math.Abs(s.amplitudeDoubt-s.amplitude*s.amplitude), math.Abs(s.phaseDoubt-s.phase*s.phase)
}

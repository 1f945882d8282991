package mixture

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

const (
	// A sign calls a contest from so many deviations. A block of pilots is looked at only once, and
	// so can afford more false alarms than a stream.
	blockDeviations, streamDeviations = 2.2, 3.5
	// changeDeviations is the level at which the noise has changed.
	changeDeviations = 5
)

// signs are cheap statistics, of which one stands out if the noise is no Gaussian or the
// codewords are not equally likely. Most links show none, and so pay for no contest.
type signs struct {
	count         float64
	root, q, qq   float64 // Σ of a residual's length in the metric, its square and its fourth power
	e, qe         float64 // of its energy, and of that times the square
	p, pp, qp     float64 // of the mean's power, its square, and that times the residual's
	bend, bending float64 // Σ of what the codeword's direction would make non-zero, and of its square
}

// ellipses are Σμ² and Σr², as complex numbers. Means and noise that are both non-circular give the
// bend a mean, though neither depends on the other.
type ellipses struct{ means, noise complex128 }

func (s *signs) add(e *ellipses, x *link.Sample) {
	q := x.Q / x.Level
	var p, bend float64
	switch len(x.Mean) {
	case 1:
		p, bend = x.Mean[0]*x.Mean[0], (q-1)*x.Mean[0]
	case 2:
		m, r := complex(x.Mean[0], x.Mean[1]), complex(x.Residual[0], x.Residual[1])
		p, bend = dense.Power(m), -dense.Along(r*r, m*m) // the energy across the mean, less that along it
		e.means, e.noise = e.means+m*m, e.noise+r*r
	default:
		p = linalg.Dot(x.Mean, x.Mean)
	}
	s.count++
	s.root, s.q, s.qq = s.root+math.Sqrt(math.Abs(q)), s.q+q, s.qq+q*q
	s.e, s.qe = s.e+x.Energy, s.qe+q*x.Energy
	s.p, s.pp, s.qp = s.p+p, s.pp+p*p, s.qp+q*p
	s.bend, s.bending = s.bend+bend, s.bending+bend*bend
}

func (s *signs) fade(keep float64) {
	*s = signs{keep * s.count, keep * s.root, keep * s.q, keep * s.qq, keep * s.e, keep * s.qe, keep * s.p, keep * s.pp, keep * s.qp, keep * s.bend, keep * s.bending}
}

// strength returns by how many deviations the kurtosis, the mean length or the dependence on the codeword stands out. A light
// tail is sought along the strongest direction, where a neighbour lies. Impulses on top may hide
// it from the kurtosis, but then not from the mean length.
func (s *signs) strength(e *ellipses, dim float64) float64 {
	n := s.count
	kurtosis := max(n*s.qq/(s.q*s.q)-(dim+2)/dim, (dim+2)/dim-n*s.qe/(s.q*s.e), 0)
	usual := math.Gamma((dim+1)/2) / math.Gamma(dim/2) * math.Sqrt(2/dim)
	length := s.root/math.Sqrt(n*s.q) - usual
	together, bend := s.qp-s.q*s.p/n, s.bend+dense.Along(e.noise, e.means)/n
	most := 0.0
	for _, square := range [...]float64{
		kurtosis * kurtosis * n * dim * dim * dim / (8 * (dim + 2)),
		length * length * n / (1 - usual*usual*(1+0.5/dim)),
		together * together * n / ((s.qq - s.q*s.q/n) * (s.pp - s.p*s.p/n + s.pp*1e-6)),
		bend * bend / s.bending,
	} {
		if square > most { // which 0/0 is not
			most = square
		}
	}
	return math.Sqrt(min(most, link.Absurd))
}

// weak reports whether the codewords seen have less than unit power, beyond chance.
func (s *signs) weak(deviations float64) bool {
	return s.count-s.p > deviations*math.Sqrt(s.pp-s.p*s.p/s.count+s.pp*1e-3)
}

// moments are those of a number that says how each residual fits.
type moments struct{ count, sum, squares float64 }

func (m *moments) add(value float64) {
	m.count, m.sum, m.squares = m.count+1, m.sum+value, m.squares+value*value
}

// differs reports whether two runs have different means, by so many deviations.
func (m *moments) differs(other *moments, deviations float64) bool {
	if m.count == 0 || other.count == 0 {
		return false
	}
	gap := m.sum/m.count - other.sum/other.count
	variance := (m.squares - m.sum*m.sum/m.count + other.squares - other.sum*other.sum/other.count) / (m.count + other.count)
	return gap*gap > deviations*deviations*variance*(1/m.count+1/other.count)
}

// shift adds a step to every value so far.
func (m *moments) shift(step float64) {
	m.sum, m.squares = m.sum+m.count*step, m.squares+step*(2*m.sum+m.count*step)
}

// merge adds another run to the given share of this one.
func (m *moments) merge(keep float64, other *moments) {
	*m = moments{keep*m.count + other.count, keep*m.sum + other.sum, keep*m.squares + other.squares}
}

// octaves is log₂ x, within 0.09.
func octaves(x float64) float64 { return float64(int32(math.Float64bits(x)>>32))/(1<<20) - 1023 }

package noise

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	structureDeviations = 1.4 // by which a richer covariance must fit better

	// In a window the precision is a linear equaliser. It starts from the main tap alone,
	// and expects each other tap to have tapPower of that one's power.
	tapPower = 0.06
)

// Signal is what the candidates must know of the means.
type Signal struct {
	Fitted float64 // how many of the residuals their fit has used up
	// OnALine says that the pilots lie on a line, and the data will not. In a window
	// their ISI then looks non-circular, and that of the data would get through.
	OnALine bool
}

// An inverter turns a scatter into a precision, with no more structure than its
// samples support.
type inverter struct {
	g       *link.Geometry
	fitted  float64
	richest Kind
	load    []float64 // on the diagonal, for each vector of the window
	root    []float64
}

func (v *inverter) layout(st *store.Store, g *link.Geometry) {
	v.g, v.load, v.root = g, store.Make[float64](st, g.Span), store.Make[float64](st, g.Dim*g.Dim)
}

// prepare takes the means, and the metric so far.
func (v *inverter) prepare(s Signal, means, metric []float64) {
	if v.fitted, v.richest = s.Fitted, Full; v.g.Span == 1 {
		return
	}
	if s.OnALine && v.g.IQ {
		v.richest = Circular
	}
	// Each vector is loaded by what it lacks of the main tap's signal power.
	clear(v.load)
	width := v.g.Dim / v.g.Span
	for i := range v.g.M * v.g.Span {
		part := dense.Row(means, i, width)
		v.load[i%v.g.Span] += linalg.Dot(part, part) / float64(v.g.M*width)
	}
	const probes = 7
	var energy, information float64
	for probe := range probes {
		mean := dense.Row(means, probe*v.g.M/probes, v.g.Dim)
		energy, information = energy+linalg.Dot(mean, mean), information+dense.Quadratic(metric, mean)
	}
	// The prior weighs as many samples as the noise-to-signal ratio is above tapPower.
	main, prior := slices.Max(v.load), dense.Clamp(float64(v.g.CodeDim)*energy/information, 0, 1)/tapPower
	for i, power := range v.load {
		v.load[i] = prior * (main - power)
	}
}

// chanceVolume is the log-determinant that n samples of white noise have on
// average, when the estimate has size rows that each stand for span reals.
func chanceVolume(n float64, size int, span float64) float64 {
	product := 1.0
	for i := range size {
		product *= max(n-float64(i)-1/span, 0.5) / n
	}
	return span * math.Log(product)
}

// invert sets precision to the inverse of the scatter. It moves from white to
// circular to full only as far as a likelihood ratio supports; but a window is never
// white. It returns the structure that dominates, and the freedom that it has used.
func (v *inverter) invert(precision []float64, s *scatter) (kind Kind, fitted float64) {
	dim := v.g.Dim
	n := max(s.count-v.fitted, 0.5)
	unbias := min(n/max(s.count, 0.5), 1)
	dense.SetDiagonal(precision, dim, unbias/s.variance())
	if !(s.energy2 > 0) {
		return White, 0
	}
	// Heavy tails make a few samples decide the sum.
	total := s.power() * s.weight
	reliable := min(1, total*total/s.energy2*(1+2/float64(dim))/s.count)

	volume, chance := float64(dim)*math.Log(s.variance()), -1/n
	for richer := Circular; richer <= v.richest; richer++ {
		size, span := dim, 1.0
		if richer == Circular {
			size, span = dim/2, 2
		}
		needed := v.g.Span > 1 && kind == White
		if size < 2 || n < float64(size)+2 && !needed || richer == Circular && !v.g.IQ {
			continue
		}
		if !v.factor(s, richer) {
			break
		}
		newVolume, newChance := dense.LogDeterminant(v.root, dim), chanceVolume(n, size, span)
		share := 1.0
		if !needed {
			share = dense.Evidence(reliable*n*(volume-newVolume), dense.Chance(n*(chance-newChance), structureDeviations))
		}
		if volume, chance = newVolume, newChance; share > 0.5 {
			kind, fitted = richer, float64(size-1)
		}
		if share > 0 {
			linalg.Scale(precision, 1-share)
			dense.AddInverse(precision, share*unbias*max(n-float64(size), 1)/max(n, 1), v.root, dim)
		}
	}
	dense.Square(precision, dim).Mirror()
	return kind, fitted
}

// factor leaves the Cholesky factor of the covariance, of the given structure, in root.
func (v *inverter) factor(s *scatter, structure Kind) bool {
	dim := v.g.Dim
	if s.covariance(v.root); structure == Circular {
		dense.Circularise(v.root, dim)
	}
	for i := range dim {
		v.root[i*dim+i] += v.load[i*v.g.Span/dim] / max(s.count, 1)
	}
	return dense.Factor(v.root, dim)
}

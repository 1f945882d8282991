package blind

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// Likelihoods are sums over the so many codewords that are nearest to a sample's cell.
	neighbours = 4
	// A cell is cellShare of the distance between codewords, while that needs at most maxCells a side.
	cellShare, maxCells = 1.0 / 3, 192

	// A codebook is symmetric if a turn moves its codewords on to others, within this share of that
	// distance (RMS). Less would leave turns that no search can tell apart.
	symmetryTolerance = 0.1
	maxSymmetry       = 64

	// impulseShare of the samples are expected to lie anywhere. More lets a wrong fit off lightly.
	impulseShare = 0.03
)

// A shape is what is known of one codebook before any sample. Its points have unit power.
type shape struct {
	planar   bool // otherwise samples are real
	points   []complex128
	size     float64 // of the codebook, in its own units
	spacing  float64 // the mean squared distance to the nearest codeword
	peak     float64 // the largest energy
	symmetry int     // the turns that leave it as it is
	mean     complex128

	extent, perCell float64 // of the grid, from its centre
	side, count     int     // cells, and codewords in each
	cells           []uint16

	odds oddsTable
	line line
}

func (s *shape) layout(st *store.Store, codebook []float64, codeDim int, planar bool) {
	m := len(codebook) / codeDim
	s.planar, s.count = planar, min(m, neighbours)
	s.measure(codebook, codeDim)
	s.extent = math.Sqrt(s.peak) + 2*math.Sqrt(widestRung*s.spacing)
	s.side = int(min(math.Ceil(2*s.extent/(cellShare*math.Sqrt(s.spacing))), maxCells))
	s.perCell = float64(s.side) / (2 * s.extent)
	s.points, s.cells = store.Make[complex128](st, m), store.Make[uint16](st, s.side*s.side*s.count)
	s.odds.layout(st, s)
	if s.line.layout(st, s); s.points == nil {
		return
	}
	for j := range s.points {
		s.points[j] = dense.Times(dense.Complex(dense.Row(codebook, j, codeDim)), 1/s.size)
		s.mean += dense.Times(s.points[j], 1/float64(m))
	}
	s.fillCells()
	s.findSymmetry()
	s.odds.fill(s)
	s.line.fill(s)
}

func (s *shape) measure(codebook []float64, codeDim int) {
	m := len(codebook) / codeDim
	var power, peak, spacing float64
	for j := range m {
		own, nearest := dense.Complex(dense.Row(codebook, j, codeDim)), math.Inf(1)
		for k := range m {
			if k != j {
				nearest = min(nearest, dense.Power(own-dense.Complex(dense.Row(codebook, k, codeDim))))
			}
		}
		power, peak, spacing = power+dense.Power(own), max(peak, dense.Power(own)), spacing+nearest
	}
	s.size, s.peak, s.spacing = math.Sqrt(power/float64(m)), peak*float64(m)/power, max(spacing/power, dense.Tiny)
}

func (s *shape) fillCells() {
	for cell := range s.side * s.side {
		centre := complex((float64(cell%s.side)+0.5)/s.perCell-s.extent, (float64(cell/s.side)+0.5)/s.perCell-s.extent)
		var distances [neighbours]float64
		list, found := s.cells[cell*s.count:][:s.count], 0
		for j, p := range s.points {
			if distance := dense.Power(p - centre); found < s.count || distance < distances[found-1] {
				found = min(found+1, s.count)
				dense.Insert(distances[:found], list[:found], distance, uint16(j))
			}
		}
	}
}

// near returns the codewords that are nearest to y, or none if y is far from all or no number.
func (s *shape) near(y complex128) []uint16 {
	column, row, side := (real(y)+s.extent)*s.perCell, (imag(y)+s.extent)*s.perCell, float64(s.side)
	if !(column >= 0 && column < side && row >= 0 && row < side) {
		return nil
	}
	return s.cells[(int(row)*s.side+int(column))*s.count:][:s.count]
}

func (s *shape) findSymmetry() {
	for s.symmetry = min(len(s.points), maxSymmetry); s.symmetry > 1; s.symmetry-- {
		if s.keptBy(cmplx.Rect(1, 2*math.Pi/float64(s.symmetry))) && s.keptBy(cmplx.Rect(1, 2*math.Pi*float64(s.symmetry/2)/float64(s.symmetry))) {
			return
		}
	}
}

// keptBy reports whether a turn moves every codeword on to another.
func (s *shape) keptBy(turn complex128) bool {
	missed := 0.0
	for _, p := range s.points {
		nearest := math.Inf(1)
		for _, j := range s.near(p * turn) {
			nearest = min(nearest, dense.Power(p*turn-s.points[j]))
		}
		if missed += nearest / float64(len(s.points)); missed > symmetryTolerance*symmetryTolerance*s.spacing {
			return false
		}
	}
	return true
}

// floor returns the likelihood of an impulse, beside that of a sample right on a codeword, when
// the noise has the given variance. Here and below a variance is that of a complex number, or
// twice that of a real one.
func (s *shape) floor(variance float64) float64 {
	const reach = 2 // of impulses
	if !s.planar {
		return impulseShare * float64(len(s.points)) * math.Sqrt(math.Pi*variance) / (2 * reach)
	}
	return impulseShare * float64(len(s.points)) * variance / (reach * reach)
}

// bell is e⁻ˣ, within 0.005.
func bell(x float64) float64 {
	const least = 0.5 // beyond it the powers of the result would be denormal, and slow
	if x = 1 - x/64; x < least {
		return 0
	}
	x *= x
	x *= x
	x *= x
	x *= x
	x *= x
	return x * x
}

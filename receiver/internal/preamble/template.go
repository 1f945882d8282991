package preamble

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/linalg"
)

// dependent is the share of a column, left by earlier ones, below which it holds only rounding.
const dependent = 1e-5

// A template is an orthonormal basis of what pilots can add to the samples at some positions.
type template struct {
	positions []int
	columns   [][]float64
	// centred says that the columns have no mean, so that DC or a carrier cannot pass for the
	// pilots. Only pilots that are all alike keep theirs.
	centred  bool
	varying  float64 // the share of the pilots' energy that the columns hold
	spectrum *spectrum
}

// newTemplate uses the first n pilots, with echoes up to spread symbols early or late. It returns
// nil if that leaves too few.
func newTemplate(p Pattern, n, spread int) *template {
	var used []int
	for i := spread; i < n-spread; i++ { // nearer a run's ends, the echoes are the payload's
		if p.Positions[i+spread]-p.Positions[i-spread] == int64(2*spread) {
			used = append(used, i)
		}
	}
	size := math.Sqrt(linalg.Dot(p.Points[:n*p.CodeDim], p.Points[:n*p.CodeDim]))
	for _, centred := range []bool{true, false} {
		t, energy := &template{centred: centred}, 0.0
		for _, i := range used {
			t.positions = append(t.positions, int(p.Positions[i]))
		}
		for lag := -spread; lag <= spread; lag++ {
			for k := range p.CodeDim {
				column := make([]float64, len(used))
				for row, i := range used {
					column[row] = p.Points[(i+lag)*p.CodeDim+k]
				}
				energy += linalg.Dot(column, column)
				t.add(column, size)
			}
		}
		if len(t.columns) > 0 {
			if t.freedom() <= float64(len(t.columns)+p.Dim) {
				return nil
			}
			t.varying /= energy
			t.spectrum = newSpectrum(t, p.Dim+p.Dim%2, p.IQ)
			return t
		}
	}
	return nil
}

// add takes in what is new in a column, if that is not negligible beside size.
func (t *template) add(column []float64, size float64) {
	basis := t.columns
	if t.centred {
		basis = append(slices.Clip(basis), slices.Repeat([]float64{1 / math.Sqrt(float64(len(column)))}, len(column)))
	}
	for _, earlier := range basis {
		share := linalg.Dot(column, earlier)
		for i := range column {
			column[i] -= share * earlier[i]
		}
	}
	if rest := math.Sqrt(linalg.Dot(column, column)); rest > dependent*size {
		for i := range column {
			column[i] /= rest
		}
		t.columns, t.varying = append(t.columns, column), t.varying+rest*rest
	}
}

func (t *template) extent() int { return t.positions[len(t.positions)-1] + 1 }

// freedom returns how many independent samples the template meets.
func (t *template) freedom() float64 {
	if t.centred {
		return float64(len(t.positions) - 1)
	}
	return float64(len(t.positions))
}

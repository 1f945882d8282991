package paper

import (
	"math"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

func TestSpacingAndRadius(t *testing.T) {
	for _, c := range []struct {
		points          linalg.Matrix
		spacing, radius float64
	}{
		{linalg.Matrix{Rows: 3, Cols: 1, Data: []float64{1e9, 1e9 + 6, 1e9 + 3}}, 3, math.Sqrt(6)},
		{linalg.Matrix{Rows: 4, Cols: 2, Data: []float64{0, 0, 0, 8, 6, 8, 6, 0}}, 6, 5},
		{linalg.Matrix{Rows: 3, Cols: 1, Data: []float64{0.1, 0.1, 0.1}}, 0, 0},
		{linalg.Matrix{Rows: 2}, 0, 0}, // what standardise leaves of codewords that differ by rounding
	} {
		if s, r := spacing(c.points), radius(c.points); s != c.spacing || r != c.radius {
			t.Errorf("%v: spacing %v and radius %v, want %v and %v", c.points, s, r, c.spacing, c.radius)
		}
	}
}

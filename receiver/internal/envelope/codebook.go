package envelope

import (
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/codebook"
)

// Codebook returns the codebook of a file. The points are what counts. The name stays if it
// still means those points, to the rounding by which platforms differ.
func Codebook(name string, points []float64, dim int) (*codebook.Codebook, error) {
	same := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
	if named, err := codebook.Named(name); err == nil && named.Dim() == dim && slices.EqualFunc(named.AppendPoints(nil), points, same) {
		return named, nil
	}
	return codebook.New(points, dim)
}

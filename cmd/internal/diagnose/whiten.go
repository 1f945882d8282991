package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// clipSpread limits a value to this many median deviations, so that impulses
	// and misread floats cannot drown a correlation.
	clipSpread = 4
	// dependent is the share of a column left by earlier ones below which it adds nothing.
	dependent = 1e-6
)

// whiten returns the coordinates of vectors as uncorrelated columns of zero mean
// and unit variance. Constant and dependent coordinates are left out.
func whiten(vectors []float32, dim int) [][]float64 {
	n := len(vectors) / dim
	var columns [][]float64
	for k := 0; k < dim && n > 0; k++ {
		column := make([]float64, n)
		for i := range column {
			if x := float64(vectors[i*dim+k]); !math.IsNaN(x) && !math.IsInf(x, 0) {
				column[i] = x
			}
		}
		clip(column)
		floats.AddConst(-stat.Mean(column, nil), column)
		size := floats.Norm(column, 2)
		for _, earlier := range columns {
			floats.AddScaled(column, -floats.Dot(column, earlier)/float64(n), earlier)
		}
		if rest := floats.Norm(column, 2); rest > dependent*size {
			floats.Scale(math.Sqrt(float64(n))/rest, column)
			columns = append(columns, column)
		}
	}
	return columns
}

// clip centres a column on its median, and limits it to clipSpread times its typical size.
func clip(column []float64) {
	floats.AddConst(-quantile(slices.Clone(column), 0.5), column)
	sizes := make([]float64, len(column))
	for i, x := range column {
		sizes[i] = math.Abs(x)
	}
	// Not the median size: of two levels, half or more stand at the median itself.
	if limit := clipSpread * quantile(sizes, 0.75); limit > 0 {
		for i, x := range column {
			column[i] = min(max(x, -limit), limit)
		}
	}
}

// quantile sorts values.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

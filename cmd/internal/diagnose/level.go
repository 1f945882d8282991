package diagnose

import (
	"fmt"
	"math"
	"slices"
)

const (
	// levelSymbols is how many vectors wrongLevel needs, and the most it examines.
	levelSymbols = 256
	// levelFactor is how far the samples' size may be from the model's, up or
	// down. A decoder that does not track has failed long before that.
	levelFactor = 8

	median = 0.5
)

// wrongLevel says why samples cannot be what a model was trained on, or returns "".
// Vector i is samples[i*stride:][:dim], and precision is dim×dim. If mixed, it is
// that of a mixture's usual noise, and up to half of the samples may be impulses of any size.
func wrongLevel(samples []float32, stride int, means, precision []float64, mixed bool) string {
	dim := order(precision)
	if len(samples) < (levelSymbols-1)*stride+dim {
		return ""
	}
	centre := make([]float64, dim)
	for i, x := range means {
		centre[i%dim] += x * float64(dim) / float64(len(means))
	}
	var expected, seen []float64
	for mean := range slices.Chunk(means, dim) {
		expected = append(expected, distance(mean, centre, precision))
	}
	for i := range levelSymbols {
		if d := distance(samples[i*stride:][:dim], centre, precision); !math.IsNaN(d) && !math.IsInf(d, 0) {
			seen = append(seen, d)
		}
	}
	if len(seen) < levelSymbols/2 {
		return "most of the first samples are NaN or infinite"
	}
	const upperQuartile = 0.75 // past the quiet half of a bursty capture, short of its impulses
	size, signal := quantile(seen, upperQuartile), quantile(expected, upperQuartile)
	excess := size / signal
	if mixed {
		excess = quantile(seen, median) / math.Hypot(signal, math.Sqrt(float64(dim)))
	}
	if ratio := size / signal; excess > levelFactor || ratio < 1.0/levelFactor {
		return fmt.Sprintf("the first samples are %.3g times the size of those the model was trained on", ratio)
	}
	return ""
}

// distance returns the length of y − centre in the metric of precision.
func distance[T float32 | float64](y []T, centre, precision []float64) float64 {
	var sum float64
	for i := range y {
		for j := range y {
			sum += (float64(y[i]) - centre[i]) * precision[i*len(y)+j] * (float64(y[j]) - centre[j])
		}
	}
	return math.Sqrt(math.Abs(sum))
}

package learn

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// tail is the degrees of freedom of the Student-t weights. Fewer resist more
	// impulses, and waste more of Gaussian noise.
	tail = 4

	// Floors on a covariance, at unit signal power. The first bounds its
	// condition, as float32 samples allow no deeper null; the second serves noiseless links.
	relativeFloor = 1e-10
	absoluteFloor = 1e-10

	structureDeviations = 1.5 // chance level of a richer covariance
	forgotten           = 1e-9
)

// tailWeight is the Student-t weight of a residual whose squared length in the
// robust metric is q.
func (s *sizes) tailWeight(q float64) float64 { return (tail + float64(s.dim)) / (tail + q) }

// meanWeight is a residual's weight in the means. It is 1 short of the outliers,
// which wastes nothing of Gaussian noise and keeps the mean of a skewed one.
func (s *sizes) meanWeight(q float64) float64 {
	if reach := float64(10 + 2*s.dim); q > reach {
		return reach / q
	}
	return 1
}

// scatter is a weighted sum of the residuals' outer products.
type scatter struct {
	sum     []float64 // lower triangle
	weight  float64
	weight2 float64 // Σ weight²
	energy2 float64 // Σ (weight·|residual|²)²
}

func (c *scatter) layout(st *store.Store, part string, dim int) {
	st.Part(part)
	c.sum = st.Floats("sum", dim*dim)
	st.Float("weight", &c.weight)
	st.Float("squared weight", &c.weight2)
	st.Float("squared energy", &c.energy2)
}

// add takes in a residual whose squared length is energy.
func (c *scatter) add(residual []float64, energy, weight float64) {
	addOuter(c.sum, weight, residual)
	c.weight += weight
	c.weight2 += weight * weight
	c.energy2 += weight * weight * energy * energy
}

func (c *scatter) fade(keep float64) {
	if c.weight < forgotten {
		keep = 0
	}
	linalg.Scale(c.sum, keep)
	c.weight *= keep
	c.weight2 *= keep * keep
	c.energy2 *= keep * keep
}

// merge adds share times another scatter, or takes it out if share is negative.
func (c *scatter) merge(share float64, other *scatter) {
	linalg.AddScaled(c.sum, share, other.sum)
	c.weight += share * other.weight
	c.weight2 += share * math.Abs(share) * other.weight2
	c.energy2 += share * math.Abs(share) * other.energy2
}

func (c *scatter) set(other *scatter) {
	copy(c.sum, other.sum)
	c.weight, c.weight2, c.energy2 = other.weight, other.weight2, other.energy2
}

// power returns the mean squared length of the residuals.
func (c *scatter) power(dim int) float64 { return trace(c.sum, dim) / max(c.weight, forgotten) }

// samples returns how many equal samples the weights are worth.
func (c *scatter) samples() float64 {
	if !(c.weight2 > 0) {
		return 0
	}
	return c.weight * c.weight / c.weight2
}

// covariance sets dst to the scatter's mean, with the floors.
func (c *scatter) covariance(dst []float64, dim int) {
	clear(dst)
	linalg.AddScaled(dst, 1/max(c.weight, forgotten), c.sum)
	mirror(dst, dim)
	addDiagonal(dst, dim, relativeFloor*c.power(dim)+absoluteFloor)
}

// logVolume returns the log-determinant of the covariance, and leaves its
// Cholesky factor in root.
func (c *scatter) logVolume(root []float64, dim int) (float64, bool) {
	c.covariance(root, dim)
	if !factor(root, dim) {
		return 0, false
	}
	return logDeterminant(root, dim), true
}

// circularise projects a covariance on those that a common phase leaves alone.
func circularise(c []float64, dim int) {
	for i := 0; i < dim; i += 2 {
		for j := 0; j < dim; j += 2 {
			block := c[i*dim+j:]
			re, im := (block[0]+block[dim+1])/2, (block[dim]-block[1])/2
			block[0], block[1], block[dim], block[dim+1] = re, -im, im, re
		}
	}
}

// chanceVolume is the log-determinant that n samples of white noise have on
// average, when the estimate has size rows that each stand for span reals.
func chanceVolume(n float64, size int, span float64) float64 {
	product := 1.0
	for i := range size {
		product *= (n - float64(i) - 1/span) / n
	}
	return span * math.Log(product)
}

// invert sets precision to the inverse of the scatter, of which the means have
// used up fitted samples. It moves from white to circular to full only as far
// as a likelihood ratio supports, and returns the structure that dominates.
func (w *workspace) invert(precision []float64, c *scatter, fitted float64) PrecisionKind {
	dim, root := w.dim, w.matrix
	all := c.samples()
	n := max(all-fitted, 0.5)
	unbias := min(n/max(all, 0.5), 1)
	variance := c.power(dim)*(1/float64(dim)+relativeFloor) + absoluteFloor
	setIdentity(precision, dim, unbias/variance)
	if !(c.energy2 > 0) {
		return WhitePrecision
	}
	// Heavy tails make a few samples decide the sum.
	total := trace(c.sum, dim)
	reliable := min(1, total*total/c.energy2*(1+2/float64(dim))/all)

	kind := WhitePrecision
	volume, chance := float64(dim)*math.Log(variance), -1/n
	for _, richer := range [...]PrecisionKind{CircularPrecision, FullPrecision} {
		size, span := dim, 1.0
		if richer == CircularPrecision {
			size, span = dim/2, 2
		}
		if size < 2 || n < float64(size)+2 || richer == CircularPrecision && !w.iq {
			continue
		}
		c.covariance(root, dim)
		if richer == CircularPrecision {
			circularise(root, dim)
		}
		if !factor(root, dim) {
			break
		}
		newVolume, newChance := logDeterminant(root, dim), chanceVolume(n, size, span)
		share := evidence(reliable*n*(volume-newVolume), chanceLevel(n*(chance-newChance), structureDeviations))
		volume, chance = newVolume, newChance
		if share > 0.5 {
			kind = richer
		}
		if share > 0 {
			linalg.Scale(precision, 1-share)
			addInverse(precision, share*unbias*(n-float64(size))/n, root, dim)
		}
	}
	mirror(precision, dim)
	return kind
}

// changeSamples is the least weight on which a change is judged.
func (s *sizes) changeSamples() float64 { return float64(20 + 2*s.dim) }

// changeLevel is the χ² above which the link is taken to have changed. A steady
// link passes it about once in 10⁵ looks. Overlapping windows widen its spread.
func (s *sizes) changeLevel(freedom float64) float64 {
	return chanceLevel(1.3*freedom, 6*math.Sqrt(float64(s.span))) + 6
}

// difference returns Box's statistic for two parts of a scatter having
// different covariances.
func (w *workspace) difference(whole, older, recent *scatter) float64 {
	a, okA := whole.logVolume(w.matrix, w.dim)
	b, okB := older.logVolume(w.matrix, w.dim)
	c, okC := recent.logVolume(w.matrix, w.dim)
	if !okA || !okB || !okC {
		return 0
	}
	return whole.weight*a - older.weight*b - recent.weight*c
}

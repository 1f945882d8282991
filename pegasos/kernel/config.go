// Package kernel is the robust online kernel learner of "Convergence of online
// learning algorithm with a parameterized loss". From f = 0, each pair (x, y) gives
//
//	f ← (1 − λη)·f + η·ψ(y − f(x))·K(x, ·),   ψ(r) = r/√(1 + ‖r‖²/σ²)
//
// which descends the loss V(r) = σ²(√(1 + ‖r‖²/σ²) − 1) plus (λ/2)‖f‖². However
// far out y lies, ‖ψ‖ < σ, so an outlier does bounded harm.
//
// The paper keeps every input. Here memory is fixed: a [Table] is exact for inputs
// from a finite set, such as a codebook, and a [Regressor] projects continuous
// inputs on a budget of centres.
//
// Only constructors and MarshalBinary allocate. A call that returns an error
// changes nothing. A learner serves one goroutine at a time, in predicting too.
package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// The errors of this package. Constructors wrap them; other calls return them as
// they are.
var (
	ErrSetting   = errors.New("kernel: invalid setting")
	ErrShape     = errors.New("kernel: vector or matrix has the wrong size")
	ErrSymbol    = errors.New("kernel: symbol is outside the table")
	ErrNotFinite = errors.New("kernel: value is NaN, infinite or above 1e100")
	ErrCorrupt   = errors.New("kernel: saved learner is damaged or of another kind")
	ErrVersion   = errors.New("kernel: saved learner is in a newer format")
)

// Limits of a learner.
const (
	MaxDim     = 64   // reals in an input or an output
	MaxPoints  = 4096 // in a Table
	MaxCentres = 512  // in a Regressor
	MaxDegree  = 16
)

const (
	// maxValue bounds inputs, outputs and kernel values, so that no update overflows.
	maxValue = 1e100
	// practicalTheta keeps steps long, and leaves the smoothing to Average.
	practicalTheta = 0.15
	theoremTheta   = 0.5
	// averageWeight/(t + averageWeight − 1) is the share of iterate t in the average.
	// A larger one forgets the early iterates sooner, and smooths less.
	averageWeight = 4
)

// Config holds the settings of either learner.
type Config struct {
	// Outputs is the number of reals in y; 0 means 1.
	Outputs int

	// Width is w in the Gaussian kernel exp(−‖x − x′‖²/2w²) or, if Degree is
	// positive, in the polynomial kernel (1 + x·x′/w²)^Degree. 0 means 1.
	Width  float64
	Degree int

	// Sigma is σ, the residual at which the loss turns from quadratic to linear.
	// Twice the noise's deviation suits; +Inf gives squared loss; 0 means 1.
	Sigma float64
	// Lambda is λ, which shrinks f and so also forgets. It may be 0.
	Lambda float64

	// Step t has length η = t^(−Theta)/C, with Theta in (0, 1] and κ² = sup K(x, x).
	// C is λ + κ² and a Theta of 0 means 0.15. With TheoremSteps, which needs λ in
	// (0, 1], C is the λ + 4(κ² + 1) of Theorem 2.2 and a Theta of 0 means 0.5.
	Theta        float64
	TheoremSteps bool

	// Average predicts with a running average of the iterates, not the last.
	Average bool
}

// Resolve returns c with its defaults filled in, or an error that names a bad setting.
func (c Config) Resolve() (Config, error) {
	c.Outputs, c.Width, c.Sigma = cmp.Or(c.Outputs, 1), cmp.Or(c.Width, 1), cmp.Or(c.Sigma, 1)
	if c.TheoremSteps {
		c.Theta = cmp.Or(c.Theta, theoremTheta)
	}
	c.Theta = cmp.Or(c.Theta, practicalTheta)
	switch {
	case c.Outputs < 1 || c.Outputs > MaxDim:
		return c, badSetting("%d outputs is outside 1–%d", c.Outputs, MaxDim)
	case !(c.Width >= 1/maxValue && c.Width <= maxValue):
		return c, badSetting("width %g is outside 1e-100 to 1e100", c.Width)
	case c.Degree < 0 || c.Degree > MaxDegree:
		return c, badSetting("degree %d is outside 0–%d", c.Degree, MaxDegree)
	case !(c.Sigma > 0):
		return c, badSetting("σ %g is not positive", c.Sigma)
	case !(c.Lambda >= 0 && c.Lambda <= maxValue):
		return c, badSetting("λ %g is outside 0 to 1e100", c.Lambda)
	case c.TheoremSteps && (c.Lambda == 0 || c.Lambda > 1):
		return c, badSetting("the theorem's steps need λ in (0, 1], not %g", c.Lambda)
	case !(c.Theta > 0 && c.Theta <= 1):
		return c, badSetting("θ %g is outside (0, 1]", c.Theta)
	}
	return c, nil
}

func badSetting(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrSetting, fmt.Sprintf(format, args...))
}

// kernel returns K(a, b).
func (c *Config) kernel(a, b []float64) float64 {
	if c.Degree > 0 {
		base, power := 1+linalg.Dot(a, b)/(c.Width*c.Width), 1.0
		for range c.Degree {
			power *= base
		}
		return power
	}
	var square float64
	for i, v := range b[:len(a)] {
		square += (a[i] - v) * (a[i] - v)
	}
	return math.Exp(-square / (2 * c.Width * c.Width))
}

// rate returns η at step t, from 1.
func (c *Config) rate(t, kappa2 float64) float64 {
	if c.TheoremSteps {
		kappa2 = 4 * (kappa2 + 1)
	}
	return math.Pow(t, -c.Theta) / (c.Lambda + kappa2)
}

// influence sets dst to weight·ψ(y − prediction). dst may be prediction.
func (c *Config) influence(dst, y, prediction []float64, weight float64) {
	for i := range dst {
		dst[i] = y[i] - prediction[i]
	}
	linalg.Scale(dst, weight/math.Hypot(1, math.Sqrt(linalg.Dot(dst, dst))/c.Sigma))
}

// blend folds iterate t into the function that predicts.
func (c *Config) blend(predictor, iterate []float64, t float64) {
	if !c.Average {
		copy(predictor, iterate)
		return
	}
	share := averageWeight / (t + averageWeight - 1)
	for i, v := range iterate {
		predictor[i] += share * (v - predictor[i])
	}
}

func (c *Config) setSigma(sigma float64) error {
	if !(sigma > 0) {
		return ErrSetting
	}
	c.Sigma = sigma
	return nil
}

// checkVector checks a caller's values.
func checkVector(v []float64, length int) error {
	if len(v) != length {
		return ErrShape
	}
	for _, x := range v {
		if !(math.Abs(x) <= maxValue) {
			return ErrNotFinite
		}
	}
	return nil
}

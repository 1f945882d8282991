package pegasos

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// The errors of this package. Constructors wrap ErrSetting; other calls return
// them as they are.
var (
	ErrSetting   = errors.New("pegasos: invalid setting")
	ErrShape     = errors.New("pegasos: vector or matrix has the wrong size")
	ErrSymbol    = errors.New("pegasos: sent symbol is outside the codebook")
	ErrNotFinite = errors.New("pegasos: value is NaN or infinite")
	ErrNoData    = errors.New("pegasos: data set has no usable sample")
	ErrDiverged  = errors.New("pegasos: the steps diverged; raise λ or the number of steps, or scale the codebook down")
)

// Limits of a Config.
const (
	MaxDim   = 64   // reals in a codeword, its features, or a received vector
	MaxBatch = 4096 // samples in a step

	maxCodewords = 1 << 16
	floatBytes   = 8
)

// Model says which part of the decoder is learned.
type Model int

// The paper's channel models.
const (
	// Additive learns S in the decoder (6) for y = x + noise, by the rule (10).
	Additive Model = iota
	// Nonlinear learns H in the decoder (8) for y = f(x) + white noise, by the
	// rule (19).
	Nonlinear
	// General learns H as Nonlinear does, and S as Additive does, with the means
	// Hx for a codebook and their residuals for noise.
	General
)

// Config describes a learner. Settings that the Model has no use for are ignored.
type Config struct {
	Model Model
	// Codebook has a codeword in each row. To learn H on a feature map, such as
	// Monomials, give the features here.
	Codebook linalg.Matrix
	// Dim is the number of reals in a received vector; 0 means the codebook's.
	Dim int
	// KnownH makes the Additive model y = Hx + noise, for an H that SetState gives
	// and no step moves. Without it, Additive needs the codebook's Dim.
	KnownH bool

	// Lambda, LambdaH and LambdaK weigh the regularisers of S, H and K. Each block
	// steps by its own 1/(λt). LambdaK may be 0 for the value of LambdaH.
	Lambda, LambdaH, LambdaK float64
	// SharedStep moves both H and K by 1/(t·min λ). With two different λ, only then
	// do the iterates minimise (19).
	SharedStep bool
	// Frobenius makes a gradient symmetric as (G + Gᵀ)/2, which suits the
	// projections, and not by the paper's dsym (26), which doubles the off-diagonal.
	Frobenius bool
	// Weights are the η of the proper partition: positive, and summing to 1. nil
	// makes them equal. In the order (0,1), (0,2), … each independent difference of
	// codewords is a group of its own, and all other pairs, if any, form the last.
	Weights []float64
	// TrainSNR is Γ in (7), the factor on the codewords to which noise is added in
	// learning S; 0 means 1.
	TrainSNR float64

	// Batch is the number of samples in a step; 0 means 1.
	Batch int
	// CheckEvery is the number of steps between the iterates that Train tries on
	// held-out samples; 0 means 1.
	CheckEvery int
	// Seed fixes the random draws.
	Seed uint64
}

func (c Config) withDefaults() Config {
	c.Dim = cmp.Or(c.Dim, c.Codebook.Cols)
	c.LambdaK = cmp.Or(c.LambdaK, c.LambdaH)
	c.TrainSNR = cmp.Or(c.TrainSNR, 1)
	c.Batch = cmp.Or(c.Batch, 1)
	c.CheckEvery = cmp.Or(c.CheckEvery, 1)
	return c
}

func (c *Config) hasH() bool {
	return c.Model != Additive || c.KnownH
}

func (c *Config) planar() bool {
	return c.Dim == 2 && c.Codebook.Cols == 2
}

func (c Config) check() error {
	if err := checkCodebook(c.Codebook); err != nil {
		return err
	}
	switch {
	case c.Model < Additive || c.Model > General:
		return badSetting("unknown model %d", c.Model)
	case c.Dim < 1 || c.Dim > MaxDim:
		return badSetting("Dim %d is outside 1–%d", c.Dim, MaxDim)
	case !c.hasH() && c.Dim != c.Codebook.Cols:
		return badSetting("the additive model needs Dim %d, the codebook's, not %d", c.Codebook.Cols, c.Dim)
	case c.Model != Nonlinear && !positive(c.Lambda):
		return badSetting("Lambda %g is not positive and finite", c.Lambda)
	case c.Model != Additive && !(positive(c.LambdaH) && positive(c.LambdaK)):
		return badSetting("LambdaH %g and LambdaK %g must be positive and finite", c.LambdaH, c.LambdaK)
	case !positive(c.TrainSNR):
		return badSetting("TrainSNR %g is not positive and finite", c.TrainSNR)
	case c.Batch < 1 || c.Batch > MaxBatch:
		return badSetting("Batch %d is outside 1–%d", c.Batch, MaxBatch)
	case c.CheckEvery < 1:
		return badSetting("CheckEvery %d is negative", c.CheckEvery)
	}
	return nil
}

func checkCodebook(x linalg.Matrix) error {
	switch {
	case !x.HasShape(x.Rows, x.Cols):
		return badSetting("a %d×%d codebook cannot hold %d values", x.Rows, x.Cols, len(x.Data))
	case x.Rows < 2 || x.Rows > maxCodewords:
		return badSetting("%d codewords is outside 2–%d", x.Rows, maxCodewords)
	case x.Cols < 1 || x.Cols > MaxDim:
		return badSetting("%d reals in a codeword is outside 1–%d", x.Cols, MaxDim)
	case !positive(linalg.Dot(x.Data, x.Data)):
		return badSetting("the codebook's energy is zero, infinite or NaN")
	}
	return nil
}

func positive(v float64) bool {
	return v > 0 && v <= math.MaxFloat64
}

func badSetting(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrSetting, fmt.Sprintf(format, args...))
}

// Footprint returns an upper bound on the bytes that a learner for the valid
// Config c holds, apart from the allocator's rounding. It does not read the
// codebook's values.
func Footprint(c Config) int {
	const structBytes = 2048
	c = c.withDefaults()
	m, dx, dy := c.Codebook.Rows, c.Codebook.Cols, c.Dim
	floats := m*(dx+2*dy+1) + c.Batch*(dy+3) + 2*dy // codebook, decoder, batch
	floats += 3*dx*dx + 4*(dx+dy) + m               // partition
	if dx > 2 {
		floats += m * (max(dx, dy) + 1) // its diameter
	} else {
		floats += 4 * m // its corners
	}
	bytes := structBytes
	if c.Model != Nonlinear {
		floats += (iterateCopies+1)*dy*dy + 4*dy + dx
		bytes += linalg.PSDFootprint(dy) + regulariserFootprint(dy, dx)
	}
	if c.hasH() {
		floats += iterateCopies * dy * dx
		bytes += regulariserFootprint(dy, dx)
	}
	if c.hasH() && c.Model != Nonlinear {
		floats += 2 * dy * dx
	}
	if c.Model != Additive {
		floats += iterateCopies*dx*dx + 7*m/2 + 2*dx
		bytes += linalg.GramFootprint(dy, dx) + regulariserFootprint(dx, dx)
	}
	return bytes + floatBytes*floats
}

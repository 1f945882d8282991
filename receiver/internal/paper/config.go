package paper

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
	"github.com/marginrx/marginrx/pegasos/kernel"
)

// Kind names a learner.
type Kind int

// The learners of the two papers.
const (
	Additive Kind = iota + 1
	Nonlinear
	General
	Kernel
)

const (
	defaultSteps = 2000
	maxSteps     = 100_000_000
	maxPasses    = 10_000
	// The batch sizes trade time against the noise in a step. A sample costs S one
	// pair of codewords, and H the whole codebook.
	defaultBatchS = 64
	defaultBatchH = 16
	// defaultWidth is the Gaussian kernel's, as a share of the codebook's RMS radius.
	// Narrower follows sharper distortion, and needs more pilots.
	defaultWidth = 0.7
	// defaultTheoremLambda is λ when the theorem's steps need one and none is given.
	defaultTheoremLambda = 0.01
)

// Config describes a learner. The zero value of each setting is a good default.
type Config struct {
	Kind     Kind
	Codebook []float64
	CodeDim  int
	Dim      int // reals in a received vector with its window
	Seed     uint64
	Margin   MarginConfig
	Kernel   KernelConfig
}

// MarginConfig holds the settings of Additive, Nonlinear and General.
type MarginConfig struct {
	// Lambda is λ (λ_H for H). If it is given, the learner is Algorithm 1 from zero,
	// in the caller's units. If not, it starts from the least-squares fit, in units
	// taken from the samples. LambdaK and SharedStep need Lambda.
	Lambda, LambdaK       float64
	SharedStep, Frobenius bool
	Steps, Batch          int
	TrainSNR              float64 // Γ
	AutoTrainSNR          bool    // choose Γ by cross-validation
	LastIterate           bool    // instead of the choice on held-out samples
	Degree                int     // of the monomials of the codeword; 0 or 1 is no feature map
}

// KernelConfig holds the settings of Kernel.
type KernelConfig struct {
	Width  float64 // in the codebook's units
	Degree int     // if positive, the kernel is polynomial
	// Sigma is in the samples' units; 0 follows twice the noise's deviation.
	Sigma, Lambda, Theta float64
	TheoremSteps         bool // and the last iterate, not the average
	Passes               int  // over the pilots in Train; 0 goes by their number
}

// Resolve checks c and fills in the defaults that do not depend on data. A setting
// that the Kind would ignore is an error. Resolving again changes nothing.
func (c Config) Resolve() (Config, error) {
	c.Dim = cmp.Or(c.Dim, c.CodeDim)
	var err error
	switch {
	case c.Kind < Additive || c.Kind > Kernel:
		err = fmt.Errorf("unknown learner %d", c.Kind)
	case c.CodeDim < 1 || len(c.Codebook) < 2*c.CodeDim || len(c.Codebook)%c.CodeDim != 0:
		err = fmt.Errorf("%d values are not two or more codewords of %d reals", len(c.Codebook), c.CodeDim)
	case c.Dim < 1 || c.Dim > pegasos.MaxDim:
		err = fmt.Errorf("%d reals in a received vector is outside 1–%d", c.Dim, pegasos.MaxDim)
	case c.Kind == Kernel && c.Margin != MarginConfig{}:
		err = errors.New("the kernel learner takes none of the max-margin learners' settings")
	case c.Kind == Kernel:
		err = c.resolveKernel()
	case c.Kernel != KernelConfig{}:
		err = errors.New("only the kernel learner takes kernel settings")
	default:
		err = c.resolveMargin()
	}
	return c, err
}

func (c *Config) resolveMargin() error {
	if err := cmp.Or(c.checkMarginRanges(), c.checkMarginUses()); err != nil {
		return err
	}
	m := &c.Margin
	m.Steps = cmp.Or(m.Steps, defaultSteps)
	if c.Kind != Additive {
		m.LambdaK, m.Batch = cmp.Or(m.LambdaK, m.Lambda), cmp.Or(m.Batch, defaultBatchH)
	}
	m.Batch = cmp.Or(m.Batch, defaultBatchS)
	if c.Kind != Nonlinear && !m.AutoTrainSNR {
		m.TrainSNR = cmp.Or(m.TrainSNR, 1)
	}
	return nil
}

func (c *Config) checkMarginRanges() error {
	m := c.Margin
	switch {
	case !linalg.Finite([]float64{m.Lambda, m.LambdaK}) || min(m.Lambda, m.LambdaK) < 0:
		return fmt.Errorf("λ %g and λ_K %g must be finite and not negative", m.Lambda, m.LambdaK)
	case !(m.TrainSNR >= 0 && m.TrainSNR <= math.MaxFloat64):
		return fmt.Errorf("the training SNR %g must be positive and finite", m.TrainSNR)
	case m.Steps < 0 || m.Steps > maxSteps:
		return fmt.Errorf("%d steps is outside 1–%d", m.Steps, maxSteps)
	case m.Batch < 0 || m.Batch > pegasos.MaxBatch:
		return fmt.Errorf("a batch of %d is outside 1–%d", m.Batch, pegasos.MaxBatch)
	case m.Degree < 0:
		return fmt.Errorf("degree %d is negative", m.Degree)
	case c.featureCount() > pegasos.MaxDim:
		return fmt.Errorf("degree %d on %d reals gives more than the limit of %d features", m.Degree, c.CodeDim, pegasos.MaxDim)
	}
	return nil
}

func (c *Config) checkMarginUses() error {
	m := c.Margin
	switch {
	case c.Kind == Additive && c.Dim != c.CodeDim:
		return fmt.Errorf("the additive learner needs vectors of the codebook's %d reals, not %d; the general learner takes any", c.CodeDim, c.Dim)
	case c.Kind == Additive && (m.LambdaK != 0 || m.SharedStep || m.Degree > 1):
		return errors.New("the additive learner has no H, so no λ_K, shared step or feature map")
	case c.Kind == Nonlinear && (m.TrainSNR != 0 || m.AutoTrainSNR):
		return errors.New("the nonlinear learner has no training SNR")
	case m.AutoTrainSNR && m.TrainSNR != 0:
		return errors.New("the training SNR is both given and automatic")
	case m.Lambda == 0 && (m.LambdaK != 0 || m.SharedStep):
		return errors.New("λ_K and the shared step need λ to be given")
	}
	return nil
}

// featureCount is the number of monomials, or any number above the limit.
func (c *Config) featureCount() int {
	withConstant := 1 + c.CodeDim // the binomial of CodeDim + degree over degree
	for degree := 2; degree <= c.Margin.Degree && withConstant <= pegasos.MaxDim+1; degree++ {
		withConstant = withConstant * (c.CodeDim + degree) / degree
	}
	return withConstant - 1
}

func (c *Config) resolveKernel() error {
	k := &c.Kernel
	if k.Passes < 0 || k.Passes > maxPasses {
		return fmt.Errorf("%d passes is outside 1–%d", k.Passes, maxPasses)
	}
	if k.TheoremSteps {
		k.Lambda = cmp.Or(k.Lambda, defaultTheoremLambda)
	}
	if k.Degree > 0 {
		k.Width = cmp.Or(k.Width, math.Sqrt(linalg.Dot(c.Codebook, c.Codebook)/float64(c.codewords().Rows)))
	}
	k.Width = cmp.Or(k.Width, defaultWidth*radius(c.codewords()))
	resolved, err := c.tableConfig().Resolve()
	if err != nil { // the caller says that it is a setting
		return errors.New(strings.TrimPrefix(err.Error(), kernel.ErrSetting.Error()+": "))
	}
	k.Theta = resolved.Theta
	return nil
}

func (c *Config) tableConfig() kernel.Config {
	k := c.Kernel
	return kernel.Config{
		Outputs: c.Dim, Width: k.Width, Degree: k.Degree, Sigma: k.Sigma,
		Lambda: k.Lambda, Theta: k.Theta, TheoremSteps: k.TheoremSteps, Average: !k.TheoremSteps,
	}
}

func (c *Config) codewords() linalg.Matrix {
	return linalg.Matrix{Rows: len(c.Codebook) / c.CodeDim, Cols: c.CodeDim, Data: c.Codebook}
}

package receiver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/paper"
)

// A Learner is a way to learn the means and the precision.
type Learner int

// The learners.
const (
	Auto      Learner = iota // chooses among several, needs no tuning, and has a PLL and an AGC
	Additive                 // the paper's: learns the precision
	Nonlinear                // the paper's: learns a linear map of the codewords
	General                  // the paper's: the map, and then the precision
	Kernel                   // the robust kernel learner, for the means
)

var learnerNames = [...]string{"auto", "additive", "nonlinear", "general", "kernel"}

// String returns the name that ParseLearner takes.
func (l Learner) String() string {
	if l < 0 || int(l) >= len(learnerNames) {
		return "unknown"
	}
	return learnerNames[l]
}

// ParseLearner returns the learner with the given name.
func ParseLearner(name string) (Learner, error) {
	if i := slices.Index(learnerNames[:], strings.ToLower(name)); i >= 0 {
		return Learner(i), nil
	}
	return 0, fmt.Errorf("%w: unknown learner %q (there are %s)", ErrSetting, name, strings.Join(learnerNames[:], ", "))
}

// MarginConfig holds the settings of the paper's max-margin learners. Zero
// values are chosen from the data.
type MarginConfig struct {
	Lambda       float64 // λ; for the linear map, λ_H
	LambdaK      float64 // λ_K
	SharedStep   bool    // one step size for H and K, as Theorem 9 needs
	Frobenius    bool    // the Frobenius gradient in place of dsym
	Steps, Batch int     // of Train, and samples in each
	TrainSNR     float64 // Γ, by which the codewords are scaled in training
	AutoTrainSNR bool    // choose Γ by cross-validation
	LastIterate  bool    // take the last iterate, not the best on held-out samples
	Degree       int     // map codewords to their monomials up to this degree
}

// KernelConfig holds the settings of the kernel learner. Zero values are chosen
// from the data.
type KernelConfig struct {
	Width        float64 // of the Gaussian kernel, in the codebook's units
	Degree       int     // of a polynomial kernel in its place
	Sigma        float64 // σ, the residual at which the loss turns linear
	Lambda       float64 // λ
	Theta        float64 // θ, by whose power the steps shrink
	TheoremSteps bool    // the cautious steps of the convergence theorem
	Passes       int     // of Train over the pilots
}

func (c *Config) resolveAuto(engine *learn.Config) error {
	if c.Margin != (MarginConfig{}) || c.Kernel != (KernelConfig{}) {
		return fmt.Errorf("%w: the auto learner takes no margin or kernel settings", ErrSetting)
	}
	if c.Memory = engine.Memory; c.Memory < minMemory || c.Memory > maxMemory {
		return fmt.Errorf("%w: a memory of %d symbols is outside %d to %d", ErrSetting, c.Memory, minMemory, maxMemory)
	}
	engine.Room = density.Room(engine.Geometry, cmp.Or(c.Components, MaxComponents))
	return nil
}

func (c *Config) resolveNamed(engine *learn.Config) error {
	if c.Learner < Auto || c.Learner > Kernel {
		return fmt.Errorf("%w: there is no learner %d", ErrSetting, int(c.Learner))
	}
	if c.Memory != 0 || c.NoPhaseLoop {
		return fmt.Errorf("%w: the %s learner has no memory setting and no phase loop", ErrSetting, c.Learner)
	}
	named, err := paper.Config{
		Kind: paper.Kind(c.Learner), Codebook: engine.Codebook, CodeDim: engine.CodeDim, Dim: engine.Dim, Seed: c.Seed,
		Margin: paper.MarginConfig(c.Margin), Kernel: paper.KernelConfig(c.Kernel),
	}.Resolve()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrSetting, err)
	}
	c.Margin, c.Kernel = MarginConfig(named.Margin), KernelConfig(named.Kernel)
	engine.Named, engine.PhaseLoop = &named, false
	// Auto stays within the limit at any size; these settings may not.
	if size := footprint(*engine); size > MaxFootprint {
		return fmt.Errorf("%w of %d MiB for a receiver: this one needs %d bytes", ErrLimit, MaxFootprint>>20, size)
	}
	return nil
}

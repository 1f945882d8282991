package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// linkFlags describe a new receiver: its codebook, its window and its learner.
type linkFlags struct {
	flags     *pflag.FlagSet
	book      string
	learner   string
	equalizer string
	config    receiver.Config
	lambda    float64
	degree    int
	settings  []setting
}

// A setting is a flag that only some learners use.
type setting struct {
	name     string
	learners []string
}

func addLinkFlags(flags *pflag.FlagSet) *linkFlags {
	f := &linkFlags{flags: flags}
	c := &f.config
	flags.StringVar(&f.book, "codebook", "", "the constellation: a `NAME` such as qpsk or qam16, or a file with one codeword a row")
	flags.Var(checkedFlag{set: f.setWindow}, "window", "against ISI, also use the samples of `BEFORE,AFTER` neighbouring symbols; with --equalizer, the filter's longest span")
	flags.BoolVar(&c.Real, "real", false, "the vectors are not I,Q pairs, so they have no phase to follow")
	choiceFlag(flags, &f.learner, "learner", "the learner's `NAME`", "auto", "additive", "nonlinear", "general", "kernel")
	flags.Uint64Var(&c.Seed, "seed", 0, "seed `N` of the learner's random draws (default 0)")

	const margin, twoBlocks, kernel = "additive nonlinear general", "nonlinear general", "kernel"
	boundedFlag(flags, &c.Components, f.only("components", "auto"), 1, receiver.MaxComponents,
		"model the noise as a mixture of at most `N` Gaussians; 1 means no mixture (default: as many as help)")
	choiceFlag(flags, &f.equalizer, f.only("equalizer", "auto"), "cancel ISI with this `KIND` of equaliser", "none", "auto", "linear", "dfe", "mlse")
	boundedFlag(flags, &c.States, f.only("states", "auto"), 1, receiver.MaxStates, "give the equaliser's trellis at most `N` states; it uses as many as help")
	positiveFlag(flags, &f.lambda, f.only("lambda", margin+" kernel"), "the regulariser's weight λ (λ_H where there are two) is `X`")
	positiveFlag(flags, &c.Margin.LambdaK, f.only("lambda-k", twoBlocks), "the weight λ_K is `X`")
	flags.BoolVar(&c.Margin.SharedStep, f.only("shared-step", twoBlocks), false, "step H and K alike, by 1/(t·min λ)")
	flags.BoolVar(&c.Margin.Frobenius, f.only("frobenius", margin), false, "use the Frobenius gradient in place of dsym")
	countFlag(flags, &c.Margin.Steps, f.only("steps", margin), 1, "take `N` steps")
	countFlag(flags, &c.Margin.Batch, f.only("batch", margin), 1, "`N` samples a step")
	flags.Var(checkedFlag{set: f.setTrainSNR}, f.only("train-snr", "additive general"), "the training SNR factor Γ is `X`; auto cross-validates it")
	flags.BoolVar(&c.Margin.LastIterate, f.only("last-iterate", margin), false, "keep the last iterate, not the best on held-out pilots")
	countFlag(flags, &f.degree, f.only("degree", twoBlocks+" kernel"), 1, "degree `N` of the feature map, or of a polynomial kernel")
	positiveFlag(flags, &c.Kernel.Width, f.only("width", kernel), "the Gaussian kernel's `WIDTH`")
	positiveFlag(flags, &c.Kernel.Sigma, f.only("sigma", kernel), "the loss's scale σ is `X`")
	positiveFlag(flags, &c.Kernel.Theta, f.only("theta", kernel), "the steps' decay θ is `X`")
	flags.BoolVar(&c.Kernel.TheoremSteps, f.only("theorem-steps", kernel), false, "take the theorem's step sizes")
	countFlag(flags, &c.Kernel.Passes, f.only("passes", kernel), 1, "make `N` passes over the pilots")
	for _, s := range f.settings {
		flags.Lookup(s.name).Usage += " [" + strings.Join(s.learners, ", ") + "]"
	}
	return f
}

// only notes which learners use a flag, and returns its name.
func (f *linkFlags) only(name, learners string) string {
	f.settings = append(f.settings, setting{name, strings.Fields(learners)})
	return name
}

func (f *linkFlags) setWindow(s string) error {
	first, second, _ := strings.Cut(s, ",")
	before, errBefore := strconv.ParseUint(strings.TrimSpace(first), 10, 24)
	after, errAfter := strconv.ParseUint(strings.TrimSpace(second), 10, 24)
	if errBefore != nil || errAfter != nil {
		return errors.New("want two counts, BEFORE,AFTER, such as 5,2")
	}
	f.config.Before, f.config.After = int(before), int(after)
	return nil
}

func (f *linkFlags) setTrainSNR(s string) (err error) {
	margin := &f.config.Margin
	if margin.TrainSNR, margin.AutoTrainSNR = 0, s == "auto"; !margin.AutoTrainSNR {
		margin.TrainSNR, err = parsePositive(s)
	}
	return err
}

// check reports a missing codebook, and any flag that the learner would ignore.
func (f *linkFlags) check() error {
	for _, s := range f.settings {
		if !slices.Contains(s.learners, f.learner) {
			reason := fmt.Sprintf("with --learner %s; it is for %s", f.learner, strings.Join(s.learners, ", "))
			if err := forbid(f.flags, reason, s.name); err != nil {
				return err
			}
		}
	}
	return cmp.Or(f.checkEqualizer(), require(f.flags, "codebook"))
}

func (f *linkFlags) codebook(e *env) (*codebook.Codebook, error) {
	return input.Codebook(e.files, f.book)
}

// newReceiver builds the receiver for vectors of dim reals.
func (f *linkFlags) newReceiver(book *codebook.Codebook, dim int) (*receiver.Receiver, error) {
	c := f.config
	c.Codebook, c.Dim = book, dim
	var err error
	if c.Learner, err = receiver.ParseLearner(f.learner); err != nil {
		return nil, err
	}
	if c.Equalizer, err = receiver.ParseEqualizer(f.equalizer); err != nil {
		return nil, err
	}
	if c.Learner == receiver.Kernel {
		c.Kernel.Lambda, c.Kernel.Degree = f.lambda, f.degree
	} else {
		c.Margin.Lambda, c.Margin.Degree = f.lambda, f.degree
	}
	r, err := f.newWindowed(c)
	if errors.Is(err, receiver.ErrSetting) {
		return nil, usageError{err}
	}
	if err == nil && c.Components > 1 && !hasRoomForMixture(c) {
		return nil, usagef("--components %d has no effect with a --window or such long vectors, which take one component", c.Components)
	}
	return r, err
}

// hasRoomForMixture asks the library, which sets memory aside only where it can learn one.
func hasRoomForMixture(c receiver.Config) bool {
	with, err := receiver.Footprint(c)
	c.Components = 1
	without, errWithout := receiver.Footprint(c)
	return err == nil && errWithout == nil && with > without
}

// learnerFlags returns the names of the flags that choose and set the learner.
func (f *linkFlags) learnerFlags() []string {
	names := []string{"learner", "seed", "real"}
	for _, s := range f.settings {
		names = append(names, s.name)
	}
	return names
}

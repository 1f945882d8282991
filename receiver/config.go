package receiver

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/envelope"
	"github.com/marginrx/marginrx/receiver/internal/equalize"
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// Limits, beside those of package codebook.
const (
	MaxComponents = density.MaxCount // of a noise mixture
	MaxVectorDim  = 64               // reals in a received vector with its window
	MaxModelSize  = envelope.MaxSize // bytes in a saved model
	MaxFootprint  = 32 << 20         // bytes in a receiver
)

const (
	defaultMemory        = 2048
	minMemory, maxMemory = 32, 1 << 30
)

// Config describes a receiver. Only the codebook is needed: the zero value of
// every other field is a good default.
type Config struct {
	Codebook *codebook.Codebook
	// Dim is the number of reals in a received vector, without its window.
	// 0 means the codebook's.
	Dim int
	// Before and After are the window: how many neighbouring vectors on each
	// side a symbol is decoded from. With an Equalizer they bound its filter, and
	// 0, 0 means 32, 32, or as much as MaxTaps allows.
	Before, After int
	// Real says that the vectors are not I,Q pairs, so that they have no phase.
	// An odd Dim implies it.
	Real bool

	Learner Learner
	Margin  MarginConfig // for Additive, Nonlinear and General
	Kernel  KernelConfig // for Kernel

	// Memory is how many symbols Auto remembers, counting those that it learns
	// from: at least 32, and 2048 if 0. It forgets sooner when the link changes.
	Memory int
	// NoPhaseLoop switches off Auto's PLL and AGC, so that it follows phase and amplitude only in jumps.
	NoPhaseLoop bool

	Seed uint64 // of the learner's random draws
	Soft SoftFormat

	// Components is the most that Auto's noise [Mixture] may have. 1 is the nearest-neighbour
	// rule, with no memory for a mixture, and 0 lets Auto choose. Vectors of over 2 reals get
	// at most 4. Those of over 16 reals, windows and the other learners get 1.
	Components int

	// Equalizer learns the channel's memory, for Auto and codewords of 1 or 2 reals. Calls then
	// continue one stream, each with the overlap of the window; see [Receiver.Gap].
	Equalizer Equalizer
	// States is the most that its trellis may have, and MaxStates if 0.
	States int
	// Delay is how many of the vectors in After an equaliser's decisions wait for, beyond its
	// filter. Leave it 0: New sets it to 64, and adds that to After.
	Delay int

	// Others are further codebooks on the same link, in the same units as Codebook; see
	// [Receiver.UseCodebook]. They need Auto, and no equaliser.
	Others Codebooks

	// Blind lets Track find level, frequency and phase with no pilots, and find them again after
	// silence. The phase is then known only up to the codebook's symmetry, unless pilots come too.
	// It needs Auto, one sample a symbol and no window.
	Blind bool
}

// SoftFormat says how soft bits are written.
type SoftFormat struct {
	Invert    bool    // positive means 0, not 1
	Int8Scale float32 // int8 counts for each unit of log-likelihood ratio; 0 means 8
}

func (f SoftFormat) resolve() (_ SoftFormat, ok bool) {
	f.Int8Scale, ok = link.Int8Scale(f.Int8Scale)
	return f, ok
}

// resolve checks c and fills in its defaults. It also returns the engine's
// settings.
func (c Config) resolve() (_ Config, engine learn.Config, err error) {
	if c.Codebook == nil || c.Codebook.Len() == 0 {
		return c, engine, fmt.Errorf("%w: there is no codebook", ErrSetting)
	}
	c.Dim = cmp.Or(c.Dim, c.Codebook.Dim())
	c.Real = c.Real || c.Dim%2 != 0
	if err := c.checkBlind(); err != nil {
		return c, engine, err
	}
	if err := c.resolveEqualizer(); err != nil {
		return c, engine, err
	}
	switch {
	case c.Components < 0:
		return c, engine, fmt.Errorf("%w: %d noise components", ErrSetting, c.Components)
	case c.Components > MaxComponents:
		return c, engine, fmt.Errorf("%w of %d noise components: %d were asked for", ErrLimit, MaxComponents, c.Components)
	}
	var ok bool
	if c.Soft, ok = c.Soft.resolve(); !ok {
		return c, engine, fmt.Errorf("%w: the int8 scale %v is not a positive number", ErrSetting, c.Soft.Int8Scale)
	}
	points, starts, err := c.points()
	if err != nil {
		return c, engine, err
	}
	g := c.demapped()
	engine = learn.Config{
		Geometry: link.NewGeometry(points, c.Codebook.Dim(), g.width(), g.before+g.after+1, !c.Real, starts...),
		Memory:   cmp.Or(c.Memory, defaultMemory), PhaseLoop: !c.NoPhaseLoop, Seed: c.Seed, Blind: c.Blind,
	}
	if c.Learner == Auto {
		err = c.resolveAuto(&engine)
	} else {
		err = c.resolveNamed(&engine)
	}
	return c, engine, err
}

func footprint(engine learn.Config) int {
	model := (engine.M + engine.Dim) * engine.Dim // what a save writes
	return int(unsafe.Sizeof(Receiver{})) + min(engine.Room, 1)*int(unsafe.Sizeof(mixtureWire{})) + 8*(len(engine.Codebook)+model) + learn.Footprint(engine)
}

// Footprint returns the bytes that a receiver with this configuration holds,
// without building it.
func Footprint(c Config) (int, error) {
	c, engine, err := c.resolve()
	if err != nil {
		return 0, err
	}
	if c.Equalizer != NoEqualizer {
		return footprint(engine) + int(unsafe.Sizeof(equalizerWire{})) + equalize.Footprint(c.equalizer(engine.Geometry)), nil
	}
	return footprint(engine), nil
}

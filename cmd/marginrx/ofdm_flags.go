package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/bins"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// ofdmFlagNames are the flags of receive that only an OFDM receiver takes.
var ofdmFlagNames = []string{"carriers", "fft", "fft-shifted", "no-amplifier"}

// ofdmFlags describe an OFDM receiver's rows.
type ofdmFlags struct {
	flags  *pflag.FlagSet
	config ofdm.Config
}

func addOFDMFlags(flags *pflag.FlagSet) *ofdmFlags {
	f := &ofdmFlags{flags: flags}
	carriersFlag(flags, &f.config.Bins, "the input is OFDM after the FFT, with subcarriers at these `BINS`, such as -26:-1,1:26")
	countFlag(flags, &f.config.FFT, "fft", 1, "each OFDM symbol has all `N` bins of the FFT, from bin 0; those not in --carriers are dropped")
	flags.BoolVar(&f.config.Shifted, "fft-shifted", false, "bin 0 is in the middle of the transform, as fftshift leaves it")
	flags.BoolVar(&f.config.NoAmplifier, "no-amplifier", false, "do not cancel the distortion of an OFDM transmitter's amplifier")
	return f
}

func carriersFlag(flags *pflag.FlagSet, p *[]int, usage string) {
	flags.Var(checkedFlag{set: func(s string) (err error) {
		*p, err = bins.Parse(s)
		return err
	}}, "carriers", usage)
}

// agree checks the flags against a saved receiver, which has its own of all of them.
func (f *ofdmFlags) agree(model string, saved ofdm.Config) error {
	given := f.config
	if f.flags.Changed("carriers") && !slices.Equal(bins.Frequencies(given.Bins, saved.FFT), bins.Frequencies(saved.Bins, saved.FFT)) ||
		f.flags.Changed("fft") && given.FFT != saved.FFT ||
		f.flags.Changed("fft-shifted") && given.Shifted != saved.Shifted ||
		f.flags.Changed("no-amplifier") && given.NoAmplifier != saved.NoAmplifier {
		return fmt.Errorf("%s is a model for %s, and keeps those settings", model, spellOFDM(saved))
	}
	return nil
}

// spellOFDM returns the flags that give a receiver's rows.
func spellOFDM(c ofdm.Config) string {
	flags := "--carriers=" + bins.Format(c.Bins)
	if c.FFT > 0 {
		flags += fmt.Sprintf(" --fft %d", c.FFT)
	}
	if c.Shifted {
		flags += " --fft-shifted"
	}
	if c.NoAmplifier {
		flags += " --no-amplifier"
	}
	return flags
}

// checkOFDM reports the flags that an OFDM receiver would ignore. The reason says what chose one.
func (f *receiveFlags) checkOFDM(reason string) error {
	switch {
	case f.framing.search:
		return usagef("--frame-offset auto has no effect %s: the host that times the FFT finds the frames", reason)
	case f.track != trackDecisions:
		return usagef("--track %s has no effect %s: it learns from pilots and decisions, or with --freeze from neither", f.track, reason)
	case f.flags.Changed("dim") && f.rx.options.Dim != 2:
		return usagef("--dim %d has no effect %s: a cell is one I,Q pair", f.rx.options.Dim, reason)
	case f.ofdm.config.Shifted && !f.flags.Changed("fft") && !f.flags.Changed("model"):
		return usagef("--fft-shifted has no effect without --fft")
	}
	return cmp.Or(forbid(f.flags, reason, "blind", "memory", "no-phase-loop", "window"), forbid(f.flags, reason, f.link.learnerFlags()...))
}

// ofdmReceiver returns the saved receiver, if there is one and the flags agree with it, or a new one.
func (f *receiveFlags) ofdmReceiver(e *env, saved *ofdm.Receiver) (r *ofdm.Receiver, err error) {
	if saved != nil {
		c := saved.Config()
		if err := cmp.Or(f.checkOFDM("with "+f.model+", which is an OFDM receiver"), f.ofdm.agree(f.model, c)); err != nil {
			return nil, err
		}
		return saved, f.link.useCodebook(e, f.model, saved, listCodebooks(c.Codebook, c.Others))
	}
	c := f.ofdm.config
	if c.Codebook, err = f.link.codebook(e); err != nil {
		return nil, err
	}
	if c.Others, err = f.framing.sections.others(c.Codebook); err != nil {
		return nil, err
	}
	if r, err = ofdm.New(c); err != nil {
		return nil, usagef("--carriers: %w", err)
	}
	return r, nil
}

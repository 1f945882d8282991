package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// The values of --track.
const (
	trackDecisions = "decisions"
	trackPilots    = "pilots"
	trackOff       = "off"
)

func receiveCommand() command {
	return command{
		name:    "receive",
		summary: "decode a stream while learning from it",
		usage: "--codebook NAME|FILE --rx FILE --tx FILE [--pilots N] [--frame N] [--save MODEL] [-o FILE]\n" +
			"--codebook NAME|FILE --rx FILE --blind [--save MODEL] [-o FILE]\n" +
			"--codebook NAME|FILE --carriers=BINS [--fft N] --rx FILE --tx FILE [--frame N --pilot-map POSITIONS] [-o FILE]\n" +
			"--model MODEL --rx FILE [--tx FILE ...] [--save MODEL] [-o FILE]",
		about: `The pilots of --tx open the stream or, with --frame, every frame. With --track decisions the
receiver also learns from the symbols between them; with off, from the first frame's pilots
alone. --frame-offset auto finds the frames, and --blind needs no pilots. Decisions are written
as they are made. --save writes at the end of the input, on a closed output pipe, and on SIGINT
or SIGTERM.

With --carriers the input is OFDM after the FFT. A row is one OFDM symbol, and a cell is one
subcarrier of a row. --frame, --pilot-map, --section and --tx then count cells, row after row.`,
		example: exampleCapture +
			"marginrx receive --codebook qam16 --rx link.sigmf-meta --tx link.tx.u8 --pilots 500 --health text --save link.mrx -o symbols.u8",
		define: func(flags *pflag.FlagSet) func(*env) error { return addReceiveFlags(flags).run },
	}
}

type receiveFlags struct {
	flags   *pflag.FlagSet
	rx      *sampleFlags
	tx      *pilotFlags
	framing *frameFlags
	out     *outputFlags
	health  *healthFlags
	link    *linkFlags
	ofdm    *ofdmFlags

	model, save, track                      string
	memory                                  int
	noPhaseLoop, freeze, payloadOnly, blind bool
}

func addReceiveFlags(flags *pflag.FlagSet) *receiveFlags {
	f := &receiveFlags{flags: flags, rx: addSampleFlags(flags), tx: addPilotFlags(flags), framing: addFrameFlags(flags), ofdm: addOFDMFlags(flags)}
	flags.BoolVar(&f.blind, "blind", false, "there are no pilots: acquire gain, CFO and phase from the samples; the phase is ambiguous by the constellation's symmetry [auto]")
	choiceFlag(flags, &f.track, "track", "`WHAT` to keep learning from", trackDecisions, trackPilots, trackOff)
	countFlag(flags, &f.memory, "memory", 1, "average the channel and noise estimates over about `N` pilots and sampled decisions [auto]")
	flags.BoolVar(&f.noPhaseLoop, "no-phase-loop", false, "turn off the PLL and the AGC, which track phase and gain between pilots [auto]")
	flags.StringVar(&f.model, "model", "", "start from a saved `MODEL`")
	flags.BoolVar(&f.freeze, "freeze", false, "learn nothing: pilots only measure the health of --model")
	flags.StringVar(&f.save, "save", "", "save what was learned to `MODEL`, which may be --model")
	f.out = addOutputFlags(flags)
	flags.BoolVar(&f.payloadOnly, "payload-only", false, "write nothing for pilots, or for symbols outside the frames")
	f.health, f.link = addHealthFlags(flags), addLinkFlags(flags)
	return f
}

func (f *receiveFlags) check() error {
	flags := f.flags
	errs := []error{require(flags, "rx"), f.checkKind(), f.out.check(), f.health.check(), f.checkBlind(), f.framing.check()}
	if !flags.Changed("model") {
		errs = append(errs, f.link.check(), f.requirePilots(), forbid(flags, "without --model", "freeze"),
			forbid(flags, "in receive, which takes one step for each pilot", "steps", "batch", "passes", "last-iterate"))
		if f.link.config.Margin.AutoTrainSNR {
			errs = append(errs, usagef("--train-snr auto needs a block of pilots; run train, and pass its model as --model"))
		}
	}
	if !flags.Changed("tx") {
		errs = append(errs, forbid(flags, "without --tx", "tx-format", "tx-skip", "pilots", "frame", "frame-offset", "pilot-map", "payload-only", "section"))
	}
	if f.freeze {
		errs = append(errs, forbid(flags, "with --freeze", "track", "memory", "no-phase-loop", "burst"))
	}
	if f.framing.burst && f.track == trackOff {
		errs = append(errs, usagef("--burst learns every frame's channel, which --track off rules out"))
	}
	return cmp.Or(errs...)
}

// checkKind reports flags for the other kind of receiver, where no --model has yet to tell the kind.
func (f *receiveFlags) checkKind() error {
	switch {
	case f.flags.Changed("carriers"):
		return f.checkOFDM("with --carriers")
	case f.flags.Changed("model"):
		return nil
	}
	return forbid(f.flags, "without --carriers", ofdmFlagNames...)
}

func (f *receiveFlags) requirePilots() error {
	switch err := require(f.flags, "tx"); {
	case err != nil && f.flags.Changed("carriers"):
		return usagef("%w: an OFDM receiver starts from pilots, or from a --model", err)
	case err != nil && !f.blind:
		return usagef("%w, or --blind if there are no pilots", err)
	}
	return nil
}

func (f *receiveFlags) checkBlind() error {
	switch {
	case !f.blind:
		return nil
	case f.track != trackDecisions || f.freeze || f.noPhaseLoop:
		return usagef("--blind learns from its decisions and follows the phase; leave out --track, --freeze and --no-phase-loop")
	}
	return forbid(f.flags, "with --blind, which takes no pilots",
		"tx", "tx-format", "tx-skip", "pilots", "frame", "frame-offset", "pilot-map", "payload-only", "burst", "section")
}

func (f *receiveFlags) run(e *env) error {
	if err := f.check(); err != nil {
		return err
	}
	if err := f.framing.sections.read(e); err != nil {
		return err
	}
	var model modelFile
	if f.flags.Changed("model") {
		var err error
		if model, err = openModel(e, f.model); err != nil {
			return err
		}
	}
	if model.ofdm != nil || model.single == nil && f.flags.Changed("carriers") {
		return f.runOFDM(e, model)
	}
	return f.runSingle(e, model)
}

// createSaved starts the output of --save, or returns nil.
func (f *receiveFlags) createSaved(e *env, model modelFile) (*files.Output, error) {
	if !f.flags.Changed("save") {
		return nil, nil
	}
	return createModel(e, f.save, model.in)
}

func (f *receiveFlags) runSingle(e *env, model modelFile) error {
	s := &reception{stoppable: stoppable{e: e}, flags: f, r: model.single}
	if err := f.start(s); err != nil {
		return err
	}
	saved, err := f.createSaved(e, model)
	if err != nil {
		return err
	}
	err = s.runUntilStopped(s.run)
	stopped := s.stopped(err)
	if err != nil && !stopped {
		return err
	}
	if err := s.conclude(); err != nil {
		return err
	}
	switch learned := s.r != nil && s.r.Trained(); {
	case learned && saved != nil:
		// The next run's pilots are of this run's codebook, in whichever section it ended.
		return cmp.Or(s.r.UseCodebook(slices.Index(codebooksOf(s.r), s.book)), save(s.r, saved))
	case !learned && !stopped && !s.blind():
		return errors.New("too few pilots arrived to learn from, so the output is not to be trusted; give more, or start from a --model")
	case !learned && saved != nil:
		e.logf("%s was not saved: nothing had been learned yet", saved.Name)
	}
	return nil
}

// start gives the reception its codebook, and checks the flags against any saved receiver that it has.
func (f *receiveFlags) start(s *reception) (err error) {
	if s.r == nil {
		if s.book, err = f.link.codebook(s.e); err != nil {
			return err
		}
		f.link.config.Blind = f.blind
		f.link.config.Others, err = f.framing.sections.others(s.book)
		return err
	}
	if err := forbid(f.flags, "with "+f.model+", which is a model for one carrier and not for OFDM", ofdmFlagNames...); err != nil {
		return err
	}
	if f.blind && !s.r.Config().Blind {
		return usagef("--blind has no effect with %s, which was made without it and keeps its settings", f.model)
	}
	err = f.link.agree(s.e, f.model, s.r)
	s.book = s.r.Codebook()
	return err
}

// openInputs opens the files that may keep a run waiting. Saved is the receiver of --model, or nil.
func (f *receiveFlags) openInputs(e *env, book *codebook.Codebook, saved *receiver.Receiver) (s inputs, err error) {
	if saved != nil {
		s.rx, err = f.rx.openFor(e, f.model, saved.Config().Dim)
	} else {
		s.rx, err = f.rx.open(e, book)
	}
	if err != nil {
		return s, err
	}
	s.pilots, err = f.framing.open(e, f.tx, book, s.rx, framer.MaxPilots)
	return s, err
}

// inputs are the files that a reception reads.
type inputs struct {
	rx     *input.Samples
	pilots *pilotPlan
}

// newFramer returns a framer that reports one span a call.
func (f *receiveFlags) newFramer(r *receiver.Receiver, pilots *pilotPlan) (*framer.Framer, error) {
	c := framer.Config{InPlace: !f.payloadOnly, Spans: 1}
	switch {
	case f.track == trackOff:
		c.Learn = framer.FromFirstFrame
	case f.track == trackPilots || f.freeze:
		c.Learn = framer.FromPilots
	}
	return f.framing.newFramer(r, pilots, c)
}

// tune applies the flags that a saved receiver takes too.
func (f *receiveFlags) tune(r *receiver.Receiver) error {
	if learner := r.Config().Learner; learner != receiver.Auto {
		if err := forbid(f.flags, fmt.Sprintf("with the %v learner; it is for auto", learner), "memory", "no-phase-loop", "burst"); err != nil {
			return err
		}
	}
	if f.flags.Changed("memory") {
		if err := r.SetMemory(f.memory); err != nil {
			config := r.Config()
			config.Memory = f.memory
			_, detailed := receiver.Footprint(config) // unlike SetMemory, it gives the range
			return usagef("--memory %d: %w", f.memory, cmp.Or(detailed, err))
		}
	}
	if f.flags.Changed("no-phase-loop") {
		r.SetPhaseLoop(!f.noPhaseLoop)
	}
	r.SetFrozen(f.freeze)
	return nil
}

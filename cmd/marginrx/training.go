package main

import (
	"errors"
	"fmt"

	"github.com/marginrx/marginrx/cmd/internal/diagnose"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/receiver"
)

const (
	// maxTrainingReals bounds the samples held for training, and so its memory.
	maxTrainingReals = 1 << 21
	// poorFit is the share of wrong pilots above which a mistake in the input is looked for.
	poorFit = 0.05
)

// A training is the start of a capture, and the pilots that open it.
type training struct {
	samples []float32 // the pilots' vectors, and some after them
	pilots  input.Pilots

	config receiver.Config
	rx     *input.Samples
	tx     *input.Sent
	flags  *pilotFlags
}

// readTraining reads the pilots for a receiver with that configuration, and their samples.
func readTraining(e *env, flags *pilotFlags, rx *input.Samples, tx *input.Sent, config receiver.Config) (*training, error) {
	room := int64(maxTrainingReals / max(rx.Dim, config.Codebook.Dim()))
	want := room
	if flags.count > 0 {
		want = min(room, flags.count)
	}
	t := &training{config: config, rx: rx, tx: tx, flags: flags}
	var err error
	if t.pilots, err = tx.Read(int(want)); err != nil {
		return nil, err
	}
	after := config.After
	if rx.Total() != input.Unknown { // a pipe may have no more to give for a long time
		after += diagnose.MaxShift
	}
	if t.samples, err = rx.ReadUpTo(t.pilots.Len() + after); err != nil {
		return nil, err
	}
	if err := t.checkLengths(); err != nil {
		return nil, err
	}
	t.pilots = t.pilots.Slice(0, min(t.pilots.Len(), len(t.samples)/rx.Dim))
	if n := int64(t.pilots.Len()); n == room && flags.count != room && tx.Total()-flags.skip != room {
		e.logf("%s: training on the first %d pilots, the most that are held; receive learns from any number", tx.Name, n)
	}
	return t, nil
}

// checkLengths compares the files' lengths, and says why they may differ.
func (t *training) checkLengths() error {
	err := t.flags.checkLengths(t.rx, t.tx)
	if errors.As(err, &longerError{}) {
		if cause := t.examine().Cause; cause != "" {
			return fmt.Errorf("%w; %s", err, cause)
		}
	}
	return err
}

// windowed returns the pilots to learn from, and their windows. Those that reach past the capture's
// ends are left out, except that an equaliser's, which are long, are padded with zeros.
func (t *training) windowed() ([]float32, input.Pilots) {
	c := t.config
	if isi.Asked(c) {
		padded := make([]float32, (c.Before+t.pilots.Len()+c.After)*c.Dim)
		copy(padded[c.Before*c.Dim:], t.samples)
		return padded, t.pilots
	}
	last := min(t.pilots.Len(), len(t.samples)/c.Dim-c.After)
	if last <= c.Before {
		return nil, t.pilots.Slice(0, 0)
	}
	return t.samples[:(last+c.After)*c.Dim], t.pilots.Slice(c.Before, last)
}

func (t *training) fit(r *receiver.Receiver) error {
	switch samples, pilots := t.windowed(); {
	case pilots.Len() == 0:
		return receiver.ErrTooFewPilots
	case pilots.Points != nil:
		return r.TrainPoints(samples, pilots.Points)
	default:
		return r.Train(samples, pilots.Symbols)
	}
}

// train fits r to the pilots. It fails if the result is no better than guessing,
// and warns of a likely mistake if it is poor.
func (t *training) train(e *env, r *receiver.Receiver) error {
	_, pilots := t.windowed()
	err := t.fit(r)
	advice := t.echoAdvice(r)
	if advice != "" {
		e.logf("%s: %s", t.rx.Name, advice)
	}
	switch {
	case errors.Is(err, receiver.ErrNoSignal):
		return t.examine().Mismatch(t.tx.Name, t.rx.Name)
	case err != nil:
		if finding := t.examine(); finding.Unrelated {
			return finding.Mismatch(t.tx.Name, t.rx.Name)
		}
		return fmt.Errorf("training on %d pilots of %s: %w", pilots.Len(), t.tx.Name, withRemedy(err))
	}
	if used := smallerAlphabet(pilots.Symbols, t.config.Codebook.Len()); used > 0 {
		e.logf("warning: %s has every symbol from 0 to %d and no other, but the codebook has %d codewords; is it the right one?",
			t.tx.Name, used-1, t.config.Codebook.Len())
	}
	return t.judge(e, r, advice != "")
}

// withRemedy adds what to do to an error of learning, which the library leaves bare.
func withRemedy(err error) error {
	if errors.Is(err, receiver.ErrDiverged) {
		return fmt.Errorf("%w; raise --lambda, or leave it out", err)
	}
	return err
}

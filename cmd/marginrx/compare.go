package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/output"
)

func compareCommand() command {
	return command{
		name:    "compare",
		summary: "score marginrx beside textbook receivers on your own capture",
		usage:   "--codebook NAME|FILE --rx FILE --tx FILE --pilots N [--json] [--plot FILE]",
		about: `Every receiver learns once from the first N symbols of --tx, and is scored on the rest.
None tracks the channel. The confidence intervals assume independent symbol errors. GMI is the
information in the LLRs, in bits a symbol: the rate that an ideal code could carry.

Receivers:
  plain slicer   the nearest point, after correcting gain and phase, with no window
  fitted slicer  the same after a least-squares fit, which also covers I/Q imbalance and DC
  covariance     as the fitted slicer, with the noise whitened
  robust         as covariance, with outliers weighted down (Student-t)
  centroids      the average of each point's own pilots, with the noise whitened
  linear equaliser, DFE
                 with --equalizer: least-squares (MMSE) filters within the same window
  marginrx       the learner of --learner`,
		example: exampleCapture + "marginrx compare --codebook qam16 --rx link.sigmf-meta --tx link.tx.u8 --pilots 1000 --plot link.png",
		define: func(flags *pflag.FlagSet) func(*env) error {
			c := &comparer{flags: flags, rx: addSampleFlags(flags), tx: addPilotFlags(flags)}
			flags.BoolVar(&c.asJSON, "json", false, "print JSON in place of the table")
			c.out = outFlag(flags, "write the results to `FILE` (default: standard output)")
			c.plot = plotFlag(flags, "draw the plain slicer's decisions beside ours to a .png or .svg `FILE`")
			c.link = addLinkFlags(flags)
			return c.run
		},
	}
}

type comparer struct {
	flags     *pflag.FlagSet
	rx        *sampleFlags
	tx        *pilotFlags
	link      *linkFlags
	asJSON    bool
	out, plot *string
}

func (c *comparer) run(e *env) error {
	if err := c.link.check(); err != nil {
		return err
	}
	if err := require(c.flags, "rx", "tx", "pilots"); err != nil {
		return err
	}
	out, err := output.CreateText(e.files, *c.out, ".json")
	if err != nil {
		return err
	}
	pic, err := createPicture(e, *c.plot)
	if err != nil {
		return err
	}
	t, match, err := c.train(e)
	if err != nil {
		return err
	}
	if err := c.score(e, t, match); err != nil {
		return err
	}
	result := match.comparison()
	if result.Symbols == 0 {
		return fmt.Errorf("no symbol is left to score after the %d pilots; lower --pilots, or give a longer --tx and --rx", t.pilots.Len())
	}
	text := []byte(result.String())
	if c.asJSON {
		if text, err = json.MarshalIndent(result, "", "  "); err != nil {
			return err
		}
		text = append(text, '\n')
	}
	if err := pic.draw(match.figure(filepath.Base(t.rx.Name))); err != nil {
		return err
	}
	return out.Finish(text)
}

// train opens the capture, and fits every receiver to its pilots.
func (c *comparer) train(e *env) (*training, *contest, error) {
	book, err := c.link.codebook(e)
	if err != nil {
		return nil, nil, err
	}
	rx, err := c.rx.open(e, book)
	if err != nil {
		return nil, nil, err
	}
	tx, err := c.tx.open(e, book)
	if err != nil {
		return nil, nil, err
	}
	ours, err := c.link.newReceiver(book, rx.Dim)
	if err != nil {
		return nil, nil, err
	}
	t, err := readTraining(e, c.tx, rx, tx, ours.Config())
	if err != nil {
		return nil, nil, err
	}
	if err := needSymbols(tx, t.pilots); err != nil {
		return nil, nil, err
	}
	if err := t.train(e, ours); err != nil {
		return nil, nil, err
	}
	samples, pilots := t.windowed()
	match, err := newContest(ours, samples, pilots.Symbols)
	return t, match, err
}

func needSymbols(tx *input.Sent, pilots input.Pilots) error {
	if pilots.Points != nil {
		return fmt.Errorf("%s has points that are not codewords, so errors cannot be counted", tx.Name)
	}
	return nil
}

// errAllScored ends the samples where the sent symbols end.
var errAllScored = errors.New("every sent symbol is scored")

// score streams the capture from its start, and scores what follows the pilots.
func (c *comparer) score(e *env, t *training, match *contest) error {
	if err := t.tx.Skip(c.tx.count - int64(t.pilots.Len())); err != nil { // more pilots than training holds
		return err
	}
	t.rx.Unread(t.samples)
	window := input.NewWindow(t.rx, t.config.Before, t.config.After)
	line := e.progressLine(t.rx, nil)
	defer line.Clear()
	err := window.Each(func(_ []float32, n int) error {
		line.Update(window.Position)
		skip := int(min(max(0, c.tx.count-window.Position), int64(n)))
		sent, err := t.tx.Read(n - skip)
		if err != nil {
			return err
		}
		if err := needSymbols(t.tx, sent); err != nil {
			return err
		}
		if sent.Len() > 0 {
			err = match.score(window.Samples(skip, sent.Len()), sent.Symbols)
		}
		if err == nil && sent.Len() < n-skip {
			return errAllScored
		}
		return err
	})
	if err != nil && !errors.Is(err, errAllScored) {
		return err
	}
	for _, finish := range []func() error{t.rx.Finish, t.tx.Finish, t.checkLengths} {
		if err := finish(); err != nil {
			return err
		}
	}
	return nil
}

package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/chart"
	"github.com/marginrx/marginrx/cmd/internal/report"
	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
	"github.com/marginrx/marginrx/receiver"
)

// A contest scores a trained receiver beside the textbook ones, on the same
// symbols and in constant memory. It serves compare, demo and simulate's sweep.
type contest struct {
	ours     *receiver.Receiver
	config   receiver.Config
	pilots   int
	skipped  uint64     // by ours, before the contest
	entrants []*entrant // the plain slicer first, ours last
	decided  []uint16
	drawn    []float32 // the first plotSymbols vectors, stacked
}

type decodeFunc func(dst []uint16, samples []float32) (symbols int, err error)

type entrant struct {
	name   string
	model  *receiver.Model
	decode decodeFunc
	tally  report.Tally
	wrong  []bool // among those drawn
}

// newContest fits the textbook receivers to the pilots that ours was trained on,
// given as Train takes them.
func newContest(ours *receiver.Receiver, samples []float32, sent []uint16) (*contest, error) {
	c := &contest{ours: ours, config: ours.Config(), pilots: len(sent), skipped: ours.Health().Skipped}
	rivals, err := c.fitRivals(samples, sent)
	if err != nil {
		return nil, err
	}
	for _, rival := range rivals {
		model := ours.NewModel()
		model.Means, model.Precision = rival.Means, rival.Precision
		c.entrants = append(c.entrants, &entrant{name: rival.Name, model: model, decode: rivalDecoder(rival, model, samples)})
	}
	c.entrants = append(c.entrants, &entrant{name: "marginrx", model: ours.NewModel(), decode: ours.Decode})
	return c, nil
}

func (c *contest) fitRivals(samples []float32, sent []uint16) ([]baseline.Receiver, error) {
	book, dim, before, after := c.config.Codebook, c.config.Dim, c.config.Before, c.config.After
	codewords := book.AppendPoints(nil)
	plain, err := baseline.Plain(codewords, book.Dim(), samples[before*dim:][:len(sent)*dim], dim, sent)
	if err != nil {
		return nil, err
	}
	plain = plain.Widened(before, after)
	textbook, err := baseline.Fit(codewords, book.Dim(), baseline.Stack(samples, dim, before, after), plain.Dim, sent)
	if err != nil {
		return nil, err
	}
	textbook[baseline.Slicer].Name = "fitted slicer"
	return slices.Insert(textbook, 0, plain), nil
}

// rivalDecoder returns the fast decoder for a textbook receiver if it makes the
// plain one's decisions on the first pilots. Nearly singular noise needs the
// float64 of the plain one, and a rival must not lose to our rounding.
func rivalDecoder(rival baseline.Receiver, m *receiver.Model, pilots []float32) decodeFunc {
	const checked = 1000
	plain := func(dst []uint16, samples []float32) (int, error) {
		return copy(dst, rival.Decode(baseline.Stack(samples, m.Dim, m.Before, m.After))), nil
	}
	fast, err := receiver.NewDecoder(m)
	if err != nil {
		return plain
	}
	pilots = pilots[:min(len(pilots), checked*m.Dim)]
	want, got := make([]uint16, checked), make([]uint16, checked)
	_, errPlain := plain(want, pilots)
	if _, err := fast.Decode(got, pilots); errors.Join(err, errPlain) != nil || !slices.Equal(got, want) {
		return plain
	}
	return fast.Decode
}

// score counts everyone's errors on a block of symbols with their neighbours.
func (c *contest) score(samples []float32, sent []uint16) error {
	c.decided = slices.Grow(c.decided[:0], len(sent))[:len(sent)]
	draw := min(len(sent), plotSymbols-len(c.entrants[0].wrong))
	for _, e := range c.entrants {
		if _, err := e.decode(c.decided, samples); err != nil {
			return err
		}
		e.tally.Add(c.decided, sent)
		e.wrong = appendWrong(e.wrong, c.decided, sent[:draw])
	}
	if dim, before, after := c.config.Dim, c.config.Before, c.config.After; draw > 0 {
		c.drawn = append(c.drawn, baseline.Stack(samples[:(before+draw+after)*dim], dim, before, after)...)
	}
	return nil
}

func (c *contest) comparison() report.Comparison {
	result := report.Comparison{Pilots: c.pilots, Skipped: c.ours.Health().Skipped - c.skipped}
	for _, e := range c.entrants {
		result.Receivers = append(result.Receivers, e.tally.Result(e.name, c.config.Codebook.Bits()))
	}
	result.Symbols = result.Receivers[0].Symbol.Total
	return result
}

// figure draws ours beside the plain slicer.
func (c *contest) figure(title string) chart.Figure {
	figure := chart.Figure{Title: title}
	for _, e := range []*entrant{c.entrants[0], c.entrants[len(c.entrants)-1]} {
		panel := modelPanel(e.model, c.config.Codebook.AppendPoints(nil), c.drawn)
		panel.Title = fmt.Sprintf("%s: symbol error rate %.2e", e.name, e.tally.SymbolRate().Rate)
		panel.Wrong = e.wrong
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

// simulatedContest trains the default learner on a link's pilots, and scores the
// symbols that follow them.
func simulatedContest(c receiver.Config, link fixture.Link, symbols int64) (*contest, error) {
	c.Dim = link.Dim
	ours, err := receiver.New(c)
	if err != nil {
		return nil, err
	}
	stream := link.Stream(c.Seed)
	samples, sent := make([]float32, link.Pilots*link.Dim), make([]uint16, link.Pilots)
	stream.Fill(samples, sent)
	if err := ours.Train(samples, sent); err != nil {
		return nil, err
	}
	match, err := newContest(ours, samples, sent)
	if err != nil {
		return nil, err
	}
	return match, drawBlocks(stream, link.Dim, symbols, match.score)
}

// appendWrong appends whether each decision differs from what was sent.
func appendWrong(wrong []bool, decided, sent []uint16) []bool {
	for i, symbol := range sent {
		wrong = append(wrong, decided[i] != symbol)
	}
	return wrong
}

package main

import (
	"fmt"

	"github.com/marginrx/marginrx/cmd/internal/chart"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/noise"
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
	slicing  receiver.Config // the same, with the window that the slicers take
	pilots   int
	skipped  uint64     // symbols with a NaN or an infinity
	entrants []*entrant // the plain slicer first, ours last
	sent     report.Histogram
	decided  []uint16
	soft     []float32
	drawn    []float32 // the first plotSymbols vectors, stacked
}

type (
	decodeFunc func(dst []uint16, samples []float32) (symbols int, err error)
	demapFunc  func(dst, samples []float32) (symbols int, err error)
)

type entrant struct {
	name   string
	model  *receiver.Model // of a textbook slicer; nil for the others
	decode decodeFunc
	demap  demapFunc // unused if symbols have no bits
	tally  report.Tally
	loss   report.Loss
	wrong  []bool // among those drawn
}

// newContest fits the textbook receivers to the pilots that ours was trained on,
// given as Train takes them.
func newContest(ours *receiver.Receiver, samples []float32, sent []uint16) (*contest, error) {
	c := &contest{ours: ours, config: ours.Config(), pilots: len(sent)}
	c.sent = make(report.Histogram, c.config.Codebook.Len())
	if c.slicing = c.config; isi.Asked(c.config) {
		c.slicing.Before, c.slicing.After = 0, 0
	}
	rivals, err := fitRivals(c.slicing, c.sliced(samples), sent)
	if err != nil {
		return nil, err
	}
	for _, rival := range rivals {
		model := &receiver.Model{Dim: c.slicing.Dim, Before: c.slicing.Before, After: c.slicing.After}
		c.entrants = append(c.entrants, newRival(rival, model, c.sliced(samples), c.config.Codebook.Bits()))
	}
	own := &entrant{name: "marginrx", decode: ours.Decode, demap: ours.Soft}
	if isi.Asked(c.config) {
		equalizers, err := fitEqualizers(c.config, samples, sent)
		if err != nil {
			return nil, err
		}
		c.entrants = append(c.entrants, equalizers...)
		own.demap = ours.NewDecoder().Soft // a stream takes each symbol once
	}
	c.entrants = append(c.entrants, own)
	return c, nil
}

// sliced cuts samples with our window down to the slicers'.
func (c *contest) sliced(samples []float32) []float32 {
	dim := c.config.Dim
	return samples[(c.config.Before-c.slicing.Before)*dim : len(samples)-(c.config.After-c.slicing.After)*dim]
}

// samplesFor returns what an entrant takes of samples with our window.
func (c *contest) samplesFor(e *entrant, samples []float32) []float32 {
	if e.model != nil {
		return c.sliced(samples)
	}
	return samples
}

// score counts everyone's errors and lost information on a block of symbols with
// their neighbours.
func (c *contest) score(samples []float32, sent []uint16) error {
	room(&c.decided, len(sent))
	draw := min(len(sent), plotSymbols-len(c.entrants[0].wrong))
	skipped := c.ours.Health().Skipped
	for _, e := range c.entrants {
		if _, err := e.decode(c.decided, c.samplesFor(e, samples)); err != nil {
			return err
		}
		e.tally.Add(c.decided, sent)
		e.wrong = appendWrong(e.wrong, c.decided, sent[:draw])
	}
	c.skipped += c.ours.Health().Skipped - skipped // before Soft counts them again
	if dim, before, after := c.config.Dim, c.slicing.Before, c.slicing.After; draw > 0 {
		c.drawn = append(c.drawn, baseline.Stack(c.sliced(samples)[:(before+draw+after)*dim], dim, before, after)...)
	}
	return c.scoreSoft(samples, sent)
}

func (c *contest) scoreSoft(samples []float32, sent []uint16) error {
	bits := c.config.Codebook.Bits()
	if bits == 0 {
		return nil
	}
	c.sent.Add(sent)
	room(&c.soft, len(sent)*bits)
	for _, e := range c.entrants {
		if _, err := e.demap(c.soft, c.samplesFor(e, samples)); err != nil {
			return err
		}
		e.loss.Add(c.soft, sent, bits)
	}
	return nil
}

func (c *contest) comparison() report.Comparison {
	result := report.Comparison{Pilots: c.pilots, Skipped: c.skipped, Findings: noise.Explain(c.ours), Equalizer: isi.Explain(c.ours)}
	bits, entropy := c.config.Codebook.Bits(), c.sent.Entropy()
	for _, e := range c.entrants {
		own := e.tally.Result(e.name, bits)
		if bits > 0 {
			own.GMI = new(e.loss.GMI(entropy))
		}
		result.Receivers = append(result.Receivers, own)
	}
	result.Symbols = result.Receivers[0].Symbol.Total
	return result
}

// figure draws ours beside the plain slicer. An equaliser has no regions, so its errors are marked
// on the slicer's samples, above the channel's response.
func (c *contest) figure(title string) chart.Figure {
	figure := chart.Figure{Title: title}
	plain, ours := c.entrants[0], c.entrants[len(c.entrants)-1]
	slicer := modelPanel(plain.model, c.config.Codebook.AppendPoints(nil), c.drawn)
	panels := []chart.Constellation{slicer, slicer}
	if panels[1].Unbounded = true; !isi.Asked(c.config) {
		panels[1] = receiverPanel(c.ours, c.drawn)
	}
	for i, e := range []*entrant{plain, ours} {
		panel := panels[i]
		panel.Title = fmt.Sprintf("%s: symbol error rate %.2e", e.name, e.tally.SymbolRate().Rate)
		panel.Wrong = e.wrong
		figure.Panels = append(figure.Panels, panel)
	}
	if isi.Active(c.ours) {
		figure.Panels = append(figure.Panels, responsePanels(c.ours)...)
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

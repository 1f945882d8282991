package learn

import (
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// readBlock fills e.block from at most link.Block pilots, of which the first is in the
// given frame and each further one moves its inverse gain by step.
func (e *Engine) readBlock(p *link.Pilots, frame link.Frame, step complex128, level float64) (r link.Reading) {
	d, inverse := &e.demapper, dense.Reciprocal(frame.Gain)
	if e.planarSymbols(p) {
		offset, metric := (*[2]float64)(frame.Offset), (*[4]float64)(d.Metric)
		for i, symbol := range p.Sent[:p.Len] {
			x := &e.block[i]
			x.Label, x.Point, x.Known = p.First+int(symbol), nil, true
			x.ReadPlanar((*[2]float32)(p.Samples[2*i:2*i+2]), offset, inverse, (*[2]float64)(d.Means[2*x.Label:2*x.Label+2]), metric)
			x.CSI = p.Weights.At(i)
			d.ReadPilot(&r, x, level)
			inverse *= step
		}
		return r
	}
	for i := range p.Len {
		x := &e.block[i]
		e.read(x, p, i, frame.Offset, inverse)
		if d.ReadPilot(&r, x, level); x.Label != e.g.SilentLabel() {
			inverse *= step
		}
	}
	return r
}

// planarSymbols reports whether p is a run of pairs for which codewords were sent.
func (e *Engine) planarSymbols(p *link.Pilots) bool {
	if e.g.Dim != 2 || p.Stride != 2 || p.Sent == nil {
		return false
	}
	return !slices.ContainsFunc(p.Sent[:p.Len], func(symbol uint16) bool { return p.First+int(symbol) >= e.g.M })
}

// read sets pilot i against the rule in use.
func (e *Engine) read(x *link.Sample, p *link.Pilots, i int, offset []float64, inverse complex128) {
	x.Label, x.Point = p.Label(i)
	x.Known = true
	x.Enter(p.Vector(i), offset, inverse)
	x.CSI = p.Weights.At(i)
	if d := &e.demapper; x.Label < e.g.M {
		x.Compare(dense.Row(d.Means, x.Label, e.g.Dim), d.Metric)
	} else {
		x.Compare(e.learner.mean(x, &d.Rule), d.Metric)
	}
}

// levelOf returns the noise-to-signal ratio of the rule in use on p.
func (e *Engine) levelOf(p *link.Pilots, frame link.Frame) float64 {
	level := 1 / e.demapper.Information()
	for range levelRounds {
		var all link.Reading
		for i := range p.Len {
			e.read(&e.block[0], p, i, frame.Offset, dense.Reciprocal(frame.Gain))
			e.demapper.ReadPilot(&all, &e.block[0], level)
		}
		level = all.Level()
	}
	return level
}

// residualOf returns the energy that the means in use leave of p, in the samples' units.
func (e *Engine) residualOf(p *link.Pilots, frame link.Frame) (energy float64) {
	for i := range p.Len {
		if e.read(&e.block[0], p, i, frame.Offset, dense.Reciprocal(frame.Gain)); e.block[0].Usable() {
			energy += e.block[0].CSI * e.block[0].Energy
		}
	}
	return energy * dense.Power(frame.Gain)
}

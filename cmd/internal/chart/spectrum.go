package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// mostMarked is the most carriers that get a marker each. More would blot the line.
	mostMarked = 128
	// leastSpan is the fewest dB that a Spectrum shows, so that a flat channel looks flat.
	leastSpan = 10
)

// Spectrum is a panel of levels in dB, each series with one for every OFDM carrier.
type Spectrum struct {
	Title, YLabel string
	Bins          []int // in any order
	Series        []Series
}

// trace returns a series in order of frequency, with a break wherever the bins are further apart than their least step.
func (s Spectrum) trace(levels []float64) (x, y []float64) {
	order, step := make([]int, len(s.Bins)), math.MaxInt
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(s.Bins[a], s.Bins[b]) })
	for i := 1; i < len(order); i++ {
		step = min(step, s.Bins[order[i]]-s.Bins[order[i-1]])
	}
	for i, k := range order {
		if i > 0 && s.Bins[k]-s.Bins[order[i-1]] > step {
			x, y = append(x, float64(s.Bins[k])), append(y, math.NaN())
		}
		x, y = append(x, float64(s.Bins[k])), append(y, levels[k])
	}
	return x, y
}

func (s Spectrum) draw(c draw.Canvas) error {
	p := newPlot(c, s.Title, "bin", s.YLabel)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = lightGrey, lightGrey
	p.Add(grid)

	keys := make([]key, len(s.Series))
	for i, series := range s.Series {
		var layer curve
		layer.x, layer.y = s.trace(series.Y)
		if layer.line, layer.marker = seriesStyle(i); len(s.Bins) > mostMarked {
			if layer.marker = (draw.GlyphStyle{}); i > 0 {
				layer.line.Dashes = guideStyle(i).Dashes
			}
		}
		p.Add(layer)
		keys[i] = key{series.Name, []plot.Thumbnailer{layer}}
	}
	const leastBins = 8 // fewer would get ticks between them
	widen(&p.X, leastBins)
	widen(&p.Y, leastSpan)
	p.Draw(drawLegend(c, keys))
	return nil
}

// widen makes an axis span at least so much, with headroom.
func widen(axis *plot.Axis, span float64) {
	if axis.Min > axis.Max { // nothing to draw
		axis.Min, axis.Max = 0, 0
	}
	short := max(0, span-(axis.Max-axis.Min))
	axis.Min, axis.Max = axis.Min-short/2, axis.Max+short/2
	addHeadroom(axis)
}

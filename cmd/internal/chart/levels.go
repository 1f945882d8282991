package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// levelRange is how many dB a Levels panel shows. What is lower lies on its frame.
const levelRange = 40

// Levels is a panel of levels in dB below their peak, such as a channel's response.
type Levels struct {
	Title, XLabel, YLabel, Name string
	X, Y                        []float64 // X rises
	// Stems draws each level on its own, as taps are drawn, and not a line through them.
	Stems bool
	// Guide names a dashed line at GuideLevel, or is "".
	Guide      string
	GuideLevel float64
}

func (l Levels) draw(c draw.Canvas) error {
	p := newPlot(c, l.Title, l.XLabel, l.YLabel)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = lightGrey, lightGrey
	p.Add(grid)

	line, marker := seriesStyle(0)
	layer := curve{x: l.X, y: slices.Clone(l.Y), line: line}
	for i, y := range l.Y {
		layer.y[i] = max(y, -levelRange)
	}
	left, right := l.X[0], l.X[len(l.X)-1]
	if l.Stems {
		const leastSide = 4 // fewer would get ticks between the taps
		left, right = min(left, -leastSide), max(right, leastSide)
		for i, x := range l.X {
			p.Add(curve{x: []float64{x, x}, y: []float64{-levelRange, layer.y[i]}, line: line})
		}
		layer.line, layer.marker = draw.LineStyle{}, marker
	}
	p.Add(layer)
	keys := []key{{l.Name, []plot.Thumbnailer{layer}}}
	if l.Guide != "" && l.GuideLevel > -levelRange && l.GuideLevel < 0 {
		guide := curve{x: []float64{left, right}, y: []float64{l.GuideLevel, l.GuideLevel}, line: guideStyle(0)}
		p.Add(guide)
		keys = append(keys, key{l.Guide, []plot.Thumbnailer{guide}})
	}
	p.X.Min, p.X.Max, p.Y.Max = left, right, 0
	p.Y.Min = -levelRange
	addHeadroom(&p.X)
	addHeadroom(&p.Y)
	p.Draw(drawLegend(c, keys))
	return nil
}

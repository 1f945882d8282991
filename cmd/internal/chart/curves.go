package chart

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Curves is a panel of series over one X axis. Y is logarithmic, so a value that
// is not positive and finite, such as a count of no errors, leaves a gap.
type Curves struct {
	Title, XLabel, YLabel string
	LogX                  bool
	X                     []float64
	Series                []Series
}

// A Series has a Y for each X.
type Series struct {
	Name string
	Y    []float64
	// Guide marks a bound or a rate rather than a measurement. It is drawn dashed.
	Guide bool
}

// Add adds y to point i of the named series. A new series starts with no points.
func (cv *Curves) Add(name string, i int, y float64) {
	k := slices.IndexFunc(cv.Series, func(s Series) bool { return s.Name == name })
	if k < 0 {
		k, cv.Series = len(cv.Series), append(cv.Series, Series{Name: name, Y: slices.Repeat([]float64{math.NaN()}, len(cv.X))})
	}
	if sum := cv.Series[k].Y[i]; !math.IsNaN(sum) {
		y += sum
	}
	cv.Series[k].Y[i] = y
}

func (cv Curves) draw(c draw.Canvas) error {
	p := newPlot(c, cv.Title, cv.XLabel, cv.YLabel)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = lightGrey, lightGrey
	p.Add(grid)

	x := cv.X
	if cv.LogX {
		x = logarithms(x)
	}
	keys := make([]key, len(cv.Series))
	layers := make([]plot.Plotter, len(cv.Series))
	var guides, measured int
	for i, series := range cv.Series {
		layer := curve{x: x, y: logarithms(series.Y)}
		if series.Guide {
			layer.line = guideStyle(guides)
			guides++
		} else {
			layer.line, layer.marker = seriesStyle(measured)
			measured++
		}
		keys[i] = key{series.Name, []plot.Thumbnailer{layer}}
		layers[len(layers)-1-i] = layer // the first series lies on top
	}
	p.Add(layers...)

	makeLogarithmic(&p.Y)
	if cv.LogX {
		makeLogarithmic(&p.X)
	}
	addHeadroom(&p.X)
	addHeadroom(&p.Y)
	p.Draw(drawLegend(c, keys))
	return nil
}

func logarithms(values []float64) []float64 {
	logs := make([]float64, len(values))
	for i, value := range values {
		logs[i] = math.Log10(value)
	}
	return logs
}

// A curve is a line with markers, broken where a value cannot be drawn.
type curve struct {
	x, y   []float64
	line   draw.LineStyle
	marker draw.GlyphStyle
}

func (cv curve) shows(i int) bool { return point{cv.x[i], cv.y[i]}.finite() }

func (cv curve) Plot(c draw.Canvas, p *plot.Plot) {
	at := placer(c, p)
	var run polyline
	for i, x := range cv.x {
		if !cv.shows(i) {
			c.StrokeLines(cv.line, run)
			run = nil
			continue
		}
		run = append(run, at(point{x, cv.y[i]}))
		c.DrawGlyphNoClip(cv.marker, run[len(run)-1])
	}
	c.StrokeLines(cv.line, run)
}

func (cv curve) DataRange() (xMin, xMax, yMin, yMax float64) {
	xMin, xMax, yMin, yMax = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for i, x := range cv.x {
		xMin, xMax = min(xMin, x), max(xMax, x)
		if cv.shows(i) {
			yMin, yMax = min(yMin, cv.y[i]), max(yMax, cv.y[i])
		}
	}
	return xMin, xMax, yMin, yMax
}

func (cv curve) Thumbnail(c *draw.Canvas) {
	if cv.line.Width > 0 {
		c.StrokeLine2(cv.line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}
	c.DrawGlyph(cv.marker, c.Center())
}

// CSV returns a column for X and one for each series. A NaN is an empty cell.
func (cv Curves) CSV() []byte {
	rows := [][]string{{textCell(cv.XLabel)}}
	for _, series := range cv.Series {
		rows[0] = append(rows[0], textCell(series.Name))
	}
	for i, x := range cv.X {
		row := []string{numberCell(x)}
		for _, series := range cv.Series {
			row = append(row, numberCell(series.Y[i]))
		}
		rows = append(rows, row)
	}
	var table bytes.Buffer
	_ = csv.NewWriter(&table).WriteAll(rows) // a Buffer cannot fail
	return table.Bytes()
}

// textCell keeps a spreadsheet from taking text for a formula.
func textCell(s string) string {
	if strings.IndexAny(s, "=+-@\t\r") == 0 {
		return "'" + s
	}
	return s
}

func numberCell(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', 8, 64)
}

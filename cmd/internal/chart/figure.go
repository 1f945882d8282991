// Package chart draws constellations with their decision regions, and curves,
// as PNG or SVG.
package chart

import (
	"errors"
	"image/png"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of picture file, named by its extension.
type Format string

// The formats that a Figure can be written in.
const (
	PNG Format = "png"
	SVG Format = "svg"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != PNG && format != SVG {
		return "", errors.New("a picture's name must end in .png or .svg")
	}
	return format, nil
}

// A Figure is one picture: a title over panels, two to a row.
type Figure struct {
	Title  string
	Panels []Panel
}

// A Panel is a Constellation, Curves, Levels or a Spectrum.
type Panel interface {
	draw(c draw.Canvas) error
}

const (
	panelWidth  vg.Length = 345
	panelHeight vg.Length = 375
	loneWidth   vg.Length = 460 // of a figure's only panel
	titleHeight vg.Length = 22
	margin      vg.Length = 10
	dotsPerInch           = 110
)

// Write draws the figure.
func (f Figure) Write(w io.Writer, format Format) error {
	tiles := draw.Tiles{
		Cols: min(2, len(f.Panels)), Rows: (len(f.Panels) + 1) / 2,
		PadTop: titleHeight + margin, PadBottom: margin / 2, PadLeft: margin, PadRight: margin, PadX: 2 * margin, PadY: margin,
	}
	width := max(loneWidth, panelWidth*vg.Length(tiles.Cols))
	height := titleHeight + panelHeight*vg.Length(tiles.Rows)
	if format == SVG {
		surface := vgsvg.New(width, height)
		if err := f.draw(draw.New(surface), tiles); err != nil {
			return err
		}
		_, err := surface.WriteTo(w)
		return err
	}
	surface := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))
	if err := f.draw(draw.New(surface), tiles); err != nil {
		return err
	}
	return png.Encode(w, paletted(surface.Image()))
}

func (f Figure) draw(c draw.Canvas, tiles draw.Tiles) error {
	c.SetColor(white) // or an SVG would be unreadable on a dark page
	c.Fill(c.Path())
	title := textStyle(titleSize)
	title.XAlign, title.YAlign = draw.XCenter, draw.YTop
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y - margin/2}, fitText(title, f.Title, c.Size().X-2*margin))
	for i, panel := range f.Panels {
		if err := panel.draw(tiles.At(c, i%tiles.Cols, i/tiles.Cols)); err != nil {
			return err
		}
	}
	return nil
}

// newPlot returns labelled axes that fit a panel.
func newPlot(c draw.Canvas, title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font = sans(labelSize + 1)
	p.Title.Padding = margin / 2
	p.Title.Text = fitText(p.Title.TextStyle, title, c.Size().X)
	for axis, label := range map[*plot.Axis]string{&p.X: xLabel, &p.Y: yLabel} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(labelSize), sans(smallSize)
		axis.Label.Text = fitText(axis.Label.TextStyle, label, c.Size().X)
		axis.Label.Padding, axis.Padding = margin/4, 0
		axis.Tick.Length, axis.Tick.Marker = margin/2, plot.TickerFunc(roundTicks)
	}
	return p
}

// A key is one entry of a legend.
type key struct {
	text   string
	sample []plot.Thumbnailer
}

// drawLegend fills the foot of c, where it can hide no data, and returns the rest.
func drawLegend(c draw.Canvas, keys []key) draw.Canvas {
	const (
		lineHeight vg.Length = 13
		indent     vg.Length = 25
		thumbnail  vg.Length = 22
		leastRows            = 2 // keeps neighbouring panels level
	)
	rows := max(leastRows, (len(keys)+1)/2)
	height := lineHeight * vg.Length(rows)
	width := (c.Size().X - indent) / 2
	for i, k := range keys {
		legend := plot.NewLegend()
		legend.TextStyle, legend.ThumbnailWidth = textStyle(smallSize), thumbnail
		legend.Left, legend.Top = true, true
		legend.Add(fitText(legend.TextStyle, k.text, width-thumbnail), k.sample...)
		left, top := indent+width*vg.Length(i/rows), height-lineHeight*vg.Length(i%rows)
		legend.Draw(draw.Crop(c, left, 0, 0, top-c.Size().Y))
	}
	return draw.Crop(c, 0, 0, height+margin/4, 0)
}

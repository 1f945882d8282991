package chart

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Okabe and Ito's colours, which colour-blind readers can tell apart. Whatever
// differs in colour differs in shape too.
var (
	blue      = color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	skyBlue   = color.NRGBA{0x56, 0xb4, 0xe9, 0xff}
	vermilion = color.NRGBA{0xd5, 0x5e, 0x00, 0xff}
	orange    = color.NRGBA{0xe6, 0x9f, 0x00, 0xff}
	green     = color.NRGBA{0x00, 0x9e, 0x73, 0xff}
	purple    = color.NRGBA{0xcc, 0x79, 0xa7, 0xff}

	black     = color.Gray{0x00}
	darkGrey  = color.Gray{0x55}
	lightGrey = color.Gray{0xe2}
	white     = color.Gray{0xff}
)

const (
	titleSize vg.Length = 13
	labelSize vg.Length = 10
	smallSize vg.Length = 9
)

// seriesStyle returns the line and marker of a panel's i-th curve. Later markers
// are larger, so that curves which coincide all stay in sight.
func seriesStyle(i int) (draw.LineStyle, draw.GlyphStyle) {
	markers := []draw.GlyphStyle{
		{Color: blue, Radius: 2, Shape: draw.CircleGlyph{}},
		{Color: vermilion, Radius: 3, Shape: draw.BoxGlyph{}},
		{Color: green, Radius: 4.5, Shape: draw.PyramidGlyph{}},
		{Color: orange, Radius: 4, Shape: draw.RingGlyph{}},
		{Color: purple, Radius: 5, Shape: draw.SquareGlyph{}},
		{Color: darkGrey, Radius: 4.5, Shape: cross{}},
	}
	marker := markers[i%len(markers)]
	return draw.LineStyle{Color: marker.Color, Width: 1.2}, marker
}

// guideStyle returns the line of a panel's i-th curve that was not measured.
func guideStyle(i int) draw.LineStyle {
	dashes := [][]vg.Length{{5, 3}, {1.2, 2}, {7, 2, 1.2, 2}}
	return draw.LineStyle{Color: black, Width: 1, Dashes: dashes[i%len(dashes)]}
}

// cross is a + or ×, bolder than gonum's own.
type cross struct{ diagonal bool }

func (g cross) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	arm := vg.Point{X: style.Radius}
	if g.diagonal {
		arm = vg.Point{X: style.Radius, Y: style.Radius}.Scale(0.75)
	}
	line := draw.LineStyle{Color: style.Color, Width: min(style.Radius/3, 1.1)}
	for _, d := range []vg.Point{arm, {X: -arm.Y, Y: arm.X}} {
		c.StrokeLine2(line, at.X-d.X, at.Y-d.Y, at.X+d.X, at.Y+d.Y)
	}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: black, Font: sans(size), Handler: plot.DefaultTextHandler}
}

// fitText makes s one line, no wider than width, by cutting out its middle. The
// SVG canvas escapes markup, but XML has no escape for control characters or bad
// UTF-8, which a file's name may hold.
func fitText(style text.Style, s string, width vg.Length) string {
	const mostRunes = 200 // more than fit on any line
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || r == unicode.ReplacementChar {
			return '?'
		}
		return r
	}, s))
	s = string(runes)
	for kept := min(len(runes), mostRunes) / 2; kept > 0 && style.Width(s) > width; kept-- {
		s = string(runes[:kept]) + "…" + string(runes[len(runes)-kept:])
	}
	return s
}

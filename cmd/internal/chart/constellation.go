package chart

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Constellation is a panel of received samples over a decoder's means and
// decision regions. More than two dimensions are projected to the plane.
type Constellation struct {
	Title            string
	Dim              int
	Means, Precision []float64
	// Codebook is optional. If it is planar, a projection is drawn in its units.
	Codebook []float64
	Vectors  []float32
	// Wrong is optional, and says which of Vectors the decoder gets wrong.
	Wrong []bool
	// Mixture is nil for a decoder that takes the nearest mean.
	Mixture *Mixture
	// Unbounded leaves out the regions, for a decoder that no one vector decides.
	Unbounded bool
}

// exactShare is the least share of the means' spread that a projection must hold
// for its regions to pass as the decoder's own.
const exactShare = 0.995

func (cn Constellation) draw(c draw.Canvas) error {
	flat, err := cn.plane()
	if err != nil {
		return err
	}
	p := newPlot(c, cn.Title, flat.xLabel, flat.yLabel)
	s := scene{plane: flat, wrong: cn.Wrong, view: flat.view(), straightened: cn.Mixture != nil && cn.Dim > 2, unbounded: cn.Unbounded}
	c = drawLegend(c, s.keys())
	s.frame(p)
	if flat.isotropic {
		size := p.DataCanvas(c).Size()
		s.view = s.view.widened(float64(size.X / size.Y))
		s.frame(p)
	}
	if s.boundaries, err = cn.boundaries(flat, s.view); err != nil {
		return err
	}
	if cn.Mixture != nil { // traced regions are open at the frame
		s.boundaries = append(s.boundaries, append(s.view.corners(), s.view.low))
	}
	p.Add(s)
	p.Draw(c)
	return nil
}

// boundaries returns the lines between the decision regions. A mixture's decision in more than two
// dimensions depends on what the plane leaves out, so the nearest mean's stands in for it.
func (cn Constellation) boundaries(flat plane, view box) (lines [][]point, err error) {
	if cn.Unbounded {
		return nil, nil
	}
	if cn.Mixture != nil && cn.Dim <= 2 {
		return trace(view, cn.Dim, cn.Mixture.Decode)
	}
	for j := range flat.means {
		if corners := region(view, flat.means, j, flat.metric); len(corners) > 0 {
			lines = append(lines, append(corners, corners[0]))
		}
	}
	return lines, nil
}

// view returns a box round the means and the bulk of the samples. Impulses are
// left outside, where they would shrink the rest to a dot.
func (p plane) view() box {
	low, high := p.extent(func(at point) float64 { return at.x })
	bottom, top := p.extent(func(at point) float64 { return at.y })
	return box{point{low, bottom}, point{high, top}}
}

func (p plane) extent(coordinate func(point) float64) (low, high float64) {
	const (
		tail    = 0.005 // the share of samples at each end that may fall outside
		padding = 0.12  // of the extent, at each end
		reach   = 3     // the furthest that samples stretch the view, in sizes of the means
	)
	low, high = math.Inf(1), math.Inf(-1)
	var size float64
	for _, mean := range p.means {
		low, high = min(low, coordinate(mean)), max(high, coordinate(mean))
		offset := mean.minus(p.means[0])
		size = max(size, math.Hypot(offset.x, offset.y))
	}
	for _, e := range p.components {
		low, high = min(low, coordinate(e.centre)), max(high, coordinate(e.centre))
		offset := e.centre.minus(p.means[0])
		size = max(size, math.Hypot(offset.x, offset.y))
	}
	var values []float64
	for _, sample := range p.samples {
		if sample.finite() {
			values = append(values, coordinate(sample))
		}
	}
	if len(values) > 0 {
		slices.Sort(values)
		skip := int(tail * float64(len(values)))
		least, most := values[skip], values[len(values)-1-skip]
		if low < high || p.isotropic { // and so not the time axis of a strip
			least, most = max(least, low-reach*size), min(most, high+reach*size)
		}
		low, high = min(low, least), max(high, most)
	}
	room := padding * (high - low)
	if len(values) == 0 || room == 0 {
		room = max(room, size/math.Sqrt(float64(len(p.means)))/2)
	}
	if low-room == high+room {
		room = max(1, math.Abs(low))
	}
	return low - room, high + room
}

// widened grows the box about its centre until its width is aspect times its height.
func (b box) widened(aspect float64) box {
	centre, size := b.low.towards(b.high, 0.5), b.high.minus(b.low)
	half := point{max(size.x, size.y*aspect) / 2, max(size.y, size.x/aspect) / 2}
	return box{centre.minus(half), point{centre.x + half.x, centre.y + half.y}}
}

// A scene is a plane as it is drawn.
type scene struct {
	plane
	wrong        []bool
	view         box
	boundaries   [][]point
	straightened bool // the boundaries are the nearest mean's, and the decoder's are not
	unbounded    bool
}

var (
	sampleGlyph   = draw.GlyphStyle{Color: skyBlue, Radius: 0.9, Shape: draw.BoxGlyph{}}
	errorGlyph    = draw.GlyphStyle{Color: vermilion, Radius: 2.4, Shape: cross{diagonal: true}}
	meanGlyph     = draw.GlyphStyle{Color: black, Radius: 3.5, Shape: cross{}}
	boundaryLine  = draw.LineStyle{Color: darkGrey, Width: 0.6}
	componentLine = draw.LineStyle{Color: blue, Width: 0.9, Dashes: []vg.Length{2.5, 1.2}}
)

func (s scene) frame(p *plot.Plot) {
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = s.view.low.x, s.view.high.x, s.view.low.y, s.view.high.y
}

func (s scene) keys() []key {
	entry := func(text string, layer curve) key { return key{text, []plot.Thumbnailer{layer}} }
	boundaries := "decision boundaries"
	if s.held < exactShare {
		boundaries = fmt.Sprintf("boundaries in %.0f%% of the spread", 100*s.held)
	} else if s.straightened {
		boundaries = "nearest-mean boundaries"
	}
	keys := []key{entry("means", curve{marker: meanGlyph})}
	if !s.unbounded {
		keys = append(keys, entry(boundaries, curve{line: boundaryLine}))
	}
	if len(s.components) > 0 {
		keys = append(keys, entry(fmt.Sprintf("noise components at %dσ", deviations), curve{line: componentLine}))
	}
	if len(s.samples) > 0 {
		visible := sampleGlyph
		visible.Radius *= 2
		keys = append(keys, entry(fmt.Sprintf("%d samples", len(s.samples)), curve{marker: visible}))
	}
	if s.wrong != nil {
		count := 0
		for _, wrong := range s.wrong {
			if wrong {
				count++
			}
		}
		keys = append(keys, entry(fmt.Sprintf("%d of them decoded wrongly", count), curve{marker: errorGlyph}))
	}
	return keys
}

func (s scene) Plot(c draw.Canvas, p *plot.Plot) {
	at := placer(c, p)
	for _, sample := range s.samples {
		if s.view.clamp(sample) == sample {
			c.DrawGlyph(sampleGlyph, at(sample))
		}
	}
	mark, line := s.modelStyle()
	place := func(points []point) (placed polyline) {
		for _, corner := range points {
			placed = append(placed, at(corner))
		}
		return placed
	}
	for _, boundary := range s.boundaries {
		c.StrokeLines(line, place(boundary))
	}
	for _, e := range s.components {
		c.StrokeLines(componentLine, c.ClipLinesXY(place(e.outline()))...)
	}
	for i, wrong := range s.wrong {
		if wrong && s.samples[i].finite() {
			c.DrawGlyphNoClip(errorGlyph, at(s.view.clamp(s.samples[i]))) // on the frame, rather than hidden
		}
	}
	for _, mean := range s.means {
		c.DrawGlyph(mark, at(mean))
	}
}

// modelStyle shrinks the marks of a large codebook, so that they do not touch.
func (s scene) modelStyle() (draw.GlyphStyle, draw.LineStyle) {
	const roomyMeans = 64
	shrink := vg.Length(math.Sqrt(min(1, roomyMeans/float64(len(s.means)))))
	mark, line := meanGlyph, boundaryLine
	mark.Radius *= max(shrink, 0.25)
	line.Width *= max(shrink, 0.5)
	return mark, line
}

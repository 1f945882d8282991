package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type point struct{ x, y float64 }

func (p point) plus(q point) point  { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point { return point{p.x - q.x, p.y - q.y} }
func (p point) dot(q point) float64 { return p.x*q.x + p.y*q.y }

// towards returns the point that lies the given share of the way from p to q.
func (p point) towards(q point, share float64) point {
	return point{p.x + share*(q.x-p.x), p.y + share*(q.y-p.y)}
}

func (p point) finite() bool { return !math.IsNaN(p.x+p.y) && !math.IsInf(p.x+p.y, 0) }

type polyline = []vg.Point

// placer returns the map from a plot's coordinates to its canvas.
func placer(c draw.Canvas, p *plot.Plot) func(point) vg.Point {
	x, y := p.Transforms(&c)
	return func(at point) vg.Point { return vg.Point{X: x(at.x), Y: y(at.y)} }
}

type box struct{ low, high point }

func (b box) corners() []point {
	return []point{b.low, {b.high.x, b.low.y}, b.high, {b.low.x, b.high.y}}
}

// clamp returns the point of the box that is nearest to p.
func (b box) clamp(p point) point {
	return point{min(max(p.x, b.low.x), b.high.x), min(max(p.y, b.low.y), b.high.y)}
}

// metric is a symmetric 2×2 precision, row by row.
type metric [2]point

// region returns the part of the box that is nearest to means[j], as a convex polygon.
func region(b box, means []point, j int, s metric) []point {
	polygon := b.corners()
	for _, rival := range means {
		away := rival.minus(means[j])
		polygon = cut(polygon, means[j].towards(rival, 0.5), point{s[0].dot(away), s[1].dot(away)})
	}
	return polygon
}

// cut removes what lies beyond a line, on the side that its normal points to.
func cut(polygon []point, onLine, normal point) []point {
	beyond := func(p point) float64 { return p.minus(onLine).dot(normal) }
	if !slices.ContainsFunc(polygon, func(p point) bool { return beyond(p) > 0 }) {
		return polygon
	}
	var kept []point
	for i, p := range polygon {
		next := polygon[(i+1)%len(polygon)]
		here, there := beyond(p), beyond(next)
		if here <= 0 {
			kept = append(kept, p)
		}
		if (here <= 0) != (there <= 0) {
			kept = append(kept, p.towards(next, here/(here-there)))
		}
	}
	return kept
}

package mixture

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// A spread says how a model's covariances are tied.
type spread int

const (
	white     spread = iota // each has a size of its own
	shaped                  // the same, with one shape for all
	circular                // each is any that a common phase leaves alone
	free                    // each is free
	crossed                 // the same, from a start at which they differ in tilt alone
	tiedWhite               // all are the same
	tiedShape               //
	polar                   // one variance along the circle of the offsets, and one across it
	own                     // the first depends on the codeword, and any other is white
)

// A model is a form with its size and its ties.
type model struct {
	form   density.Form
	count  int
	spread spread
	points []complex128 // of a neighbour, at unit power: the offsets are these times one gain
}

// menu is tried in this order. A saved state holds places in it.
var menu = [...]model{
	{density.Gaussian, 1, white, nil},
	{density.Gaussian, 1, shaped, nil},
	{density.Scales, 2, white, nil},
	{density.Scales, 2, shaped, nil},
	{density.Scales, 3, white, nil},
	{density.Scales, 3, shaped, nil},
	{density.Scales, 4, white, nil},
	{density.Scales, 4, shaped, nil},
	{density.Covariances, 2, circular, nil},
	{density.Covariances, 3, circular, nil},
	{density.Covariances, 4, circular, nil},
	{density.Covariances, 2, free, nil},
	{density.Covariances, 3, free, nil},
	{density.Covariances, 2, crossed, nil},
	{density.Covariances, 3, crossed, nil},
	{density.Codeword, 1, own, nil},
	{density.Codeword, 2, own, nil},
	{density.Neighbour, 2, tiedShape, psk(2)},
	{density.Neighbour, 4, tiedShape, psk(4)},
	{density.Clusters, 2, tiedShape, nil},
	{density.Clusters, 3, tiedShape, nil},
	{density.Neighbour, 2, tiedWhite, psk(2)},
	{density.Neighbour, 4, tiedWhite, psk(4)},
	{density.Neighbour, 8, polar, psk(8)},
	{density.Neighbour, 16, tiedWhite, qam16()},
	{density.Ring, 8, polar, psk(8)},
	{density.Ring, 16, polar, psk(16)},
	{density.Clusters, 4, tiedShape, nil},
	{density.Clusters, 5, tiedShape, nil},
	{density.Clusters, 8, tiedShape, nil},
	{density.Clusters, 16, tiedShape, nil},
}

// pilotsACluster is the fewest residuals from which each free offset is learned.
const pilotsACluster = 16

func psk(count int) []complex128 {
	points := make([]complex128, count)
	for k := range points {
		points[k] = cmplx.Rect(1, 2*math.Pi*float64(k)/float64(count))
	}
	return points
}

func qam16() []complex128 {
	points := make([]complex128, 16)
	for k := range points {
		points[k] = complex(float64(k%4*2-3), float64(k/4*2-3)) / complex(math.Sqrt(10), 0)
	}
	return points
}

// suits reports whether a link can have this model.
func (m *model) suits(g *link.Geometry, room int) bool {
	switch {
	case m.count > room:
		return false
	case m.spread == circular: // in the plane it is white
		return g.IQ && g.Dim > 2
	case m.spread == crossed:
		return g.Dim == 2
	case m.spread == own:
		return density.DependsOnCodeword(g)
	}
	return g.IQ || len(m.points) <= 2
}

// offset reports whether its components have means of their own.
func (m *model) offset() bool { return m.points != nil || m.form == density.Clusters }

// parameters returns how many it fits.
func (m *model) parameters(dim int) float64 {
	full := dim * (dim + 1) / 2
	count := [...]int{
		white: m.count, shaped: full + m.count - 1, circular: m.count * dim * dim / 4, free: m.count * full, crossed: m.count * full,
		tiedWhite: 1, tiedShape: full, polar: 2, own: 3*dim + m.count - 1,
	}[m.spread]
	switch {
	case m.points != nil:
		return float64(count + dim)
	case m.form == density.Clusters:
		count += m.count * dim
	}
	return float64(count + m.count - 1)
}

package mixture

import (
	"math/cmplx"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The outliers' share counts unseenStrays more than were seen, and stays below maxStrays:
	// more than that deserve a component.
	unseenStrays, maxStrays = 0.25, 0.01

	// faint is the chance below which a residual adds nothing to a component's sums.
	faint = 1e-4
)

// A fit is a density with the sums from which EM (expectation–maximisation) improves it.
type fit struct {
	density.Density
	g     *link.Geometry
	place int // of its model in the menu

	sums                    []float64 // all that follow
	counts, firsts, seconds []float64 // of each component: Σ 1, Σ r and the lower triangle of Σ r·rᵀ
	normal, right           []float64 // the normal equations of each axis's terms
	strays                  *float64

	matrix, vector, centre []float64 // scratch
}

func sumsLen(dim, room int) int { return room*(1+dim+dim*dim) + 2*(9+3) + 1 }

// layout makes f's parameters state.
func (f *fit) layout(st *store.Store, g *link.Geometry, room int, name string) {
	dim := g.Dim
	f.Layout(st, g, room, name)
	f.g, f.sums = g, store.Make[float64](st, sumsLen(dim, room))
	f.matrix, f.vector, f.centre = store.Make[float64](st, dim*dim), store.Make[float64](st, dim), store.Make[float64](st, dim)
	if rest := f.sums; rest != nil {
		take := func(n int) (part []float64) {
			part, rest = rest[:n], rest[n:]
			return part
		}
		f.counts, f.firsts, f.seconds, f.normal, f.right, f.strays = take(room), take(room*dim), take(room*dim*dim), take(2*9), take(2*3), &take(1)[0]
	}
}

func (f *fit) model() *model { return &menu[f.place] }

func (f *fit) first(k int) []float64  { return dense.Row(f.firsts, k, f.g.Dim) }
func (f *fit) second(k int) []float64 { return dense.Row(f.seconds, k, f.g.Dim*f.g.Dim) }

// weight returns that of the residuals in the sums.
func (f *fit) weight() float64 {
	total := *f.strays
	for _, count := range f.counts[:f.Count] {
		total += count
	}
	return total
}

// add takes the residual that has just been explained into the sums.
func (f *fit) add(residual, mean []float64, weight float64) {
	*f.strays += weight * f.Stray
	for k, chance := range f.Chances[:f.Count] {
		if chance < faint {
			continue
		}
		w := weight * chance
		if f.counts[k] += w; len(residual) == 2 {
			first, second := (*[2]float64)(f.firsts[2*k:]), (*[4]float64)(f.seconds[4*k:])
			x, y := w*residual[0], w*residual[1]
			first[0], first[1] = first[0]+x, first[1]+y
			second[0], second[2], second[3] = second[0]+x*residual[0], second[2]+x*residual[1], second[3]+y*residual[1]
			continue
		}
		linalg.AddScaled(f.first(k), w, residual)
		dense.AddLower(f.second(k), w, residual)
	}
	if f.Form != density.Codeword {
		return
	}
	axes := f.Axes(mean)
	for i := range residual {
		part := axes[i].Along(residual)
		f.addAxis(i, &axes[i], part*part, weight*f.Chances[0])
	}
}

// addAxis takes an energy seen on axis i into a regression that is weighted by its variance.
func (f *fit) addAxis(i int, a *density.Axis, energy, weight float64) {
	weight /= a.Variance * a.Variance
	dense.AddLower(f.normal[9*i:], weight, a.Features[:])
	linalg.AddScaled(f.right[3*i:][:3], weight*energy, a.Features[:])
}

// believe makes the sums those of so many residuals that follow the density exactly.
func (f *fit) believe(samples float64, means []float64) {
	clear(f.sums)
	*f.strays = samples * f.Outliers
	for k, share := range f.Shares[:f.Count] {
		f.counts[k] = samples * share
		linalg.AddScaled(f.first(k), f.counts[k], f.Offset(k))
		linalg.AddScaled(f.second(k), f.counts[k], f.Covariance(k))
		dense.AddLower(f.second(k), f.counts[k], f.Offset(k))
	}
	for j := 0; j < f.g.M && f.Form == density.Codeword; j++ {
		axes := f.Axes(dense.Row(means, j, f.g.Dim))
		for i := range f.g.Dim {
			f.addAxis(i, &axes[i], axes[i].Variance, f.counts[0]/float64(f.g.M))
		}
	}
}

// rescale divides the residuals so far by size. Prepare must follow.
func (f *fit) rescale(size float64) {
	f.Turn(complex(1/size, 0))
	linalg.Scale(f.firsts, 1/size)
	linalg.Scale(f.seconds, 1/(size*size))
	factors := density.TermFactors(1 / size)
	for i := range f.normal {
		f.normal[i] /= factors[i/3%3] * factors[i%3]
	}
	for i := range f.right {
		f.right[i] /= factors[i%3]
	}
}

// maximise is the M step. Every variance is at least least. Prepare must follow. If the means may
// be adrift, as they are before a neighbour has been taken out of them, its points move together.
func (f *fit) maximise(least float64, adrift bool) {
	m, total := f.model(), f.weight()
	inliers := total - *f.strays
	f.Outliers = dense.Clamp((*f.strays+unseenStrays)/(total+1), dense.Tiny, maxStrays)
	for k := range f.Count {
		share := (f.counts[k] + 0.5) / (inliers + 0.5*float64(f.Count))
		if m.points != nil {
			share = 1 / float64(f.Count)
		}
		f.Shares[k] = share * (1 - f.Outliers)
	}
	switch {
	case m.points != nil:
		f.moveNeighbour(m.points, adrift)
	case m.form == density.Clusters:
		for k, count := range f.counts[:f.Count] {
			linalg.Scale(f.Offset(k), inertia/(count+inertia))
			linalg.AddScaled(f.Offset(k), 1/(count+inertia), f.first(k))
		}
	}
	f.spreadOut(m.spread, inliers+dense.Tiny)
	for k := range f.Count {
		c := f.Covariance(k)
		dense.AddDiagonal(c, f.g.Dim, max(least-f.narrowest(c), 0)+relativeFloor*f.trace(c))
	}
	f.Terms[0][0] += least
	f.Terms[1][0] += least
}

// moveNeighbour fits the gain at which a neighbour's points arrive, by least squares.
func (f *fit) moveNeighbour(points []complex128, adrift bool) {
	gain, part, centre := f.vector, f.matrix[:f.g.Dim], f.centre
	var average complex128
	if clear(centre); adrift {
		total := f.weight() - *f.strays + dense.Tiny
		for k, point := range points {
			average += point * complex(f.counts[k]/total, 0)
			linalg.AddScaled(centre, 1/total, f.first(k))
		}
	}
	energy := dense.Tiny
	clear(gain)
	for k, point := range points {
		dense.Rotate(part, f.first(k), cmplx.Conj(point-average))
		linalg.AddScaled(gain, 1, part)
		energy += f.counts[k] * dense.Power(point-average)
	}
	linalg.Scale(gain, 1/energy)
	for k, point := range points {
		dense.Rotate(f.Offset(k), gain, point-average)
		linalg.AddScaled(f.Offset(k), 1, centre)
	}
}

package score

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// The kernels keep no running maximum. Set scales all terms by one factor, so
// that they and the floor lie within the range of float32.
const (
	// topLog is log2 of the sum of every term's peak.
	topLog = 110
	// leastFloor is far above the most that terms held at leastExponent sum to.
	// A floor that is lower, 147 nats under the peaks, is raised to it.
	leastFloor = 0x1p-102
	// mostFloor swamps every term, and cannot overflow.
	mostFloor = 0x1p124
	// These keep the slope a normal float32.
	leastSpread, mostSpread = 0x1p-20, 0x1p100
	// offSpan is the distance, in standard deviations, by which the means may
	// leave a subspace and still be searched in it. It moves a log-likelihood
	// by that much for each standard deviation of the sample.
	offSpan = 2e-4
)

// Set makes the table decode by the means (m×dim) and the mixture, and keeps
// neither. It keeps the input transform and the spread. The result depends on
// the arguments alone.
func (t *MixtureTable) Set(means []float64, x *Mixture) {
	t.findCentre(means)
	t.ranks, t.own = t.ranks[:len(x.Shares)], t.own[:0]
	if len(x.Own) > 0 {
		t.own = t.own[:cap(t.own)]
	}
	// A term's peak is share·prior·volume/(2π)^(dim/2).
	unit := math.Exp2(topLog) / t.sumOfPeaks(x)
	t.floor = x.Floor * math.Pow(2*math.Pi, float64(t.dim)/2) * unit
	priors := t.precise[:t.m]
	for j := range priors {
		priors[j] = exponentOf(x.Priors[j] * unit)
	}
	for k, share := range x.Shares {
		offset := x.Offsets[k*t.dim:][:t.dim]
		if k == 0 && len(t.own) > 0 {
			t.setOwn(means, offset, x.Own, share, priors)
		} else {
			t.setShared(k, means, offset, t.precision(x, k), share, priors)
		}
	}
	t.setMasses(x.Priors[:t.m])
	t.SetSpread(t.spread)
}

// Spread returns what SetSpread has set.
func (t *MixtureTable) Spread() float64 { return t.spread }

// SetSpread makes the table decode as if every precision were divided by
// spread, in the normalisers too, under the same Floor. Its cost is a few
// multiplications for each bit of a symbol.
func (t *MixtureTable) SetSpread(spread float64) {
	t.spread = dense.Clamp(spread, leastSpread, mostSpread)
	t.slope = float32(-perNat / 2 / t.spread)
	// Only ratios count, so the floor rises where every peak would fall.
	floor := t.floor
	for range t.dim / 2 {
		floor *= t.spread
	}
	if t.dim%2 == 1 {
		floor *= math.Sqrt(t.spread)
	}
	floor = dense.Clamp(floor, leastFloor, mostFloor)
	for level := range t.masses {
		for i, mass := range &t.masses[level] {
			t.floors[level][i] = float32(dense.Clamp(floor*float64(mass), 0x1p-126, mostFloor))
		}
	}
}

func (t *MixtureTable) precision(x *Mixture, k int) []float64 {
	return x.Precisions[k*t.dim*t.dim:][:t.dim*t.dim]
}

// sumOfPeaks returns the sum of share·prior·volume over all terms.
func (t *MixtureTable) sumOfPeaks(x *Mixture) (sum float64) {
	for k, share := range x.Shares {
		if k > 0 || len(t.own) == 0 {
			_, volume := t.whiten(t.precision(x, k))
			sum += share * volume
			continue
		}
		for j, prior := range x.Priors[:t.m] {
			_, _, _, volume := triangle(x.Own[j*t.dim*t.dim:], t.dim)
			sum += share * prior * volume
		}
	}
	return sum
}

// setShared lays out component k, given the exponents of the priors.
func (t *MixtureTable) setShared(k int, means, offset, precision []float64, share float64, priors []float64) {
	n, volume := t.place(means, precision)
	rank := n
	if n > plane {
		// As in Table.Set, a rotation that gains nothing is undone.
		if rank = t.span(n, offSpan); rank == n {
			t.place(means, precision)
		}
	}
	t.ranks[k] = max(rank, plane)
	c := t.component(k)
	clear(c.whitener)
	for i := range n {
		weights, block := t.basis[i*t.dim:][:t.dim], c.whitener[i/4*(1+t.width()):]
		block[0][i%4] = float32(-linalg.Dot(weights, t.centre) - linalg.Dot(weights, offset))
		for l, w := range weights {
			block[1+l][i%4] = float32(w)
		}
	}
	clear(c.groups)
	lift := perNat * math.Log(share*volume)
	for j, prior := range priors {
		group := c.groups[j/4*(1+c.rank):]
		group[0][j%4] = float32(prior + lift)
		for i := range rank {
			group[1+i][j%4] = float32(-t.points[i*t.m+j])
		}
	}
}

// setOwn is setShared for component 0, with a precision for each codeword.
func (t *MixtureTable) setOwn(means, offset, precisions []float64, share float64, priors []float64) {
	t.ranks[0] = 0
	for j, prior := range priors {
		var centre [plane]float64
		for i, b := range offset {
			centre[i] = means[j*t.dim+i] + b
		}
		ux, uy, vy, volume := triangle(precisions[j*t.dim*t.dim:], t.dim)
		peak := prior + perNat*math.Log(share*volume)
		for i, v := range [ownQuads]float64{peak, -ux*centre[0] - uy*centre[1], ux, uy, -vy * centre[1], vy} {
			t.own[j/4*ownQuads+i][j%4] = float32(v)
		}
	}
}

// triangle is whiten for a dim of at most 2, without pivoting. The coordinates
// are u = ux·x + uy·y and v = vy·y.
func triangle(precision []float64, dim int) (ux, uy, vy, volume float64) {
	ux = math.Sqrt(precision[0])
	if dim == 1 {
		return ux, 0, 0, ux
	}
	uy = precision[1] / ux
	vy = math.Sqrt(max(precision[3]-uy*uy, singular*precision[3]))
	return ux, uy, vy, ux * vy
}

// setMasses sums the priors as the soft kernel sums the terms.
func (t *MixtureTable) setMasses(priors []float64) {
	for level := range t.masses {
		var sums [4]float64
		for j, prior := range priors {
			sums[j>>(2*level)%4] += prior
		}
		for i, sum := range sums {
			t.masses[level][i] = float32(sum)
		}
	}
}

package density

import "math"

// planeRun is how many residuals ExplainPlane takes through each component at a time.
const planeRun = 32

// Sums are those of EM for each component: Σ 1, Σ r and the lower triangle of Σ r·rᵀ, by the
// chances that the residuals r came from it.
type Sums struct{ Counts, Firsts, Seconds []float64 }

// ExplainPlane is Explain for many residuals in the plane, at a spread of 1 and any form but
// Codeword. It adds them to the sums wherever their chance is at least faint. It returns the sum of
// their likelihoods' logarithms, and that of their chances of being strays.
func (d *Density) ExplainPlane(sums Sums, residuals []float32, faint float64) (logs, strays float64) {
	const productRun = 8 // likelihoods whose product stays in range
	var xs, ys, likelihoods [planeRun]float64
	var heights [MaxCount][planeRun]float64
	for len(residuals) >= 2 {
		n := min(len(residuals)/2, planeRun)
		for i := range n {
			xs[i], ys[i], likelihoods[i] = float64(residuals[2*i]), float64(residuals[2*i+1]), d.floor
		}
		for k := range d.Count {
			d.heightsAt(&heights[k], &likelihoods, k, xs[:n], &ys)
		}
		product := 1.0
		for i, likelihood := range likelihoods[:n] {
			likelihoods[i] = 1 / likelihood
			strays += d.floor * likelihoods[i]
			if product *= likelihood; i%productRun == productRun-1 || i == n-1 {
				logs, product = logs+math.Log(product), 1
			}
		}
		for k := range d.Count {
			sums.add(k, &heights[k], &likelihoods, xs[:n], &ys, faint)
		}
		residuals = residuals[2*n:]
	}
	return logs, strays
}

// heightsAt sets dst to component k's height at each point, and adds that to the totals.
func (d *Density) heightsAt(dst, totals *[planeRun]float64, k int, xs []float64, ys *[planeRun]float64) {
	b, p, peak, reach := [2]float64(d.Offsets[2*k:]), d.Precisions[4*k:][:4], d.heights[k], d.reach
	p00, p01, p11 := p[0]/2, p[2], p[3]/2
	for i := range min(len(xs), planeRun) {
		x, y, height := xs[i]-b[0], ys[i]-b[1], 0.0
		if exponent := p00*x*x + (p01*x+p11*y)*y; exponent < reach {
			height = peak * decay(exponent)
		}
		dst[i], totals[i] = height, totals[i]+height
	}
}

// add takes points into the sums of component k, each by its height times its inverse likelihood.
func (s Sums) add(k int, heights, inverses *[planeRun]float64, xs []float64, ys *[planeRun]float64, faint float64) {
	var count, x, y, xx, xy, yy float64
	least := math.Float64bits(faint)
	for i := range min(len(xs), planeRun) {
		chance := math.Float64bits(heights[i] * inverses[i])
		if chance < least { // as integers, which needs no branch
			chance = 0
		}
		w := math.Float64frombits(chance)
		wx, wy := w*xs[i], w*ys[i]
		count, x, y, xx, xy, yy = count+w, x+wx, y+wy, xx+wx*xs[i], xy+wx*ys[i], yy+wy*ys[i]
	}
	first, second := s.Firsts[2*k:][:2], s.Seconds[4*k:][:4]
	s.Counts[k], first[0], first[1] = s.Counts[k]+count, first[0]+x, first[1]+y
	second[0], second[2], second[3] = second[0]+xx, second[2]+xy, second[3]+yy
}

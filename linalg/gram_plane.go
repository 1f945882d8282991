package linalg

import "math"

// symmetric2 is a symmetric 2×2 matrix, held in registers.
type symmetric2 struct{ xx, xy, yy float64 }

// inBasis returns V·s·Vᵀ, where the rows of V are (cos, −sin) and (sin, cos).
func (s symmetric2) inBasis(cos, sin float64) symmetric2 {
	cc, cs, ss := cos*cos, cos*sin, sin*sin
	return symmetric2{cc*s.xx - 2*cs*s.xy + ss*s.yy, cs*(s.xx-s.yy) + (cc-ss)*s.xy, ss*s.xx + 2*cs*s.xy + cc*s.yy}
}

// gram2 returns V·HᵀH·Vᵀ for an H of two columns, and the V of inBasis.
func gram2(h []float64, cos, sin float64) (g symmetric2) {
	for i := 1; i < len(h); i += 2 {
		x, y := cos*h[i-1]-sin*h[i], sin*h[i-1]+cos*h[i]
		g = symmetric2{g.xx + x*x, g.xy + x*y, g.yy + y*y}
	}
	return g
}

// projectGramPlane is the method of dual for an H of two columns. One rotation
// decomposes E, and the Newton equation has three unknowns. If it reports false,
// it has changed nothing.
func projectGramPlane(h []float64, k *[4]float64) bool {
	k0, a := symmetric2{k[0], k[2], k[3]}, gram2(h, 1, 0)
	if !withinDualRange(a.xx + a.yy + math.Abs(k0.xx) + math.Abs(k0.xy) + math.Abs(k0.yy)) {
		return false
	}
	e := symmetric2{a.xx - k0.xx, a.xy - k0.xy, a.yy - k0.yy}
	if e.xx < 0 && e.xx*e.yy > e.xy*e.xy {
		k[1] = k[2]
		return true
	}
	cos, sin := 1.0, 0.0
	for step := range dualSteps {
		if e.xy*e.xy > smallestSquare {
			var r rotation
			r.set(0, 1, e.xx, e.yy, e.xy)
			cos, sin, e.xx, e.yy = cos*r.cos-sin*r.sin, sin*r.cos+cos*r.sin, r.pp, r.qq
		}
		a = gram2(h, cos, sin)
		if step == 0 {
			e.xx, e.yy = firstGuess(e.xx, a.xx), firstGuess(e.yy, a.yy)
		}
		ux, uy := shrinkage(e.xx), shrinkage(e.yy)
		b, wall := symmetric2{ux * ux * a.xx, ux * uy * a.xy, uy * uy * a.yy}, k0.inBasis(cos, sin)
		r := symmetric2{b.xx - wall.xx - e.xx, b.xy - wall.xy, b.yy - wall.yy - e.yy}
		size := b.xx + b.yy + math.Abs(e.xx) + math.Abs(e.yy)
		if !withinDualRange(size) {
			return false
		}
		if blur := roundingMargin * epsilon * size; r.xx*r.xx+2*r.xy*r.xy+r.yy*r.yy <= blur*blur {
			shrink := symmetric2{ux, 0, uy}.inBasis(cos, -sin)
			for i := 1; i < len(h); i += 2 {
				h[i-1], h[i] = shrink.xx*h[i-1]+shrink.xy*h[i], shrink.xy*h[i-1]+shrink.yy*h[i]
			}
			b, slack := gram2(h, 1, 0), symmetric2{positivePart(-e.xx), 0, positivePart(-e.yy)}.inBasis(cos, -sin)
			k[0], k[1], k[2], k[3] = b.xx+slack.xx, b.xy+slack.xy, b.xy+slack.xy, b.yy+slack.yy
			return true
		}
		// Each diagonal unknown meets only the off-diagonal one, and is eliminated.
		wx, wy, omega := 2*ux*dividedDifference(e.xx, e.xx), 2*uy*dividedDifference(e.yy, e.yy), dividedDifference(e.xx, e.yy)
		px, py, coupling := 1/(1+2*wx*b.xx), 1/(1+2*wy*b.yy), 4*omega*b.xy
		xy := (r.xy - b.xy*(wx*px*r.xx+wy*py*r.yy)) /
			(1 + 2*omega*(ux*b.yy+uy*b.xx) - coupling*b.xy*(wx*px*ux+wy*py*uy))
		e = symmetric2{e.xx + px*(r.xx-coupling*ux*xy), xy, e.yy + py*(r.yy-coupling*uy*xy)}
	}
	return false
}

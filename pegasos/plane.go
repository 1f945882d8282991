package pegasos

import "github.com/marginrx/marginrx/linalg"

// symmetric2 is a symmetric 2×2 matrix, held in registers.
type symmetric2 struct{ xx, xy, yy float64 }

func (s symmetric2) times(v point) point {
	return point{s.xx*v.x + s.xy*v.y, s.xy*v.x + s.yy*v.y}
}

// plusOuter adds weight·u·vᵀ, with both off-diagonal entries summed in xy.
func (s symmetric2) plusOuter(weight float64, u, v point) symmetric2 {
	v = point{weight * v.x, weight * v.y}
	return symmetric2{s.xx + u.x*v.x, s.xy + (u.x*v.y + u.y*v.x), s.yy + u.y*v.y}
}

// stepPlane is step for I,Q samples and no H, in place.
func (m *additive) stepPlane(precision linalg.Matrix, batch []sample, t float64) error {
	c, p, stored := m.config, m.partition, (*[4]float64)(precision.Data)
	s, rate := symmetric2{stored[0], stored[2], stored[3]}, 1/t

	var move symmetric2 // the gradient times 1/(λt)
	for group, weight := range p.weights {
		var delta point
		if group < p.singles.Rows {
			delta = pointAt(p.singles.Data, group)
		} else {
			delta = widestInPlane(p.corners, s)
		}
		move = move.plusOuter(2*weight*rate, s.times(delta), delta)
	}
	x, hingeRate := c.Codebook.Data, -1/(c.Lambda*t*float64(len(batch)))
	for i := range batch {
		b := &batch[i]
		noise, delta := pointAt(b.y, 0), pointAt(x, b.p).minus(pointAt(x, b.q))
		if b.sent != Noise {
			noise = noise.minus(pointAt(x, b.sent))
		}
		a := point{noise.x + c.TrainSNR/2*delta.x, noise.y + c.TrainSNR/2*delta.y}
		if a.dot(s.times(delta)) < 1 {
			move = move.plusOuter(hingeRate, a, delta)
		}
	}

	xy := s.xy - c.offDiagonal()*move.xy
	stored[0], stored[1], stored[2], stored[3] = s.xx-move.xx, xy, xy, s.yy-move.yy
	err := m.psd.Project(precision)
	if err != nil {
		*stored = [4]float64{s.xx, s.xy, s.xy, s.yy}
	}
	return err
}

func widestInPlane(corners []point, s symmetric2) (widest point) {
	longest := -1.0
	for _, delta := range corners {
		image := s.times(delta)
		if length := image.dot(image); length > longest {
			longest, widest = length, delta
		}
	}
	return widest
}

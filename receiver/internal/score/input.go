package score

import (
	"math"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// wild is the size of coordinate from which a vector is mapped again in
// float64. Its square overflows float32, which is how the filter kernel
// reports it, and below it no score can overflow.
const wild = 0x1p65

// SetInput makes the table decode (y − pivot)/gain. The gain acts on each I,Q
// pair, or by its real part alone if dim is odd. Any grid stays.
func (t *Table) SetInput(pivot []float64, gain complex128) {
	for i := range t.pivot {
		t.pivot[i] = pivot[i]
	}
	t.gain = gain
	t.fold()
}

// fold merges the input transform with the model's map, into taps.
//
// The filter of two coordinates a and b is a quad (a₀, b₀, 0, 0) and then,
// for each pair x, y of reals, the quads (x₀, y₀, 0, 0) and (ax, bx, ay, by):
// a = a₀ + Σ ax·(x−x₀) + ay·(y−y₀). Subtracting the origin first keeps a large
// offset out of the products, and a₀ makes up for rounding it to float32.
func (t *Table) fold() {
	d, re, im := t.dim, real(t.gain), imag(t.gain)
	if d%2 == 1 {
		im = 0
	}
	norm := 1 / (re*re + im*im)
	invRe, invIm := re*norm, im*norm
	taps := t.taps
	for k := 0; k < t.rank; k += 2 {
		a, b := t.basis[k*d:][:d], t.basis[(k+1)*d:][:d]
		var a0, b0 float64
		for i := 0; i < d; i += 2 {
			var x0, y0, ax, ay, bx, by float64
			switch {
			case i+1 < d:
				cx, cy := t.centre[i], t.centre[i+1]
				x0, y0 = t.pivot[i]+re*cx-im*cy, t.pivot[i+1]+re*cy+im*cx
				ax, ay = a[i]*invRe-a[i+1]*invIm, a[i+1]*invRe+a[i]*invIm
				bx, by = b[i]*invRe-b[i+1]*invIm, b[i+1]*invRe+b[i]*invIm
			default: // the last pair of an odd vector starts one real early
				y0, ay, by = t.pivot[i]+re*t.centre[i], a[i]*invRe, b[i]*invRe
			}
			origin, weights := &taps[1+i], &taps[2+i]
			origin[0], origin[1] = float32(x0), float32(y0)
			weights[0], weights[1], weights[2], weights[3] = float32(ax), float32(bx), float32(ay), float32(by)
			dx, dy := float64(origin[0])-x0, float64(origin[1])-y0
			a0 += ax*dx + ay*dy
			b0 += bx*dx + by*dy
		}
		taps[0][0], taps[0][1] = float32(a0), float32(b0)
		taps = taps[t.tapCount():]
	}
}

// project maps n vectors, which are whole tiles or less than one, to the
// leading columns of z. It returns those of them that are not finite.
func (t *Table) project(samples []float32, stride, n int) []uint16 {
	var energy float32
	switch {
	case t.dim == 1:
		energy = filterLine((*[2]row)(t.z), n, samples, stride, t.taps)
	case n < tile:
		energy = t.filterAll(tile, t.staged, t.stage(samples, stride, n))
	default:
		energy = t.filterAll(n, samples, stride)
	}
	if energy <= math.MaxFloat32 {
		return nil
	}
	return t.repair(samples, stride, n)
}

// filterAll fills n columns of z, and returns their energy.
func (t *Table) filterAll(n int, samples []float32, stride int) (energy float32) {
	count := t.tapCount()
	for k := 0; k < t.rank; k += 2 {
		energy += filter((*[2]row)(t.z[k:]), n, samples, stride, t.dim, t.taps[k/2*count:][:count], t.vector)
	}
	return energy
}

// stage copies n < tile vectors to a whole tile, so that they meet the same
// arithmetic as all others, and returns their stride there.
func (t *Table) stage(samples []float32, stride, n int) int {
	clear(t.staged)
	if stride <= t.dim {
		copy(t.staged, samples[:(n-1)*stride+t.dim])
		return stride
	}
	step := t.dim + 1 // not dim, since packed pairs have a kernel of their own
	for i := range n {
		copy(t.staged[i*step:], samples[i*stride:][:t.dim])
	}
	return step
}

// repair gives every wild column of z a value that is safe to search, and
// returns the columns whose vectors are not finite.
func (t *Table) repair(samples []float32, stride, n int) []uint16 {
	bad, z := t.bad[:0], t.z[:t.rank]
	for i := range wholeTiles(n) {
		if tame(z, i, wild) {
			continue
		}
		for k := range z {
			z[k][i] = 0
		}
		if i >= n {
			continue
		}
		if y := samples[i*stride:][:t.dim]; dense.Finite(y) {
			t.projectFar(i, y)
		} else {
			bad = append(bad, uint16(i))
		}
	}
	return bad
}

// projectFar maps y to a column of z in float64, and draws it in along its ray
// until it is not wild. So far out, only the direction decides.
func (t *Table) projectFar(column int, y []float32) {
	v := t.work[:t.dim]
	transform(v, y, t.pivot, t.gain)
	linalg.AddScaled(v, -1, t.centre)
	z, peak := t.factor[:t.rank], wild
	for k := range z {
		z[k] = 0
		for i, w := range t.basis[k*t.dim:][:t.dim] {
			z[k] += w * v[i]
		}
		peak = max(peak, math.Abs(z[k]))
	}
	if peak <= math.MaxFloat64 {
		for k := range z {
			t.z[k][column] = float32(z[k] * (wild / peak))
		}
	}
}

// transform sets v to (y − pivot)/gain, as SetInput defines that.
func transform(v []float64, y []float32, pivot []float64, gain complex128) {
	for i := range v {
		v[i] = float64(y[i]) - pivot[i]
	}
	if len(v)%2 == 1 {
		linalg.Scale(v, 1/real(gain))
	} else {
		for i := 0; i < len(v); i += 2 {
			turned := complex(v[i], v[i+1]) / gain
			v[i], v[i+1] = real(turned), imag(turned)
		}
	}
}

// tame reports whether every coordinate in a column of z is below the limit.
func tame(z []row, column int, limit float32) bool {
	for k := range z {
		if v := z[k][column]; !(v > -limit && v < limit) {
			return false
		}
	}
	return true
}

// wholeTiles rounds n up to a multiple of tile.
func wholeTiles(n int) int { return (n + tile - 1) &^ (tile - 1) }

package linalg

import "math"

// rotation is the smaller of the plane rotations that zero entry (p, q).
type rotation struct {
	p, q     int
	cos, sin float64
	pp, qq   float64 // the diagonal entries that it leaves
}

const rotationBytes = 48

// sweep zeroes each off-diagonal entry in turn, and reports whether any was above
// negligible. It goes in rounds of the pairs with one value of p + q modulo n. Those
// share no row, so the square roots of a round do not wait for one another.
func (e *Eigen) sweep(negligible float64) (rotated bool) {
	n, data := e.work.Rows, e.work.Data
	for sum := range n {
		count := 0
		for _, ends := range [2][2]int{{0, sum}, {sum + 1, n - 1}} {
			for p, q := ends[0], ends[1]; p < q; p, q = p+1, q-1 {
				if pq := data[p*n+q]; pq*pq > negligible*negligible {
					e.round[count].set(p, q, data[p*n+p], data[q*n+q], pq)
					count++
				}
			}
		}
		for i := range e.round[:count] {
			e.rotate(&e.round[i])
			rotated = true
		}
	}
	return rotated
}

func (r *rotation) set(p, q int, pp, qq, pq float64) {
	half := (qq - pp) / 2
	radius := math.Copysign(math.Sqrt(half*half+pq*pq), half)
	adjacent := half + radius
	tan, cos := pq/adjacent, math.Sqrt(adjacent/(2*radius))
	r.p, r.q, r.cos, r.sin, r.pp, r.qq = p, q, cos, tan*cos, pp-tan*pq, qq+tan*pq
}

// rotate applies r to both sides of work, and to the vectors.
func (e *Eigen) rotate(r *rotation) {
	n, p, q, cos, sin := e.work.Rows, r.p, r.q, r.cos, r.sin
	vecP, vecQ := e.Vectors.Data[p*n:][:n], e.Vectors.Data[q*n:][:n]
	for k, x := range vecP {
		y := vecQ[k]
		vecP[k], vecQ[k] = cos*x-sin*y, sin*x+cos*y
	}
	data := e.work.Data
	rowP, rowQ := data[p*n:][:n], data[q*n:][:n]
	for k, x := range rowP {
		y := rowQ[k]
		x, y = cos*x-sin*y, sin*x+cos*y
		rowP[k], rowQ[k], data[p], data[q] = x, y, x, y
		p, q = p+n, q+n
	}
	rowP[r.p], rowP[r.q], rowQ[r.p], rowQ[r.q] = r.pp, 0, 0, r.qq
}

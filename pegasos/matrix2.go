package pegasos

import "math"

// point is a vector in the plane.
type point struct{ x, y float64 }

func pointAt(pairs []float64, i int) point { return point{pairs[2*i], pairs[2*i+1]} }

func (p point) plus(q point) point    { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) dot(q point) float64   { return p.x*q.x + p.y*q.y }
func (p point) cross(q point) float64 { return p.x*q.y - p.y*q.x }

// matrix2 is a 2×2 matrix, by rows. As a struct, it can stay in registers.
type matrix2 struct{ xx, xy, yx, yy float64 }

func matrixOf(data []float64) matrix2 {
	a := (*[4]float64)(data)
	return matrix2{a[0], a[1], a[2], a[3]}
}

func (m matrix2) store(data []float64) {
	a := (*[4]float64)(data)
	a[0], a[1], a[2], a[3] = m.xx, m.xy, m.yx, m.yy
}

func (m matrix2) rows() (top, bottom point) { return point{m.xx, m.xy}, point{m.yx, m.yy} }

func (m matrix2) transposed() matrix2 { return matrix2{m.xx, m.yx, m.xy, m.yy} }

func (m matrix2) times(v point) point { return point{m.xx*v.x + m.xy*v.y, m.yx*v.x + m.yy*v.y} }

// times is matrixOf(data).times(v), without the copy.
func times(data []float64, v point) point {
	a := (*[4]float64)(data)
	return point{a[0]*v.x + a[1]*v.y, a[2]*v.x + a[3]*v.y}
}

func (m matrix2) product(n matrix2) matrix2 {
	return matrix2{m.xx*n.xx + m.xy*n.yx, m.xx*n.xy + m.xy*n.yy, m.yx*n.xx + m.yy*n.yx, m.yx*n.xy + m.yy*n.yy}
}

func (m matrix2) dot(n matrix2) float64 { return m.xx*n.xx + m.xy*n.xy + m.yx*n.yx + m.yy*n.yy }

// plus returns m + weight·n.
func (m matrix2) plus(weight float64, n matrix2) matrix2 {
	return matrix2{m.xx + weight*n.xx, m.xy + weight*n.xy, m.yx + weight*n.yx, m.yy + weight*n.yy}
}

// plusOuter returns m + u·vᵀ.
func (m matrix2) plusOuter(u, v point) matrix2 {
	return matrix2{m.xx + u.x*v.x, m.xy + u.x*v.y, m.yx + u.y*v.x, m.yy + u.y*v.y}
}

// lower returns the symmetric matrix with m's lower triangle.
func (m matrix2) lower() symmetric2 { return symmetric2{m.xx, m.yx, m.yy} }

// symmetricPart takes the factor on the sum of the two entries off the diagonal.
func (m matrix2) symmetricPart(offDiagonal float64) symmetric2 {
	return symmetric2{m.xx, offDiagonal * (m.xy + m.yx), m.yy}
}

// symmetric2 is a symmetric matrix2.
type symmetric2 struct{ xx, xy, yy float64 }

func (s symmetric2) full() matrix2 { return matrix2{s.xx, s.xy, s.xy, s.yy} }

func (s symmetric2) scaled(factor float64) symmetric2 {
	return symmetric2{factor * s.xx, factor * s.xy, factor * s.yy}
}

// plus returns s + weight·t.
func (s symmetric2) plus(weight float64, t symmetric2) symmetric2 {
	return symmetric2{s.xx + weight*t.xx, s.xy + weight*t.xy, s.yy + weight*t.yy}
}

// plusSquare returns s + weight·v·vᵀ.
func (s symmetric2) plusSquare(weight float64, v point) symmetric2 {
	return symmetric2{s.xx + weight*(v.x*v.x), s.xy + weight*(v.x*v.y), s.yy + weight*(v.y*v.y)}
}

// parts returns s as quadratic takes it. A 32-bit target keeps no struct above the
// size of a point in registers, and would copy s at every turn of a loop.
func (s symmetric2) parts() (diagonal point, cross float64) { return point{s.xx, s.yy}, 2 * s.xy }

// quadratic returns vᵀ·s·v + linear·v, for the parts of s.
func quadratic(diagonal point, cross float64, linear, v point) float64 {
	return v.x*(diagonal.x*v.x+cross*v.y+linear.x) + v.y*(diagonal.y*v.y+linear.y)
}

// definite reports whether s is positive definite, and of a size whose square is finite.
func (s symmetric2) definite() bool {
	product := s.xx * s.yy
	return s.xx > 0 && product > s.xy*s.xy && product <= math.MaxFloat64
}

// reach bounds the length of the v for which vᵀ·s·v + linear·v < 1. They fill an
// ellipse. If rounding could hide its size, the bound is infinite.
func (s symmetric2) reach(linear point) float64 {
	const slack = 1e-6
	mean, determinant := (s.xx+s.yy)/2, s.xx*s.yy-s.xy*s.xy
	if !(mean > 1e-100 && determinant > slack*mean*mean) {
		return math.Inf(1)
	}
	half, inverse := (s.xx-s.yy)/2, 1/determinant
	centre := symmetric2{s.yy, -s.xy, s.xx}.scaled(inverse / 2).full().times(linear)
	inverseLeast := (mean + math.Sqrt(half*half+s.xy*s.xy)) * inverse // of the eigenvalues
	return (1 + slack) * (math.Sqrt(centre.dot(centre)) + math.Sqrt((1+centre.dot(linear)/2)*inverseLeast))
}

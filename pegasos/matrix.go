package pegasos

import "github.com/marginrx/marginrx/linalg"

// row is m.Row(i) without its checks, which cost an inner loop as much as its work.
func row(m linalg.Matrix, i int) []float64 { return m.Data[i*m.Cols:][:m.Cols] }

func squaredDistance(a, b []float64) float64 {
	var even, odd float64 // two sums, so that an addition need not wait for the last
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		u, v := a[i-1]-b[i-1], a[i]-b[i]
		even, odd = even+u*u, odd+v*v
	}
	if last := len(a) - 1; last%2 == 0 {
		even += (a[last] - b[last]) * (a[last] - b[last])
	}
	return even + odd
}

// offDiagonal is the factor on Gᵢⱼ + Gⱼᵢ in the symmetric form of a gradient G.
func (c *Config) offDiagonal() float64 {
	if c.Frobenius {
		return 0.5
	}
	return 1 // dsym (26)
}

// descendSymmetric replaces the gradient g by from − rate·g, with g first made
// symmetric.
func descendSymmetric(g, from linalg.Matrix, rate, offDiagonal float64) {
	n, rateOff := g.Rows, rate*offDiagonal
	for i := range n {
		out, start := g.Data[i*n:][:i+1], from.Data[i*n:][:i+1]
		for j, mirror := 0, i; j < len(out)-1; j, mirror = j+1, mirror+n {
			v := start[j] - rateOff*(out[j]+g.Data[mirror])
			out[j], g.Data[mirror] = v, v
		}
		out[i] = start[i] - rate*out[i]
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

package pegasos

import "github.com/marginrx/marginrx/linalg"

// row is m.Row(i) without its checks, which cost an inner loop as much as its work.
func row(m linalg.Matrix, i int) []float64 { return m.Data[i*m.Cols:][:m.Cols] }

func squaredDistance(a, b []float64) float64 {
	var sum float64
	for i, v := range b[:len(a)] {
		sum += (a[i] - v) * (a[i] - v)
	}
	return sum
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
	n := g.Rows
	for i := range n {
		for j := range i {
			v := from.Data[i*n+j] - rate*offDiagonal*(g.Data[i*n+j]+g.Data[j*n+i])
			g.Data[i*n+j], g.Data[j*n+i] = v, v
		}
		g.Data[i*n+i] = from.Data[i*n+i] - rate*g.Data[i*n+i]
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

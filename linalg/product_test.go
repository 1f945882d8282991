package linalg

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestProductsMatchDot(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for rows := range 10 {
		for cols := 1; cols < 7; cols++ {
			a, b, x := gaussian(rng, 3, cols, 1), gaussian(rng, rows, cols, 1), gaussian(rng, 1, cols+rows%3-1, 1).Data
			image, product, square := NewMatrix(1, rows), NewMatrix(3, rows), NewMatrix(rows, rows)
			soil(image, product, square)
			b.MulVec(image.Data, x)
			product.MulTransposed(a, b)
			square.mulSymmetric(b, b)
			for _, c := range [][2]Matrix{{image, {1, len(x), x}}, {product, a}, {square, b}} {
				for at, v := range c[0].Data {
					assertNear(t, fmt.Sprint(rows, "×", cols), []float64{v}, []float64{Dot(c[1].Row(at/rows), b.Row(at%rows))}, 0)
				}
			}
		}
	}
}

func TestMulTransposedIgnoresWrongShapes(t *testing.T) {
	ones := func(rows, cols, values int) Matrix {
		m := Matrix{rows, cols, make([]float64, values)}
		for i := range m.Data {
			m.Data[i] = 1
		}
		return m
	}
	for _, c := range [][3]Matrix{
		{ones(2, 4, 8), ones(2, 3, 6), ones(4, 2, 8)}, {ones(2, 4, 8), ones(3, 3, 9), ones(4, 3, 12)},
		{ones(2, 4, 8), ones(2, 3, 6), ones(4, 3, 11)}, {ones(2, 4, 8), ones(2, 3, 5), ones(4, 3, 12)},
		{ones(2, 4, 7), ones(2, 3, 6), ones(4, 3, 12)}, {ones(2, 4, 8), ones(2, -1, 0), ones(4, -1, 0)},
	} {
		if c[0].MulTransposed(c[1], c[2]); largest(c[0].Data) != 1 {
			t.Errorf("%v", c)
		}
	}
}

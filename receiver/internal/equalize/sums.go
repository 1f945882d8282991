package equalize

import (
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// sums holds Σ v·vᴴ over rows v, as a packed lower triangle.
type sums []complex128

func packed(columns int) int { return columns * (columns + 1) / 2 }

func (s sums) at(i, j int) complex128 {
	if i < j {
		return cmplx.Conj(s[packed(j)+i])
	}
	return s[packed(i)+j]
}

func (s sums) diagonal(i int) float64 { return real(s[packed(i)+i]) }

func (s sums) add(weight float64, v []complex128) {
	for i, own := range v {
		a, b, row := weight*real(own), weight*imag(own), s[packed(i):][:i+1]
		for j, other := range v[:len(row)] {
			c, d := real(other), imag(other)
			row[j] += complex(a*c+b*d, b*c-a*d)
		}
	}
}

func (s sums) fade(keep float64) {
	for i, v := range s {
		if s[i] = complex(keep*real(v), keep*imag(v)); dense.Power(v) < 1e-200 {
			s[i] = 0
		}
	}
}

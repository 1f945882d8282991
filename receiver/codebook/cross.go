package codebook

import "math"

// oddQAMStandards has the QAM with an odd number of bits. liquid-dsp's qam32 and
// qam128 are rectangles; it calls its crosses sqam32 and sqam128.
func oddQAMStandards() []standard {
	return []standard{
		crossQAM("qam32", 32),
		grayQAM("qam32-liquid", 32),
		crossQAM("qam128", 128),
		grayQAM("qam128-liquid", 128),
		mirrored("sqam32-liquid", 1+1i, 3+1i, 3+5i, 5+1i, 1+3i, 3+3i, 1+5i, 5+3i),
		mirrored("sqam128-liquid",
			1+1i, 3+1i, 1+3i, 3+3i, 7+1i, 5+1i, 7+3i, 5+3i, 7+9i, 5+9i, 7+11i, 5+11i, 9+1i, 11+1i, 9+3i, 11+3i,
			1+7i, 3+7i, 1+5i, 3+5i, 7+7i, 5+7i, 7+5i, 5+5i, 1+9i, 3+9i, 1+11i, 3+11i, 9+7i, 11+7i, 9+5i, 11+5i),
	}
}

// crossQAM moves the outer columns of a Gray rectangle, twice as wide as it is
// high, to above and below it. No cross has a Gray code. In this one, only
// neighbours across the seams differ in more than one bit.
func crossQAM(name string, size int) standard {
	rectangle := grayQAM(name, size)
	arm := math.Sqrt(float64(size / 8)) // the cross is six of these wide
	return standard{name, size, 2, func(s int) complex128 {
		p := rectangle.point(s)
		i, q := math.Abs(real(p)), math.Abs(imag(p))
		switch {
		case i < 3*arm:
		case q > arm:
			i, q = i-2*arm, 4*arm-q
		default:
			i, q = 4*arm-i, q+2*arm
		}
		return complex(math.Copysign(i, real(p)), math.Copysign(q, imag(p)))
	}}
}

// mirrored takes the first quadrant. The first bit negates I, and the second Q.
func mirrored(name string, quadrant ...complex128) standard {
	n := len(quadrant)
	return standard{name, 4 * n, 2, func(s int) complex128 {
		p, signs := quadrant[s%n], s/n
		return complex(real(p)*float64(1-signs&2), imag(p)*float64(1-2*(signs&1)))
	}}
}

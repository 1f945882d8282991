package score

import "math"

// This file defines the mixture's kernels. A term is one component's part of one
// codeword's posterior. Its exponent is its logarithm, in the unit that power takes.

const (
	// octave is the step in a float32's bits that doubles it.
	octave = 1 << 23
	// perNat is the step in an exponent that multiplies its power by e.
	perNat = octave / 2 / math.Ln2
	// unity is the exponent whose power is 1, with the ripple centred.
	unity = 127*octave - (math.Ln2/2+0.0743)*perNat
	// leastExponent is the least whose power is not denormal.
	leastExponent = 64 * octave
	// leastSum is the least sum that terms held at leastExponent do not disturb.
	leastSum = 0x1p-110
	// distant is the symbol of a vector with no sum above leastSum.
	distant = math.MaxUint16
)

// exponentOf is the inverse of power.
func exponentOf(v float64) float64 { return unity + perNat*math.Log(v) }

// power returns exp((exponent − unity)/perNat), to within ±0.0155 nats.
//
// An integer read as a float32 is an exponential, drawn with one straight line
// an octave. In the product of two, half an octave apart, most of the error cancels.
func power(exponent float32) float32 {
	root := uint32(leastExponent)
	if exponent > leastExponent {
		root = uint32(int32(exponent))
	}
	return math.Float32frombits(root) * math.Float32frombits(root+octave/2)
}

// logRatio returns 4·perNat·ln(a/b), to within 0.015 nats, by the inverse of
// the method of power.
func logRatio(a, b float32) float32 {
	return float32(keyOf(a)-keyOf(b)) + float32(keyOf(a*math.Sqrt2)-keyOf(b*math.Sqrt2))
}

// A component is the coefficients of one Gaussian. The places of the last group
// that have no codeword hold zeros, whose term is the least.
type component struct {
	// The codewords differ only in the first rank ≥ 2 whitened coordinates.
	rank int
	// For each four whitened coordinates: their constants, then the weights of
	// each row of z. It is nil if each codeword has a precision of its own.
	whitener []quad
	// For each four codewords: the exponents at their peaks, then each
	// coordinate of their centres, negated. Without a whitener, own groups.
	groups []quad
}

// An own group is four codewords' exponents at their peaks, then u₀, ux, uy, v₀
// and vy. Their squared distances are (u₀ + ux·x + uy·y)² + (v₀ + vy·y)².
const ownQuads = 6

// exponents writes the exponent of each of a component's terms, for one column
// of z: that at its peak, plus slope times the squared distance from there.
func exponents[T float32 | float64](dst []T, c *component, z []row, column int, slope T, scratch []T) {
	if c.whitener == nil {
		ownExponents(dst, c.groups, T(z[0][column]), T(z[1][column]), slope)
		return
	}
	var aside T // the squared distance from the codewords' span
	for i := range z {
		block := c.whitener[i/4*(1+len(z)):][:1+len(z)]
		v := T(block[0][i&3])
		for k := range z {
			v += T(block[1+k][i&3]) * T(z[k][column])
		}
		if scratch[i] = v; i >= c.rank {
			aside += v * v
		}
	}
	for g := c.groups; len(dst) >= 4; dst, g = dst[4:], g[1+c.rank:] {
		s0, s1, s2, s3 := aside, aside, aside, aside
		for k, v := range scratch[:c.rank] {
			p := &g[1+k]
			d0, d1, d2, d3 := v+T(p[0]), v+T(p[1]), v+T(p[2]), v+T(p[3])
			s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
		}
		p := &g[0]
		dst[0], dst[1], dst[2], dst[3] = T(p[0])+slope*s0, T(p[1])+slope*s1, T(p[2])+slope*s2, T(p[3])+slope*s3
	}
}

func ownExponents[T float32 | float64](dst []T, groups []quad, x, y, slope T) {
	for ; len(dst) >= 4; dst, groups = dst[4:], groups[ownQuads:] {
		g := (*[ownQuads]quad)(groups)
		for i := range 4 {
			u, v := T(g[1][i])+T(g[2][i])*x+T(g[3][i])*y, T(g[4][i])+T(g[5][i])*y
			dst[i] = T(g[0][i]) + slope*(u*u+v*v)
		}
	}
}

// termsGo adds a component's terms to the sums, for the columns of z from the
// given one. There are len(scratch) sums for each column.
func termsGo(sums []float32, c *component, z []row, column int, slope float32, scratch, whitened []float32) {
	for ; len(sums) > 0; sums, column = sums[len(scratch):], column+1 {
		exponents(scratch, c, z, column, slope, whitened)
		dst := sums[:len(scratch)]
		for j, e := range scratch {
			dst[j] += power(e)
		}
	}
}

// greatestGo writes the place of each column's first greatest sum, or distant.
func greatestGo(dst []uint16, sums []float32, padded int) {
	for i := range dst {
		best, symbol := keyOf(leastSum), uint32(distant)
		for j, sum := range sums[i*padded:][:padded] {
			best, symbol = better(best, symbol, keyOf(sum), uint32(j))
		}
		dst[i] = uint16(symbol)
	}
}

// oddsGo turns each column's sums into soft bits, and spoils the sums. limits
// holds the scale of a logRatio, and the least and greatest soft bit.
//
// It climbs softGo's tree, with sums for maxima. The four places of each level
// start from their floors.
func oddsGo(dst, sums []float32, bits int, floors []quad, limits *quad) {
	softBit := func(set, unset float32) float32 {
		return min(max(logRatio(set, unset)*limits[0], limits[1]), limits[2])
	}
	for padded := max(1<<bits, 4); len(dst) > 0; dst, sums = dst[bits:], sums[padded:] {
		level := sums[:padded]
		for depth := range floors {
			left := bits - 2*depth
			c0, c1, c2, c3 := floors[depth][0], floors[depth][1], floors[depth][2], floors[depth][3]
			if left == 1 {
				dst[0] = softBit(c1+level[1], c0+level[0])
				break
			}
			for g := range len(level) / 4 {
				s := (*quad)(level[4*g:])
				c0, c1, c2, c3 = c0+s[0], c1+s[1], c2+s[2], c3+s[3]
				level[g] = (s[0] + s[1]) + (s[2] + s[3])
			}
			dst[left-1], dst[left-2] = softBit(c1+c3, c0+c2), softBit(c2+c3, c0+c1)
			level = level[:len(level)/4]
		}
	}
}

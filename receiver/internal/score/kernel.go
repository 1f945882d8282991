package score

import "math"

// This file defines the kernels. The assembly computes the same, apart from
// rounding where it fuses a multiplication with an addition.

// filterGo maps n vectors of dim ≥ 2 reals to two coordinates, by taps as fold
// lays them out, and writes them to z from column at. It returns the sum of
// their squares, which is not finite if any of them is wild.
func filterGo(z *[2]row, at, n int, samples []float32, stride, dim int, taps []quad) (energy float32) {
	as, bs := z[0][at:][:n], z[1][at:][:n]
	for p := 0; p < dim; p += 2 {
		origin, w, from := taps[1+p], taps[2+p], min(p, dim-2)
		for i := range as {
			a, b := taps[0][0], taps[0][1]
			if p > 0 {
				a, b = as[i], bs[i]
			}
			x, y := samples[from]-origin[0], samples[from+1]-origin[1]
			as[i], bs[i] = a+w[0]*x+w[2]*y, b+w[1]*x+w[3]*y
			from += stride
		}
	}
	for i, a := range as {
		energy += a*a + bs[i]*bs[i]
	}
	return energy
}

// order maps a score to an integer that compares alike, because the compiler
// picks between integers without a branch, and noise defeats any predictor.
func order(score float32) int32 { return flip(int32(math.Float32bits(score))) }

// unorder is the inverse of order.
func unorder(key int32) float32 { return math.Float32frombits(uint32(flip(key))) }

func flip(v int32) int32 { return v ^ int32(uint32(v>>31)>>1) }

// planeScore returns the ordered score of codeword i in a group of rank 2.
func planeScore(group *[3]quad, i int, x, y float32) int32 {
	return order(group[0][i] + group[1][i]*x + group[2][i]*y)
}

// groupScores returns the ordered scores of a group, for one column of z.
func groupScores(group []quad, z []row, column int) (k0, k1, k2, k3 int32) {
	s0, s1, s2, s3 := group[0][0], group[0][1], group[0][2], group[0][3]
	group = group[1:][:len(z)]
	for k := range z {
		v, w := z[k][column], &group[k]
		s0, s1, s2, s3 = s0+w[0]*v, s1+w[1]*v, s2+w[2]*v, s3+w[3]*v
	}
	return order(s0), order(s1), order(s2), order(s3)
}

// better returns the second score and symbol if that score is the higher, and
// otherwise the first.
func better(key int32, symbol int, rivalKey int32, rival int) (int32, int) {
	if rivalKey > key {
		key, symbol = rivalKey, rival
	}
	return key, symbol
}

// hardGo writes the first best codeword for each leading column of z.
func hardGo(dst []uint16, z []row, groups []quad) {
	for i := range dst {
		best, symbol := int32(math.MinInt32), 0
		for j, g := 0, groups; len(g) > 0; j, g = j+4, g[1+len(z):] {
			k0, k1, k2, k3 := groupScores(g, z, i)
			best, symbol = better(best, symbol, k0, j)
			best, symbol = better(best, symbol, k1, j+1)
			best, symbol = better(best, symbol, k2, j+2)
			best, symbol = better(best, symbol, k3, j+3)
		}
		dst[i] = uint16(symbol)
	}
}

// hardPlaneGo is hardGo at rank 2.
func hardPlaneGo(dst []uint16, z *[2]row, groups []quad) {
	for i := range dst {
		x, y := z[0][i], z[1][i]
		best, symbol := int32(math.MinInt32), 0
		for j, g := 0, groups; len(g) >= 3; j, g = j+4, g[3:] {
			group := (*[3]quad)(g)
			best, symbol = better(best, symbol, planeScore(group, 0, x, y), j)
			best, symbol = better(best, symbol, planeScore(group, 1, x, y), j+1)
			best, symbol = better(best, symbol, planeScore(group, 2, x, y), j+2)
			best, symbol = better(best, symbol, planeScore(group, 3, x, y), j+3)
		}
		dst[i] = uint16(symbol)
	}
}

// softGo writes the given number of soft bits for each leading column of z.
// limits holds their scale, their least value and their greatest.
//
// It climbs a tree of fours. The best score in each of a group's four places,
// over all groups, settles the two lowest bits; each group's own best is a
// score of the next level, which settles the next two. That takes 7m/3
// comparisons, where bit by bit takes m·log2(m).
func softGo(dst []float32, z []row, groups []quad, bits int, limits *quad, maxima []int32) {
	for i := 0; len(dst) > 0; i, dst = i+1, dst[bits:] {
		level := maxima[:len(groups)/(1+len(z))]
		for left := bits; left > 0; left -= 2 {
			var c0, c1, c2, c3 int32 = math.MinInt32, math.MinInt32, math.MinInt32, math.MinInt32
			for g := range max(1<<left/4, 1) {
				var k0, k1, k2, k3 int32
				switch {
				case left == bits:
					k0, k1, k2, k3 = groupScores(groups[g*(1+len(z)):], z, i)
				case left == 1:
					k0, k1, k2, k3 = level[0], level[1], level[0], level[1]
				default:
					k0, k1, k2, k3 = level[4*g], level[4*g+1], level[4*g+2], level[4*g+3]
				}
				c0, c1, c2, c3 = max(c0, k0), max(c1, k1), max(c2, k2), max(c3, k3)
				level[g] = max(k0, k1, k2, k3)
			}
			dst[left-1] = softBit(max(c1, c3), max(c0, c2), limits)
			if left > 1 {
				dst[left-2] = softBit(max(c2, c3), max(c0, c1), limits)
			}
		}
	}
}

func softBit(set, unset int32, limits *quad) float32 {
	v := order((unorder(set) - unorder(unset)) * limits[0])
	return unorder(min(max(v, order(limits[1])), order(limits[2])))
}

const (
	int8Limit = 127
	// int8Edge is the largest float32 that rounds to int8Limit.
	int8Edge = 127.5 - 0x1p-17
	// rounder, added to a small float32, rounds it to an integer and leaves
	// that in the low bits of the sum.
	rounder = 0x1.8p23
)

// quantizeGo is Quantize.
func quantizeGo(dst []int8, llr []float32, scale float32) (clipped int) {
	dst = dst[:len(llr)]
	for i, v := range llr {
		v = float32(v * scale)
		switch {
		case v >= -int8Edge && v <= int8Edge:
			dst[i] = int8(math.Float32bits(v + rounder))
		case v > 0:
			dst[i] = int8Limit
			clipped++
		case v < 0:
			dst[i] = -int8Limit
			clipped++
		default:
			dst[i] = 0
		}
	}
	return clipped
}

// lookUpGo is hardPlaneGo over the candidates in each column's cell alone. It
// reports whether it wrote missed for any.
func lookUpGo(dst []uint16, z *[2]row, g *grid) (misses bool) {
	f := &g.frame
	for i := range dst {
		x, y := z[0][i], z[1][i]
		u := cellOf(f[0][0]+f[0][1]*x+f[0][2]*y, f[0][3])
		v := cellOf(f[1][0]+f[1][1]*x+f[1][2]*y, f[1][3])
		c := &g.lists[g.cells[v*g.side+u]]
		best, at := better(planeScore(&c.group, 0, x, y), 0, planeScore(&c.group, 1, x, y), 1)
		best, at = better(best, at, planeScore(&c.group, 2, x, y), 2)
		_, at = better(best, at, planeScore(&c.group, 3, x, y), 3)
		dst[i] = uint16(c.symbols[at&3])
		misses = misses || dst[i] == missed
	}
	return misses
}

// cellOf returns the whole part of a position, held within 0…last.
func cellOf(position, last float32) int {
	switch {
	case position > last:
		return int(last)
	case position > 0:
		return int(position)
	}
	return 0
}

package score

import (
	"math"
	"unsafe"
)

// The files kernel*.go define the kernels. The assembly computes the same,
// apart from rounding where it fuses a multiplication with an addition.

// filterGo maps n vectors of dim ≥ 2 reals to two coordinates, by taps as fold
// lays them out, and writes them to z. It returns the sum of
// their squares, which is not finite if any of them is wild.
func filterGo(z *[2]row, n int, samples []float32, stride, dim int, taps []quad) (energy float32) {
	as, bs := z[0][:n], z[1][:n]
	for p := 0; p < dim; p += 2 {
		energy = filterPair(as, bs, samples[min(p, dim-2):], stride, taps, p)
	}
	return energy
}

// filterPair adds the terms of reals p and p+1 to as and bs, or starts them if
// p is 0. It returns the sum of their squares.
func filterPair(as, bs, samples []float32, stride int, taps []quad, p int) (energy float32) {
	a0, b0, x0, y0, w := taps[0][0], taps[0][1], taps[1+p][0], taps[1+p][1], &taps[2+p]
	ax, bx, ay, by := w[0], w[1], w[2], w[3]
	bs = bs[:len(as)]
	for i, from := 0, 0; i < len(as); i, from = i+1, from+stride {
		if p > 0 {
			a0, b0 = as[i], bs[i]
		}
		x, y := samples[from]-x0, samples[from+1]-y0
		a, b := a0+ax*x+ay*y, b0+bx*x+by*y
		as[i], bs[i] = a, b
		energy += a*a + b*b
	}
	return energy
}

// filterLine is filterGo for lone reals, each the second of its pair in taps.
// It has no assembly, and fills z with zeros up to a whole tile.
func filterLine(z *[2]row, n int, samples []float32, stride int, taps []quad) (energy float32) {
	a0, y0, ay := taps[0][0], taps[1][1], taps[2][2]
	as := z[0][:n]
	for i := range as {
		a := a0 + ay*(samples[i*stride]-y0)
		as[i] = a
		energy += a * a
	}
	clear(z[0][n:wholeTiles(n)])
	clear(z[1][:wholeTiles(n)])
	return energy
}

// A key is the bits of a score. The best score of a vector is never negative
// (see fillGroups), and integers order it above all others as floats would. But
// a compiler picks between integers without a branch, which noise would defeat,
// and a CPU has more ports for them.
type key = int32

func keyOf(score float32) key { return key(math.Float32bits(score)) }

// planeGroups returns groups of rank 2 as arrays, which need no bounds checks.
func planeGroups(groups []quad) [][3]quad {
	return unsafe.Slice((*[3]quad)(groups), len(groups)/3)
}

// planeKey scores codeword i in a group of rank 2.
func planeKey(group *[3]quad, i int, x, y float32) key {
	return keyOf(group[0][i] + group[1][i]*x + group[2][i]*y)
}

// groupKeys scores a group of any rank, for one column of z.
func groupKeys(group []quad, z []row, column int) (k0, k1, k2, k3 key) {
	s0, s1, s2, s3 := group[0][0], group[0][1], group[0][2], group[0][3]
	group = group[1:][:len(z)]
	for k := range z {
		v, w := z[k][column], &group[k]
		s0, s1, s2, s3 = s0+w[0]*v, s1+w[1]*v, s2+w[2]*v, s3+w[3]*v
	}
	return keyOf(s0), keyOf(s1), keyOf(s2), keyOf(s3)
}

// better returns the second key and symbol if that key is the higher, and
// otherwise the first.
func better(best key, symbol uint32, rivalKey key, rival uint32) (key, uint32) {
	if rivalKey > best {
		best, symbol = rivalKey, rival
	}
	return best, symbol
}

// hardGo writes the first best codeword for each leading column of z.
func hardGo(dst []uint16, z []row, groups []quad) {
	for i := range dst {
		best, symbol := key(math.MinInt32), uint32(0)
		for j, g := uint32(0), groups; len(g) > 0; j, g = j+4, g[1+len(z):] {
			k0, k1, k2, k3 := groupKeys(g, z, i)
			best, symbol = better(best, symbol, k0, j)
			best, symbol = better(best, symbol, k1, j+1)
			best, symbol = better(best, symbol, k2, j+2)
			best, symbol = better(best, symbol, k3, j+3)
		}
		dst[i] = uint16(symbol)
	}
}

// hardPlaneGo is hardGo at rank 2.
func hardPlaneGo(dst []uint16, z *[2]row, groups [][3]quad) {
	for i := range dst {
		dst[i] = bestInPlane(groups, z[0][i], z[1][i])
	}
}

// bestInPlane is a function of its own so that its loop has every register.
func bestInPlane(groups [][3]quad, x, y float32) uint16 {
	best, symbol := key(math.MinInt32), uint32(0)
	for g := range groups {
		group, j := &groups[g], uint32(4*g)
		low, lowSymbol := better(planeKey(group, 0, x, y), j, planeKey(group, 1, x, y), j+1)
		high, highSymbol := better(planeKey(group, 2, x, y), j+2, planeKey(group, 3, x, y), j+3)
		low, lowSymbol = better(low, lowSymbol, high, highSymbol)
		best, symbol = better(best, symbol, low, lowSymbol)
	}
	return uint16(symbol)
}

// lookUpGo is hardPlaneGo over the candidates in each column's cell alone. It
// reports whether it wrote missed for any.
func lookUpGo(dst []uint16, z *[2]row, g *grid) (misses bool) {
	for i := range dst {
		x, y := z[0][i], z[1][i]
		c := g.listAt(x, y)
		low, lowSymbol := better(planeKey(&c.group, 0, x, y), c.symbols[0], planeKey(&c.group, 1, x, y), c.symbols[1])
		high, highSymbol := better(planeKey(&c.group, 2, x, y), c.symbols[2], planeKey(&c.group, 3, x, y), c.symbols[3])
		_, symbol := better(low, lowSymbol, high, highSymbol)
		dst[i] = uint16(symbol)
		misses = misses || dst[i] == missed
	}
	return misses
}

func (g *grid) listAt(x, y float32) *candidates {
	return &g.lists[g.cells[cellOf(&g.frame[1], x, y)*g.size[0]+cellOf(&g.frame[0], x, y)]]
}

// cellOf returns the cell along one axis, held within the grid.
func cellOf(axis *quad, x, y float32) int {
	position := axis[0] + axis[1]*x + axis[2]*y
	if position > 0 && position < axis[3] {
		return int(position)
	}
	return 0 // on the border, as the last is
}

package score

import "math"

// softGo writes the given number of soft bits for each leading column of z.
// limits holds their scale, their least value and their greatest.
//
// It climbs a tree of fours. The best score in each of a group's four places,
// over all groups, settles the two lowest bits; each group's own best is a
// score of the next level, which settles the next two. That takes 7m/3
// comparisons, where bit by bit takes m·log2(m).
func softGo(dst []float32, z []row, groups []quad, bits int, limits *quad, scratch []key) {
	scratch = scratch[:max(1<<bits, 4)]
	for i := 0; len(dst) > 0; i, dst = i+1, dst[bits:] {
		if len(z) == plane {
			planeLeaves(scratch, planeGroups(groups), z[0][i], z[1][i])
		} else {
			leaves(scratch, groups, z, i)
		}
		settle(dst[:bits], scratch, limits)
	}
}

// settle turns the ordered keys of all codewords into one vector's soft bits.
func settle(dst []float32, level []key, limits *quad) {
	for left := len(dst); left > 1; left -= 2 {
		c0, c1, c2, c3 := climb(level)
		dst[left-1] = softBit(max(c1, c3), max(c0, c2), limits)
		dst[left-2] = softBit(max(c2, c3), max(c0, c1), limits)
		level = level[:len(level)/4]
	}
	if len(dst)%2 == 1 {
		dst[0] = softBit(level[1], level[0], limits)
	}
}

// ordered makes negative keys compare as their scores do, since the best score
// with the wrong bit may be negative. It is its own inverse.
func ordered(k key) key { return k ^ key(uint32(k>>31)>>1) }

func scoreOf(k key) float32 { return math.Float32frombits(uint32(ordered(k))) }

// leaves writes every codeword's ordered key, for one column of z.
func leaves(dst []key, groups []quad, z []row, column int) {
	for ; len(dst) >= 4; dst, groups = dst[4:], groups[1+len(z):] {
		k0, k1, k2, k3 := groupKeys(groups, z, column)
		dst[0], dst[1], dst[2], dst[3] = ordered(k0), ordered(k1), ordered(k2), ordered(k3)
	}
}

// planeLeaves is leaves at rank 2.
func planeLeaves(dst []key, groups [][3]quad, x, y float32) {
	for g := range groups {
		group, keys := &groups[g], (*[4]key)(dst[4*g:4*g+4])
		keys[0], keys[1] = ordered(planeKey(group, 0, x, y)), ordered(planeKey(group, 1, x, y))
		keys[2], keys[3] = ordered(planeKey(group, 2, x, y)), ordered(planeKey(group, 3, x, y))
	}
}

// climb returns the best key in each place of a level's fours, and leaves the
// best of each four at the level's start.
func climb(level []key) (c0, c1, c2, c3 key) {
	c0, c1, c2, c3 = math.MinInt32, math.MinInt32, math.MinInt32, math.MinInt32
	for g := range level[:len(level)/4] {
		k := (*[4]key)(level[4*g : 4*g+4])
		c0, c1, c2, c3 = max(c0, k[0]), max(c1, k[1]), max(c2, k[2]), max(c3, k[3])
		level[g] = max(k[0], k[1], k[2], k[3])
	}
	return c0, c1, c2, c3
}

func softBit(set, unset key, limits *quad) float32 {
	v := ordered(keyOf((scoreOf(set) - scoreOf(unset)) * limits[0]))
	high := keyOf(limits[2])
	return scoreOf(min(max(v, ^high), high))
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

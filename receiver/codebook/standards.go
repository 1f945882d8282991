package codebook

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// The largest square QAM that each of these defines.
const (
	largestLiquidQAM = 256
	largest3GPPQAM   = 1024
)

// standards lists every named constellation. Angles are in degrees, in symbol order.
func standards() []standard {
	all := []standard{
		psk("bpsk", 180, 0),
		psk("bpsk-liquid", 0, 180),
		psk("bpsk-gnuradio", 180, 0),
		psk("bpsk-3gpp", 45, 225),
		psk("bpsk-80211", 180, 0),
		grayQAM("qpsk", 4),
		psk("qpsk-liquid", 45, 135, 315, 225),
		psk("qpsk-gnuradio", 225, 315, 135, 45),
		qam3GPP("qpsk-3gpp", 4),
		psk("qpsk-dvbs2", 45, 315, 135, 225),
		grayQAM("qpsk-80211", 4),
		grayPSK("psk8", 8),
		grayPSK("psk8-liquid", 8),
		psk("psk8-gnuradio", 22.5, 157.5, 337.5, 202.5, 67.5, 112.5, 292.5, 247.5),
		psk("psk8-dvbs2", 45, 0, 180, 225, 90, 315, 135, 270),
		grayPSK("psk16", 16),
		grayPSK("psk16-liquid", 16),
		grayPAM("pam2", 2),
		grayPAM("pam4", 4),
		grayPAM("pam8", 8),
	}
	for size := 16; size <= MaxLen; size *= 4 {
		name := fmt.Sprint("qam", size)
		all = append(all, grayQAM(name, size))
		if size <= largestLiquidQAM {
			all = append(all, grayQAM(name+"-liquid", size))
		}
		if size == 16 {
			all = append(all, listed(name+"-gnuradio",
				1-1i, -1-1i, 3-3i, -3-3i, -3-1i, 3-1i, -1-3i, 1-3i,
				-3+3i, 3+3i, -1+1i, 1+1i, 1+3i, -1+3i, 3+1i, -3+1i))
		}
		if size <= largest3GPPQAM {
			all = append(all, qam3GPP(name+"-3gpp", size))
		}
		all = append(all, grayQAM(name+"-80211", size))
	}
	return slices.Concat(all, oddQAMStandards(), apskStandards())
}

// apskStandards has rings of 4+12 and 4+12+16 points, with radii relative to the innermost.
func apskStandards() []standard {
	return []standard{
		apsk16DVBS2("2/3", 3.15),
		apsk16DVBS2("3/4", 2.85),
		apsk16DVBS2("4/5", 2.75),
		apsk16DVBS2("5/6", 2.70),
		apsk16DVBS2("8/9", 2.60),
		apsk16DVBS2("9/10", 2.57),
		apsk("apsk16-liquid", []float64{1, 2.606873}, "1111101011111010",
			210, 180, 120, 150, 240, 180, 90, 90, 300, 330, 30, 0, 270, 270, 60, 0),
		apsk32DVBS2("3/4", 2.84, 5.27),
		apsk32DVBS2("4/5", 2.72, 4.87),
		apsk32DVBS2("5/6", 2.64, 4.64),
		apsk32DVBS2("8/9", 2.54, 4.33),
		apsk32DVBS2("9/10", 2.53, 4.30),
		apsk("apsk32-liquid", []float64{1, 2.610843, 4.498216}, "22222121101011122222212120201211",
			225, 202.5, 135, 157.5, 247.5, 210, 112.5, 150, 270, 270, 90, 90, 240, 180, 120, 180,
			315, 337.5, 45, 22.5, 292.5, 330, 67.5, 30, 270, 0, 90, 180, 300, 0, 60, 0),
	}
}

func apsk16DVBS2(rate string, outer float64) standard {
	return apsk("apsk16-dvbs2-"+rate, []float64{1, outer}, "1111111111110000",
		45, 315, 135, 225, 15, 345, 165, 195, 75, 285, 105, 255, 45, 315, 135, 225)
}

func apsk32DVBS2(rate string, middle, outer float64) standard {
	return apsk("apsk32-dvbs2-"+rate, []float64{1, middle, outer}, "11111111222222221010101022222222",
		45, 75, 315, 285, 135, 105, 225, 255, 22.5, 67.5, 315, 270, 135, 90, 202.5, 247.5,
		15, 45, 345, 315, 165, 135, 195, 225, 0, 45, 337.5, 292.5, 157.5, 112.5, 180, 225)
}

// apsk puts each symbol on the ring that its digit of rings names.
func apsk(name string, radii []float64, rings string, degrees ...float64) standard {
	return standard{name, len(degrees), 2, func(s int) complex128 { return polar(radii[rings[s]-'0'], degrees[s]) }}
}

func psk(name string, degrees ...float64) standard {
	return standard{name, len(degrees), 2, func(s int) complex128 { return polar(1, degrees[s]) }}
}

func grayPSK(name string, size int) standard {
	return standard{name, size, 2, func(s int) complex128 { return polar(1, 360*float64(grayRank(s))/float64(size)) }}
}

func listed(name string, points ...complex128) standard {
	return standard{name, len(points), 2, func(s int) complex128 { return points[s] }}
}

func grayPAM(name string, size int) standard {
	return standard{name, size, 1, func(s int) complex128 { return complex(grayLevel(s, size), 0) }}
}

// grayQAM is a square or, if I has one more bit than Q, a rectangle.
func grayQAM(name string, size int) standard {
	rows := 1 << (bits.TrailingZeros(uint(size)) / 2)
	return standard{name, size, 2, func(s int) complex128 {
		return complex(grayLevel(s/rows, size/rows), grayLevel(s%rows, rows))
	}}
}

// qam3GPP follows TS 38.211 section 5.1: I and Q bits alternate, and each bit
// in turn, from the last to the first, mirrors the level built so far.
func qam3GPP(name string, size int) standard {
	level := func(bits int) float64 {
		v, edge := 0, 1
		for ; edge*edge < size; edge, bits = 2*edge, bits>>2 {
			v = (1 - 2*(bits&1)) * (edge - v)
		}
		return float64(v)
	}
	return standard{name, size, 2, func(s int) complex128 { return complex(level(s>>1), level(s)) }}
}

// grayLevel returns the odd level, of n from 1−n to n−1, that has this Gray code.
func grayLevel(code, n int) float64 { return float64(2*grayRank(code) - n + 1) }

// grayRank inverts the Gray code k ^ k>>1.
func grayRank(code int) (k int) {
	for ; code != 0; code >>= 1 {
		k ^= code
	}
	return k
}

// polar keeps points on the axes and diagonals exactly there, so that
// constellations are exactly symmetric and BPSK has no Q part at all.
func polar(radius, degrees float64) complex128 {
	within := math.Mod(degrees, 90)
	i, q := radius*math.Sin((90-within)*math.Pi/180), radius*math.Sin(within*math.Pi/180)
	for range int(degrees / 90) {
		i, q = 0-q, i // 0-q, unlike -q, never gives a negative zero
	}
	return complex(i, q)
}

package score

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// horizon is the largest coordinate that an intake hands on. At unit
	// signal power only the direction decides so far out, and float64 still
	// tells the distances to two codewords apart.
	horizon = 0x1p24
	// A gain within 1/gainRange…gainRange has taps, and samples near the
	// codebook, that are normal float32 values.
	gainRange = 0x1p100
)

// An intake turns samples into rows of (y − pivot)/gain. Unlike Table's filter
// it does not whiten, since every component has a metric of its own.
type intake struct {
	pivot   []float64
	gain    complex128
	taps    [][3]quad // the filter of each pair of reals, as Table.fold lays it out
	extreme bool      // the gain is beyond gainRange, so every vector takes float64

	z      []row
	staged [3 * tile]float32
	bad    []uint16
	work   []float64
}

func (in *intake) layout(st *store.Store, dim int) {
	in.pivot = store.Make[float64](st, dim)
	in.taps = store.Make[[3]quad](st, pairs(dim))
	in.z = store.Make[row](st, 2*pairs(dim))
	in.bad = store.Make[uint16](st, chunk)
	in.work = store.Make[float64](st, dim)
	in.set(in.pivot, 1)
}

func (in *intake) set(pivot []float64, gain complex128) {
	dim := len(in.pivot)
	copy(in.pivot, pivot[:dim])
	in.gain = gain
	re, im := real(gain), imag(gain)
	if dim%2 == 1 {
		im = 0
	}
	norm := 1 / (re*re + im*im)
	in.extreme = !(norm > 1/(gainRange*gainRange) && norm < gainRange*gainRange)
	re, im = re*norm, im*norm
	for p := range in.taps {
		// A last lone real is the second of its pair, and the first coordinate.
		x0, y0, ax, bx, ay, by := 0.0, pivot[2*p], 0.0, 0.0, re, 0.0
		if 2*p+1 < dim {
			x0, y0, ax, bx, ay, by = pivot[2*p], pivot[2*p+1], re, -im, im, re
		}
		dx, dy := float64(float32(x0))-x0, float64(float32(y0))-y0
		in.taps[p] = [3]quad{
			{float32(ax*dx + ay*dy), float32(bx*dx + by*dy)},
			{float32(x0), float32(y0)},
			{float32(ax), float32(bx), float32(ay), float32(by)},
		}
	}
}

// take maps n vectors, which are whole tiles or less than one, to the leading
// columns of z. It returns those of them that are not finite.
func (in *intake) take(samples []float32, stride, n int, vector bool) []uint16 {
	var energy float32
	for p := range in.taps {
		z, reals, taps := (*[2]row)(in.z[2*p:]), samples[2*p:], in.taps[p][:]
		switch {
		case 2*p+1 == len(in.pivot):
			energy += filterLine(z, n, reals, stride, taps)
		case n < tile:
			energy += filter(z, tile, in.staged[:], in.stage(reals, stride, n), 2, taps, vector)
		default:
			energy += filter(z, n, reals, stride, 2, taps, vector)
		}
	}
	if energy < horizon*horizon && !in.extreme {
		return nil
	}
	return in.repair(samples, stride, n)
}

// stage copies n < tile pairs to a whole tile, at a stride that meets the same
// kernel as the given one, and returns that stride.
func (in *intake) stage(reals []float32, stride, n int) int {
	step := 3
	if stride == 2 {
		step = 2
	}
	clear(in.staged[:])
	for i := range n {
		in.staged[i*step], in.staged[i*step+1] = reals[i*stride], reals[i*stride+1]
	}
	return step
}

// repair brings every column of z within the horizon, and returns the columns
// whose vectors are not finite.
func (in *intake) repair(samples []float32, stride, n int) []uint16 {
	bad := in.bad[:0]
	for i := range wholeTiles(n) {
		if !in.extreme && tame(in.z, i, horizon) {
			continue
		}
		for k := range in.z {
			in.z[k][i] = 0
		}
		if i >= n {
			continue
		}
		if y := samples[i*stride:][:len(in.pivot)]; dense.Finite(y) {
			in.takeFar(i, y)
		} else {
			bad = append(bad, uint16(i))
		}
	}
	return bad
}

// takeFar maps y to a column of z in float64, and draws it in along its ray as
// far as the horizon.
func (in *intake) takeFar(column int, y []float32) {
	transform(in.work, y, in.pivot, in.gain)
	peak := horizon
	for _, v := range in.work {
		peak = max(peak, math.Abs(v))
	}
	if peak <= math.MaxFloat64 {
		for k, v := range in.work {
			in.z[k][column] = float32(v * (horizon / peak))
		}
	}
}

package carrier

import (
	"github.com/marginrx/marginrx/receiver/internal/score"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const rotorRun = len(score.Turns{}[0])

// A rotor gives each symbol of a run its inverse gain as anchor·stepᵏ, from a table. So no symbol waits for the
// one before it, and none depends on where a call begins. A run ends after rotorRun symbols, or when anything
// else moves the gain or its step.
type rotor struct {
	run struct {
		anchor, step complex128
		next         complex128 // the inverse gain where it stopped
		done         float64    // symbols
	}

	// Derived from the step, as far as it is needed.
	turns  score.Turns
	filled int
	power  complex128 // the step to the power of filled
}

func (r *rotor) layout(st *store.Store) { store.Struct(st, "rotor", &r.run) }

func (r *rotor) resume() (possible bool) {
	r.filled, r.power = 0, 1
	return r.run.done >= 0 && r.run.done < float64(rotorRun)
}

// turn derotates planar vectors from an inverse gain, and returns that of the next.
func (r *rotor) turn(dst, samples []float32, stride int, offset, inverse, step complex128) complex128 {
	run := &r.run
	if step != run.step {
		r.filled, r.power = 0, 1
	}
	if step != run.step || inverse != run.next {
		run.anchor, run.step, run.next, run.done = inverse, step, inverse, 0
	}
	for at := 0; 2*at < len(dst); {
		first := int(run.done)
		n := min(len(dst)/2-at, rotorRun-first)
		r.fill(min(first+n+1, rotorRun))
		score.Rotate(dst[2*at:][:2*n], samples[at*stride:], stride, offset, run.anchor, &r.turns, first)
		if at += n; first+n == rotorRun {
			run.anchor *= r.power
			run.next, run.done = run.anchor, 0
		} else {
			run.next, run.done = run.anchor*complex(float64(r.turns[0][first+n]), float64(r.turns[1][first+n])), float64(first+n)
		}
	}
	return run.next
}

func (r *rotor) fill(n int) {
	power, step := r.power, r.run.step
	for k := r.filled; k < n; k++ {
		r.turns[0][k], r.turns[1][k], power = float32(real(power)), float32(imag(power)), power*step
	}
	r.filled, r.power = max(r.filled, n), power
}

// Derotate writes n vectors in the model's frame to dst, each at its own gain, and
// moves on by n symbols.
func (c *Carrier) Derotate(dst, samples []float32, stride, n int) {
	dim, offset := c.g.Dim, c.offset.applied
	if dim == 2 {
		c.inverse = c.rotor.turn(dst[:2*n], samples, stride, complex(offset[0], offset[1]), c.inverse, c.step)
		return
	}
	for i := range n {
		shift(dst[i*dim:][:dim], samples[i*stride:], offset, c.inverse, 0)
		c.inverse *= c.step
	}
}

// shift sets dst to (vector − offset)·by, plus so many times the offset.
func shift(dst, vector []float32, offset []float64, by complex128, offsets float64) {
	for k := 1; k < len(dst); k += 2 {
		y := complex(float64(vector[k-1])-offset[k-1], float64(vector[k])-offset[k]) * by
		dst[k-1], dst[k] = float32(real(y)+offsets*offset[k-1]), float32(imag(y)+offsets*offset[k])
	}
	if k := len(dst) - 1; k%2 == 0 {
		dst[k] = float32((float64(vector[k])-offset[k])*real(by) + offsets*offset[k])
	}
}

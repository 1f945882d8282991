package score

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const portableName = "Go"

// checkShapes reach every kernel, and every branch in one.
func checkShapes() []shape {
	return []shape{
		{2, 1, 1, 1}, {4, 1, 1, 3}, {2, 1, 2, 2}, {3, 2, 2, 2}, {4, 2, 2, 2}, {8, 2, 2, 2},
		{16, 2, 2, 2}, {16, 2, 2, 5}, {4, 2, 2, 1}, {27, 2, 2, 2}, {32, 2, 2, 2}, {64, 1, 1, 1}, {64, 2, 2, 2},
		{256, 2, 2, 2}, {2, 1, 3, 3}, {8, 3, 3, 3}, {16, 4, 4, 4}, {13, 5, 5, 1}, {128, 3, 7, 7},
		{64, 2, 16, 2}, {5, 9, 9, 9},
	}
}

// latticeShapes do the same for the lattice's kernels.
func latticeShapes() []latticeShape {
	return []latticeShape{
		{4, 2, 0, true}, {4, 2, -0.6, true}, {16, 2, 0, true}, {16, 2, 0.5, true}, {16, 5, 0, false}, {32, 2, 0, true}, {32, 2, -0.9, false},
		{64, 2, 0, true}, {64, 2, 0.97, true}, {256, 2, 0, true}, {256, 2, -0.3, false}, {512, 2, 0.4, true},
	}
}

// mixtureShapes do the same for the mixture's kernels.
func mixtureShapes() []mixtureShape {
	return []mixtureShape{
		{shape{2, 1, 1, 1}, 1, false}, {shape{8, 1, 1, 3}, 2, true}, {shape{2, 1, 2, 2}, 3, true}, {shape{3, 2, 2, 2}, 2, false},
		{shape{4, 2, 2, 2}, 16, false}, {shape{16, 2, 2, 2}, 1, true}, {shape{16, 2, 2, 5}, 3, false}, {shape{27, 2, 2, 1}, 2, true},
		{shape{32, 2, 2, 2}, 2, false}, {shape{128, 2, 2, 2}, 1, false}, {shape{2, 1, 3, 3}, 2, false}, {shape{13, 5, 5, 1}, 2, false},
		{shape{64, 3, 7, 7}, 1, false}, {shape{16, 4, 4, 4}, 4, false}, {shape{4, 2, 16, 2}, 2, false},
		{shape{4, 1, 4, 4}, 2, false},
	}
}

// check compares the table's results on n vectors with the plain definition.
func (c *trial) check(t *Table, n int) error {
	const scale, clip = -1.5, 6
	hard, scanned := make([]uint16, n), make([]uint16, n)
	skipped := t.Hard(hard, c.samples, c.stride) + t.Scan(scanned, c.samples, c.stride)
	var soft []float32
	if 1<<t.bits == t.m {
		soft = make([]float32, n*t.bits)
		skipped += t.Soft(soft, c.samples, c.stride, scale, clip)
	}
	if skipped != 0 {
		return fmt.Errorf("%d finite vectors were skipped", skipped)
	}
	if !slices.Equal(hard, scanned) {
		return errors.New("the grid and the scan disagree")
	}
	if err := c.verify(hard, soft, scale, clip); err != nil || !t.Quantizes() {
		return err
	}
	const factor = 30 // takes some soft bits out of range
	got, want := make([]int8, len(soft)), make([]int8, len(soft))
	if _, clipped := t.SoftInt8(got, c.samples, c.stride, scale, clip, factor); clipped != quantizeGo(want, soft, factor) || !slices.Equal(got, want) {
		return errors.New("the soft bits as bytes are not those as floats")
	}
	return nil
}

// Kernels returns the names of the kernel sets that this build can run on this
// CPU. New takes the last.
func Kernels() []string {
	if hasVector() {
		return []string{portableName, vectorName}
	}
	return []string{portableName}
}

// Check compares one of Kernels with the plain float64 definition, on random
// models of many shapes, and returns the first difference beyond rounding.
func Check(kernels string) error {
	const n = chunk + 2*tile + 3 // a whole chunk, a short one and a tail
	const noise = 0.7            // enough for some vectors to miss the grid
	vector := kernels != portableName
	for _, s := range checkShapes() {
		c := newTrial(s, n, noise, 1)
		if err := c.check(c.table(vector), n); err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
	}
	for _, s := range latticeShapes() {
		n := max(min(n, 1<<13/s.m), 2*tile+3) // the definition is slow
		c := newLatticeTrial(s, n, noise, 1)
		if err := c.check(c.table(vector), n); err != nil {
			return fmt.Errorf("lattice %v: %w", s, err)
		}
	}
	for _, s := range mixtureShapes() {
		const n, spread = 3*tile + 3, 1.5 // few, since the definition is slow
		c := newMixtureTrial(s, n, usualNoise, 1)
		if err := c.check(c.table(vector), n, spread); err != nil {
			return fmt.Errorf("mixture %v: %w", s, err)
		}
	}
	return errors.Join(checkQuantize(vector), checkRotate(vector))
}

// checkQuantize tries every quarter of a count, to well past the limits.
func checkQuantize(vector bool) error {
	const reach, scale = 601, 0.25
	llr, got := make([]float32, 2*reach), make([]int8, 2*reach)
	for i := range llr {
		llr[i] = float32(i - reach)
	}
	clipped := quantize(got, llr, scale, vector)
	for i, v := range llr {
		want := math.RoundToEven(scale * float64(v))
		if math.Abs(want) > int8Limit {
			want = math.Copysign(int8Limit, want)
			clipped--
		}
		if float64(got[i]) != want {
			return fmt.Errorf("%g is quantised to %d, not %g", scale*v, got[i], want)
		}
	}
	if clipped != 0 {
		return fmt.Errorf("the count of clipped soft bits is out by %d", clipped)
	}
	return nil
}

package score

import (
	"errors"
	"fmt"
	"slices"
)

// checkShapes reach every kernel, and every branch in one.
func checkShapes() []shape {
	return []shape{
		{2, 1, 1, 1}, {4, 1, 1, 3}, {2, 1, 2, 2}, {3, 2, 2, 2}, {4, 2, 2, 2}, {8, 2, 2, 2},
		{16, 2, 2, 2}, {16, 2, 2, 5}, {27, 2, 2, 2}, {32, 2, 2, 2}, {64, 1, 1, 1}, {64, 2, 2, 2},
		{256, 2, 2, 2}, {2, 1, 3, 3}, {8, 3, 3, 3}, {16, 4, 4, 4}, {13, 5, 5, 1}, {128, 3, 7, 7},
		{64, 2, 16, 2}, {5, 9, 9, 9},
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
	return c.verify(hard, soft, scale, clip)
}

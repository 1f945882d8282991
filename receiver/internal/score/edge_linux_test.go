package score

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// fenced returns floats between two pages that fault when they are read.
func fenced(t *testing.T) []float32 {
	t.Helper()
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 3*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	if err := syscall.Mprotect(memory[page:2*page], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&memory[page])), page/4)
}

// Guard values cannot show a read whose result is dropped; a fault does.
func TestReadsNothingBeyondTheSamples(t *testing.T) {
	const n = 2 * tile
	room := fenced(t)
	eachShape(t, n, func(t *testing.T, c *trial, table *Table) {
		want := decodeAll(table, c.samples, c.stride, n)
		for _, samples := range [][]float32{room[:len(c.samples)], room[len(room)-len(c.samples):]} {
			copy(samples, c.samples)
			if !decodeAll(table, samples, c.stride, n).equal(want) {
				t.Error("the results depend on where the samples are")
			}
		}
	})
}

func TestMixtureReadsNothingBeyondTheSamples(t *testing.T) {
	const n = 2 * tile
	room := fenced(t)
	eachMixture(t, n, func(t *testing.T, c *mixtureTrial, table *MixtureTable) {
		want := decodeMixture(table, c.samples, c.stride, n)
		for _, samples := range [][]float32{room[:len(c.samples)], room[len(room)-len(c.samples):]} {
			copy(samples, c.samples)
			if !decodeMixture(table, samples, c.stride, n).equal(want) {
				t.Error("the results depend on where the samples are")
			}
		}
	})
}

func TestFilterReadsNothingBeyondTheSamples(t *testing.T) {
	room := fenced(t)
	eachFilter(t, func(c *filterTrial) error {
		for _, n := range []int{1, tile, tile + 1} {
			size := (n-1)*c.stride + len(c.weights)
			c.Run(make([]complex64, n), room[:size], c.stride)
			c.Run(make([]complex64, n), room[len(room)-size:], c.stride)
		}
		return nil
	})
}

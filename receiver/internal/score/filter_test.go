package score

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const mostOutputs = 64

type filterTrial struct {
	Filter
	weights []complex128
	samples []float32
	stride  int
}

// eachFilter runs a test on filters of many shapes, in Go and in assembly. They
// share one Filter, so each finds the taps of another in it.
func eachFilter(t *testing.T, test func(c *filterTrial) error) {
	t.Helper()
	random, c := rand.New(rand.NewPCG(1, 0)), new(filterTrial)
	new(store.Store).Build(func(st *store.Store) { c.Layout(st, 640) })
	for _, width := range []int{640, 1, 2, 3, 16, 31} {
		for _, c.stride = range []int{1, 2, 3, 4, 40} {
			c.weights, c.samples = make([]complex128, width), make([]float32, (mostOutputs-1)*c.stride+width)
			for i := range c.weights {
				c.weights[i] = complex(random.NormFloat64(), random.NormFloat64())
			}
			for i := range c.samples {
				c.samples[i] = float32(random.NormFloat64())
			}
			c.Set(c.weights)
			for _, c.vector = range []bool{false, hasVector()} {
				if err := test(c); err != nil {
					t.Errorf("width %d, stride %d, vector %t: %v", width, c.stride, c.vector, err)
				}
			}
		}
	}
}

func (c *filterTrial) outputs(from, n int) []complex64 {
	dst := make([]complex64, n)
	c.Run(dst, c.samples[from*c.stride:][:(n-1)*c.stride+len(c.weights)], c.stride)
	return dst
}

func TestFilterIsTheSum(t *testing.T) {
	eachFilter(t, func(c *filterTrial) error {
		for i, got := range c.outputs(0, mostOutputs) {
			var want complex128
			for k, w := range c.weights {
				want += w * complex(float64(c.samples[i*c.stride+k]), 0)
			}
			if !(cmplx.Abs(complex128(got)-want) < 1e-5*float64(len(c.weights))) {
				return fmt.Errorf("output %d is %g, not %g", i, got, want)
			}
		}
		return nil
	})
}

func TestFilterOutputsDoNotDependOnTheCall(t *testing.T) {
	eachFilter(t, func(c *filterTrial) error {
		all := c.outputs(0, mostOutputs)
		for _, n := range []int{1, 7, 8, 9, 23, 61} {
			if !slices.Equal(c.outputs(3, n), all[3:][:n]) {
				return fmt.Errorf("a call for %d differs", n)
			}
		}
		return nil
	})
}

func TestFilterSpreadsANaNOverItsWindowsAlone(t *testing.T) {
	eachFilter(t, func(c *filterTrial) error {
		at := len(c.samples) / 2
		c.samples[at] = float32(math.NaN())
		for i, v := range c.outputs(0, mostOutputs) {
			if k := at - i*c.stride; cmplx.IsNaN(complex128(v)) != (k >= 0 && k < len(c.weights)) {
				return fmt.Errorf("output %d is %g", i, v)
			}
		}
		return nil
	})
}

func TestFilterDoesNotAllocate(t *testing.T) {
	eachFilter(t, func(c *filterTrial) error {
		if n := testing.AllocsPerRun(5, func() { // of several, as the runtime may allocate once by itself
			var dst [tile + 1]complex64
			c.Set(c.weights)
			c.Run(dst[:], c.samples, c.stride)
		}); n != 0 {
			return fmt.Errorf("%g allocations", n)
		}
		return nil
	})
}

package trellis

import (
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const seed = 1

var (
	nan = complex(float32(math.NaN()), 0)
	inf = complex(float32(math.Inf(1)), 0)
)

// slack allows for the bits that a metric gives up to its source.
func (c *trial) slack() float64 { return 2e-4 * float64(max(c.shape.states(), 8)) }

// Erasures after the first few samples make a case short enough to exhaust.
func TestAgreesWithExhaustiveSearch(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		count := max(12/digitBits(s.m), 1)
		if s.tail > 0 {
			count = min(count, s.memory+1) // a longer tail is decided before all is known
		}
		c := newTrial(s, vector, Block+Lag, 0.5, seed)
		for i := count; i < len(c.z); i++ {
			c.z[i] = nan
		}
		if count > 2 {
			c.z[1] = 1001
		}
		if err := c.exhaust(count).check(decide(c.Detector, c.z), c.slack()); err != nil {
			t.Error(err)
		}
	})
}

// The second block shows that Advance carries the metrics and the histories.
func TestAgreesWithTextbookSurvivors(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		var err error
		// Where rounding picks another survivor, its tail changes all that follows.
		// That is rare, and a fault is not.
		for attempt := range uint64(8) {
			c := newTrial(s, vector, 2*Block+Lag, 0.1, seed+attempt<<32)
			first := c.survive(Block + c.Ahead())
			second := c.survive(2*Block + c.Ahead())
			if err = first.check(decide(c.Detector, c.z), c.slack()); err == nil {
				c.Advance()
				err = second[Block:].check(decide(c.Detector, c.z[Block:]), c.slack())
			}
			if err == nil || s.tail == 0 {
				break
			}
		}
		if err != nil {
			t.Error(err)
		}
	})
}

func TestALoudSampleCostsEarlierOnesNoPrecision(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		if s.memory == 0 || s.tail > 3 {
			return
		}
		const at = Block + 8
		c := newTrial(s, vector, Block+Lag, 0.1, seed)
		clear(c.Tail)
		c.resend(0)
		// Erasures part the block from the sample, so that it can say nothing.
		for i := Block; i < len(c.z); i++ {
			c.z[i] = nan
		}
		want := c.survive(Block + c.Ahead())
		c.z[at] = 999
		if err := want.check(decide(c.Detector, c.z), c.slack()); err != nil {
			t.Error(err)
		}
	})
}

func TestALoudSampleCostsLaterOnesNoPrecision(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		if s.memory == 0 || s.tail > 3 {
			return
		}
		// With the past pinned and the means of its state alike, the first
		// sample says nothing, however loud.
		c := newTrial(s, vector, Block+Lag, 0.1, seed)
		state := c.pattern(c.sent[:Reach(s.m)], s.memory)
		clear(c.Means[state*s.m:][:s.m])
		c.Set(&c.Channel)
		c.z[0] = nan
		want := decide(c.Detector, c.z)
		c.z[0] = 999
		if got := decide(c.Detector, c.z); !got.equal(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// quiet returns a trial with no noise, and with real means so far apart that
// rounding cannot confuse them.
func quiet(s shape, vector bool, count int) *trial {
	c := newTrial(s, vector, count, 0, seed)
	for p, rank := range c.random.Perm(len(c.Means)) {
		c.Means[p] = complex(4*float32(rank)/float32(len(c.Means))-2, imag(c.Means[p]))
	}
	c.resend(0)
	return c
}

// resend sets the channel, and makes the samples from the given one by it.
func (c *trial) resend(from int) {
	c.Set(&c.Channel)
	for t := from; t < len(c.z); t++ {
		c.z[t] = complex64(c.mean(c.sent[:Reach(c.shape.m)+t+1]))
	}
}

func TestATailCanComeAfterBlocksWithNone(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		c := quiet(s, vector, 2*Block+Lag)
		tail := c.Tail
		c.Tail = nil
		c.resend(0)
		c.Run(c.z)
		c.Tail = tail
		c.resend(Block)
		c.Advance()
		if got, want := decide(c.Detector, c.z[Block:]).hard, c.sent[Reach(s.m)+Block:][:Block]; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestOpenFindsTheState(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		c := quiet(s, vector, Block+Lag)
		clear(c.sent[:Reach(s.m)-s.memory])
		c.resend(0)
		c.Pin(slices.Repeat([]uint16{1}, Reach(s.m)))
		c.Open()
		if got, want := decide(c.Detector, c.z).hard, c.sent[Reach(s.m):][:Block]; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestARealChannelIgnoresImaginaryParts(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		c := newTrial(s, vector, Block+Lag, 0.3, seed)
		before := decide(c.Detector, c.z)
		for i, v := range c.z {
			c.z[i] = complex(real(v), []float32{3, real(nan)}[i%2])
		}
		if same := decide(c.Detector, c.z).equal(before); same != s.real {
			t.Errorf("the results are the same: %t", same)
		}
	})
}

func TestOneImaginaryPartMakesAChannelComplex(t *testing.T) {
	c := newTrial(shape{2, 1, 1, true}, true, 0, 0, seed)
	for i, values := range [][]complex64{c.Means, c.Points, c.Tail} {
		values[0] += 1i
		if c.Set(&c.Channel); c.Detector.real {
			t.Errorf("one in slice %d is missed", i)
		}
		values[0] -= 1i
	}
}

func TestResultsDependOnChannelEntryAndSamplesAlone(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		roomy := shape{m: s.m, memory: s.memory + 1, tail: 1}
		if roomy.states() > MaxStates || roomy.states()*s.m > MaxBranches {
			roomy.memory--
		}
		c, used, copied := newTrial(s, vector, 2*Block+Lag, 0.4, seed), newTrial(roomy, vector, Block+Lag, 1, seed+1), newTrial(s, vector, Block+Lag, 1, seed+2)
		decide(used.Detector, used.z)
		decide(copied.Detector, copied.z)
		used.Set(&c.Channel)
		used.Pin(c.past(0))
		if !decide(used.Detector, c.z).equal(decide(c.Detector, c.z)) {
			t.Error("an earlier channel shows")
		}
		c.Advance()
		want := decide(c.Detector, c.z[Block:])
		if !decide(c.Detector, c.z[Block:]).equal(want) {
			t.Error("a second Run differs")
		}
		copied.CopyFrom(c.Detector)
		if !decide(copied.Detector, c.z[Block:]).equal(want) {
			t.Error("a copy differs")
		}
		copied.Open()
		copied.store.CopyFrom(&c.store)
		if !decide(copied.Detector, c.z[Block:]).equal(want) {
			t.Error("the store's state is not the whole entry")
		}
	})
}

func TestHostileValuesAreHarmless(t *testing.T) {
	hostile := []complex64{nan, inf, -inf, complex(0, real(inf)), math.MaxFloat32, -math.MaxFloat32, 1e-42, 999, -999i, 0}
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		c := newTrial(s, vector, Block+Lag, 0.3, seed)
		for _, values := range [][]complex64{nil, c.z, c.Tail, c.Points, c.Means} {
			for range len(values)/2 + min(len(values), 1) {
				values[c.random.IntN(len(values))] = hostile[c.random.IntN(len(hostile))]
			}
			c.Set(&c.Channel)
			for i := range c.entry.metrics {
				c.entry.metrics[i] = []float32{math.MaxFloat32, -math.MaxFloat32, -1, 1e-42}[c.random.IntN(4)]
			}
			for i := range c.entry.histories {
				c.entry.histories[i] = uint16(c.random.Uint32())
			}
			r := decide(c.Detector, c.z)
			c.Advance()
			if int(slices.Max(r.hard)) >= s.m {
				t.Fatalf("symbols %v", r.hard)
			}
			for _, v := range slices.Concat(r.soft, c.entry.metrics) {
				if v-v != 0 {
					t.Fatalf("soft bits %v and metrics %v", r.soft, c.entry.metrics)
				}
			}
		}
	})
}

func TestWorksBeforeSet(t *testing.T) {
	for _, size := range [][2]int{{2, 1}, {2, 256}, {64, 64}, {4096, 1}} {
		var d Detector
		new(store.Store).Build(func(st *store.Store) { d.Layout(st, size[0], size[1]) })
		if r := decide(&d, make([]complex64, Block)); slices.Max(r.hard) != 0 {
			t.Errorf("%v gives %v", size, r.hard)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, vector bool) {
		c := newTrial(s, vector, Block+Lag, 0.3, seed)
		past, flat := c.past(0), Channel{Means: c.Points}
		if n := testing.AllocsPerRun(5, func() { // of several, as the runtime may allocate once by itself
			var z [Block + Lag]complex64
			var hard [Block]uint16
			var soft [12 * Block]float32
			c.Set(&flat)
			c.Set(&c.Channel)
			c.Pin(past)
			c.Run(z[:])
			c.Hard(hard[:])
			c.Soft(soft[:])
			c.Advance()
			c.CopyFrom(c.Detector)
		}); n != 0 {
			t.Errorf("%g allocations", n)
		}
	})
}

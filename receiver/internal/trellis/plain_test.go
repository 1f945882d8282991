package trellis

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

type shape struct {
	m, memory, tail int
	real            bool
}

func (s shape) String() string {
	return fmt.Sprintf("m=%d,memory=%d,tail=%d,real=%t", s.m, s.memory, s.tail, s.real)
}

func (s shape) states() int { return int(math.Round(math.Pow(float64(s.m), float64(s.memory)))) }

// shapes reach every kernel, with fewer states than lanes and with more.
func shapes() (all []shape) {
	for _, c := range [][2]int{
		{2, 0}, {3, 0}, {16, 0}, {64, 0}, {100, 0}, {1024, 0},
		{2, 1}, {2, 2}, {2, 4}, {2, 8}, {3, 2}, {4, 1}, {4, 2}, {5, 1}, {8, 2}, {16, 1}, {32, 1},
	} {
		for _, tail := range []int{0, 3, Reach(c[0]) - c[1]} {
			all = append(all, shape{c[0], c[1], tail, false}, shape{c[0], c[1], tail, true})
		}
	}
	return all
}

// A trial is a random channel, and a detector that is pinned to its past.
type trial struct {
	shape
	Channel
	*Detector
	random *rand.Rand
	store  store.Store
	sent   []uint16 // Reach(m) symbols before the first sample, then one for each
	z      []complex64
}

func newTrial(s shape, vector bool, count int, noise float64, seed uint64) *trial {
	c := &trial{shape: s, Detector: new(Detector), random: rand.New(rand.NewPCG(seed, 0))}
	c.store.Build(func(st *store.Store) { c.Layout(st, s.m, s.states()) })
	c.vector = c.vector && vector
	c.reshape(s.memory)
	c.Channel = Channel{s.memory, c.draw(s.states()*s.m, 0.7), c.draw(s.m, 0.7), c.draw(s.tail, 0.2)}
	c.Set(&c.Channel)
	for range Reach(s.m) + count {
		c.sent = append(c.sent, uint16(c.random.IntN(s.m)))
	}
	c.z = c.draw(count, noise)
	for t := range c.z {
		c.z[t] += complex64(c.mean(c.sent[:Reach(s.m)+t+1]))
	}
	c.Pin(c.past(0))
	return c
}

func (c *trial) draw(n int, deviation float64) []complex64 {
	values := make([]complex64, n)
	for i := range values {
		values[i] = complex64(complex(deviation*c.random.NormFloat64(), deviation*c.random.NormFloat64()))
		if c.shape.real {
			values[i] = complex(real(values[i]), 0)
		}
	}
	return values
}

// past returns the symbols before sample t, as Pin takes them.
func (c *trial) past(t int) []uint16 {
	past := slices.Clone(c.sent[t:][:Reach(c.shape.m)])
	slices.Reverse(past)
	return past
}

// pattern returns the number whose digits are the last n symbols.
func (c *trial) pattern(symbols []uint16, n int) (p int) {
	for _, symbol := range symbols[len(symbols)-n:] {
		p = p*c.shape.m + int(symbol)
	}
	return p
}

func (c *trial) mean(symbols []uint16) complex128 {
	mean := complex128(c.Means[c.pattern(symbols, c.Memory+1)])
	for k, tap := range c.Tail {
		mean += complex128(tap) * complex128(c.Points[symbols[len(symbols)-2-c.Memory-k]])
	}
	return mean
}

// cost is the metric of the last of the symbols.
func (c *trial) cost(z complex64, symbols []uint16) float64 {
	if !(cmplx.Abs(complex128(z)) <= 1e3) {
		return 0
	}
	miss := complex128(z) - c.mean(symbols)
	return real(miss)*real(miss) + imag(miss)*imag(miss)
}

// A verdict is the least metric of a path through each symbol at each sample.
type verdict [][]float64

func newVerdict(count, m int) verdict {
	v := make(verdict, count)
	for t := range v {
		v[t] = slices.Repeat([]float64{math.Inf(1)}, m)
	}
	return v
}

// exhaust tries every sequence of symbols for the first count samples.
func (c *trial) exhaust(count int) verdict {
	v, reach := newVerdict(count, c.shape.m), Reach(c.shape.m)
	var try func(symbols []uint16, metric float64)
	try = func(symbols []uint16, metric float64) {
		t := len(symbols) - reach
		if t == count {
			for t, a := range symbols[reach:] {
				v[t][a] = min(v[t][a], metric)
			}
			return
		}
		for a := range uint16(c.shape.m) {
			longer := append(symbols, a) //nolint:gocritic // each branch reuses the room
			try(longer, metric+c.cost(c.z[t], longer))
		}
	}
	try(slices.Clone(c.sent[:reach]), 0)
	return v
}

// survive is the textbook DDFSE, in which each state keeps its whole path, and
// with one state the textbook DFE.
func (c *trial) survive(count int) verdict {
	type branch struct {
		from, to, symbol int
		before, cost     float64
	}
	m, states := c.shape.m, c.shape.states()
	infinite := func() []float64 { return slices.Repeat([]float64{math.Inf(1)}, states) }
	paths, metrics := make([][]uint16, states), infinite()
	start := c.pattern(c.sent[:Reach(m)], c.Memory)
	paths[start], metrics[start] = c.sent[:Reach(m)], 0
	branches := make([][]branch, count)
	for t := range count {
		nextPaths, next := make([][]uint16, states), infinite()
		for from, path := range paths {
			path = append(slices.Clip(path), 0)
			for a := 0; a < m && len(path) > 1; a++ {
				path[len(path)-1] = uint16(a)
				b := branch{from, c.pattern(path, c.Memory), a, metrics[from], c.cost(c.z[t], path)}
				branches[t] = append(branches[t], b)
				if b.before+b.cost < next[b.to] {
					next[b.to], nextPaths[b.to] = b.before+b.cost, slices.Clone(path)
				}
			}
		}
		paths, metrics = nextPaths, next
	}
	v, after := newVerdict(count, m), make([]float64, states)
	for t := count - 1; t >= 0; t-- {
		before := infinite()
		for _, b := range branches[t] {
			before[b.from] = min(before[b.from], b.cost+after[b.to])
			v[t][b.symbol] = min(v[t][b.symbol], b.before+b.cost+after[b.to])
		}
		after = before
	}
	return v
}

// results are the symbols of a Run, and its soft bits if it has any.
type results struct {
	hard []uint16
	soft []float32
}

func decide(d *Detector, z []complex64) results {
	r := results{hard: make([]uint16, Block)}
	d.Run(z)
	d.Hard(r.hard)
	if 1<<d.bits == d.m {
		r.soft = make([]float32, Block*d.bits)
		d.Soft(r.soft)
	}
	return r
}

func (r results) equal(o results) bool {
	return slices.Equal(r.hard, o.hard) && slices.Equal(r.soft, o.soft)
}

// check holds results to the start of a verdict, within rounding.
func (v verdict) check(r results, slack float64) error {
	bits := len(r.soft) / Block
	for t, metrics := range v[:min(len(v), Block)] {
		if excess := metrics[r.hard[t]] - slices.Min(metrics); excess > slack {
			return fmt.Errorf("symbol %d is %g worse than the best", t, excess)
		}
		for b, got := range r.soft[t*bits:][:bits] {
			least := [2]float64{math.Inf(1), math.Inf(1)}
			for a, metric := range metrics {
				bit := a >> (bits - 1 - b) & 1
				least[bit] = min(least[bit], metric)
			}
			if want := least[0] - least[1]; !(math.Abs(float64(got)-want) <= slack*(1+math.Abs(want))) {
				return fmt.Errorf("bit %d of symbol %d is %g, not %g", b, t, got, want)
			}
		}
	}
	return nil
}

// eachShape runs a test on every shape, in Go and in assembly.
func eachShape(t *testing.T, test func(t *testing.T, s shape, vector bool)) {
	for _, s := range shapes() {
		t.Run(s.String()+",Go", func(t *testing.T) { test(t, s, false) })
		if hasVector() && s.m&(s.m-1) == 0 {
			t.Run(s.String()+",vector", func(t *testing.T) { test(t, s, true) })
		}
	}
}

package trellis

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// floor is the best metric of a levelled row. At 0 its source would make it
	// subnormal, which some CPUs are slow to add.
	floor = 0x1p-40
	// far is the metric of a state that is ruled out. No path comes near it.
	far = 1e30
)

// A key is the bits of a metric. No metric is negative, so integers order them
// as floats would, and a compiler picks between integers without a branch.
type key = uint32

func keyOf(metric float32) key { return math.Float32bits(metric) }
func metricOf(k key) float32   { return math.Float32frombits(k) }

// keysOf views metrics as keys, which then load straight into integer registers.
func keysOf(metrics []float32) []key {
	return unsafe.Slice((*key)(unsafe.Pointer(unsafe.SliceData(metrics))), len(metrics))
}

// A section is the branches of one step of the trellis, in the order in which a
// kernel reads them. For each width states, and each of the fan branches into
// them, it has width real parts of means, width imaginary parts and width sources.
type section struct {
	states, fan, width int
	pitch              int // states, rounded up to width
	sourceMask         key
	words              []uint32
}

func (s *section) layout(st *store.Store, branches int) {
	s.words = store.Make[uint32](st, 3*branches)
}

// at returns the place in words of the first branch into a state.
func (s *section) at(state int) int {
	lane := state & (s.width - 1)
	return 3*s.fan*(state-lane) + lane
}

// shape gives branch j into state n its source, and a mean of 0.
func (s *section) shape(states, fan, width int, source func(n, j int) int) {
	s.states, s.fan, s.width, s.pitch = states, fan, width, max(states, width)
	s.sourceMask = 1<<bits.Len(uint(source(states-1, fan-1))) - 1
	s.words = s.words[:3*s.pitch*fan]
	clear(s.words)
	for n := range states {
		for j := range fan {
			s.words[s.at(n)+(3*j+2)*width] = uint32(source(n, j))
		}
	}
}

// setMeans gives branch j into state n the mean of pattern n + j·states.
func (s *section) setMeans(means []complex64) {
	for n := range s.states {
		s.setInto(n, means[n:], s.states)
	}
}

// setInto gives branch j into a state the mean at j·stride.
func (s *section) setInto(state int, means []complex64, stride int) {
	words, width := s.words[s.at(state):], s.width
	for j := range s.fan {
		mean := means[j*stride]
		words[3*j*width], words[(3*j+1)*width] = math.Float32bits(real(mean)), math.Float32bits(imag(mean))
	}
}

// open makes all the states of a row alike.
func (s *section) open(row []float32) {
	for n := range s.states {
		row[n] = floor
	}
}

// sweep makes a step for each sample, from the first of the rows to those after it.
func (s *section) sweep(rows []float32, samples []complex64, loud, erased marks, isReal bool) {
	for t := 0; t < len(samples); {
		from, to := rows[t*s.pitch:], rows[(t+1)*s.pitch:]
		if erased.has(t) {
			s.skip(to, from)
			t++
			continue
		}
		end := min(t+bits.TrailingZeros64(uint64(loud>>t<<1|erased>>t)), len(samples))
		s.steps(to, from, samples[t:end], isReal)
		if t = end; loud.has(t - 1) {
			s.level(rows[t*s.pitch:], rows[t*s.pitch:])
		}
	}
}

// skip is the step for an erasure, on which no branch costs anything.
func (s *section) skip(to, from []float32) {
	for n := range s.states {
		best := key(math.MaxUint32)
		for j := range s.fan {
			source := s.words[s.at(n)+(3*j+2)*s.width]
			best = min(best, keyOf(from[source])&^s.sourceMask|source)
		}
		to[n] = metricOf(best)
	}
}

// level sets to[n] to from[n] less the least of them, between floor and far,
// and keeps its source. from may be any finite values, as in a loaded entry.
func (s *section) level(to, from []float32) {
	from, to = from[:s.states], to[:s.states]
	least, mask := key(math.MaxUint32), s.sourceMask
	for _, k := range keysOf(from) {
		least = min(least, k)
	}
	for n, v := range from {
		to[n] = metricOf(min(keyOf(v-metricOf(least)+floor), keyOf(far))&^mask | keyOf(v)&mask)
	}
}

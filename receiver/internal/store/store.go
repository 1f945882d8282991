// Package store hands a learner its memory and knows which of it is state. One
// declaration of a buffer then serves to size, clear, copy, save and load it.
package store

import "unsafe"

// A Store allocates buffers and records those that must survive a save.
type Store struct {
	measuring bool
	bytes     int
	part      string
	wire      stateWire
	counts    []count  // where wire.Counts come from
	below     []uint32 // the bound on each of wire.Symbols
}

// count is an integer of the state: a flag, a small one that indexes something,
// or a large one.
type count struct {
	flag  *bool
	small *int
	limit int
	large *uint64
}

// Begin readies s for the given numbers of entries. A measuring store
// returns nil for every buffer and only adds up their sizes.
func (s *Store) Begin(measuring bool, floats, counts int) {
	s.measuring = measuring
	s.wire.Floats = Make[floatsWire](s, floats)[:0]
	s.wire.Counts = Make[countWire](s, counts)[:0]
	s.counts = Make[count](s, counts)[:0]
}

// Bytes returns the size of all that s has handed out.
func (s *Store) Bytes() int { return s.bytes }

// Part names the component to which the following entries belong.
func (s *Store) Part(name string) { s.part = name }

// Rounded returns about what the heap gives to an object of so many bytes: a
// small one gets a size class, and a large one whole pages.
func Rounded(bytes int) int { return bytes + min(bytes/16, 4096) }

// Make returns a buffer that is not state: scratch, or fixed at construction.
func Make[T any](s *Store, n int) []T {
	var element T
	s.bytes += Rounded(n * int(unsafe.Sizeof(element)))
	if s.measuring {
		return nil
	}
	return make([]T, n)
}

// Floats returns n values of state.
func (s *Store) Floats(name string, n int) []float64 {
	values := Make[float64](s, n)
	s.record(name, values)
	return values
}

// Float makes *p part of the state.
func (s *Store) Float(name string, p *float64) { s.record(name, unsafe.Slice(p, 1)) }

// Complex makes *p part of the state.
func (s *Store) Complex(name string, p *complex128) {
	s.record(name, unsafe.Slice((*float64)(unsafe.Pointer(p)), 2))
}

// Array makes an existing buffer part of the state.
func (s *Store) Array(name string, values []float64) { s.record(name, values) }

func (s *Store) record(name string, values []float64) {
	if !s.measuring {
		s.wire.Floats = append(s.wire.Floats, floatsWire{s.part, name, values})
	}
}

// Samples returns n float32 values of state.
func (s *Store) Samples(name string, n int) []float32 {
	values := Make[float32](s, n)
	if !s.measuring {
		s.wire.Samples = append(s.wire.Samples, samplesWire{s.part, name, values})
	}
	return values
}

// Symbols returns n values of state that are all less than below.
func (s *Store) Symbols(name string, n, below int) []uint16 {
	values := Make[uint16](s, n)
	if !s.measuring {
		s.wire.Symbols = append(s.wire.Symbols, symbolsWire{s.part, name, values})
		s.below = append(s.below, uint32(below))
	}
	return values
}

// Int makes *p, which stays between 0 and limit inclusive, part of the state.
func (s *Store) Int(name string, p *int, limit int) { s.tally(name, count{small: p, limit: limit}) }

// Bool makes *p part of the state.
func (s *Store) Bool(name string, p *bool) { s.tally(name, count{flag: p, limit: 1}) }

// Uint64 makes *p part of the state.
func (s *Store) Uint64(name string, p *uint64) { s.tally(name, count{large: p}) }

func (s *Store) tally(name string, c count) {
	if !s.measuring {
		s.wire.Counts = append(s.wire.Counts, countWire{Part: s.part, Name: name})
		s.counts = append(s.counts, c)
	}
}

func (c count) get() uint64 {
	switch {
	case c.small != nil:
		return uint64(*c.small)
	case c.large != nil:
		return *c.large
	case *c.flag:
		return 1
	}
	return 0
}

func (c count) set(value uint64) {
	switch {
	case c.small != nil:
		*c.small = int(value)
	case c.large != nil:
		*c.large = value
	default:
		*c.flag = value == 1
	}
}

// Clear zeroes the state.
func (s *Store) Clear() {
	for _, entry := range s.wire.Floats {
		clear(entry.Values)
	}
	for _, entry := range s.wire.Samples {
		clear(entry.Values)
	}
	for _, entry := range s.wire.Symbols {
		clear(entry.Values)
	}
	for _, c := range s.counts {
		c.set(0)
	}
}

// CopyFrom takes the state of a store that was laid out in the same way.
func (s *Store) CopyFrom(other *Store) {
	s.copyBuffers(&other.wire)
	for i, c := range s.counts {
		c.set(other.counts[i].get())
	}
}

func (s *Store) copyBuffers(from *stateWire) {
	for i, entry := range s.wire.Floats {
		copy(entry.Values, from.Floats[i].Values)
	}
	for i, entry := range s.wire.Samples {
		copy(entry.Values, from.Samples[i].Values)
	}
	for i, entry := range s.wire.Symbols {
		copy(entry.Values, from.Symbols[i].Values)
	}
}

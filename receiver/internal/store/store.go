// Package store hands a learner its memory and knows which of it is state. One
// declaration of a buffer then serves to size, clear, copy, save and load it.
package store

import (
	"math"
	"unsafe"
)

// A Store allocates buffers and records those that must survive a save.
type Store struct {
	measuring bool
	bytes     int // handed out
	state     int // bytes in all entries
	declared  int // entries
	entries   []entry
}

// An entry is n values of state or, with none, the name of the part that follows. A receiver has
// hundreds, so the name is held in two pieces, which pack better than a string.
type entry struct {
	text    *byte
	data    unsafe.Pointer
	n       int32
	limit   uint16 // on a symbol or an int; samples with one may be any value
	kind    kind
	textLen uint8
}

func (e *entry) name() string { return unsafe.String(e.text, e.textLen) }

type kind uint8

const (
	floatsKind kind = iota
	samplesKind
	symbolsKind
	intKind
	boolKind
	uint64Kind
	partKind
)

// sizes holds the bytes in a value of each kind.
var sizes = [...]int{floatsKind: 8, samplesKind: 4, symbolsKind: 2, intKind: int(unsafe.Sizeof(0)), boolKind: 1, uint64Kind: 8, partKind: 0}

func values[T any](e *entry) []T { return unsafe.Slice((*T)(e.data), e.n) }

func (e *entry) memory() []byte { return unsafe.Slice((*byte)(e.data), int(e.n)*sizes[e.kind]) }

// Measure returns the bytes that Build would hand to layout. Every buffer that
// layout asks for is nil.
func Measure(layout func(*Store)) int {
	var s Store
	s.lay(layout, false)
	return s.bytes
}

// Build gives layout its memory. It calls layout twice, first as Measure does.
func (s *Store) Build(layout func(*Store)) { s.lay(layout, true) }

// Nest lays out a store of its own, whose memory counts towards s.
func (s *Store) Nest(inner *Store, layout func(*Store)) {
	inner.lay(layout, !s.measuring)
	s.bytes += inner.bytes
}

func (s *Store) lay(layout func(*Store), allocate bool) {
	*s = Store{measuring: true}
	layout(s)
	declared := s.declared
	if allocate {
		*s = Store{}
	}
	if s.entries = Make[entry](s, declared)[:0]; allocate {
		layout(s)
	}
}

// Reserve counts memory that the caller allocates, and reports whether it should.
func (s *Store) Reserve(bytes int) bool {
	// A small object gets a size class, and a large one whole pages.
	s.bytes += bytes + min(bytes/24, 4096)
	return !s.measuring
}

// Make returns a buffer that is not state: scratch, or fixed at construction.
func Make[T any](s *Store, n int) []T {
	var element T
	if !s.Reserve(n * int(unsafe.Sizeof(element))) {
		return nil
	}
	return make([]T, n)
}

// Parts returns n structs that are not state, each laid out by the given function.
func Parts[T any](s *Store, n int, layout func(i int, part *T)) []T {
	parts := Make[T](s, n)
	for i := range n {
		if parts == nil {
			layout(i, new(T))
		} else {
			layout(i, &parts[i])
		}
	}
	return parts
}

// Keep returns the struct of an optional part, which it allocates the first time.
func Keep[T any](s *Store, part **T) *T {
	if s.Reserve(int(unsafe.Sizeof(**part))); *part == nil {
		*part = new(T)
	}
	return *part
}

func declare[T any](s *Store, name string, k kind, first *T, n, limit int) {
	s.state += n * sizes[k]
	if s.declared++; !s.measuring {
		s.entries = append(s.entries, entry{unsafe.StringData(name), unsafe.Pointer(first), int32(n), uint16(min(limit, math.MaxUint16)), k, uint8(len(name))})
	}
}

func buffer[T any](s *Store, name string, k kind, n, limit int) []T {
	values := Make[T](s, n)
	declare(s, name, k, unsafe.SliceData(values), n, limit)
	return values
}

// Part names the component to which the following entries belong.
func (s *Store) Part(name string) { declare[byte](s, name, partKind, nil, 0, 0) }

// Floats returns n values of state.
func (s *Store) Floats(name string, n int) []float64 {
	return buffer[float64](s, name, floatsKind, n, 0)
}

// Samples returns n float32 values of state.
func (s *Store) Samples(name string, n int) []float32 {
	return buffer[float32](s, name, samplesKind, n, 0)
}

// AnySamples is Samples for values that need not be finite.
func (s *Store) AnySamples(name string, n int) []float32 {
	return buffer[float32](s, name, samplesKind, n, 1)
}

// Pairs returns n complex values of state.
func (s *Store) Pairs(name string, n int) []complex128 {
	values := Make[complex128](s, n)
	declare(s, name, floatsKind, unsafe.SliceData(values), 2*n, 0)
	return values
}

// Symbols returns n values of state, of which none is above limit.
func (s *Store) Symbols(name string, n, limit int) []uint16 {
	return buffer[uint16](s, name, symbolsKind, n, limit)
}

// Attach makes a buffer of n values, which is nil while measuring, part of the state.
func (s *Store) Attach(name string, values []float64, n int) {
	declare(s, name, floatsKind, unsafe.SliceData(values), n, 0)
}

// Float makes *p part of the state.
func (s *Store) Float(name string, p *float64) { Struct(s, name, p) }

// Struct makes *p part of the state, as one entry. It must consist of float64 or
// complex128 values alone, and needs a new name, or a new state version, when its fields change.
func Struct[T any](s *Store, name string, p *T) {
	declare(s, name, floatsKind, p, int(unsafe.Sizeof(*p)/8), 0)
}

// Int makes *p part of the state. It stays between 0 and limit, which is below 2¹⁶.
func (s *Store) Int(name string, p *int, limit int) { declare(s, name, intKind, p, 1, limit) }

// Bool makes *p part of the state.
func (s *Store) Bool(name string, p *bool) { declare(s, name, boolKind, p, 1, 1) }

// Uint64 makes *p part of the state.
func (s *Store) Uint64(name string, p *uint64) { declare(s, name, uint64Kind, p, 1, 0) }

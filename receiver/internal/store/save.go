package store

import (
	"fmt"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/marginrx/marginrx/receiver/internal/dense"
)

// lists are the keys of stateWire. The last holds every kind from intKind on.
var lists = [...]string{floatsKind: "floats", samplesKind: "samples", symbolsKind: "symbols", intKind: "counts"}

// each visits the entries that hold values, with the name of their part.
func (s *Store) each(visit func(part string, e *entry)) {
	part := ""
	for i := range s.entries {
		if e := &s.entries[i]; e.kind == partKind {
			part = e.name()
		} else {
			visit(part, e)
		}
	}
}

// MaxSize returns the spare capacity with which Append does not allocate.
func (s *Store) MaxSize() int {
	size := (&stateWire{}).Msgsize()
	s.each(func(part string, e *entry) {
		size += (&floatsWire{Part: part, Name: e.name()}).Msgsize() + int(e.n)*(1+max(sizes[e.kind], 2)) + msgp.Uint64Size
	})
	return size
}

// Append appends the state to b, as a stateWire.
func (s *Store) Append(b []byte) (_ []byte, err error) {
	b = msgp.AppendMapHeader(b, uint32(len(lists)))
	for list, key := range lists {
		var count uint32
		s.each(func(_ string, e *entry) {
			if min(e.kind, intKind) == kind(list) {
				count++
			}
		})
		b = msgp.AppendArrayHeader(msgp.AppendString(b, key), count)
		s.each(func(part string, e *entry) {
			if min(e.kind, intKind) == kind(list) && err == nil {
				b, err = e.append(b, part)
			}
		})
	}
	return b, err
}

func (e *entry) append(b []byte, part string) ([]byte, error) {
	count := countWire{Part: part, Name: e.name()}
	switch e.kind {
	case floatsKind:
		return (&floatsWire{part, e.name(), values[float64](e)}).MarshalMsg(b)
	case samplesKind:
		return (&samplesWire{part, e.name(), values[float32](e)}).MarshalMsg(b)
	case symbolsKind:
		return (&symbolsWire{part, e.name(), values[uint16](e)}).MarshalMsg(b)
	case intKind:
		count.Value = uint64(values[int](e)[0])
	case boolKind:
		count.Value = uint64(e.memory()[0])
	default:
		count.Value = values[uint64](e)[0]
	}
	return count.MarshalMsg(b)
}

// Entries is a saved state. A key is a part and a name, as "queue/length", and a value
// is a []float64, []float32, []uint16 or uint64.
type Entries map[string]any

// Read adds the entries that Append wrote at the start of b, and returns the rest of b.
func (saved Entries) Read(b []byte) ([]byte, error) {
	var wire stateWire
	rest, err := wire.UnmarshalMsg(b)
	for _, e := range wire.Floats {
		saved[e.Part+"/"+e.Name] = e.Values
	}
	for _, e := range wire.Samples {
		saved[e.Part+"/"+e.Name] = e.Values
	}
	for _, e := range wire.Symbols {
		saved[e.Part+"/"+e.Name] = e.Values
	}
	for _, e := range wire.Counts {
		saved[e.Part+"/"+e.Name] = e.Value
	}
	return rest, err
}

// Load takes saved entries by name. One that s does not have is dropped, and one that is
// missing keeps its present value, so that entries can come and go between releases.
// After an error the state is partly loaded.
func (s *Store) Load(saved Entries) (err error) {
	s.each(func(part string, e *entry) {
		if key := part + "/" + e.name(); err == nil && saved[key] != nil && !e.take(saved[key]) {
			err = fmt.Errorf("%s is misshapen or out of range", key)
		}
	})
	return err
}

// take copies a saved value, and reports whether it is possible.
func (e *entry) take(saved any) bool {
	switch e.kind {
	case floatsKind:
		return take[float64](e, saved) && dense.Finite(values[float64](e))
	case samplesKind:
		return take[float32](e, saved) && (e.limit > 0 || dense.Finite(values[float32](e)))
	case symbolsKind:
		return take[uint16](e, saved) && slices.Max(values[uint16](e)) <= e.limit
	}
	count, ok := saved.(uint64)
	switch {
	case e.kind == uint64Kind:
		values[uint64](e)[0] = count
	case count > uint64(e.limit):
		return false
	case e.kind == intKind:
		values[int](e)[0] = int(count)
	default:
		values[bool](e)[0] = count == 1
	}
	return ok
}

func take[T any](e *entry, saved any) bool {
	from, ok := saved.([]T)
	copy(values[T](e), from)
	return ok && len(from) == int(e.n)
}

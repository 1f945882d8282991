package store

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxSize returns the spare capacity with which Append does not allocate.
func (s *Store) MaxSize() int { return s.wire.Msgsize() }

// Append appends the state to b.
func (s *Store) Append(b []byte) ([]byte, error) {
	for i, c := range s.counts {
		s.wire.Counts[i].Value = c.get()
	}
	return s.wire.MarshalMsg(b)
}

// Load takes the state that Append wrote at the start of b, and returns the
// rest of b. It changes nothing unless every entry has the expected name and
// length and a possible value.
func (s *Store) Load(b []byte) ([]byte, error) {
	var saved stateWire
	rest, err := saved.UnmarshalMsg(b)
	if err != nil {
		return nil, err
	}
	if err := s.check(&saved); err != nil {
		return nil, err
	}
	s.copyBuffers(&saved)
	for i, c := range s.counts {
		c.set(saved.Counts[i].Value)
	}
	return rest, nil
}

func (s *Store) check(saved *stateWire) error {
	own := &s.wire
	if len(saved.Floats) != len(own.Floats) || len(saved.Samples) != len(own.Samples) ||
		len(saved.Symbols) != len(own.Symbols) || len(saved.Counts) != len(own.Counts) {
		return errors.New("its entries are not those of this learner")
	}
	for i, want := range own.Floats {
		got := saved.Floats[i]
		if got.Part != want.Part || got.Name != want.Name || len(got.Values) != len(want.Values) || !finite(got.Values) {
			return impossible(want.Part, want.Name)
		}
	}
	for i, want := range own.Samples {
		got := saved.Samples[i]
		if got.Part != want.Part || got.Name != want.Name || len(got.Values) != len(want.Values) || !finite(got.Values) {
			return impossible(want.Part, want.Name)
		}
	}
	for i, want := range own.Symbols {
		got := saved.Symbols[i]
		if got.Part != want.Part || got.Name != want.Name || len(got.Values) != len(want.Values) ||
			slices.ContainsFunc(got.Values, func(v uint16) bool { return uint32(v) >= s.below[i] }) {
			return impossible(want.Part, want.Name)
		}
	}
	for i, want := range own.Counts {
		got, c := saved.Counts[i], s.counts[i]
		if got.Part != want.Part || got.Name != want.Name || c.large == nil && got.Value > uint64(c.limit) {
			return impossible(want.Part, want.Name)
		}
	}
	return nil
}

func impossible(part, name string) error {
	return fmt.Errorf("%s %s is missing, misshapen or out of range", part, name)
}

func finite[T float32 | float64](values []T) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !(math.Abs(float64(v)) <= math.MaxFloat64) })
}

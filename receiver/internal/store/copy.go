package store

// Clear zeroes the state.
func (s *Store) Clear() {
	for i := range s.entries {
		clear(s.entries[i].memory())
	}
}

// CopyFrom takes the state of a store that has the same entries. What a shorter buffer
// there lacks is zeroed.
func (s *Store) CopyFrom(other *Store) {
	for i := range s.entries {
		own := s.entries[i].memory()
		clear(own[copy(own, other.entries[i].memory()):])
	}
}

// A Checkpoint holds a copy of a store's state.
type Checkpoint []byte

// NewCheckpoint returns room for the state, all of which must have been declared.
func (s *Store) NewCheckpoint() Checkpoint { return Make[byte](s, s.state) }

// Save copies the state to a checkpoint.
func (s *Store) Save(to Checkpoint) {
	for i := range s.entries {
		to = to[copy(to, s.entries[i].memory()):]
	}
}

// Restore returns to the state that Save copied.
func (s *Store) Restore(from Checkpoint) {
	for i := range s.entries {
		from = from[copy(s.entries[i].memory(), from):]
	}
}

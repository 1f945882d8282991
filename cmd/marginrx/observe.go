package main

import (
	"fmt"

	"github.com/marginrx/marginrx/cmd/internal/frame"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/isi"
)

const (
	// pilotPiece is the most pilots whose output may wait for the receiver to lock.
	// Pieces are counted from the start of their run, so the output never depends on
	// how the input arrived.
	pilotPiece = 64
	// pilotBlock is how many pilots take effect together in Receiver.Observe.
	pilotBlock = 8
	// equalizerBlock is the same with an equaliser.
	equalizerBlock = 32
)

// observe learns from up to n pilots, decides them, and returns how many there were.
func (s *reception) observe(run frame.Run, n int) (int, error) {
	var pilots input.Pilots
	err := s.wait(func() (err error) {
		pilots, err = s.pilots.read(run, n)
		return err
	})
	if n = pilots.Len(); err != nil || n == 0 {
		return 0, err
	}
	if s.flags.track == trackOff && !s.pilots.InFirstFrame(s.window.Position) {
		s.r.SetFrozen(true)
	}
	if err := s.learnAndDecide(pilots); err != nil {
		return 0, err
	}
	s.watch.addPilots(s.window.Position, pilots, s.r)
	return n, nil
}

// learnAndDecide takes a piece of pilots block by block. The receiver decides at the
// carrier phase that it has reached, so each block is decided before the next moves
// that on. Without lock a decision is worth little, and waits for more of the piece.
// A locked equaliser decides first, as only then does it know the symbols before the block.
func (s *reception) learnAndDecide(pilots input.Pilots) error {
	n := pilots.Len()
	if s.flags.payloadOnly {
		return s.learn(pilots, 0, n)
	}
	for decided, first, last := 0, 0, 0; first < n; first = last {
		if last = min(first+pilotBlock, n); decided == first && isi.Active(s.r) && s.r.Health().Locked {
			last = min(first+equalizerBlock, n)
			if err := s.decidePilots(first, last); err != nil {
				return err
			}
			decided = last
		}
		if err := s.learn(pilots, first, last); err != nil {
			return err
		}
		if decided == last || last < n && !s.r.Health().Locked {
			continue
		}
		if err := s.decidePilots(decided, last); err != nil {
			return err
		}
		decided = last
	}
	return nil
}

func (s *reception) decidePilots(first, last int) error {
	return s.decider.decidePilots(s.window.Samples(first, last-first), last-first)
}

// learn observes a piece's pilots from first up to last, as far as they are learnable.
func (s *reception) learn(pilots input.Pilots, first, last int) (err error) {
	from, to := s.learnable(last)
	if from = max(from, first); from >= to {
		return nil
	}
	samples, known := s.window.Samples(from, to-from), pilots.Slice(from, to)
	if known.Points != nil {
		err = s.r.ObservePoints(samples, known.Points)
	} else {
		err = s.r.Observe(samples, known.Symbols)
	}
	if err != nil {
		return fmt.Errorf("learning from the pilots at sample %d: %w", s.window.Position+int64(first), withRemedy(err))
	}
	return nil
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/marginrx/marginrx/cmd/internal/diagnose"
	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/progress"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// stopGrace is how long a stopped reception may take to finish the block in
// hand. After that it is taken to be blocked on a pipe.
const stopGrace = 200 * time.Millisecond

// A reception is one run of receive.
type reception struct {
	e     *env
	flags *receiveFlags
	book  *codebook.Codebook

	// mu is held by the goroutine that runs the reception, except while it waits for
	// a file. A blocked read cannot be cancelled, so a stop takes the reception over instead.
	mu        sync.Mutex
	takenOver bool

	inputs
	out      *files.Output
	r        *receiver.Receiver
	books    []*codebook.Codebook
	framer   *framer.Framer
	decider  *decider
	watch    *pilotWatch
	misfit   *diagnose.MisfitWatch // nil if pilots judge the model
	line     *progress.Line
	position int64 // the furthest that the framer has come
	reported int64 // the position of the last health line

	lostAt                   int64 // where fixed frames were first lost, or 0
	everLocked, warnedOfLoss bool
}

var errTakenOver = errors.New("stopped")

// runUntilStopped runs the reception to the end of its input, or until a signal.
// When it returns, the receiver is the caller's alone.
func (s *reception) runUntilStopped() (err error) {
	s.e.graceful.Store(true)
	done := make(chan error, 1)
	go func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		done <- s.run()
	}()
	select {
	case err = <-done:
	case <-s.e.stopping.Done():
		select {
		case err = <-done:
		case <-time.After(stopGrace):
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.takenOver = true
	s.line.Clear()
	return err
}

// wait runs an operation that may block. It must not change the receiver.
func (s *reception) wait(operation func() error) error {
	s.mu.Unlock()
	err := operation()
	s.mu.Lock()
	if s.takenOver {
		return errTakenOver
	}
	return err
}

func (s *reception) open() (err error) {
	var opened inputs
	saved := s.r
	if err := s.wait(func() (err error) {
		opened, err = s.flags.openInputs(s.e, s.book, saved)
		return err
	}); err != nil {
		return err
	}
	if s.inputs = opened; saved == nil {
		if s.r, err = s.flags.link.newReceiver(s.book, s.rx.Dim); err != nil {
			return err
		}
	}
	if err := s.flags.tune(s.r); err != nil {
		return err
	}
	if s.framer, err = s.flags.newFramer(s.r, s.pilots); err != nil {
		return err
	}
	var out *files.Output
	if err := s.wait(func() (err error) {
		out, err = s.e.files.CreateLive(*s.flags.out.path)
		return err
	}); err != nil {
		return err
	}
	s.out, s.books, s.line = out, codebooksOf(s.r), s.e.progressLine(s.rx, out)
	s.watch = &pilotWatch{config: s.r.Config(), rx: s.rx, plan: s.pilots}
	if s.watch.config.Codebook = s.book; s.pilots.tx == nil && s.r.Trained() && !s.blind() {
		s.misfit = diagnose.NewMisfitWatch(s.r)
	}
	s.decider, err = s.flags.out.newDecider(s.r, s.out, s.flags.framing.sections)
	return err
}

// blind reports whether the receiver must find the signal without pilots.
func (s *reception) blind() bool {
	return s.r != nil && s.r.Config().Blind && !s.flags.flags.Changed("tx")
}

func (s *reception) run() error {
	if err := s.open(); err != nil {
		return err
	}
	block := make([]float32, input.BlockReals)
	for s.everLocked = !s.blind(); s.e.stopping.Err() == nil; s.line.Update(s.position) {
		var n int
		readErr := s.wait(func() (err error) {
			n, err = s.rx.Read(block)
			return err
		})
		if s.takenOver {
			return readErr
		}
		if readErr != nil {
			n = 0
			s.framer.Flush()
		}
		if err := s.consume(block[:n*s.rx.Dim]); err != nil {
			return err
		}
		if err := s.wait(s.decider.Flush); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			position := s.position
			return cmp.Or(s.out.Commit(), s.wait(func() error { return s.pilots.finish(s.rx, position) }))
		}
		if readErr != nil {
			return readErr
		}
	}
	return s.out.Commit()
}

// consume gives samples to the framer, span by span.
func (s *reception) consume(samples []float32) error {
	if s.watch.addSamples(samples); s.misfit != nil {
		warnOfMisfit(s.e, s.misfit, s.rx, samples)
	}
	for more := true; more; {
		if s.pilots.exhausted(s.position) {
			if err := s.wait(s.pilots.readPiece); err != nil {
				return err
			}
			if err := s.framer.Expect(s.pilots.pilots.Symbols, s.pilots.pilots.Points); err != nil {
				return err
			}
		}
		s.framer.Pause(s.nextLook())
		result, err := s.decider.frame(s.framer, s.books, samples)
		if err != nil {
			return fmt.Errorf("learning from the pilots at sample %d: %w", s.position, withRemedy(err))
		}
		if err := s.review(); err != nil {
			return err
		}
		samples, more = samples[result.Taken:], result.More
	}
	return nil
}

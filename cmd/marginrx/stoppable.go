package main

import (
	"errors"
	"sync"
	"syscall"
	"time"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/progress"
)

// stopGrace is how long a stopped reception may take to finish the block in
// hand. After that it is taken to be blocked on a pipe.
const stopGrace = 200 * time.Millisecond

// A stoppable is the part of a reception that lets a signal end it with its receiver whole.
type stoppable struct {
	e    *env
	line *progress.Line

	// mu is held by the goroutine that runs the reception, except while it waits for
	// a file. A blocked read cannot be cancelled, so a stop takes the reception over instead.
	mu        sync.Mutex
	takenOver bool
}

var errTakenOver = errors.New("stopped")

// runUntilStopped runs a reception to the end of its input, or until a signal.
// When it returns, the receiver is the caller's alone.
func (s *stoppable) runUntilStopped(run func() error) (err error) {
	s.e.graceful.Store(true)
	done := make(chan error, 1)
	go func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		done <- run()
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
func (s *stoppable) wait(operation func() error) error {
	s.mu.Unlock()
	err := operation()
	s.mu.Lock()
	if s.takenOver {
		return errTakenOver
	}
	return err
}

// stopped reports whether a run that returned err was ended from outside. A signal to a whole
// pipeline may also cut the input off inside a sample.
func (s *stoppable) stopped(err error) bool {
	return s.e.stopping.Err() != nil || errors.Is(err, syscall.EPIPE)
}

// create opens the output, which as a named pipe waits for its reader.
func (s *stoppable) create(path string) (*files.Output, error) {
	var out *files.Output
	if err := s.wait(func() (err error) {
		out, err = s.e.files.CreateLive(path)
		return err
	}); err != nil {
		return nil, err
	}
	return out, nil
}

// report writes a line to standard error, which may be a full pipe.
func (s *stoppable) report(line string) error {
	s.line.Clear()
	return s.wait(func() error {
		s.e.logf("%s", line)
		return nil
	})
}

func (s *stoppable) warn(warning error) {
	if warning != nil {
		s.line.Clear()
		s.e.logf("warning: %v", warning)
	}
}

package main

import (
	"cmp"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/marginrx/marginrx/cmd/internal/diagnose"
	"github.com/marginrx/marginrx/cmd/internal/frame"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/progress"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

const (
	// stopGrace is how long a stopped reception may take to finish the block in
	// hand. After that it is taken to be blocked on a pipe.
	stopGrace = 200 * time.Millisecond
)

// A reception is one run of receive.
type reception struct {
	e     *env
	flags *receiveFlags
	book  *codebook.Codebook

	// mu is held by the goroutine that runs the reception, except while it waits for
	// a file. A blocked read cannot be cancelled, so a stop takes the reception over instead.
	mu        sync.Mutex
	takenOver bool

	streams
	r        *receiver.Receiver
	window   *input.Window
	decider  *decider
	watch    *pilotWatch
	misfit   *diagnose.MisfitWatch // nil if pilots judge the model
	line     *progress.Line
	reported int64 // the position of the last health line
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
	var opened streams
	saved := s.r
	if err := s.wait(func() (err error) {
		opened, err = s.flags.openStreams(s.e, s.book, saved)
		return err
	}); err != nil {
		return err
	}
	if s.streams = opened; saved == nil {
		if s.r, err = s.flags.link.newReceiver(s.book, s.rx.Dim); err != nil {
			return err
		}
	}
	if err := s.flags.tune(s.r); err != nil {
		return err
	}
	config := s.r.Config()
	s.window, s.line = input.NewWindow(s.rx, config.Before, config.After), s.e.progressLine(s.rx, s.out)
	s.watch = &pilotWatch{config: config, rx: s.rx, plan: s.pilots}
	if s.pilots.tx == nil && s.r.Trained() {
		s.misfit = diagnose.NewMisfitWatch(s.r)
	}
	s.decider, err = s.flags.out.newDecider(s.r, s.out)
	return err
}

func (s *reception) run() error {
	if err := s.open(); err != nil {
		return err
	}
	for s.e.stopping.Err() == nil {
		readErr := s.wait(s.window.Fill)
		if s.takenOver {
			return readErr
		}
		if s.misfit != nil {
			warnOfMisfit(s.e, s.misfit, s.rx, s.window)
		}
		if err := s.consume(readErr != nil); err != nil {
			return err
		}
		if err := s.wait(s.decider.Flush); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			position := s.window.Position
			return cmp.Or(s.out.Commit(), s.wait(func() error { return s.pilots.finish(s.rx, position) }))
		}
		if readErr != nil {
			return readErr
		}
		s.line.Update(s.window.Position)
	}
	return s.out.Commit()
}

// consume handles the symbols that have arrived, but for an unfinished piece of pilots.
func (s *reception) consume(ended bool) error {
	for s.window.Len() > 0 {
		run := s.pilots.At(s.window.Position)
		n, err := 0, error(nil)
		switch piece := int(min(run.Len, pilotPiece)); {
		case run.Kind != frame.Pilot:
			n = int(min(run.Len, int64(s.window.Len()), s.flags.health.until(s.window.Position)))
			err = s.payload(n, run.Kind)
		case piece > s.window.Len() && !ended:
			return nil
		default:
			n, err = s.observe(run, min(piece, s.window.Len()))
		}
		if err != nil {
			return err
		}
		if err := s.advance(n); err != nil {
			return err
		}
	}
	return nil
}

// payload decides n symbols that are not pilots.
func (s *reception) payload(n int, kind frame.Kind) error {
	if kind == frame.Lead && s.flags.payloadOnly {
		return nil
	}
	first, last := s.learnable(n)
	if s.flags.track != trackDecisions || s.flags.freeze {
		first, last = n, n
	}
	return cmp.Or(s.decide(0, first, false), s.decide(first, last, true), s.decide(last, n, false))
}

// learnable returns which of the next n symbols may be learned from. An equaliser's window is
// too long to give up those with padding in it.
func (s *reception) learnable(n int) (first, last int) {
	if isi.Asked(s.r.Config()) {
		return 0, n
	}
	return s.window.Unpadded(n)
}

func (s *reception) decide(first, last int, track bool) error {
	if first == last {
		return nil
	}
	return s.decider.decide(s.window.Samples(first, last-first), last-first, track)
}

// advance passes n symbols, and reports whatever has become due.
func (s *reception) advance(n int) error {
	warning := s.watch.addSamples(s.window.Samples(0, n))
	s.window.Advance(n)
	if warning != nil {
		s.line.Clear()
		s.e.logf("warning: %v", warning)
	}
	if s.window.Position-s.reported < s.flags.health.until(s.reported) {
		return nil
	}
	s.line.Clear()
	s.reported = s.window.Position
	line := s.flags.health.format(s.reported, s.decider.health())
	return s.wait(func() error {
		s.e.logf("%s", line)
		return nil
	})
}

// conclude reports on a run that ended well, and fails if its pilots never fitted.
func (s *reception) conclude() error {
	if s.decider == nil {
		return nil
	}
	if s.flags.health.style != healthOff && s.window.Position > s.reported {
		s.e.logf("%s", s.flags.health.format(s.window.Position, s.decider.health()))
	}
	if s.flags.health.style == healthOff {
		s.decider.warnOfSkipped(s.e, s.rx.Name)
	}
	s.watch.stillReading = s.e.stopping.Err() != nil
	warning, failure := s.watch.verdict()
	if warning != nil {
		s.e.logf("warning: %v", warning)
	}
	return failure
}

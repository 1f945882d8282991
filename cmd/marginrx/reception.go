package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/marginrx/marginrx/cmd/internal/diagnose"
	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// A reception is one run of receive on a single carrier.
type reception struct {
	stoppable
	flags *receiveFlags
	book  *codebook.Codebook

	inputs
	out      *files.Output
	r        *receiver.Receiver
	books    []*codebook.Codebook
	framer   *framer.Framer
	decider  *decider
	watch    *pilotWatch
	misfit   *diagnose.MisfitWatch // nil if pilots judge the model
	position int64                 // the furthest that the framer has come
	reported int64                 // the position of the last health line

	lostAt                   int64 // where fixed frames were first lost, or 0
	everLocked, warnedOfLoss bool
	pilotCount, pinnedPilots int64 // all of them, and those that left the PLL at the end of its range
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
	out, err := s.create(*s.flags.out.path)
	if err != nil {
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

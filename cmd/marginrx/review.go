package main

import (
	"fmt"
	"math"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/framer"
)

// lockInterval is how many symbols pass between looks at a blind receiver that has not locked yet.
const lockInterval = 256

const (
	// The PLL follows up to pllRange radians a symbol. A carrier beyond that holds it above pinnedFrequency.
	pllRange, pinnedFrequency = 0.05, 0.044
	// QAM errs on a few symbols in a hundred at an MER of poorMargin dB over its number of points.
	poorMargin = 2
)

// pinned reports whether the PLL is at the end of its range, on a link that decodes poorly.
func (s *reception) pinned() bool {
	h := s.r.Health()
	frequency := math.Abs(h.Frequency)
	return frequency > pinnedFrequency && frequency <= pllRange && h.MER < 10*math.Log10(float64(s.book.Len()))+poorMargin
}

// nextLook returns the position at which the receiver must next be looked at.
func (s *reception) nextLook() int64 {
	next := s.flags.health.next(s.reported)
	if !s.everLocked {
		return min(next, s.position-s.position%lockInterval+lockInterval)
	}
	return next
}

// review notes what the framer's last call handled, and reports whatever has become due.
func (s *reception) review() error {
	status := s.framer.Status()
	for _, span := range s.framer.Spans() {
		if span.Kind == framer.Pilot {
			s.watch.addPilots(span.Place, s.pilots.observed(span), s.r)
			if s.pilotCount += span.Symbols; s.pinned() {
				s.pinnedPilots += span.Symbols
			}
		}
	}
	s.position, s.everLocked = max(s.position, status.Place), s.everLocked || s.r.Health().Locked
	s.warn(s.watch.reached(s.position))
	if status.Lost && !s.flags.framing.search && s.lostAt == 0 {
		s.lostAt = s.position
	}
	s.warnOfLoss()
	if s.position < s.flags.health.next(s.reported) {
		return nil
	}
	s.reported = s.position
	return s.report(s.flags.health.format(s.position, s.health()))
}

// warnOfLoss says once that fixed frames were lost, unless the start of the stream names a better cause.
func (s *reception) warnOfLoss() {
	if s.lostAt == 0 || s.warnedOfLoss || !s.watch.examined || s.watch.explainsLoss() {
		return
	}
	s.warnedOfLoss = true
	s.warn(fmt.Errorf("the frames are lost: by symbol %d of %s, several in a row have not shown their pilots; "+
		"unless the signal is gone, samples were lost or --frame is wrong; --frame-offset auto finds frames again", s.lostAt, s.rx.Name))
}

// health returns this run's. Between frames the receiver gets no samples, and cannot tell that it has no signal.
func (s *reception) health() receiver.Health {
	h := s.decider.health()
	h.Locked = h.Locked && !s.framer.Status().Lost
	return h
}

// conclude reports on a run that ended well, and fails if its pilots never fitted.
func (s *reception) conclude() error {
	if s.decider == nil {
		return nil
	}
	if s.flags.health.style != healthOff && s.position > s.reported {
		s.e.logf("%s", s.flags.health.format(s.position, s.health()))
	}
	if s.flags.health.style == healthOff {
		s.decider.warnOfSkipped(s.e, s.rx.Name)
	}
	stopped := s.e.stopping.Err() != nil
	if !s.everLocked {
		s.warn(fmt.Errorf("the receiver never locked to %s, so the output is not to be trusted; "+
			"check the codebook and --format, that there is one sample a symbol, and that the carrier offset is small", s.rx.Name))
	}
	if s.flags.framing.search && s.framer.Status().Frames == 0 && !stopped {
		return fmt.Errorf("no frame was found: the pilots in %s do not show in %s; check the codebook, --frame, --pilot-map, --format and --dim, "+
			"that there is one sample a symbol, and that the carrier offset is under 0.05 radians a symbol", s.pilots.tx.Name, s.rx.Name)
	}
	if 2*s.pinnedPilots > s.pilotCount {
		s.warn(fmt.Errorf("the MER of %s is low, and its carrier offset is near or beyond the %g radians a symbol "+
			"that the PLL follows; remove most of the offset first", s.rx.Name, pllRange))
	}
	s.watch.stillReading = stopped
	warning, failure := s.watch.verdict()
	s.warn(warning)
	s.warnOfLoss()
	return failure
}

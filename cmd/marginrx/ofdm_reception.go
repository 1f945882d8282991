package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

const (
	// steadyRows is how many rows on end a lock must hold to be no chance, nor left over from a saved receiver.
	steadyRows = 32
	// provingPilots is how many pilots prove a mistake if they never fit. Fewer may be one weak packet's.
	provingPilots = 1024

	lockAdvice = "unless the signal is weak or gone, check --tx, --pilot-map, --frame, --format, and the order of the bins (--carriers, --fft, --fft-shifted)"
)

// A lockRecord counts the rows of a run in which the receiver was locked.
type lockRecord struct{ rows, locked, streak, longest int64 }

func (l *lockRecord) add(locked bool) {
	if l.rows++; !locked {
		l.streak = 0
		return
	}
	l.locked, l.streak = l.locked+1, l.streak+1
	l.longest = max(l.longest, l.streak)
}

// held reports whether the pilots fitted, for a good while or for most of a short run and at its end.
func (l *lockRecord) held() bool { return l.longest >= steadyRows || l.mostly() && l.streak > 0 }

func (l *lockRecord) mostly() bool { return 2*l.locked > l.rows }

// An ofdmReception is one run of receive on OFDM rows.
type ofdmReception struct {
	stoppable
	flags  *receiveFlags
	r      *ofdm.Receiver
	config ofdm.Config
	start  ofdm.Health
	width  int // cells in a row of the input, with any guard bins

	rx        *input.Samples
	plan      *rowPlan
	out       *files.Output
	decisions *decisions

	position int64 // the carriers' cells that have been handled
	reported int64 // the position of the last health line
	lock     lockRecord
}

func (f *receiveFlags) runOFDM(e *env, model modelFile) error {
	r, err := f.ofdmReceiver(e, model.ofdm)
	if err != nil {
		return err
	}
	r.SetPayloadOnly(f.payloadOnly)
	r.SetFrozen(f.freeze)
	c := r.Config()
	if err := f.framing.checkRows(len(c.Bins)); err != nil {
		return err
	}
	saved, err := f.createSaved(e, model)
	if err != nil {
		return err
	}
	s := &ofdmReception{stoppable: stoppable{e: e}, flags: f, r: r, config: c, start: r.Health(), width: max(c.FFT, len(c.Bins))}
	err = s.runUntilStopped(s.run)
	stopped := s.stopped(err)
	if err != nil && !stopped {
		return err
	}
	s.conclude()
	switch held := s.lock.held(); {
	case !held && !stopped && (saved != nil || s.health().Pilots >= provingPilots):
		return s.neverLocked()
	case !held && !stopped:
		s.warn(s.neverLocked())
		return nil
	case saved == nil:
		return nil
	case !held:
		e.logf("%s was not saved: the receiver had not locked yet", saved.Name)
		return nil
	}
	// The next run's pilots are of this run's codebook, in whichever section it ended.
	return cmp.Or(r.UseCodebook(s.plan.sections[0].Codebook), save(r, saved))
}

func (s *ofdmReception) open() (err error) {
	var (
		f    = s.flags
		book = s.r.Codebook()
		rx   *input.Samples
		plan *rowPlan
	)
	if err := s.wait(func() (err error) {
		if rx, err = s.openCells(); err == nil {
			plan, err = f.framing.openRows(s.e, f.tx, len(s.config.Bins), book, listCodebooks(s.config.Codebook, s.config.Others))
		}
		return err
	}); err != nil {
		return err
	}
	s.rx, s.plan = rx, plan
	if s.out, err = s.create(*f.out.path); err != nil {
		return err
	}
	s.line = s.e.progressLine(rx, s.out)
	s.decisions, err = f.out.newDecisions(s.r, s.out, f.framing.sections)
	return err
}

// openCells opens the input, whose vectors are cells or, as in a table or a matrix, whole rows.
func (s *ofdmReception) openCells() (*input.Samples, error) {
	options := s.flags.rx.options
	options.Dim, options.Widen = 2, true
	rx, err := input.OpenSamples(s.e.files, s.flags.rx.path, options)
	switch {
	case err != nil:
		return nil, err
	case rx.Dim != 2 && rx.Dim != 2*s.width:
		return nil, fmt.Errorf("%s has %d reals a sample, which are neither one cell's I and Q nor a row of %d cells (%s)",
			rx.Name, rx.Dim, s.width, spellOFDM(s.config))
	case rx.Dim == 2 && rx.Len() != input.Unknown && rx.Len()%int64(s.width) != 0:
		return nil, s.endsInsideRow(rx.Name, rx.Len()/int64(s.width), int(rx.Len()%int64(s.width)))
	}
	return rx, nil
}

func (s *ofdmReception) endsInsideRow(name string, rows int64, spare int) error {
	err := fmt.Errorf("%s ends inside a row: %d cells are left over after %d rows of %d; it is cut short, or --carriers, --fft or --format is wrong",
		name, spare, rows, s.width)
	if rows > 0 {
		err = fmt.Errorf("%w (--limit %d reads the whole rows)", err, rows*int64(s.width))
	}
	return err
}

func (s *ofdmReception) run() error {
	if err := s.open(); err != nil {
		return err
	}
	size := 2 * s.width
	block, held := make([]float32, input.BlockReals+size), 0 // held is the reals of a row that is not yet whole
	for read := int64(0); s.e.stopping.Err() == nil; s.line.Update(read) {
		var n int
		err := s.wait(func() (err error) {
			n, err = s.rx.Read(block[held:])
			return err
		})
		if errors.Is(err, io.EOF) {
			return cmp.Or(s.out.Commit(), s.finish(held/2))
		} else if err != nil {
			return err
		}
		rest := block[:held+n*s.rx.Dim]
		for ; len(rest) >= size; rest = rest[size:] {
			if err := s.consume(rest[:size]); err != nil {
				return err
			}
		}
		read, held = read+int64(n), copy(block, rest)
		if err := s.wait(s.decisions.Flush); err != nil {
			return err
		}
	}
	return s.out.Commit()
}

// finish checks the inputs, once the cells have ended with so many to spare.
func (s *ofdmReception) finish(spare int) error {
	if spare > 0 {
		return s.endsInsideRow(s.rx.Name, s.position/int64(len(s.config.Bins)), spare)
	}
	cells, cut := s.position, s.rx.Len() != s.rx.Total() || s.flags.flags.Changed("limit")
	return s.wait(func() error { return s.plan.finishRows(s.rx.Name, cells, cut) })
}

// consume receives one row, and reports the health if that has become due.
func (s *ofdmReception) consume(row []float32) error {
	f, position := s.flags, s.plan.within(s.position)
	if err := s.plan.fill(position, s.wait); err != nil {
		return err
	}
	if position == 0 && f.framing.burst {
		if err := s.r.StartBurst(); err != nil {
			return err
		}
	}
	if err := s.r.UseCodebook(s.plan.codebookAt(position)); err != nil {
		return err
	}
	if err := s.decisions.row(s.r, row, s.plan.sent, position >= 0 || !f.payloadOnly); err != nil {
		return fmt.Errorf("the pilots of %s in the row at cell %d are far beyond the codebook's size: %w", f.tx.path, s.position, err)
	}
	s.position += int64(len(s.config.Bins))
	if position >= 0 {
		s.lock.add(s.r.Health().Locked)
	}
	if s.position < f.health.next(s.reported) {
		return nil
	}
	s.reported = s.position
	return s.report(s.healthLine())
}

// health returns the receiver's health, with counts for this run alone.
func (s *ofdmReception) health() ofdm.Health {
	h := s.r.Health()
	h.Rows, h.Pilots, h.Restarts = h.Rows-s.start.Rows, h.Pilots-s.start.Pilots, h.Restarts-s.start.Restarts
	h.Skipped, h.Clipped = h.Skipped-s.start.Skipped, h.Clipped-s.start.Clipped
	return h
}

func (s *ofdmReception) healthLine() string {
	return s.flags.health.formatOFDM(s.position, s.health(), readCarriers(s.r, s.config))
}

// conclude reports on a run that ended well.
func (s *ofdmReception) conclude() {
	if s.position == 0 {
		return
	}
	switch skipped := s.health().Skipped; {
	case s.flags.health.style != healthOff && s.position > s.reported:
		s.e.logf("%s", s.healthLine())
	case s.flags.health.style == healthOff && skipped > 0:
		s.warn(fmt.Errorf("%s: %d cells are 0, NaN, infinite or far out of range, and gave symbol 0 or soft bits of 0", s.rx.Name, skipped))
	}
	if s.lock.held() && !s.lock.mostly() {
		s.warn(fmt.Errorf("the receiver was locked in only %d of %d rows of %s; %s", s.lock.locked, s.lock.rows, s.rx.Name, lockAdvice))
	}
}

func (s *ofdmReception) neverLocked() error {
	cause := lockAdvice
	if s.health().Pilots == 0 && s.plan.tx != nil {
		cause = "no pilot arrived, or all of their cells are 0, NaN or infinite"
	}
	return fmt.Errorf("the receiver never held a lock on %s, so the output is not to be trusted; %s", s.rx.Name, cause)
}

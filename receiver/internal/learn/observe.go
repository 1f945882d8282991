package learn

import (
	"math"
	"math/cmplx"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
)

const (
	// A block of pilots shows an amplitude if its energy is refitSignal times its own noise.
	// With less it shows only a phase.
	refitSignal = 16.0
	// At absentLevel times the usual noise the signal may have gone. The block then needs
	// fadedSignal, which noise alone all but never reaches, or it shows nothing.
	absentLevel, fadedSignal = 3, 100
)

// Observe learns from pilots, or from noise alone, one after another. It changes
// nothing on an error.
func (e *Engine) Observe(p *link.Pilots) error {
	if !e.frozen {
		if err := e.learner.begin(*p); err != nil {
			return err
		}
	}
	if p.Len > 0 && e.tracker.rested+e.tracker.followed > 0 {
		e.endTrackBlock()
	}
	for i := 0; i < p.Len; i++ {
		if n := e.gatherPlain(p, i); n > 0 {
			if i += n - 1; e.queue.Complete() {
				if err := e.endPilotBlock(); err != nil {
					return e.undo(err)
				}
			}
			continue
		}
		if e.Pilots++; e.seeker != nil {
			e.expectPilot(p)
		}
		vector, csi := p.Vector(i), p.Weights.At(i)
		usable := csi > 0 && dense.Finite(vector)
		if usable {
			e.stuck.Note(vector, 0, 1)
			usable = !e.stuck.On(&e.lock)
		}
		label, point := p.Label(i)
		if usable && e.queue.Push(vector, label, point, csi) || !usable && e.queue.Waiting() {
			if err := e.endPilotBlock(); err != nil {
				return e.undo(err)
			}
		}
		if !usable {
			e.skip(label)
		}
	}
	return nil
}

// gatherPlain queues the pilots from the i-th to the end of the block, if they are plain: codewords, with no
// weights, finite and not stuck. It returns how many it took.
func (e *Engine) gatherPlain(p *link.Pilots, i int) (n int) {
	if e.seeker != nil || p.Sent == nil || p.Weights != nil || p.Points != nil || p.Stride != 2 || p.Dim != 2 {
		return 0
	}
	n = min(p.Len-i, e.queue.Room())
	samples := p.Samples[2*i:][:2*n]
	if !dense.Finite(samples) || !e.stuck.Moves(samples) {
		return 0
	}
	e.Pilots += uint64(n)
	e.queue.PushSymbols(samples, p.First, p.Sent[i:][:n])
	return n
}

// skip passes over a pilot that teaches nothing, but has taken a symbol's time.
func (e *Engine) skip(label int) {
	if e.Skipped++; e.frozen || label == e.g.SilentLabel() {
		return
	}
	if e.queue.Pass(1); e.Trained() && e.learner.follows() {
		e.carrier.Skip()
		e.input.current = false
	}
}

// undo takes back a call that has failed, and passes its error on.
func (e *Engine) undo(err error) error {
	e.learner.undo()
	e.carrier.Resume()
	e.resume()
	return err
}

// endPilotBlock deals with the pilots that have gathered.
func (e *Engine) endPilotBlock() (err error) {
	p, _ := e.queue.Take()
	e.enterFrame()
	wasLost := e.lock.State() == lock.Lost
	switch {
	case e.seeker != nil && e.settleTurn(&p):
		e.queue.Empty()
		return nil
	case e.lock.State() == lock.Opening && !e.frozen:
		if e.carrier.Pass(p.Len, e.noise()); e.reopen(p.Len) {
			e.queue.Empty()
			e.vouch()
			return nil
		}
	case !e.frozen:
		err = e.observeBlock(&p)
	case e.Trained():
		reading := e.readBlock(&p, e.carrier.Frame(), 1, e.lock.Level())
		e.mark(p.Len, &reading, 0)
	}
	// The block at which the link was lost may straddle the change, and is not searched.
	justLost := !wasLost && e.lock.State() == lock.Lost
	if e.frozen || justLost || !e.lock.Searching() || !e.searchQueue(p.Len) {
		e.queue.Empty()
	}
	if e.seeker != nil && !e.frozen && e.block[0].Label != e.g.SilentLabel() {
		e.vouch()
	}
	return err
}

// observeBlock steers by a block of pilots, judges the link by them, and teaches them.
func (e *Engine) observeBlock(p *link.Pilots) error {
	_, step := e.carrier.Rotor()
	reading := e.readBlock(p, e.carrier.Frame(), step, e.lock.Level())
	if e.Trained() {
		if e.learner.follows() {
			e.steerByPilots(p, &reading)
		}
		marks := e.mark(p.Len, &reading, e.lock.Level()+e.lock.Absence())
		coasting := e.lock.State() == lock.Coasting
		if e.lock.Pilots(&reading, marks.Pilots); coasting && e.lock.State() == lock.Locked {
			// The signal is there, so decisions have to mend what these pilots do not show.
			e.schedule.age = min(e.schedule.age, denseAge/2)
		}
	}
	return e.teachBlock(p)
}

// teachBlock teaches the pilots that have been read.
func (e *Engine) teachBlock(p *link.Pilots) error {
	block, trained := e.block[:p.Len], e.Trained()
	weight, _ := e.lock.Weights()
	faded := e.lock.Level() > absentLevel*e.lock.UsualLevel()
	for i := range block {
		x := &block[i]
		if trained && !x.Usable() {
			e.Skipped++
			continue
		}
		if x.Weight, x.Faded = weight, faded; e.queue.Alike(x.Label, x.Point) {
			x.Weight = 0
		}
		if err := e.teach(x); err != nil {
			return err
		}
	}
	inverse, _ := e.carrier.Rotor()
	e.upkeep(p.Len, p.Grain()*math.Sqrt(dense.Power(inverse)))
	return nil
}

// steerByPilots moves the carrier on by the block that has been read. If the gain may
// have jumped, the loops measure from one that is fitted to the block, and the block
// is then read again at the gain that they settle on.
func (e *Engine) steerByPilots(p *link.Pilots, reading *link.Reading) {
	noise, signals := e.noise(), 0
	for i := range p.Len {
		if e.block[i].Label != e.g.SilentLabel() {
			signals++
		}
	}
	if !e.carrier.Suspects(reading, noise) {
		e.carrier.SteerByPilots(signals, reading, 1, noise)
		return
	}
	for i := range p.Len {
		if x := &e.block[i]; x.Usable() {
			e.fit.Add(e.demapper.Metric, x.Mean, x.Y, x.Mean, x.CSI)
		}
	}
	_, step := e.carrier.Rotor()
	frame, refit := e.carrier.Frame(), e.fit.Solve()
	level := float64(math.MaxFloat32) // at which nothing is an outlier
	if e.demapper.Mixed() {
		gain, _ := e.sharpen(p, 1, step, [2]complex128{frame.Gain, frame.Gain / refit})
		refit, level = frame.Gain/gain, noise.Now
	}
	readAt := func(refit complex128) link.Reading {
		return e.readBlock(p, link.Frame{Offset: frame.Offset, Gain: frame.Gain / refit}, step, level)
	}
	own := readAt(refit)
	if unmoved := readAt(1); absentLevel*unmoved.Level() < own.Level() { // a wrong fit turns a jammer out of its null
		own, refit = unmoved, 1
	}
	needed := refitSignal
	if own.Level() > absentLevel*noise.Usual {
		needed = fadedSignal
	}
	if !(own.Amplitude.Information > needed*own.Level()) {
		if refit /= complex(cmplx.Abs(refit), 0); cmplx.IsNaN(refit) {
			refit = 1
		}
		if own = readAt(refit); !(own.Level() < absentLevel*noise.Usual) {
			e.carrier.SteerByPilots(signals, &link.Reading{}, 1, noise)
			return
		}
	}
	e.carrier.SteerByPilots(signals, &own, refit, noise)

	_, step = e.carrier.Rotor()
	frame = e.carrier.Frame()
	for range signals {
		frame.Gain *= step
	}
	*reading = e.readBlock(p, frame, step, noise.Now)
}

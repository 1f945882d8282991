package main

import (
	"fmt"

	"github.com/marginrx/marginrx/cmd/internal/diagnose"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver"
)

const (
	// maxEvidenceReals bounds the start of a stream that is kept for diagnosis.
	maxEvidenceReals = 1 << 17
	// settlingPilots is how many pilots it takes for a saved receiver's health to be this run's.
	settlingPilots = 64
	// weakLink is the share of guessing's errors below which pilots fit, though the receiver cannot lock.
	weakLink = 0.7
)

// A pilotWatch keeps the start of a stream, to name the mistake if the pilots do not fit it.
type pilotWatch struct {
	config receiver.Config
	rx     *input.Samples
	plan   *pilotPlan

	samples, points []float32
	symbols         []uint16
	positions       []int
	locked, fitted  bool // at the last of the kept pilots
	everFitted      bool
	pilots          int64
	guessedUntil    int64 // the pilots at the last reading that was no better than guessing
	examined        bool
	stillReading    bool // another goroutine is blocked on rx
	finding         diagnose.Finding
}

// addPilots notes pilots that start at position, and that r has just observed.
func (w *pilotWatch) addPilots(position int64, pilots input.Pilots, r *receiver.Receiver) {
	keep := !w.examined && len(w.positions) < diagnose.Pilots && position < maxEvidenceReals &&
		(len(w.positions) == 0 || position > int64(w.positions[len(w.positions)-1])) // a frame that was found may overlap the last
	if w.everFitted && !keep {
		return
	}
	health := r.Health()
	w.addReading(pilots, health, r.Trained())
	if keep {
		w.locked = health.Locked
		w.fitted = w.locked && health.PilotErrorRate <= poorFit
		w.points, w.symbols = append(w.points, pilots.AsPoints(w.config.Codebook)...), append(w.symbols, pilots.Symbols...)
		for i := range pilots.Len() {
			w.positions = append(w.positions, int(position)+i)
		}
	}
}

// addReading notes a receiver's health after some pilots. One reading proves nothing: heavy
// impulses can pass for a lock, and a model just found has few pilots in its error rate.
func (w *pilotWatch) addReading(pilots input.Pilots, health receiver.Health, trained bool) {
	w.pilots += int64(pilots.Len())
	if pilots.Points != nil { // they have no error rate
		w.everFitted = w.everFitted || w.pilots >= settlingPilots && health.Locked
		return
	}
	if guessing := 1 - 1/float64(w.config.Codebook.Len()); !trained || health.PilotErrorRate >= weakLink*guessing {
		w.guessedUntil = w.pilots
	}
	decoded := w.pilots - w.guessedUntil
	w.everFitted = w.everFitted || health.Locked && decoded > settlingPilots || w.pilots >= diagnose.Pilots && decoded > 2*settlingPilots
}

// addSamples notes the stream's next samples.
func (w *pilotWatch) addSamples(samples []float32) {
	if !w.examined {
		w.samples = append(w.samples, samples[:min(len(samples), maxEvidenceReals-len(w.samples))]...)
	}
}

// reached notes that the symbols before a position have been handled. Once they are enough, it
// returns any warning about them.
func (w *pilotWatch) reached(position int64) error {
	if w.examined || position*int64(w.config.Dim) < maxEvidenceReals &&
		(len(w.positions) < diagnose.Pilots || position < int64(w.positions[diagnose.Pilots-1]+diagnose.MaxShift)) {
		return nil
	}
	return w.examine()
}

// explainsLoss reports whether the start of the stream showed why its frames would seem lost.
func (w *pilotWatch) explainsLoss() bool { return w.finding != diagnose.Finding{} && !w.finding.Echoes }

func (w *pilotWatch) examine() error {
	if w.examined = true; w.fitted || len(w.positions) == 0 {
		return nil
	}
	evidence := newEvidence(w.config, w.samples, nil)
	if !w.stillReading {
		evidence.Others = w.rx.OtherReadings()
	}
	evidence.Points, evidence.Symbols, evidence.Positions = w.points, w.symbols, w.positions
	evidence.ShiftAdvice = func(shift int) string { return w.plan.shiftAdvice(w.rx, shift) }
	if w.everFitted {
		evidence.Symbols = nil // they are what they seem
	}
	// Strong interference and a turning carrier hide a correlation, but not from the receiver. A search has no offset to get wrong.
	w.finding = diagnose.Examine(evidence)
	if w.everFitted && (len(w.symbols) > 0 || w.locked) && w.finding.Cause == "" || w.plan.framing.search && !w.finding.Echoes {
		w.finding = diagnose.Finding{}
	}
	switch {
	case w.finding.Unrelated:
		return fmt.Errorf("so far, %w", w.finding.Mismatch(w.plan.tx.Name, w.rx.Name))
	case w.finding.Cause != "":
		return w.finding.PoorFit(w.plan.tx.Name, w.rx.Name)
	}
	return nil
}

// verdict returns a failure if the pilots never fitted, and otherwise any warning not yet given.
func (w *pilotWatch) verdict() (warning, failure error) {
	if !w.examined {
		warning = w.examine()
	}
	if w.finding.Unrelated && !w.everFitted {
		return nil, w.finding.Mismatch(w.plan.tx.Name, w.rx.Name)
	}
	return warning, nil
}

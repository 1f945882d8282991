package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/diagnose"
	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// smallerAlphabet returns the size of a smaller codebook that the symbols fill, or 0.
func smallerAlphabet(symbols []uint16, codewords int) int {
	const least = 4 // two symbols may well be a preamble
	seen := make([]bool, codewords)
	for _, symbol := range symbols {
		seen[symbol] = true
	}
	used := slices.Index(seen, false)
	if used < least || used > codewords/2 || slices.Contains(seen[used:], true) {
		return 0
	}
	return used
}

// judge refuses a model that is no better than guessing, and warns of a poor one unless echoes are known to be why.
func (t *training) judge(e *env, r *receiver.Receiver, echoes bool) error {
	wrong, err := t.errorRate(r)
	if err != nil || wrong <= poorFit && t.pilots.Points == nil {
		return err
	}
	_, pilots := t.windowed()
	switch finding := t.examine(); {
	case finding.Unrelated && (finding.Cause != "" || pilots.Points != nil && !isi.Active(r) || noBetterThanGuessing(wrong, pilots, t.config)):
		return finding.Mismatch(t.tx.Name, t.rx.Name)
	case noBetterThanGuessing(wrong, pilots, t.config):
		advice := finding.Cause
		if advice == "" && t.config.Learner != receiver.Auto {
			advice = "this learner's model may not suit the channel; try --learner auto"
		} else if advice == "" {
			advice = "check the codebook, and that there is one sample a symbol"
		}
		return fmt.Errorf("the model errs on %.0f%% of its own pilots, which is no better than guessing; %s", 100*wrong, advice)
	case finding.Cause != "" && (!echoes || !finding.Echoes):
		e.logf("warning: %v", finding.PoorFit(t.tx.Name, t.rx.Name))
	}
	return nil
}

// errorRate returns the share of the pilots that r decodes wrongly; 0 if they are not codewords.
// A snapshot decodes them, so that an equaliser's stream stays at their end.
func (t *training) errorRate(r *receiver.Receiver) (float64, error) {
	samples, pilots := t.windowed()
	if pilots.Points != nil {
		return 0, nil
	}
	decided := make([]uint16, pilots.Len())
	if _, err := r.NewDecoder().Decode(decided, samples); err != nil {
		return 0, err
	}
	return fixture.ErrorRate(decided, pilots.Symbols), nil
}

// noBetterThanGuessing reports whether luck could give an error rate.
func noBetterThanGuessing(wrong float64, pilots input.Pilots, c receiver.Config) bool {
	const deviations = 4
	chance := 1 / float64(c.Codebook.Len())
	luck := deviations * math.Sqrt(chance*(1-chance)/float64(pilots.Len()))
	return 1-wrong <= chance+min(luck, (1-chance)/3) // a handful of pilots cannot beat luck by that much
}

func (t *training) examine() diagnose.Finding {
	evidence := newEvidence(t.config, t.samples, t.rx.OtherReadings())
	first := t.pilots.Slice(0, min(t.pilots.Len(), diagnose.Pilots))
	evidence.Points, evidence.Symbols = first.AsPoints(t.config.Codebook), first.Symbols
	evidence.ShiftAdvice = func(shift int) string { return skipAdvice(t.rx.Skipped(), t.flags.skip, shift) }
	return diagnose.Examine(evidence)
}

func newEvidence(c receiver.Config, samples []float32, others []input.Reading) diagnose.Evidence {
	before, after := isi.Reach(c)
	return diagnose.Evidence{
		Samples: samples, Dim: c.Dim, Before: before, After: after, Others: others,
		SuggestEqualizer: !isi.Asked(c) && c.Learner == receiver.Auto && c.Codebook.Dim() <= 2,
		CodeDim:          c.Codebook.Dim(), Codewords: c.Codebook.Len(),
	}
}

// skipAdvice returns the flag that lines up pilots which come shift samples later than the skips say.
func skipAdvice(rxSkip, txSkip int64, shift int) string {
	if skip := rxSkip + int64(shift); skip >= 0 {
		return fmt.Sprintf("pass --skip %d", skip)
	}
	return fmt.Sprintf("pass --tx-skip %d", txSkip-int64(shift))
}

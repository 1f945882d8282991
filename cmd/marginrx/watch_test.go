package main

import (
	"slices"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

func TestWhichReadingsShowThatPilotsFit(t *testing.T) {
	book, err := codebook.Named("qpsk")
	noError(t, err)
	guessing, weak := receiver.Health{PilotErrorRate: 0.75}, receiver.Health{PilotErrorRate: 0.4}
	locked, falseLock := receiver.Health{Locked: true, PilotErrorRate: 0.4}, receiver.Health{Locked: true, PilotErrorRate: 0.75}
	for name, c := range map[string]struct {
		readings []receiver.Health
		want     bool
	}{
		"a lock":                {[]receiver.Health{locked, locked}, true},
		"a lock while guessing": {[]receiver.Health{falseLock, falseLock}, false},
		"a weak link":           {[]receiver.Health{weak, weak, weak}, true},
		"a lucky reading":       {[]receiver.Health{{}, guessing, locked}, false},
	} {
		w := &pilotWatch{config: receiver.Config{Codebook: book}}
		for _, health := range slices.Concat(slices.Repeat([]receiver.Health{guessing}, 20), c.readings) {
			w.addReading(input.Pilots{Symbols: make([]uint16, pilotPiece)}, health, true)
		}
		if w.everFitted != c.want {
			t.Errorf("%s: fitted is %v", name, w.everFitted)
		}
	}
}

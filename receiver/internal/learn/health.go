package learn

import (
	"github.com/marginrx/marginrx/receiver/internal/channel"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/noise"
)

// Counters are a receiver's running totals.
type Counters struct {
	Symbols, Pilots, Skipped, Clipped, Restarts uint64
}

// Choice says what the rule was learned as, and from what.
type Choice struct {
	Means     channel.Kind
	Precision noise.Kind
	Pilots    uint64
	ErrorRate float64 // on the training pilots
	TrainSNR  float64
}

// Choice returns what the rule was learned as.
func (e *Engine) Choice() Choice { return e.choice }

// Health returns the link's figures, and the carrier's frequency.
func (e *Engine) Health() (lock.Health, float64) {
	health := e.lock.Health()
	health.Locked = health.Locked && !e.stuck.On(&e.lock) && (e.seeker == nil || e.seeker.Locked())
	return health, e.carrier.Frequency()
}

// mark decides the first n samples of the block, and takes them and their reading into the health
// figures. At a level above 0 they also calibrate the soft bits.
func (e *Engine) mark(n int, r *link.Reading, level float64) demap.Marks {
	marks := e.demapper.Mark(e.block[:n], e.softLevel(), level)
	e.lock.Meter(r, marks.Errors, marks.Pilots)
	e.lock.MeterGuesses(marks.Guesses, marks.Pilots)
	return marks
}

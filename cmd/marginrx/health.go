package main

import (
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/receiver"
)

// The values of --health.
const (
	healthOff  = "off"
	healthText = "text"
	healthJSON = "json"
)

const defaultHealthEvery = 100_000

// healthFlags ask for periodic lines about the link.
type healthFlags struct {
	flags *pflag.FlagSet
	style string
	every int64
}

func addHealthFlags(flags *pflag.FlagSet) *healthFlags {
	f := &healthFlags{flags: flags, every: defaultHealthEvery}
	choiceFlag(flags, &f.style, "health", "`STYLE` of the lines about the link on standard error", healthOff, healthText, healthJSON)
	countFlag(flags, &f.every, "health-every", 1, fmt.Sprintf("a health line every `N` symbols, and at the end (default %d)", defaultHealthEvery))
	return f
}

func (f *healthFlags) check() error {
	if f.style == healthOff {
		return forbid(f.flags, "without --health text or json", "health-every")
	}
	return nil
}

// next returns where the line after the one at position is due.
func (f *healthFlags) next(position int64) int64 {
	if f.style == healthOff {
		return math.MaxInt64
	}
	return position - position%f.every + f.every
}

// format returns the line for a receiver that has come to position.
func (f *healthFlags) format(position int64, h receiver.Health) string {
	if f.style == healthJSON { // every figure is finite
		return fmt.Sprintf(`{"symbols":%d,"locked":%t,"mer_db":%.2f,"pilot_error_rate":%.3g,"frequency":%.3g,"pilots":%d,"skipped":%d,"clipped":%d,"restarts":%d}`,
			position, h.Locked, h.MER, h.PilotErrorRate, h.Frequency, h.Pilots, h.Skipped, h.Clipped, h.Restarts)
	}
	return fmt.Sprintf("symbol %d: %s, MER %.1f dB, pilot error rate %.2g, %.1e rad a symbol, %d pilots, %d skipped, %d clipped, %d restarts",
		position, lockText(h.Locked), h.MER, h.PilotErrorRate, h.Frequency, h.Pilots, h.Skipped, h.Clipped, h.Restarts)
}

func lockText(locked bool) string {
	if locked {
		return "locked"
	}
	return "not locked"
}

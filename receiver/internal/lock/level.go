package lock

import (
	"math"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const (
	// The recent level forgets over recentMemory symbols, and the usual one over
	// usualMemory pilots, or the decisions that hold as much information.
	recentMemory, usualMemory = 128, 1024

	// surprise is the χ² of a block from which the recent level forgets at once.
	surprise = 12
	// swing is the χ² from which the recent level is taken to differ from the usual one.
	swing = 5

	// steepestFall bounds what one block takes off the level, as that of decisions may
	// be far too low by chance.
	steepestFall = 8
)

// level follows the noise-to-signal ratio, which moves faster than the noise's
// shape does: in a fade, or when the model stops fitting.
type level struct {
	recent dense.Average
	long   dense.Average // of the logarithm
	usual  float64
	now    float64 // the usual level, or the recent one as far as it stands out
}

func (l *level) layout(st *store.Store) {
	store.Struct(st, "recent level", &l.recent)
	store.Struct(st, "long level", &l.long)
	st.Float("usual level", &l.usual)
	st.Float("level", &l.now)
}

func (l *level) start(value, pilots float64) {
	value = bounded(value)
	*l = level{dense.Average{Value: value, Weight: min(pilots, recentMemory)}, dense.Average{Value: math.Log(value), Weight: pilots}, value, value}
}

// settle goes back to the usual level.
func (l *level) settle() { l.recent.Value, l.now = l.usual, l.usual }

// add takes a block of n symbols, which show the given level with the weight of so
// many pilots. Only a steady one moves the usual level.
func (l *level) add(value, n, weight float64, steady bool) {
	r := &l.recent
	ratio := dense.Clamp(value/r.Value, 0.01, 100)
	chi2 := 2 * weight * (ratio - 1 - math.Log(ratio)) / surprise
	r.Weight /= 1 + n/recentMemory + chi2*chi2
	least := r.Value / steepestFall
	r.Add(weight*value, weight, recentMemory)
	if r.Value = bounded(max(r.Value, least)); steady {
		l.long.Add(weight*math.Log(r.Value), weight, usualMemory)
		l.usual = bounded(math.Exp(l.long.Value))
	}
	usual := l.usual
	change := (r.Value - usual) / min(r.Value, usual)
	l.now = bounded(usual + (r.Value-usual)*dense.Evidence(2*r.Weight*change*change, swing))
}

func bounded(level float64) float64 { return dense.Clamp(level, link.MinLevel, link.MaxLevel) }

package learn

import (
	"errors"
	"math"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/carrier"
	"github.com/marginrx/marginrx/receiver/internal/demap"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/lock"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A state of version 1 is read by name, like any other. An entry that has kept its name is
// copied, and one that no part has any more is dropped. version1Moves has the rest: each
// entry is the values of the listed ones, one after another.
var version1Moves = map[string][]string{
	"queue/last label": {"watch/last label"},
	"queue/last point": {"watch/last point"},
	"queue/run":        {"watch/run"},

	"lock/pilot errors": {"meter/pilot errors", "meter/pilot error samples"},
	"lock/error power":  {"meter/error power", "meter/error power samples"},
	"offset/estimate":   {"schedule/bias"},
	"offset/weight":     {"schedule/seen"},
	"offset/sum":        {"schedule/offset"},
	"offset/fresh":      {"schedule/learned"},
	"schedule/taught":   {"schedule/judged"},

	"means/variance":        {"means/level", "means/level samples"},
	"unrest/changes":        {"schedule/unrest"},
	"plain scatter/count":   {"plain scatter/weight"},
	"robust scatter/count":  {"robust scatter/weight"},
	"plain margin/refiner":  {"plain steps/root", "plain steps/iterate", "plain steps/average", "plain steps/steps"},
	"robust margin/refiner": {"robust steps/root", "robust steps/iterate", "robust steps/average", "robust steps/steps"},
}

const (
	// version1StepShare is about the share of version 1's margin steps that now count as such.
	version1StepShare = 0.15
	// version1White is its index of the white candidate.
	version1White = 2
	// From version1Doubt its decisions taught nothing, and from version1Stuck repeats its
	// input was stuck.
	version1Doubt, version1Stuck = 6, 3
)

// version1 reads the values of an old state, and remembers if one was not there.
type version1 struct {
	store.Entries
	damaged bool
}

func (v *version1) floats(key string, n int) []float64 {
	values, _ := v.Entries[key].([]float64)
	if len(values) != n || !dense.Finite(values) {
		v.damaged = true
		return make([]float64, n)
	}
	return values
}

func (v *version1) float(key string) float64 { return v.floats(key, 1)[0] }

func (v *version1) complex(key string) complex128 {
	return complex(v.floats(key, 2)[0], v.floats(key, 2)[1])
}

func (v *version1) is(key string, value uint64) bool { return v.Entries[key] == any(value) }

// migrateVersion1 turns saved into entries of this version, and starts the parts that
// have been rebuilt since. b holds the old state's second map; it returns what follows that.
func (e *Engine) migrateVersion1(saved store.Entries, b []byte) ([]byte, error) {
	b, err := saved.Read(b)
	if err != nil {
		return nil, err
	}
	v, dim, trained := version1{Entries: saved}, e.g.Dim, e.Trained()
	frame := link.Frame{Offset: v.floats("frame/pivot", dim), Gain: v.complex("frame/gain")}
	scale := frame.Gain / v.complex("engine/turn")
	saved["named/scale"] = []float64{real(scale), imag(scale)}
	if trained {
		e.migrateRule(&v)
	} else {
		delete(saved, "means/table")
		delete(saved, "means/coefficients")
	}
	e.migrateStuck(&v)
	delete(saved, "tracker/followed") // the block's reading cannot be had from its scores
	covariance := v.floats("phase loop/covariance", 3)
	e.carrier.Start(frame, dense.Clamp(covariance[0], 0, e.lock.Level()/link.Block), carrier.Steady(v.float("phase loop/slope"), covariance[2]))

	v.floats("meter/error power", 1)[0] /= max(v.float("meter/signal power"), dense.Tiny)
	for _, part := range []string{"plain steps", "robust steps"} {
		dense.Transpose(v.floats(part+"/root", dim*dim), dim)
		v.floats(part+"/steps", 1)[0] *= version1StepShare
	}
	// The cells have other facets now, which the first sample is to find.
	for _, cell := range []string{"plain", "robust", "white", "plain margin", "robust margin"} {
		delete(saved, cell+"/facets")
	}
	saved["noise/aimed"] = uint64(4 * e.g.M)
	for key, sources := range version1Moves {
		saved[key] = v.joined(sources)
	}
	if v.damaged || v.is("engine/trained", 1) != trained {
		return nil, errors.New("its entries are not those of version 1, or not of this model")
	}
	return b, nil
}

// migrateRule takes the rule back to the old frame, in which the sums are, and starts the lock.
func (e *Engine) migrateRule(v *version1) {
	dim, metric := e.g.Dim, "robust/precision"
	if v.is("noise/chosen", version1White) {
		metric = "white/precision"
	}
	e.demapper.Set(demap.Rule{
		Means: v.floats("means/table", e.g.M*dim), Precision: v.floats("engine/precision", dim*dim), Metric: v.floats(metric, dim*dim),
	})

	// The calibration stays, and the level takes the rest of the soft scale.
	whole := e.demapper.AdoptSoft(v.float("engine/soft scale"), v.float("engine/soft clip"))
	level := whole * v.float("calibrator/scale")
	if !(min(whole, level) > link.MinLevel && max(whole, level) < link.MaxLevel) {
		level = whole
		delete(v.Entries, "calibrator/scale")
	}
	e.lock.Start(v.event(), level, dense.Clamp(v.float("schedule/seen"), link.Block, math.MaxInt32))
	if e.lock.State() == lock.Locked && v.float("watch/doubt") >= version1Doubt {
		v.Entries["lock/state"] = uint64(lock.Coasting)
	}
}

func (e *Engine) migrateStuck(v *version1) {
	last, _ := v.Entries["watch/last input"].([]float32)
	if len(last) == e.g.Dim && v.is("watch/repeats", version1Stuck) {
		e.stuck.Note(last, 0, math.MaxInt32) // the same vector, for ever
	}
}

func (v *version1) event() lock.Event {
	switch {
	case v.is("watch/searching", 1):
		return lock.PilotsFail
	case v.is("watch/provisional", 1):
		return lock.Found
	}
	return lock.Settled
}

func (v *version1) joined(keys []string) any {
	if len(keys) == 1 {
		return v.Entries[keys[0]]
	}
	var all []float64
	for _, key := range keys {
		values, _ := v.Entries[key].([]float64)
		all = slices.Concat(all, values)
	}
	return all
}

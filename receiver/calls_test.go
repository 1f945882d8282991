package receiver_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// air is a 16-QAM link on which anything may happen between two calls.
type air struct {
	rng        *rand.Rand
	config     receiver.Config
	means      []float64
	noise      fixture.Noise
	gain, dc   complex128
	turn       float64 // radians a symbol
	echo, last complex128
}

func (a *air) change() {
	switch rng := a.rng; rng.IntN(7) {
	case 4:
		a.noise = fixture.Mixture(fixture.White(0.05), 0.1, fixture.White(0.8))
	case 5:
		a.noise = plus(0.04, circle(2<<rng.IntN(2)), 0.3*gaussian(rng))
	case 0:
		a.gain = cmplx.Rect(math.Exp(rng.NormFloat64()), 2*math.Pi*rng.Float64())
	case 1:
		a.turn = 1e-3 * rng.NormFloat64()
	case 2:
		a.noise = fixture.Ellipse(math.Pi*rng.Float64(), 0.02+0.2*rng.Float64(), 0.02)
	case 3:
		a.dc = a.gain * gaussian(rng)
	default:
		a.means = fixture.Saleh(fixture.QAM(16), 0.1+0.6*rng.Float64())
		if rng.IntN(2) == 0 {
			a.means = mapPoints(a.means, func(z complex128) []complex128 { return []complex128{cmplx.Conj(z)} })
		}
	}
}

// A burst is the arguments of one call.
type burst struct {
	samples, points []float32
	sent            []uint16
}

// send returns n symbols, of which a random stretch may be spoiled.
func (a *air) send(n int, silent bool) (b burst) {
	rng, book, noise := a.rng, fixture.QAM(16), make([]float64, 2)
	from, fault, alike := rng.IntN(n+1), rng.IntN(24), rng.IntN(12) == 0
	to := from + rng.IntN(n+1)
	for i := range n + overlap(a.config) {
		symbol := rng.IntN(16)
		if alike {
			symbol = 0
		}
		a.noise(rng, noise)
		a.gain *= cmplx.Rect(1, a.turn)
		z, spoiled := complex(noise[0], noise[1]), i >= from && i < to
		if outage := spoiled && fault == 0; !silent && !outage {
			mean := complex(a.means[2*symbol], a.means[2*symbol+1])
			z, a.last = z+mean+a.echo*a.last, mean
		}
		if z = z*a.gain + a.dc; spoiled && fault > 0 && fault <= 4 {
			z = []complex128{cmplx.NaN(), cmplx.Inf(), a.dc, 1e30 * z}[fault-1]
		}
		b.samples = append(b.samples, float32(real(z)), float32(imag(z)))
		if i >= a.config.Before && len(b.sent) < n {
			b.sent = append(b.sent, uint16(symbol))
			b.points = append(b.points, float32(book[2*symbol]), float32(book[2*symbol+1]))
		}
	}
	return b
}

func (b burst) part(from, to int) burst {
	window := len(b.samples) - len(b.points)
	return burst{b.samples[2*from : 2*to+window], b.points[2*from : 2*to], b.sent[from:to]}
}

// weights returns one for each symbol, which are not all possible.
func (b burst) weights() (weights []float32) {
	for _, symbol := range b.sent {
		weights = append(weights, []float32{0, float32(math.NaN()), 1e-30, 1e30, 0.3, 2, 1}[min(symbol, 6)])
	}
	return weights
}

// spoil returns b with an argument that most calls must refuse, or fail on.
func (b burst) spoil(rng *rand.Rand) burst {
	last := len(b.sent) - 1
	switch rng.IntN(6) {
	case 0:
		b.samples = b.samples[1:]
	case 1:
		b.sent, b.points = b.sent[1:], b.points[2:]
	case 2:
		b.sent[last], b.points[2*last] = 16, float32(math.NaN())
	case 3:
		b.points[2*last] += 0.1
	case 4:
		clear(b.samples)
	default:
		for i := range b.samples {
			b.samples[i] = float32(rng.NormFloat64())
		}
	}
	return b
}

// A call is a method of a receiver. It returns its output, whatever the type, as float32.
type call struct {
	name       string
	odds       int
	longest    int
	splittable bool
	do         func(r *receiver.Receiver, b burst) ([]float32, error)
}

func bySymbols(method func(*receiver.Receiver, []float32, []uint16) error) func(*receiver.Receiver, burst) ([]float32, error) {
	return func(r *receiver.Receiver, b burst) ([]float32, error) { return nil, method(r, b.samples, b.sent) }
}

func byPoints(method func(*receiver.Receiver, []float32, []float32) error) func(*receiver.Receiver, burst) ([]float32, error) {
	return func(r *receiver.Receiver, b burst) ([]float32, error) { return nil, method(r, b.samples, b.points) }
}

func byNoise(method func(*receiver.Receiver, []float32) error) func(*receiver.Receiver, burst) ([]float32, error) {
	return func(r *receiver.Receiver, b burst) ([]float32, error) { return nil, method(r, b.samples) }
}

func withOutput[T uint16 | int8 | float32](each int, method func(*receiver.Receiver, []T, []float32) (int, error)) func(*receiver.Receiver, burst) ([]float32, error) {
	return func(r *receiver.Receiver, b burst) ([]float32, error) {
		dst, out := make([]T, each*len(b.sent)), make([]float32, each*len(b.sent))
		_, err := method(r, dst, b.samples)
		for i, v := range dst {
			out[i] = float32(v)
		}
		return out, err
	}
}

var calls = []call{
	{"Observe", 16, 250, true, bySymbols((*receiver.Receiver).Observe)},
	{"ObservePoints", 4, 100, true, byPoints((*receiver.Receiver).ObservePoints)},
	{"ObserveNoise", 3, 60, true, byNoise((*receiver.Receiver).ObserveNoise)},
	{"Track", 5, 600, true, withOutput(1, (*receiver.Receiver).Track)},
	{"TrackSoft", 5, 600, true, withOutput(4, (*receiver.Receiver).TrackSoft)},
	{"TrackSoftInt8", 2, 200, true, withOutput(4, (*receiver.Receiver).TrackSoftInt8)},
	{"ObserveWeighted", 2, 100, true, func(r *receiver.Receiver, b burst) ([]float32, error) {
		return nil, r.ObserveWeighted(b.samples, b.sent, b.weights())
	}},
	{"TrackSoftWeighted", 2, 200, true, func(r *receiver.Receiver, b burst) ([]float32, error) {
		dst := make([]float32, 4*len(b.sent))
		_, err := r.TrackSoftWeighted(dst, b.samples, b.weights())
		return dst, err
	}},
	{"Soft", 3, 40, true, withOutput(4, (*receiver.Receiver).Soft)},
	{"Align", 2, 40, false, bySymbols((*receiver.Receiver).Align)},
	{"AlignPoints", 2, 40, false, byPoints((*receiver.Receiver).AlignPoints)},
	{"Train", 1, 150, false, bySymbols((*receiver.Receiver).Train)},
	{"TrainPoints", 1, 150, false, byPoints((*receiver.Receiver).TrainPoints)},
	{"TrainNoise", 1, 60, false, byNoise((*receiver.Receiver).TrainNoise)},
}

func callNamed(name string) call {
	return calls[slices.IndexFunc(calls, func(c call) bool { return c.name == name })]
}

// twins are two receivers that must stay alike. One is given every call whole. The other is
// spared those that fail, and is given the rest in pieces. So a change that a save does not
// show still comes out in what follows.
type twins struct {
	t             *testing.T
	air           air
	whole, pieces *receiver.Receiver
	state         []byte // of both
	history       []string
	seen          map[string]int
}

func (w *twins) fail(what string) {
	w.t.Helper()
	w.t.Fatalf("%s, after %q", what, w.history[max(len(w.history)-8, 0):])
}

// set applies a setting to both.
func (w *twins) set(name string, f func(r *receiver.Receiver)) {
	f(w.whole)
	f(w.pieces)
	w.history, w.state = append(w.history, name), saved(w.whole)
}

func (w *twins) give(c call, b burst) {
	w.t.Helper()
	trained, restarts := w.whole.Trained(), w.whole.Health().Restarts
	want, err := c.do(w.whole, b)
	before, state := w.state, saved(w.whole)
	w.history, w.state = append(w.history, fmt.Sprintf("%s of %d", c.name, len(b.sent))), state
	if err != nil {
		if !bytes.Equal(state, before) || slices.ContainsFunc(want, func(v float32) bool { return v != 0 }) {
			w.fail(fmt.Sprintf("a call that returned %q changed the state or wrote output", err))
		}
		if errors.Is(err, receiver.ErrUnsupported) {
			w.seen["unsupported "+c.name]++
		}
		if errors.Is(err, receiver.ErrDiverged) {
			w.seen["divergence in "+c.name]++
		}
		if errors.Is(err, receiver.ErrNoSignal) && !trained {
			w.seen["untrained, no signal in "+c.name]++
		}
		return
	}
	learner := w.air.config.Learner
	if c.name == "ObserveNoise" && len(b.sent) > 0 && learner > receiver.Additive && !w.whole.Frozen() {
		w.fail("it took noise that a later call would fail on")
	}
	if w.whole.Choice().Noise != "single" {
		w.seen["a mixture"]++
	}
	if w.whole.Health().Restarts > restarts {
		w.seen["restart in "+c.name]++
	}
	if got := w.inPieces(c, b); !slices.Equal(got, want) {
		w.fail("the outputs differ")
	}
	if !bytes.Equal(saved(w.pieces), state) || w.pieces.Health() != w.whole.Health() {
		w.fail("the states differ")
	}
	if h := w.whole.Health(); !w.whole.Trained() && (h.PilotErrorRate != 15.0/16 || h.Locked) {
		w.fail(fmt.Sprintf("with no model, health is %+v", h))
	}
}

func (w *twins) inPieces(c call, b burst) (out []float32) {
	w.t.Helper()
	n := len(b.sent)
	if !c.splittable || len(b.samples) != 2*(n+overlap(w.air.config)) {
		return must(c.do(w.pieces, b))
	}
	longest := []int{1, 9, 70}[w.air.rng.IntN(3)]
	for from, to := 0, 0; from < n; from = to {
		to = min(from+w.air.rng.IntN(longest+1), n) // some are empty
		part, err := c.do(w.pieces, b.part(from, to))
		if err != nil {
			w.fail(fmt.Sprintf("a piece of a good call returned %q", err))
		}
		out = append(out, part...)
	}
	return out
}

func (w *twins) step() {
	w.t.Helper()
	rng := w.air.rng
	switch event := rng.IntN(100); {
	case event < 12:
		w.air.change()
	case event < 14 || event < 40 && w.whole.Frozen():
		w.set("SetFrozen", func(r *receiver.Receiver) { r.SetFrozen(!r.Frozen()) })
	case event == 40:
		w.set("Reset", (*receiver.Receiver).Reset)
	case event == 41:
		w.set("SetPhaseLoop", func(r *receiver.Receiver) { r.SetPhaseLoop(r.Config().NoPhaseLoop) })
	case event == 42:
		memory := 8 << rng.IntN(12)
		w.set("SetMemory", func(r *receiver.Receiver) { _ = r.SetMemory(memory) }) // a refusal is as good
	case event < 46 && event > 42:
		w.pieces, w.history = must(receiver.Load(w.state)), append(w.history, "Load")
	case event < 49 && event > 45:
		w.slowRestart()
	}
	c := calls[rng.IntN(len(calls))]
	for rng.IntN(calls[0].odds) >= c.odds {
		c = calls[rng.IntN(len(calls))]
	}
	b := w.air.send(1+rng.IntN(1+rng.IntN(c.longest)), c.name == "ObserveNoise" || c.name == "TrainNoise")
	if rng.IntN(5) == 0 {
		b = b.spoil(rng)
	}
	w.give(c, b)
}

// slowRestart changes the link, and follows it with frames whose pilots fill no block. They
// then take effect in Track, and so does a restart.
func (w *twins) slowRestart() {
	w.t.Helper()
	w.air.means = mapPoints(w.air.means, func(z complex128) []complex128 { return []complex128{cmplx.Conj(z)} })
	for range 8 {
		w.give(callNamed("Observe"), w.air.send(7, false))
		w.give(callNamed("TrackSoft"), w.air.send(40, false))
	}
}

// TestRandomCallsKeepBothRules holds that a call which returns an error changes nothing, and
// that the sizes of calls change neither the output nor the state.
func TestRandomCallsKeepBothRules(t *testing.T) {
	sequences, steps := uint64(4), 70
	if testing.Short() {
		sequences, steps = 2, 20
	}
	all := withEqualizers(configs())
	all["diverging"] = receiver.Config{ // at this λ some steps overflow, in the middle of a call
		Codebook: all["auto"].Codebook, Learner: receiver.General, Margin: receiver.MarginConfig{Lambda: 1e-40, Steps: 20},
	}
	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			seen := map[string]int{}
			for seed := range sequences {
				w := twins{t: t, seen: seen, whole: must(receiver.New(c)), pieces: must(receiver.New(c))}
				w.air = air{rng: random(seed), config: c, means: fixture.QAM(16), noise: whiteAt(22), gain: 1}
				if w.state = saved(w.whole); c.Equalizer != receiver.NoEqualizer && seed != 1 {
					w.air.echo = 0.7i
				}

				dead := w.air.send(20, true)
				clear(dead.samples)
				dead.points[0] += 0.1
				w.give(callNamed("AlignPoints"), dead)
				w.give(callNamed("ObservePoints"), dead.part(0, 3))
				w.give(callNamed("ObserveNoise"), w.air.send(w.air.rng.IntN(20), true))
				if seed%2 == 1 {
					w.air.noise = plus(0.04, circle(2), 0.25)
					w.give(callNamed("Train"), w.air.send(200, false))
					w.slowRestart()
				}
				for range steps {
					w.step()
				}
			}
			t.Log(seen)
			for _, want := range map[string][]string{
				"auto":      {"restart in Observe", "restart in TrackSoft", "a mixture"},
				"window":    {"restart in Observe", "restart in TrackSoft"},
				"real":      {"restart in Observe", "restart in TrackSoft"},
				"additive":  {"unsupported ObservePoints"},
				"diverging": {"divergence in Observe"},
				"nonlinear": {"unsupported ObserveNoise"},
				"general":   {"unsupported ObserveNoise"},
				"kernel":    {"unsupported ObserveNoise", "untrained, no signal in AlignPoints"},
			}[name] {
				if seen[want] == 0 && !testing.Short() {
					t.Errorf("no sequence reached the case %q", want)
				}
			}
		})
	}
}

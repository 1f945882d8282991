package lock

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var seed uint64 = 1

// usual is the noise-to-signal ratio at which the tests start.
const usual = 0.01

func cold() *Lock {
	l := new(Lock)
	new(store.Store).Build(func(st *store.Store) { l.Layout(st, link.NewGeometry(fixture.QAM(4), 2, 2, 1, true)) })
	return l
}

func locked() *Lock {
	l := cold()
	l.Start(Settled, usual, 1000)
	return l
}

// block is the reading of symbols that show a level exactly, and are in no doubt.
func block(level float64) *link.Reading {
	const n = link.Block
	return &link.Reading{Count: n, Symbols: n, Noise: 2 * n * level, Exposure: 2 * n, Error: n * level}
}

func doubtful(level, efficiency float64) *link.Reading {
	r := block(level)
	r.Phase = link.Score{Square: efficiency, Doubt: 1 - efficiency}
	return r
}

func (l *Lock) pilots(blocks int, level float64) {
	for range blocks {
		l.Pilots(block(level), link.Block)
	}
}

func within(got, want, factor float64) bool { return got > want/factor && got < want*factor }

func TestEveryEventInEveryState(t *testing.T) {
	// The columns are Cold, Acquiring, Locked, Coasting and Lost. Only Start reaches a
	// cold lock, so the other events' rows begin at Acquiring.
	for event, row := range map[Event][]State{
		Found:         {Acquiring, Acquiring, Acquiring, Acquiring, Acquiring},
		Settled:       {Locked, Locked, Locked, Locked, Locked},
		pilotsFit:     {Acquiring, Locked, Locked, Locked},
		PilotsFail:    {Lost, Lost, Lost, Lost},
		decisionsFit:  {Locked, Locked, Locked, Lost},
		decisionsFail: {Coasting, Coasting, Coasting, Lost},
	} {
		for i, want := range row {
			from := Lost - State(len(row)-1-i)
			l := Lock{state: from}
			if l.advance(event); l.State() != want {
				t.Errorf("event %d in state %d leads to %d, want %d", event, from, l.State(), want)
			}
		}
	}
}

func TestWhatEachStateAllows(t *testing.T) {
	type traits struct {
		pilot, decision   float64
		searching, locked bool
		realigned         State
	}
	for state, want := range map[State]traits{
		Cold:      {0, 0, true, false, Cold},
		Acquiring: {1, 0.75, true, true, Locked},
		Locked:    {1, 0.75, false, true, Locked},
		Coasting:  {1, 0, false, false, Locked},
		Lost:      {0, 0, true, false, Locked},
	} {
		l := locked()
		l.Decisions(link.Block, doubtful(usual, 0.75))
		l.state = state
		got := traits{searching: l.Searching(), locked: l.Health().Locked}
		got.pilot, got.decision = l.Weights()
		l.Realigned()
		if got.realigned = l.State(); got != want {
			t.Errorf("state %d: got %+v, want %+v", state, got, want)
		}
	}
}

func TestLevelFollowsAFadeQuicklyAndTheUsualLevelSlowly(t *testing.T) {
	for name, feed := range map[string]func(*Lock, *link.Reading){
		"pilots":    func(l *Lock, r *link.Reading) { l.Pilots(r, 0) },
		"decisions": func(l *Lock, r *link.Reading) { l.Decisions(link.Block, r) },
	} {
		for _, level := range []float64{10 * usual, usual / 10} {
			l := locked()
			for range 8 {
				feed(l, block(level))
			}
			if pilot, _ := l.Weights(); !within(l.Level(), level, 2) || !within(l.UsualLevel(), usual, 1.3) || !within(pilot, min(1, usual/level), 2) {
				t.Errorf("%s at %g: soon the level is %.2g, the usual one %.2g and a pilot's weight %.2g", name, level, l.Level(), l.UsualLevel(), pilot)
			}
			for range 2000 {
				feed(l, block(level))
			}
			if !within(l.UsualLevel(), level, 1.1) {
				t.Errorf("%s at %g: at last the usual level is %.2g", name, level, l.UsualLevel())
			}
		}
	}
}

func TestASteadyLinkStaysLockedAtASteadyLevel(t *testing.T) {
	const blocks = 5000
	rng, l, square := rand.New(rand.NewPCG(seed, 0)), locked(), 0.0
	for i := range blocks {
		level := 0.0
		for range link.Block {
			level += usual * rng.ExpFloat64() / link.Block
		}
		if l.pilots(1, level); l.State() != Locked {
			t.Fatalf("block %d: the state is %d", i, l.State())
		}
		square += math.Pow(l.Level()/usual-1, 2) / blocks
	}
	// The recent level alone would jitter by more than this.
	if limit := 1 / math.Sqrt(2*recentMemory); math.Sqrt(square) > limit {
		t.Errorf("the level jitters by %.3f, want under %.3f", math.Sqrt(square), limit)
	}
}

func TestMisfitMustLastToLoseTheLock(t *testing.T) {
	l := locked()
	for range 10 {
		if l.pilots(1, 100*usual); l.State() != Locked {
			t.Fatal("one bad block lost the lock")
		}
		l.pilots(20, usual)
	}
	for _, times := range []float64{100, 1.5 * misfitLevel} {
		l = locked()
		if l.pilots(10, times*usual); l.State() != Lost {
			t.Errorf("pilots at %g times the level left the state at %d", times, l.State())
		}
		if l.pilots(500, times*usual); l.State() != Lost || !within(l.UsualLevel(), usual, 1.2) {
			t.Errorf("a lost link became usual: state %d, level %.2g", l.State(), l.UsualLevel())
		}
		if l.pilots(1, usual); l.State() != Lost {
			t.Error("one good block regained the lock")
		}
		if l.pilots(10, usual); l.State() != Locked {
			t.Error("good pilots did not regain the lock")
		}
	}
}

func TestUnusablePilotsLoseTheLockAndSilenceSaysNothing(t *testing.T) {
	unusable, silent, silence := locked(), locked(), block(100*usual)
	silent.state, silence.Symbols = Coasting, 0
	for range 10 {
		unusable.Pilots(&link.Reading{}, link.Block)
		silent.Pilots(silence, 0)
	}
	if unusable.State() != Lost || silent.State() != Coasting {
		t.Errorf("the states are %d and %d", unusable.State(), silent.State())
	}
}

func TestDecisionsCoastWhenNoisyAndInDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		level, efficiency float64
		want              State
	}{
		"noisy":              {10 * usual, 0.9, Locked},
		"in doubt":           {usual, 0.1, Locked},
		"noisy and in doubt": {10 * usual, 0.1, Coasting},
	} {
		l := locked()
		for range 10 { // soft decisions show only a part of a change of level
			shown := l.Level() + min(2*c.efficiency, 1)*(c.level-l.Level())
			l.Decisions(link.Block, doubtful(shown, c.efficiency))
		}
		if l.State() != c.want || !within(l.Level(), c.level, 1.5) {
			t.Errorf("%s: the state is %d, want %d, at the level %.2g", name, l.State(), c.want, l.Level())
		}
		if l.Decisions(link.Block, &link.Reading{}); l.State() != Coasting {
			t.Errorf("%s: unusable decisions left the state at %d", name, l.State())
		}
		for range 50 {
			l.Decisions(link.Block, block(l.Level()))
		}
		if l.State() != Locked {
			t.Errorf("%s: sure decisions left the state at %d", name, l.State())
		}
	}
}

func TestDecisionsShowNoLevelOnALostLink(t *testing.T) {
	l := locked()
	l.pilots(10, 100*usual)
	want := l.Level()
	if l.Decisions(link.Block, block(usual)); l.Level() != want {
		t.Errorf("the level went from %g to %g", want, l.Level())
	}
}

func TestHealthAndGuessing(t *testing.T) {
	if got, want := cold().Health(), (Health{PilotErrorRate: 0.75}); got != want {
		t.Errorf("cold: got %+v, want %+v", got, want)
	}
	for _, c := range []struct {
		errorRate float64
		blocks    int
		guessing  bool
	}{{0.25, 100, false}, {0.75, 100, true}, {0.75, 2, false}} {
		l := locked()
		for range c.blocks {
			l.Meter(block(usual), c.errorRate*link.Block, link.Block)
		}
		if h := l.Health(); l.Guessing() != c.guessing || h.Locked == c.guessing || h.PilotErrorRate != c.errorRate || math.Abs(h.MER-20) > 1e-9 {
			t.Errorf("%+v: guessing is %v, with %+v", c, l.Guessing(), h)
		}
		if l.pilots(1, usual); (l.State() == Lost) != c.guessing {
			t.Errorf("%+v: the state is %d", c, l.State())
		}
	}
}

func TestStuckInput(t *testing.T) {
	run := func(n int, v float32) []float32 { return slices.Repeat([]float32{1, v}, n) }
	for name, c := range map[string]struct {
		samples []float32
		level   float64
		want    bool
	}{
		"stuck":        {run(stuckRun+1, 2), usual, true},
		"a short run":  {slices.Concat(run(50, 3), run(stuckRun, 2)), usual, false},
		"moving again": {slices.Concat(run(50, 2), run(1, 3)), usual, false},
		"noiseless":    {run(50, 2), 0, false},
		"infinite":     {run(50, float32(math.Inf(1))), usual, false},
	} {
		l, n := cold(), len(c.samples)/2
		l.Start(Settled, c.level, 100)
		for _, call := range []int{1, 3, n} {
			var s Stuck
			new(store.Store).Build(func(st *store.Store) { s.Layout(st, 2) })
			for part := range slices.Chunk(c.samples, 2*call) {
				s.Note(part, 2, len(part)/2)
			}
			if s.On(l) != c.want {
				t.Errorf("%s, in calls of %d: stuck is %v", name, call, s.On(l))
			}
			if s.Forget(); s.On(l) {
				t.Errorf("%s: a new stream is stuck", name)
			}
		}
	}
}

func TestWeightsFallWithTheLevelAndThePilotsErrors(t *testing.T) {
	l := locked()
	l.Decisions(link.Block, block(usual))
	l.Meter(&link.Reading{}, 30, 80) // half the errors of guessing
	if pilot, decision := l.Weights(); pilot != 1 || !(decision < 0.1) {
		t.Errorf("with many errors a pilot weighs %.2f and a decision %.2f", pilot, decision)
	}
	for range 20 {
		l.Decisions(link.Block, block(2*usual))
	}
	if pilot, _ := l.Weights(); !within(pilot, 0.6, 1.25) {
		t.Errorf("at twice the noise a pilot weighs %.2f", pilot)
	}
}

func TestOneBlockOfDecisionsCannotEmptyTheLevel(t *testing.T) {
	l := locked()
	for range 20 {
		if l.Decisions(link.Block, doubtful(10*usual, 0.05)); l.Level() < usual/10 {
			t.Fatalf("the level fell to %.3g", l.Level())
		}
	}
}

func TestMovesIsNoteForPairsThatMove(t *testing.T) {
	var quick, plain Stuck
	new(store.Store).Build(func(st *store.Store) {
		quick.Layout(st, 2)
		plain.Layout(st, 2)
	})
	for _, pairs := range [][]float32{{1, 2, 1, 3}, {1, 3, 4, 4}, {5, 5, 6, 6, 6, 6}, {6, 7}} {
		moves := true
		for i := 0; i < len(pairs); i += 2 {
			plain.Note(pairs[i:], 0, 1)
			moves = moves && plain.repeats == 0
		}
		if quick.Moves(pairs) != moves {
			t.Fatalf("%v: they move: %v", pairs, moves)
		}
		if !moves {
			quick.Note(pairs, 2, len(pairs)/2)
		}
		if quick.repeats != plain.repeats || [2]float32(quick.last) != [2]float32(plain.last) {
			t.Fatalf("%v: got %v, want %v", pairs, quick, plain)
		}
	}
}

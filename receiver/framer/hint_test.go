package framer

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver"
)

func hinted(pilots int, length int64) *link {
	l := newLink("qpsk", pilots, length)
	l.config.Sync = Hinted
	return l
}

func TestFalseAndMissingHintsChangeNothing(t *testing.T) {
	l := hinted(32, 232).frames(20).noise(17).turn(0.02)
	want := l.check(t, plain, hintsAt(l.starts, 0)...).symbols
	wantSymbols(t, want, l.payload, 400, 0.001)
	for _, hints := range [][]opening{{{}}, append([]opening{{}}, hintsAt(l.starts, -1, 1)...), hintsEvery(1, 0, 4640)} {
		wantSymbols(t, l.check(t, plain, hints...).symbols, want, 0, 0)
	}
	for _, offset := range []int64{-40, 1} {
		l := hinted(32, 232).idle(5).frames(8).noise(17)
		l.config.Offset = offset
		wantSymbols(t, l.check(t, windowed, hintsAt(l.starts, -offset)...).symbols, l.payload, 200, 0.001)
	}
}

func TestHintsAreCheckedThroughInterference(t *testing.T) {
	hinted(32, 232).frames(12).jam(10).noise(20).check(t, plain, opening{})
	l := hinted(64, 300).frames(12).noise(15)
	l.each(func(i int, y complex128) complex128 {
		return y + 5 + cmplx.Rect(30*float64(1-min(1, i%31)), 7*l.rng.Float64())
	}) // DC and impulses
	l.check(t, plain, opening{})

	// The second antenna has only interference, which is also on the first.
	l = hinted(32, 232).frames(12).noise(20)
	var pairs []complex64
	for _, y := range l.samples {
		other := complex64(complex(10*l.rng.NormFloat64(), 10*l.rng.NormFloat64()))
		pairs = append(pairs, y+other, 1i*other)
	}
	l.samples = pairs
	l.check(t, receiver.Config{Dim: 4}, opening{})
}

func TestASlipLosesNoHintedFrame(t *testing.T) {
	l := hinted(32, 232).frames(10).lose(5*232-9, 1).noise(17)
	if got := l.check(t, plain, hintsAt(l.starts, 0)...); len(got.symbols) != len(l.payload) {
		t.Errorf("%d symbols: a frame is not whole", len(got.symbols))
	}
	l.config.InPlace = true
	wantSymbols(t, l.check(t, plain, hintsAt(l.starts, 0)...).symbols, l.sent, 232, 0.001)
}

func TestGapsGiveNoFramesAndThePeriodSurvivesThem(t *testing.T) {
	for _, filling := range []float64{0, math.NaN(), 1} {
		l := hinted(32, 232).frames(3).idle(6 * 232).frames(4).noise(17).turn(0.01)
		for i := 3 * 232; i < 9*232; i++ {
			l.samples[i] = complex64(complex(filling*l.rng.NormFloat64(), filling*l.rng.NormFloat64()))
		}
		f := l.framer(plain)
		got := l.check(t, plain, append([]opening{{}}, hintsEvery(4, 3*232+1, 9*232)...)...)
		wantSymbols(t, got.symbols, l.payload, 200, 0.001)
		if l.receive(t, f, 100, opening{}); f.r.Health().Pilots != 7*32 {
			t.Errorf("the receiver was given %d pilots", f.r.Health().Pilots)
		}
	}
}

func TestWithoutALengthThePayloadRunsToTheNextPilots(t *testing.T) {
	l := hinted(32, 0).frame(232).frame(2000).frame(40).frame(300).noise(17)
	hints := append(hintsAt(l.starts[:2], 0, 100), hintsAt(l.starts[2:], 0)...)
	wantSymbols(t, l.check(t, plain, hints...).symbols, l.payload, 0, 0.001)
	l.config.Sync = Search
	wantSymbols(t, l.check(t, plain).symbols, l.payload, 0, 0.001)
}

func TestHintsWithLengthsGiveExactlyTheirBursts(t *testing.T) {
	for sync, pilots := range map[Sync]int{Hinted: 32, Trusted: 0} {
		l := newLink("qpsk", pilots, 0)
		var hints []opening
		for _, burst := range [][2]int{{70, 300}, {0, 40}, {0, 1500}, {3000, 33}, {1, 100}} {
			l.idle(burst[0]).frame(int64(burst[1]))
			hints = append(hints, opening{l.starts[len(hints)], int64(burst[1])})
		}
		l.config.Sync = sync
		wantSymbols(t, l.idle(500).noise(20).check(t, plain, hints...).symbols, l.payload, 0, 0)
	}
}

func TestHintsUnderEchoes(t *testing.T) {
	statistical(t)
	starts := func(l *link, hints ...opening) {
		t.Helper()
		if got := l.receive(t, l.framer(equalized), 777, hints...); !slices.Equal(got.starts, l.starts) {
			t.Errorf("frames at %v, want %v", got.starts, l.starts)
		}
	}
	// No one path shows the pilots surely.
	l := hinted(64, 500).frames(8).echo(1, 1i, -1, 1, 1, -1i, 1, 1i, -1).noise(20)
	starts(l, append([]opening{{}}, hintsEvery(500, 100, 4000)...)...)
	// Frames keep to one of two equal paths.
	l = hinted(64, 500).frames(12).echo(0, 1, 1i).noise(20)
	starts(l, append([]opening{{}}, hintsAt(l.starts[1:], 1)...)...)
	l = hinted(64, 500).frames(8).echo(0.407, 0.815i, -0.407).lose(2491, 1).noise(20)
	starts(l, hintsAt(l.starts, 0)...)
}

// Until the carrier offset is known, a first look at the stronger path shows less than the weaker path has.
func TestRivalsAreJudgedAlikeUnderACarrierOffset(t *testing.T) {
	l := hinted(1000, 1100).frames(1).idle(1100).echo(0, 1, 0.85).noise(20).turn(0.0028)
	if got := l.receive(t, l.framer(plain), 777, hintsAt(l.starts, 0, 1)...); !slices.Equal(got.starts, l.starts) {
		t.Errorf("frames at %v, want %v", got.starts, l.starts)
	}
}

func TestThePhaseIsKeptOverIdleGaps(t *testing.T) {
	l := newLink("qpsk", 0, 0).frame(2000)
	var hints []opening
	for range 5 {
		hints = append(hints, opening{l.idle(157).frame(100).starts[len(hints)+1] - 2000, 100})
	}
	l.config.Sync = Trusted
	f := l.noise(25).turn(0.01).framer(plain)
	if err := f.r.Observe(receiver.Floats(l.samples[:2000]), l.sent[:2000]); err != nil {
		t.Fatal(err)
	}
	l.samples = l.samples[2000:]
	wantSymbols(t, l.receive(t, f, 300, hints...).symbols, l.payload[2000:], 0, 0)
}

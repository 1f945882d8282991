package framer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

// randomLink draws settings, and a stream with gaps, lost samples, bad samples and false hints.
func randomLink(rng *rand.Rand) (l *link, rc receiver.Config, hints []opening) {
	pilots := 13 + rng.IntN(90)
	l = newLink("qpsk", pilots, int64(pilots+rng.IntN(2)*rng.IntN(400)+rng.IntN(3)))
	c, length := &l.config, l.config.Length
	if l.rng = rng; rng.IntN(3) == 0 {
		l.comb()
	}
	rc = []receiver.Config{plain, windowed, {Real: true}, {Equalizer: receiver.DFEEqualizer, Before: 3, After: 3}}[rng.IntN(4)]
	c.Sync, c.InPlace, c.Burst, c.Spans = Sync(rng.IntN(4)), rng.IntN(2) == 0, rng.IntN(4) == 0, 1+rng.IntN(9)
	if rc == plain {
		rc.Others[0], c.Sections = must(codebook.Named("bpsk")), []Section{{rng.Int64N(length), 1}}
	}
	if c.Sync != Search {
		c.Offset = rng.Int64N(100) - 50*min(1, int64(c.Sync))
	}
	for range 8 {
		l.idle(rng.IntN(2) * rng.IntN(700)).frames(1 + rng.IntN(2))
		l.lose(len(l.samples)-1-rng.IntN(int(length)), 1)
	}
	l.noise(float64(rng.IntN(20))).turn(0.01).samples[rng.IntN(len(l.samples))] = complex(float32(math.Inf(1)), 0)
	for place := range int64(len(l.samples)) {
		if (c.Sync == Hinted || c.Sync == Trusted) && (slices.Contains(l.starts, place+c.Offset) || rng.IntN(200) == 0) {
			hints = append(hints, opening{place, rng.Int64N(2) * rng.Int64N(2*length)})
		}
	}
	if rng.IntN(4) == 0 {
		c.Length = 0
	}
	return l, rc, hints
}

func TestAnySettingsGiveTheSameOutputForAnySizeOfCall(t *testing.T) {
	links := 20
	if testing.Short() {
		links = 6
	}
	for i := range links {
		rng := rand.New(rand.NewPCG(*seed, uint64(i)))
		l, rc, hints := randomLink(rng)
		want := l.receive(t, l.framer(rc), len(l.samples), hints...)
		f := l.framer(rc)
		if got := l.receive(t, f, 1+rng.IntN(2)*rng.IntN(900), hints...); !slices.Equal(got.symbols, want.symbols) || !slices.Equal(got.places, want.places) {
			t.Errorf("link %d: the size of a call changes the output of %+v", i, l.config)
		}
		if l.config.InPlace && (len(want.places) != len(l.samples) || !slices.IsSorted(want.places)) {
			t.Errorf("link %d: %d outputs in place for %d symbols, with %+v", i, len(want.places), len(l.samples), l.config)
		}

		// After a flush the framer takes another stream, and Room is enough for each call.
		f.spans = nil
		for _, hint := range hints {
			_ = f.Hint(hint.start+int64(len(l.samples)), hint.length)
		}
		for block := range slices.Chunk(l.samples, 1+rng.IntN(2000)) {
			if result := must(f.Decode(make([]uint16, f.Room(len(block))), receiver.Floats(block))); result.More || result.Taken != 2*len(block) {
				t.Fatalf("link %d: %+v", i, result)
			}
		}
	}
}

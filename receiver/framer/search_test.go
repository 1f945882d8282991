package framer

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver"
)

var idleSamples = flag.Int("idle", 100_000, "samples of each stream that must give no frame")

func searched(book string, pilots int, length int64) *link {
	l := newLink(book, pilots, length)
	l.config.Sync = Search
	return l
}

func TestFramesAreFoundAgainAfterLostAndInsertedSamples(t *testing.T) {
	for _, lost := range []int{1, 37, 150, 199} {
		l := searched("qpsk", 32, 400).frames(8).idle(lost).frames(4).lose(1700, lost).lose(0, 77).noise(15).turn(0.02)
		got := l.check(t, plain)
		wantSymbols(t, got.symbols[len(got.symbols)-6*368:], l.payload[6*368:], 0, 0.001)
		l.config.InPlace = true
		wantSymbols(t, l.check(t, plain).symbols, l.sent, 2400, 0.001)
	}
}

func TestAStreamMayEndInsideThePilots(t *testing.T) {
	l := searched("qpsk", 32, 200).frames(4).lose(620, 180).noise(15)
	l.config.InPlace, l.starts = true, l.starts[:3]
	if got := l.check(t, plain); len(got.symbols) != len(l.sent) {
		t.Errorf("%d outputs for %d symbols", len(got.symbols), len(l.sent))
	}
}

func TestSearchOnHardLinks(t *testing.T) {
	statistical(t)
	dvb := dvbLike()
	dvb.config.Sync = Search
	barker := searched("bpsk", 0, 200)
	barker.config.Pilots = []uint16{1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1}
	short := searched("qpsk", 0, 300)
	short.config.Pilots = []uint16{0, 3, 1, 1, 2, 0, 0, 1, 3, 2, 2, 3, 3, 0, 2, 1}
	for name, c := range map[string]struct {
		*link
		rc     receiver.Config
		missed int
	}{
		"16 pilots":     {short.frames(30).noise(12).turn(-0.05), plain, 1},
		"Barker's 13":   {barker.frames(40).noise(12).turn(0.02), plain, 3},
		"0 dB":          {searched("qpsk", 64, 300).frames(30).noise(0).turn(0.03), plain, 2},
		"a comb":        {searched("qam16", 16, 320).comb().frames(30).noise(20).turn(0.05), plain, 2},
		"DVB-S2's kind": {dvb.frames(12).noise(8).turn(0.01), plain, 0},
		"jammed":        {searched("qpsk", 64, 300).frames(30).jam(10).noise(20).turn(0.001), plain, 0},
		"steady jammer": {searched("qpsk", 128, 300).frames(30).noise(20).turn(0.049).jam(300), plain, 0},
		"echoes":        {searched("qam16", 64, 300).frames(30).echo(0.4, 1, 0.5i).noise(20).turn(0.05), equalized, 0},
		"inverted":      {searched("qpsk", 64, 300).frames(30).noise(10).turn(0.02).each(func(_ int, y complex128) complex128 { return complex(imag(y), real(y)) }), plain, 0},
	} {
		c.lose(int(c.starts[len(c.starts)/2])-5, 1).lose(0, 111)
		got := c.receive(t, c.framer(c.rc), 1000)
		if slices.ContainsFunc(got.starts, func(start int64) bool { return !slices.Contains(c.starts, start) }) || len(got.starts) < len(c.starts)-c.missed {
			t.Errorf("%s: frames at %v, want %v", name, got.starts, c.starts)
		}
	}
}

func TestBurstsAreFoundBetweenIdleGaps(t *testing.T) {
	statistical(t)
	for pilots, snr := range map[int]float64{16: 20, 32: 12, 64: 12} {
		l := searched("qpsk", pilots, 200)
		for i := range 20 {
			l.idle(min(i%4, 1) * (40 + l.rng.IntN(700))).frames(1)
		}
		l.starts, l.payload = l.starts[1:], l.payload[200-pilots:]
		wantSymbols(t, l.lose(0, 100).idle(500).noise(snr).turn(0.02).check(t, plain).symbols, l.payload, 200, 0.01)
	}
}

func TestNoiseAndPayloadGiveNoFrame(t *testing.T) {
	statistical(t)
	const block = 50_000
	for _, l := range []*link{searched("qpsk", 64, 1000), searched("qpsk", 16, 1000), searched("bpsk", 32, 0), searched("qpsk", 16, 320).comb()} {
		for name, draw := range map[string]func(*link) *link{
			"noise":   func(l *link) *link { return l.idle(block).noise(0) },
			"payload": func(l *link) *link { return l.data(l.book, block).noise(20).turn(0) },
		} {
			f := l.framer(plain)
			var got reception
			for range *idleSamples / block {
				got.add(t, f, receiver.Floats(draw(&link{rng: l.rng, book: l.book}).samples))
			}
			if len(got.symbols) > 0 || !f.Status().Lost || f.r.Health().Pilots > 0 {
				t.Errorf("%s, for %d pilots of %s: frames at %v", name, len(l.config.Pilots), l.book.Name(), got.starts)
			}
		}
	}
}

// With -v it prints the table of docs/framing.md.
func TestTheSNRThatASearchNeeds(t *testing.T) {
	statistical(t)
	const links, frames = 4, 25
	for _, c := range []struct {
		pilots         int
		stream, bursts float64
	}{{16, 3, 15}, {32, 0, 6}, {64, -3, 3}, {128, -6, -3}} {
		for gap, snr := range map[int]float64{0: c.stream, 1: c.bursts} {
			found := 0
			for i := range uint64(links) {
				l := searched("qpsk", c.pilots, 200)
				l.rng = rand.New(rand.NewPCG(*seed, i))
				for k := range l.config.Pilots {
					l.config.Pilots[k] = uint16(l.rng.IntN(4))
				}
				for range frames + 1 {
					l.idle(gap * (130 + l.rng.IntN(100))).frames(1)
				}
				f := l.lose(0, int(l.starts[0])+77).noise(snr).turn(0.05).framer(plain)
				f.r.SetFrozen(true) // to save time; the search then knows nothing of the carrier
				for _, start := range l.receive(t, f, 5000).starts {
					if found++; !slices.Contains(l.starts, start) {
						t.Errorf("%d pilots at %g dB: a frame at %d, and not among %v", c.pilots, snr, start, l.starts)
					}
				}
			}
			if t.Logf("%d pilots, gaps %d, %g dB: %d of %d", c.pilots, gap, snr, found, links*frames); found < links*frames*3/4 {
				t.Fail()
			}
		}
	}
}

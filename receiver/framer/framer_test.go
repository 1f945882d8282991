package framer

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

var (
	plain     = receiver.Config{}
	windowed  = receiver.Config{Before: 2, After: 1}
	equalized = receiver.Config{Equalizer: receiver.AutoEqualizer, Before: 6, After: 6}
)

func TestFixedFramesGiveTheirPayloadOrEverySymbol(t *testing.T) {
	for _, rc := range []receiver.Config{plain, windowed, equalized} {
		l := newLink("qpsk", 100, 300).idle(50).frames(6).noise(22).turn(0.002)
		l.config.Offset = 50
		wantSymbols(t, l.check(t, rc).symbols, l.payload, 0, 0.002)
		l.config.InPlace = true
		got := l.check(t, rc)
		if wantSymbols(t, got.symbols, l.sent, 150, 0.002); got.lost || got.places[len(l.sent)-1] != int64(len(l.sent)-1) {
			t.Errorf("lost %v, or the places are wrong", got.lost)
		}
	}
}

func TestTheFramerMakesTheCallsThatAHostWould(t *testing.T) {
	l := newLink("qam16", 64, 500).frames(5).noise(15).turn(0.001)
	r, samples := must(receiver.New(receiver.Config{Codebook: l.book})), receiver.Floats(l.samples)
	var want []float32
	for frame := range slices.Chunk(samples, 1000) {
		llr := make([]float32, 4*436)
		if err := r.Observe(frame[:128], l.config.Pilots); err != nil {
			t.Fatal(err)
		}
		must(r.TrackSoft(llr, frame[128:]))
		want = append(want, llr...)
	}
	l.config.Spans = 0
	for _, symbol := range l.config.Pilots { // points that are codewords are as good as symbols
		for _, x := range l.book.AppendPoints(nil)[2*symbol:][:2] {
			l.config.Points = append(l.config.Points, float32(x)+1e-5)
		}
	}
	l.config.Pilots = nil
	f := l.framer(plain)
	llr, bytes := make([]float32, 4*f.Room(len(l.samples))), make([]int8, len(want))
	if result := must(f.Soft(llr, samples)); result.More || !slices.Equal(llr[:result.Written], want) {
		t.Errorf("other soft bits: %+v", result)
	}
	must(l.framer(plain).SoftInt8(bytes, samples))
	for i, x := range want {
		if math.Abs(float64(bytes[i])-max(-127, min(127, 8*float64(x)))) > 0.51 {
			t.Fatalf("soft bit %d is %d for %v", i, bytes[i], x)
		}
	}
}

func TestWithoutPilotsEverySymbolIsPayload(t *testing.T) {
	l := newLink("qpsk", 0, 0).frame(3000).noise(20)
	wantSymbols(t, l.check(t, plain).symbols, l.sent, 0, 0)
	wantSymbols(t, l.check(t, windowed).symbols, make([]uint16, 3000), 0, 0) // there is no model
}

func TestOpeningPilotsMayComeInPieces(t *testing.T) {
	l := newLink("qam16", 200, 0).frame(1000).noise(20).turn(0)
	want, pilots := l.check(t, windowed), l.config.Pilots
	l.config.Pilots, l.config.Spans = pilots[:64], 1
	f, samples, dst := l.framer(windowed), receiver.Floats(l.samples), make([]uint16, 1000)
	if err := f.Expect(pilots[:8], nil); !errors.Is(err, ErrNotNow) {
		t.Errorf("before the first pilots: %v", err)
	}
	for piece := range slices.Chunk(pilots[64:], 64) {
		samples = samples[must(f.Decode(dst, samples)).Taken:]
		if err := f.Expect(piece, nil); err != nil {
			t.Fatal(err)
		}
	}
	var got reception
	got.add(t, f, samples)
	f.Flush()
	got.add(t, f, nil)
	wantSymbols(t, got.symbols, want.symbols, 0, 0)
}

func TestFlushEndsOneBurstAndTheNextBegins(t *testing.T) {
	l := newLink("qpsk", 64, 300)
	l.config.Burst = true
	f := l.framer(windowed)
	var got reception
	for range 4 {
		first := len(l.samples)
		burst := &link{rng: l.rng, samples: l.frame(200).samples[first:]}
		got.add(t, f, receiver.Floats(burst.noise(22).turn(0).samples))
		f.Flush()
		got.add(t, f, nil)
		wantSymbols(t, got.symbols, l.payload, 0, 0.005)
	}
	if !slices.Equal(got.starts, l.starts) {
		t.Errorf("frames at %v", got.starts)
	}
}

func TestSectionsAndHeaders(t *testing.T) {
	qam := must(codebook.Named("qam16"))
	rc := receiver.Config{Others: receiver.Codebooks{qam}}
	l := newLink("qpsk", 64, 400)
	for range 6 {
		l.frame(100).data(qam, 300)
	}
	l.config.Sections = []Section{{100, 1}}
	wantSymbols(t, l.noise(25).turn(0.003).check(t, rc).symbols, l.payload, 0, 0.002)

	// A header of two symbols gives the codebook and the length of the rest.
	for _, sync := range []Sync{Fixed, Search} {
		l = newLink("qpsk", 64, 0)
		for range 12 {
			header := l.frame(66).payload[len(l.payload)-2:]
			l.data([]*codebook.Codebook{l.book, qam}[header[0]%2], 100*int(header[1]))
		}
		l.config.Sections, l.config.Sync = []Section{{66, Ask}}, sync
		f, samples, dst := l.framer(rc), receiver.Floats(l.noise(25).turn(0.003).samples), make([]uint16, 500)
		var got []uint16
		for more := true; more; {
			result := must(f.Decode(dst, samples))
			if got = append(got, dst[:result.Written]...); result.Asking {
				if err := f.Choose(int(got[len(got)-2]%2), 66+100*int64(got[len(got)-1])); err != nil {
					t.Fatal(err)
				}
			}
			samples, more = samples[result.Taken:], result.More
		}
		wantSymbols(t, got, l.payload, 0, 0.002)
	}
}

func TestPauseStopsAtItsPlace(t *testing.T) {
	l := newLink("qpsk", 32, 200).frames(5).noise(20)
	l.config.Spans = 0
	f, samples, dst := l.framer(windowed), receiver.Floats(l.samples), make([]uint16, 1000)
	for _, c := range [][2]int64{{150, 150}, {210, 232}, {900, 900}} {
		f.Pause(c[0])
		result := must(f.Decode(dst, samples))
		if samples = samples[result.Taken:]; !result.More || f.Status().Place != c[1] {
			t.Errorf("a pause at %d came at %d", c[0], f.Status().Place)
		}
	}
}

func TestLostFramesAreReportedAndPoorLinksAreNot(t *testing.T) {
	statistical(t)
	for name, c := range map[string]struct {
		*link
		lost bool
	}{
		"a lost sample":       {newLink("qpsk", 64, 300).frames(30).lose(4000, 1).noise(15), true},
		"one in a comb":       {newLink("qam16", 16, 320).comb().frames(60).lose(6000, 1).noise(20), true},
		"mostly alike":        {dvbLike().frames(12).lose(5000, 1).noise(15), true},
		"alike and weak":      {dvbLike().frames(12).noise(3), false},
		"never there":         {newLink("qpsk", 64, 300).frames(45).lose(0, 77).noise(15), true},
		"weak":                {newLink("qpsk", 32, 300).frames(60).noise(-1), false},
		"weak and dense":      {newLink("qam256", 64, 300).frames(40).noise(10), false},
		"jammed":              {newLink("qpsk", 32, 300).frames(60).jam(10).noise(20), false},
		"too few for a test":  {newLink("qpsk", 4, 40).frames(400).noise(8), false},
		"turning and echoing": {newLink("qpsk", 64, 300).frames(30).echo(0.4, 1, 0.5i).noise(12).turn(0.04), false},
	} {
		if got := c.receive(t, c.framer(plain), 500); got.lost != c.lost {
			t.Errorf("%s: lost is %v", name, got.lost)
		}
	}
}

func TestCallsAllocateNothing(t *testing.T) {
	for sync := range Trusted + 1 {
		for _, rc := range []receiver.Config{plain, equalized} {
			l := newLink("qpsk", 64, 300).idle(99).frames(4).lose(600, 3).noise(15)
			l.samples[130] = complex(float32(math.NaN()), 0)
			l.config.Sync, l.config.InPlace, l.config.Burst, l.config.Spans = sync, true, true, 100
			f := l.framer(rc)
			symbols, llr, bytes := make([]uint16, 3000), make([]float32, 6000), make([]int8, 6000)
			if n := testing.AllocsPerRun(3, func() {
				_ = f.Hint(f.Status().Place+99, 0)
				must(f.Decode(symbols, receiver.Floats(l.samples[:500])))
				must(f.Soft(llr, receiver.Floats(l.samples[500:])))
				f.Flush()
				must(f.SoftInt8(bytes, nil))
			}); n != 0 {
				t.Errorf("sync %d: %v allocations", sync, n)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	l := newLink("qpsk", 32, 200)
	r, pilots := must(receiver.New(receiver.Config{Codebook: l.book})), l.config.Pilots
	for phrase, c := range map[string]Config{
		"cannot hold":          {Length: 10, Pilots: pilots},
		"takes 13 pilots":      {Sync: Hinted, Pilots: pilots[:12]},
		"not all zero":         {Sync: Search, Points: make([]float32, 64)},
		"cannot start":         {Offset: -1},
		"no offset":            {Sync: Search, Pilots: pilots, Offset: 1},
		"must rise":            {Pilots: pilots[:2], Map: []int64{5, 3}},
		"outside a frame":      {Length: 5, Pilots: pilots[:2], Map: []int64{0, 5}},
		"2 positions for 32":   {Pilots: pilots, Map: []int64{0, 5}},
		"outside the codebook": {Pilots: []uint16{4}},
		"not finite":           {Points: []float32{0, float32(math.Inf(1))}},
		"or else as points":    {Pilots: pilots, Points: []float32{1, 0}},
		"has codebook 1":       {Sections: []Section{{0, 1}}},
		"limit of 65536":       {Pilots: make([]uint16, MaxPilots+1)},
	} {
		if _, err := New(r, c); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v", phrase, err)
		}
	}
	l.config.InPlace = true
	f, none := l.framer(plain), (*Framer)(nil)
	errorOf := func(_ Result, err error) error { return err }
	for i, c := range [][2]error{
		{errorOf(f.Decode(make([]uint16, 63), make([]float32, 200))), receiver.ErrShortBuffer},
		{errorOf(f.Decode(make([]uint16, 64), make([]float32, 201))), receiver.ErrPartialVector},
		{errorOf(none.Soft(nil, nil)), receiver.ErrUntrained},
		{f.Hint(0, 0), ErrNotNow},
		{f.Choose(0, 0), ErrNotNow},
		{f.Expect(pilots, nil), ErrNotNow},
	} {
		if !errors.Is(c[0], c[1]) || f.Status() != (Status{}) {
			t.Errorf("call %d: %v, want %v", i, c[0], c[1])
		}
	}
}

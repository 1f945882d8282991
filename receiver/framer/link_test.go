package framer

import (
	"errors"
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

var seed = flag.Uint64("seed", 1, "of the tests' random draws")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func statistical(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a statistical test")
	}
}

// A link builds a stream, frame by frame, and remembers what is in it.
type link struct {
	rng     *rand.Rand
	book    *codebook.Codebook
	config  Config
	samples []complex64
	sent    []uint16
	payload []uint16
	starts  []int64
}

func newLink(book string, pilots int, length int64) *link {
	l := &link{rng: rand.New(rand.NewPCG(*seed, 2)), book: must(codebook.Named(book)), config: Config{Length: length, Spans: 5}}
	for range pilots {
		l.config.Pilots = append(l.config.Pilots, uint16(l.rng.IntN(l.book.Len())))
	}
	return l
}

// comb spreads the pilots evenly over the frame.
func (l *link) comb() *link {
	for i := range l.config.Pilots {
		l.config.Map = append(l.config.Map, int64(i)*l.config.Length/int64(len(l.config.Pilots)))
	}
	return l
}

// dvbLike has a header, and then blocks of pilots that are all alike.
func dvbLike() *link {
	l := newLink("psk8", 90+3*36, 1100)
	l.config.Map = l.config.positions(len(l.config.Pilots))
	for i := 90; i < len(l.config.Pilots); i++ {
		l.config.Map[i], l.config.Pilots[i] = int64(i+250*((i-54)/36)), 0
	}
	return l
}

// send adds a symbol at unit power.
func (l *link) send(book *codebook.Codebook, symbol uint16) {
	var point [2]float64
	copy(point[:], book.AppendPoints(nil)[int(symbol)*book.Dim():][:book.Dim()])
	l.samples, l.sent = append(l.samples, complex(float32(point[0]), float32(point[1]))), append(l.sent, symbol)
}

func (l *link) data(book *codebook.Codebook, n int) *link {
	for range n {
		l.send(book, uint16(l.rng.IntN(book.Len())))
		l.payload = append(l.payload, l.sent[len(l.sent)-1])
	}
	return l
}

func (l *link) frame(length int64) *link {
	l.starts = append(l.starts, int64(len(l.samples)))
	positions, pilot := l.config.positions(len(l.config.Pilots)), 0
	for at := range length {
		if pilot < len(positions) && positions[pilot] == at {
			l.send(l.book, l.config.Pilots[pilot])
			pilot++
		} else {
			l.data(l.book, 1)
		}
	}
	return l
}

func (l *link) frames(n int) *link {
	for range n {
		l.frame(l.config.Length)
	}
	return l
}

func (l *link) idle(n int) *link {
	l.samples, l.sent = append(l.samples, make([]complex64, n)...), append(l.sent, make([]uint16, n)...)
	return l
}

// lose drops n symbols from a place on, inside a frame.
func (l *link) lose(place, n int) *link {
	l.samples, l.sent = slices.Delete(l.samples, place, place+n), slices.Delete(l.sent, place, place+n)
	l.starts = slices.DeleteFunc(l.starts, func(start int64) bool { return start >= int64(place) && start < int64(place+n) })
	for i, start := range l.starts {
		if start > int64(place) {
			l.starts[i] -= int64(n)
		}
	}
	return l
}

func (l *link) each(change func(i int, y complex128) complex128) *link {
	for i, y := range l.samples {
		l.samples[i] = complex64(change(i, complex128(y)))
	}
	return l
}

func (l *link) noise(snr float64) *link {
	sigma := math.Pow(10, -snr/20) / math.Sqrt2
	return l.each(func(_ int, y complex128) complex128 {
		return y + complex(sigma*l.rng.NormFloat64(), sigma*l.rng.NormFloat64())
	})
}

// turn applies a carrier offset, and some gain and phase.
func (l *link) turn(frequency float64) *link {
	phase := 7 * l.rng.Float64()
	return l.each(func(i int, y complex128) complex128 { return y * cmplx.Rect(30, phase+frequency*float64(i)) })
}

// jam adds Gaussian interference along one line.
func (l *link) jam(size float64) *link {
	return l.each(func(_ int, y complex128) complex128 { return y + cmplx.Rect(size*l.rng.NormFloat64(), 0.4) })
}

// echo convolves at unit power. The middle tap has no delay.
func (l *link) echo(taps ...complex128) *link {
	clean := slices.Clone(l.samples)
	return l.each(func(i int, _ complex128) (y complex128) {
		var power float64
		for k, tap := range taps {
			if j := i + len(taps)/2 - k; j >= 0 && j < len(clean) {
				y += tap * complex128(clean[j])
			}
			power += real(tap * cmplx.Conj(tap))
		}
		return y / complex(math.Sqrt(power), 0)
	})
}

func (l *link) framer(rc receiver.Config) *Framer {
	if rc.Codebook = l.book; rc.Dim == 0 {
		rc.Dim = 2
	}
	return must(New(must(receiver.New(rc)), l.config))
}

// A reception is all that a framer gave for a stream.
type reception struct {
	symbols []uint16
	starts  []int64
	places  []int64 // of each symbol
	lost    bool    // after some call
}

// receive gives the stream in chunks with their hints, and flushes it.
func (l *link) receive(t *testing.T, f *Framer, chunk int, hints ...opening) (got reception) {
	t.Helper()
	dim, samples := f.stream.dim, receiver.Floats(l.samples)
	for at, end := 0, len(samples)/dim; at < end; {
		next := min(at+chunk, end)
		for ; len(hints) > 0 && hints[0].start < int64(next); hints = hints[1:] {
			if err := f.Hint(hints[0].start, hints[0].length); errors.Is(err, receiver.ErrLimit) {
				next = int(hints[0].start)
				break
			} else if err != nil {
				t.Fatal(err)
			}
		}
		got.add(t, f, samples[at*dim:next*dim])
		at = next
	}
	f.Flush()
	got.add(t, f, nil)
	return got
}

func (got *reception) add(t *testing.T, f *Framer, samples []float32) {
	t.Helper()
	var dst [300]uint16
	for more := true; more; {
		result, err := f.Decode(dst[:], samples)
		if err != nil {
			t.Fatal(err)
		}
		got.symbols, got.lost = append(got.symbols, dst[:result.Written]...), got.lost || f.Status().Lost
		for _, span := range f.Spans() {
			if span.Place == span.Frame {
				got.starts = append(got.starts, span.Frame)
			}
			for i := range int64(span.Values) {
				got.places = append(got.places, span.Place+i)
			}
		}
		samples, more = samples[result.Taken:], result.More
	}
	if len(samples) > 0 {
		t.Fatalf("%d reals were not taken", len(samples))
	}
}

// check expects the link's frames, and the same output however the stream is cut up.
func (l *link) check(t *testing.T, rc receiver.Config, hints ...opening) reception {
	t.Helper()
	whole := l.receive(t, l.framer(rc), len(l.samples), hints...)
	if !slices.Equal(whole.starts, l.starts) {
		t.Fatalf("frames at %v, want %v", whole.starts, l.starts)
	}
	for _, chunk := range []int{1, 777} {
		if got := l.receive(t, l.framer(rc), chunk, hints...); !slices.Equal(got.symbols, whole.symbols) || !slices.Equal(got.places, whole.places) {
			t.Fatalf("calls of %d symbols change the output", chunk)
		}
	}
	return whole
}

// wantSymbols compares all but the first skip symbols.
func wantSymbols(t *testing.T, got, want []uint16, skip int, rate float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d symbols, want %d", len(got), len(want))
	}
	wrong := 0
	for i := skip; i < len(got); i++ {
		if got[i] != want[i] {
			wrong++
		}
	}
	if float64(wrong) > rate*float64(len(got)-skip) {
		t.Errorf("%d of %d symbols are wrong", wrong, len(got)-skip)
	}
}

func hintsAt(starts []int64, shifts ...int64) (hints []opening) {
	for _, start := range starts {
		for _, shift := range shifts {
			if start+shift >= 0 {
				hints = append(hints, opening{start: start + shift})
			}
		}
	}
	return hints
}

func hintsEvery(step, first, end int64) (hints []opening) {
	for place := first; place < end; place += step {
		hints = append(hints, opening{start: place})
	}
	return hints
}

package receiver_test

import (
	"bytes"
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver"
)

// roughPassages returns bursts with impulses, between silence, a stuck input and samples that are no numbers.
func roughPassages(name string, seed uint64) (all take) {
	rng := random(seed)
	for i, gain := range []complex128{0, 1, 0, -1} {
		p := passage{book: bookOf(name), symbols: 300 + 600*(i%2), snr: 20, gain: gain, impulses: 10, level: math.Pow(10, 40*rng.Float64()-20)}
		if p.book.Dim() == 2 {
			p.gain, p.frequency = gain*cmplx.Rect(1, rng.Float64()), 0.2*rng.Float64()
		}
		own := p.take(rng)
		odd := []float32{float32(math.NaN()), float32(math.Inf(1)), math.MaxFloat32, 0, 1e-44}
		for k := 0; k < len(own.samples); k += 97 {
			own.samples[k] = odd[rng.IntN(len(odd))]
		}
		if i%2 == 0 {
			copy(own.part(100, 300), slices.Repeat(odd[rng.IntN(len(odd)):][:1], 400))
		}
		all.passage, all.points, all.sent, all.samples = p, own.points, append(all.sent, own.sent...), append(all.samples, own.samples...)
	}
	return all
}

func TestBlindIgnoresCallSizesAndResumesExactly(t *testing.T) {
	for _, name := range []string{"qam16", "pam2"} {
		sent, rng := roughPassages(name, 1), random(2)
		const pilotsAt, pilotsEnd = 1100, 1120
		run := func(r *receiver.Receiver, step func() int, reload bool) (llr []float32, _ *receiver.Receiver) {
			for at, calls := 0, 0; at < len(sent.sent); calls++ {
				end := min(at+step(), len(sent.sent))
				switch {
				case at < pilotsAt:
					end = min(end, pilotsAt)
					fallthrough
				case at >= pilotsEnd:
					llr = append(llr, sent.trackSoft(r, at, end)...)
				default:
					end = min(end, pilotsEnd)
					check(t, r.Observe(sent.part(at, end), sent.sent[at:end]))
				}
				if at = end; reload && calls%12 == 0 {
					r = must(receiver.Load(saved(r)))
				}
			}
			return llr, r
		}
		whole, first := run(blindFor(sent.book), func() int { return 1 << 20 }, false)
		pieces, second := run(blindFor(sent.book), func() int { return 1 + rng.IntN(20) }, true)
		if !slices.Equal(whole, pieces) || !bytes.Equal(saved(first), saved(second)) {
			t.Errorf("%s: pieces, saved and loaded in between, give other soft bits or another state", name)
		}
		if !first.Health().Locked || !second.Config().Blind {
			t.Errorf("%s: it ends with %+v", name, first.Health())
		}
		atMost(t, name+": information lost in the last burst", sent.lost(whole[len(whole)-500*sent.book.Bits():], len(sent.sent)-500), 0.2)
		first.Reset()
		if again, _ := run(first, func() int { return 1 << 20 }, false); !slices.Equal(whole, again) {
			t.Errorf("%s: Reset keeps something", name)
		}
	}
}

func TestBlindAllocatesNothing(t *testing.T) {
	sent := roughPassages("qpsk", 3)
	var r *receiver.Receiver
	_, held := mallocs(func() { r = blindFor(sent.book) })
	atMost(t, "bytes allocated, over the footprint", float64(held)/float64(must(receiver.Footprint(r.Config()))), 1.02)
	llr, file := make([]float32, 2*len(sent.sent)), make([]byte, 0, r.MaxSavedSize())
	if count, _ := mallocs(func() {
		must(r.TrackSoft(llr, sent.samples))
		must(r.AppendBinary(file))
		r.Reset()
	}); count != 0 {
		t.Errorf("%d allocations", count)
	}
}

func TestBlindRefusals(t *testing.T) {
	for name, c := range map[string]receiver.Config{
		"an equaliser":     {Equalizer: receiver.AutoEqualizer},
		"a window":         {After: 1},
		"a paper's":        {Learner: receiver.Additive},
		"two antennas":     {Dim: 4},
		"no phase loop":    {NoPhaseLoop: true},
		"pairs, but no IQ": {Real: true},
		"one real of two":  {Dim: 1},
	} {
		c.Codebook, c.Blind = bookOf("qpsk"), true
		if _, err := receiver.New(c); !errors.Is(err, receiver.ErrSetting) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := receiver.New(receiver.Config{Codebook: bookOf("qam4096"), Blind: true}); !errors.Is(err, receiver.ErrLimit) {
		t.Errorf("4096 codewords: %v", err)
	}
	r := blindFor(bookOf("qpsk"))
	if r.SetPhaseLoop(false); r.Config().NoPhaseLoop {
		t.Error("the phase loop can be switched off")
	}
}

func BenchmarkBlind(b *testing.B) {
	for _, c := range []struct {
		name  string
		blind bool
		gain  complex128
	}{{"trained", false, 1}, {"locked", true, 1}, {"searching", true, 0}} {
		b.Run(c.name, func(b *testing.B) {
			sent := passage{book: bookOf("qam16"), symbols: 1 << 16, snr: 18, gain: c.gain}.take(random(1))
			r, got := must(receiver.New(receiver.Config{Codebook: sent.book, Blind: c.blind})), make([]uint16, sent.symbols)
			if !c.blind {
				check(b, r.Train(sent.part(0, 256), sent.sent[:256]))
			}
			must(r.Track(got, sent.samples))
			for b.Loop() {
				must(r.Track(got, sent.samples))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*sent.symbols), "ns/symbol")
		})
	}
}

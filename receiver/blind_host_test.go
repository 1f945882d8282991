package receiver_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

func TestPilotsSettleABlindReceiversPhase(t *testing.T) {
	statistical(t)
	for name, c := range map[string]struct {
		first, frame, pilots int
		snr, frequency       float64
		silence              int
	}{
		"preambles":                {0, 500, 32, 12, 0.01, 0},
		"preambles after noise":    {0, 500, 32, 12, 0.01, 3000},
		"preambles, far off":       {0, 500, 32, 12, 0.3, 0},
		"preambles after a lock":   {1000, 500, 16, 12, -0.3, 0},
		"a comb after a lock":      {1000, 20, 1, 12, 0.2, 0},
		"a comb in noise":          {1500, 20, 1, 6, -0.2, 0},
		"too weak to find blindly": {0, 200, 32, -1, 0.002, 1000},
	} {
		for turn := range 4 {
			p := passage{book: bookOf("qpsk"), symbols: c.silence + 1, snr: c.snr}
			rng, r := random(uint64(turn)), blindFor(p.book)
			noise := p.take(rng)
			if turn%2 == 1 { // an earlier transmission
				earlier := passage{book: p.book, symbols: 500, snr: 15, gain: 1, frequency: c.frequency}.take(rng)
				earlier.track(r, 0, 500)
			}
			noise.track(r, 0, c.silence)
			p.symbols, p.gain, p.frequency = 5000, cmplx.Rect(1, 0.3+math.Pi/2*float64(turn)), c.frequency
			sent := p.take(rng)
			sent.track(r, 0, c.first)
			errors, ideal := 0.0, 10.0
			for at := c.first; at < p.symbols; at += c.frame {
				from, to := at+c.pilots, at+c.frame
				check(t, r.Observe(sent.part(at, from), sent.sent[at:from]))
				if got := sent.track(r, from, to); at >= 3000 || c.first > 0 && at > c.first+200 {
					errors, ideal = errors+differing(got, sent.sent[from:]), ideal+differing(sent.ideal[from:to], sent.sent[from:])
				}
			}
			if atMost(t, name+": errors over a slicer's", errors/ideal, 1.25); !r.Health().Locked {
				t.Errorf("%s: no lock", name)
			}
		}
	}
}

func TestBlindTakesWhatAHostKnows(t *testing.T) {
	statistical(t)
	rng := random(8)
	t.Run("a frequency beyond its reach", func(t *testing.T) {
		sent := passage{book: bookOf("psk8"), symbols: 2000, snr: 18, gain: 1, frequency: 2}.take(rng)
		r := blindFor(sent.book)
		check(t, r.SetFrequency(1.8))
		sent.track(r, 0, 500)
		atMost(t, "errors", sent.errors(sent.track(r, 500, 2000), 500), 5)
	})
	t.Run("bursts", func(t *testing.T) {
		r := blindFor(bookOf("qam16"))
		for _, gain := range []complex128{1, 1, 3 + 1i} { // the second burst just goes on from the first
			sent := passage{book: bookOf("qam16"), symbols: 1000, snr: 22, gain: gain, frequency: math.Pi / 50}.take(rng)
			check(t, r.StartBurst())
			atMost(t, "the first soft bit", math.Abs(float64(sent.trackSoft(r, 0, 8)[0])), 0.1)
			sent.track(r, 8, 300)
			atMost(t, "information lost", sent.lost(sent.trackSoft(r, 300, 1000), 300), 0.01)
		}
	})
	t.Run("two codebooks", func(t *testing.T) {
		header := passage{book: bookOf("qpsk"), symbols: 4000, snr: 24, gain: 2i, level: 1e-3, frequency: 0.15}
		payload := header
		payload.book = bookOf("qam64")
		takes := []take{header.take(rng), payload.take(rng)}
		r := must(receiver.New(receiver.Config{Codebook: header.book, Others: receiver.Codebooks{payload.book}, Blind: true}))
		for at := 0; at < header.symbols; at += 500 {
			for i, span := range [][2]int{{at, at + 37}, {at + 37, at + 500}} {
				check(t, r.UseCodebook(i))
				if got := takes[i].track(r, span[0], span[1]); at >= 500 {
					atMost(t, "errors in a frame", takes[i].errors(got, span[0]), 3)
				}
			}
		}
	})
	t.Run("PAM on complex samples", func(t *testing.T) {
		sent := passage{book: must(codebook.New([]float64{-3, 0, -1, 0, 3, 0, 1, 0}, 2)), symbols: 2000, snr: 14, gain: 1 + 1i, frequency: 0.4}.take(rng)
		r := must(receiver.New(receiver.Config{Codebook: bookOf("pam4"), Dim: 2, Blind: true}))
		sent.track(r, 0, 300)
		atMost(t, "errors", sent.errors(sent.track(r, 300, 2000), 300), 3)
	})
}

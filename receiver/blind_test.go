package receiver_test

import (
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

var (
	blindNoise  = flag.Int("blind-noise", 20_000, "samples of each noise in TestBlindFindsNothingInNoise")
	blindTrials = flag.Int("blind-trials", 1, "draws of each link in TestBlindAcquires")
)

// lopsided has no symmetry.
var lopsided = must(codebook.New([]float64{0, 0, 1, 0, 0.2, 1.1, -0.9, 0.5, -0.7, -0.7, 0.5, -1, 1.6, 0.9, -1.8, -0.1}, 2))

// With -v it prints the table of docs/blind.md.
func TestBlindAcquires(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		book  *codebook.Codebook
		reach float64    // of the frequency
		snrs  [2]float64 // at which a slicer errs on about 2% and 10% of the symbols
	}{
		{bookOf("bpsk"), math.Pi / 2, [2]float64{3, -1}},
		{bookOf("qpsk"), math.Pi / 4, [2]float64{7.5, 4.5}},
		{bookOf("psk8"), math.Pi / 8, [2]float64{12.5, 9.5}},
		{bookOf("psk16"), math.Pi / 16, [2]float64{18.5, 15.5}},
		{bookOf("qam16"), math.Pi / 4, [2]float64{15, 12}},
		{bookOf("qam32"), math.Pi / 4, [2]float64{18, 15}},
		{bookOf("qam64"), math.Pi / 4, [2]float64{21, 18.5}},
		{bookOf("qam128"), math.Pi / 4, [2]float64{24, 21.5}},
		{bookOf("qam256"), math.Pi / 4, [2]float64{27.5, 25}},
		{bookOf("apsk16-dvbs2-3/4"), math.Pi / 4, [2]float64{15, 12.5}},
		{bookOf("apsk32-dvbs2-3/4"), math.Pi / 4, [2]float64{18.5, 15.5}},
		{bookOf("pam4"), 0, [2]float64{14, 10.5}},
		{lopsided, math.Pi, [2]float64{10, 7.5}},
	} {
		for weak, snr := range c.snrs {
			settle := []int{2000, 8000}[weak]
			var delays []int
			var errors, ideal float64
			for trial := range *blindTrials {
				rng := random(uint64(1000*trial + 2*c.book.Len() + weak))
				p := passage{book: c.book, symbols: settle + 4000, snr: snr, gain: -1, level: math.Pow(10, 30*rng.Float64()-15)}
				if p.frequency = 0.95 * c.reach * (2*rng.Float64() - 1); c.reach > 0 {
					p.gain = cmplx.Rect(1, 7*rng.Float64())
				}
				sent, r, at := p.take(rng), blindFor(c.book), 0
				for ; at < settle && !r.Health().Locked; at += 8 {
					sent.track(r, at, at+8)
				}
				what := fmt.Sprintf("%d points (%s) at %g dB", c.book.Len(), c.book.Name(), snr)
				atMost(t, what+": error of the frequency at the lock", math.Abs(r.Health().Frequency-p.frequency), 0.05)
				sent.track(r, at, settle)
				got := sent.track(r, settle, p.symbols)
				atMost(t, what+": errors over a slicer's", sent.excess(got, settle), 1.15)
				atMost(t, what+": symbols to lock", float64(at), float64(settle-1))
				delays, errors, ideal = append(delays, at), errors+sent.errors(got, settle), ideal+differing(sent.ideal[settle:], sent.sent[settle:])
			}
			slices.Sort(delays)
			t.Logf("%-17s %4.1f dB: a slicer errs on %.3f, this %.2f times as often; locked after %d symbols, at most %d",
				c.book.Name(), snr, ideal/float64(4000*len(delays)), errors/ideal, delays[len(delays)/2], slices.Max(delays))
		}
	}
}

func TestBlindFindsNothingInNoise(t *testing.T) {
	statistical(t)
	for i, name := range []string{"bpsk", "qpsk", "qam16", "apsk32-dvbs2-3/4", "pam2"} {
		rng, r := random(uint64(i)), blindFor(bookOf(name))
		locks, lost, runs := 0, 0.0, 0.0
		for done := 0; done < *blindNoise; done += 2000 {
			p := passage{book: bookOf(name), symbols: 2000, level: math.Pow(10, rng.Float64()), impulses: 10 * float64(done/2000%2)}
			noise := p.take(rng)
			for at := 0; at < p.symbols; at += 8 {
				if lost, runs = lost+softLoss(noise.trackSoft(r, at, at+8), noise.sent[at:at+8]), runs+1; r.Health().Locked {
					locks++
				}
			}
		}
		atMost(t, name+": reports of a lock", float64(locks), 0)
		atMost(t, name+": information lost, where no answer loses 1", lost/runs, 1.05)
	}
}

func TestBlindTakesNoToneForASignal(t *testing.T) {
	for _, name := range []string{"bpsk", "qpsk", "qam16"} {
		for _, p := range []passage{{snr: 400}, {snr: 25, frequency: 0.02}, {snr: 6, frequency: -0.3}} {
			p.book, p.symbols, p.gain, p.bend = bookOf(name), 3000, 1+2i, func(complex128) complex128 { return 0.45 }
			tone, r, lost := p.take(random(1)), blindFor(p.book), 0.0
			for at := 0; at < p.symbols; at += 8 {
				if lost += softLoss(tone.trackSoft(r, at, at+8), tone.sent[at:at+8]); r.Health().Locked {
					t.Fatalf("%s takes a tone at %g dB for a signal after %d symbols", name, p.snr, at)
				}
			}
			if name != "bpsk" { // whose data may well be all alike for a while
				atMost(t, name+": information lost, where no answer loses 1", lost*8/float64(p.symbols), 1.05)
			}
			p.bend, p.snr = nil, 20
			data := p.take(random(2))
			if data.track(r, 0, 1000); !r.Health().Locked {
				t.Errorf("%s does not lock after the tone", name)
			}
		}
	}
}

func TestBlindLocksAgainAfterSilence(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		name   string
		snr    float64
		settle int
	}{{"bpsk", 10, 64}, {"qpsk", 14, 96}, {"qam16", 20, 192}, {"qam64", 26, 384}} {
		rng, r := random(3), blindFor(bookOf(c.name))
		const bursts = 6
		var silent float64
		for i := range bursts {
			p := passage{book: bookOf(c.name), symbols: 1500, snr: c.snr, gain: cmplx.Rect(1, 7*rng.Float64()), frequency: 0.6*rng.Float64() - 0.3}
			p.level = math.Pow(10, 4*rng.Float64())
			burst := p.take(rng)
			burst.track(r, 0, c.settle)
			atMost(t, c.name+": information lost in a burst", burst.lost(burst.trackSoft(r, c.settle, p.symbols), c.settle), 0.03)
			if !r.Health().Locked {
				t.Errorf("%s: no lock in burst %d", c.name, i)
			}
			p.symbols, p.gain, p.snr = 600, 0, c.snr*float64(i%2) // an AGC brings every other silence up
			gap := p.take(rng)
			if silent += softLoss(gap.trackSoft(r, 0, p.symbols), gap.sent) / bursts; r.Health().Locked {
				t.Errorf("%s: a lock after burst %d", c.name, i)
			}
		}
		atMost(t, c.name+": information lost in silence, where no answer loses 1", silent, 1.3)
		if restarts := r.Health().Restarts; restarts < bursts-1 || restarts > 2*bursts {
			t.Errorf("%s: %d restarts in %d bursts", c.name, restarts, bursts)
		}
	}
}

// A new find must not turn the symbols of a carrier that has only changed its level.
func TestBlindKeepsItsTurn(t *testing.T) {
	statistical(t)
	sent := passage{book: bookOf("qam16"), symbols: 10_000, snr: 22, gain: 1i, frequency: 0.2}.take(random(4))
	sent.samples = transform(sent.samples, func(i int, z complex128) complex128 { return z * complex(math.Pow(1000, float64(i/1000%2)), 0) })
	r := blindFor(sent.book)
	sent.track(r, 0, 1000)
	atMost(t, "share of errors", sent.errors(sent.track(r, 1000, sent.symbols), 1000)/9000, 0.2)
	atMost(t, "changes of level with no new find", 9-float64(r.Health().Restarts), 0)
}

// On a weak link the evidence alone would take thousands of symbols to say so.
func TestBlindReportsNoLockOnAFaultyInput(t *testing.T) {
	statistical(t)
	for _, fault := range []float32{float32(math.NaN()), 0} {
		sent := passage{book: bookOf("qpsk"), symbols: 3000, snr: 6, gain: 1}.take(random(4))
		r := blindFor(sent.book)
		sent.track(r, 0, 3000)
		before := r.Health().Locked
		must(r.Track(make([]uint16, 160), slices.Repeat([]float32{fault}, 320)))
		if !before || r.Health().Locked {
			t.Errorf("locked before samples of %g: %t; after them: %t", fault, before, r.Health().Locked)
		}
	}
}

func TestBlindLeavesAFalseLock(t *testing.T) {
	statistical(t)
	for _, wrong := range []complex128{cmplx.Rect(1, 0.6), 0.6, cmplx.Rect(0.7, math.Pi/4), 3} {
		p := passage{book: bookOf("qam16"), symbols: 3000, snr: 18, gain: wrong}
		r, pilots := blindFor(p.book), p.take(random(5))
		check(t, r.Train(pilots.samples, pilots.sent))
		p.gain = 1
		sent := p.take(random(6))
		sent.track(r, 0, 500)
		atMost(t, fmt.Sprint("errors over a slicer's, from a gain of ", wrong), sent.excess(sent.track(r, 500, 3000), 500), 1.2)
	}
}

// Some rings of APSK fit a carrier that is wrong by their own symmetry.
func TestBlindLeavesAnAlias(t *testing.T) {
	statistical(t)
	p := passage{book: bookOf("apsk32-dvbs2-3/4"), symbols: 500, snr: 16, gain: 1}
	r, pilots := blindFor(p.book), p.take(random(9))
	check(t, r.Train(pilots.samples, pilots.sent))
	p.symbols, p.frequency = 12_000, math.Pi/8
	sent := p.take(random(10))
	sent.track(r, 0, 9000)
	atMost(t, "errors over a slicer's", sent.excess(sent.track(r, 9000, p.symbols), 9000), 1.15)
}

func TestBlindFollowsPhaseNoise(t *testing.T) {
	statistical(t)
	sent := passage{book: bookOf("qpsk"), symbols: 10_000, snr: 20, gain: 1, walk: 0.08}.take(random(11))
	r := blindFor(sent.book)
	sent.track(r, 0, 500)
	atMost(t, "errors", sent.errors(sent.track(r, 500, sent.symbols), 500), 5)
}

func TestBlindLearnsFromItsDecisions(t *testing.T) {
	statistical(t)
	saturate := func(z complex128) complex128 {
		power := real(z)*real(z) + imag(z)*imag(z)
		return z * cmplx.Rect(1/(1+0.12*power), 0.12*power)
	}
	for name, c := range map[string]struct {
		passage
		mixed bool
	}{
		"impulses":      {passage{book: bookOf("qpsk"), snr: 10, impulses: 10}, true},
		"weak impulses": {passage{book: bookOf("qpsk"), snr: 15, impulses: 1}, true},
		"white":         {passage{book: bookOf("qpsk"), snr: 5}, false},
		"DC":            {passage{book: bookOf("qam16"), snr: 15, dc: 0.4}, false},
		"amplifier":     {passage{book: bookOf("qam16"), snr: 18, bend: saturate}, false},
	} {
		const frame, pilots, settle = 1000, 64, 6000
		c.symbols, c.gain, c.frequency = 30_000, 1i, 0.003
		sent, blind, piloted := c.take(random(7)), blindFor(c.book), must(receiver.New(receiver.Config{Codebook: c.book}))
		llr, bits := sent.trackSoft(blind, 0, c.symbols), c.book.Bits()
		var ours, theirs float64
		for at := 0; at < c.symbols; at += frame {
			check(t, piloted.Observe(sent.part(at, at+pilots), sent.sent[at:at+pilots]))
			if own := sent.trackSoft(piloted, at+pilots, at+frame); at >= settle {
				theirs += softLoss(own, sent.sent[at+pilots:at+frame])
				ours += sent.lost(llr[bits*(at+pilots):bits*(at+frame)], at+pilots)
			}
		}
		atMost(t, name+": information lost, over that with pilots", ours/theirs, 1.2)
		if choice := blind.Choice(); c.mixed && choice.Noise == "single" || c.bend != nil && choice.Means == "gain" {
			t.Errorf("%s: it chose %+v", name, choice)
		}
	}
}

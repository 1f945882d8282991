package ofdm_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

func random() *rand.Rand { return rand.New(rand.NewPCG(*shift, 1)) }

func white(rng *rand.Rand, variance float64) complex128 {
	return complex(rng.NormFloat64(), rng.NormFloat64()) * complex(math.Sqrt(variance/2), 0)
}

func TestScatteredPilotsFollowAFadingChannel(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		m                    int
		snr, spread, doppler float64
	}{{4, 8, 6, 1e-3}, {16, 18, 6, 2e-3}, {64, 22, 14, 5e-4}, {64, 28, 18, 0}} {
		l := broadcast(c.m, c.snr)
		l.Spread, l.Doppler, l.Frequency, l.Clock = c.spread, c.doppler, 0.02, 1e-5
		atMost(t, fmt.Sprintf("%v: dB behind a receiver that knows the channel", c), behind(l, 2, 80, 10), 1)
	}
}

func TestPacketsStartCold(t *testing.T) {
	statistical(t)
	for name, change := range map[string]func(*fixture.OFDM){
		"multipath":          func(*fixture.OFDM) {},
		"one training row":   func(l *fixture.OFDM) { l.Training = 1 },
		"no pilots":          func(l *fixture.OFDM) { l.Spacing = 0 },
		"a comb alone":       func(l *fixture.OFDM) { l.Training, l.Spacing = 0, 4 },
		"carrier and clock":  func(l *fixture.OFDM) { l.Frequency, l.Clock = 0.15, 1e-4 },
		"a large CFO":        func(l *fixture.OFDM) { l.Frequency, l.SNR, l.Spread = 0.8, 22, 2 },
		"a weak packet":      func(l *fixture.OFDM) { l.Codebook, l.SNR, l.Training, l.Spread = fixture.QAM(4), 2, 1, 0 },
		"strong phase noise": func(l *fixture.OFDM) { l.PhaseNoise, l.Spread = 0.4, 0 },
		"phase noise":        func(l *fixture.OFDM) { l.PhaseNoise = 0.1 },
	} {
		l := packets(16, 16)
		l.Spread = 1
		change(&l)
		atMost(t, name+": dB behind a receiver that knows the channel", behind(l, 24, 30, 0), 1)
	}
}

func TestTheAmplifierIsCancelled(t *testing.T) {
	statistical(t)
	for name, l := range map[string]fixture.OFDM{"packets": packets(256, 34), "broadcast": broadcast(256, 34)} {
		l.Drive, l.Spread = 0.45, 0
		rows, c := draw(l, 1, 12000/len(l.Bins)), configFor(l)
		r := newFor(l)
		c.NoAmplifier = true
		atMost(t, name+": errors over those without", wrong(rows, track(r, rows), 0)/wrong(rows, track(must(ofdm.New(c)), rows), 0), 0.2)
		if h := r.Health(); h.Distortion < 1e-3 || h.Distortion > 1e-2 || h.MER < 31 {
			t.Errorf("%s: %+v", name, h)
		}
	}
}

func TestALinearTransmitterPaysNothingForTheAmplifier(t *testing.T) {
	statistical(t)
	l := broadcast(64, 22)
	rows, c := draw(l, 1, 40), configFor(l)
	c.NoAmplifier = true
	if r := newFor(l); !slices.Equal(trackSoft(r, rows), trackSoft(must(ofdm.New(c)), rows)) || r.Health().Distortion != 0 {
		t.Error("looking for distortion changed the soft bits")
	}
}

// A decoder can repair a carrier that is known to be poor, so what matters is that none is trusted.
func TestInterferersAreFoundAsTheyComeAndGo(t *testing.T) {
	statistical(t)
	l := packets(16, 18)
	n, r := len(l.Bins), newFor(l)
	quiet := draw(l, 1, 400)
	l.Tone, l.ToneBin = 3, 13.3
	loud, at := draw(l, 1, 400), slices.Index(l.Bins, 13)
	track(r, part(quiet, 0, 100*n))
	track(r, part(loud, 100*n, 104*n))
	rest := part(loud, 104*n, 200*n)
	llr, sure := trackSoft(r, rest), 0.0
	for i, v := range llr {
		if isData(rest, i/4) && math.Abs(float64(v)) > 6 && (v > 0) != (rest.Symbols[i/4]>>(3-i%4)&1 == 1) {
			sure++
		}
	}
	atMost(t, "bits that are sure and wrong", sure/float64(len(llr)), 2e-3)
	carriers := r.Carriers(nil)
	atMost(t, "dB by which the tone's carrier is misjudged", math.Abs(10*math.Log10(carriers[at].Noise/2.2)), 6)
	clean := 0.0
	for _, c := range carriers[:10] {
		clean += c.Noise / 10
	}
	atMost(t, "dB by which clean ones are", math.Abs(10*math.Log10(clean)+l.SNR), 1)
	track(r, part(quiet, 200*n, 400*n))
	atMost(t, "dB of the tone that are left", 10*math.Log10(r.Carriers(nil)[at].Noise)+l.SNR, 3)
}

func TestBurstsKeepNoiseAndAmplifier(t *testing.T) {
	statistical(t)
	amplified := packets(64, 25)
	amplified.Drive = 0.45
	for name, l := range map[string]fixture.OFDM{"interferer": packets(16, 22), "amplifier": amplified} {
		l.Training = 1
		r, fresh, rng, kept, cold := newFor(l), newFor(l), random(), 0.0, 0.0
		for packet := range uint64(200) {
			rows := transform(draw(l, packet, 3), func(i int, y complex128) complex128 {
				if l.Drive == 0 && i%len(l.Bins) == 9 {
					y += white(rng, 0.2)
				}
				return y
			})
			check(t, r.StartBurst())
			fresh.Reset()
			kept, cold = kept+lost(rows, trackSoft(r, rows), 0), cold+lost(rows, trackSoft(fresh, rows), 0)
		}
		atMost(t, name+": information lost, over a cold start's", kept/cold, 0.95)
	}
}

// Each event comes at row 30 of a link that errs on about one cell in a thousand.
func TestItRecovers(t *testing.T) {
	statistical(t)
	const start = 30
	for _, c := range []struct {
		name     string
		settling int
		event    func(rng *rand.Rand, row, bin int, y, other complex128) complex128
	}{
		{"a jump of gain and phase", 0, func(_ *rand.Rand, _, _ int, y, _ complex128) complex128 { return y * (1 - 2i) }},
		{"a window that moves", 0, func(_ *rand.Rand, _, bin int, y, _ complex128) complex128 {
			return y * cmplx.Rect(1, 2*math.Pi*3*float64(bin)/1024)
		}},
		{"another channel", 4, func(_ *rand.Rand, _, _ int, _, other complex128) complex128 { return other }},
		{"a loud row", 1, func(rng *rand.Rand, row, _ int, y, _ complex128) complex128 {
			if row == start {
				y += white(rng, 30)
			}
			return y
		}},
		{"an outage", 10, func(rng *rand.Rand, row, _ int, y, _ complex128) complex128 {
			if row < start+10 {
				return white(rng, 0.005)
			}
			return y
		}},
	} {
		l, rng := broadcast(16, 24), random()
		l.Spread = 2
		n := len(l.Bins)
		rows, steady := draw(l, 1, 70), draw(l, 1, 70)
		transform(rows, func(i int, y complex128) complex128 {
			if i < start*n {
				return y
			}
			return c.event(rng, i/n, l.Bins[i%n], y, y*(0.6+cmplx.Rect(0.9, 0.05*float64(i%n))))
		})
		r, from := newFor(l), (start+c.settling)*n
		errors := wrong(rows, track(r, rows), from)
		atMost(t, c.name+": errors over those without it", errors/(wrong(steady, track(newFor(l), steady), from)+30), 2)
		if h := r.Health(); !h.Locked || (h.Restarts > 0) != (c.name == "another channel") {
			t.Errorf("%s: %+v", c.name, h)
		}
	}
}

// No call says that the link has gone, or that it is back.
func TestItRecoversFromAnyOutage(t *testing.T) {
	statistical(t)
	const start, frame, draws = 100, 20, 8
	for name, c := range map[string]struct {
		rows  int
		after complex128 // the gain
		event func(rng *rand.Rand, row int, y complex128) complex128
	}{
		"a fade to nothing": {200, 1, func(rng *rand.Rand, row int, y complex128) complex128 {
			return y*complex(math.Exp(-0.15*float64(row)), 0) + white(rng, 0.002)
		}},
		"garbage":       {200, 1, func(rng *rand.Rand, _ int, _ complex128) complex128 { return white(rng, 1) }},
		"another scale": {0, 1e6, nil},
	} {
		l, rng, errors := packets(4, 26), random(), 0.0
		l.Frame, l.Spacing = frame, 7
		n, end := len(l.Bins), start+c.rows
		for seed := range uint64(draws) {
			rows := transform(draw(l, seed, end+5*frame), func(i int, y complex128) complex128 {
				switch row := i / n; {
				case row >= end:
					return y * c.after
				case row >= start:
					return c.event(rng, row-start, y)
				}
				return y
			})
			errors += wrong(rows, track(newFor(l), rows), (end+2*frame)*n)
		}
		atMost(t, name+": error rate from the third frame after it", errors/float64(draws*3*frame*n), 0.01)
	}
}

func TestTheGainHoldsThroughSilence(t *testing.T) {
	l, rng := packets(4, 26), random()
	l.Spacing = 7
	n, r := len(l.Bins), newFor(l)
	rows := transform(draw(l, 1, 600), func(i int, y complex128) complex128 {
		if row := i / n; row < 100 {
			return y * complex(math.Exp(0.005*float64(row)), 0)
		}
		return white(rng, 0.002)
	})
	track(r, part(rows, 0, 100*n))
	before := r.Carriers(nil)[0].Gain
	track(r, part(rows, 100*n, 600*n))
	atMost(t, "change of the gain, in dB", math.Abs(20*math.Log10(cmplx.Abs(r.Carriers(nil)[0].Gain/before))), 3)
}

func TestTheNoiseMayDifferFromPacketToPacket(t *testing.T) {
	statistical(t)
	l := packets(16, 0)
	r, fresh, kept, cold := newFor(l), newFor(l), 0.0, 0.0
	for packet := range uint64(40) {
		l.SNR = 12 + 18*float64(packet%2)
		rows := draw(l, packet, 10)
		check(t, r.StartBurst())
		fresh.Reset()
		kept, cold = kept+lost(rows, trackSoft(r, rows), 0), cold+lost(rows, trackSoft(fresh, rows), 0)
	}
	atMost(t, "information lost, over a cold start's", kept/cold, 1.05)
}

func TestAChannelOutlastsLoudNoise(t *testing.T) {
	statistical(t)
	l, rng := packets(64, 24), random()
	n, r, errors, steady := len(l.Bins), newFor(l), 0.0, 0.0
	for seed := range uint64(10) {
		rows := draw(l, seed, 60)
		r.Reset()
		steady += wrong(rows, track(r, rows), 50*n)
		transform(part(rows, 30*n, 50*n), func(_ int, y complex128) complex128 { return y + white(rng, 0.1) })
		r.Reset()
		errors += wrong(rows, track(r, rows), 50*n)
	}
	atMost(t, "errors after it, over 30 more than those without", errors/(steady+30), 0.7)
}

func TestAWildCellHasWeakSoftBits(t *testing.T) {
	l := packets(16, 25)
	rows := draw(l, 1, 10)
	rows.Cells[len(rows.Cells)-1] = 40
	llr := trackSoft(newFor(l), rows)
	atMost(t, "its largest soft bit", float64(max(slices.Max(llr[len(llr)-4:]), -slices.Min(llr[len(llr)-4:]))), 2)
}

func TestALoudRowHasWeakSoftBits(t *testing.T) {
	l, rng := packets(16, 20), random()
	n, r, rows := len(l.Bins), newFor(l), draw(l, 1, 21)
	track(r, part(rows, 0, 20*n))
	loud := transform(part(rows, 20*n, 21*n), func(_ int, y complex128) complex128 { return y + white(rng, 3) })
	atMost(t, "nats lost for each bit", lost(loud, trackSoft(r, loud), 0)/(4*48), 1.1)
}

func TestDeadCarriersAndBadCellsSayNothing(t *testing.T) {
	l, rng := packets(16, 22), random()
	n := len(l.Bins)
	const zeros, noise, nans = 5, 20, 14 // the last is a pilot's
	rows := transform(draw(l, 1, 60), func(i int, y complex128) complex128 {
		switch {
		case i%n == zeros:
			return 0
		case i%n == nans || i/n == 30 || i == 33:
			return complex(math.NaN(), math.Inf(1))
		case i%n == noise:
			return white(rng, math.Pow(10, -l.SNR/10))
		}
		return y
	})
	r := newFor(l)
	llr := trackSoft(r, rows)
	var dead, others float64
	for i := 2 * n; i < len(rows.Symbols); i++ {
		own := llr[4*i:][:4]
		switch {
		case i%n == zeros || i%n == nans || i/n == 30:
			if slices.Min(own) != 0 || slices.Max(own) != 0 {
				t.Fatalf("cell %d has the soft bits %v", i, own)
			}
		case i%n == noise:
			dead += lost(part(rows, i, i+1), own, 0) / (4 * 58)
		default:
			others += lost(part(rows, i, i+1), own, 0) / (4 * 58 * float64(n))
		}
	}
	atMost(t, "nats lost for each bit of the dead carrier", dead, 1.2)
	atMost(t, "and of the others", others, 0.002)
	if h := r.Health(); !h.Locked || h.Skipped != 2*60+uint64(n-2)+1 {
		t.Errorf("%+v", h)
	}
}

func TestALinkThatSlipsByCellsIsNotLockedFarBelowItsNoise(t *testing.T) {
	l, drowned := packets(16, 50), 0
	l.Frame, l.Spacing, l.Stagger, l.Spread = 20, 12, 3, 1
	n := len(l.Bins)
	for seed := range uint64(30) {
		rows, r := draw(l, seed, 61), newFor(l)
		track(r, part(rows, 0, 20*n))
		for i := 20 * n; i < 60*n; i += n {
			row := part(rows, i, i+n)
			row.Cells = rows.Cells[2*(i+1+int(seed)):][:2*n]
			track(r, row)
			if h := r.Health(); h.MER < -10 {
				if drowned++; h.Locked {
					t.Fatalf("%+v", h)
				}
			}
		}
	}
	if drowned == 0 {
		t.Error("the MER never showed the slip")
	}
}

func TestAStrongToneOnOneCarrierLeavesTheLock(t *testing.T) {
	l := packets(16, 25)
	rows, r := draw(l, 1, 200), newFor(l)
	track(r, transform(rows, func(cell int, y complex128) complex128 {
		if cell%len(l.Bins) == 10 {
			return y + cmplx.Rect(100, float64(cell))
		}
		return y
	}))
	if h := r.Health(); !h.Locked || h.MER > -10 {
		t.Errorf("%+v, want a lock at an MER under -10 dB", h)
	}
}

func TestNoiseAloneIsNoLink(t *testing.T) {
	l, rng := packets(4, 0), random()
	rows := transform(draw(l, 1, 200), func(int, complex128) complex128 { return white(rng, 1) })
	r := newFor(l)
	atMost(t, "nats lost for each bit", lost(rows, trackSoft(r, rows), 0)/(2*48*198), 0.73)
	if r.Health().Locked {
		t.Error("locked")
	}
}

func TestRowsMayChangeTheirCodebook(t *testing.T) {
	header, payload := packets(4, 30), packets(64, 30)
	header.Spread, payload.Spread = 0.3, 0.3
	c, n := configFor(header), len(header.Bins)
	c.Others[0] = must(codebook.New(payload.Codebook, 2))
	r, draws := must(ofdm.New(c)), [2]fixture.Rows{draw(header, 1, 20), draw(payload, 1, 20)}
	errors := 0.0
	for row := range 20 {
		book := min(row/4, row%3, 1)
		rows := part(draws[book], row*n, (row+1)*n)
		check(t, r.UseCodebook(book))
		got := track(r, rows)
		truth, _ := knowing([2]fixture.OFDM{header, payload}[book], rows)
		errors += wrong(rows, got, 0) - 1.5*wrong(rows, truth, 0)
	}
	atMost(t, "errors beyond those of a receiver that knows the channel", errors, 10)
}

func TestHealthShowsTheLink(t *testing.T) {
	l := packets(16, 20)
	l.Frequency, l.Clock = 0.03, 5e-5
	rows, r := draw(l, 1, 300), newFor(l)
	transform(rows, func(_ int, y complex128) complex128 { return 1e-4 * y })
	track(r, rows)
	h, last := r.Health(), rows.Gains[len(rows.Gains)-len(l.Bins):]
	atMost(t, "error of the MER", math.Abs(h.MER-l.SNR), 0.7)
	atMost(t, "of the frequency", math.Abs(h.Frequency/l.Frequency-1), 0.1)
	atMost(t, "of the clock", math.Abs(h.Clock/(-2*math.Pi*1.25*l.Clock)-1), 0.3)
	for k, c := range r.Carriers(nil) {
		if cmplx.Abs(c.Gain*1e4-last[k]) > 0.05 || math.Abs(math.Log(c.Noise/1e-10)) > 0.7 {
			t.Errorf("carrier %d is %v, and its gain %v", k, c, 1e-4*last[k])
		}
	}
	if !h.Locked || h.Rows != 300 || h.Pilots != 2*52+298*4 {
		t.Errorf("%+v", h)
	}
}

package receiver_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
	"github.com/marginrx/marginrx/receiver"
)

const (
	frameLength, framePilots = 1000, 64
	recoveryFrames           = 20
)

var framings = []framing{{frameLength, framePilots, false}, {frameLength, framePilots, true}}

// recovery returns the error rate from 20 frames after a change, over that of a
// receiver that has only ever seen the link as it is afterwards. The change
// falls inside a frame, and damage may spoil the samples before it.
func recovery(t *testing.T, f framing, before, after fixture.Link, seed uint64, damage func(samples []float32)) float64 {
	const change, measured = 60*frameLength + 437, 25
	frames := change/frameLength + 1 + recoveryFrames + measured
	samples, sent := draw(after, seed, frames*frameLength)
	steady := f.run(t, newFor(after), samples, sent)
	earlier, earlierSent := draw(before, seed+100, change)
	copy(samples, earlier)
	copy(sent, earlierSent)
	if damage != nil {
		damage(samples[:2*change])
	}
	rates := f.run(t, newFor(before), samples, sent)
	return mean(rates[frames-measured:]) / mean(steady[frames-measured:])
}

func withGain(link fixture.Link, gain complex128) fixture.Link {
	link.Means = mapPoints(link.Means, func(z complex128) []complex128 { return []complex128{z * gain} })
	return link
}

func TestRecoversFromAChange(t *testing.T) {
	statistical(t)
	white, amplifier := qamLink(16, whiteAt(16)), fixture.NamedLink("amplifier-impulses")
	jammed := func(angle float64) fixture.Link { return qamLink(16, fixture.Ellipse(angle, 0.22, 0.05)) }
	strong := func(angle float64) fixture.Link { return qamLink(4, fixture.Ellipse(angle, 1.5, 0.12)) }
	louder := withGain(white, 3.16)
	louder.Noise = white.Noise.Scaled(3.16)
	mirrored := white
	mirrored.Means = mapPoints(white.Means, func(z complex128) []complex128 { return []complex128{cmplx.Conj(z) + 0.4} })
	for _, c := range []struct {
		name          string
		before, after fixture.Link
	}{
		{"jammer turns", jammed(0.6), jammed(-0.7)},
		{"jammer turns a little", jammed(0.6), jammed(1)},
		{"strong jammer turns", strong(0.45), strong(2)},
		{"jammer comes", qamLink(16, fixture.White(0.05)), jammed(0.6)},
		{"jammer goes", strong(0.45), qamLink(4, whiteAt(8))},
		{"right angle", white, withGain(white, 1i)},
		{"small phase jump", white, withGain(white, cmplx.Rect(1, 0.2))},
		{"phase jump under a jammer", jammed(0.6), withGain(jammed(0.6), cmplx.Rect(1, 2))},
		{"phase jump after an amplifier", amplifier, withGain(amplifier, -1)},
		{"gain up", white, louder},
		{"gain down", louder, white},
		{"signal up", withGain(white, 0.316), white},
		{"signal down", withGain(white, 3.16), white},
		{"spectrum inverted", white, mirrored},
		{"amplifier saturates", qamLink(64, amplifier.Noise), amplifier},
	} {
		for _, f := range framings {
			ratios := []float64{recovery(t, f, c.before, c.after, 1, nil), recovery(t, f, c.before, c.after, 2, nil)}
			atMost(t, fmt.Sprint(c.name, ", pilots only: ", f.decodeOnly), slices.Max(ratios), 1.5)
		}
	}
}

func TestRecoversFromGarbage(t *testing.T) {
	statistical(t)
	rng := random(1)
	for name, value := range map[string]func() float64{
		"NaN": math.NaN, "infinity": func() float64 { return math.Inf(-1) },
		"1e30": func() float64 { return 1e30 }, "noise of 1e30": func() float64 { return 1e30 * rng.NormFloat64() },
		"zeros": func() float64 { return 0 }, "quiet noise": func() float64 { return 0.1 * rng.NormFloat64() },
		"noise": func() float64 { return 0.7 * rng.NormFloat64() }, "loud noise": func() float64 { return 30 * rng.NormFloat64() },
	} {
		worst := 0.0
		for _, link := range []fixture.Link{fixture.NamedLink("coloured"), fixture.NamedLink("amplifier-impulses"), qamLink(4, whiteAt(4))} {
			for i, length := range []int{440, 3000, 50000, 60437} {
				worst = max(worst, recovery(t, framings[i%2], link, link, 1, func(samples []float32) {
					for k := len(samples) - 2*length; k < len(samples); k++ {
						samples[k] = float32(value())
					}
				}))
			}
		}
		atMost(t, name, worst, 1.5)
	}
}

func TestFollowsACarrierOffset(t *testing.T) {
	statistical(t)
	link := qamLink(16, whiteAt(17))
	samples, sent := draw(link, 1, 100*frameLength)
	steady := errorRate(newFor(link), samples, sent)
	for _, drift := range []float64{0, 1e-3, -3e-3} {
		r := newFor(link)
		atMost(t, fmt.Sprint("drift ", drift), mean(framings[0].run(t, r, drifting(samples, drift), sent))/steady, 1.3)
		atMost(t, "error of the frequency", math.Abs(r.Health().Frequency-drift), 1e-4)
	}
	c := configFor(link)
	c.NoPhaseLoop = true
	if rate := mean(framings[0].run(t, must(receiver.New(c)), drifting(samples, 1e-3), sent)); rate < 0.1 {
		t.Errorf("with the loop off the drift was still followed: %v", rate)
	}
}

func TestBurstsKeepTheShape(t *testing.T) {
	statistical(t)
	const pilots, length, bursts = 32, 300, 200
	link := qamLink(16, fixture.White(0.06))
	link.Means = fixture.Saleh(link.Codebook, 0.55)
	samples, sent := draw(link, 1, bursts*length)
	rng, fresh := random(1), 0.0
	for at := 0; at < len(sent); at += length {
		burst := samples[2*at : 2*(at+length)]
		copy(burst, turned(burst, cmplx.Rect(1, 2*math.Pi*rng.Float64())))
		slicer := must(baseline.Fit(link.Codebook, 2, burst[:2*pilots], 2, sent[at:at+pilots]))[0]
		fresh += fixture.ErrorRate(slicer.Decode(burst[2*pilots:]), sent[at+pilots:at+length]) / bursts
	}
	for _, decodeOnly := range []bool{false, true} {
		atMost(t, "errors over a fresh fit's", mean(framing{length, pilots, decodeOnly}.run(t, newFor(link), samples, sent))/fresh, 0.1)
	}
}

func TestTurningTiltDoesNoHarm(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		m            int
		major, minor float64
		binary       bool
	}{{16, 0.16, 0.05, false}, {16, 0.12, 0.07, false}, {4, 0.4, 0.08, false}, {4, 0.7, 0.1, false}, {16, 0.2, 0.05, true}, {4, 0.8, 0.1, true}} {
		link := qamLink(c.m, fixture.White(0))
		samples, sent := draw(link, 1, 300*frameLength)
		rng := random(1)
		samples = transform(samples, func(i int, z complex128) complex128 {
			along := c.major * rng.NormFloat64()
			if c.binary {
				along = math.Copysign(c.major, along) + c.minor*rng.NormFloat64()
			}
			return z + complex(along, c.minor*rng.NormFloat64())*cmplx.Rect(1, 1e-3*float64(i))
		})
		slicer := errorRate(newFor(link), samples, sent)
		for _, f := range framings {
			rates := f.run(t, newFor(link), samples, sent)
			if c.binary { // a slicer hardly errs, so the frames that show the tilt to be turning would outweigh the rest
				rates = rates[recoveryFrames:]
			}
			atMost(t, fmt.Sprint(c, ", pilots only: ", f.decodeOnly), mean(rates)/slicer, 1.15)
		}
		if slicer > 0.1 {
			continue // with no pilots to come, so weak a link slips a quarter turn
		}
		opening := framing{length: len(sent), pilots: 500}
		atMost(t, fmt.Sprint(c, ", opening pilots"), opening.run(t, newFor(link), samples, sent)[0]/slicer, 1.15)
	}
}

func TestTrackingDoesNoHarmToAWeakLink(t *testing.T) {
	statistical(t)
	for _, link := range []fixture.Link{qamLink(4, whiteAt(0)), qamLink(4, whiteAt(6)), qamLink(16, whiteAt(10)), qamLink(64, whiteAt(19))} {
		samples, sent := draw(link, 1, 150*frameLength)
		slicer := errorRate(newFor(link), samples, sent)
		for _, f := range []framing{framings[0], {length: len(sent), pilots: 500}} {
			atMost(t, fmt.Sprint(len(link.Codebook)/2, " points, frames of ", f.length), mean(f.run(t, newFor(link), samples, sent))/slicer, 1.15)
		}
	}
}

func TestMeasuredFibreLink(t *testing.T) {
	statistical(t)
	const pilots, before, after = 1000, 5, 2
	samples := fixture.Float32s(fixture.Capture(t, "arof-16qam-raw", "rx.cf32"))
	sent := fixture.Symbols(fixture.Capture(t, "arof-16qam-raw", "tx.u8"))
	sent = sent[before : len(sent)-after]
	var book []float64 // in the capture's order
	for j := range 16 {
		book = append(book, float64(2*(j/4)-3), float64(2*(j%4)-3))
	}
	c := configFor(fixture.Link{Codebook: book, CodeDim: 2})
	c.Before, c.After = before, after
	opening, rest := samples[:2*(pilots+before+after)], samples[2*pilots:]

	r := must(receiver.New(c))
	check(t, r.Train(opening, sent[:pilots]))
	atMost(t, "trained once", errorRate(r, rest, sent[pilots:]), 2e-3)

	r.Reset()
	check(t, r.Observe(opening, sent[:pilots]))
	got := make([]uint16, len(sent)-pilots)
	must(r.Track(got, rest))
	atMost(t, "tracking", fixture.ErrorRate(got, sent[pilots:]), 9e-4)
	if c := r.Choice(); c.Means != "affine" {
		t.Errorf("the neighbours in the window passed for a non-linear term: %+v", c)
	}
}

func TestOffsetStaysWhileTheCarrierTurns(t *testing.T) {
	statistical(t)
	link := qamLink(16, whiteAt(16))
	samples, sent := draw(link, 1, 60*frameLength)
	steady := errorRate(newFor(link), samples, sent)
	for _, offset := range []complex128{0.03, 0.2i, 40 - 10i} {
		moved := transform(drifting(samples, 5e-4), func(_ int, z complex128) complex128 { return z + offset })
		atMost(t, fmt.Sprint("offset ", offset), mean(framings[0].run(t, newFor(link), moved, sent)[recoveryFrames:])/steady, 1.2)
	}
}

func TestDecisionsAloneKeepAJammerNulled(t *testing.T) {
	statistical(t)
	for _, link := range append(otherLinks(), qamLink(4, fixture.Ellipse(0.5, 20, 0.12))) {
		if link.Name != "" && link.Name != "four antennas" && link.Name != "two antennas, 60 dB jammer" {
			continue
		}
		link.Pilots = 1000
		r := trained(t, link, 1)
		samples, sent := draw(link, 2, 60000)
		frozen, got := errorRate(r, samples, sent), make([]uint16, len(sent))
		must(r.Track(got, samples))
		atMost(t, link.Name, fixture.ErrorRate(got, sent)/frozen, 1.25)
	}
}

// Decisions on noise can drive the frequency anywhere, even to a whole turn for each frame.
func TestGarbageLeavesNoWrongFrequency(t *testing.T) {
	statistical(t)
	link, worst := qamLink(4, fixture.Ellipse(0.5, 3, 0.14)), 0.0
	for seed := range uint64(60) {
		samples, sent := draw(link, seed, 60*frameLength)
		start, rng := 20*frameLength+int(seed*137%frameLength), random(seed)
		for k := 2 * start; k < 2*(start+10*frameLength); k++ {
			samples[k] = float32(0.1 * rng.NormFloat64())
		}
		worst = max(worst, mean(framings[0].run(t, newFor(link), samples, sent)[31+recoveryFrames:]))
	}
	atMost(t, "worst error rate", worst, 0.03)
}

// Decisions agree with the model that made them, however wrong it is, and they far
// outnumber the pilots.
func TestDecisionsDoNotOutvotePilots(t *testing.T) {
	statistical(t)
	const frames = 50
	worst := 0.0
	for seed := range uint64(40) {
		rng, m := random(seed), 4<<(2*(seed%2))
		spacing := math.Sqrt(6 / float64(m-1))
		jammer := func() fixture.Link {
			return qamLink(m, fixture.Ellipse(math.Pi*rng.Float64(), spacing*(0.4+rng.Float64()), 0.08*spacing))
		}
		link := jammer()
		samples, sent := draw(link, seed, frames*frameLength)
		earlier, earlierSent := draw(jammer(), seed+100, 40+rng.IntN(3000))
		copy(samples, earlier)
		copy(sent, earlierSent)
		tracked, pilotsOnly := framings[0].run(t, newFor(link), samples, sent), framings[1].run(t, newFor(link), samples, sent)
		worst = max(worst, mean(tracked[3+recoveryFrames:])/(mean(pilotsOnly[3+recoveryFrames:])+0.005))
	}
	atMost(t, "errors over those with pilots alone", worst, 1.5)
}

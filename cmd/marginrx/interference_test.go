package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

const qpskArgs = " --codebook qpsk --rx rx.cf32 --tx tx.u8 --pilots 1000"

// interfered returns a QPSK link with an interferer of constant size, at one of so many phases.
func interfered(dB float64, phases int) fixture.Link {
	return qpskUnder(func(random *rand.Rand, dst []float64) {
		fixture.White(0.05)(random, dst)
		sin, cos := math.Sincos(0.3 + 2*math.Pi*float64(random.IntN(phases))/float64(phases))
		dst[0], dst[1] = dst[0]+math.Pow(10, dB/20)*cos, dst[1]+math.Pow(10, dB/20)*sin
	})
}

func qpskUnder(noise fixture.Noise) fixture.Link {
	book := fixture.QAM(4)
	return fixture.Link{Codebook: book, CodeDim: 2, Means: book, Dim: 2, Noise: noise}
}

func inspectJSON(t *testing.T, model string) (d description) {
	t.Helper()
	noError(t, json.Unmarshal([]byte(succeed(t, "inspect --json "+model).stdout), &d))
	return d
}

func TestInterferenceIsNoMismatch(t *testing.T) {
	for name, link := range map[string]fixture.Link{
		"neighbour":        interfered(3, 4),
		"strong neighbour": interfered(10, 4),
		"carrier":          interfered(3, 1000),
		"impulses":         qpskUnder(fixture.Mixture(fixture.White(0.1), 0.3, fixture.White(22))),
	} {
		t.Run(name, func(t *testing.T) {
			l := enterSimulated(t, link, 1300)
			if got := succeed(t, "train -o m"+qpskArgs); strings.Contains(got.stderr, "warning") {
				t.Errorf("train: %s", got.stderr)
			}
			for _, line := range []string{decodeArgs, "receive --model m --rx rx.cf32", "receive --model m" + qpskArgs} {
				if got := succeed(t, line); got.stderr != "" {
					t.Errorf("%s: %s", line, got.stderr)
				}
			}

			// From cold, the strongest interferer may need more pilots than these. That is no mismatch.
			if got := invoke(nil, "receive"+qpskArgs); got.stderr != "" && (name != "strong neighbour" || !strings.Contains(got.stderr, "too few pilots")) {
				t.Errorf("receive: %s", got.stderr)
			}

			for i := range l.samples {
				l.samples[i] *= 100
			}
			slices.Reverse(l.sent)
			writeFile(t, "loud.cf32", packed(l.samples))
			writeFile(t, "other.u8", symbolBytes(l.sent))
			refuse(t, exitOK, "decode --model m --rx loud.cf32", "times the size")
			refuse(t, exitFailed, "train -o m"+qpskArgs+" --tx other.u8", "do not match")
			refuse(t, exitFailed, "receive"+qpskArgs+" --tx other.u8", "do not match")
		})
	}
}

func TestComponentsBoundTheMixture(t *testing.T) {
	l := enterSimulated(t, interfered(3, 4), 1300)
	const found = "a second signal with 4 points, at +3 dB"
	refuse(t, exitOK, "train -o m --components 4"+qpskArgs, found)
	wantErrorRate(t, succeed(t, decodeArgs).stdout, l.sent, 0.01)
	for line, phrases := range map[string][]string{
		"inspect m --plot m.svg": {found, "components 4", "from the mixture"},
		"compare" + qpskArgs:     {found},
	} {
		for got := succeed(t, line).stdout; len(phrases) > 0; phrases = phrases[1:] {
			if !strings.Contains(got, phrases[0]) {
				t.Errorf("%s lacks %q:\n%s", line, phrases[0], got)
			}
		}
	}
	if !strings.Contains(string(readFile(t, "m.svg")), "noise components") {
		t.Error("the picture has no components")
	}
	d := inspectJSON(t, "m")
	if d.Components != 4 || len(d.Mixture.Offsets) != 4 || len(d.Mixture.Precisions[3]) != 2 || d.Findings[0].Text != found {
		t.Errorf("the JSON is %+v", d)
	}
	refuse(t, exitUsage, "receive --model m --rx rx.cf32 --components 1", "--components has no effect with --model")

	succeed(t, "receive --save m --components 1"+qpskArgs)
	if d := inspectJSON(t, "m"); d.Components != 1 || d.NoiseChoice != "single" || d.Mixture != nil || d.Findings != nil {
		t.Errorf("with one component the JSON is %+v", d)
	}
	if got := compareJSON(t, qpskArgs+" --components 1"); got.Findings != nil || got.Receivers[5].Symbol.Rate < 0.3 {
		t.Errorf("with one component compare gives %+v", got)
	}
}

func TestDecodeNamesATurnedCaptureUnderANeighbour(t *testing.T) {
	l := enterSimulated(t, interfered(10, 4), 1000)
	succeed(t, "train -o m"+qpskArgs)
	for y := range slices.Chunk(l.samples, 2) {
		y[0], y[1] = (y[0]-y[1])/math.Sqrt2, (y[0]+y[1])/math.Sqrt2
	}
	writeFile(t, "rx.cf32", packed(l.samples))
	refuse(t, exitOK, decodeArgs, "do not gather")
}

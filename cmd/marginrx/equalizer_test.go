package main

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

const (
	echoArgs       = " --codebook qpsk --rx rx.cf32 --tx tx.u8"
	equalizedArgs  = echoArgs + " --equalizer auto --window 6,6 --states 16"
	equalizedFrame = equalizedArgs + " --frame 500 --pilots 100"
)

// newEchoLink draws n symbols of QPSK through paths at −6, 0 and −6 dB. A slicer gets a fifth of
// them wrong, and a sequence detector almost none.
func newEchoLink(seed uint64, n int) testLink {
	samples, sent := fixture.NamedLink("multipath").Boost(4).Draw(seed, n)
	return testLink{samples, sent}
}

// framedEchoLink draws frames of 500 symbols that open with the same 100, through an echo at −2 dB.
func framedEchoLink(frames int) testLink {
	book := fixture.QAM(4)
	samples, sent := fixture.Link{Codebook: book, CodeDim: 2, Means: make([]float64, len(book)), Dim: 2, Noise: fixture.White(0.08)}.Draw(1, 500*frames)
	for i := range sent {
		if i%500 < 100 {
			sent[i] = sent[i%500]
		}
		for k := range 2 {
			samples[2*i+k] += float32(book[2*int(sent[i])+k] + 0.8*book[2*int(sent[max(i-1, 0)])+k])
		}
	}
	return testLink{samples, sent}
}

func wantQuiet(t *testing.T, got outcome) string {
	t.Helper()
	if got.stderr != "" {
		t.Errorf("unexpected message: %s", got.stderr)
	}
	return got.stdout
}

func TestEqualizerFlags(t *testing.T) {
	newEchoLink(1, 600).enter(t)
	for args, phrase := range map[string]string{
		"--equalizer zf":                    "choose from",
		"--equalizer mlse --states 257":     "limit of 256",
		"--states 4":                        "without --equalizer auto or mlse",
		"--equalizer dfe --states 4":        "without --equalizer auto or mlse",
		"--equalizer dfe --components 2":    "with --equalizer dfe",
		"--equalizer auto --learner kernel": "with --learner kernel",
	} {
		refuse(t, exitUsage, "train -o m "+args+echoArgs, phrase)
	}
	refuse(t, exitUsage, "train -o m --codebook qpsk --noise rx.cf32 --equalizer auto", "with --noise")
	refuse(t, exitFailed, "train -o m --equalizer auto --window 200,200"+echoArgs, "limit of 256 taps")
	refuse(t, exitFailed, "train -o m --equalizer dfe --pilots 10"+echoArgs, "too few")

	succeed(t, "train -o m --components 2"+equalizedArgs)
	succeed(t, "receive --model m --rx rx.cf32 --window 6,6")
	refuse(t, exitFailed, "receive --model m --rx rx.cf32 --window 6,70", "--window 6,6")
	refuse(t, exitUsage, "receive --model m --rx rx.cf32 --states 4", "with --model")
	refuse(t, exitFailed, "export --model m", "has an equaliser", "train without --equalizer")

	succeed(t, "train -o m --equalizer dfe --window 0,0"+echoArgs)
	if got := succeed(t, "inspect m").stdout; !strings.Contains(got, "window 0,0") {
		t.Errorf("--window 0,0 does not bound the filter:\n%s", got)
	}
}

func TestEqualizerTrainsOnAFileOfOnlyPilots(t *testing.T) {
	link := newEchoLink(1, 3000).enter(t)
	got := succeed(t, "train -o m --equalizer auto --pilots 100 --limit 100"+echoArgs).stderr
	if !strings.Contains(got, "from 100 pilots") || strings.Contains(got, "warning") {
		t.Errorf("train said: %s", got)
	}
	wantErrorRate(t, wantQuiet(t, succeed(t, "decode --model m --rx rx.cf32")), link.sent, 0.03)
}

func TestEqualizerNoticesWrongFiles(t *testing.T) {
	link := newEchoLink(1, 1500).enter(t)
	writeFile(t, "other.u8", symbolBytes(newEchoLink(2, 1500).sent))
	for _, command := range []string{"train -o m", "receive -o out"} {
		refuse(t, exitFailed, command+equalizedArgs+" --tx other.u8", "do not match")
	}
	succeed(t, "train -o m"+equalizedArgs)
	for i := range link.samples {
		link.samples[i] *= 100
	}
	writeFile(t, "loud.cf32", packed(link.samples))
	if got := succeed(t, "decode --model m --rx loud.cf32").stderr; !strings.Contains(got, "do not fit the channel") {
		t.Errorf("decode said: %q", got)
	}
}

// Feedback can foretell pilots that repeat, whatever the samples are.
func TestEqualizerRefusesUnrelatedPilotsThatRepeat(t *testing.T) {
	newEchoLink(1, 8000).enter(t)
	for seed := range uint64(4) {
		writeFile(t, "other.u8", symbolBytes(newEchoLink(2+seed, 32).sent))
		refuse(t, exitFailed, "receive --frame 200"+equalizedArgs+" --tx other.u8", "do not match")
	}
}

func TestReceiveWithEqualizer(t *testing.T) {
	link := framedEchoLink(6).enter(t)
	whole := wantQuiet(t, succeed(t, "receive --save m"+equalizedFrame))
	wantErrorRate(t, whole, link.sent, 0.02)
	wantErrorRate(t, whole[500:], link.sent[500:], 0.002)
	for _, args := range []string{" --track pilots", " --track off", " --pilot-map 0-99"} {
		wantErrorRate(t, wantQuiet(t, succeed(t, "receive"+equalizedFrame+args))[500:], link.sent[500:], 0.002)
	}
	for _, args := range []string{"", " --freeze"} {
		wantErrorRate(t, wantQuiet(t, succeed(t, "receive --model m --frame 500 --pilots 100"+echoArgs+args)), link.sent, 0.01)
	}
	if got := succeed(t, "receive --health json"+equalizedFrame).stderr; !strings.Contains(got, `"pilots":600,`) {
		t.Errorf("not every pilot was learned from: %s", got)
	}
}

func TestDecidingPilotsLeavesTheEqualizerAlone(t *testing.T) {
	framedEchoLink(4).enter(t)
	for kind, size := range map[string]int{"symbols": 1, "bits": 2, "llr": 8, "llr8": 2} {
		var want []byte
		for frame := range slices.Chunk([]byte(succeed(t, "receive --output "+kind+equalizedFrame).stdout), 500*size) {
			want = append(want, frame[100*size:]...)
		}
		if got := succeed(t, "receive --payload-only --output "+kind+equalizedFrame).stdout; got != string(want) || len(got) != 1600*size {
			t.Errorf("--output %s: the payload depends on whether pilots are written", kind)
		}
	}
}

func TestEqualizerDoesNotDependOnChunks(t *testing.T) {
	link := framedEchoLink(3).enter(t)
	for _, args := range []string{" --output llr", " --output llr8 --track pilots"} {
		line := "receive --save m --health json --health-every 333" + equalizedFrame + args
		want, state := succeed(t, line), readFile(t, "m")
		for _, most := range []int{7, 3000} {
			pipe := unevenReader{bytes.NewReader(packed(link.samples)), rand.New(rand.NewPCG(1, 2)), most}
			if got := invoke(pipe, line+" --rx -"); got != want || !bytes.Equal(readFile(t, "m"), state) {
				t.Errorf("%s: reads of up to %d bytes change the result: %s", args, most, got.stderr)
			}
		}
	}
}

func TestInspectDescribesTheEqualizer(t *testing.T) {
	newEchoLink(1, 3000).enter(t)
	succeed(t, "train -o m"+equalizedArgs)
	var d description
	if err := json.Unmarshal([]byte(succeed(t, "inspect m --json --plot m.svg").stdout), &d); err != nil {
		t.Fatal(err)
	}
	q := d.Equalizer
	if q == nil || q.Structure != "mlse" || q.States > 16 || q.Delay != 64 || d.Window != [2]int{6, 6} || len(q.Echoes) < 2 {
		t.Fatalf("the window is %v, and the equaliser %+v", d.Window, q)
	}
	for _, echo := range q.Echoes[:2] {
		if echo.Delay*echo.Delay != 1 || math.Abs(echo.Level+6) > 1.5 {
			t.Errorf("an echo is %+v, want −6 dB at ±1", echo)
		}
	}
	if text := succeed(t, "inspect m").stdout; !strings.Contains(text, "sequence detector") || !strings.Contains(text, "1 symbol early") {
		t.Errorf("inspect said:\n%s", text)
	}
	if !bytes.Contains(readFile(t, "m.svg"), []byte("Frequency response")) {
		t.Error("the picture lacks the frequency response")
	}
	refuse(t, exitUsage, "inspect m --plot m.svg --rx rx.cf32", "--rx has no effect")
}

func TestCompareAddsTheTextbookEqualizers(t *testing.T) {
	newEchoLink(1, 4000).enter(t)
	got := compareJSON(t, equalizedArgs+" --pilots 1000 --plot c.svg")
	if got.Pilots != 1000 || got.Symbols != 3000 || got.Equalizer == nil || len(got.Receivers) != 8 {
		t.Fatalf("%+v", got)
	}
	slicer, linear, dfe, ours := got.Receivers[0], got.Receivers[5], got.Receivers[6], got.Receivers[7]
	if !(slicer.Symbol.Rate < 0.3 && linear.Symbol.Rate < 0.7*slicer.Symbol.Rate && dfe.Symbol.Rate < linear.Symbol.Rate/2 && ours.Symbol.Rate < 0.005) {
		t.Errorf("symbol error rates: %v, %v, %v, %v", slicer.Symbol.Rate, linear.Symbol.Rate, dfe.Symbol.Rate, ours.Symbol.Rate)
	}
	if !(*linear.GMI > *slicer.GMI && *dfe.GMI > 1.7 && *ours.GMI > 1.95) {
		t.Errorf("GMI: %v, %v, %v, %v", *slicer.GMI, *linear.GMI, *dfe.GMI, *ours.GMI)
	}
}

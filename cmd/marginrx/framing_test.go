package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
)

const openingArgs = linkArgs + " --frame 500 --pilots 48"

// openingLink has frames of 500 symbols, which open with 48 pilots.
func openingLink(frames int) testLink {
	pilots := newTestLink(48, nil).sent
	return newTestLink(frames*500, func(position int) (uint16, bool) { return pilots[position%500%48], position%500 < 48 })
}

// lose drops n symbols from the samples' file, and returns those that are left.
func lose(t *testing.T, link testLink, first, n int) testLink {
	t.Helper()
	link.samples, link.sent = slices.Delete(link.samples, 2*first, 2*(first+n)), slices.Delete(link.sent, first, first+n)
	writeFile(t, "rx.cf32", packed(link.samples))
	return link
}

func TestLostFramesDrawAWarningOrAreFoundAgain(t *testing.T) {
	link := openingLink(30).enter(t)
	writeFile(t, "tx.u8", symbolBytes(link.sent[:200]))
	link = lose(t, link, 7777, 3)
	if got := succeed(t, "receive"+openingArgs).stderr; strings.Count(got, "\n") != 1 || !strings.Contains(got, "--frame-offset auto") {
		t.Errorf("a fixed offset draws %q", got)
	}
	link = lose(t, link, 0, 123)
	const args = "receive" + openingArgs + " --frame-offset auto"
	wantErrorRate(t, wantQuiet(t, succeed(t, args))[500:], link.sent[500:], 0.003)
	if payload := wantQuiet(t, succeed(t, args+" --payload-only")); len(payload) != 29*452 {
		t.Errorf("%d symbols of payload", len(payload))
	}
	want := succeed(t, args+" --health json --health-every 777")
	pipe := unevenReader{bytes.NewReader(packed(link.samples)), rand.New(rand.NewPCG(1, 2)), 100}
	if got := invoke(pipe, args+" --health json --health-every 777 --rx -"); got != want || strings.Contains(got.stderr, "false") {
		t.Errorf("through a pipe: %s\nfrom a file: %s", got.stderr, want.stderr)
	}
	refuse(t, exitFailed, args+" --tx-skip 100", "no frame was found")
}

func TestACarrierOffsetBeyondThePLLDrawsAWarning(t *testing.T) {
	for offset, want := range map[float64]bool{0.05: false, 0.08: true, -0.08: true} {
		openingLink(20).drift(0, offset).enter(t)
		got := succeed(t, "receive"+openingArgs+" --frame-offset auto --burst").stderr
		if strings.Contains(got, "that the PLL follows") != want {
			t.Errorf("an offset of %g draws %q", offset, got)
		}
	}
}

func TestBurstsHaveChannelsOfTheirOwn(t *testing.T) {
	link, rng := openingLink(20), rand.New(rand.NewPCG(1, 2))
	for frame := range slices.Chunk(link.samples, 2*500) {
		echo := complex(rng.Float32()-0.5, rng.Float32()-0.5) / 2
		for i := len(frame) - 2; i > 0; i -= 2 {
			z := echo * complex(frame[i-2], frame[i-1])
			frame[i], frame[i+1] = frame[i]+real(z), frame[i+1]+imag(z)
		}
	}
	link.enter(t)
	var payload []uint16
	for frame := range slices.Chunk(link.sent, 500) {
		payload = append(payload, frame[48:]...)
	}
	for _, flags := range []string{"", " --frame-offset auto"} {
		wantErrorRate(t, wantQuiet(t, succeed(t, "receive"+openingArgs+" --burst --window 2,0 --payload-only"+flags)), payload, 0.001)
	}
	// With so few pilots the receiver cannot first find out that the channel is new.
	rate := func(flags string) float64 {
		return fixture.ErrorRate(fixture.Symbols([]byte(succeed(t, "receive"+openingArgs+" --pilots 24 --window 2,0"+flags).stdout)), link.sent)
	}
	if with, without := rate(" --burst"), rate(""); with >= without/2 {
		t.Errorf("error rates: %g with --burst, and %g without", with, without)
	}
}

func TestBlindReception(t *testing.T) {
	link := newTestLink(12000, nil).drift(0, 0.01).enter(t)
	got := wantQuiet(t, succeed(t, "receive --codebook qam16 --rx rx.cf32 --blind --save m"))
	// Up to a symmetry, each symbol that was sent comes out as one and the same.
	images, wrong := map[uint16]byte{}, 0
	for i := 6000; i < len(got); i++ {
		if image, ok := images[link.sent[i]]; ok && image != got[i] {
			wrong++
		}
		images[link.sent[i]] = got[i]
	}
	if wrong > 60 || images[0] == images[1] {
		t.Errorf("%d symbols changed their image: %v", wrong, images)
	}
	wantQuiet(t, succeed(t, "receive --model m --rx rx.cf32 --blind"))

	rng := rand.New(rand.NewPCG(1, 2))
	for i := range link.samples {
		link.samples[i] = float32(rng.NormFloat64())
	}
	writeFile(t, "noise.cf32", packed(link.samples))
	refuse(t, exitOK, "receive --codebook qam16 --rx noise.cf32 --blind", "never locked")
}

func TestSectionsAndModelsWithSeveralCodebooks(t *testing.T) {
	link, rng := openingLink(12), rand.New(rand.NewPCG(1, 2))
	qam, err := codebook.Named("qam16")
	noError(t, err)
	qpsk, err := codebook.Named("qpsk")
	noError(t, err)
	for i := range link.sent {
		book := qam
		if i%500 >= 300 {
			book, link.sent[i] = qpsk, link.sent[i]%4
		}
		for k, x := range book.AppendPoints(nil)[2*link.sent[i]:][:2] {
			link.samples[2*i+k] = float32(x + 0.05*rng.NormFloat64())
		}
	}
	link.enter(t)
	const args = "receive" + openingArgs + " --section 300:qpsk"
	wantErrorRate(t, wantQuiet(t, succeed(t, args+" --save m")), link.sent, 0.002)
	wantErrorRate(t, wantQuiet(t, succeed(t, args+" --model m")), link.sent, 0.002)
	for _, kind := range []string{"bits", "llr8"} {
		if got := succeed(t, args+" --output "+kind).stdout; len(got) != 12*(4*300+2*200) {
			t.Errorf("--output %s: %d bytes", kind, len(got))
		}
	}
	refuse(t, exitFailed, args+" --model m --section 400:qam64", "without that codebook")

	// The second codebook is put in use.
	writeFile(t, "rx.cf32", packed(link.samples[2*300:2*500]))
	wantErrorRate(t, succeed(t, "receive --model m --codebook qpsk --rx rx.cf32 --save m").stdout, link.sent[300:500], 0)
	wantErrorRate(t, succeed(t, decodeArgs).stdout, link.sent[300:500], 0)
	if bits := succeed(t, decodeArgs+" --output llr8").stdout; len(bits) != 2*200 {
		t.Errorf("%d soft bits", len(bits))
	}
	if text := succeed(t, "inspect m --plot m.svg").stdout; !strings.Contains(text, "qpsk: 4 codewords") || !strings.Contains(text, "not in use qam16") {
		t.Errorf("inspect said:\n%s", text)
	}
	if header := succeed(t, "export --model m").stdout; !strings.Contains(header, "SYMBOLS 4\n") {
		t.Error("the header is not of the codebook in use")
	}
}

func TestFramingFlagsThatMakeNoSense(t *testing.T) {
	openingLink(2).enter(t)
	succeed(t, "receive --save m"+openingArgs)
	const blind = " --codebook qam16 --rx rx.cf32 --blind"
	for flags, phrase := range map[string]string{
		" --codebook qam16 --rx rx.cf32":                     "or --blind",
		linkArgs + " --blind":                                "--tx has no effect with --blind",
		blind + " --frame 500":                               "--frame has no effect with --blind",
		blind + " --track pilots":                            "leave out --track",
		blind + " --learner kernel":                          "blind",
		" --model m --rx rx.cf32 --blind":                    "made without it",
		linkArgs + " --burst":                                "without --frame",
		openingArgs + " --burst --track off":                 "--track off",
		openingArgs + " --burst --learner general":           "it is for auto",
		openingArgs + " --frame-offset soon":                 "or auto",
		openingArgs + " --frame-offset auto --pilots 8":      "takes 13 pilots",
		openingArgs + " --pilot-map 460-507":                 "outside a frame of 500",
		openingArgs + " --section qpsk":                      "POSITION:CODEBOOK",
		openingArgs + " --section 500:qpsk":                  "outside a frame of 500",
		openingArgs + " --section 99:qpsk --section 60:qpsk": "must rise",
		openingArgs + " --section 99:qpsk --equalizer auto":  "no equaliser",
	} {
		refuse(t, exitUsage, "receive"+flags, phrase)
	}
}

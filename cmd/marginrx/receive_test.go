package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marginrx/marginrx/fixture"
)

func TestReceiveFollowsMeasuredFibre(t *testing.T) {
	sent := enterFibre(t)
	got := succeed(t, "receive --codebook codebook.csv --rx rx.cf32 --tx tx.u8 --pilots 1000 --window 5,2 --payload-only")
	wantErrorRate(t, got.stdout, sent[1000:], 9e-4)
}

// The framed link has 100 symbols before its first frame, and 40 pilots in each frame of 500.
const framedArgs = linkArgs + " --frame 500 --frame-offset 100 --pilot-map 0-31,100-450/50"

func framedPilot(position int) (uint16, bool) {
	at := (position - 100) % 500
	if at >= 100 && at%50 == 0 {
		at = 30 + at/50
	} else if at >= 32 || position < 100 {
		return 0, false
	}
	return uint16(rand.New(rand.NewPCG(uint64(at), 1)).IntN(16)), true
}

// enterFramed returns the framed link and its payload.
func enterFramed(t *testing.T) (link testLink, payload []uint16) {
	t.Helper()
	link = newTestLink(5300, framedPilot).enter(t)
	var pilots []uint16
	for i := 100; i < len(link.sent); i++ {
		if _, ok := framedPilot(i); !ok {
			payload = append(payload, link.sent[i])
		} else if i < 600 {
			pilots = append(pilots, link.sent[i])
		}
	}
	writeFile(t, "tx.u8", symbolBytes(pilots))
	return link, payload
}

func TestReceiveFrames(t *testing.T) {
	link, payload := enterFramed(t)
	all := succeed(t, "receive"+framedArgs)
	wantErrorRate(t, all.stdout[100:], link.sent[100:], 0.002)
	if all.stderr != "" {
		t.Errorf("a good link draws %q", all.stderr)
	}
	wantErrorRate(t, succeed(t, "receive"+framedArgs+" --payload-only").stdout, payload, 0.002)
	if bits := succeed(t, "receive"+framedArgs+" --window 1,1 --output llr8").stdout; len(bits) != 4*len(link.sent) {
		t.Errorf("%d soft bits for %d symbols, some before any model", len(bits), len(link.sent))
	}
	writeFile(t, "map.txt", []byte("0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n20\n21\n22\n23\n"))
	fromFile := succeed(t, "receive"+linkArgs+" --frame 500 --frame-offset 100 --pilots 24 --pilot-map map.txt").stdout
	if fromFile != succeed(t, "receive"+linkArgs+" --frame 500 --frame-offset 100 --pilots 24").stdout {
		t.Error("a map of the opening positions changes the output")
	}
}

func TestPilotsAreDecidedAtTheirOwnPhase(t *testing.T) {
	const frame, frames, settled = 500, 20, 5
	for _, c := range []struct {
		pilots int
		flags  string
	}{{64, ""}, {36, ""}, {150, " --window 2,1"}} {
		args := fmt.Sprintf(" --frame %d --pilots %d%s", frame, c.pilots, c.flags)
		t.Run(args, func(t *testing.T) {
			pilots := newTestLink(c.pilots, nil).sent
			link := newTestLink(frames*frame, func(position int) (uint16, bool) {
				return pilots[position%frame%c.pilots], position%frame < c.pilots
			}).drift(0, 0.01).enter(t)
			output := succeed(t, "receive"+linkArgs+args).stdout
			var decided string
			var sent []uint16
			for at := settled * frame; at < len(link.sent); at += frame {
				decided, sent = decided+output[at:at+c.pilots], append(sent, pilots...)
			}
			wantErrorRate(t, decided, sent, 0.01)
		})
	}
}

func TestFirstPilotsWaitForAModel(t *testing.T) {
	link := newTestLink(500, nil).enter(t)
	// One block of pilots is too few for a model of this window.
	output := succeed(t, "receive"+linkArgs+" --pilots 200 --window 2,2").stdout
	wantErrorRate(t, output[:pilotPiece], link.sent[:pilotPiece], 0.02)
}

// An unevenReader delivers its data in pieces of random sizes.
type unevenReader struct {
	io.Reader
	rng  *rand.Rand
	most int
}

func (u unevenReader) Read(p []byte) (int, error) {
	return u.Reader.Read(p[:min(len(p), 1+u.rng.IntN(u.most))])
}

func TestReceiveDoesNotDependOnChunks(t *testing.T) {
	link, _ := enterFramed(t)
	writeFile(t, "all.u8", symbolBytes(link.sent[:333]))
	for _, args := range []string{framedArgs + " --output llr", linkArgs + " --tx all.u8 --window 2,1 --health json --health-every 777"} {
		want := succeed(t, "receive --save m"+args)
		state := readFile(t, "m")
		for _, most := range []int{7, 3000} {
			pipe := unevenReader{bytes.NewReader(packed(link.samples)), rand.New(rand.NewPCG(1, 2)), most}
			if got := invoke(pipe, "receive --save m"+args+" --rx -"); got != want || !bytes.Equal(readFile(t, "m"), state) {
				t.Errorf("%s: reads of up to %d bytes change the result: %s", args, most, got.stderr)
			}
		}
	}
}

func TestReceiveResumesExactly(t *testing.T) {
	enterFramed(t)
	whole := succeed(t, "receive --save whole --output llr"+framedArgs).stdout
	first := succeed(t, "receive --save m --output llr --limit 2600"+framedArgs).stdout
	second := succeed(t, "receive --model m --save m --output llr"+framedArgs+" --skip 2600 --frame-offset 0").stdout
	if first+second != whole || !bytes.Equal(readFile(t, "m"), readFile(t, "whole")) {
		t.Error("two runs differ from one")
	}
}

func TestTrackModes(t *testing.T) {
	link, _ := enterFramed(t)
	succeed(t, "receive --save m --memory 500"+framedArgs)
	if text := succeed(t, "inspect m").stdout; !strings.Contains(text, "memory 500") {
		t.Errorf("--memory is not kept:\n%s", text)
	}
	if frozen := succeed(t, "receive --model m --freeze"+framedArgs).stdout; frozen != succeed(t, decodeArgs).stdout {
		t.Error("a frozen receiver differs from decode")
	}

	// From the third frame on, the phase drifts: by 0.9 radians in the end.
	writeFile(t, "rx.cf32", packed(link.drift(1100, 2.2e-4).samples))
	rate := func(flags string) float64 {
		return fixture.ErrorRate(fixture.Symbols([]byte(succeed(t, "receive"+framedArgs+flags).stdout[100:])), link.sent[100:])
	}
	if decisions, pilots, off := rate(""), rate(" --track pilots"), rate(" --track off"); decisions > 0.003 || pilots > off/3 || off < 0.2 {
		t.Errorf("error rates: %g tracking decisions, %g pilots, %g nothing", decisions, pilots, off)
	}
}

func TestPilotsAsPoints(t *testing.T) {
	link := newTestLink(4000, nil).enter(t)
	succeed(t, "train"+linkArgs+" --pilots 500 -o m")
	// A quarter turn, which decisions cannot reveal, and frames that open with 20 of one point of unit radius.
	for i := range link.sent {
		z := complex(link.samples[2*i], link.samples[2*i+1])
		if i%400 < 20 {
			z = complex(0.5403, 0.8415) + z/50
		}
		link.samples[2*i], link.samples[2*i+1] = -imag(z), real(z)
	}
	writeFile(t, "rx.cf32", packed(link.samples))
	writeFile(t, "points.txt", []byte(strings.Repeat("1+0i\n", 20)))
	var payload []uint16
	for frame := range slices.Chunk(link.sent, 400) {
		payload = append(payload, frame[20:]...)
	}
	got := succeed(t, "receive --model m --rx rx.cf32 --tx points.txt --frame 400 --payload-only")
	wantErrorRate(t, got.stdout, payload, 0.003)
}

func TestHealthLines(t *testing.T) {
	link := newTestLink(2500, nil)
	link.samples[2*1500] = float32(math.Inf(1))
	link.enter(t)
	var positions []int
	var last struct {
		Symbols, Pilots, Skipped, Clipped int
		Locked                            bool
		MER                               float64 `json:"mer_db"`
	}
	const args = "receive" + linkArgs + " --pilots 300 --health-every 1000 --output llr8 --llr8-scale 100 --health "
	for line := range strings.Lines(succeed(t, args+"json").stderr) {
		if err := json.Unmarshal([]byte(line), &last); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		positions = append(positions, last.Symbols)
	}
	if !slices.Equal(positions, []int{1000, 2000, 2500}) || !last.Locked || last.Pilots != 300 || last.Skipped != 1 || last.Clipped == 0 ||
		math.Abs(last.MER-22.4) > 1.5 {
		t.Errorf("lines at %v, the last %+v", positions, last)
	}
	if text := succeed(t, args+"text").stderr; !strings.Contains(text, "symbol 2000: locked, MER 2") {
		t.Errorf("as text: %s", text)
	}
}

func TestABadPilotIsCountedOnce(t *testing.T) {
	link := newTestLink(1000, nil)
	link.samples[2*100], link.samples[2*700] = float32(math.NaN()), float32(math.Inf(-1))
	link.enter(t)
	for _, flags := range []string{"", " --payload-only", " --output llr8"} {
		refuse(t, exitOK, "receive"+linkArgs+" --pilots 300"+flags, ": 2 vectors hold a NaN")
	}
}

func TestReceiveWritesAsItGoesAndStopsWhileBlocked(t *testing.T) {
	link := newTestLink(700, nil).enter(t)
	stdin, feed := io.Pipe()
	results, stdout := io.Pipe()
	defer func() { _ = feed.Close() }()
	e, status := newEnv(stdin, stdout, io.Discard), make(chan int)
	go func() { status <- run(e, strings.Fields("receive"+linkArgs+" --rx - --pilots 200 --save m")) }()
	go func() { _, _ = feed.Write(packed(link.samples)) }()
	decisions := make([]byte, len(link.sent))
	if _, err := io.ReadFull(results, decisions); err != nil {
		t.Fatal(err)
	}
	wantErrorRate(t, string(decisions), link.sent, 0.003)
	e.stop()
	select {
	case got := <-status:
		if got != exitOK {
			t.Fatalf("status %d", got)
		}
	case <-time.After(time.Minute):
		t.Fatal("receive did not stop")
	}
	wantErrorRate(t, succeed(t, decodeArgs).stdout, link.sent, 0.003)
}

func TestReceiveMistakes(t *testing.T) {
	link, _ := enterFramed(t)
	succeed(t, "receive --save m"+framedArgs)
	good := readFile(t, "m")
	writeFile(t, "all.u8", symbolBytes(link.sent))
	writeFile(t, "short.cf32", packed(link.samples[:600]))
	for flags, phrases := range map[string][]string{
		framedArgs + " --frame-offset 93":                  {"do not match", "--frame-offset 100"},
		linkArgs + " --tx all.u8 --pilots 500 --tx-skip 4": {"do not match", "offset of 4"},
		linkArgs + " --tx all.u8 --rx short.cf32":          {"5300 symbols", "300 samples"},
		linkArgs + " --tx all.u8 --frame 500":              {"5300 pilots", "only 500 symbols"},
		linkArgs + " --frame 500 --pilot-map 0-9":          {"10 positions", "40 pilots"},
		linkArgs + " --pilots 2":                           {"too few pilots"},
		linkArgs + " --frame-offset 9000":                  {"before the first pilot"},
		framedArgs + " -o rx.cf32":                         {"would overwrite rx.cf32"},
		framedArgs + " -o m":                               {"two outputs"},
		framedArgs + " --save tx.u8":                       {"would overwrite tx.u8"},
		framedArgs + " --model m --codebook qam64":         {"another codebook"},
		framedArgs + " --model m --window 1,1":             {"--window 0,0"},
	} {
		refuse(t, exitFailed, "receive --save m"+flags, phrases...)
	}
	if got := invoke(bytes.NewReader(packed(link.samples[:600])), "receive"+linkArgs+" --tx all.u8 --rx -"); got.status != exitFailed ||
		!strings.Contains(got.stderr, "5300 symbols, but standard input has only 300") {
		t.Errorf("a short pipe: %s", got.stderr)
	}
	if !bytes.Equal(readFile(t, "m"), good) {
		t.Error("a failed run changed the old model")
	}
	wantFiles(t, 5)
	for flags, phrase := range map[string]string{
		" --pilot-map 0-39":               "without --frame",
		" --freeze":                       "without --model",
		" --model m --learner kernel":     "with --model",
		" --learner kernel --memory 100":  "it is for auto",
		" --learner general --steps 10":   "one step for each pilot",
		" --memory 1":                     "--memory 1",
		" --health-every 10":              "without --health",
		" --model m --freeze --track off": "with --freeze",
	} {
		refuse(t, exitUsage, "receive"+linkArgs+flags, phrase)
	}
	refuse(t, exitUsage, "receive"+linkArgs+" --memory 3", "outside 32 to")
	refuse(t, exitUsage, "receive"+linkArgs+" --frame 500 --pilot-map 5,3", "must rise")
	refuse(t, exitFailed, "receive"+linkArgs+" --frame 500 --pilot-map 0:39", "neither a list such as")
}

func TestPilotMapFileTakesRanges(t *testing.T) {
	enterFramed(t)
	writeFile(t, "map.txt", []byte("0-19,\r\n20-31\r\n100-450/50\r\n"))
	const args = "receive" + framedArgs + " --output llr" // soft bits show any pilot that is out of place
	if succeed(t, args+" --pilot-map map.txt").stdout != succeed(t, args).stdout {
		t.Error("ranges in a file differ from the same ranges in the flag")
	}
}

func TestAFewWrongPilotsCostNoSymbols(t *testing.T) {
	link, _ := enterFramed(t)
	// This map takes the 8 payload symbols after each frame's opening 32 for pilots.
	output := succeed(t, "receive"+framedArgs+" --pilot-map 0-39").stdout
	wantErrorRate(t, output[100:], link.sent[100:], 0)
}

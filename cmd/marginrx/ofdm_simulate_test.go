package main

import (
	"bytes"
	"encoding/json"
	"image/png"
	"math"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

func TestTheManualsOFDMExampleFindsItsTone(t *testing.T) {
	_, section, _ := strings.Cut(string(readFile(t, "../../docs/command.md")), "\n## OFDM\n")
	_, example, _ := strings.Cut(section, "```sh\n")
	example, _, _ = strings.Cut(example, "```")
	t.Chdir(t.TempDir())
	var last outcome
	for line := range strings.Lines(strings.ReplaceAll(example, "\\\n", "")) {
		last = succeed(t, strings.TrimPrefix(line, "marginrx "))
	}
	if !strings.Contains(last.stdout, "52 carriers:"+wifiCarriers) || !strings.Contains(last.stdout, "noisy      at 13:1") {
		t.Errorf("inspect says:\n%s", last.stdout)
	}
	_, err := png.Decode(bytes.NewReader(readFile(t, "wifi.png")))
	noError(t, err)
	if soft, payload := readFile(t, "llr.f32"), readFile(t, "wifi.payload.u8"); len(soft) != 16*len(payload) {
		t.Errorf("%d bytes of soft bits for %d symbols", len(soft), len(payload))
	}
}

func TestInspectGivesEachCarriersGainAndNoise(t *testing.T) {
	link := enterOFDM(t, " --channel white --snr 30")
	for i := range link.cells {
		link.cells[i] *= 100
	}
	writeFile(t, "rx.cf32", packed(link.cells))
	health := lastOFDMHealth(t, wifiArgs+" --save m")
	var d ofdmDescription
	noError(t, json.Unmarshal([]byte(succeed(t, "inspect m --json").stdout), &d))
	if !d.OFDM || !d.Locked || math.Abs(d.MER-30) > 1 || len(d.Carriers) != wifiWidth || d.Carriers[26].Bin != 1 {
		t.Fatalf("the description is %+v", d)
	}
	for k, c := range d.Carriers {
		if math.Abs(c.Gain-100) > 2 || math.Abs(decibels(c.Noise/10)) > 3 || math.Abs(health.Gain[k]/c.Gain-1) > 0.01 || math.Abs(health.Noise[k]/c.Noise-1) > 0.01 {
			t.Errorf("a gain of 100 and noise of 10 are %+v, and in the health %g and %g", c, health.Gain[k], health.Noise[k])
		}
	}
}

func TestSimulatedOFDMIsReceivedAsItSays(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "book.csv", []byte("3,3\n3,-3\n-3,3\n-3,-3\n"))
	for _, flags := range []string{"--channel fading --pilot-spacing 5", "--channel amplifier --fft 128", "--burst --codebook book.csv"} {
		advice := succeed(t, "simulate --symbols 5000 --snr 45 -o l"+wifiCarriers+" "+flags).stderr
		_, line, _ := strings.Cut(advice, "  marginrx ")
		wantQuiet(t, succeed(t, line))
		wantErrorRate(t, string(readFile(t, "symbols.u8")), fixture.Symbols(readFile(t, "l.payload.u8")), 0.01)
	}
	for flags, phrase := range map[string]string{
		"--fft 64": "without --carriers", "--carriers=1:8 --sweep 1:2:1": "--sweep has no effect", "--carriers=1:8 --frame 20": "no whole number of rows",
		"--carriers=1:8 --frame 16": "no payload", "--carriers=1:8 --frame 8e12": "the limit", "--carriers=1:8 --channel coloured": "choose from multipath",
		"--carriers=1,1": "given twice",
	} {
		refuse(t, exitUsage, "simulate -o bad "+flags, phrase)
	}
}

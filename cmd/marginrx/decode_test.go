package main

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

const decodeArgs = "decode --model m --rx rx.cf32"

func TestOutputsAgree(t *testing.T) {
	newTestLink(500, nil).enter(t)
	succeed(t, "train"+linkArgs+" -o m")
	decode := func(flags string) []byte { return []byte(succeed(t, decodeArgs+" "+flags).stdout) }
	symbols, bits, small := decode(""), decode("--output bits"), decode("--output llr8 --llr8-scale 0.5")
	llr, inverted := fixture.Float32s(decode("--output llr")), fixture.Float32s(decode("--output llr --llr-positive 0"))
	for i := range 4 * len(symbols) {
		if bits[i] != symbols[i/4]>>(3-i%4)&1 || llr[i] > 0 != (bits[i] == 1) || inverted[i] != -llr[i] ||
			math.Abs(float64(int8(small[i]))-min(max(0.5*float64(llr[i]), -127), 127)) > 0.501 {
			t.Fatalf("bit %d of symbol %d: bit %d, llr %v, inverted %v, llr8 %d", i%4, symbols[i/4], bits[i], llr[i], inverted[i], int8(small[i]))
		}
	}
	decode("-o symbols.csv")
	if got := succeed(t, "train --codebook qam16 --rx rx.cf32 --tx symbols.csv -o again"); !strings.Contains(got.stderr, "500 pilots") {
		t.Errorf("text output does not read back: %s", got.stderr)
	}
	refuse(t, exitUsage, decodeArgs+" -o symbols.npy", "never .npy")
	refuse(t, exitUsage, decodeArgs+" --llr-positive 0", "no effect with --output symbols")
	refuse(t, exitUsage, decodeArgs+" --output llr --llr8-scale 2", "it is for llr8")
}

func TestDecodeMistakes(t *testing.T) {
	link := newTestLink(500, nil).enter(t)
	succeed(t, "train"+linkArgs+" -o m")
	model := readFile(t, "m")
	writeFile(t, "cut.mrx", model[:len(model)/2])
	writeFile(t, "four.csv", []byte("1,2,3,4\n4,3,2,1\n"))
	writeFile(t, "old", []byte("before"))
	refuse(t, exitFailed, "decode --model cut.mrx --rx rx.cf32 -o old", "cut.mrx: not an intact")
	refuse(t, exitFailed, "decode --model m --rx four.csv -o old", "m is a model for dimension 2", "4 reals")
	refuse(t, exitFailed, decodeArgs+" --dim 4 -o old", "m is a model for dimension 2")
	refuse(t, exitFailed, decodeArgs+" -o m", "would overwrite m")
	if got := invoke(bytes.NewReader(packed(link.samples)[:3999]), "decode --model m --rx - -o old"); got.status != exitFailed ||
		!strings.Contains(got.stderr, "ends inside a sample") {
		t.Errorf("a cut pipe: %+v", got)
	}
	if string(readFile(t, "old")) != "before" {
		t.Error("a failed run changed the old output")
	}
	wantFiles(t, 6)

	loud := slices.Clone(link.samples)
	for i := range loud {
		loud[i] *= 1000
	}
	loud[2] = float32(math.NaN())
	writeFile(t, "loud.cf32", packed(loud))
	got := succeed(t, "decode --model m --rx loud.cf32")
	if !strings.Contains(got.stderr, "times the size") || !strings.Contains(got.stderr, "1 vectors hold a NaN") || got.stdout[1] != 0 {
		t.Errorf("samples unlike the model's: %s", got.stderr)
	}
	if quiet := succeed(t, decodeArgs); quiet.stderr != "" {
		t.Errorf("good samples: %s", quiet.stderr)
	}
}

func TestBitsNeedAPowerOfTwo(t *testing.T) {
	book := []float64{-1, 0, 2}
	samples, sent := fixture.Link{Codebook: book, CodeDim: 1, Means: book, Dim: 1, Noise: fixture.White(0.05)}.Draw(1, 200)
	testLink{samples, sent}.enter(t)
	writeFile(t, "three.txt", []byte("-1\n0\n2\n"))
	succeed(t, "train --codebook three.txt --rx rx.cf32 --format f32 --tx tx.u8 -o m")
	wantErrorRate(t, succeed(t, decodeArgs+" --format f32").stdout, sent, 0)
	refuse(t, exitFailed, decodeArgs+" --format f32 --output bits", "power of two", "3 codewords")
}

func TestRedirectedInputReadsAsAPipeDoes(t *testing.T) {
	link := newTestLink(500, nil).enter(t)
	from := func(path, line string) outcome {
		f, err := os.Open(path)
		noError(t, err)
		got := invoke(f, line)
		noError(t, f.Close())
		return got
	}
	if got := from("tx.u8", "train"+linkArgs+" --tx - -o m"); got.status != exitOK {
		t.Fatal(got.stderr)
	}
	wantErrorRate(t, from("rx.cf32", "decode --model m --rx -").stdout, link.sent, 0.003)
	if got := from("rx.cf32", "decode --model m --rx - -o rx.cf32"); !strings.Contains(got.stderr, "would overwrite") {
		t.Errorf("writing over redirected input: %+v", got)
	}
}

func TestDecodeNamesSamplesThatDoNotFit(t *testing.T) {
	link := newTestLink(1000, nil).enter(t)
	succeed(t, "train"+linkArgs+" -o m")
	refuse(t, exitOK, decodeArgs+" --format cs16", "do not gather", "--format")

	var antennas []float32
	for y := range slices.Chunk(link.samples, 2) {
		antennas = append(antennas, y[0], y[1], -0.5*y[1], 0.5*y[0])
	}
	writeFile(t, "two.f32", packed(antennas))
	succeed(t, "train"+linkArgs+" --rx two.f32 --dim 4 -o m")
	refuse(t, exitOK, decodeArgs, "warning", "the model's 4 reals")
}

func TestDecodeIsQuietOnItsOwnLink(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, channel := range fixture.AllChannels() {
		for _, snr := range []string{"", " --snr 60"} {
			succeed(t, "simulate --symbols 1000 -o link --channel "+channel.Name+snr)
			succeed(t, "train --codebook qam16 --rx link --tx link.tx.u8 --pilots 200 -o m")
			if got := succeed(t, "decode --model m --rx link --skip 200"); got.stderr != "" {
				t.Errorf("%s%s: %s", channel.Name, snr, got.stderr)
			}
		}
	}
}

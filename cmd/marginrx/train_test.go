package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

func TestTrainThenDecodeMeasuredFibre(t *testing.T) {
	sent := enterFibre(t)
	succeed(t, "train --codebook codebook.csv --rx rx.cf32 --tx tx.u8 --pilots 1000 --window 5,2 -o m")
	wantErrorRate(t, succeed(t, "decode --model m --rx rx.cf32").stdout, sent, 2e-3)

	warning := succeed(t, "train --codebook codebook.csv --rx rx.cf32 --tx tx.u8 --pilots 1000 -o m").stderr
	if !strings.Contains(warning, "try --equalizer auto") {
		t.Errorf("without a window: %s", warning)
	}
}

func TestEveryLearnerTrainsAndIsDescribed(t *testing.T) {
	link := newTestLink(3000, nil).enter(t)
	for learner, setting := range map[string]string{
		"auto --seed 7":                           "seed 7",
		"nonlinear --steps 300 --degree 3":        "degree 3",
		"general --steps 200 --train-snr auto":    "train-snr auto",
		"kernel --width 0.9 --sigma 1 --passes 2": "width 0.9",
	} {
		succeed(t, "train"+linkArgs+" --pilots 400 -o m --learner "+learner)
		wantErrorRate(t, succeed(t, "decode --model m --rx rx.cf32").stdout, link.sent, 0.01)
		if text := succeed(t, "inspect m").stdout; !strings.Contains(text, setting) || !strings.Contains(text, "qam16") {
			t.Errorf("--learner %s is described as\n%s", learner, text)
		}
		var d description
		if err := json.Unmarshal([]byte(succeed(t, "inspect --json --model m").stdout), &d); err != nil {
			t.Fatal(err)
		}
		if d.Learner != strings.Fields(learner)[0] || d.Pilots != 400 || len(d.Means) != 16 || len(d.Precision) != 2 || d.MeansChoice == "" {
			t.Errorf("--learner %s is described as %+v", learner, d)
		}
	}
}

func TestTrainOnNoiseAlone(t *testing.T) {
	book := fixture.QAM(16)
	link := fixture.Link{Codebook: book, CodeDim: 2, Means: book, Dim: 2, Noise: fixture.Ellipse(0.4, 0.3, 0.01)}
	samples, sent := link.Draw(1, 2000)
	testLink{samples, sent}.enter(t)
	link.Means = make([]float64, len(book))
	noise, _ := link.Draw(2, 1000)
	writeFile(t, "noise.f32", packed(noise))
	for _, learner := range []string{"auto", "additive"} {
		succeed(t, "train --codebook qam16 --noise noise.f32 -o m --learner "+learner)
		wantErrorRate(t, succeed(t, "decode --model m --rx rx.cf32").stdout, sent, 0.02)
	}
	refuse(t, exitFailed, "train --codebook qam16 --noise noise.f32 --dim 4 -o m", "noise alone cannot")
}

func TestSameModelFromEverySpellingOfTheInput(t *testing.T) {
	link := newTestLink(300, nil).enter(t)
	var samples, points strings.Builder
	book := fixture.QAM(16)
	for i, symbol := range link.sent {
		fmt.Fprintf(&samples, "%v,%v\r\n", link.samples[2*i], link.samples[2*i+1])
		fmt.Fprintf(&points, "%.4f%+.4fi\n", book[2*symbol], book[2*symbol+1])
	}
	writeFile(t, "rx.csv", []byte(samples.String()))
	writeFile(t, "tx.txt", []byte(points.String()))
	writeFile(t, "late.cf32", append(make([]byte, 24), packed(link.samples)...))
	want := succeed(t, "train"+linkArgs+" -o -").stdout
	for _, inputs := range []string{"--rx rx.csv --tx tx.txt", "--rx - --tx tx.u8", "--rx late.cf32 --skip 3 --tx tx.u8"} {
		if got := invoke(bytes.NewReader(packed(link.samples)), "train --codebook qam16 -o - "+inputs); got.stdout != want {
			t.Errorf("%s gives another model: %s", inputs, got.stderr)
		}
	}
}

func TestTrainNamesLikelyMistakes(t *testing.T) {
	link := newTestLink(2000, nil).enter(t)
	succeed(t, "train"+linkArgs+" --pilots 200 -o m")
	good := readFile(t, "m")

	var doubles []float64
	var counts []int16
	var antennas []float32
	for i, x := range link.samples {
		doubles, counts = append(doubles, float64(x)), append(counts, int16(3000*x))
		if i%2 == 1 {
			antennas = append(antennas, link.samples[i-1], x, x+link.samples[(i+100)%4000]/9, -link.samples[i-1])
		}
	}
	backwards := slices.Clone(link.sent)
	slices.Reverse(backwards)
	for name, data := range map[string][]byte{
		"late.cf32": append(packed(link.samples[3000:3034]), packed(link.samples)...), "early.cf32": packed(link.samples[10:]),
		"doubles.cf32": packed(doubles), "counts.cf32": packed(counts), "antennas.cf32": packed(antennas),
		"other.u8": symbolBytes(backwards), "wide.u8": packed(link.sent[:500]), "short.u8": symbolBytes(link.sent[:500]),
	} {
		writeFile(t, name, data)
	}
	for inputs, phrases := range map[string][]string{
		"--rx late.cf32 --tx short.u8":                          {"do not match", "offset of 17", "--skip 17"},
		"--rx early.cf32 --tx short.u8":                         {"do not match", "offset of -5", "--tx-skip 5"},
		"--rx doubles.cf32 --tx short.u8":                       {"do not match", "--format cf64"},
		"--rx counts.cf32 --tx short.u8":                        {"--format cs16"},
		"--rx counts.cf32 --tx tx.u8":                           {"2000 symbols", "1000 samples", "--format cs16"},
		"--rx antennas.cf32 --tx short.u8":                      {"do not match", "--dim 4"},
		"--rx rx.cf32 --dim 4 --tx short.u8":                    {"do not match", "--dim 2"},
		"--rx rx.cf32 --tx other.u8":                            {"do not match", "same symbol"},
		"--rx rx.cf32 --tx other.u8 --learner kernel":           {"do not match"},
		"--rx rx.cf32 --tx wide.u8":                             {"--tx-format u16"},
		"--rx rx.cf32 --tx tx.u8 --learner additive --lambda 1": {"no better than guessing", "--learner auto"},
		"--rx rx.cf32 --tx short.u8 --pilots 501":               {"only 500 symbols"},
		"--rx rx.cf32 --tx tx.u8 --pilots 1":                    {"too few"},
		"--rx rx.cf32 --tx tx.u8 --dim 1e8":                     {"limit of 64"},
		"--rx rx.cf32 --tx tx.u8 --window 40,40":                {"limit of 64"},
	} {
		refuse(t, exitFailed, "train --codebook qam16 -o m "+inputs, phrases...)
	}
	if !bytes.Equal(readFile(t, "m"), good) {
		t.Error("a failed run changed the old model")
	}
	wantFiles(t, 11)
	if got := invoke(nil, "train"+linkArgs+" --codebook qam64 -o m"); !strings.Contains(got.stderr, "from 0 to 15 and no other") {
		t.Errorf("too large a codebook: %s", got.stderr)
	}
	succeed(t, "train --codebook qam16 -o m --rx early.cf32 --tx tx.u8 --tx-skip 5 --pilots 200")
}

func TestTrainUsage(t *testing.T) {
	newTestLink(100, nil).enter(t)
	for flags, phrase := range map[string]string{
		"":                                     "-o is required",
		"-o m --lambda 0.1":                    "--lambda has no effect with --learner auto",
		"-o m --learner additive --sigma 1":    "it is for kernel",
		"-o m --learner kernel --steps 10":     "--steps has no effect",
		"-o m --learner general --shared-step": "need λ",
		"-o m --learner general --lambda -1":   "above zero",
		"-o m --learner best":                  "choose from auto",
		"-o m --noise rx.cf32":                 "--rx has no effect with --noise",
		"-o m --components 0":                  "from 1 to the limit of 16",
		"-o m --components -2":                 "from 1 to the limit of 16",
		"-o m --components 17":                 "from 1 to the limit of 16",
		"-o m --components 2.5":                "whole number",
		"-o m --components many":               "whole number",
		"-o m --components 2 --learner kernel": "it is for auto",
		"-o m --components 2 --window 1,0":     "--components 2 has no effect with a --window",
		"-o m --window 5":                      "BEFORE,AFTER",
		"-o m --pilots 0":                      "1 or more",
		"-o m --format mp3":                    "choose from cf32",
	} {
		refuse(t, exitUsage, "train"+linkArgs+" "+flags, phrase)
	}
	for _, input := range []string{"rx.cf32", "tx.u8"} {
		refuse(t, exitFailed, "train"+linkArgs+" -o "+input, "would overwrite "+input)
	}
	wantFiles(t, 2)
}

func TestTrainNamesADeadCaptureAndDivergence(t *testing.T) {
	link := newTestLink(500, nil).enter(t)
	writeFile(t, "zeros.cf32", make([]byte, 4*len(link.samples)))
	writeFile(t, "nan.cf32", packed(slices.Repeat([]float32{float32(math.NaN())}, len(link.samples))))
	refuse(t, exitFailed, "train"+linkArgs+" --rx zeros.cf32 -o m", "all the same")
	refuse(t, exitFailed, "train"+linkArgs+" --rx nan.cf32 -o m", "NaN or infinite")
	refuse(t, exitFailed, "train --codebook qam16 --noise rx.cf32 --learner additive --lambda 1e-300 -o m", "raise --lambda")
}

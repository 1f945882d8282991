package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/report"
	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
)

// enterSimulated moves to a new folder that holds n symbols of a 16-QAM link as a testLink.
func enterSimulated(t *testing.T, link fixture.Link, n int) testLink {
	t.Helper()
	samples, sent := link.Draw(1, n)
	return testLink{samples, sent}.enter(t)
}

func compareJSON(t *testing.T, args string) report.Comparison {
	t.Helper()
	var c report.Comparison
	if err := json.Unmarshal([]byte(succeed(t, "compare --json"+args).stdout), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func wantPNG(t *testing.T, path string) {
	t.Helper()
	if _, err := png.Decode(bytes.NewReader(readFile(t, path))); err != nil {
		t.Errorf("%s: %v", path, err)
	}
}

func TestCompareCountsWhatEachReceiverDecodes(t *testing.T) {
	const n, pilots, before, after = 30_000, 500, 2, 1
	singular := fixture.NamedLink("white")
	singular.Noise = fixture.Ellipse(0, 0.15, 0)
	for name, link := range map[string]fixture.Link{"impulses": fixture.NamedLink("impulses"), "singular": singular} {
		t.Run(name, func(t *testing.T) {
			l := enterSimulated(t, link, n)
			const args = linkArgs + " --pilots 500 --window 2,1"
			got := compareJSON(t, args)
			if got.Symbols != n-pilots || got.Pilots != pilots-before || len(got.Receivers) != 6 {
				t.Fatalf("%+v", got)
			}

			vectors := baseline.Stack(slices.Concat(make([]float32, 2*before), l.samples, make([]float32, 2*after)), 2, before, after)
			const dim = 2 * (before + 1 + after)
			textbook, err := baseline.Fit(link.Codebook, 2, vectors[before*dim:pilots*dim], dim, l.sent[before:pilots])
			if err != nil {
				t.Fatal(err)
			}
			var decisions [][]uint16
			for _, r := range textbook {
				decisions = append(decisions, r.Decode(vectors))
			}
			succeed(t, "train -o m.mrx"+args)
			decisions = append(decisions, fixture.Symbols([]byte(succeed(t, "decode --model m.mrx --rx rx.cf32").stdout)))
			for i, decided := range decisions {
				var symbolErrors, bitErrors float64
				for k := pilots; k < n; k++ {
					wrong := float64(bits.OnesCount16(decided[k] ^ l.sent[k]))
					symbolErrors, bitErrors = symbolErrors+min(wrong, 1), bitErrors+wrong
				}
				const ties = 1 // float32 and float64 may part on a boundary
				if r := got.Receivers[i+1]; math.Abs(float64(r.Symbol.Errors)-symbolErrors) > ties || math.Abs(float64(r.Bit.Errors)-bitErrors) > 4*ties {
					t.Errorf("%s: %d and %d errors, want %g and %g", r.Name, r.Symbol.Errors, r.Bit.Errors, symbolErrors, bitErrors)
				}
			}
		})
	}
}

func TestCompareGivesTheGMIOfEachReceiversSoftBits(t *testing.T) {
	const n, pilots = 4000, 500
	singular, shaped := fixture.NamedLink("white"), fixture.NamedLink("shaped")
	singular.Noise = fixture.Ellipse(0.3, 0.15, 0)
	shaped.Codebook, shaped.Means, shaped.Noise = singular.Codebook, singular.Means, fixture.White(0.15)
	for name, c := range map[string]struct {
		link             fixture.Link
		entropy, unknown float64 // the second is what so few symbols leave uncertain
	}{
		"impulses": {fixture.NamedLink("impulses"), 4, 0},
		"singular": {singular, 4, 0},
		"shaped":   {shaped, 3.0541, 0.12},
	} {
		t.Run(name, func(t *testing.T) {
			l := enterSimulated(t, c.link, n)
			const args = linkArgs + " --pilots 500"
			textbook, err := baseline.Fit(c.link.Codebook, 2, l.samples[:2*pilots], 2, l.sent[:pilots])
			if err != nil {
				t.Fatal(err)
			}
			var soft [][]float32
			for _, r := range textbook {
				soft = append(soft, r.Soft(l.samples, 20))
			}
			succeed(t, "train -o m.mrx"+args)
			soft = append(soft, fixture.Float32s([]byte(succeed(t, "decode --output llr --model m.mrx --rx rx.cf32").stdout)))
			table := succeed(t, "compare"+args).stdout
			for i, r := range compareJSON(t, args).Receivers[1:] {
				want := c.entropy
				for k := 4 * pilots; k < 4*n; k++ {
					sign := float64(l.sent[k/4]>>(3-k%4)&1)*2 - 1
					want -= math.Log2(1+math.Exp(-sign*float64(soft[i][k]))) / (n - pilots)
				}
				if math.Abs(*r.GMI-want) > 1e-3+c.unknown || !strings.Contains(table, fmt.Sprintf(" %.4f\n", *r.GMI)) {
					t.Errorf("%s: GMI %g, want %g, and that in:\n%s", r.Name, *r.GMI, want, table)
				}
			}
		})
	}
}

func TestCompareOnTheMeasuredFibre(t *testing.T) {
	enterFibre(t)
	got := compareJSON(t, " --codebook codebook.csv --rx rx.cf32 --tx tx.u8 --pilots 1000 --window 5,2 --plot fibre.png").Receivers
	if plain, ours := got[0].Symbol.Rate, got[len(got)-1].Symbol.Rate; plain < 0.2 || ours > 2e-3 {
		t.Errorf("the plain slicer errs at %g and marginrx at %g", plain, ours)
	}
	wantPNG(t, "fibre.png")
}

func TestCompareScoresWhereBothFilesReach(t *testing.T) {
	l := enterSimulated(t, fixture.NamedLink("coloured"), 20_000)
	l.samples[2*10], l.samples[2*300], l.samples[2*9000+1] = float32(math.NaN()), float32(math.NaN()), float32(math.Inf(1))
	writeFile(t, "rx.cf32", packed(l.samples))
	writeFile(t, "short.u8", symbolBytes(l.sent[:5000]))
	for args, want := range map[string][2]uint64{
		"":                          {19_800, 2},
		" --tx short.u8":            {4800, 1},
		" --limit 250":              {50, 0},
		" --skip 500 --tx-skip 500": {19_300, 1},
	} {
		got := compareJSON(t, linkArgs+" --pilots 200"+args)
		if rate := got.Receivers[5].Symbol.Rate; got.Symbols != want[0] || got.Skipped != want[1] || rate > 0.1 {
			t.Errorf("%q: %d symbols, %d skipped, error rate %g; want %v", args, got.Symbols, got.Skipped, rate, want)
		}
	}
}

func TestCompareRefusesAndLeavesOldFiles(t *testing.T) {
	l := enterSimulated(t, fixture.NamedLink("coloured"), 2000)
	writeFile(t, "long.u8", symbolBytes(slices.Concat(l.sent, l.sent[:7])))
	writeFile(t, "late.u8", symbolBytes(l.sent[3:]))
	writeFile(t, "old.png", []byte("old"))
	const line = "compare --plot old.png" + linkArgs
	refuse(t, exitUsage, line, "--pilots is required")
	refuse(t, exitUsage, line+" --pilots 500 --plot a.pdf", ".png or .svg")
	refuse(t, exitUsage, line+" --pilots 500 --lambda 1", "--lambda has no effect")
	refuse(t, exitFailed, line+" --pilots 2000", "no symbol is left")
	refuse(t, exitFailed, line+" --pilots 500 --tx long.u8", "2007", "2000")
	refuse(t, exitFailed, line+" --pilots 500 --tx late.u8", "--skip 3")
	refuse(t, exitFailed, line+" --pilots 500 --tx rx.cf32", "not codewords")
	refuse(t, exitFailed, line+" --pilots 500 -o tx.u8", "would overwrite")
	if got := invoke(bytes.NewReader(packed(l.samples)), line+" --pilots 500 --tx long.u8 --rx - --format cf32"); got.status != exitFailed {
		t.Errorf("a pipe that is shorter than --tx: %+v", got)
	}
	if string(readFile(t, "old.png")) != "old" {
		t.Error("a failed run replaced the picture")
	}
	wantFiles(t, 5)
}

func TestCompareStreamsInConstantMemory(t *testing.T) {
	l := enterSimulated(t, fixture.NamedLink("coloured"), 20_000)
	samples, sent := packed(l.samples), symbolBytes(l.sent)
	allocated := func(repeats int) uint64 {
		writeFile(t, "tx.u8", bytes.Repeat(sent, repeats))
		parts := make([]io.Reader, repeats)
		for i := range parts {
			parts[i] = bytes.NewReader(samples)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := invoke(io.MultiReader(parts...), "compare"+linkArgs+" --rx - --format cf32 --pilots 500")
		runtime.ReadMemStats(&after)
		if !strings.Contains(got.stdout, "95% interval") {
			t.Fatalf("%+v", got)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	// Both runs are long enough to fill every buffer.
	if short, long := allocated(10), allocated(100); long > short+256<<10 {
		t.Errorf("10 times the samples take %d bytes in place of %d", long, short)
	}
}

func TestDemoBeatsTheTextbookAndDraws(t *testing.T) {
	t.Chdir(t.TempDir())
	if got := succeed(t, "demo --plot demo.png").stdout; !strings.Contains(got, "marginrx is better than") {
		t.Errorf("the demo prints:\n%s", got)
	}
	wantPNG(t, "demo.png")
	refuse(t, exitFailed, "demo --plot missing/demo.png", "missing/demo.png")
}

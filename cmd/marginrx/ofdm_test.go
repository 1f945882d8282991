package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

const (
	wifiCarriers         = " --carriers=-26:-1,1:26"
	wifiWidth, wifiFrame = 52, 20 * 52
	wifiPilots           = " --frame 1040 --tx l.tx.cf32 --pilot-map l.map.txt"
	wifiArgs             = "receive --codebook qam16" + wifiCarriers + wifiPilots + " --rx rx.cf32"
)

// An ofdmLink is four simulated frames of 16-QAM, with so little noise that none of it need be wrong.
type ofdmLink struct {
	cells   []complex64
	payload []uint16
}

// enterOFDM moves to a new folder with the link as l.*, and its cells as rx.cf32.
func enterOFDM(t *testing.T, flags string) ofdmLink {
	t.Helper()
	t.Chdir(t.TempDir())
	succeed(t, "simulate --frame 1040 --symbols 4000 --snr 50 -o l"+wifiCarriers+flags)
	data := readFile(t, "l.sigmf-data")
	writeFile(t, "rx.cf32", data)
	return ofdmLink{unpacked[complex64](t, string(data)), fixture.Symbols(readFile(t, "l.payload.u8"))}
}

func unpacked[T any](t *testing.T, data string) []T {
	t.Helper()
	values := make([]T, len(data)/binary.Size(*new(T)))
	noError(t, binary.Read(strings.NewReader(data), binary.LittleEndian, values))
	return values
}

func TestOFDMOutputsAgree(t *testing.T) {
	link := enterOFDM(t, "")
	wantErrorRate(t, wantQuiet(t, succeed(t, wifiArgs+" --payload-only")), link.payload, 0)
	if all := succeed(t, wifiArgs).stdout; len(all) != len(link.cells) {
		t.Errorf("%d outputs for %d cells", len(all), len(link.cells))
	}
	const args = wifiArgs + " --payload-only --output "
	bits, soft, inverted := succeed(t, args+"bits").stdout, unpacked[float32](t, succeed(t, args+"llr").stdout), succeed(t, args+"llr8 --llr-positive 0").stdout
	if n := 4 * len(link.payload); len(bits) != n || len(soft) != n || len(inverted) != n {
		t.Fatalf("%d bits, %d soft bits and %d bytes, want %d", len(bits), len(soft), len(inverted), n)
	}
	for i := range soft {
		if one := link.payload[i/4]>>(3-i%4)&1 == 1; (bits[i] == 1) != one || soft[i] > 0 != one || int8(inverted[i]) < 0 != one {
			t.Fatalf("bit %d is %v, and came as %d, %g and %d", i, one, bits[i], soft[i], int8(inverted[i]))
		}
	}
}

func TestOFDMRowsInEveryForm(t *testing.T) {
	link := enterOFDM(t, "")
	const health = " --output llr --health json --health-every 777"
	want := succeed(t, wifiArgs+health)
	same := func(got outcome, form string) {
		t.Helper()
		if got != want {
			t.Errorf("%s gives another result: %.200s", form, got.stderr)
		}
	}
	same(invoke(unevenReader{bytes.NewReader(packed(link.cells)), rand.New(rand.NewPCG(1, 2)), 100}, wifiArgs+health+" --rx -"), "a pipe")

	var natural, shifted []complex64
	var table strings.Builder
	for row := range slices.Chunk(link.cells, wifiWidth) {
		loud := slices.Repeat([]complex64{99}, 6)
		natural = slices.Concat(natural, loud[:1], row[26:], loud[:5], loud, row[:26])
		shifted = slices.Concat(shifted, loud, row[:26], loud[:1], row[26:], loud[:5])
		for k, cell := range row {
			fmt.Fprintf(&table, "%s%v,%v", ","[:min(k, 1)], real(cell), imag(cell))
		}
		table.WriteString("\r\n")
	}
	writeFile(t, "natural.cf32", packed(natural))
	writeFile(t, "shifted.cf32", packed(shifted))
	writeFile(t, "rows.csv", []byte(table.String()))
	for _, form := range []string{
		" --rx natural.cf32 --fft 64", " --rx natural.cf32 --fft 64 --carriers 38:63,1:26", " --rx shifted.cf32 --fft 64 --fft-shifted",
		" --rx rows.csv", " --carriers -26:-1,1:26", " --carriers −26:−1,1:26",
	} {
		same(invoke(nil, wifiArgs+health+form), form)
	}
	refuse(t, exitFailed, wifiArgs+" --rx rows.csv --fft 64", "104 reals", "a row of 64 cells")

	succeed(t, "simulate --frame 1040 --symbols 4000 --snr 50 --fft 64 -o l"+wifiCarriers)
	same(invoke(nil, wifiArgs+health+" --rx l.sigmf-meta --fft 64"), "simulate --fft")
}

func TestOFDMPilotsThatOpenTheStreamOrComeLater(t *testing.T) {
	link := enterOFDM(t, "")
	const opening = "receive --codebook qam16 --rx rx.cf32 --tx l.tx.cf32 --pilots 105 --payload-only --output llr" + wifiCarriers
	want := succeed(t, opening+" --frame 4160").stdout
	if got := succeed(t, opening).stdout; got != want || len(got) != 16*(len(link.cells)-105) {
		t.Errorf("%d bytes without --frame differ from the %d of one long frame", len(got), len(want))
	}
	writeFile(t, "rx.cf32", packed(slices.Concat(link.cells[500:][:3*wifiWidth], link.cells)))
	if succeed(t, opening+" --frame-offset 156").stdout != want {
		t.Error("rows before the opening pilots change the payload")
	}
	wantErrorRate(t, wantQuiet(t, succeed(t, wifiArgs+" --frame-offset 156 --payload-only")), link.payload, 0)
	refuse(t, exitFailed, wifiArgs+" --frame-offset 52000", "before the first pilot")
}

// A frame here has a training row, a comb of two pilots, two rows of QPSK and five of 64-QAM.
func TestOFDMCodebooksFromRowToRow(t *testing.T) {
	t.Chdir(t.TempDir())
	rng, books := rand.New(rand.NewPCG(1, 2)), map[int][]float64{2: fixture.QAM(4), 6: fixture.QAM(64)}
	var cells []complex64
	var want []byte
	for i := range 3 * 8 * 16 {
		row, k, bits, point := i/16%8, i%16, 2, complex(1, 0)
		if row >= 3 {
			bits = 6
		}
		if symbol := rng.IntN(1 << bits); row > 0 && k != 3 && k != 12 {
			point, want = complex(books[bits][2*symbol], books[bits][2*symbol+1]), fmt.Appendf(want, "%0*b\n", bits, symbol)
		}
		cells = append(cells, complex64(point*complex(2, float64(k)/16)+complex(rng.NormFloat64(), rng.NormFloat64())/100))
	}
	writeFile(t, "rx.cf32", packed(cells))
	writeFile(t, "tx.cf32", packed(slices.Repeat([]complex64{1}, 30)))
	const args = "receive --rx rx.cf32 --tx tx.cf32 --frame 128 --pilot-map 0-15,19-127/16,28-127/16 --section 48:qam64 --payload-only --output bits -o bits.txt"
	for _, start := range []string{" --codebook qpsk --carriers=1:16 --save m", " --model m"} {
		wantQuiet(t, succeed(t, args+start))
		if got := bytes.ReplaceAll(readFile(t, "bits.txt"), []byte(","), nil); !bytes.Equal(got, want) {
			t.Errorf("with%s the bits are others", start)
		}
	}
	if got := succeed(t, "inspect m").stdout; !strings.Contains(got, "not in use qam64") {
		t.Errorf("inspect says:\n%s", got)
	}
	refuse(t, exitFailed, args+" --model m --section 64:qam16", "made without that codebook")
}

// ofdmHealth is a line of --health json.
type ofdmHealth struct {
	Symbols, Rows, Pilots, Skipped, Restarts int
	Locked                                   bool
	Gain, Noise                              []float64
}

func lastOFDMHealth(t *testing.T, line string) (h ofdmHealth) {
	t.Helper()
	noError(t, json.Unmarshal([]byte(succeed(t, line+" --health json").stderr), &h))
	return h
}

func TestOFDMBurstsHaveChannelsOfTheirOwn(t *testing.T) {
	link := enterOFDM(t, " --burst")
	wantErrorRate(t, wantQuiet(t, succeed(t, wifiArgs+" --burst --payload-only")), link.payload, 0.001)
	if with, without := lastOFDMHealth(t, wifiArgs+" --burst"), lastOFDMHealth(t, wifiArgs); with.Restarts != 0 || without.Restarts != 3 {
		t.Errorf("%d restarts with --burst, and %d without", with.Restarts, without.Restarts)
	}
}

func TestOFDMResumesExactly(t *testing.T) {
	enterOFDM(t, " --snr 20")
	whole := succeed(t, wifiArgs+" --output llr --save whole").stdout
	succeed(t, wifiArgs+" --limit 2080 --payload-only --output llr --llr-positive 0 --save m")
	const resume = "receive --model m --rx rx.cf32 --skip 2080" + wifiPilots
	if h := lastOFDMHealth(t, resume+wifiCarriers); h.Symbols != 2080 || h.Rows != 40 || h.Pilots != len(readFile(t, "l.tx.cf32"))/4 || !h.Locked || len(h.Gain) != wifiWidth {
		t.Errorf("the second half's health is %+v", h)
	}
	if frozen := succeed(t, resume+" --output llr --freeze").stdout; frozen == whole[len(whole)/2:] || len(frozen) != len(whole)/2 {
		t.Error("--freeze still learns")
	}
	if succeed(t, resume+" --output llr --save m").stdout != whole[len(whole)/2:] || !bytes.Equal(readFile(t, "m"), readFile(t, "whole")) {
		t.Error("two halves differ from the whole")
	}
	for _, other := range []string{" --carriers=1:52", " --fft 64", " --fft-shifted", " --no-amplifier"} {
		refuse(t, exitFailed, resume+other, "m is a model for"+wifiCarriers)
	}
	refuse(t, exitFailed, resume+" --codebook qpsk", "another codebook")
	refuse(t, exitUsage, resume+" --memory 100", "--memory has no effect with m, which is an OFDM receiver")
}

func TestOFDMSavesOnASignal(t *testing.T) {
	link := enterOFDM(t, "")
	p := startProcess(t, wifiArgs+" --rx - --save m")
	p.feed(packed(link.cells[:3*wifiFrame+7]), 1)
	p.await(t, 3*wifiFrame)
	noError(t, p.Process.Signal(syscall.SIGINT))
	p.wantExit(t, exitOK)
	if got := succeed(t, "inspect m").stdout; !strings.Contains(got, "in 60 rows") {
		t.Errorf("inspect says:\n%s", got)
	}
}

func TestOFDMDeadCellsGiveZerosAndSpareTheRest(t *testing.T) {
	link := enterOFDM(t, "")
	const args = wifiArgs + " --output llr"
	clean, dead := unpacked[float32](t, succeed(t, args).stdout), map[int]bool{9: true, 1500: true, 1501: true}
	link.cells[9], link.cells[1500], link.cells[1501] = complex(float32(math.NaN()), 0), complex(1, float32(math.NaN())), complex(float32(math.Inf(1)), 0)
	for i := 5; i < len(link.cells); i += wifiWidth {
		link.cells[i], dead[i] = 0, true
	}
	writeFile(t, "rx.cf32", packed(link.cells))
	got := succeed(t, args)
	if !strings.Contains(got.stderr, fmt.Sprintf("%d cells are 0, NaN", len(dead))) {
		t.Errorf("the warning is %q", got.stderr)
	}
	for i, soft := range unpacked[float32](t, got.stdout) {
		if dead[i/4] && soft != 0 || !dead[i/4] && math.Abs(float64(clean[i])) == 20 && !(soft*clean[i] > 0) {
			t.Fatalf("cell %d has the soft bit %g, and %g when all is well", i/4, soft, clean[i])
		}
	}
}

func TestOFDMFramesWithNoPilots(t *testing.T) {
	link := enterOFDM(t, " --burst")
	refuse(t, exitUsage, "receive --codebook qam16 --rx rx.cf32"+wifiCarriers, "--tx is required: an OFDM receiver starts from pilots")
	writeFile(t, "empty.txt", nil)
	refuse(t, exitFailed, wifiArgs+" --pilot-map empty.txt", "empty.txt", "a frame needs pilots")
	refuse(t, exitFailed, wifiArgs+" --tx empty.txt", "empty.txt has no symbols")

	for position := range strings.FieldsSeq(string(readFile(t, "l.map.txt"))) {
		cell, err := strconv.Atoi(position)
		noError(t, err)
		link.cells[wifiFrame+cell] = 0
	}
	writeFile(t, "rx.cf32", packed(link.cells))
	const args = wifiArgs + " --burst --payload-only"
	got, n := succeed(t, args).stdout, len(link.payload)/4
	wantErrorRate(t, got[2*n:], link.payload[2*n:], 0.001)
	if strings.Trim(got[n:2*n], "\x00") != "" {
		t.Error("a packet with no pilots has decisions")
	}
	refuse(t, exitFailed, args+" --skip 1040 --limit 1040 --save m", "no pilot arrived")
}

func TestOFDMPilotsThatDoNotFitSpoilNoModel(t *testing.T) {
	link := enterOFDM(t, "")
	succeed(t, wifiArgs+" --save m")
	model, wrong := readFile(t, "m"), slices.Concat(link.cells[7:], link.cells[:7])
	writeFile(t, "rx.cf32", packed(slices.Concat(wrong, wrong)))
	refuse(t, exitFailed, wifiArgs, "never held a lock", "--pilot-map")
	refuse(t, exitOK, wifiArgs+" --limit 1040", "warning: the receiver never held a lock")
	refuse(t, exitFailed, wifiArgs+" --limit 1040 --model m --save m", "never held a lock")
	if !bytes.Equal(readFile(t, "m"), model) {
		t.Error("the model changed")
	}
	writeFile(t, "rx.cf32", packed(slices.Concat(link.cells, wrong, wrong)))
	refuse(t, exitOK, wifiArgs+" --save m", "locked in only", "of 240 rows")
}

func TestOFDMInputThatEndsInsideARow(t *testing.T) {
	link := enterOFDM(t, "")
	cut := packed(link.cells[:30*wifiWidth+9])
	writeFile(t, "rx.cf32", cut)
	writeFile(t, "old", []byte("before"))
	refuse(t, exitFailed, wifiArgs+" -o old --save m", "9 cells are left over after 30 rows of 52", "--limit 1560")
	got := invoke(bytes.NewReader(cut), wifiArgs+" --rx - --save m")
	if got.status != exitFailed || !strings.Contains(got.stderr, "ends inside a row") || got.stdout != succeed(t, wifiArgs+" --limit 1560").stdout {
		t.Errorf("a pipe gives status %d, %d symbols and %q", got.status, len(got.stdout), got.stderr)
	}
	if wantFiles(t, 7); string(readFile(t, "old")) != "before" {
		t.Error("the old output changed")
	}
	writeFile(t, "rx.cf32", packed(link.cells[:wifiWidth]))
	refuse(t, exitFailed, wifiArgs, "have only 52 cells")
}

func TestOFDMBadUsageNamesTheCause(t *testing.T) {
	enterOFDM(t, "")
	for flags, phrase := range map[string]string{
		"--carriers=-26:0,0:25": "bin 0 is given twice", "--carriers=-1,63 --fft 64": "bins -1 and 63 are the same",
		"--fft 32": "bin -26 is outside a transform of 32", "--carriers=40000": "32768", "--carriers=1-26": "FIRST:LAST",
		"--carriers -26:-1, 1:26": "in quotes", "--carriers -26:-1 1:26": "in quotes", "--carriers 1:26 -26:-1": "in quotes",
		"--carriers= -26:-1,1:26": "in quotes", "--carriers -26 : -1": "in quotes",
		"--frame 1000": "try 988 or 1040", "--frame-offset 5": "--frame-offset 5 is no whole number of rows",
		"--section 60:qpsk": "--section 60 is no whole number", "--section 1040:qpsk": "outside a frame", "--codebook pam4": "complex points",
		"--pilot-map 0-1040": "position 1040 is outside", "--pilot-map 0-60,8-200/52": "position 8 is given twice", "--pilot-map 9,3": "must rise",
		"--fft-shifted": "without --fft",
	} {
		refuse(t, exitUsage, wifiArgs+" "+flags, phrase)
	}
	for _, flag := range []string{
		"--frame-offset auto", "--track pilots", "--dim 4", "--blind", "--memory 9", "--no-phase-loop", "--window 1,1", "--real",
		"--learner additive", "--seed 1", "--components 2", "--equalizer auto", "--lambda 1",
	} {
		refuse(t, exitUsage, wifiArgs+" "+flag, ": "+strings.Fields(flag)[0], "has no effect with --carriers")
	}
	refuse(t, exitFailed, wifiArgs+" --pilot-map 0-103", "--pilot-map has 104 positions")
	refuse(t, exitUsage, "receive --codebook qam16 --rx rx.cf32 --blind --fft 64", "--fft has no effect without --carriers")
}

func TestModelsOfTheOtherKindAreNamed(t *testing.T) {
	enterOFDM(t, "")
	succeed(t, wifiArgs+" --save m")
	refuse(t, exitFailed, "decode --model m --rx rx.cf32", "m is an OFDM receiver", "receive --model")
	refuse(t, exitFailed, "export --model m", "m is an OFDM receiver")
	refuse(t, exitUsage, "inspect m --plot m.png --rx rx.cf32", "--rx has no effect on an OFDM receiver")
	writeFile(t, "m", readFile(t, "m")[:500])
	refuse(t, exitFailed, "inspect m", "500 bytes")
	newTestLink(200, nil).enter(t)
	succeed(t, "train"+linkArgs+" -o m")
	refuse(t, exitUsage, "receive --model m --rx rx.cf32"+wifiCarriers, "a model for one carrier")
}

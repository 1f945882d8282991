package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/codebook"
)

func TestSimulateRecordsEveryCodebookAtItsSNR(t *testing.T) {
	if testing.Short() {
		t.Skip("measures the noise for each codebook")
	}
	t.Chdir(t.TempDir())
	const n = 5000
	for _, name := range codebook.Names() {
		succeed(t, fmt.Sprintf("simulate --channel white --snr 10 --symbols %d -o link --codebook %s", n, name))
		book, err := codebook.Named(name)
		if err != nil {
			t.Fatal(err)
		}
		var sent []uint16
		if book.Len() <= 256 {
			sent = fixture.Symbols(readFile(t, "link.tx.u8"))
		} else {
			for pair := range slices.Chunk(readFile(t, "link.tx.u16"), 2) {
				sent = append(sent, uint16(pair[0])|uint16(pair[1])<<8)
			}
		}
		noise, points := fixture.Float32s(readFile(t, "link.sigmf-data")), book.AppendPoints(nil)
		if len(sent) != n || len(noise) != 2*n {
			t.Fatalf("%s: %d symbols and %d reals", name, len(sent), len(noise))
		}
		var energy float64
		for i, symbol := range sent {
			for k := range book.Dim() {
				noise[2*i+k] -= float32(points[int(symbol)*book.Dim()+k])
			}
			energy += float64(noise[2*i]*noise[2*i]+noise[2*i+1]*noise[2*i+1]) / n
		}
		if math.Abs(energy-0.1) > 0.005 {
			t.Errorf("%s: the noise's energy is %g, want 0.1", name, energy)
		}
	}
}

func TestEveryChannelsRecordingCanBeLearned(t *testing.T) {
	t.Chdir(t.TempDir())
	books := []string{"pam4", "psk8", "qam16"}
	for i, channel := range fixture.AllChannels() {
		book := " --codebook " + books[i%len(books)]
		succeed(t, "simulate --symbols 3000 -o link.sigmf-meta --channel "+channel.Name+book)
		got := compareJSON(t, " --rx link.sigmf-meta --tx link.tx.u8 --pilots 500"+book)
		if rate := got.Receivers[5].Symbol.Rate; rate > 0.25 {
			t.Errorf("%s,%s: error rate %g", channel.Name, book, rate)
		}
		if testing.Short() {
			break
		}
	}
}

func TestSimulateReachesTheFurtherChannels(t *testing.T) {
	t.Chdir(t.TempDir())
	if help := succeed(t, "simulate --help").stdout; !strings.Contains(help, "qpsk-neighbour") {
		t.Errorf("the help leaves out a channel:\n%s", help)
	}
	succeed(t, "simulate --channel optical --codebook pam4 --snr 30 --symbols 1000 -o link")
	if reals := len(fixture.Float32s(readFile(t, "link.sigmf-data"))); reals != 1000 {
		t.Errorf("1000 optical symbols are %d reals", reals)
	}
	got := compareJSON(t, " --codebook pam4 --rx link.sigmf-meta --tx link.tx.u8 --pilots 200")
	if wrong := got.Receivers[5].Symbol.Errors; wrong > 0 {
		t.Errorf("%d errors at 30 dB", wrong)
	}
}

func TestSimulateDependsOnItsSeed(t *testing.T) {
	t.Chdir(t.TempDir())
	draw := func(seed string) []byte {
		succeed(t, "simulate --symbols 100 -o a --seed "+seed)
		return readFile(t, "a.sigmf-data")
	}
	if first := draw("1"); !bytes.Equal(first, draw("1")) || bytes.Equal(first, draw("2")) {
		t.Error("the samples should change with the seed, and only with it")
	}
}

func csvColumns(t *testing.T, text string) map[string][]float64 {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string][]float64{}
	for _, row := range rows[1:] {
		for i, cell := range row {
			x, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				x = math.NaN()
			}
			columns[rows[0][i]] = append(columns[rows[0][i]], x)
		}
	}
	return columns
}

func TestSweepFollowsTheClosedFormOfQPSK(t *testing.T) {
	t.Chdir(t.TempDir())
	got := csvColumns(t, succeed(t, "simulate --codebook qpsk --channel white --sweep 0:6:3 --symbols 20000 --trials 2 --pilots 1000 --plot a.png").stdout)
	if !slices.Equal(got["SNR (dB)"], []float64{0, 3, 6}) {
		t.Fatalf("columns %v", got)
	}
	for i, snr := range got["SNR (dB)"] {
		bit := math.Erfc(math.Sqrt(math.Pow(10, snr/10)/2)) / 2
		for column, want := range map[string]float64{"marginrx bit error rate": bit, "plain slicer symbol error rate": bit * (2 - bit)} {
			if rate := got[column][i]; !(math.Abs(rate/want-1) < 0.08) {
				t.Errorf("%s at %g dB is %g, want %g", column, snr, rate, want)
			}
		}
		// The capacity of QPSK in white noise, in bits a symbol.
		capacity := []float64{0.9719, 1.4413, 1.8238}[i]
		for _, name := range []string{"plain slicer", "fitted slicer", "covariance", "robust", "centroids", "marginrx"} {
			if gmi := got[name+" GMI"][i]; !(math.Abs(gmi-capacity) < 0.04) {
				t.Errorf("%s's GMI at %g dB is %g, want %g", name, snr, gmi, capacity)
			}
		}
	}
	wantPNG(t, "a.png")
}

func TestSweepLeavesOutWhatDoesNotExist(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "three.csv", []byte("1,0\n-1,1\n-1,-1\n"))
	got := succeed(t, "simulate --codebook three.csv --sweep -60:10:70 --symbols 1000 --trials 1")
	rates := csvColumns(t, got.stdout)["marginrx symbol error rate"]
	if strings.Contains(got.stdout, "bit") || strings.Contains(got.stdout, "GMI") || !math.IsNaN(rates[0]) || !(rates[1] < 0.1) || !strings.Contains(got.stderr, "-60 dB") {
		t.Errorf("want no bit error rates or GMI, and an empty first row: %+v", got)
	}
}

func TestSimulateRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "wide.csv", []byte("0.5,0.1,0.2,0.3\n-1,1.5,0.4,-2.5\n"))
	for args, phrase := range map[string]string{
		"":                            "-o NAME is required",
		"-o a --channel fog":          "amplifier-64",
		"-o a --snr NaN":              "±200",
		"-o a --symbols 0":            "1 or more",
		"-o a --plot a.png":           "without --sweep",
		"--sweep 1:2:1 --snr 3":       "with --sweep",
		"--sweep 1:2":                 "FROM:TO:STEP",
		"--sweep 2:1:1":               "no higher",
		"--sweep 1:2:0":               "above zero",
		"--sweep 1:2:1e-9":            "limited",
		"--sweep 1:2:1 --pilots 2e9":  "limited",
		"--sweep 1:2:1 --plot a.jpeg": ".png or .svg",
	} {
		refuse(t, exitUsage, "simulate "+args, phrase)
	}
	refuse(t, exitUsage, "simulate -o .", "is a folder")
	refuse(t, exitUsage, "simulate -o out/", "out/link")
	refuse(t, exitFailed, "simulate -o a --codebook wide.csv", "4 reals")
	refuse(t, exitFailed, "simulate -o a.csv --sweep -70:-60:10", "nothing was learned")
	wantFiles(t, 1)
}

func TestSimulateRecordsDispersiveChannels(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		flags, book string
		dim         int
	}{
		{"multipath", "qpsk", 2},
		{"multipath --codebook bpsk --snr 20", "bpsk", 2},
		{"band-limited", "pam4", 1},
		{"band-limited --codebook qam16", "qam16", 2},
	} {
		said := succeed(t, "simulate --symbols 100 -o link --channel "+c.flags).stderr
		if reals := len(fixture.Float32s(readFile(t, "link.sigmf-data"))); reals != 100*c.dim || !strings.Contains(said, c.book) {
			t.Errorf("%s: %d reals, and %q", c.flags, reals, said)
		}
	}
	if csv := succeed(t, "simulate --channel band-limited --sweep 20:20:1 --trials 1 --symbols 500").stdout; !strings.Contains(csv, "\n20,0.") {
		t.Errorf("the sweep has no error rate:\n%s", csv)
	}
}

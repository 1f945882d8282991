package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
)

// inRecordings moves to a new folder with one simulated QPSK link as other programs
// save it, and trains link.mrx on it. It returns the symbols that were sent.
func inRecordings(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/recordings")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	succeed(t, "train --codebook qpsk --rx clean.cf32 --tx tx.u8 -o link.mrx")
	return string(readFile(t, "tx.u8"))
}

func TestRecordingsOfOtherPrograms(t *testing.T) {
	sent := inRecordings(t)
	for rx, warning := range map[string]string{
		"gqrx_20240101_120000_145000000_96000_fc.raw": "",
		"urh.complex16s":         "",
		"wide.cs32":              "",
		"unclosed.wav":           "",
		"stale-size.wav":         "warning: stale-size.wav: the WAV header counts 100 samples, but more follow",
		"float-index.sigmf-meta": "",
		"extension.sigmf-meta --ignore-extensions": "",
		"packed.sigmf.gz":                          "",
		"packed.sigmf.zip":                         "",
	} {
		got := succeed(t, "decode --model link.mrx --rx "+rx)
		if got.stdout != sent || !strings.HasPrefix(got.stderr, warning) || warning == "" && got.stderr != "" {
			t.Errorf("%s: %d symbols, right: %t; %s", rx, len(got.stdout), got.stdout == sent, got.stderr)
		}
	}
	for _, rx := range []string{"unclosed.wav", "stale-size.wav", "packed.sigmf.gz", "packed.sigmf.zip"} {
		if got := invoke(bytes.NewReader(readFile(t, rx)), "decode --model link.mrx --rx -"); got.status != exitOK || got.stdout != sent {
			t.Errorf("%s through a pipe: %d symbols; %s", rx, len(got.stdout), got.stderr)
		}
	}
}

func TestRecordingsThatAreRefused(t *testing.T) {
	inRecordings(t)
	packed := readFile(t, "packed.sigmf.gz")
	writeFile(t, "cut.sigmf.gz", packed[:len(packed)-4])
	for rx, phrases := range map[string][]string{
		"extension.sigmf-meta":   {`"ntia-sensor"`, "--ignore-extensions"},
		"meta-sink.cfile":        {"File Meta Sink", "File Meta Source"},
		"matlab.mat":             {"MATLAB", "fwrite("},
		"empty-column.csv":       {"empty-column.csv line 1", "column is empty"},
		"cut.sigmf.gz --limit 1": {"cut short"},
	} {
		refuse(t, exitFailed, "decode --model link.mrx --rx "+rx, phrases...)
	}
	const train = "train --codebook qpsk --rx clean.cf32 -o other.mrx --tx "
	refuse(t, exitFailed, train+"two-columns.tx.npy", "symbols of 2 streams", "I,Q points")
	refuse(t, exitFailed, train+"extension.sigmf-meta", "--ignore-extensions")
	succeed(t, train+"extension.sigmf-meta --ignore-extensions")
}

func TestOutputIsWhatItsNameSays(t *testing.T) {
	inRecordings(t)
	const decode = "decode --model link.mrx --rx clean.cf32 --output bits --limit 2 -o "
	succeed(t, decode+"bits.tsv")
	if got := string(readFile(t, "bits.tsv")); got != "1\t1\n0\t0\n" {
		t.Errorf("bits.tsv holds %q", got)
	}
	if got := succeed(t, decode+"bits.f32").stderr; got != "warning: bits.f32: the numbers are written as u8, not as the name says\n" {
		t.Errorf("bytes in a .f32 file: %q", got)
	}
	if got := succeed(t, decode+"bits.u8").stderr; got != "" {
		t.Errorf("bytes in a .u8 file: %q", got)
	}
	const sweep = "simulate --codebook qpsk --sweep 6:8:2 --symbols 200 -o "
	succeed(t, sweep+"curve.tsv")
	if got := string(readFile(t, "curve.tsv")); !strings.Contains(got, "\n6\t") {
		t.Errorf("curve.tsv holds %q", got)
	}
	for _, line := range []string{sweep, "inspect link.mrx -o ", "compare --codebook qpsk --rx clean.cf32 --tx tx.u8 --pilots 100 -o "} {
		refuse(t, exitFailed, line+"x.mat", "never .mat")
	}
	for _, name := range []string{"x.mat", "x.NPZ", "x.h5", "x.xlsx", "x.json", "x.csv.gz", "x.sigmf-data"} {
		refuse(t, exitUsage, decode+name, "never .")
		if _, err := os.Stat(name); err == nil {
			t.Errorf("%s was written", name)
		}
	}
}

func TestPlotOfARecordingsStartVerifiesItsChecksum(t *testing.T) {
	inRecordings(t)
	succeed(t, fmt.Sprintf("simulate --codebook qpsk --symbols %d -o long", 2*plotSymbols))
	data := readFile(t, "long.sigmf-data")
	data[len(data)-4]++
	writeFile(t, "long.sigmf-data", data)
	refuse(t, exitFailed, "inspect link.mrx --plot long.svg --rx long.sigmf-meta", "checksum")
}

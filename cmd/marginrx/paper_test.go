package main

import (
	"bytes"
	"testing"
)

func TestPaperWritesItsFindingsFiguresAndCurves(t *testing.T) {
	if testing.Short() {
		t.Skip("trains on several tables")
	}
	t.Chdir(t.TempDir())
	printed := succeed(t, "paper --seeds 1 --only table-1,train-snr --format svg -o new/folder").stdout
	t.Chdir("new/folder")
	if kept := string(readFile(t, "findings.txt")); kept != printed || kept == "" {
		t.Errorf("findings.txt holds %q, but %q was printed", kept, printed)
	}
	for name, text := range map[string]string{
		"figure-1.svg": "true precision at 4.8 dB", "figure-2.svg": "decoded wrongly",
		"figure-3.svg": "SNR (dB)", "train-snr.svg": "cross-validated", "train-snr-b.csv": "fixed Γ",
	} {
		if !bytes.Contains(readFile(t, name), []byte(text)) {
			t.Errorf("%s lacks %q", name, text)
		}
	}
	if rates := csvColumns(t, string(readFile(t, "figure-3.csv")))["identity"]; len(rates) < 2 || rates[0] < 10*rates[len(rates)-1] {
		t.Errorf("error rates should fall with the SNR: %v", rates)
	}
	wantFiles(t, 8)
}

func TestPaperRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "file", nil)
	refuse(t, exitUsage, "paper", "-o FOLDER is required")
	refuse(t, exitUsage, "paper -o a --only table-9", "table-9", "objective-gap")
	refuse(t, exitUsage, "paper -o a --seeds 1e9", "limited")
	refuse(t, exitFailed, "paper -o file", "file")
	wantFiles(t, 1)
}

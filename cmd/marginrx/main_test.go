package main

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
)

// An outcome is what a command line left on its streams.
type outcome struct {
	status         int
	stdout, stderr string
}

// invoke runs "marginrx LINE" in this process. The line is split at spaces.
func invoke(stdin io.Reader, line string) outcome {
	if stdin == nil {
		stdin = strings.NewReader("")
	}
	var stdout, stderr bytes.Buffer
	status := run(newEnv(stdin, &stdout, &stderr), strings.Fields(line))
	return outcome{status, stdout.String(), stderr.String()}
}

// succeed runs a command line that must work.
func succeed(t *testing.T, line string) outcome {
	t.Helper()
	got := invoke(nil, line)
	if got.status != exitOK {
		t.Fatalf("marginrx %s: status %d: %s", line, got.status, got.stderr)
	}
	return got
}

// refuse runs a command line that must end with a status, and a message with these phrases.
func refuse(t *testing.T, status int, line string, phrases ...string) {
	t.Helper()
	got := invoke(nil, line)
	if got.status != status {
		t.Errorf("marginrx %s: status %d, want %d: %s", line, got.status, status, got.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(got.stderr, phrase) {
			t.Errorf("marginrx %s: message %q lacks %q", line, got.stderr, phrase)
		}
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestHelpExamplesWork(t *testing.T) {
	for _, c := range commands() {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			_, example, _ := strings.Cut(succeed(t, c.name+" --help").stdout, "\nExample:\n")
			if !strings.Contains(example, "marginrx "+c.name) {
				t.Fatalf("the example does not use the command: %q", example)
			}
			if testing.Short() {
				return
			}
			for line := range strings.Lines(example) {
				succeed(t, strings.TrimPrefix(strings.TrimSpace(line), "marginrx "))
			}
		})
	}
}

func TestBadUsage(t *testing.T) {
	refuse(t, exitUsage, "", "Commands:")
	refuse(t, exitUsage, "trian", `unknown command "trian"`)
	for _, c := range commands() {
		refuse(t, exitUsage, c.name+" --no-such-flag", "--no-such-flag", c.name+" --help")
		refuse(t, exitUsage, c.name+" a b c d e f g h", "unexpected argument")
	}
}

func TestOverviewAndVersion(t *testing.T) {
	overview := succeed(t, "--help").stdout
	for _, c := range commands() {
		if !strings.Contains(overview, c.summary) {
			t.Errorf("the overview lacks %s", c.name)
		}
	}
	if got, want := succeed(t, "--version").stdout, "marginrx "+version()+"\n"; got != want {
		t.Errorf("--version printed %q, want %q", got, want)
	}
}

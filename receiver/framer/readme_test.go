package framer

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// The README's example is built as it stands, and testdata/readme_test.go gives it a link to receive.
func TestTheReadmeExampleRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	examples := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../../README.md")), -1)
	if len(examples) != 1 {
		t.Fatalf("the README has %d Go examples", len(examples))
	}
	dir, command := t.TempDir(), exec.CommandContext(t.Context(), "go", "test")
	for name, source := range map[string][]byte{"readme.go": examples[0][1], "readme_test.go": must(os.ReadFile("testdata/readme_test.go"))} {
		if err := os.WriteFile(filepath.Join(dir, name), source, 0o600); err != nil {
			t.Fatal(err)
		}
		command.Args = append(command.Args, filepath.Join(dir, name))
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestFilesAreCurrent(t *testing.T) {
	for path, want := range files() {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(file, want) {
			t.Errorf("%s is not what the generator writes; run go generate", path)
		}
	}
}

// The GNU assembler must make of each mnemonic the WORD that stands beside it.
func TestWordsMatchMnemonics(t *testing.T) {
	for _, c := range []struct{ arch, tools, preamble string }{
		{"arm64", "aarch64-linux-gnu-", ""},
		{"arm", "arm-linux-gnueabihf-", ".arch armv7-a\n.fpu neon\n.arm\n"},
	} {
		t.Run(c.arch, func(t *testing.T) {
			if _, err := exec.LookPath(c.tools + "as"); err != nil && os.Getenv("CI") != "true" {
				t.Skip(err)
			}
			lines := regexp.MustCompile(`WORD \$(\S+) // (.*\n)`).FindAllSubmatch(generate(machines()[c.arch], kernels.score, kernels.trellis), -1)
			source := []byte(c.preamble)
			for _, line := range lines {
				source = append(source, line[2]...)
			}
			code := assemble(t, c.tools, source)
			if len(lines) == 0 || len(code) != 4*len(lines) {
				t.Fatalf("%d bytes from %d mnemonics", len(code), len(lines))
			}
			for i, line := range lines {
				if want := fmt.Sprintf("0x%08x", binary.LittleEndian.Uint32(code[4*i:])); want != string(line[1]) {
					t.Errorf("want %s: %s", want, line[0])
				}
			}
		})
	}
}

func assemble(t *testing.T, tools string, source []byte) []byte {
	t.Helper()
	object := filepath.Join(t.TempDir(), "words")
	as := exec.CommandContext(t.Context(), tools+"as", "-o", object)
	as.Stdin = bytes.NewReader(source)
	for _, cmd := range []*exec.Cmd{as, exec.CommandContext(t.Context(), tools+"objcopy", "-O", "binary", "-j", ".text", object)} {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, out)
		}
	}
	code, err := os.ReadFile(object)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

//go:build cgo

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// tests/fork.c makes every call in a child. This finds a missing guard with no library built.
func TestEveryExportStandsBehindTheForkGuard(t *testing.T) {
	guards, found := must(os.ReadFile("calls.c")), 0
	export := regexp.MustCompile(`(?m)^//export (\w+)`)
	for _, file := range must(filepath.Glob("*.go")) {
		for _, match := range export.FindAllStringSubmatch(string(must(os.ReadFile(file))), -1) {
			found++
			name, prefixed := strings.CutPrefix(match[1], "go_marginrx_")
			if !prefixed || !regexp.MustCompile(`(?m)^([A-Z0-9]+\((\w+, )?|const char \*marginrx_)`+name+`\b`).Match(guards) {
				t.Errorf("%s: %s has no fork guard: export it as go_marginrx_NAME, and give NAME a line in calls.c", file, match[1])
			}
		}
	}
	if found == 0 {
		t.Error("no export was found")
	}
}

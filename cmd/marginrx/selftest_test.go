package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestSelftestChecksAndTimesTheKernelsInUse(t *testing.T) {
	report := succeed(t, "selftest").stdout
	used := regexp.MustCompile(`receivers use the (\w+) kernels`).FindStringSubmatch(report)
	if used == nil {
		t.Fatalf("no kernels are named:\n%s", report)
	}
	for _, kernels := range []string{"Go", used[1]} {
		_, rest, _ := strings.Cut(report, "The "+kernels+" kernels agree")
		if !regexp.MustCompile(`256 +2 +\d+\.\d\d +\d+\.\d\d\n`).MatchString(rest) {
			t.Errorf("the %s kernels are not checked and timed:\n%s", kernels, report)
		}
	}
}

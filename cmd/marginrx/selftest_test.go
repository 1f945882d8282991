package main

import (
	"fmt"
	"math"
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
	for _, link := range []string{"qpsk", "qam16", "qam64", "qam256", "qam64 on 52 OFDM carriers"} {
		var nanos, rate float64
		_, figures, _ := strings.Cut(report, "\n"+link+"  ")
		if _, err := fmt.Sscan(figures, &nanos, &rate); err != nil || !(nanos > 0) || math.Abs(rate-1000/nanos) > 0.01*(1+rate) {
			t.Errorf("the live loop on %s takes %g ns, and sustains %g Msymbols/s (%v):\n%s", link, nanos, rate, err, report)
		}
	}
}

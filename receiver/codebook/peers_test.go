//go:build integration

package codebook_test

import (
	"cmp"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/receiver/codebook"
)

// The peers hold float32, some of it typed to six digits, and liquid-dsp's crosses to five.
const peerTolerance, crossTolerance = 2e-6, 1e-4

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return string(out)
}

// unitPoints parses I,Q pairs and scales them to a mean energy of 1.
func unitPoints(t *testing.T, fields []string) []complex128 {
	t.Helper()
	points := make([]complex128, len(fields))
	energy := 0.0
	for i, field := range fields {
		p, err := strconv.ParseComplex(field, 128)
		if err != nil {
			t.Fatal(err)
		}
		points[i], energy = p, energy+real(p*cmplx.Conj(p))
	}
	for i := range points {
		points[i] /= complex(math.Sqrt(energy/float64(len(points))), 0)
	}
	return points
}

// Each program prints one line a constellation: our name for it, then the peer's points.
func TestLabelsMatchPeers(t *testing.T) {
	liquid := filepath.Join(t.TempDir(), "liquid")
	output(t, "cc", "-o", liquid, "testdata/liquid.c", "-lliquid", "-lm")
	python := cmp.Or(os.Getenv("PYTHON"), "/usr/bin/python3")
	checked := map[string]bool{}
	for line := range strings.Lines(output(t, liquid) + output(t, python, "testdata/gnuradio_points.py")) {
		fields := strings.Fields(line)
		name, want := fields[0], unitPoints(t, fields[1:])
		_, got := named(t, name)
		if len(got) != len(want) {
			t.Fatalf("%s has %d points, the peer's %d", name, len(got), len(want))
		}
		tolerance := peerTolerance
		if crosses[name] != 0 {
			tolerance = crossTolerance
		}
		for s := range got {
			if cmplx.Abs(got[s]-want[s]) > tolerance {
				t.Errorf("%s: symbol %d is %v, the peer's %v", name, s, got[s], want[s])
			}
		}
		checked[name] = true
	}
	for _, name := range codebook.Names() {
		// Neither peer has these labels, which have tests of their own.
		ours := strings.HasSuffix(name, "-3gpp") || strings.HasSuffix(name, "-80211") || name == "qam32" || name == "qam128"
		if !checked[name] && !ours {
			t.Errorf("no peer checked %s", name)
		}
	}
}

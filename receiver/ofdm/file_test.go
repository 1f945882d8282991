package ofdm_test

import (
	"math"
	"os"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// TestVersion1FileGoesOn reads files that must stay as they are for good: a receiver that was saved inside a
// packet, the next rows, and its LLRs for them.
func TestVersion1FileGoesOn(t *testing.T) {
	read := func(name string) []byte { return must(os.ReadFile("testdata/v1/" + name)) }
	r, want := must(ofdm.Load(read("packet.mrx"))), fixture.Float32s(read("llr.f32"))
	got, worst := make([]float32, len(want)), 0.0
	must(r.TrackSoft(got, fixture.Float32s(read("rx.cf32")), fixture.Float32s(read("tx.cf32"))))
	for i := range want {
		worst = max(worst, math.Abs(float64(got[i]-want[i])))
	}
	atMost(t, "change of the soft bits", worst, 0.1)
}

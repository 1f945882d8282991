package receiver_test

import (
	"encoding/csv"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
)

func TestBlindOnSatellites(t *testing.T) {
	statistical(t)
	rows := must(csv.NewReader(strings.NewReader(string(fixture.Capture(t, "sat-ax25", "recordings.csv")))).ReadAll())[1:]
	snrs, bandwidths := []float64{math.Inf(1), 10}, []float64{0.02, 0.04, 0.06, 0.1, 0.2}
	if *blindTrials > 1 {
		snrs = []float64{math.Inf(1), 15, 10, 6}
	}
	for _, snr := range snrs {
		known, ours, theirs := 0, 0, make([]int, len(bandwidths))
		for trial := range *blindTrials * len(rows) {
			row, rng := rows[trial%len(rows)], random(uint64(trial))
			samples := fixture.Float32s(fixture.Capture(t, "sat-ax25", row[0]+".cf32"))
			power := 0.0
			for _, v := range samples {
				power += float64(v*v) * 2 / float64(len(samples))
			}
			samples = transform(samples, func(_ int, z complex128) complex128 { return z + gaussianOf(rng, power*math.Pow(10, -snr/10)/2) })
			got := make([]uint16, len(samples)/2)
			must(blindFor(bookOf("bpsk")).Track(got, samples))
			known, ours = known+must(strconv.Atoi(row[3])), ours+fixture.AX25Frames(got, row[2] == "1")
			for i, bandwidth := range bandwidths {
				theirs[i] += fixture.AX25Frames(baseline.Costas(samples, bandwidth), row[2] == "1")
			}
		}
		t.Logf("%g dB: %d frames of %d; Costas loops of bandwidth %v find %v", snr, ours, known, bandwidths, theirs)
		spare := 4 * *blindTrials
		if math.IsInf(snr, 1) {
			theirs, spare = []int{known}, *blindTrials
		}
		for _, frames := range theirs {
			atMost(t, "frames fewer than another receiver finds", float64(frames-ours), float64(spare))
		}
	}
}

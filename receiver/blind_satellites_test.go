package receiver_test

import (
	"encoding/csv"
	"math"
	"math/cmplx"
	"strconv"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

// ax25Frames counts the frames with a good CRC in NRZI symbols, which G3RUH's scrambler may have whitened.
func ax25Frames(symbols []uint16, scrambled bool) (frames int) {
	const flag, shortest, goodResidue = "01111110", 136, 0xf0b8
	var text []byte
	for i, history := 1, 0; i < len(symbols); i++ {
		history = history<<1 | int(1^symbols[i]^symbols[i-1])
		bit := history
		if scrambled {
			bit ^= history>>12 ^ history>>17
		}
		text = append(text, '0'+byte(bit&1))
	}
	for body := range strings.SplitSeq(strings.ReplaceAll(string(text), flag[:7]+flag, flag+flag), flag) {
		body = strings.ReplaceAll(body, "111110", "11111")
		crc := 0xffff
		for _, bit := range body {
			crc = crc>>1 ^ (crc^int(bit))&1*0x8408
		}
		if len(body) >= shortest && len(body)%8 == 0 && crc == goodResidue {
			frames++
		}
	}
	return frames
}

// costas is the textbook's second-order loop and slicer for BPSK, on samples of about unit power.
func costas(samples []float32, bandwidth float64) (symbols []uint16) {
	norm := 1 + math.Sqrt2*bandwidth + bandwidth*bandwidth
	var phase, frequency float64
	for i := 0; i < len(samples); i += 2 {
		y := complex(float64(samples[i]), float64(samples[i+1])) * cmplx.Rect(1, -phase)
		miss := max(-1, min(1, real(y)*imag(y)))
		frequency = max(-1, min(1, frequency+4*bandwidth*bandwidth/norm*miss))
		phase += frequency + 2*math.Sqrt2*bandwidth/norm*miss
		symbols = append(symbols, uint16(math.Float64bits(real(y))>>63))
	}
	return symbols
}

// With -v it prints the table of docs/blind.md.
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
			known, ours = known+must(strconv.Atoi(row[3])), ours+ax25Frames(got, row[2] == "1")
			for i, bandwidth := range bandwidths {
				theirs[i] += ax25Frames(costas(samples, bandwidth), row[2] == "1")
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

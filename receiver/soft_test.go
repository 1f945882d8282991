package receiver_test

import (
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// softLoss returns the information that soft bits lose, in bits for each.
func softLoss(llr []float32, sent []uint16) (loss float64) {
	bits := len(llr) / len(sent)
	for i, value := range llr {
		sign := float64(sent[i/bits]>>(bits-1-i%bits)&1)*2 - 1
		loss += math.Log2(1 + math.Exp(-sign*float64(value)))
	}
	return loss / float64(len(llr))
}

// maxLog is the closed form for noise of the given deviations along and across an angle.
func maxLog(points []float64, y []float32, bit, bits int, angle, major, minor float64) float64 {
	best := [2]float64{math.Inf(-1), math.Inf(-1)}
	sin, cos := math.Sincos(angle)
	for j := range len(points) / 2 {
		a, b := float64(y[0])-points[2*j], float64(y[1])-points[2*j+1]
		along, across := (a*cos+b*sin)/major, (b*cos-a*sin)/minor
		side := j >> (bits - 1 - bit) & 1
		best[side] = max(best[side], -(along*along+across*across)/2)
	}
	return best[1] - best[0]
}

func TestSoftBitsMatchTheClosedForm(t *testing.T) {
	statistical(t)
	for _, c := range []struct {
		m                   int
		angle, major, minor float64
	}{{4, 0, 0.7, 0.7}, {4, 0.5, 0.5, 0.2}, {16, 0, 0.25, 0.25}, {16, 0, 0.1, 0.1}, {16, 0.6, 0.2, 0.06}, {64, 1, 0.09, 0.05}} {
		link := qamLink(c.m, fixture.Ellipse(c.angle, c.major, c.minor))
		link.Pilots = 100000
		r := trained(t, link, 1)
		data, _ := draw(link, 2, 5000)
		bits, worst := r.Config().Codebook.Bits(), 0.0
		for i, got := range soft(r, data) {
			if want := maxLog(link.Codebook, data[i/bits*2:], i%bits, bits, c.angle, c.major, c.minor); math.Abs(want) < 8 {
				worst = max(worst, math.Abs(float64(got)-want)/(0.1*math.Abs(want)+0.25))
			}
		}
		atMost(t, "worst share of the tolerance", worst, 1)
	}
}

// bitErrorRate returns the share of soft bits whose sign is wrong.
func bitErrorRate(llr []float32, sent []uint16) (rate float64) {
	bits := len(llr) / len(sent)
	for i, value := range llr {
		if (value > 0) != (sent[i/bits]>>(bits-1-i%bits)&1 == 1) {
			rate += 1 / float64(len(llr))
		}
	}
	return rate
}

// Hard bits need a reliability too, and get it from the same pilots.
func TestSoftBitsBeatHardOnes(t *testing.T) {
	statistical(t)
	for _, link := range append(fixture.Links(), otherLinks()...) {
		data, truth := draw(link, 1000, 10000)
		var ratios []float64
		for seed := range uint64(7) {
			r := trained(t, link, seed)
			pilots, sent := draw(link, seed, link.Pilots)
			llr, seen := soft(r, data), soft(r, pilots)
			wrong, expected := bitErrorRate(llr, truth), (bitErrorRate(seen, sent)*float64(len(seen))+0.5)/float64(len(seen)+1)
			ratios = append(ratios, -softLoss(llr, truth)/(wrong*math.Log2(expected)+(1-wrong)*math.Log2(1-expected)))
		}
		slices.Sort(ratios)
		atMost(t, link.Name, ratios[len(ratios)/2], 1)
	}
}

func TestSoftFormats(t *testing.T) {
	link := fixture.NamedLink("white")
	r := trained(t, link, 1)
	data, _ := draw(link, 2, 700)
	data[10] = float32(math.NaN())
	plain := soft(r, data)
	if !slices.Equal(plain[20:24], make([]float32, 4)) {
		t.Errorf("a NaN gave %v", plain[20:24])
	}

	check(t, r.SetSoftFormat(receiver.SoftFormat{Invert: true, Int8Scale: 20}))
	bytes, clipped := make([]int8, len(plain)), uint64(0)
	must(r.SoftInt8(bytes, data))
	for i, inverted := range soft(r, data) {
		scaled := math.RoundToEven(float64(-20 * plain[i]))
		if math.Abs(scaled) > 127 {
			clipped++
		}
		if want := max(-127, min(127, scaled)); inverted != -plain[i] || float64(bytes[i]) != want {
			t.Fatalf("bit %d is %v: inverted %v, as a byte %d", i, plain[i], inverted, bytes[i])
		}
	}
	if got := r.Health().Clipped; got != clipped || got == 0 {
		t.Errorf("counted %d clipped bits, want %d", got, clipped)
	}
}

func TestWeightsApplyBeforeTheClip(t *testing.T) {
	link := fixture.NamedLink("white")
	r := trained(t, link, 1)
	data, _ := draw(link, 2, 4)
	model := r.NewModel()
	clip := float32(model.SoftClip)
	model.SoftClip = 1e9
	open, got := make([]float32, 16), make([]float32, 16)
	must(must(receiver.NewDecoder(model)).Soft(open, data))
	must(r.SoftWeighted(got, data, []float32{0.01, 3, float32(math.NaN()), -1}))
	for i, weight := range []float32{0.01, 3, 0, 0} {
		for k := 4 * i; k < 4*i+4; k++ {
			if want := max(-clip, min(clip, weight*open[k])); math.Abs(float64(got[k]-want)) > 1e-3 {
				t.Errorf("bit %d is %v, want %v", k, got[k], want)
			}
		}
	}
}

// A fit leaves less noise on its own pilots than on the data.
func TestFewPilotsMakeNoOverconfidentSoftBits(t *testing.T) {
	const draws, sigma = 400, 0.03
	link, overconfidence := qamLink(16, fixture.White(sigma)), 0.0
	link.Pilots = 5
	for seed := range uint64(draws) {
		m := trained(t, link, seed).NewModel()
		overconfidence += math.Log(m.SoftScale*(m.Precision[0]+m.Precision[3])/2*sigma*sigma) / draws
	}
	atMost(t, "scale over the true one", math.Exp(overconfidence), 1.45)
}

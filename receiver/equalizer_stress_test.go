package receiver_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/marginrx/marginrx/receiver"
)

func TestImpulsesAmongPilotsDoNotBendAnEqualizer(t *testing.T) {
	statistical(t)
	const pilots = 2000
	link := echoing{4, 1, 10, notch.paths}
	clean := link.record(1, 22000)
	hit := clean.changed(func(i int, z complex128) complex128 {
		if i < pilots && i%500 == 250 {
			return 300
		}
		return z
	})
	r, spared := link.receiver(receiver.AutoEqualizer), link.receiver(receiver.AutoEqualizer)
	atMost(t, "errors over those without", hit.trainedRate(t, r, pilots)/clean.trainedRate(t, spared, pilots), 1.4)
	samples, sent := clean.of(r, pilots, clean.len())
	loss := func(r *receiver.Receiver) float64 { return softLoss(soft(r, samples)[:2*len(sent)], sent) }
	atMost(t, "lost information over that without", loss(r)/loss(spared), 1.5)
}

// Decisions could go on explaining the samples by the old echoes, with no sign that the lock sees.
func TestAnEqualizerNoticesSimilarEchoes(t *testing.T) {
	statistical(t)
	const frames, draws = 20, 6
	link, slow := echoing{4, 1, 10, notch.paths}, 0.0
	changing := echoing{4, 1, 10, func(t int) []complex128 {
		if t < 10*frameLength+500 {
			return []complex128{0.57, 0.815i}
		}
		return notch.paths(t)
	}}
	late := func(l echoing, seed uint64) float64 {
		return mean(l.record(seed, frames*frameLength).framed(t, l.receiver(receiver.AutoEqualizer))[15:])
	}
	for seed := range uint64(draws) {
		if late(changing, seed) > 1.4*late(link, seed) {
			slow++
		}
	}
	atMost(t, "draws that have not recovered in 5 frames", slow, 2)
}

func TestAnEqualizerLearnsFromShortBurstsOfPilots(t *testing.T) {
	statistical(t)
	link := echoing{4, 1, 10, notch.paths}
	var ours, whole float64
	for seed := range uint64(4) {
		c, r := link.record(seed, 40000), link.receiver(receiver.AutoEqualizer)
		for at := 0; at < 20000; at += 100 {
			check(t, r.Observe(c.of(r, at, at+8)))
		}
		samples, sent := c.of(r, 2000, c.len())
		ours, whole = ours+errorRate(r, samples, sent), whole+c.trainedRate(t, link.receiver(receiver.AutoEqualizer), 2000)
	}
	atMost(t, "errors over those after one run", ours/whole, 1.2)
}

// There are about two pilots for each pattern, so only a curve through them all can learn it.
func TestSaturationAfterAnEchoIsLearnedFromFewPilots(t *testing.T) {
	statistical(t)
	link := echoing{16, 0, 22, still(1, 0.5+0.7i)}
	rates := make([]float64, 4)
	for seed := range rates {
		c := link.record(uint64(seed), 10000).changed(func(_ int, z complex128) complex128 {
			return z / complex(math.Hypot(1, cmplx.Abs(z)/1.4), 0)
		})
		rates[seed] = c.trainedRate(t, link.receiver(receiver.AutoEqualizer), 500)
	}
	atMost(t, "error rate", mean(rates), 8e-4)
}

func TestADFEsSoftBitsBeatItsHardOnes(t *testing.T) {
	statistical(t)
	link := echoing{16, 0, 14, still(1, 0.9i, -0.7, 0.5i, 0.4)}
	var lost, hard float64
	for seed := range uint64(6) {
		c, r := link.record(seed, 30000), link.receiver(receiver.DFEEqualizer)
		check(t, r.Train(c.of(r, 0, 500)))
		samples, sent := c.of(r, 500, c.len())
		llr, wrong := soft(r, samples)[:4*len(sent)], 0.0
		for i, value := range llr {
			if (value > 0) != (sent[i/4]>>(3-i%4)&1 == 1) {
				wrong += 1 / float64(len(llr))
			}
		}
		lost, hard = lost+softLoss(llr, sent), hard-wrong*math.Log2(wrong+1e-9)-(1-wrong)*math.Log2(1-wrong)
	}
	atMost(t, "information lost, over hard decisions'", lost/hard, 1)
}

package receiver_test

import (
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

var shift = flag.Uint64("seed", 0, "shift the seeds of the statistical tests")

// shifted moves a seed by the -seed flag.
func shifted(seed uint64) uint64 { return seed + *shift<<20 }

// draw is link.Draw under the -seed flag.
func draw(link fixture.Link, seed uint64, n int) ([]float32, []uint16) {
	return link.Draw(shifted(seed), n)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// statistical skips a test that needs many symbols to tell its rates apart, or else runs it
// beside the other such.
func statistical(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs many symbols")
	}
	t.Parallel()
}

func configFor(link fixture.Link) receiver.Config {
	return receiver.Config{Codebook: must(codebook.New(link.Codebook, link.CodeDim)), Dim: link.Dim}
}

func newFor(link fixture.Link) *receiver.Receiver { return must(receiver.New(configFor(link))) }

// trained returns a default receiver that has learned a link from its pilots.
func trained(tb testing.TB, link fixture.Link, seed uint64) *receiver.Receiver {
	tb.Helper()
	r := newFor(link)
	check(tb, r.Train(draw(link, seed, link.Pilots)))
	return r
}

// qamLink sends square QAM through additive noise.
func qamLink(m int, noise fixture.Noise) fixture.Link {
	points := fixture.QAM(m)
	return fixture.Link{Codebook: points, CodeDim: 2, Means: points, Dim: 2, Noise: noise, Pilots: 256}
}

// whiteAt is planar white noise at an SNR in dB.
func whiteAt(snr float64) fixture.Noise { return fixture.White(math.Sqrt(math.Pow(10, -snr/10) / 2)) }

func decode(r *receiver.Receiver, samples []float32) []uint16 {
	dst := make([]uint16, len(samples)/r.Config().Dim)
	return dst[:must(r.Decode(dst, samples))]
}

func soft(r *receiver.Receiver, samples []float32) []float32 {
	bits := r.Config().Codebook.Bits()
	dst := make([]float32, bits*len(samples)/r.Config().Dim)
	return dst[:bits*must(r.Soft(dst, samples))]
}

func errorRate(r *receiver.Receiver, samples []float32, sent []uint16) float64 {
	return fixture.ErrorRate(decode(r, samples), sent)
}

func saved(r *receiver.Receiver) []byte { return must(r.MarshalBinary()) }

// againstTextbook returns the default learner's mean error rate over that of
// the best textbook receiver, each trained on the link's pilots.
func againstTextbook(tb testing.TB, link fixture.Link, trials, symbols int) float64 {
	tb.Helper()
	data, truth := draw(link, 1000, symbols)
	ours, theirs := 0.0, map[string]float64{}
	for seed := range uint64(trials) {
		ours += errorRate(trained(tb, link, seed), data, truth)
		pilots, sent := draw(link, seed, link.Pilots)
		for _, textbook := range must(baseline.Fit(link.Codebook, link.CodeDim, pilots, link.Dim, sent)) {
			theirs[textbook.Name] += fixture.ErrorRate(textbook.Decode(data), truth)
		}
	}
	best := math.Inf(1)
	for _, rate := range theirs {
		best = min(best, rate)
	}
	return ours / best
}

// transform applies f to each I,Q pair, with its index.
func transform(samples []float32, f func(i int, z complex128) complex128) []float32 {
	out := make([]float32, len(samples))
	for i := 0; i < len(samples); i += 2 {
		z := f(i/2, complex(float64(samples[i]), float64(samples[i+1])))
		out[i], out[i+1] = float32(real(z)), float32(imag(z))
	}
	return out
}

func turned(samples []float32, gain complex128) []float32 {
	return transform(samples, func(_ int, z complex128) complex128 { return z * gain })
}

func drifting(samples []float32, radiansASymbol float64) []float32 {
	return transform(samples, func(i int, z complex128) complex128 { return z * cmplx.Rect(1, radiansASymbol*float64(i)) })
}

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(shifted(seed), 0x6d7278)) }

// framing has pilots at the start of each frame of a planar link.
type framing struct {
	length, pilots int
	decodeOnly     bool // learn from the pilots alone
}

// run returns each frame's error rate on its payload.
func (f framing) run(tb testing.TB, r *receiver.Receiver, samples []float32, sent []uint16) (rates []float64) {
	tb.Helper()
	got, payload := make([]uint16, f.length-f.pilots), r.Track
	if f.decodeOnly {
		payload = r.Decode
	}
	for at := 0; at+f.length <= len(sent); at += f.length {
		start, end := at+f.pilots, at+f.length
		check(tb, r.Observe(samples[2*at:2*start], sent[at:start]))
		must(payload(got, samples[2*start:2*end]))
		rates = append(rates, fixture.ErrorRate(got, sent[start:end]))
	}
	return rates
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

package receiver_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

func named(name string) *codebook.Codebook { return must(codebook.Named(name)) }

// saturated is Rapp's amplifier, with some AM/PM, at a drive of 1 where it has lost 1.5 dB.
func saturated(x complex128, drive float64) complex128 {
	power := drive * drive * (real(x)*real(x) + imag(x)*imag(x))
	return x * cmplx.Rect(math.Pow(1+power*power, -0.25), 0.25*power/(1+power))
}

func noiseAt(rng *rand.Rand, snr float64) complex128 {
	return gaussian(rng) * complex(math.Sqrt(math.Pow(10, -snr/10)/2), 0)
}

// A section is a run of symbols of one codebook.
type section struct {
	book, length int
	known        bool
}

// A changingLink sends frames of sections through one amplifier, on one carrier.
type changingLink struct {
	books                 []string
	frame                 []section
	drive, snr, frequency float64
	impulses              float64
}

func (l changingLink) config() (c receiver.Config) {
	c.Codebook = named(l.books[0])
	for i, name := range l.books[1:] {
		c.Others[i] = named(name)
	}
	return c
}

// each draws so many frames, and visits their sections.
func (l changingLink) each(seed uint64, frames int, visit func(frame int, s section, samples []float32, sent []uint16)) {
	rng, phase := random(seed), 1.0
	for frame := range frames {
		for _, s := range l.frame {
			points := named(l.books[s.book]).AppendPoints(nil)
			samples, sent := make([]complex64, s.length), make([]uint16, s.length)
			for i := range sent {
				j, noise := rng.IntN(len(points)/2), noiseAt(rng, l.snr)
				if rng.Float64() < l.impulses {
					noise *= 20
				}
				sent[i], phase = uint16(j), phase+l.frequency
				samples[i] = complex64((saturated(complex(points[2*j], points[2*j+1]), l.drive) + noise) * cmplx.Rect(0.1, phase))
			}
			visit(frame, s, receiver.Floats(samples), sent)
		}
	}
}

// errorRates returns each section's by its length, after the first quarter of the frames.
func (l changingLink) errorRates(t *testing.T, frames int) map[int]float64 {
	r, rates := must(receiver.New(l.config())), map[int]float64{}
	l.each(1, frames, func(frame int, s section, samples []float32, sent []uint16) {
		if check(t, r.UseCodebook(s.book)); s.known {
			check(t, r.Observe(samples, sent))
			return
		}
		got := make([]uint16, len(sent))
		if must(r.Track(got, samples)); 4*frame >= frames {
			rates[s.length] += fixture.ErrorRate(got, sent) / (0.75 * float64(frames))
		}
	})
	return rates
}

func TestEachCodebookErrsAsItWouldAlone(t *testing.T) {
	statistical(t)
	const frames, header, payload = 200, 300, 700
	for _, c := range []struct {
		payload    string
		drive, snr float64
	}{{"qam16", 0.8, 10}, {"qam16", 0.8, 18}, {"qam64", 0.6, 10}, {"qam64", 0.6, 24}} {
		both := changingLink{books: []string{"qpsk", c.payload}, drive: c.drive, snr: c.snr, frequency: 0.003}
		both.frame = []section{{0, 64, true}, {0, header, false}, {1, payload, false}}
		rates := both.errorRates(t, frames)
		for i, s := range []int{header, payload} {
			alone := both // it meets the same noise
			alone.books, alone.frame = both.books[i:i+1], []section{{0, 64, true}, {0, header, false}, {0, payload, false}}
			// Where the header errs too seldom to tell, it must err seldom here too.
			atMost(t, fmt.Sprintf("%s of %v", both.books[i], c), rates[s]/max(alone.errorRates(t, frames)[s], 1e-4), 1.2)
		}
	}
}

// Points of different codebooks are no rivals, however near they lie.
func TestMarginStepsKeepToOneCodebook(t *testing.T) {
	statistical(t)
	link := fixture.NamedLink("bounded")
	data, truth := draw(link, 1000, 50000)
	c, rate := configFor(link), 0.0
	c.Others[0] = must(codebook.New(fixture.Scale(link.Codebook, 1.02), 2))
	for seed := range uint64(8) {
		r := must(receiver.New(c))
		check(t, r.Train(draw(link, seed, link.Pilots)))
		rate += errorRate(r, data, truth) / 8
	}
	atMost(t, "errors over Euclidean distance's", rate/errorRate(newFor(link), data, truth), 0.7)
}

// mixedSoft runs frames from first up to end in chunks, and returns their soft bits.
func mixedSoft(t *testing.T, l changingLink, r *receiver.Receiver, first, end, chunk int) (llr []float32) {
	l.each(1, end, func(frame int, s section, samples []float32, sent []uint16) {
		for at := 0; at < len(sent) && frame >= first; at += chunk {
			n := min(chunk, len(sent)-at)
			if check(t, r.UseCodebook(s.book)); s.known {
				check(t, r.Observe(samples[2*at:][:2*n], sent[at:][:n]))
				continue
			}
			dst := make([]float32, n*r.Codebook().Bits())
			must(r.TrackSoft(dst, samples[2*at:][:2*n]))
			llr = append(llr, dst...)
		}
	})
	return llr
}

var impulsiveFrames = changingLink{
	books: []string{"qpsk", "qam16", "bpsk"}, drive: 0.6, snr: 20, frequency: 0.003, impulses: 0.05,
	frame: []section{{2, 21, true}, {1, 50, true}, {0, 1, false}, {1, 2, false}, {0, 45, false}, {1, 150, false}},
}

func TestSeveralCodebooksResumeExactlyInAnyChunks(t *testing.T) {
	l := impulsiveFrames
	whole, parts := must(receiver.New(l.config())), must(receiver.New(l.config()))
	want, got := mixedSoft(t, l, whole, 0, 12, 4096), mixedSoft(t, l, parts, 0, 9, 7)
	parts = must(receiver.Load(saved(parts)))
	if parts.Codebook().Name() != "qam16" || parts.Config().Others[1].Name() != "bpsk" {
		t.Fatalf("loaded with %s in use, and %v", parts.Codebook().Name(), parts.Config().Others)
	}
	if got = append(got, mixedSoft(t, l, parts, 9, 12, 1)...); !slices.Equal(got, want) || !bytes.Equal(saved(parts), saved(whole)) {
		t.Error("other soft bits, or another state")
	}
}

func TestModelsAndSnapshotsAreOfTheCodebookInUse(t *testing.T) {
	l := impulsiveFrames
	r := must(receiver.New(l.config()))
	mixedSoft(t, l, r, 0, 20, 4096)
	loaded := must(receiver.Load(must(r.AppendModel(nil))))
	samples, _ := draw(qamLink(16, whiteAt(10)), 1, 300)
	samples = turned(samples, 0.1)
	for i, name := range l.books {
		check(t, errors.Join(r.UseCodebook(i), loaded.UseCodebook(i)))
		m, want, got := named(name).Len(), decode(r, samples), make([]uint16, 300)
		must(r.NewDecoder().Decode(got, samples))
		if !slices.Equal(got, want) || int(slices.Max(want)) != m-1 || len(r.NewModel().Means) != 2*m || len(r.NewMixture().Priors) != m {
			t.Errorf("%s: the snapshot, the model or the mixture is another codebook's", name)
		}
		atMost(t, name+": decisions that a saved model changes", fixture.ErrorRate(decode(loaded, samples), want), 0.01)
	}
	if err := r.Observe(samples[:2], []uint16{2}); !errors.Is(err, receiver.ErrSymbol) {
		t.Errorf("symbol 2 of BPSK: %v", err)
	}
	if r.Reset(); r.Codebook().Name() != "qpsk" || len(soft(r, samples)) != 600 {
		t.Error("Reset kept the codebook in use")
	}
}

func TestBadCodebooksAreRefused(t *testing.T) {
	qpsk := named("qpsk")
	for name, c := range map[string]receiver.Config{
		"a hole":          {Others: receiver.Codebooks{nil, qpsk}},
		"an empty one":    {Others: receiver.Codebooks{{}}},
		"other dimension": {Others: receiver.Codebooks{named("pam4")}},
		"too many points": {Others: receiver.Codebooks{named("qam4096")}},
		"a huge one":      {Others: receiver.Codebooks{must(codebook.New([]float64{1e30, 0, 0, 1}, 2))}},
		"an equaliser":    {Others: receiver.Codebooks{qpsk}, Equalizer: receiver.AutoEqualizer},
		"a named learner": {Others: receiver.Codebooks{qpsk}, Learner: receiver.Additive},
	} {
		c.Codebook = qpsk
		if _, err := receiver.New(c); !errors.Is(err, receiver.ErrSetting) && !errors.Is(err, receiver.ErrLimit) {
			t.Errorf("%s: %v", name, err)
		}
	}
	r := must(receiver.New(receiver.Config{Codebook: qpsk, Others: receiver.Codebooks{qpsk}}))
	if r.UseCodebook(2) == nil || r.UseCodebook(-1) == nil || new(receiver.Receiver).UseCodebook(0) == nil {
		t.Error("a codebook that is not there was taken")
	}
}

package blind

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

func watchOf(t *testing.T, name string) (*Watch, *shape) {
	t.Helper()
	book, err := codebook.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	w, g := new(Watch), link.NewGeometry(book.AppendPoints(nil), book.Dim(), book.Dim(), 1, book.Dim() == 2)
	new(store.Store).Build(func(st *store.Store) { w.Layout(st, g) })
	w.Aim(g.Codebook)
	return w, &w.books[0].shape
}

func TestSymmetryAndLine(t *testing.T) {
	for name, want := range map[string][2]int{
		"bpsk": {2, 2}, "qpsk": {4, 4}, "psk8": {8, 8}, "psk16": {16, 16}, "qam16": {4, 4}, "qam32": {4, 4},
		"apsk16-dvbs2-3/4": {4, 12}, "pam4": {2, 2},
	} {
		if _, s := watchOf(t, name); [2]int{s.symmetry, s.line.order} != want {
			t.Errorf("%s has the symmetry %d and a line of order %d, not %v", name, s.symmetry, s.line.order, want)
		}
	}
}

// meanOdds returns the highest mean, among the rungs, of the odds of some weighted samples.
func meanOdds(s *shape, count int, sample func(i int) (y complex128, weight float64)) (highest float64) {
	var means ladder
	for i := range count {
		var t tally
		var evidence ladder
		y, weight := sample(i)
		t.add(s, y)
		t.drain(&evidence)
		for rung, nats := range evidence {
			means[rung] += weight * math.Exp(nats)
			highest = max(highest, means[rung])
		}
	}
	return highest
}

// The promise of no lock on noise rests on this: the toll outweighs any error of the tables.
func TestNoiseHasEvenOdds(t *testing.T) {
	const count = 2003
	for _, name := range []string{"bpsk", "psk8", "qam16", "qam256", "apsk32-dvbs2-3/4"} {
		_, s := watchOf(t, name)
		for size := 0.2; size < 3; size *= 1.5 { // rings a tenth as wide as they are large
			odds := meanOdds(s, 4*count, func(i int) (complex128, float64) {
				return cmplx.Rect(size*(1+0.1*float64(i/count)/3), 2*math.Pi*float64(i)/count), 1.0 / (4 * count)
			})
			if math.Abs(odds-1) > 0.02 {
				t.Errorf("%s: mean odds of %g at a radius of %g", name, odds, size)
			}
		}
	}
	for _, name := range []string{"pam2", "pam8"} {
		_, s := watchOf(t, name)
		for size := 0.1; size < 5; size *= 1.2 {
			odds := meanOdds(s, count, func(i int) (complex128, float64) {
				z := 12 * (float64(i)/count - 0.5)
				return complex(size*z, 0), 12.0 / count * math.Exp(-z*z/2) / math.Sqrt(2*math.Pi)
			})
			if odds > 1+leastToll {
				t.Errorf("%s: mean odds of %g at a deviation of %g", name, odds, size)
			}
		}
	}
}

func TestSpectrumFindsALine(t *testing.T) {
	var f spectrum
	new(store.Store).Build(func(st *store.Store) { f.layout(st, 256) })
	for _, n := range []int{16, 256} {
		for want := -3.1; want < 3.1; want += 0.0773 {
			for i := range n {
				f.bins[i] = cmplx.Rect(1, want*float64(i))
			}
			if got, energy := f.peak(n); math.Abs(got-want)*float64(n) > 0.2 || energy < 0.8*float64(n*n) {
				t.Fatalf("a line at %g in %d values is found at %g, with the energy %g", want, n, got, energy)
			}
		}
	}
}

func TestAFindIsAsGoodAsItSays(t *testing.T) {
	const n, gain, frequency, noise = 512, 3e-5i, -0.31, 0.002
	for _, name := range []string{"psk8", "qam64", "apsk32-dvbs2-3/4"} {
		w, s := watchOf(t, name)
		rng := rand.New(rand.NewPCG(1, 2))
		for i := range n {
			y := s.points[rng.IntN(len(s.points))] + dense.Times(complex(rng.NormFloat64(), rng.NormFloat64()), math.Sqrt(noise))
			if i%50 == 0 {
				y = 1e12
			}
			w.history.push(y*gain*cmplx.Rect(1, frequency*float64(i-n)), 0)
		}
		w.window.shape = s
		w.history.fill(&w.window, n, 0)
		f, ok := w.window.search(0)
		found := w.window.find(&f, gain*cmplx.Rect(1, 0.2))
		variance := found.PhaseVariance + found.Lag*found.Lag*found.FrequencyVariance
		if miss := found.Frequency - frequency; !ok || miss*miss > 16*found.FrequencyVariance || dense.Power(found.Gain/gain-1) > 16*variance ||
			variance > 10*noise/n || math.Abs(found.Noise/noise-1) > 0.2 {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

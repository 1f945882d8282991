package codebook_test

import (
	"math"
	"math/bits"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/receiver/codebook"
)

// named returns a named codebook and its points as complex numbers.
func named(t *testing.T, name string) (*codebook.Codebook, []complex128) {
	t.Helper()
	book, err := codebook.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	reals := book.AppendPoints(nil)
	points := make([]complex128, book.Len())
	for i := range points {
		var p [2]float64
		copy(p[:book.Dim()], reals[i*book.Dim():])
		points[i] = complex(p[0], p[1])
	}
	return book, points
}

func TestEveryNameIsACentredUnitPowerCodebook(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range codebook.Names() {
		book, points := named(t, name)
		if _, err := codebook.New(book.AppendPoints(nil), book.Dim()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if seen[name] || book.Name() != name || 1<<book.Bits() != book.Len() {
			t.Errorf("%s: listed twice: %v; named %q; %d bits", name, seen[name], book.Name(), book.Bits())
		}
		seen[name] = true
		var sum, energy complex128
		for _, p := range points {
			sum, energy = sum+p, energy+p*cmplx.Conj(p)
		}
		if mean := real(energy) / float64(len(points)); cmplx.Abs(sum) > 1e-9 || math.Abs(mean-1) > 1e-12 {
			t.Errorf("%s: sum %v, mean energy %v", name, sum, mean)
		}
	}
}

func TestNearestNeighboursDifferInOneBit(t *testing.T) {
	for _, name := range codebook.Names() {
		_, points := named(t, name)
		notGray := strings.HasPrefix(name, "apsk") || name == "qam16-gnuradio" || crosses[name] != 0
		if notGray || testing.Short() && len(points) > 256 {
			continue
		}
		squared := func(a, b complex128) float64 { return real((a - b) * cmplx.Conj(a-b)) }
		nearest := math.Inf(1)
		for _, p := range points[1:] {
			nearest = min(nearest, squared(p, points[0]))
		}
		for i, p := range points {
			for j, q := range points[:i] {
				if squared(p, q) < 1.001*nearest && bits.OnesCount(uint(i^j)) != 1 {
					t.Fatalf("%s: neighbours %b and %b", name, i, j)
				}
			}
		}
	}
}

// crosses holds the side of each cross, in points.
var crosses = map[string]int{"qam32": 6, "sqam32-liquid": 6, "qam128": 12, "sqam128-liquid": 12}

func TestCrossesAreNearlyGray(t *testing.T) {
	// The mean, over the points, of the mean number of bits in which a point's neighbours differ from it.
	penalties := map[string]float64{
		"qam32": 7.0 / 6, "qam128": 1 + 25.0/384, "sqam32-liquid": 19.0 / 16, "sqam128-liquid": 1 + 26.0/384,
	}
	for name, side := range crosses {
		_, points := named(t, name)
		step := math.Inf(1)
		for _, p := range points[1:] {
			step = min(step, cmplx.Abs(p-points[0]))
		}
		penalty := 0.0
		for i, p := range points {
			x, y := math.Abs(real(p))/step, math.Abs(imag(p))/step
			onGrid := math.Abs(x-math.Floor(x)-0.5)+math.Abs(y-math.Floor(y)-0.5) < 1e-9
			if !onGrid || max(x, y) > float64(side/2) || min(x, y) > float64(side/3) {
				t.Errorf("%s: symbol %d is off the cross, at %v", name, i, p)
			}
			neighbours, wrong := 0, 0
			for j, q := range points {
				if j != i && cmplx.Abs(p-q) < 1.001*step {
					neighbours, wrong = neighbours+1, wrong+bits.OnesCount(uint(i^j))
				}
			}
			penalty += float64(wrong) / float64(neighbours*len(points))
		}
		if !(math.Abs(penalty-penalties[name]) < 1e-9) {
			t.Errorf("%s: an error costs %v bits, want %v", name, penalty, penalties[name])
		}
	}
}

// The first half of a symbol's bits index these levels for I, and the second half for Q.
func Test80211Tables(t *testing.T) {
	if _, p := named(t, "bpsk-80211"); p[0] != -1 || p[1] != 1 {
		t.Errorf("bpsk-80211 is %v", p)
	}
	for name, c := range map[string]struct {
		energy float64
		levels []float64
	}{
		"qpsk-80211":   {2, []float64{-1, 1}},
		"qam16-80211":  {10, []float64{-3, -1, 3, 1}},
		"qam64-80211":  {42, []float64{-7, -5, -1, -3, 7, 5, 1, 3}},
		"qam256-80211": {170, []float64{-15, -13, -9, -11, -1, -3, -7, -5, 15, 13, 9, 11, 1, 3, 7, 5}},
	} {
		_, points := named(t, name)
		for s, p := range points {
			want := complex(c.levels[s/len(c.levels)], c.levels[s%len(c.levels)]) / complex(math.Sqrt(c.energy), 0)
			if cmplx.Abs(p-want) > 1e-15 {
				t.Fatalf("%s: symbol %d is %v, want %v", name, s, p, want)
			}
		}
	}
}

func TestPlainQAMStartsAtTheMostNegativeCorner(t *testing.T) {
	_, points := named(t, "qam16")
	levels := []float64{-3, -1, 3, 1}
	for s, p := range points {
		if want := complex(levels[s>>2], levels[s&3]) / complex(math.Sqrt(10), 0); cmplx.Abs(p-want) > 1e-15 {
			t.Errorf("symbol %d is %v, want %v", s, p, want)
		}
	}
}

// The formulas are those of 3GPP TS 38.211 section 5.1, with b(i) standing for 1 − 2·(bit i).
func Test3GPPFormulas(t *testing.T) {
	type axis func(b func(int) float64) float64
	for name, c := range map[string]struct {
		energy float64
		level  axis
	}{
		"qpsk-3gpp":    {2, func(b func(int) float64) float64 { return b(0) }},
		"qam16-3gpp":   {10, func(b func(int) float64) float64 { return b(0) * (2 - b(2)) }},
		"qam64-3gpp":   {42, func(b func(int) float64) float64 { return b(0) * (4 - b(2)*(2-b(4))) }},
		"qam256-3gpp":  {170, func(b func(int) float64) float64 { return b(0) * (8 - b(2)*(4-b(4)*(2-b(6)))) }},
		"qam1024-3gpp": {682, func(b func(int) float64) float64 { return b(0) * (16 - b(2)*(8-b(4)*(4-b(6)*(2-b(8))))) }},
	} {
		book, points := named(t, name)
		for s, p := range points {
			even := func(i int) float64 { return float64(1 - 2*(s>>(book.Bits()-1-i)&1)) }
			odd := func(i int) float64 { return even(i + 1) }
			if want := complex(c.level(even), c.level(odd)) / complex(math.Sqrt(c.energy), 0); cmplx.Abs(p-want) > 1e-15 {
				t.Fatalf("%s: symbol %d is %v, want %v", name, s, p, want)
			}
		}
	}
}

func TestPointsOnAxesAndDiagonalsAreExact(t *testing.T) {
	if _, p := named(t, "bpsk"); p[0] != -1 || p[1] != 1 {
		t.Errorf("bpsk is %v", p)
	}
	if _, p := named(t, "bpsk-3gpp"); real(p[0]) <= 0 || real(p[0]) != imag(p[0]) || p[1] != -p[0] {
		t.Errorf("bpsk-3gpp is %v", p)
	}
}

func TestOtherSpellings(t *testing.T) {
	for given, want := range map[string]string{
		"QPSK": "qpsk", "8psk": "psk8", "8PSK-DVBS2": "psk8-dvbs2", "16-QAM": "qam16", "4pam": "pam4",
		"64qam-3GPP": "qam64-3gpp", "64-QAM-802.11": "qam64-80211", "16APSK-dvbs2-9/10": "apsk16-dvbs2-9/10",
	} {
		if book, _ := named(t, given); book.Name() != want {
			t.Errorf("%s gave %s, want %s", given, book.Name(), want)
		}
	}
}

func TestUnknownNamesGetSuggestions(t *testing.T) {
	for given, want := range map[string]string{
		"": "bpsk, qpsk", "16": "qam16", "qam48": "qam16, qam64", "qpsk-lte": "qpsk-3gpp", "16apsk": "apsk16-dvbs2-9/10",
	} {
		if _, err := codebook.Named(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", given, err, want)
		}
	}
}

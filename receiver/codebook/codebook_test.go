package codebook_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/receiver/codebook"
)

func ramp(n int) []float64 {
	points := make([]float64, n)
	for i := range points {
		points[i] = float64(i)
	}
	return points
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		points []float64
		dim    int
		want   string
	}{
		{ramp(4), 0, "at least 1"},
		{ramp(4), -2, "at least 1"},
		{ramp(66), 33, "limit of 32"},
		{ramp(5), 2, "5 reals are not a whole number"},
		{nil, 2, "too few codewords: got 0"},
		{ramp(2), 2, "too few codewords: got 1"},
		{ramp(4097), 1, "limit of 4096"},
		{[]float64{0, 1, 2, math.NaN()}, 2, "codeword 1 is not finite"},
		{[]float64{math.Inf(-1), 1}, 1, "codeword 0 is not finite"},
		{[]float64{1, 2, 3, 4, 1, 2}, 2, "codeword 2 is a duplicate of codeword 0"},
		{[]float64{0, math.Copysign(0, -1)}, 1, "codeword 1 is a duplicate of codeword 0"},
	} {
		if _, err := codebook.New(c.points, c.dim); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestNewKeepsACopyAsGiven(t *testing.T) {
	for _, c := range []struct{ size, dim, bits int }{{2, 1, 1}, {3, 2, 0}, {12, 5, 0}, {4096, 32, 12}} {
		given := ramp(c.size * c.dim)
		slices.Reverse(given)
		want := slices.Clone(given)
		book, err := codebook.New(given, c.dim)
		if err != nil {
			t.Fatal(err)
		}
		clear(given)
		clear(book.AppendPoints(nil))
		if !slices.Equal(book.AppendPoints(nil), want) {
			t.Errorf("%v: the points changed", c)
		}
		if book.Len() != c.size || book.Dim() != c.dim || book.Bits() != c.bits || book.Name() != "" {
			t.Errorf("%v: got %d×%d, %d bits, name %q", c, book.Len(), book.Dim(), book.Bits(), book.Name())
		}
	}
}

func TestZeroCodebookIsEmpty(t *testing.T) {
	var book codebook.Codebook
	if book.Len() != 0 || book.Bits() != 0 || book.AppendPoints(nil) != nil {
		t.Errorf("got %d codewords and %d bits", book.Len(), book.Bits())
	}
}

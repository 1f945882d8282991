package input

import (
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/sigmf"
	"github.com/marginrx/marginrx/receiver/codebook"
)

func bookOf(t *testing.T, dim int, points ...float64) *codebook.Codebook {
	t.Helper()
	book, err := codebook.New(points, dim)
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func readSent(t *testing.T, book *codebook.Codebook, path, content string) (Pilots, error) {
	t.Helper()
	s, err := OpenSent(setWith(t, path, content), path, "", book, sigmf.Options{})
	if err != nil {
		return Pilots{}, err
	}
	return s.Read(1 << 20)
}

func TestSentSymbols(t *testing.T) {
	want := []uint16{2, 0, 3, 1}
	plane, line := bookOf(t, 2, 1, 1, 1, -1, -3, 1, -1, -1), bookOf(t, 1, -3, -1, 1, 3)
	for _, c := range []struct {
		book          *codebook.Codebook
		path, content string
	}{
		{plane, "a.u8", "\x02\x00\x03\x01"},
		{plane, "-", "\x02\x00\x03\x01"},
		{plane, "a.U16", pack(want)},
		{plane, "a.npy", npyFile("<i8", "False", "4,", []int64{2, 0, 3, 1})},
		{plane, "a.txt", "symbols\n2\n0.0\n3e0\n1\n"},
		{plane, "a.txt", "2 0 3 1"},
		{plane, "a.txt", "[2, 0,\n 3, 1]"},
		{plane, "a.csv", "index;symbol\n0;2\n1;0\n2;3\n3;1\n"},
		{plane, "a.csv", "-3,1\n1,1\n-1,-1\n1.0004,-1\n"},
		{plane, "a.cf32", pack([]float32{-3, 1, 1, 1, -1, -1, 1, -1})},
		{plane, "a.npy", npyFile("<c16", "False", "4,", []complex128{-3 + 1i, 1 + 1i, -1 - 1i, 1 - 1i})},
		{line, "a.txt", "2\n0\n3\n1\n"},
		{line, "a.txt", "1\n-3\n3\n-1\n"},
	} {
		if got, err := readSent(t, c.book, c.path, c.content); err != nil || !slices.Equal(got.Symbols, want) || got.Points != nil {
			t.Errorf("%s %q: %v, %v", c.path, c.content, got, err)
		}
	}
	got, err := readSent(t, plane, "a.txt", "[1, 1j, -1]")
	if err != nil || got.Len() != 3 || !slices.Equal(got.Points, []float32{1, 0, 0, 1, -1, 0}) {
		t.Errorf("points that are not codewords: %v, %v", got, err)
	}
}

func TestWholeNumbersThatArePoints(t *testing.T) {
	plane := bookOf(t, 2, 1, 1, 1, -1, -3, 1, -1, -1)
	for _, c := range [][2]string{
		{"a.csv", "I,Q\n1,0\n0,1\n"},
		{"a.csv", "1+0i\n0+1i\n"},
		{"a.csv", "1,0\n0,-1\n"},
		{"a.csv", "1,0\n2,0\n"},
		{"a.cf32", pack([]float32{1, 0, 0, 1})},
		{"a.npy", npyFile("<c8", "False", "2,", []complex64{1, 1i})},
	} {
		if got, err := readSent(t, plane, c[0], c[1]); err != nil || len(got.Points) != 4 {
			t.Errorf("%q: %v, %v", c[1], got, err)
		}
	}
	got, err := readSent(t, bookOf(t, 2, 0, 0, 0, 1, 1, 0, 1, 1), "a.csv", "1,0\n0,1\n")
	if err != nil || !slices.Equal(got.Symbols, []uint16{2, 1}) {
		t.Errorf("codewords of whole numbers: %v, %v", got, err)
	}
}

func TestSentMistakes(t *testing.T) {
	qam16, err := codebook.Named("qam16")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"pilots.csv", "# sent\n0\n\n16\n", "pilots.csv line 4: symbol 16 is outside qam16 (0–15)"},
		{"a.txt", strings.Repeat("0\n", 10_000) + "-1\n", "line 10001: symbol -1 is outside"},
		{"a.txt", "1\n16\n", "count from 1"},
		{"a.txt", "1\n2.5\n", "line 2: symbol 2.5 is not a whole number"},
		{"a.txt", "1\nNaN\n", "line 2: symbol NaN is not a whole number"},
		{"a.u8", "\x00\x01\xc8", "a.u8 position 2: symbol 200 is outside"},
		{"a.u8", "1\n2\n", "seems to be text"},
		{"a.u8", strings.Repeat("1\n2\n", 9), "the content is text, not u8; pass --tx-format text"},
		{"a.u16", "\x01\x00\x01", "ends inside a sample"},
		{"a.u8", "", "a.u8 has no symbols"},
		{"a.csv", "0,7\n1,2\n2,9\n3,3\n", "column 1 looks like an index"},
		{"a.csv", "7,0\n12,0\n0,0\n5,0\n", "symbols with a decimal comma"},
		{"a.npy", npyFile("<i8", "False", "3, 2", []int64{3, 0, 15, 2, 0, 7}), "2 columns may be the symbols of 2 streams, such as polarisations, or I,Q points"},
		{"a.npy", npyFile("<f8", "True", "3, 2", []float64{3, 1, 16, 2, 1, 7}), "symbols of 2 streams"},
		{"a.csv", "X,Y\n3,0\n15,2\n0,7\n", "symbols of 2 streams"},
		{"a.csv", "1,2,3\n3,2,1\n", "3 reals a row"},
		{"a.csv", "1,1\ninf,1\n", "line 2: the point holds +Inf"},
		{"a.csv", "3,3\n-1,1\n1,-3\n", "the codebook's times 3.162"},
	} {
		_, err := readSent(t, qam16, c[0], c[1])
		wantError(t, err, c[2])
	}
}

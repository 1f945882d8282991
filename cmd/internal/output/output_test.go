package output

import (
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/files"
)

func TestEncodings(t *testing.T) {
	t.Chdir(t.TempDir())
	symbols := func(w *Writer) { w.Symbols([]uint16{1, 2}) }
	bits := func(w *Writer) { w.Bits([]uint16{1, 2}) }
	soft := func(w *Writer) { w.Soft([]float32{1, -0.5}) }
	bytes := func(w *Writer) { w.SoftInt8([]int8{127, -3}) }
	for _, c := range []struct {
		path      string
		codewords int
		add       func(*Writer)
		want      string
	}{
		{"a", 256, symbols, "\x01\x02"},
		{"a", 257, symbols, "\x01\x00\x02\x00"},
		{"a.TXT", 4, symbols, "1\n2\n"},
		{"a", 8, bits, "\x00\x00\x01\x00\x01\x00"},
		{"a.csv", 8, bits, "0,0,1\n0,1,0\n"},
		{"a.TSV", 8, bits, "0\t0\t1\n0\t1\t0\n"},
		{"a", 4, soft, "\x00\x00\x80\x3f\x00\x00\x00\xbf"},
		{"a.csv", 4, soft, "1,-0.5\n"},
		{"a", 4, bytes, "\x7f\xfd"},
		{"a.csv", 2, bytes, "127\n-3\n"},
	} {
		out, err := files.NewSet(nil, nil).Create(c.path)
		if err != nil {
			t.Fatal(err)
		}
		w := NewWriter(out, c.codewords)
		c.add(w)
		if err := errors.Join(w.Flush(), w.Flush(), out.Commit()); err != nil { // the second Flush adds nothing
			t.Fatal(err)
		}
		if got, err := os.ReadFile(c.path); err != nil || string(got) != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func TestNarrow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var symbols []uint16
	for n := range 20 {
		got := make([]byte, n)
		narrow(got, symbols)
		for i, s := range symbols {
			if got[i] != byte(s) {
				t.Fatalf("%v became %v", symbols, got)
			}
		}
		symbols = append(symbols, uint16(rng.IntN(256)))
	}
}

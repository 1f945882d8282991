package input

import (
	"slices"
	"strings"
	"testing"
)

func TestCodebooks(t *testing.T) {
	qpsk := []float64{1, 1, 1, -1, -1, 1, -1, -1}
	for _, c := range []struct {
		content string
		dim     int
		want    []float64
	}{
		{"1,1\n1,-1\n-1,1\n-1,-1\n", 2, qpsk},
		{"[(1+1j), (1-1j), (-1+1j), (-1-1j)]", 2, qpsk},
		{"symbol,bits,Q,I\n1,00,1,1\n2,01,-1,1\n3,10,1,-1\n4,11,-1,-1\n", 2, qpsk},
		{npyFile("<c16", "False", "4,", []complex128{1 + 1i, 1 - 1i, -1 + 1i, -1 - 1i}), 2, qpsk},
		{"1+1i,1-1i\n-1+1i,-1-1i\n", 4, qpsk},
		{"[1, 1j, -1, -1j]", 2, []float64{1, 0, 0, 1, -1, 0, 0, -1}},
		{"[0, 1+1j, 1-1j, -1+1j, -1-1j]", 2, append([]float64{0, 0}, qpsk...)},
		{"0+0j\n1+1j\n1-1j\n-1+1j\n-1-1j\n", 2, append([]float64{0, 0}, qpsk...)},
		{"-3 -1 1 3", 1, []float64{-3, -1, 1, 3}},
		{"0\n1\n2\n3\n", 1, []float64{0, 1, 2, 3}},
		{"-1,0\n1,0\n", 2, []float64{-1, 0, 1, 0}},
		{"0,0\n1,0\n", 2, []float64{0, 0, 1, 0}},
		{"1,0\n0,1\n", 2, []float64{1, 0, 0, 1}},
		{"0,0,0\n0,1,1\n1,0,1\n1,1,0\n", 3, []float64{0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 1, 0}},
		{"I,Q\n0,5\n1,-2\n2,7\n", 2, []float64{0, 5, 1, -2, 2, 7}},
		{"0.1234567890123,0\n-1e-300,2\n", 2, []float64{0.1234567890123, 0, -1e-300, 2}},
	} {
		book, err := Codebook(setWith(t, "c", c.content), "c")
		if err != nil || book.Dim() != c.dim || !slices.Equal(book.AppendPoints(nil), c.want) {
			t.Errorf("%q: %v, %v", c.content, book, err)
		}
	}
}

func TestCodebookMistakes(t *testing.T) {
	const index = "line 1: column 1 looks like an index"
	for _, c := range [][2]string{
		{"0,1,1\n1,1,-1\n2,-1,1\n3,-1,-1\n", index},
		{"1 1+1i\n2 1-1i\n3 -1+1i\n4 -1-1i\n", index},
		{"00,1,1\n01,1,-1\n11,-1,1\n10,-1,-1\n", index},
		{"0,0,1,1\n0,1,1,-1\n1,0,-1,1\n1,1,-1,-1\n", index},
		{"0,-1\n1,1\n", index},
		{"10,1,1\n20,1,-1\n30,-1,1\n40,-1,-1\n", index},
		{"1,1,3\n1,-1,0\n-1,1,2\n-1,-1,1\n", "column 3 looks like an index"},
		{"a,b,c\n0,1,1\n1,1,-1\n2,-1,1\n", "line 2: column 1 looks like an index"},
		{npyFile("|i1", "False", "3, 2", []int8{0, 5, 1, -2, 2, 7}), "column 1 looks like an index"},
		{"bits,I,Q\n00,1,1\n01,1,-1\n11,-1,-1\n10,-1,1\n", `line 4: the label "11" is that of symbol 3`},
		{"b1,b0,I,Q\n0,0,1,1\n0,1,1,-1\n1,1,-1,-1\n1,0,-1,1\n", `line 4: the label "11" is that of symbol 3`},
		{"0,1\n1,1\n1,-1\n-1,1\n-1,-1\n", "line 1: this may be a header"},
		{"0\n(1+1j)\n(1-1j)\n(-1+1j)\n(-1-1j)\n", "line 1: this may be a header"},
		{"4 2\n1 1\n1 -1\n-1 1\n-1 -1\n", "line 1: this may be a header"},
		{"4\n-3\n-1\n1\n3\n", "line 1: this may be a header"},
		{"1,1,1,-1,-1,1,-1,-1\n", "put each I,Q pair in a row of its own"},
		{"-1,5\n-0,5\n0,5\n1,5\n", "decimal commas"},
		{"1,1\n\n-1,-1\n1,1.0\n", "c line 4: the codeword [1 1] is a duplicate of the one on line 1"},
		{"1,1\nNaN,1\n", "line 2: the codeword is not finite"},
		{"", "found 0 codewords"},
		{"1+1i\n", "found 1 codewords"},
		{strings.Repeat("1,", 5000), "over 4096 codewords"},
		{strings.Repeat(strings.Repeat("1 ", 33)+"\n", 2), "over 32 reals"},
		{npyFile("|u1", "False", "5000,", make([]byte, 5000)), "over 4096 codewords"},
	} {
		_, err := Codebook(setWith(t, "c", c[0]), "c")
		wantError(t, err, c[1])
	}
	_, err := Codebook(setWith(t, "c", ""), "qam17")
	wantError(t, err, "nor is there a file")
}

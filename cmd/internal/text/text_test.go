package text

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

// readAll returns every number as an I,Q pair if any is complex, and the number of rows.
func readAll(r io.Reader) (values []float64, rows int, err error) {
	var pairs []float64
	anyComplex := false
	for reader := NewReader(r, Points); ; rows++ {
		row, err := reader.Next()
		if err != nil {
			if anyComplex {
				values = pairs
			}
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return values, rows, err
		}
		anyComplex = anyComplex || row.Complex
		values, pairs = append(values, row.Values...), row.AppendComplex(pairs)
	}
}

func inUTF16(s string, bigEndian bool) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
		if bigEndian {
			unit = unit>>8 | unit<<8
		}
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

// spellings all hold the three points (1, −1), (−0.5, 0) and (0.25, 2).
var spellings = map[string]string{
	"plain":               "1,-1\n-0.5,0\n0.25,2\n",
	"no final newline":    "1,-1\n-0.5,0\n0.25,2",
	"line ends":           "1,-1\r\n-0.5,0\r0.25,2\n",
	"byte-order mark":     "\uFEFF1,-1\n-0.5,0\n0.25,2\n",
	"UTF-16LE":            inUTF16("I\tQ\r\n1\t-1\r\n-0.5\t0\r\n0.25\t2\r\n", false),
	"UTF-16BE":            inUTF16("1,-1\n-0.5,0\n0.25,2\n", true),
	"Latin-1 title":       "Constelaci\xf3n\n1,-1\n-0.5,0\n0.25,2\n",
	"spaces":              "  1   -1\n -0.5  0\n 0.25\t2 \n",
	"comma and space":     "1, -1\n-0.5, 0\n0.25 ,2\n",
	"decimal commas":      "1;-1\n-0,5;0\n0,25;2\n",
	"tab, decimal comma":  "1\t-1\n-0,5\t0\n0,25\t2\n",
	"space, dec. comma":   "1,0 -1,0\n-0,5 0\n0,25 2\n",
	"quoted":              "\"1\",\"-1\"\n\"-0,5\",\"0\"\n\"0,25\",\"2\"\n",
	"exponents":           "1.0E+00,-1e0\n-5e-1,+0\n.25,2.\n",
	"typographic":         "1,−1\n−0.5,0\n０.25,\u00a02\n",
	"trailing commas":     "I,Q,\n1,-1,\n-0.5,0,\n,,\n0.25,2,\n,,\n",
	"comments":            "# made by hand\n% and MATLAB\n1,-1 # first\n\n  \n// gap\n-0.5,0\n0.25,2\n",
	"fence":               "```csv\n1,-1\n-0.5,0\n0.25,2\n```\n",
	"title":               "16-QAM, table 3 of 4\n\nExported,2024\nI,Q\nV,V\n1,-1\n-0.5,0\n0.25,2\n",
	"title like a header": "Gray QPSK\n1 -1\n-0.5 0\n0.25 2\n",
	"excel sep":           "sep=;\nre;im\n1;-1\n-0.5;0\n0.25;2\n",
	"unknown header":      "left,right\n1,-1\n-0.5,0\n0.25,2\n",
	"columns swapped":     "Imag (V),Real (V)\n-1,1\n0,-0.5\n2,0.25\n",
	"label columns":       "index,bits,I,Q,note\n0,00,1,-1,first\n1,01,-0.5,0\n2,10,0.25,2,\"a, b\"\n",
	"header in comment":   "# n x y\n0 1 -1\n1 -0.5 0\n2 0.25 2\n",
	"pandas":              ",0,1\n0,1,-1\n1,-0.5,0\n2,0.25,2\n",
	"writematrix":         "1-1i\n-0.5+0i\n0.25+2i\n",
	"writematrix row":     "1-1i,-0.5+0i,0.25+2i\n",
	"typed complex":       "1-j\n-0.5\n0.25 + 2*i\n",
	"MATLAB column":       "ans =\n\n   1.0000 - 1.0000i\n  -0.5000 + 0.0000i\n   0.2500 + 2.0000i\n",
	"MATLAB row":          "c =\n\n  Columns 1 through 2\n\n   1.0 - 1.0i  -0.5 + 0.0i\n\n  Column 3\n\n   0.25 + 2.0i\n",
	"MATLAB literal":      "c = [1 -1; -0.5 0; 0.25 2];\n",
	"MATLAB lines":        "c = [1 -1\n  -0.5 0\n  0.25 2]\n",
	"MATLAB continued":    "[1-1i, -0.5, ...\n 0.25+2i]\n",
	"savetxt":             " (1.0e+00-1.0e+00j)\n (-5.0e-01+0.0e+00j)\n (2.5e-01+2.0e+00j)\n",
	"Python list":         "[(1-1j), (-0.5+0j), (0.25+2j)]\n",
	"Python scalars":      "[np.complex64(1-1j), np.complex64(-0.5+0j), np.complex64(0.25+2j)]",
	"NumPy print":         "[ 1.  -1.j -0.5 +0.j\n  0.25+2.j]\n",
	"NumPy repr":          "array([ 1.  -1.j, -0.5 +0.j,\n        0.25+2.j], dtype=complex64)\n",
	"NumPy matrix":        "[[ 1.   -1.  ]\n [-0.5   0.  ]\n [ 0.25  2.  ]]\n",
	"JSON":                "[\n  [\n    1,\n    -1\n  ],\n  [-0.5, 0],\n  [0.25, 2]\n]\n",
	"C++":                 "(1,-1)\n(-0.5,0)\n(0.25,2)\n",
	"C":                   "float c[3][2] = {{1, -1}, {-0.5, 0}, {0.25, 2}};\n",
}

// refusals maps a file to the start of its message.
var refusals = map[string]string{
	"1,2\n3\n":                         "line 2: 1 numbers, but line 1 has 2",
	"1,2\n3,x\n":                       `line 2: "x" is not a number`,
	"1,2\r\n\r\n,4\r\n":                "line 3: column 1 is empty",
	"I,Q\n1,2\n3,\n":                   "line 3: column 2 is empty",
	"I,Q\nn/a,2\n3,4\n":                `line 2: "n/a" is not a number`,
	"about 1,2\n3,4\n5,6\n":            `line 1: "about 1" is not a number`,
	"#N/A,2\n3,4\n5,6\n":               `line 1: "#N/A" is not a number`,
	",2\n3,4\n5,6\n":                   "line 1: column 1 is empty",
	"1.5-\n3\n5\n":                     `line 1: "1.5-" is not a number`,
	"1,2\n(3),4\n":                     `line 2: "(3)" is not a number`,
	"(1.5),(2)\n3,4\n":                 "line 1: (1.5) is ambiguous",
	"A,1,2\nB,3,4\n":                   `line 2: "B" is not a number; remove any column of labels`,
	"0,5;1\n1.500;2\n":                 `line 2: "1.500" has a '.'`,
	"1;1\n1.500,5;2\n":                 `line 2: "1.500,5" is not a number`,
	"0,25\n-0,25\n":                    `line 2: "-0,25" may have decimal commas`,
	"1\n2,5\n":                         `line 2: "2,5" is two columns or has a decimal comma`,
	"I,Q\n0,1,2\n1,3,4\n":              "line 2: the header names 2 columns, but this row has 3",
	"magnitude,phase\n1,45\n1,135\n":   "line 2: the columns are polar",
	"1.0e+03 *\n\n1 2\n3 4\n":          "line 1: the numbers are printed with a common factor",
	"[1 2 3 ... 8 9]":                  "line 1: the list is abbreviated",
	"[1, 2,\n3, 4":                     "line 2: the list is cut short",
	"[1,,2]":                           "line 1: a number is missing",
	"[[[1,2],[3,4]]]":                  "line 1: the brackets nest too deeply",
	"1,2\n0x10,4\n":                    `line 2: "0x10" is not a number`,
	"Columns 1 through 2\n1 2\n3 4\n":  "line 3: a matrix printed in parts",
	"1\x00,\x002\x00":                  "this is not text",
	"about 3\n1\n2\n":                  `line 1: "about 3" is not a number`,
	"1\n\"\"\n2\n":                     "line 2: column 1 is empty",
	"\"1,500\",2\n3,4\n":               `line 1: "1,500" may have a thousands comma`,
	"1 500;2 500\n":                    `line 1: "1 500" is not a number`,
	"n,I,Q\n0,1,1\nTotal,1,1\n":        `line 3: "Total" looks like a summary`,
	"just words\n":                     "line 1: no numbers",
	strings.Repeat("1,", 300) + "\n1,": "line 1: a row has over 256 numbers",
}

func TestSpellings(t *testing.T) {
	want := []float64{1, -1, -0.5, 0, 0.25, 2}
	for name, file := range spellings {
		for _, r := range []io.Reader{strings.NewReader(file), iotest.OneByteReader(strings.NewReader(file))} {
			if got, rows, err := readAll(r); err != nil || rows != 3 || !slices.Equal(got, want) {
				t.Errorf("%s: %d rows, %v, %v", name, rows, got, err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for file, want := range refusals {
		if got, _, err := readAll(strings.NewReader(file)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, %v; want %s", file, got, err, want)
		}
	}
}

func TestOneLongLine(t *testing.T) {
	const n = 12_000
	for _, style := range []struct{ open, item, separator, end string }{
		{"", "%d.5", ",", "\n"},
		{"", "%d,5", ";", ""},
		{"", "%d.5", " ", "\n"},
		{"", "%d.5 + 1i", "   ", "\n"},
		{"", "%d.5+1i", ",", "\n"},
		{"[", "(%d.5+1j)", ", ", "]"},
		{"[", "[%d.5, 1]", ", ", "]"},
		{"[", "%d.5", ", ", "]"},
	} {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(style.item, i)
		}
		got, rows, err := readAll(strings.NewReader(style.open + strings.Join(items, style.separator) + style.end))
		if err != nil || rows != n {
			t.Fatalf("%v: %d rows, %v", style, rows, err)
		}
		for i := range n {
			if x := got[i*len(got)/n]; x != float64(i)+0.5 {
				t.Fatalf("%v: number %d is %v", style, i, x)
			}
		}
	}
}

func TestSymbolColumnIsChosenWhenWanted(t *testing.T) {
	row, err := NewReader(strings.NewReader("n,Symbol,I,Q\n0,7,0.5,1\n"), Symbols).Next()
	if err != nil || !slices.Equal(row.Values, []float64{7}) {
		t.Errorf("got %v, %v", row.Values, err)
	}
}

// FuzzText holds that any bytes give rows or an error, however they are cut into reads.
func FuzzText(f *testing.F) {
	for _, file := range spellings {
		f.Add(file)
	}
	for file := range refusals {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		whole := fmt.Sprint(readAll(strings.NewReader(file)))
		if pieces := fmt.Sprint(readAll(iotest.OneByteReader(strings.NewReader(file)))); pieces != whole {
			t.Errorf("read whole: %s\nbyte by byte: %s", whole, pieces)
		}
	})
}

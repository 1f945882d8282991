package pegasos

import (
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

// cube has many pairs that tie.
func cube(d int) linalg.Matrix {
	x := linalg.NewMatrix(1<<d, d)
	for i := range x.Data {
		x.Data[i] = float64(i / d >> (i % d) & 1)
	}
	return x
}

// The pair must be the very same, or a saved state would not resume exactly.
func TestShortlistMatchesScan(t *testing.T) {
	far := randomMatrix(3, 40, 3)
	for i := range far.Data {
		far.Data[i] += 1e6
	}
	for name, c := range map[string]struct {
		codebook   linalg.Matrix
		move       float64
		recollects int // of 300 calls, at least
	}{
		"slow": {randomMatrix(1, 100, 4), 0.003, 270}, "fast": {randomMatrix(1, 100, 4), 0.05, 100},
		"wild": {randomMatrix(2, 20, 8), 3, 0}, "three": {randomMatrix(2, 3, 5), 0.1, 100},
		"features": {must(Monomials(squareQAM(4), 3)), 0.003, 200}, "offset": {far, 0.01, 200},
		"cube": {cube(4), 0.01, 200}, "ties": {cube(4), 1e-16, 0}, "many ties": {cube(7), 1e-4, 0},
	} {
		d := c.codebook.Cols
		scan, m := must(newPartition(c.codebook, nil, d)).diameter, linalg.NewMatrix(d, d)
		list, recollected := newShortlist(scan, d), 0
		m.SetIdentity()
		for call := range 300 {
			linalg.AddScaled(m.Data, c.move, randomMatrix(uint64(call), d, d).Data)
			linalg.Scale(m.Data, []float64{0.9, 1.2, 1}[call%3])
			before := list.served
			if got, want := list.widest(m), scan.widest(m); got.p != want.p || got.q != want.q {
				t.Fatalf("%s, call %d: got %v, want %v", name, call, got, want)
			}
			if list.served > before {
				recollected++
			}
		}
		if recollected < c.recollects {
			t.Errorf("%s: the list served %d calls", name, recollected)
		}
	}
}

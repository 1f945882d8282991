package pegasos

import (
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

func transformed(x, m linalg.Matrix) linalg.Matrix {
	out := linalg.NewMatrix(x.Rows, m.Rows)
	for j := range x.Rows {
		m.MulVec(out.Row(j), x.Row(j))
	}
	return out
}

func psk(m int) linalg.Matrix {
	x := linalg.NewMatrix(m, 2)
	for j := range m {
		x.Data[2*j+1], x.Data[2*j] = math.Sincos(2 * math.Pi * float64(j) / float64(m))
	}
	return x
}

func TestWidestMatchesScanOfAllPairs(t *testing.T) {
	pam := fromRows([][]float64{{3}, {-3}, {1}, {-1}})
	codebooks := []linalg.Matrix{
		squareQAM(2), squareQAM(8), psk(3), psk(8), psk(33), pam,
		transformed(squareQAM(4), fromRows([][]float64{{0.6, 0.8}, {-0.8, 0.6}})),
		transformed(pam, fromRows([][]float64{{0.3}, {0.7}})),
		transformed(pam, fromRows([][]float64{{0}, {1}})),
		must(Monomials(squareQAM(4), 3)),
		fromRows([][]float64{{9, 0}, {-9, 0}, {0, 9}, {0, 0}, {1, 1}}), // the widest pairs are single
		fromRows([][]float64{{1, 0}, {1, 0}, {0, 1}, {0, 1}}),
	}
	for seed := range 200 {
		codebooks = append(codebooks, randomMatrix(uint64(seed), 3+seed%23, 1+seed%5))
	}
	for n, x := range codebooks {
		groups := must(newPartition(x, nil, 3))
		for seed := range 12 {
			p := newRegulariser(groups, 1+seed%3)
			m, delta := randomMatrix(uint64(seed), 1+seed%3, x.Cols), make([]float64, x.Cols)
			var want float64
			for i := range x.Rows {
				for j := i + 1; j < x.Rows; j++ {
					if linalg.Subtract(delta, x.Row(i), x.Row(j)); i != 0 || !p.single[j] {
						want = max(want, p.squaredImage(m, delta))
					}
				}
			}
			if got := p.squaredImage(m, p.widest(m)); math.Abs(got-want) > 1e-12*want {
				t.Fatalf("codebook %d, matrix %d: got %v, want %v", n, seed, got, want)
			}
		}
	}
}

// This is what makes a step's cost independent of the size of square QAM.
func TestSquareQAMHasTwoCorners(t *testing.T) {
	for side := 4; side <= 64; side *= 2 {
		if corners := must(newPartition(squareQAM(side), nil, 2)).corners; len(corners) != 2 {
			t.Errorf("%d points: corners %v", side*side, corners)
		}
	}
}

func TestGroups(t *testing.T) {
	for _, c := range []struct {
		codebook [][]float64
		groups   int
	}{
		{[][]float64{{1, 1}, {-1, -1}}, 1},
		{[][]float64{{0, 0}, {1, 1}, {2, 2}}, 2},
		{[][]float64{{0, 0}, {1, 0}, {2, 0}, {0, 1}}, 3},
	} {
		got := must(New(Config{Codebook: fromRows(c.codebook), Lambda: 1})).AppendWeights(nil)
		if !slices.Equal(got, slices.Repeat([]float64{1 / float64(c.groups)}, c.groups)) {
			t.Errorf("%v: weights %v, want %d equal ones", c.codebook, got, c.groups)
		}
	}
}

func TestMonomials(t *testing.T) {
	x := fromRows([][]float64{{2, 3}, {1, -1}})
	assertClose(t, "degree 1", must(Monomials(x, 1)), toRows(x))
	assertClose(t, "degree 3", must(Monomials(x, 3)), [][]float64{{2, 3, 4, 6, 9, 8, 12, 18, 27}, {1, -1, 1, -1, 1, 1, -1, 1, -1}})
	for _, degree := range []int{0, 10, math.MaxInt} {
		if _, err := Monomials(x, degree); err == nil {
			t.Errorf("degree %d was accepted", degree)
		}
	}
}

func TestPairsAreUniform(t *testing.T) {
	const m, draws = 5, 100_000
	var counts [m][m]float64
	var random generator
	for range draws {
		p, q := random.pair(m)
		counts[p][q]++
	}
	for p := range m {
		for q, count := range counts[p] {
			want := float64(draws / (m * (m - 1)))
			if p == q {
				want = 0
			}
			if math.Abs(count-want) > 4*math.Sqrt(want) {
				t.Errorf("pair (%d, %d) came %v times, want about %v", p, q, count, want)
			}
		}
	}
}

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noError(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

func assertNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			t.Fatalf("%s: got %v, want %v within %g", what, got, want, tolerance)
		}
	}
}

// amplifier is square QAM through a saturating amplifier.
type amplifier struct {
	points, means linalg.Matrix
	noise         fixture.Noise
	rng           *rand.Rand
}

func newAmplifier(m int, noise fixture.Noise) amplifier {
	points := fixture.QAM(m)
	return amplifier{rowsOf(points, 2), rowsOf(fixture.Saleh(points, 0.5), 2), noise, rand.New(rand.NewPCG(1, 2))}
}

func (a amplifier) draw() (symbol int, y []float64) {
	symbol, y = a.rng.IntN(a.points.Rows), make([]float64, 2)
	a.noise(a.rng, y)
	linalg.AddScaled(y, 1, a.means.Row(symbol))
	return symbol, y
}

// teach gives n pairs to each table.
func (a amplifier) teach(tb testing.TB, n int, tables ...*Table) {
	tb.Helper()
	for range n {
		symbol, y := a.draw()
		for _, table := range tables {
			noError(tb, table.Update(symbol, y))
		}
	}
}

// misfit returns the mean squared error of a table's predictions.
func (a amplifier) misfit(table *Table) float64 {
	gap := slices.Clone(a.means.Data)
	linalg.AddScaled(gap, -1, table.State().Predictions.Data)
	return linalg.Dot(gap, gap) / float64(a.means.Rows)
}

// impulsive is mild noise with an outlier in one sample of twenty.
func impulsive() fixture.Noise {
	return fixture.Mixture(fixture.White(0.05), 0.05, fixture.White(5))
}

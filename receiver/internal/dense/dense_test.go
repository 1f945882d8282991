package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
)

var seed uint64 = 1

// sizes has the plane, its neighbours, and both sides of LogDeterminant's runs of eight.
var sizes = []int{1, 2, 3, 8, 9, 20}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func gaussian(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	fixture.White(1)(rng, x)
	return x
}

func positiveDefinite(rng *rand.Rand, n int) *mat.Dense {
	var product mat.Dense
	samples := mat.NewDense(4*n, n, gaussian(rng, 4*n*n))
	product.Mul(samples.T(), samples)
	return &product
}

func TestProductsMatchGonumInAndOutOfThePlane(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, n := range sizes {
		x, got := mat.NewVecDense(n, gaussian(rng, n)), gaussian(rng, n)
		general, symmetric := mat.NewDense(n, n, gaussian(rng, n*n)), positiveDefinite(rng, n)
		var want mat.VecDense
		want.MulVec(general, x)
		form := Apply(got, general.RawMatrix().Data, x.RawVector().Data)
		if !near(form, mat.Inner(x, general, x)) || !slices.EqualFunc(got, want.RawVector().Data, near) {
			t.Errorf("n = %d: Apply is wrong", n)
		}
		if !near(Quadratic(symmetric.RawMatrix().Data, x.RawVector().Data), mat.Inner(x, symmetric, x)) {
			t.Errorf("n = %d: Quadratic is wrong", n)
		}

		sum := mat.DenseCopyOf(general)
		AddLower(sum.RawMatrix().Data, 0.3, x.RawVector().Data)
		for i := range n {
			for j := range i + 1 {
				general.Set(i, j, general.At(i, j)+0.3*x.AtVec(i)*x.AtVec(j))
			}
		}
		if !mat.EqualApprox(sum, general, 1e-12) {
			t.Errorf("n = %d: AddLower is wrong", n)
		}
		if Transpose(sum.RawMatrix().Data, n); !mat.EqualApprox(sum, general.T(), 1e-12) {
			t.Errorf("n = %d: Transpose is wrong", n)
		}
	}
}

func TestInverseAndDeterminantMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, n := range sizes {
		matrix, got := positiveDefinite(rng, n), gaussian(rng, n*n)
		var want mat.Dense
		if err := want.Inverse(matrix); err != nil {
			t.Fatal(err)
		}
		wantLog, _ := mat.LogDet(matrix)
		root := matrix.RawMatrix().Data
		if !Factor(root, n) || !near(LogDeterminant(root, n), wantLog) {
			t.Errorf("n = %d: the log-determinant is %g, want %g", n, LogDeterminant(root, n), wantLog)
		}
		want.Scale(3, &want)
		AddDiagonal(want.RawMatrix().Data, n, 2)
		SetDiagonal(got, n, 2)
		AddInverse(got, 3, root, n)
		if Square(got, n).Mirror(); !slices.EqualFunc(got, want.RawMatrix().Data, near) {
			t.Errorf("n = %d: the inverse is wrong", n)
		}
	}
	if Factor([]float64{1, 2, 2, 1}, 2) {
		t.Error("an indefinite matrix was factored")
	}
}

func TestLogDeterminantHoldsWhereTheDeterminantUnderflows(t *testing.T) {
	const n, pivot = 64, 1e-10
	root := make([]float64, n*n)
	SetDiagonal(root, n, pivot)
	if got, want := LogDeterminant(root, n), 2*n*math.Log(pivot); !near(got, want) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestPairsActAsComplexNumbers(t *testing.T) {
	const gain = 2 - 3i
	x, got := []float64{1, 2, -3, 4, 5}, make([]float64, 5)
	if Rotate(got, x, gain); !slices.Equal(got, []float64{8, 1, 6, 17, 10}) {
		t.Errorf("Rotate gave %v", got)
	}
	if dot, want := QuadratureDot(x[:4], got), imag(gain)*linalg.Dot(x[:4], x); dot != want {
		t.Errorf("QuadratureDot gave %g, want %g", dot, want)
	}
	if miss := Reciprocal(gain) - 1/gain; Power(miss) > 1e-30 {
		t.Errorf("Reciprocal is off by %g", miss)
	}
}

func TestFinite(t *testing.T) {
	for _, v := range []float64{0, -math.MaxFloat32, math.Inf(1), math.Inf(-1), math.NaN()} {
		want := math.Abs(v) <= math.MaxFloat32
		if Finite([]float64{v, v, 1}) != want || Finite([]float32{1, float32(v), float32(v)}) != want {
			t.Errorf("%g: want %v", v, want)
		}
	}
}

func TestChanceMatchesTheChiSquaredQuantile(t *testing.T) {
	for freedom, tolerance := range map[float64]float64{1: 0.15, 2: 0.1, 6: 0.04, 30: 0.008, 500: 0.0005} {
		for _, deviations := range []float64{1, 2, 3, 4.5} {
			want := distuv.ChiSquared{K: freedom}.Quantile(distuv.UnitNormal.CDF(deviations))
			if got := Chance(freedom, deviations); math.Abs(got/want-1) > tolerance {
				t.Errorf("Chance(%g, %g) = %g, want %g", freedom, deviations, got, want)
			}
		}
	}
}

func TestEvidenceRisesFromNoneAtChanceToAll(t *testing.T) {
	for _, c := range []struct{ energy, low, high float64 }{
		{math.NaN(), 0, 0}, {0, 0, 0}, {10, 0, 0}, {10.1, 1e-3, 0.05}, {20, 0.5, 0.9}, {200, 0.95, 1}, {math.Inf(1), 1, 1},
	} {
		if got := Evidence(c.energy, 10); !(got >= c.low && got <= c.high) {
			t.Errorf("Evidence(%g, 10) = %g, want %g to %g", c.energy, got, c.low, c.high)
		}
	}
}

func TestAverage(t *testing.T) {
	const memory = 10
	for name, c := range map[string]struct {
		from        Average
		sum, weight float64
		want        Average
	}{
		"young, it is the mean":     {Average{2, 3}, 12, 2, Average{3.6, 5}},
		"old, it forgets":           {Average{2, memory}, 12, 2, Average{2.8, memory}},
		"a long block replaces it":  {Average{2, memory}, 100, 20, Average{5, 20}},
		"no weight is no sample":    {Average{}, 1, 0, Average{}},
		"nor is a NaN":              {Average{2, 3}, 1, math.NaN(), Average{2, 3}},
		"it never becomes denormal": {Average{1e-300, memory}, 0, 1, Average{0, memory}},
	} {
		got := c.from
		if got.Add(c.sum, c.weight, memory); got.Weight != c.want.Weight || !(math.Abs(got.Value-c.want.Value) <= 1e-12*c.want.Value) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestClampTakesANaNForTheLowerBound(t *testing.T) {
	for _, c := range [][2]float64{{-3, -1}, {0.5, 0.5}, {math.Inf(1), 2}, {math.NaN(), -1}} {
		if got := Clamp(c[0], -1, 2); got != c[1] {
			t.Errorf("Clamp(%g, -1, 2) = %g", c[0], got)
		}
	}
}

func TestInsertSortsAndKeepsTiesInOrder(t *testing.T) {
	keys, values := make([]float64, 5), make([]byte, 5)
	for i, key := range []float64{3, 1, 4, 1, 2} {
		Insert(keys[:i+1], values[:i+1], key, "abcde"[i])
	}
	if Insert(keys, values, 0, 'f'); !slices.Equal(keys, []float64{0, 1, 1, 2, 3}) || string(values) != "fbdea" {
		t.Errorf("got %v and %s", keys, values)
	}
}

// Counting pairs catches the short period of a congruence's low bits.
func TestRandomDrawsEveryPairAlike(t *testing.T) {
	const n, each = 4, 1000
	random, counts, chi2 := Random(seed), [n][n]float64{}, 0.0
	for range n * n * each {
		counts[random.Below(n)][random.Below(n)]++
	}
	for i := range n * n {
		miss := counts[i/n][i%n] - each
		chi2 += miss * miss / each
	}
	if chi2 > Chance(n*n-1, 5) {
		t.Errorf("the counts are %v", counts)
	}
}

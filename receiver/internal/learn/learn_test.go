package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
)

func trainedEngine(t *testing.T, link fixture.Link) *Engine {
	t.Helper()
	e, err := New(Config{Codebook: link.Codebook, CodeDim: link.CodeDim, Dim: link.Dim, Span: 1, IQ: true, Memory: 2048, PhaseLoop: true})
	if err != nil {
		t.Fatal(err)
	}
	samples, sent := link.Draw(1, link.Pilots)
	if err := e.Train(&Pilots{Len: len(sent), Samples: samples, Stride: link.Dim, Sent: sent}); err != nil {
		t.Fatal(err)
	}
	return e
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func TestPlanarPathsMatchTheGeneralOnes(t *testing.T) {
	link := fixture.NamedLink("impulses")
	e := trainedEngine(t, link)
	samples, sent := link.Draw(2, 500)
	samples[20], samples[41] = float32(math.NaN()), 1e30

	e.gather(sent, samples, 2)
	want := e.tracker
	e.emptyBlock()
	e.gatherPlanar(sent, samples, 2)
	if got := e.tracker; got.counted != 498 || got.counted != want.counted || got.strays != want.strays ||
		!near(got.powerSum, want.powerSum) || !slices.EqualFunc(got.scores[:], want.scores[:], near) {
		t.Errorf("gathered %+v, want %+v", got, want)
	}

	s, x, y := &e.live, &e.block[0], make([]float64, 2)
	for i := 30; i < len(sent); i++ {
		s.read(x, samples[2*i:][:2], int(sent[i]), nil, reciprocal(s.gain))
		s.enter(y, samples[2*i:][:2], reciprocal(s.gain))
		subtract(y, y, s.means.of(int(sent[i])))
		residual := mat.NewVecDense(2, y)
		_, along := s.noise.cells[0].nearestFacet(y)
		if !near(x.q, mat.Inner(residual, mat.NewDense(2, 2, s.noise.metric()), residual)) || !near(s.noise.cells[0].gauge(x.residual), math.Abs(along)) {
			t.Fatalf("sample %d reads as %+v", i, x)
		}
	}
}

func TestInverseAndDeterminantMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 3, 9, 20} {
		matrix, x := make([]float64, n*n), make([]float64, n)
		for range 3 * n {
			fixture.White(1)(rng, x)
			addOuter(matrix, 0.5, x)
		}
		mirror(matrix, n)
		var want mat.Dense
		if err := want.Inverse(mat.NewDense(n, n, matrix)); err != nil {
			t.Fatal(err)
		}
		wantLog, _ := mat.LogDet(mat.NewDense(n, n, matrix))
		form, white, got := quadratic(matrix, x), make([]float64, n), make([]float64, n*n)
		if !factor(matrix, n) || !near(logDeterminant(matrix, n), wantLog) {
			t.Errorf("n = %d: wrong log-determinant", n)
		}
		if whiten(white, matrix, x); !near(linalg.Dot(white, white), form) {
			t.Errorf("n = %d: whitening changed the length", n)
		}
		addInverse(got, 1, matrix, n)
		if mirror(got, n); !slices.EqualFunc(got, want.RawMatrix().Data, near) {
			t.Errorf("n = %d: wrong inverse", n)
		}
	}
}

func TestFeaturesAreOrthonormalAndDependentOnesDropped(t *testing.T) {
	for name, want := range map[string]int{"bounded": 2, "co-channel": 3, "white": 7, "amplifier-256": 30} {
		b := &trainedEngine(t, fixture.NamedLink(name)).basis
		if b.count != want {
			t.Errorf("%s has %d features, want %d", name, b.count, want)
		}
		features := mat.NewDense(b.m, b.width, b.features[:b.m*b.width]).Slice(0, b.m, 0, b.count)
		var gram mat.Dense
		gram.Mul(features.T(), features)
		if !mat.EqualApprox(&gram, mat.NewDiagDense(b.count, slices.Repeat([]float64{float64(b.m)}, b.count)), 1e-7) {
			t.Errorf("%s: the features are not orthonormal", name)
		}
	}
}

func TestEllipseTestTellsTailsFromCore(t *testing.T) {
	for name, want := range map[string]bool{"white": false, "coloured": false, "bounded": true, "co-channel": true} {
		e := trainedEngine(t, fixture.NamedLink(name))
		if got := e.live.noise.ellipse.fails(&e.workspace, e.live.noise.metric()); got != want {
			t.Errorf("%s: not elliptical is %v", name, got)
		}
	}
}

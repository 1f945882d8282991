package pegasos

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

// eachPlanarConfig runs test on every kind of planar learner, at a start from which
// some samples have pairs inside the margin and others have none.
func eachPlanarConfig(t *testing.T, test func(t *testing.T, start func() *Learner, data *Samples)) {
	t.Helper()
	for name, c := range map[string]Config{
		"additive": {}, "known H": {KnownH: true}, "nonlinear": {Model: Nonlinear}, "general": {Model: General},
	} {
		for i, x := range []linalg.Matrix{squareQAM(4), psk(8), randomMatrix(1, 5, 2), psk(2)} {
			c.Codebook, c.Batch, c.Frobenius, c.SharedStep = x, []int{16, 64, 1, 2}[i], i%2 == 1, i == 2
			c.Lambda, c.LambdaH, c.LambdaK, c.TrainSNR = 1e-4, 0.02, 0.01, 0.8
			state := must(New(c)).State()
			copy(state.H.Data, []float64{1.1, 0.3, -0.2, 0.9})
			copy(state.K.Data, []float64{1.3, 0.2, 0.2, 1})
			copy(state.S.Data, []float64{25, -8, -8, 20})
			state.Steps = 2000
			data := transmit(1, x, state.H, 100, 0.05, 0.15)
			if name == "additive" && i == 1 {
				data = transmit(1, linalg.NewMatrix(1, 2), state.H, 100, 0.05, 0.15)
				for i := range data.Sent {
					data.Sent[i] = Noise
				}
			}
			t.Run(fmt.Sprint(name, "/", x.Rows), func(t *testing.T) {
				test(t, func() *Learner {
					l := must(New(c))
					noError(t, l.SetState(state))
					return l
				}, data)
			})
		}
	}
}

func TestPlanarStepMatchesPlainStep(t *testing.T) {
	eachPlanarConfig(t, func(t *testing.T, start func() *Learner, data *Samples) {
		fast, plain := start(), start()
		plain.planar = false
		for n := range 400 {
			for _, l := range []*Learner{fast, plain} {
				if n%4 == 0 {
					noError(t, l.Step(data))
				} else {
					noError(t, l.Observe(data.Received.Row(n%100), data.Sent[n%100]))
				}
			}
			got, want := fast.State(), plain.State()
			assertClose(t, "H", got.H, toRows(want.H))
			assertClose(t, "K", got.K, toRows(want.K))
			assertClose(t, "S", got.S, toRows(want.S))
			if got.Random != want.Random || got.Steps != want.Steps {
				t.Fatalf("at step %d: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestStepThatOverflowsChangesNothing(t *testing.T) {
	eachPlanarConfig(t, func(t *testing.T, start func() *Learner, data *Samples) {
		l := start()
		state := snapshot(l)
		if l.config.Lambda = math.SmallestNonzeroFloat64; l.additive == nil { // General fails after its step of H
			l.config.LambdaK = math.SmallestNonzeroFloat64
		}
		for _, l.planar = range []bool{true, false} {
			err := l.Observe(data.Received.Row(0), data.Sent[0])
			if !errors.Is(err, ErrDiverged) || !reflect.DeepEqual(state, snapshot(l)) {
				t.Errorf("planar %v: got %v and %v", l.planar, err, l.State())
			}
		}
	})
}

func TestReachBoundsTheMargin(t *testing.T) {
	rng, tightest := rand.New(rand.NewPCG(1, 1)), 0.0
	for seed := range 300 {
		root := matrixOf(randomMatrix(uint64(seed), 2, 2).Data)
		square := root.transposed().product(root).lower().plus(-0.02, symmetric2{1, 0, 1}) // some are indefinite
		linear := point{rng.NormFloat64(), rng.NormFloat64()}
		reach, circle := square.reach(linear), psk(360)
		for j := range circle.Rows {
			for _, share := range []float64{0.95, 1, 3} {
				v := point{share * reach * circle.Data[2*j], share * reach * circle.Data[2*j+1]}
				if reach < math.Inf(1) && square.full().times(v).plus(linear).dot(v) < 1 {
					tightest = max(tightest, share)
				}
			}
		}
	}
	if tightest != 0.95 {
		t.Errorf("the farthest point inside the margin is at %v of the reach", tightest)
	}
}

func TestLeastDistanceMatchesScanOfAllPairs(t *testing.T) {
	codebooks := []linalg.Matrix{squareQAM(8), psk(2), psk(33), fromRows([][]float64{{1, 0}, {0, 1}, {1, 0}})}
	for seed := range 50 {
		codebooks = append(codebooks, randomMatrix(uint64(seed), 2+seed, 2))
	}
	for n, x := range codebooks {
		want := math.Inf(1)
		for i := range x.Rows {
			for j := range i {
				want = min(want, math.Sqrt(squaredDistance(x.Row(i), x.Row(j))))
			}
		}
		if got := leastDistance(x.Data); !(math.Abs(got-want) <= 1e-12*want) {
			t.Errorf("codebook %d: got %v, want %v", n, got, want)
		}
	}
}

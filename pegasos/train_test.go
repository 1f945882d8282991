package pegasos

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

func TestTrainChoosesFewestHeldOutErrors(t *testing.T) {
	const steps = 200
	for _, model := range []Model{Additive, Nonlinear} {
		c, data := problem(model, 6, 2, 2)
		heldOut := &Samples{linalg.Matrix{Rows: 20, Cols: 2, Data: data.Received.Data[:40]}, data.Sent[:20]}
		l := must(New(c))
		var want State
		lowest := math.Inf(1)
		for step := 1; step <= steps; step++ {
			noError(t, l.Step(data))
			if rate := must(l.ErrorRate(heldOut)); step > 50 && rate <= lowest {
				lowest, want = rate, snapshot(l)
			}
		}
		last := snapshot(l)
		for heldOut, want := range map[Data]State{heldOut: want, nil: last} {
			l.Reset()
			noError(t, l.Train(data, heldOut, steps))
			if got := snapshot(l); !reflect.DeepEqual(got, want) {
				t.Errorf("model %d: got the iterate of step %d, want that of %d", model, got.Steps, want.Steps)
			}
		}
	}
}

func TestGeneralLearnsHAndThenS(t *testing.T) {
	c := Config{Model: General, Codebook: squareQAM(2), Lambda: 1e-3, LambdaH: 0.05, Batch: 8, Frobenius: true}
	h := fromRows([][]float64{{0.8, 0.2}, {-0.2, 0.8}})
	data, test := transmit(1, c.Codebook, h, 1000, 0.1, 0.5), transmit(2, c.Codebook, h, 10000, 0.1, 0.5)
	general := must(New(c))
	c.Model = Nonlinear
	nonlinear := must(New(c))
	noError(t, errors.Join(general.Train(data, data, 1000), nonlinear.Train(data, data, 1000)))
	assertClose(t, "H", general.State().H, toRows(nonlinear.State().H))
	if with, without := must(general.ErrorRate(test)), must(nonlinear.ErrorRate(test)); with > without/2 {
		t.Errorf("error rate %v with S, and %v without", with, without)
	}
}

// With two λ, separate steps do not minimise (19), and a shared one does.
func TestSharedStepClosesTheGap(t *testing.T) {
	c := Config{Model: Nonlinear, Codebook: psk(8), LambdaH: 1e-2, LambdaK: 1e-3, Batch: 10, Frobenius: true}
	data := transmit(1, c.Codebook, fromRows([][]float64{{0.9, 0.1}, {0.5, 0.7}}), 200, 0.1, 0)
	objective := func(shared bool) float64 {
		c.SharedStep = shared
		l := must(New(c))
		noError(t, l.Train(data, nil, 5000))
		return must(l.Objective(data))
	}
	shared, separate := objective(true), objective(false)
	t.Logf("objective %.4f with the shared step, and %.4f without", shared, separate)
	if shared > 0.95*separate {
		t.Error("the shared step gained too little")
	}
}

func TestErrorRateIsThatOfDecoder(t *testing.T) {
	for _, model := range []Model{Nonlinear, General} {
		c, data := problem(model, 6, 2, 3)
		l, means, s := must(New(c)), linalg.NewMatrix(6, 3), linalg.NewMatrix(3, 3)
		if rate := must(l.ErrorRate(data)); rate != 1 {
			t.Errorf("the zero iterate errs at %v", rate)
		}
		noError(t, l.Train(data, nil, 100))
		noError(t, l.Decoder(means.Data, s.Data))
		var errs int
		for i, sent := range data.Sent {
			best, least, gap, image := 0, math.Inf(1), make([]float64, 3), make([]float64, 3)
			for j := range means.Rows {
				linalg.Subtract(gap, means.Row(j), data.Received.Row(i))
				if s.MulVec(image, gap); linalg.Dot(gap, image) < least {
					best, least = j, linalg.Dot(gap, image)
				}
			}
			if best != sent {
				errs++
			}
		}
		if got, want := must(l.ErrorRate(data)), float64(errs)/float64(data.Len()); got != want || errs == 0 {
			t.Errorf("model %d: error rate %v, want %v and some errors", model, got, want)
		}
	}
}

func TestDivergenceIsAnErrorAndChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		config Config
		scale  float64
	}{
		"finite, on the odd integers": {Config{Codebook: squareQAM(16), Lambda: 1e-7, Batch: 5}, 15},
		"overflow in the plane":       {Config{Codebook: squareQAM(4), Lambda: 1e-7}, 1e30},
		"overflow in space":           {Config{Codebook: randomMatrix(1, 8, 3), Lambda: 1e-7}, 1e30},
		"overflow in H":               {Config{Model: Nonlinear, Codebook: squareQAM(4), LambdaH: 1e-7}, 1e60},
	} {
		linalg.Scale(c.config.Codebook.Data, c.scale)
		l, data := must(New(c.config)), transmit(1, c.config.Codebook, linalg.Matrix{}, 200, 0.3, 0.3)
		before := snapshot(l)
		for _, heldOut := range []Data{nil, data} {
			if err := l.Train(data, heldOut, 300); !errors.Is(err, ErrDiverged) || !reflect.DeepEqual(before, snapshot(l)) {
				t.Errorf("%s: Train gave %v, and left step %d", name, err, l.State().Steps)
			}
		}
		var err error
		for i := 0; i < 300 && err == nil; i++ {
			before, err = snapshot(l), l.Step(data)
		}
		if c.scale > 100 && (!errors.Is(err, ErrDiverged) || !reflect.DeepEqual(before, snapshot(l))) {
			t.Errorf("%s: Step gave %v, or changed the learner", name, err)
		}
	}
}

// The first steps on many features are long, and hard on the projection.
func TestLongStepsOnFeaturesProject(t *testing.T) {
	x := squareQAM(4)
	linalg.Scale(x.Data, 1.1)
	l := must(New(Config{Model: Nonlinear, Codebook: must(Monomials(x, 5)), Dim: 2, LambdaH: 1e-5, Batch: 4}))
	data := transmit(1, x, linalg.Matrix{}, 100, 0.1, 0)
	for range 20 {
		noError(t, l.Step(data))
	}
}

// sparse is a long data set in which only every period-th sample is usable.
type sparse struct {
	length, period int
	reads          int
}

func (s *sparse) Len() int { return s.length }

func (s *sparse) At(i int, y []float64) (int, bool) {
	s.reads++
	y[0], y[1] = 0.1, float64(i%7-3)/10
	return Noise, i%s.period == s.period-1
}

func TestWorkDoesNotDependOnDataSize(t *testing.T) {
	l := must(New(Config{Codebook: squareQAM(2), Lambda: 0.01, Batch: 2}))
	small, large := &sparse{length: 10, period: 1}, &sparse{length: math.MaxInt, period: 1}
	noError(t, errors.Join(l.Train(small, nil, 100), l.Train(large, nil, 100)))
	if small.reads != large.reads {
		t.Errorf("%d reads of a small set, and %d of a large one", small.reads, large.reads)
	}
}

func TestSkippedSamples(t *testing.T) {
	l := must(New(Config{Codebook: squareQAM(2), Lambda: 0.01}))
	noError(t, l.Step(&sparse{length: 100_000, period: 100_000}))
	if err := l.Step(&sparse{length: 1000, period: 2000}); !errors.Is(err, ErrNoData) {
		t.Errorf("all skipped: %v", err)
	}
}

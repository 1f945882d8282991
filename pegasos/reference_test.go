package pegasos

import (
	"fmt"
	"math"
	"testing"

	"github.com/marginrx/marginrx/fixture/reference"
	"github.com/marginrx/marginrx/linalg"
)

// twin is the gonum path, on its own iterate.
type twin struct {
	reference.Margin
	h, k, s [][]float64
}

func newTwin(l *Learner) *twin {
	c, state := l.config, l.State()
	return &twin{
		reference.Margin{
			Codebook: toRows(c.Codebook), Lambda: c.Lambda, LambdaH: c.LambdaH, LambdaK: c.LambdaK,
			TrainSNR: c.TrainSNR, Weights: c.Weights, SharedStep: c.SharedStep, Frobenius: c.Frobenius,
		},
		toRows(state.H), toRows(state.K), toRows(state.S),
	}
}

func (w *twin) noise(y []float64, sent int) []float64 {
	z := make([]float64, len(y))
	(&iterate{h: fromRows(w.h)}).through(z, w.Codebook[sent])
	linalg.Subtract(z, y, z)
	return z
}

func (w *twin) step(batch []sample, t float64) {
	var pairs []reference.Pair
	var pilots []reference.Pilot
	for _, s := range batch {
		pairs = append(pairs, reference.Pair{Sent: s.p, Rival: s.q, Noise: w.noise(s.y, s.sent)})
		pilots = append(pilots, reference.Pilot{Sent: s.sent, Received: s.y})
	}
	if w.s != nil {
		w.s = w.AdditiveStep(w.s, w.h, pairs, t)
	}
	if w.k != nil {
		w.h, w.k = w.NonlinearStep(w.h, w.k, pilots, t)
	}
}

func (w *twin) objective(data *Samples) (sum float64) {
	var noise [][]float64
	var pilots []reference.Pilot
	for i, y := range toRows(data.Received) {
		noise = append(noise, w.noise(y, data.Sent[i]))
		pilots = append(pilots, reference.Pilot{Sent: data.Sent[i], Received: y})
	}
	if w.s != nil {
		sum += w.AdditiveObjective(w.s, w.h, noise)
	}
	if w.k != nil {
		sum += w.NonlinearObjective(w.h, w.k, pilots)
	}
	return sum
}

// observedBatch returns the batch that the next Observe stands for.
func observedBatch(l *Learner, y []float64, sent int) []sample {
	batch, random := make([]sample, l.config.Batch), l.now.random
	for i := range batch {
		p, q := random.pair(l.config.Codebook.Rows)
		batch[i] = sample{y, sent, p, q}
	}
	return batch
}

func assertFollowsReference(t *testing.T, c Config, data *Samples) {
	t.Helper()
	l := must(New(c))
	w := newTwin(l)
	for n := range 30 {
		batch := l.batch
		if n%3 != 2 {
			noError(t, l.Step(data))
		} else {
			batch = observedBatch(l, data.Received.Row(n), data.Sent[n])
			noError(t, l.Observe(data.Received.Row(n), data.Sent[n]))
		}
		w.step(batch, float64(n+1))
		assertClose(t, fmt.Sprint("S at step ", n+1), l.State().S, w.s)
		assertClose(t, fmt.Sprint("H at step ", n+1), l.State().H, w.h)
		assertClose(t, fmt.Sprint("K at step ", n+1), l.State().K, w.k)
	}
	if got, want := must(l.Objective(data)), w.objective(data); math.Abs(got/want-1) > 1e-8 {
		t.Errorf("objective %v, want %v", got, want)
	}
}

func TestStepsFollowReference(t *testing.T) {
	eachShape(t, func(t *testing.T, c Config, data *Samples) {
		assertFollowsReference(t, c, data)

		c.Frobenius, c.SharedStep, c.TrainSNR, c.Batch = true, true, 0.6, 1
		c.Weights = must(New(c)).AppendWeights(nil)
		shift := c.Weights[0] / 2
		c.Weights[0] -= shift
		c.Weights[len(c.Weights)-1] += shift
		assertFollowsReference(t, c, data)
	})
}

func TestFeatureMapFollowsReference(t *testing.T) {
	c, data := problem(General, 8, 2, 2)
	c.Codebook = must(Monomials(c.Codebook, 2))
	assertFollowsReference(t, c, data)
}

func TestKnownHFollowsReference(t *testing.T) {
	c, data := problem(General, 6, 2, 3)
	c.Model, c.KnownH = Additive, true
	l, h := must(New(c)), randomMatrix(9, 3, 2)
	noError(t, l.SetState(State{H: h, S: l.State().S}))
	w := newTwin(l)
	for n := range 30 {
		noError(t, l.Step(data))
		w.step(l.batch, float64(n+1))
		assertClose(t, "S", l.State().S, w.s)
	}
	assertClose(t, "H", l.State().H, toRows(h))
}

package pegasos

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"
)

// vector is a case of either file in testdata, which come from an independent
// implementation.
type vector struct {
	Model           string
	Codebook        [][]float64
	Lambda          float64
	LambdaH         float64 `json:"lambda_h"`
	LambdaK         float64 `json:"lambda_k"`
	Noise, Received [][]float64
	Sent            []int
	S, H, K         [][]float64
	Objective       float64
	Steps           []struct {
		Batch []struct {
			Sent, Rival     int
			Noise, Received []float64
		}
		S, H, K [][]float64
	}
}

func readVectors(t *testing.T, name string) (vectors []vector) {
	t.Helper()
	noError(t, json.Unmarshal(must(os.ReadFile("testdata/"+name)), &vectors))
	if len(vectors) == 0 {
		t.Fatal("no vectors")
	}
	return vectors
}

func (v vector) config(h [][]float64) Config {
	model := map[string]Model{"additive": Additive, "nonlinear": Nonlinear}[v.Model]
	return Config{Model: model, Codebook: fromRows(v.Codebook), Dim: len(h), Lambda: v.Lambda, LambdaH: v.LambdaH, LambdaK: v.LambdaK}
}

func TestStepVectors(t *testing.T) {
	for i, v := range readVectors(t, "steps.json") {
		l := must(New(v.config(v.Steps[0].H)))
		for n, step := range v.Steps {
			var batch []sample
			for _, b := range step.Batch {
				if b.Noise != nil {
					batch = append(batch, sample{y: b.Noise, sent: Noise, p: b.Sent, q: b.Rival})
				} else {
					batch = append(batch, sample{y: b.Received, sent: b.Sent})
				}
			}
			noError(t, l.advance(batch, l.stages(), 0))
			what := fmt.Sprintf("case %d step %d ", i, n+1)
			assertClose(t, what+"S", l.State().S, step.S)
			assertClose(t, what+"H", l.State().H, step.H)
			assertClose(t, what+"K", l.State().K, step.K)
		}
	}
}

func TestOptimumVectors(t *testing.T) {
	for i, v := range readVectors(t, "optima.json") {
		c := v.config(v.H)
		c.Frobenius, c.Batch = true, 8
		l, data := must(New(c)), &Samples{fromRows(append(v.Noise, v.Received...)), v.Sent}
		noError(t, l.SetState(State{H: fromRows(v.H), K: fromRows(v.K), S: fromRows(v.S)}))
		if got := must(l.Objective(data)); math.Abs(got/v.Objective-1) > 1e-6 {
			t.Errorf("case %d: objective at the minimiser is %v, want %v", i, got, v.Objective)
		}
		l.Reset()
		noError(t, l.Train(data, nil, 20000))
		gap := must(l.Objective(data))/v.Objective - 1
		t.Logf("case %d: gap %.4f%%", i, 100*gap)
		if gap < -1e-6 || gap > 0.005 {
			t.Errorf("case %d: objective is %.3f%% above the optimum", i, 100*gap)
		}
	}
}

package pegasos

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"testing"

	"github.com/marginrx/marginrx/linalg"
)

func TestBadSettings(t *testing.T) {
	nan := math.NaN()
	for name, spoil := range map[string]func(*Config){
		"model":         func(c *Config) { c.Model = 3 },
		"no codebook":   func(c *Config) { c.Codebook = linalg.Matrix{} },
		"short data":    func(c *Config) { c.Codebook.Rows++ },
		"NaN codeword":  func(c *Config) { c.Codebook.Data[3] = nan },
		"all alike":     func(c *Config) { c.Codebook = fromRows([][]float64{{1, 2}, {1, 2}}) },
		"wide codeword": func(c *Config) { c.Codebook = randomMatrix(1, 2, MaxDim+1) },
		"wide vector":   func(c *Config) { c.Dim = MaxDim + 1 },
		"additive dim":  func(c *Config) { c.Model, c.Dim = Additive, 3 },
		"no λ":          func(c *Config) { c.Lambda = 0 },
		"NaN λ_H":       func(c *Config) { c.LambdaH = nan },
		"negative λ_K":  func(c *Config) { c.LambdaK = -1 },
		"Γ":             func(c *Config) { c.TrainSNR = math.Inf(1) },
		"batch":         func(c *Config) { c.Batch = MaxBatch + 1 },
		"check":         func(c *Config) { c.CheckEvery = -1 },
		"weight count":  func(c *Config) { c.Weights = []float64{0.5, 0.5} },
		"weight sum":    func(c *Config) { c.Weights = []float64{0.5, 0.5, 0.5} },
		"weight sign":   func(c *Config) { c.Weights = []float64{1, 1, -1} },
	} {
		c, _ := problem(General, 5, 2, 2)
		spoil(&c)
		if _, err := New(c); !errors.Is(err, ErrSetting) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadCallsChangeNothing(t *testing.T) {
	eachShape(t, func(t *testing.T, c Config, data *Samples) {
		l := must(New(c))
		noError(t, l.Train(data, nil, 100))
		before, y, nan := snapshot(l), data.Received.Row(0), linalg.NewMatrix(1, c.Dim)
		nan.Data[0] = math.NaN()
		spoilt := snapshot(l)
		for _, values := range [][]float64{spoilt.H.Data, spoilt.S.Data} {
			copy(values, nan.Data[:1])
		}
		_, errObjective := l.Objective(&Samples{})
		_, errRate := l.ErrorRate(&Samples{nan, []int{0}})
		noiseErr := ErrSymbol
		if c.Model != Additive {
			noiseErr = l.Observe(y, Noise)
		}
		for i, call := range []struct{ got, want error }{
			{l.Observe(y[1:], 0), ErrShape},
			{l.Observe(y, c.Codebook.Rows), ErrSymbol},
			{l.Observe(y, -2), ErrSymbol},
			{l.Observe(nan.Data, 0), ErrNotFinite},
			{noiseErr, ErrSymbol},
			{l.Step(nil), ErrNoData},
			{l.Step((*Samples)(nil)), ErrNoData},
			{l.Step(&Samples{data.Received, []int{0}}), ErrNoData},
			{l.Step(&Samples{nan, []int{0}}), ErrNotFinite},
			{l.Train(data, nil, 0), ErrSetting},
			{l.Train(data, &Samples{nan, []int{0}}, 60), ErrNotFinite},
			{l.SetState(State{}), ErrShape},
			{l.SetState(spoilt), ErrNotFinite},
			{l.SetTrainSNR(0), ErrSetting},
			{l.Decoder(nil, nil), ErrShape},
			{errObjective, ErrNoData},
			{errRate, ErrNotFinite},
		} {
			if !errors.Is(call.got, call.want) {
				t.Errorf("call %d: got %v, want %v", i, call.got, call.want)
			}
		}
		if !reflect.DeepEqual(before, snapshot(l)) {
			t.Error("a refused call changed the learner")
		}
	})
}

func TestStateResumesExactly(t *testing.T) {
	eachShape(t, func(t *testing.T, c Config, data *Samples) {
		first, second := must(New(c)), must(New(c))
		for step := range 60 {
			noError(t, second.SetState(first.State()))
			noError(t, errors.Join(first.Step(data), second.Step(data)))
			if !reflect.DeepEqual(first.State(), second.State()) {
				t.Fatalf("the copy went another way at step %d", step)
			}
			second.Reset()
		}
		if !reflect.DeepEqual(second.State(), must(New(c)).State()) {
			t.Error("Reset left something behind")
		}
	})
}

func TestNoAllocation(t *testing.T) {
	eachShape(t, func(t *testing.T, c Config, data *Samples) {
		l := must(New(c))
		means, precision := make([]float64, c.Codebook.Rows*c.Dim), make([]float64, c.Dim*c.Dim)
		allocations := testing.AllocsPerRun(2, func() {
			l.Reset()
			noError(t, errors.Join(
				l.Train(data, data, 100), l.Step(data), l.Observe(data.Received.Row(0), 1),
				l.Decoder(means, precision), l.SetState(l.State()),
			))
			must(l.Objective(data))
			must(l.ErrorRate(data))
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestFootprintIsLinearAndTrue(t *testing.T) {
	for _, c := range []Config{
		{Model: Additive, Codebook: psk(4096)},
		{Model: Additive, Codebook: randomMatrix(1, 4096, 32), Batch: 100},
		{Model: Nonlinear, Codebook: randomMatrix(1, 4096, 8), Dim: 2},
		{Model: General, Codebook: randomMatrix(1, 256, 64), Dim: 64},
	} {
		c.Lambda, c.LambdaH = 1, 1
		before := heapInUse()
		l := must(New(c))
		held, stated := heapInUse()-before, Footprint(c)
		runtime.KeepAlive(l)
		if held > stated*21/20 || held < stated/2 || stated > 8<<20 {
			t.Errorf("%d×%d: holds %d bytes, and states %d", c.Codebook.Rows, c.Codebook.Cols, held, stated)
		}
	}
}

func TestLossesAreNeverNaNWithoutAnError(t *testing.T) {
	refused := 0
	eachShape(t, func(t *testing.T, c Config, data *Samples) {
		l := must(New(c))
		noError(t, l.Train(data, nil, 200))
		state := snapshot(l)
		for _, m := range []linalg.Matrix{state.H, state.K, state.S} {
			linalg.Scale(m.Data, 1e200)
		}
		noError(t, l.SetState(state))
		linalg.Scale(data.Received.Data, 1e200)
		for _, measure := range []func(Data) (float64, error){l.Hinge, l.Objective} {
			loss, err := measure(data)
			if math.IsNaN(loss) {
				t.Errorf("got NaN and %v", err)
			}
			if errors.Is(err, ErrNotFinite) {
				refused++
			}
		}
	})
	if refused == 0 {
		t.Error("no loss overflowed")
	}
}

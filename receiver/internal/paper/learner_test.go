package paper

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/pegasos"
)

func TestResolveRefuses(t *testing.T) {
	nan := math.NaN()
	for _, c := range []Config{
		{},
		{Kind: Additive, Dim: 4},
		{Kind: General, Dim: 65},
		{Kind: Additive, Kernel: KernelConfig{Width: 1}},
		{Kind: Additive, Margin: MarginConfig{Degree: 2}},
		{Kind: Additive, Margin: MarginConfig{Lambda: 1, LambdaK: 1}},
		{Kind: Additive, Margin: MarginConfig{TrainSNR: 1, AutoTrainSNR: true}},
		{Kind: Additive, Margin: MarginConfig{TrainSNR: nan}},
		{Kind: Nonlinear, Margin: MarginConfig{TrainSNR: 2}},
		{Kind: Nonlinear, Margin: MarginConfig{SharedStep: true}},
		{Kind: General, Margin: MarginConfig{Lambda: nan}},
		{Kind: General, Margin: MarginConfig{Lambda: -1}},
		{Kind: General, Margin: MarginConfig{Steps: -1}},
		{Kind: General, Margin: MarginConfig{Batch: 5000}},
		{Kind: General, Margin: MarginConfig{Degree: 10}},
		{Kind: General, Margin: MarginConfig{Degree: math.MaxInt}},
		{Kind: Kernel, Margin: MarginConfig{Steps: 1}},
		{Kind: Kernel, Kernel: KernelConfig{Passes: -1}},
		{Kind: Kernel, Kernel: KernelConfig{Theta: 2}},
	} {
		c.Codebook, c.CodeDim = fixture.QAM(4), 2
		if _, err := New(c); err == nil || Footprint(c) != 0 {
			t.Errorf("%+v was accepted", c)
		}
	}
}

func TestResolveIsIdempotent(t *testing.T) {
	eachLearner(t, func(t *testing.T, c Config, _ *pegasos.Samples) {
		if once := must(c.Resolve()); !reflect.DeepEqual(once, must(once.Resolve())) {
			t.Errorf("%+v changed again", once)
		}
	})
}

func TestStateResumesExactly(t *testing.T) {
	eachLearner(t, func(t *testing.T, c Config, data *pegasos.Samples) {
		first := must(New(c))
		for _, learn := range []func(){first.Reset, func() { noError(t, first.Train(data)) }, func() {}} {
			learn()
			second := must(New(c))
			noError(t, second.LoadState(first.AppendState(nil)))
			observeAll(t, first, data)
			observeAll(t, second, data)
			if state := first.AppendState(nil); !bytes.Equal(state, second.AppendState(nil)) || len(state) != first.MaxStateSize() {
				t.Fatal("the copy went another way")
			}
		}
		fresh := must(New(c))
		noError(t, errors.Join(first.Train(data), fresh.Train(data)))
		if !bytes.Equal(first.AppendState(nil), fresh.AppendState(nil)) {
			t.Error("Train kept something of earlier learning")
		}
	})
}

func TestErrorsChangeNothing(t *testing.T) {
	eachLearner(t, func(t *testing.T, c Config, data *pegasos.Samples) {
		l := must(New(c))
		if l.Model(make([]float64, 32), make([]float64, 4)) {
			t.Error("a model from nothing")
		}
		noError(t, l.Train(data))
		before := l.AppendState(nil)
		spoilt := slices.Clone(before)
		binary.LittleEndian.PutUint64(spoilt[len(spoilt)-3*wordBytes:], math.Float64bits(math.NaN()))
		one := linalg.Matrix{Rows: 1, Cols: 2, Data: []float64{1, 1}}
		calls := []struct{ got, want error }{
			{l.Train(&pegasos.Samples{}), ErrTooFewPilots},
			{l.Train(&pegasos.Samples{Received: one, Sent: []int{0}}), ErrTooFewPilots},
			{l.Train(&pegasos.Samples{Received: one, Sent: []int{16}}), errSample},
			{l.Observe([]float64{math.NaN(), 0}, 0), errSample},
			{l.Observe(nil, 0), errSample},
			{l.LoadState(nil), errState},
			{l.LoadState(before[1:]), errState},
			{l.LoadState(spoilt), errState},
		}
		if c.Kind != Additive {
			calls = append(calls, struct{ got, want error }{l.Observe(one.Data, pegasos.Noise), ErrUnsupported})
		}
		if c.Margin.Lambda == 0 {
			alike := &pegasos.Samples{Received: data.Received, Sent: make([]int, data.Len())}
			calls = append(calls, struct{ got, want error }{l.Train(alike), ErrTooFewPilots})
		}
		for i, call := range calls {
			if !errors.Is(call.got, call.want) {
				t.Errorf("call %d: got %v, want %v", i, call.got, call.want)
			}
		}
		if !bytes.Equal(before, l.AppendState(nil)) {
			t.Error("a refused call changed the learner")
		}
	})
}

func TestDivergence(t *testing.T) {
	link := fixture.NamedLink("white")
	link.Codebook, link.Means = fixture.Scale(link.Codebook, 100), fixture.Scale(link.Means, 100)
	l := must(New(on(link, Config{Kind: Additive, Margin: MarginConfig{Lambda: 1e-7}})))
	if err := l.Train(pilots(link, 1, 200)); !errors.Is(err, ErrDiverged) {
		t.Errorf("got %v, want ErrDiverged", err)
	}
}

// A state may be finite and still be nonsense. It must not panic or hang the learner,
// or give a model that is not finite.
func TestOddStatesAreSafe(t *testing.T) {
	eachLearner(t, func(t *testing.T, c Config, data *pegasos.Samples) {
		l, rng := must(New(c)), rand.New(rand.NewPCG(1, 2))
		observeAll(t, l, data)
		good, model := l.AppendState(nil), make([]float64, 36)
		for range 200 {
			state := slices.Clone(good)
			value := []float64{0, -1, 1e300, -1e300, 1e-300}[rng.IntN(5)]
			binary.LittleEndian.PutUint64(state[rng.IntN(len(state)/wordBytes)*wordBytes:], math.Float64bits(value))
			err := errors.Join(l.LoadState(state), l.Observe(data.Received.Row(0), 1))
			if l.Model(model[:32], model[32:]) && !linalg.Finite(model) {
				t.Fatalf("model %v after %v", model, err)
			}
		}
	})
}

func TestAdoptContinues(t *testing.T) {
	link := fixture.NamedLink("coloured")
	eachLearner(t, func(t *testing.T, c Config, data *pegasos.Samples) {
		first, second := must(New(c)), must(New(c))
		noError(t, first.Train(data))
		saved := decoder(t, first)
		want := errorRate(saved, link)
		second.Adopt(saved.Means, saved.Precision)
		if got := errorRate(decoder(t, second), link); math.Abs(got-want) > 0.02*want {
			t.Errorf("error rate %v after Adopt, and %v before", got, want)
		}
		observeAll(t, second, data)
		if got := errorRate(decoder(t, second), link); c.Margin.Lambda == 0 && got > 1.25*want {
			t.Errorf("error rate %v after more pilots, and %v before", got, want)
		}
	})
}

func TestNoAllocation(t *testing.T) {
	eachLearner(t, func(t *testing.T, c Config, data *pegasos.Samples) {
		l := must(New(c))
		state, means, precision := make([]byte, 0, l.MaxStateSize()), make([]float64, 32), make([]float64, 4)
		allocations := testing.AllocsPerRun(3, func() {
			l.Reset()
			for i := range 40 {
				noError(t, l.Observe(data.Received.Row(i), data.Sent[i]))
			}
			noError(t, errors.Join(l.Train(data), l.LoadState(l.AppendState(state))))
			l.Model(means, precision)
			l.Adopt(means, precision)
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

func TestFootprint(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first leaves what pools hold, which would count against the learner
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, c := range []Config{
		{Kind: Additive}, {Kind: Nonlinear, Dim: 64}, {Kind: General, Dim: 64, Margin: MarginConfig{Degree: 9}}, {Kind: Kernel, Dim: 64},
	} {
		c.Codebook, c.CodeDim = fixture.QAM(1024), 2
		before := heap()
		l := must(New(c))
		held, stated := heap()-before, Footprint(c)
		runtime.KeepAlive(l)
		if held > stated*21/20 || held < stated/2 {
			t.Errorf("kind %d: holds %d bytes, and states %d", c.Kind, held, stated)
		}
	}
}

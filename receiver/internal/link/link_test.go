package link

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var seed uint64 = 1

// qpsk is far from unit power, which nothing may depend on.
var qpsk = NewGeometry([]float64{-1e-5, -1e-5, -1e-5, 1e-5, 1e-5, -1e-5, 1e-5, 1e-5}, 2, 2, 1, true)

var nan = float32(math.NaN())

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func gaussian(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	fixture.White(1)(rng, x)
	return x
}

// randomMetric is positive definite and far from circular.
func randomMetric(rng *rand.Rand, dim int) []float64 {
	metric := make([]float64, dim*dim)
	dense.SetDiagonal(metric, dim, 1)
	dense.AddLower(metric, 1, gaussian(rng, dim))
	dense.Square(metric, dim).Mirror()
	return metric
}

func newQueue() *Queue {
	q := new(Queue)
	new(store.Store).Build(func(st *store.Store) { q.Layout(st, qpsk) })
	return q
}

func TestQueueGathersBlocksUntilItIsFull(t *testing.T) {
	q := newQueue()
	for i := 0; !q.Full() || q.Waiting(); i++ {
		q.Pass(i)
		q.Pass(1)
		complete := q.Push([]float32{float32(i), 0}, i%5, []float32{0, float32(i)}, 1)
		if complete != (i%Block == Block-1) || !q.Waiting() {
			t.Fatalf("pilot %d: complete is %v, and waiting %v", i, complete, q.Waiting())
		}
		if !complete {
			continue
		}
		p, gaps := q.Take()
		if p.Len != Block || len(gaps) != Block || q.Waiting() {
			t.Fatalf("took %d pilots and %d gaps, and waiting is %v", p.Len, len(gaps), q.Waiting())
		}
		for k := range Block {
			at := i + 1 - Block + k
			label, point := p.Label(k)
			if p.Vector(k)[0] != float32(at) || int(gaps[k]) != at+1 || label != at%5 || label == qpsk.PointLabel() && point[1] != float32(at) {
				t.Fatalf("pilot %d is %v, sent as %d or %v after a gap of %d", at, p.Vector(k), label, point, gaps[k])
			}
		}
	}
	if p, _ := q.Last(math.MaxInt); p.Len != q.Len() || p.Len != qpsk.QueueSize() {
		t.Errorf("a full queue of %d gives %d pilots", q.Len(), p.Len)
	}
	if q.Resume() == nil {
		t.Error("a save may hold a queue with no room for a block")
	}
	if q.Empty(); q.Len() != 0 || q.Resume() != nil {
		t.Errorf("an emptied queue holds %d pilots: %v", q.Len(), q.Resume())
	}
}

func TestALongGapSaturates(t *testing.T) {
	q := newQueue()
	q.Pass(5)
	q.Pass(math.MaxInt)
	q.Push([]float32{0, 0}, 0, nil, 1)
	if _, gaps := q.Take(); gaps[0] != math.MaxUint16 {
		t.Errorf("the gap is %d", gaps[0])
	}
}

func TestAlikeFindsRunsOfEqualPilots(t *testing.T) {
	const n = 50
	for name, c := range map[string]struct {
		sent func(i int) (label int, point float32)
		want int // of n
	}{
		"one codeword":     {func(int) (int, float32) { return 2, 0 }, n - alikeRun},
		"short runs":       {func(i int) (int, float32) { return 1 + i/alikeRun%2, 0 }, 0},
		"one point":        {func(int) (int, float32) { return qpsk.PointLabel(), 1 }, n - 1},
		"different points": {func(i int) (int, float32) { return qpsk.PointLabel(), float32(i) }, 0},
		"silence":          {func(int) (int, float32) { return qpsk.SilentLabel(), 0 }, 0},
	} {
		q := newQueue()
		for stream := range 2 {
			got := 0
			for i := range n {
				if label, point := c.sent(i); q.Alike(label, []float32{point, 0}) {
					got++
				}
			}
			if q.Forget(); got != c.want {
				t.Errorf("%s, stream %d: %d are alike, want %d", name, stream, got, c.want)
			}
		}
	}
}

func TestPilotsAreLabelledAndCounted(t *testing.T) {
	point, silent := qpsk.PointLabel(), qpsk.SilentLabel()
	for name, c := range map[string]struct {
		sent    []uint16
		points  []float32
		labels  []int
		signals int
		alike   bool
	}{
		"symbols":            {[]uint16{1, 1, 3}, nil, []int{1, 1, 3}, 2, false},
		"equal symbols":      {[]uint16{1, 2, 1}, nil, []int{1, 2, 1}, 2, true},
		"codewords by value": {nil, []float32{1e-5, -1e-5, 1e-5, 1e-5, 1.01e-5, 1e-5}, []int{2, 3, point}, 2, false},
		"points":             {nil, []float32{1, 0, 1, 0, 0, 1}, []int{point, point, point}, 2, false},
		"equal points":       {nil, []float32{1, 0, 0, 1, 1, 0}, []int{point, point, point}, 2, true},
		"silence":            {nil, nil, []int{silent, silent, silent}, 0, true},
		"some silence":       {[]uint16{uint16(silent), 0, 2}, nil, []int{silent, 0, 2}, 1, true},
	} {
		// The second vector is not finite, and neither is what the stride skips.
		p := Pilots{Geometry: qpsk, Len: 3, Samples: []float32{1, 2, nan, 3, nan, nan, 5, 6}, Stride: 3, Sent: c.sent, Points: c.points}
		for i, want := range c.labels {
			rest := p.Slice(i, p.Len)
			if got, _ := rest.Label(0); got != want {
				t.Errorf("%s: pilot %d has label %d, want %d", name, i, got, want)
			}
		}
		if usable, signals, alike := p.Census(); usable != 2 || signals != c.signals || alike != c.alike {
			t.Errorf("%s: %d usable, %d signals, alike %v", name, usable, signals, alike)
		}
	}
}

func TestQuantileSpansAllTheFinitePilots(t *testing.T) {
	for _, n := range []int{100, 250, 5000} {
		p := Pilots{Geometry: qpsk, Len: n, Samples: make([]float32, 2*n), Stride: 2}
		for i := range n {
			if p.Samples[2*i] = float32(i); i%3 == 0 {
				p.Samples[2*i+1] = nan
			}
		}
		if got := math.Sqrt(p.Reach(0.75, []float64{0, 0})) / float64(n); !(math.Abs(got-0.75) < 0.03) {
			t.Errorf("of %d pilots on a ramp, the upper quartile is at %.2f", n, got)
		}
	}
}

// Enter and Compare take a vector to the model, and Leave takes the model to the vector.
func TestEnteringAndLeavingAFrameKeepDistances(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for dim, gain := range map[int]complex128{1: -3, 2: 2 - 1i, 3: 0.5, 6: 0.1 + 0.3i} {
		frame, means, precision := Frame{gaussian(rng, dim), gain}, gaussian(rng, 2*dim), randomMetric(rng, dim)
		vector, residual := make([]float32, dim), make([]float64, dim)
		for i := range vector {
			vector[i] = rng.Float32()
		}
		var x Sample
		new(store.Store).Build(func(st *store.Store) { x.Layout(st, dim) })
		x.Enter(vector, frame.Offset, 1/gain)
		x.Compare(means[dim:], precision)
		if !slices.Equal(x.Mean, means[dim:]) || !near(linalg.Dot(x.Pull, x.Residual), x.Q) {
			t.Errorf("%d reals: the sample is inconsistent: %+v", dim, x)
		}
		frame.Leave(means, precision)
		for i, v := range vector {
			residual[i] = float64(v) - means[dim+i]
		}
		if got := dense.Quadratic(precision, residual); !near(got, x.Q) || !near(linalg.Dot(residual, residual), x.Energy*dense.Power(gain)) {
			t.Errorf("%d reals: the distance is %g outside the frame, and %g in it", dim, got, x.Q)
		}
	}
}

func TestImpossibleFrames(t *testing.T) {
	for _, c := range []struct {
		offset float64
		gain   complex128
		want   bool
	}{{1e-18, 1e-20i, true}, {0, 1e20, true}, {0, 0, false}, {0, 1e38, false}, {0, cmplx.NaN(), false}, {1e20, 1, false}, {math.NaN(), 1, false}} {
		if got := (Frame{[]float64{c.offset, 0}, c.gain}).Possible(); got != c.want {
			t.Errorf("offset %g, gain %g: possible is %v", c.offset, c.gain, got)
		}
	}
}

// At this SNR of 0 dB, least squares would find half the gain.
func TestGainFitIsNotBiasedByNoise(t *testing.T) {
	const n = 20_000
	rng := rand.New(rand.NewPCG(seed, 0))
	for dim, gain := range map[int]complex128{1: -1, 2: cmplx.Rect(1, 2), 4: cmplx.Rect(1, -0.5)} {
		var fit GainFit
		new(store.Store).Build(func(st *store.Store) { fit.Layout(st, dim, dim%2 == 0) })
		metric, x := randomMetric(rng, dim), make([]float64, dim)
		for _, noise := range []float64{1, 0} {
			for range n {
				mean := gaussian(rng, dim)
				dense.Rotate(x, mean, 1/gain)
				linalg.AddScaled(x, noise, gaussian(rng, dim))
				fit.Add(metric, mean, x, mean, 1)
				fit.Add(metric, mean, mean, mean, 0)
			}
			if got := fit.Solve(); !(cmplx.Abs(got-gain) < 6*noise/math.Sqrt(n)+1e-9) {
				t.Errorf("%d reals, noise %g: got %.3f, want %.3f", dim, noise, got, gain)
			}
		}
		if got := fit.Solve(); !cmplx.IsNaN(got) {
			t.Errorf("%d reals: no samples gave %g", dim, got)
		}
	}
}

func TestLevelIgnoresAFewOutliersAndRisesWithMany(t *testing.T) {
	const level, limit = 0.01, 0.1
	for _, c := range []struct {
		outliers  int // of 32
		low, high float64
	}{{0, 0.999 * level, 1.001 * level}, {2, 0.9 * level, 1.3 * level}, {32, 0.999 * limit, 1.001 * limit}} {
		var r Reading
		for i := range 32 {
			energy, want := level, 1.0
			if i < c.outliers {
				energy, want = 1000*limit, 0.001
			}
			if weight := r.AddNoise(2*energy, 2, 2*limit); !near(weight, want) {
				t.Fatalf("an energy of %g has the weight %g", energy, weight)
			}
		}
		if got := r.Level(); !(got > c.low && got < c.high) {
			t.Errorf("%d outliers: the level is %g, want %g to %g", c.outliers, got, c.low, c.high)
		}
	}
}

func TestEfficiencyIsTheShareThatDoubtLeaves(t *testing.T) {
	var r Reading
	r.Amplitude.Add(1, 2, 0, 1)
	r.Phase.Add(1, -1, 3, 1)
	got := []float64{new(Reading).Efficiency(), r.Amplitude.Efficiency(), r.Phase.Efficiency(), r.Efficiency()}
	if want := []float64{1, 1, 1.0 / 4, 5.0 / 8}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOutlierPullsNoHarderForBeingFarther(t *testing.T) {
	weight := func(q, level float64) float64 {
		return (&Sample{Y: make([]float64, 2), Q: q, Level: level}).Inlier()
	}
	if weight(6, 1) != 1 || weight(600, 100) != 1 || !near(1e3*weight(1e3, 1), 1e6*weight(1e6, 1)) {
		t.Errorf("the weights are %g, %g, %g and %g", weight(6, 1), weight(600, 100), weight(1e3, 1), weight(1e6, 1))
	}
}

func TestGrainIsTheLeastStepThatIsNotZero(t *testing.T) {
	for want, samples := range map[float64][]float32{
		0.25:            {1, 2, 7, 1, 2.5, 7, 0.75, 2.5, 7, nan, nan},
		math.MaxFloat32: {1, 2, 0, 1, 2, 5, 1, 2, 6, nan, 2},
	} {
		if p := (Pilots{Geometry: qpsk, Len: 4, Samples: samples, Stride: 3}); p.Grain() != want {
			t.Errorf("%v: got %g, want %g", samples, p.Grain(), want)
		}
	}
}

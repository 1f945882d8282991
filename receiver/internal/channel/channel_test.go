package channel

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var seed uint64 = 1

// sigma is the noise's deviation in each real.
const sigma = 0.05

// A response is what a point arrives as on each antenna.
type response func(x complex128) []complex128

func one(f func(x complex128) complex128) response {
	return func(x complex128) []complex128 { return []complex128{f(x)} }
}

func turn(x complex128) complex128     { return (0.6 + 0.8i) * x }
func compress(x complex128) complex128 { return x * (1 - (0.15-0.1i)*x*cmplx.Conj(x)) }

func (r response) of(point []float64) (mean []float64) {
	for _, y := range r(complex(point[0], point[1])) {
		mean = append(mean, real(y), imag(y))
	}
	return mean
}

// A bench is a channel that learns QAM through a response, in white noise.
type bench struct {
	Channel
	*link.Geometry
	state    store.Store
	response response
	rng      *rand.Rand
	noise    fixture.Noise
	metric   []float64
	x        link.Sample
}

func newBench(m int, r response) *bench {
	dim := 2 * len(r(0))
	b := &bench{
		Geometry: link.NewGeometry(fixture.QAM(m), 2, dim, 1, true), response: r,
		rng: rand.New(rand.NewPCG(seed, 0)), noise: fixture.White(sigma), metric: make([]float64, dim*dim),
	}
	dense.SetDiagonal(b.metric, dim, 1/(sigma*sigma))
	basis := new(Basis)
	b.state.Build(func(st *store.Store) {
		basis.Layout(st, b.Geometry)
		b.Layout(st, basis)
		b.LayoutSteps(st, true)
		b.x.Layout(st, dim)
	})
	return b
}

// add teaches a pilot, whose residual is taken from the given mean or else the learned one.
func (b *bench) add(label int, point, from []float64, memory float64) {
	x := &b.x
	x.Label, x.Point, x.Weight, x.Level = label, []float32{float32(point[0]), float32(point[1])}, 1, 1
	b.noise(b.rng, x.Y)
	for i, v := range b.response.of(point) {
		x.Y[i] += v
	}
	if from == nil {
		from = b.Mean(x)
	}
	x.Compare(from, b.metric)
	b.Add(x, memory)
}

// fit learns afresh from n pilots, with the weights on which reweighting would settle.
func (b *bench) fit(n int) {
	b.state.Clear()
	for range n {
		j := b.rng.IntN(b.M)
		b.add(j, b.Codeword(j), b.response.of(b.Codeword(j)), math.Inf(1))
	}
	b.Solve(b.metric)
	b.ForgetDrift()
}

func (b *bench) track(n int, memory float64) {
	for range n {
		j := b.rng.IntN(b.M)
		b.add(j, b.Codeword(j), nil, memory)
	}
}

// miss returns the means' squared error in units of sigma². Least squares on n pilots
// gives the number of its real parameters over n.
func (b *bench) miss() (mean float64) {
	for j := range b.M {
		mean += dense.SquaredDistance(dense.Row(b.Means(), j, b.Dim), b.response.of(b.Codeword(j)))
	}
	return mean / (float64(b.M) * sigma * sigma)
}

func TestFeaturesAreOrthonormalAndDependentOnesDropped(t *testing.T) {
	for name, c := range map[string]struct {
		codebook    []float64
		least, most int
	}{
		"BPSK":    {[]float64{-1, 0, 1, 0}, 2, 2},
		"QPSK":    {fixture.QAM(4), 3, 3},
		"16-QAM":  {fixture.Scale(fixture.QAM(16), 1e-6), 5, 7},
		"256-QAM": {fixture.Scale(fixture.QAM(256), 1e6), 10, 256},
	} {
		var b Basis
		new(store.Store).Build(func(st *store.Store) { b.Layout(st, link.NewGeometry(c.codebook, 2, 2, 1, true)) })
		if b.count < c.least || b.count > c.most {
			t.Fatalf("%s has %d features, want %d to %d", name, b.count, c.least, c.most)
		}
		features := mat.NewDense(b.M, b.width, b.features[:b.M*b.width]).Slice(0, b.M, 0, b.count)
		var gram mat.Dense
		gram.Mul(features.T(), features)
		if !mat.EqualApprox(&gram, mat.NewDiagDense(b.count, slices.Repeat([]float64{float64(b.M)}, b.count)), 1e-7) {
			t.Errorf("%s: the features are not orthonormal", name)
		}
	}
}

func TestSolveFindsTheSimplestModelThatFits(t *testing.T) {
	const runs, n = 40, 600
	for name, c := range map[string]struct {
		m          int
		response   response
		kind       Kind
		parameters float64
	}{
		"gain":         {16, one(turn), Gain, 2},
		"mirrored":     {16, one(func(x complex128) complex128 { return turn(cmplx.Conj(x)) }), Gain, 2},
		"two antennas": {16, func(x complex128) []complex128 { return []complex128{turn(x), -0.5i * x} }, Gain, 4},
		"IQ imbalance": {16, one(func(x complex128) complex128 { return x + 0.1i*cmplx.Conj(x) + 0.2 }), Affine, 6},
		"amplifier":    {64, one(compress), Amplifier, 8},
		"second order": {64, one(func(x complex128) complex128 { return x + 0.1*x*x }), Kernel, 24}, // after the amplifier's terms
		"one stray": {16, one(func(x complex128) complex128 {
			if real(x) > 0.9 && imag(x) > 0.9 {
				return x + 0.3i
			}
			return x
		}), Centroids, 32},
	} {
		b, named, parameters := newBench(c.m, c.response), 0, 0.0
		for range runs {
			b.fit(n)
			if parameters += b.miss() * n / runs; b.Kind() == c.kind {
				named++
			}
		}
		if named < runs/2 || !(parameters < 2.5*c.parameters) {
			t.Errorf("%s: named in %d runs of %d, with the error of %.1f parameters for %g", name, named, runs, parameters, c.parameters)
		}
	}
}

func TestALinearLinkIsRarelyCalledNonlinear(t *testing.T) {
	const runs = 200
	for name, noise := range map[string]fixture.Noise{
		"Gaussian":                fixture.White(sigma),
		"above what was expected": fixture.White(1.5 * sigma),
		"impulses":                fixture.Mixture(fixture.White(sigma), 0.03, fixture.White(100*sigma)),
	} {
		b, nonlinear, parameters := newBench(64, one(turn)), 0, 0.0
		b.noise = noise
		for range runs {
			b.fit(200)
			if parameters += b.miss() * 200 / runs; b.Kind() > Affine {
				nonlinear++
			}
		}
		if nonlinear > runs/15 || !(parameters < 15) {
			t.Errorf("%s: non-linear in %d runs of %d, with the error of %.1f parameters", name, nonlinear, runs, parameters)
		}
	}
}

func TestPointsThatAreNoCodewordsTeachTheCodewords(t *testing.T) {
	const n = 2000
	b := newBench(64, one(compress))
	for range n {
		point := []float64{2.2*b.rng.Float64() - 1.1, 2.2*b.rng.Float64() - 1.1}
		b.add(b.PointLabel(), point, b.response.of(point), math.Inf(1))
	}
	if b.Solve(b.metric); b.Kind() < Amplifier || !(b.miss() < 150.0/n) {
		t.Errorf("kind %d, with the error of %.1f parameters", b.Kind(), b.miss()*n)
	}
	b.x.Point = []float32{0.5, -0.75}
	if got, want := b.Mean(&b.x), b.response.of([]float64{0.5, -0.75}); !(dense.SquaredDistance(got, want) < sigma*sigma/4) {
		t.Errorf("a point's mean is %.3f, want %.3f", got, want)
	}
	b.FadePoints(0)
	b.response = one(turn)
	for j := range 10 * b.M {
		b.add(j%b.M, b.Codeword(j%b.M), b.response.of(b.Codeword(j%b.M)), math.Inf(1))
	}
	if b.Solve(b.metric); !(b.miss() < 0.1) {
		t.Errorf("faded points leave an error of %.2f", b.miss())
	}
}

func TestABPSKPreambleLiesOnALineAndShowsTheGain(t *testing.T) {
	b := newBench(16, one(turn))
	if b.fit(200); b.OnALine() {
		t.Error("QAM lies on a line")
	}
	b.state.Clear()
	for i := range 200 {
		point := []float64{float64(i%2*2 - 1), 0}
		b.add(b.PointLabel(), point, b.response.of(point), math.Inf(1))
	}
	if b.Solve(b.metric); !b.OnALine() || !(b.miss() < 0.5) {
		t.Errorf("on a line is %v, with an error of %.2f", b.OnALine(), b.miss())
	}
}

// With noise along I alone, a gain fitted to Q has two parameters' worth of Q's noise.
func TestTheGainIsFittedInTheMetric(t *testing.T) {
	const runs, n = 41, 200
	b, misses := newBench(16, one(turn)), make([]float64, runs)
	b.noise, b.metric[0] = fixture.Ellipse(0, 20*sigma, sigma), b.metric[0]/400
	for run := range misses {
		b.fit(n)
		misses[run] = b.miss() * n
	}
	if slices.Sort(misses); !(misses[runs/2] < 20) {
		t.Errorf("the median error is that of %.0f parameters", misses[runs/2])
	}
}

func TestDistortionAheadOfSeveralAntennasStaysInTheirSpan(t *testing.T) {
	const runs = 20
	for name, c := range map[string]struct {
		last func(complex128) complex128
		rank int
	}{"one amplifier": {compress, 2}, "a path that bypasses it": {turn, 4}} {
		b, right := newBench(16, func(x complex128) []complex128 {
			return []complex128{compress(x), 0.7i * compress(x), c.last(x)}
		}), 0
		for range runs {
			b.fit(1000)
			var svd mat.SVD
			// Less the first mean, as an offset is no part of the span.
			steps := mat.NewDense(b.M, b.Dim, nil)
			steps.Apply(func(j, k int, _ float64) float64 { return b.Means()[j*b.Dim+k] - b.Means()[k] }, steps)
			if svd.Factorize(steps, mat.SVDNone) && svd.Rank(1e-9) == c.rank && b.Kind() >= Amplifier && b.miss() < 0.1 {
				right++
			}
		}
		if right < runs/2 {
			t.Errorf("%s: the means fit with rank %d in %d runs of %d", name, c.rank, right, runs)
		}
	}
}

func TestDriftedFiresOnAChangeAndHardlyEverOtherwise(t *testing.T) {
	const memory, look = 2000, 64
	b, alarms := newBench(16, one(turn)), 0
	b.fit(memory)
	for range 500 {
		if b.track(look, memory); b.Drifted(b.metric) {
			alarms++
		}
		b.Solve(b.metric)
	}
	if alarms > 2 {
		t.Errorf("%d alarms on a steady link", alarms)
	}
	b.response = one(func(x complex128) complex128 { return turn(x) + 2*sigma*cmplx.Conj(x) })
	if b.track(look, memory); !b.Drifted(b.metric) {
		t.Error("no alarm on a change")
	}
	// The error starts at 4, and by the memory alone would still be above 3.
	b.track(3*look, memory)
	if b.Solve(b.metric); !(b.miss() < 1) {
		t.Errorf("the error is still %.2f", b.miss())
	}
}

func TestEachCodewordForgetsOnlyWhenItIsSeen(t *testing.T) {
	const memory = 1600
	b := newBench(16, one(turn))
	b.fit(memory)
	moved := complex(b.Codebook[0], b.Codebook[1])
	b.response = one(func(x complex128) complex128 {
		if x == moved {
			return turn(x) + 6*sigma
		}
		return turn(x)
	})
	for range memory / 2 {
		b.add(0, b.Codeword(0), b.response.of(b.Codeword(0)), memory)
	}
	b.Solve(b.metric)
	if own := dense.SquaredDistance(b.Means()[:2], b.response.of(b.Codeword(0))); !(own < 0.16*sigma*sigma && b.miss() < 0.1) {
		t.Errorf("the codeword is off by %.2f deviations, and the error of all is %.2f", math.Sqrt(own)/sigma, b.miss())
	}
}

func TestBelievedMeansAreRecentredAndNormalised(t *testing.T) {
	b := newBench(16, one(func(x complex128) complex128 { return 3*turn(x) + 1 - 2i }))
	for j := range b.M {
		copy(b.Means()[2*j:], b.response.of(b.Codeword(j)))
	}
	if b.Believe(100, b.metric, Codebook); b.Kind() != Codebook || !(b.miss() < 1e-20) {
		t.Errorf("Believe left kind %d, and an error of %g", b.Kind(), b.miss())
	}
	origin := slices.Clone(b.Recentre())
	size := b.Normalise()
	if b.response = one(turn); !(dense.SquaredDistance(origin, []float64{1, -2}) < 1e-20 && math.Abs(size-3) < 1e-9 && b.miss() < 1e-20) {
		t.Errorf("the origin was %g and the size %g, and the error is %g", origin, size, b.miss())
	}
	b.x.Label, b.x.Point = b.PointLabel(), []float32{1, 0}
	if got := b.Mean(&b.x); !(dense.SquaredDistance(got, b.response.of([]float64{1, 0})) < 1e-6) {
		t.Errorf("a point's mean is %g", got)
	}
}

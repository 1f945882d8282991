package noise

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

var seed uint64 = 1

// A bench is a Noise on a link whose means are known.
type bench struct {
	Noise
	state     store.Store
	link      fixture.Link
	rng       *rand.Rand
	residuals []float64
	x         link.Sample
	zero      []float64
	symbols   float64 // over which a block of residuals comes
}

func newBench(l fixture.Link) *bench {
	b := &bench{link: l, rng: rand.New(rand.NewPCG(seed, 0)), zero: make([]float64, l.Dim)}
	b.state.Build(func(st *store.Store) {
		b.Layout(st, link.NewGeometry(l.Codebook, l.CodeDim, l.Dim, 1, l.Dim%2 == 0), l.Means, true)
		b.x.Layout(st, l.Dim)
	})
	return b
}

// qpsk is sent alike to each antenna.
func qpsk(antennas int, noise fixture.Noise) fixture.Link {
	l := fixture.Link{Codebook: fixture.QAM(4), CodeDim: 2, Dim: 2 * antennas, Noise: noise}
	for i := range 4 * antennas {
		l.Means = append(l.Means, dense.Row(l.Codebook, i/antennas, 2)...)
	}
	return l
}

// jammer is circular noise that is the same on each antenna but for a right angle, over a floor.
func jammer(rng *rand.Rand, dst []float64) {
	fixture.White(0.05)(rng, dst)
	z := complex(0.3*rng.NormFloat64(), 0.3*rng.NormFloat64())
	for i := 0; i < len(dst); i, z = i+2, 1i*z {
		dst[i], dst[i+1] = dst[i]+real(z), dst[i+1]+imag(z)
	}
}

func (b *bench) Len() int { return len(b.residuals) / b.link.Dim }

func (b *bench) At(i int) *link.Sample {
	x := &b.x
	x.Known, x.Weight, x.Level = true, 1, 1
	copy(x.Y, b.residuals[i*b.link.Dim:])
	x.Compare(b.zero, b.Metric())
	return x
}

func (b *bench) draw(n int) {
	b.residuals = make([]float64, n*b.link.Dim)
	for i := range n {
		b.link.Noise(b.rng, dense.Row(b.residuals, i, b.link.Dim))
	}
}

// fit learns the covariances afresh from n residuals, which leaves the plain one chosen.
func (b *bench) fit(n int) {
	b.draw(n)
	b.state.Clear()
	b.Start(seed)
	for range 6 {
		b.Reweigh(b, Signal{})
	}
	b.Fit(b, Signal{})
}

func (b *bench) add(n int) {
	b.draw(n)
	for i := range n {
		b.Add(b.At(i))
	}
}

// track adds so many blocks of residuals, and returns how many of them showed a change.
func (b *bench) track(blocks int) (changes int) {
	const block, memory = 64, 4096
	for range blocks {
		if b.add(block); b.Changed() {
			changes++
		}
		b.Elapse(b.symbols)
		b.Solve(Signal{})
		b.Fade(math.Exp(-1.0*block/memory), memory)
	}
	return changes
}

// errors counts those of a precision on the residuals, with each codeword sent in turn.
func (b *bench) errors(precision []float64) (count float64) {
	dim := b.link.Dim
	m, miss := len(b.link.Means)/dim, make([]float64, dim)
	for i := range b.Len() {
		residual := dense.Row(b.residuals, i, dim)
		own := dense.Quadratic(precision, residual)
		for j := range m {
			linalg.Subtract(miss, dense.Row(b.link.Means, i%m, dim), dense.Row(b.link.Means, j, dim))
			if linalg.AddScaled(miss, 1, residual); dense.Quadratic(precision, miss) < own {
				count++
				break
			}
		}
	}
	return count
}

// whitened returns the least and the greatest variance of some residuals in a precision.
func whitened(t *testing.T, precision, residuals []float64, dim int) (least, most float64) {
	t.Helper()
	n := len(residuals) / dim
	r := mat.NewDense(n, dim, residuals)
	var product mat.Dense
	product.Product(r.T(), r, mat.NewDense(dim, dim, precision))
	var eigen mat.Eigen
	if !eigen.Factorize(&product, mat.EigenNone) {
		t.Fatalf("the precision is %v", precision)
	}
	least = math.Inf(1)
	for _, v := range eigen.Values(nil) {
		least, most = min(least, real(v)/float64(n)), max(most, real(v)/float64(n))
	}
	return least, most
}

func TestPlainPrecisionIsTheInverseCovariance(t *testing.T) {
	for antennas := 1; antennas <= 3; antennas++ {
		b := newBench(qpsk(antennas, fixture.Ellipse(0.5, 0.3, 0.03)))
		b.fit(2000)
		precision, kind := b.Precision()
		if least, most := whitened(t, precision, b.residuals, 2*antennas); kind != Full || !(least > 0.99 && most < 1.01) {
			t.Errorf("%d antennas: kind %d leaves variances from %.3f to %.3f", antennas, kind, least, most)
		}
	}
}

func TestAPrecisionHasNoMoreStructureThanTheNoise(t *testing.T) {
	const runs = 40
	for name, c := range map[string]struct {
		link fixture.Link
		want Kind
	}{
		"white":               {qpsk(1, fixture.White(0.2)), White},
		"white on 4 antennas": {qpsk(4, fixture.White(0.2)), White},
		"white impulses":      {qpsk(2, fixture.Mixture(fixture.White(0.05), 0.05, fixture.White(1))), White},
		"a jammer":            {qpsk(3, jammer), Circular},
		"non-circular":        {qpsk(2, fixture.Ellipse(1, 0.3, 0.1)), Full},
	} {
		b, right := newBench(c.link), 0
		for range runs {
			b.fit(100)
			if _, kind := b.Precision(); kind == c.want {
				right++
			}
		}
		if right < runs*2/3 {
			t.Errorf("%s: kind %d in %d runs of %d", name, c.want, right, runs)
		}
	}
}

func TestTheMetricResistsImpulses(t *testing.T) {
	usual := fixture.Ellipse(0.5, 0.1, 0.02)
	for _, share := range []float64{0, 0.04} {
		b := newBench(qpsk(1, fixture.Mixture(usual, share, fixture.White(2))))
		if b.fit(2000); b.HeavyTails() != (share > 0) {
			t.Errorf("%g impulses: heavy tails is %v", share, b.HeavyTails())
		}
		b.link.Noise = usual
		b.draw(2000)
		if least, most := whitened(t, b.Metric(), b.residuals, 2); !(least > 0.6 && most < 1.7) {
			t.Errorf("%g impulses: the usual noise has variances from %.2f to %.2f", share, least, most)
		}
	}
}

func TestABurstDoesNotLingerInThePlainCovariance(t *testing.T) {
	b := newBench(qpsk(1, fixture.White(0.2)))
	b.fit(2000)
	b.link.Noise = fixture.White(0.2).Shifted(1000, 0)
	b.add(1)
	b.Solve(Signal{})
	if got := b.cells[plainCandidate].precision[0] * 0.2 * 0.2; !(got > 0.5) {
		t.Errorf("one burst multiplied the precision by %.2g", got)
	}
}

// A Gaussian with the variances a and b holds (a − b)²/ab about its angle.
func TestTiltIsTheFisherInformationOfTheNoise(t *testing.T) {
	for _, major := range []float64{0.05, 0.2} {
		b := newBench(qpsk(1, fixture.Ellipse(1, major, 0.05)))
		b.fit(4000)
		ratio := major * major / (0.05 * 0.05)
		if want := ratio - 2 + 1/ratio; !(math.Abs(b.Tilt()-want) < 0.25*want+0.05) {
			t.Errorf("axes of %g and 0.05: the tilt is %.2f, want %.2f", major, b.Tilt(), want)
		}
	}
}

func TestEllipseTestTellsTailsFromCore(t *testing.T) {
	const runs = 10
	for name, want := range map[string]bool{"white": false, "coloured": false, "bounded": true, "co-channel": true} {
		b, right := newBench(fixture.NamedLink(name)), 0
		for range runs {
			b.fit(1000)
			if b.add(2000); b.ellipse.evidence(b.Metric(), b.matrix) > 0 == want {
				right++
			}
		}
		if right < runs*6/10 {
			t.Errorf("%s: not elliptical is %v in %d runs of %d", name, want, right, runs)
		}
	}
}

func TestMarginStepsBeatTheirStartUnlessTheNoiseIsElliptical(t *testing.T) {
	const runs = 5
	for way, learn := range map[string]func(*bench){
		"batch":  func(b *bench) { b.fit(2000); b.Validate(b, Signal{}) },
		"online": func(b *bench) { b.fit(100); b.track(60) },
	} {
		for name, limit := range map[string]float64{"bounded": 0.6, "co-channel": 0.97, "coloured": 1.1} {
			b, chosen, errors, start := newBench(fixture.NamedLink(name)), 0, 0.0, 0.0
			for range runs {
				learn(b)
				precision, kind := b.Precision()
				if kind >= Margin {
					chosen++
				}
				b.draw(20_000)
				errors += b.errors(precision)
				start += min(b.errors(b.cells[plainCandidate].precision), b.errors(b.cells[robustCandidate].precision))
			}
			if (chosen >= runs-1) != (limit < 1) || !(errors < limit*start) {
				t.Errorf("%s, %s: chosen in %d runs of %d, with %g errors for the start's %g", way, name, chosen, runs, errors, start)
			}
		}
	}
}

func TestReplayLetsAYoungMarginLearnerConverge(t *testing.T) {
	b, errors, start := newBench(fixture.NamedLink("bounded")), 0.0, 0.0
	for range 30 {
		b.fit(100)
		b.track(10)
		b.draw(10_000)
		errors += b.errors(b.cells[plainMarginCandidate].precision)
		start += b.errors(b.cells[plainCandidate].precision)
	}
	if !(errors < 0.58*start) {
		t.Errorf("%g errors for the start's %g", errors, start)
	}
}

func TestTheJudgeChoosesWhereErrorsAreTooRareToCount(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var j judge
	for _, take := range []func(*[candidates]float64, float64){j.survey, j.score} {
		for range 2000 {
			gauge := 0.1 * math.Abs(rng.NormFloat64())
			gauges := [candidates]float64{gauge, gauge, gauge, gauge, gauge}
			gauges[robustCandidate] *= 0.8
			take(&gauges, 1)
		}
		j.setGamma()
	}
	if best := j.best(judgeDeviations, ellipticalDeviations); best != robustCandidate {
		t.Errorf("chose candidate %d on the errors %.1f", best, j.errors)
	}
}

func TestChangedFiresOnATurnedJammerAndHardlyEverOtherwise(t *testing.T) {
	b := newBench(qpsk(1, fixture.Ellipse(0.5, 0.4, 0.04)))
	b.fit(1000)
	if changes := b.track(500); changes > 2 {
		t.Errorf("%d changes on a steady link", changes)
	}
	b.link.Noise = fixture.Ellipse(1.5, 0.4, 0.04)
	if b.track(1) != 1 {
		t.Error("the turn was missed")
	}
	b.track(8)
	b.draw(2000)
	least, most := whitened(t, b.Metric(), b.residuals, 2)
	if !(most < 20*least) {
		t.Errorf("the new noise has variances from %.2f to %.2f", least, most)
	}
}

func TestAJammerThatKeepsTurningIsTakenForWhite(t *testing.T) {
	b, white := newBench(qpsk(1, fixture.Ellipse(0, 0.35, 0.1))), 0
	b.fit(1000)
	for turn := range 40 {
		b.link.Noise = fixture.Ellipse(float64(turn), 0.35, 0.1)
		b.track(8)
		if _, kind := b.Precision(); kind == White {
			white++
		}
	}
	if white < 20 {
		t.Errorf("white after %d turns of 40", white)
	}
}

func TestABelievedPrecisionComesBackAndRescales(t *testing.T) {
	b, want := newBench(qpsk(1, nil)), mat.NewDense(2, 2, []float64{50, 20, 20, 10})
	b.Start(seed)
	b.Believe(want.RawMatrix().Data, 10_000, Signal{})
	for range 2 {
		precision, _ := b.Precision()
		if !mat.EqualApprox(mat.NewDense(2, 2, precision), want, 0.01) || !mat.EqualApprox(mat.NewDense(2, 2, b.Metric()), want, 0.01) {
			t.Errorf("the precision is %.2f and the metric %.2f, want %.2f", precision, b.Metric(), want.RawMatrix().Data)
		}
		b.Rescale(100)
		b.Solve(Signal{})
		want.Scale(100*100, want)
	}
}

// An inner point of 16-QAM has all the rivals that matter among its six nearest.
func TestAGaugeAboveOneIsAnError(t *testing.T) {
	means := fixture.QAM(16)
	b := newBench(fixture.Link{Codebook: means, CodeDim: 2, Means: means, Dim: 2, Noise: fixture.White(0.3)})
	c, anchor := &b.cells[plainCandidate], 0
	for linalg.Dot(dense.Row(means, anchor, 2), dense.Row(means, anchor, 2)) > 0.3 {
		anchor++
	}
	copy(c.precision, []float64{3, 1, 1, 2})
	c.aim(means, anchor, new(rivals), b.vector)
	b.draw(500)
	for i := range b.Len() {
		residual, errs := dense.Row(b.residuals, i, 2), false
		for j := range 16 {
			miss := []float64{means[2*anchor] + residual[0] - means[2*j], means[2*anchor+1] + residual[1] - means[2*j+1]}
			errs = errs || j != anchor && dense.Quadratic(c.precision, miss) < dense.Quadratic(c.precision, residual)
		}
		if (c.gauge(residual) > 1) != errs {
			t.Fatalf("%.3f has the gauge %g, and errs is %v", residual, c.gauge(residual), errs)
		}
	}
}

func TestThePlanarGaugeIsTheGeneralOne(t *testing.T) {
	rng, c, residual := rand.New(rand.NewPCG(seed, 0)), cell{facets: make([]float64, 12)}, make([]float64, 2)
	for range 200 {
		fixture.White(1)(rng, c.facets)
		fixture.White(1)(rng, residual)
		if _, along := c.nearestFacet(residual); math.Abs(c.gauge(residual)-math.Abs(along)) > 1e-12 {
			t.Fatalf("got %g, want %g", c.gauge(residual), math.Abs(along))
		}
	}
}

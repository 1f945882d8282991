package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/density"
	"github.com/marginrx/marginrx/receiver/internal/link"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

// A bench feeds a learner residuals of 16-QAM, in a metric that is white.
type bench struct {
	Learner
	rng      *rand.Rand
	x        link.Sample
	metric   []float64
	contests int
}

func (b *bench) Metric() []float64 { return b.metric }

func newBench(variance float64) *bench {
	b, g := &bench{rng: rand.New(rand.NewPCG(1, 2)), metric: make([]float64, 4)}, link.NewGeometry(fixture.QAM(16), 2, 2, 1, true)
	dense.SetDiagonal(b.metric, 2, 1/variance)
	new(store.Store).Build(func(st *store.Store) {
		b.Layout(st, g, density.MaxCount, g.Codebook, b)
		b.x.Layout(st, 2)
	})
	b.Start()
	b.NoteGrain(0)
	return b
}

// stream gives n pilots as Observe does.
func (b *bench) stream(noise fixture.Noise, n int) {
	x, z := &b.x, make([]float64, 2)
	for i := range n {
		x.Label, x.Weight, x.Level = b.rng.IntN(16), 1, 1
		mean := b.g.Codeword(x.Label)
		noise(b.rng, z)
		x.Enter([]float32{float32(mean[0] + z[0]), float32(mean[1] + z[1])}, b.origin, 1)
		x.Compare(mean, b.metric)
		if b.Note(x); b.Active() {
			b.Add(x)
		}
		if i%link.Block == 0 && b.Due() {
			idle := b.contest.judged == 0
			if b.Review(); idle && b.contest.judged > 0 {
				b.contests++
			}
		}
		if i%256 == 255 {
			b.Solve(1)
			b.Fade(0.88)
		}
	}
}

func TestGaussianNoiseCallsFewContestsAndWinsThem(t *testing.T) {
	b := newBench(0.01)
	if b.stream(fixture.White(0.1), 100000); b.contests > 12 || b.Active() {
		t.Errorf("%d contests, and the form is %d", b.contests, b.active.Form)
	}
}

func TestALightTailLosesEverFewerContests(t *testing.T) {
	b := newBench(0.01)
	if b.stream(fixture.Bounded().Scaled(0.17), 60000); b.contests > 16 || b.Active() {
		t.Errorf("%d contests, and the form is %d", b.contests, b.active.Form)
	}
	// A change must not wait for the next of those.
	if b.stream(fixture.Mixture(fixture.White(0.1).Shifted(0.5, 0), 0.5, fixture.White(0.1).Shifted(-0.5, 0)), 1000); b.active.Form != density.Neighbour {
		t.Errorf("after a neighbour came, the form is %d", b.active.Form)
	}
}

func TestAChangeOfTiltIsNoMixture(t *testing.T) {
	b := newBench(0.01)
	for range 4 {
		b.Start()
		b.NoteGrain(0)
		b.stream(fixture.Ellipse(0, 0.15, 0.03), 400)
		for range 12 {
			if b.stream(fixture.Ellipse(1.5, 0.15, 0.03), 48); b.Active() {
				t.Fatalf("the form is %d", b.active.Form)
			}
		}
	}
}

func TestRunningSumsFollowTheShareOfImpulses(t *testing.T) {
	b := newBench(0.01)
	for _, share := range []float64{0.05, 0.2} {
		b.stream(fixture.Mixture(fixture.White(0.1), share, fixture.White(1)), 12000)
		d := b.Density()
		if got := 1 - d.Shares[0]; d.Form != density.Scales || math.Abs(got/share-1) > 0.3 || math.Abs(d.Covariances[0]/0.01-1) > 0.15 {
			t.Errorf("form %d, with %.3f of impulses for %g, over a variance of %.4f", d.Form, got, share, d.Covariances[0])
		}
	}
}

func TestAClearLinkNeedsNoMixture(t *testing.T) {
	b := newBench(1e-6)
	if b.stream(fixture.Mixture(fixture.White(0.001), 0.1, fixture.White(0.01)), 2000); b.Active() {
		t.Errorf("the form is %d", b.active.Form)
	}
}

func TestARareClusterIsFoundAmongImpulses(t *testing.T) {
	b := newBench(0.1)
	at := func(x, y float64) fixture.Noise { return fixture.White(0.05).Shifted(x, y) }
	b.stream(fixture.Mixture(fixture.Mixture(fixture.Mixture(at(0.2, 0), 0.2, at(-0.4, 0.5)), 0.12, at(-0.5, -0.7)), 0.005, fixture.White(3)), 3000)
	if d := b.Density(); d.Form != density.Clusters || d.Count != 3 {
		t.Errorf("form %d, with %d components", d.Form, d.Count)
	}
}

func TestThePlanarEStepIsThePlainOne(t *testing.T) {
	b := newBench(0.01)
	b.stream(fixture.White(0.1), ringSize+300) // so that the ring wraps round
	b.open(false)
	for i := range 40 {
		b.ring.residuals[50*i] *= float32(i)
	}
	for place := range menu {
		if b.trial.place = place; !menu[place].suits(b.g, b.room) {
			continue
		}
		for step := range menu[place].seeds() {
			b.start(step)
		}
		b.trial.Prepare(b.means)
		got, sums := b.expect(3, ringSize-2), slices.Clone(b.trial.sums)
		if want := b.expectEach(3, ringSize-2); !(math.Abs(got-want) < 1e-6) || !(dense.SquaredDistance(sums, b.trial.sums) < 1e-12) {
			t.Errorf("model %d: a log-likelihood of %g for %g, or other sums", place, got, want)
		}
	}
}

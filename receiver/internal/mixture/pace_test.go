package mixture

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/density"
)

func impulses() fixture.Noise { return fixture.Mixture(fixture.White(0.1), 0.1, fixture.White(0.6)) }

func TestSkewedMeansInTiltedNoiseCallNoContest(t *testing.T) {
	b := newBench(1)
	for j := range b.g.M {
		b.g.Codeword(j)[0] *= 1.3
	}
	b.metric[0], b.metric[3] = 1/(0.15*0.15), 1/(0.05*0.05)
	noise := fixture.Ellipse(0, 0.15, 0.05)
	b.stream(noise, youngNoise)
	b.contests = 0
	if b.stream(noise, 40000); b.contests > 0 {
		t.Errorf("%d contests", b.contests)
	}
}

func TestAMarginalSignMustShowTwice(t *testing.T) {
	for _, again := range []bool{false, true} {
		b := newBench(0.01)
		b.stream(fixture.White(0.1), youngMixture)
		marginal := func() {
			for b.contests = 0; !b.calledBy(streamDeviations + 1); {
				b.signs.qq *= 1.01
			}
			b.stream(fixture.White(0.1), lookPeriod)
		}
		if marginal(); b.contests > 0 {
			t.Fatal("it called a contest at once")
		}
		if b.stream(fixture.White(0.1), ringSize-lookPeriod); again {
			marginal()
		}
		if b.stream(fixture.White(0.1), ringSize); (b.contests > 0) != again {
			t.Errorf("shown again: %v, with %d contests", again, b.contests)
		}
	}
}

func TestRareImpulsesAreUrgentOnAnOldLink(t *testing.T) {
	b := newBench(0.01)
	b.stream(fixture.White(0.1), 2*youngMixture)
	if b.stream(fixture.Mixture(fixture.White(0.1), 0.01, fixture.White(1)), 2*ringSize); !b.Active() {
		t.Error("there is no mixture")
	}
}

// untilSlow streams pilots until a slow contest has opened.
func (b *bench) untilSlow(t *testing.T, noise fixture.Noise) {
	t.Helper()
	for n := 0; b.contest.judged == 0 || !b.contest.slow; n += lookPeriod {
		if b.stream(noise, lookPeriod); n > 4*youngMixture {
			t.Fatal("no contest was slow")
		}
	}
}

func TestAReviewKeepsToItsPace(t *testing.T) {
	b := newBench(0.01)
	b.untilSlow(t, impulses())
	c, calls := &b.contest, 0
	for ; c.judged > 0 && calls < 1000; calls++ {
		next, slices := c.next, c.slices
		b.stream(impulses(), 256)
		// The cheapest model takes a start and two steps of EM.
		most := 256*termsAPilot/(ringSize*(readTerms+1)) + 1
		if c.judged > 0 && (c.next > next+most/2+2 || c.next == next && c.slices > slices+most) {
			t.Fatalf("from model %d, slice %d, to model %d, slice %d", next, slices, c.next, c.slices)
		}
	}
	if calls < 50 || c.judged > 0 || b.active.Form != density.Scales {
		t.Errorf("after %d calls the form is %d", calls, b.active.Form)
	}
}

func TestNoiseThatCreepsMakesAReviewUrgent(t *testing.T) {
	b := newBench(0.01)
	b.untilSlow(t, impulses())
	for size := 1.0; b.contest.judged == 0 || b.contest.slow; size *= 1.005 {
		if b.stream(impulses().Scaled(size), 256); size > 1.3 {
			t.Fatal("no contest was urgent")
		}
	}
	if b.pace.heard < youngMixture {
		t.Error("it was taken for a jump")
	}
}

func TestAChangeEndsAReview(t *testing.T) {
	b := newBench(0.01)
	b.untilSlow(t, impulses())
	if b.stream(fixture.Mixture(fixture.White(0.1).Shifted(0.5, 0), 0.5, fixture.White(0.1).Shifted(-0.5, 0)), 1500); b.active.Form != density.Neighbour {
		t.Errorf("the form is %d", b.active.Form)
	}
}

func TestTheWinnerOfAReviewIsFittedToFreshPilots(t *testing.T) {
	b, n := newBench(0.01), 0
	turning := func(rng *rand.Rand, z []float64) { // a neighbour, whose phase drifts
		n++
		fixture.White(0.1)(rng, z)
		at := cmplx.Rect(0.4*float64(2*rng.IntN(2)-1), 3e-5*float64(n))
		z[0], z[1] = z[0]+real(at), z[1]+imag(at)
	}
	b.untilSlow(t, turning)
	b.active.Form, b.recent, b.before = density.None, moments{}, moments{}
	b.answer(true)
	b.open(true)
	for !b.Active() && n < 100000 {
		b.stream(turning, lookPeriod)
	}
	offset := b.active.Offset(0)
	if miss := math.Remainder(math.Atan2(offset[1], offset[0])-3e-5*float64(n), math.Pi); !b.Active() || math.Abs(miss) > 0.15 {
		t.Errorf("after %d pilots the form is %d, and its phase misses by %.2f", n, b.active.Form, miss)
	}
}

package noise

import (
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

// restlessBench has seen a jammer turn so often that it takes the noise for white.
func restlessBench(major float64) *bench {
	b := newBench(qpsk(1, fixture.Ellipse(0, major, 0.1)))
	b.fit(1000)
	for turn := range 12 {
		b.link.Noise = fixture.Ellipse(float64(turn), major, 0.1)
		b.track(1)
	}
	return b
}

func TestRestlessNoiseIsTrustedOnceItSettles(t *testing.T) {
	b := restlessBench(0.35)
	if b.link.Noise = fixture.Ellipse(12, 0.35, 0.1); b.chosen != whiteCandidate || b.track(1) > 0 {
		t.Fatalf("candidate %d decodes, or a further change starts the learning again", b.chosen)
	}
	b.symbols = 1000
	if b.track(9); b.unrest.restless() {
		t.Errorf("%.1f changes are still held against it", b.unrest.changes)
	}
}

func TestAPrecisionFarAheadOfWhiteOutlastsUnrest(t *testing.T) {
	b := newBench(qpsk(1, fixture.Ellipse(0.4, 0.7, 0.05)))
	b.fit(1000)
	b.unrest.changes = 10
	if b.track(8); b.chosen == whiteCandidate {
		t.Error("white decodes")
	}
}

func TestASharperShapeIsNoUnrestButASuccessorInheritsIt(t *testing.T) {
	b, changes := newBench(qpsk(1, fixture.Ellipse(0, 0.3, 0.25))), 0
	b.fit(4000)
	for minor := 0.08; minor > 0.005; minor /= 4 {
		b.link.Noise = fixture.Ellipse(0, 0.3, minor)
		changes += b.track(4)
	}
	if changes < 2 || b.unrest.restless() {
		t.Errorf("%d changes left an unrest of %.1f", changes, b.unrest.changes)
	}
	old := restlessBench(0.35)
	old.judge.fade(0.01)
	if b.Succeed(&old.Noise); b.chosen != whiteCandidate {
		t.Errorf("candidate %d decodes after restless noise", b.chosen)
	}
}

func TestDecisionsCountInTheRecordByTheirWeight(t *testing.T) {
	b := newBench(qpsk(1, fixture.White(0.3)))
	b.fit(100)
	for i := range b.Len() {
		x := b.At(i)
		x.Known, x.Weight = false, 0.1
		b.Add(x)
	}
	if math.Abs(b.judge.count-10) > 1e-9 {
		t.Errorf("100 decisions of weight 0.1 count as %.1f", b.judge.count)
	}
}

func TestASlightLeadWinsNothingHoweverSure(t *testing.T) {
	j := judge{errors: [candidates]float64{1e4, 1e4, 1e4, 0.95e4, 1e4}}
	if best := j.best(judgeDeviations, ellipticalDeviations); best != plainCandidate {
		t.Errorf("candidate %d wins", best)
	}
}

func TestImpulsesGiveATieToTheRobustStart(t *testing.T) {
	b := newBench(qpsk(1, fixture.Mixture(fixture.Ellipse(0.5, 0.2, 0.05), 0.05, fixture.White(2))))
	if b.fit(1000); b.chosen != robustCandidate {
		t.Errorf("candidate %d decodes", b.chosen)
	}
}

func TestExcessIsWhatAPrecisionLetsThrough(t *testing.T) {
	b := newBench(qpsk(1, fixture.Ellipse(0, 0.3, 0.1)))
	b.fit(10_000)
	copy(b.cells[plainCandidate].precision, []float64{1, 0, 0, 1})
	b.chosen = plainCandidate
	// For a point on a diagonal, the variances' arithmetic mean over their harmonic mean.
	if got, want := 1+b.Excess(), 0.05*(1/0.09+1/0.01)/2; math.Abs(got/want-1) > 0.15 {
		t.Errorf("white lets %.2f times the noise through, want %.2f", got, want)
	}
}

func TestACellHasFacetsOnBothAxesUnderAStrongTilt(t *testing.T) {
	b := newBench(qpsk(1, nil))
	c := &b.cells[plainCandidate]
	copy(c.precision, []float64{1, 0, 0, 12})
	for anchor := range 64 {
		if c.aim(fixture.QAM(64), anchor, new(rivals), b.vector); c.gauge([]float64{0, 0.2}) < 1 {
			t.Fatalf("codeword %d has the facets %.2f", anchor, c.facets)
		}
	}
}

func TestNoStepsWhereNoMarginCanBeKept(t *testing.T) {
	b := newBench(qpsk(1, fixture.White(3)))
	b.fit(1000)
	m := &b.margins[plainCandidate]
	before := slices.Clone(m.refiner.State())
	if b.add(100); !slices.Equal(m.refiner.State(), before) {
		t.Error("it stepped on noise that drowns the codewords")
	}
}

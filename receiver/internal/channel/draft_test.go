package channel

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
)

// steps makes a whole fit in steps, with so many samples between them, and returns how many it took.
func (b *bench) steps(between int) (count int) {
	for count = 1; !b.Step(b.metric); count++ {
		b.track(between, math.Inf(1))
	}
	return count
}

func bent(x complex128) complex128 { return x + 0.05*cmplx.Conj(x*x) }

func TestStepsGiveTheMeansOfSolve(t *testing.T) {
	for kind, f := range map[Kind]func(complex128) complex128{Gain: turn, Amplifier: compress, Kernel: bent} {
		b := newBench(256, one(f))
		b.fit(4000)
		b.add(b.PointLabel(), []float64{0.3, 0.1}, nil, math.Inf(1))
		b.Solve(b.metric)
		want, wantKind, total := slices.Clone(b.Means()), b.Kind(), 0
		for range fullPeriod {
			clear(b.Means())
			planned, made := b.Steps(), b.steps(0)
			if total += made; made != planned {
				t.Fatalf("%d steps, for %d planned", made, planned)
			}
			for i, v := range b.Means() {
				if math.Abs(v-want[i]) > 1e-9 || b.Kind() != wantKind || wantKind < kind {
					t.Fatalf("kind %d, for %d: value %d is %g, and by Solve %g", b.Kind(), kind, i, v, want[i])
				}
			}
		}
		if full := total > fullPeriod*maxSteps/2; full != (b.draft.hinted >= Kernel) {
			t.Errorf("kind %d took %d steps", wantKind, total)
		}
	}
}

func TestStepsFindAFurtherKindOfTerm(t *testing.T) {
	b := newBench(256, one(turn))
	b.fit(4000)
	b.response = one(func(x complex128) complex128 { return turn(bent(x)) })
	b.Fade(0)
	b.track(4000, math.Inf(1))
	for b.draft.fits = 0; b.draft.fits < fullPeriod-1; {
		b.steps(8)
		b.kind, b.draft.hinted = Affine, Affine // as if the bend were too weak for the centroids
	}
	if b.steps(8); b.Kind() != Kernel || b.miss() > 0.05 {
		t.Errorf("kind %d, and the means miss by %.3f", b.Kind(), b.miss())
	}
}

func TestATermThatNearlyEnteredIsTriedAgain(t *testing.T) {
	b := newBench(256, one(turn))
	for bend := 0.0; b.hinted != Kernel || b.Kind() >= Kernel; bend = math.Mod(bend+0.0003, 0.006) {
		b.response = one(func(x complex128) complex128 { return x + complex(bend, 0)*cmplx.Conj(x*x) })
		b.fit(2000)
	}
	b.draft.fits = fullPeriod - 1
	if full, next := b.steps(0), b.steps(0); next != full {
		t.Errorf("%d steps, after %d", next, full)
	}
}

func TestATurnBeginsTheStepsAgain(t *testing.T) {
	b := newBench(256, one(bent))
	b.fit(4000)
	for range 4 {
		b.Step(b.metric)
	}
	b.Turn(1)
	b.response = one(func(x complex128) complex128 { return cmplx.Rect(1, 1) * bent(x) })
	if b.steps(0); b.miss() > 0.05 {
		t.Errorf("the means miss by %.3f", b.miss())
	}
}

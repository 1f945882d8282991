package chart

import (
	"math"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/fixture/baseline"
)

// unitBall decides whether vectors of dim reals lie within 1 of the origin.
func unitBall(dim int) decoder {
	return func(dst []uint16, vectors []float32) (int, error) {
		for i := range dst {
			if dst[i] = 0; math.Hypot(float64(vectors[i*dim]), float64(dim-1)*float64(vectors[i*dim+dim-1])) < 1 {
				dst[i] = 1
			}
		}
		return len(dst), nil
	}
}

func TestAMixturesBoundariesAreItsDecoders(t *testing.T) {
	for dim, want := range map[int]float64{1: 2 * 4, 2: 2 * math.Pi} {
		picture := Constellation{Dim: dim, Mixture: &Mixture{Decode: unitBall(dim)}}
		lines, err := picture.boundaries(plane{}, box{point{-3, -2}, point{1.7, 2}})
		if err != nil {
			t.Fatal(err)
		}
		var length float64
		for _, line := range lines {
			step := line[1].minus(line[0])
			length += math.Hypot(step.x, step.y)
			if radius := math.Hypot(line[0].x, float64(dim-1)*line[0].y); math.Abs(radius-1) > 1e-3 {
				t.Fatalf("dimension %d: the boundary passes %v", dim, line[0])
			}
		}
		if math.Abs(length-want) > 0.01 {
			t.Errorf("dimension %d: the boundary's length is %g, want %g", dim, length, want)
		}
	}
}

func TestComponentsAreDrawnAtTwoDeviations(t *testing.T) {
	tilted, round := []float64{5, 3, 3, 4}, []float64{9, 0, 0, 9}
	picture := Constellation{Dim: 2, Means: []float64{-4, 0, 1, 0, 5, 0}, Precision: round, Mixture: &Mixture{
		Offsets: []float64{0, 0, 0, 7}, Precisions: slices.Concat(round, tilted), PerSymbol: slices.Concat(round, tilted, round),
	}}
	flat, err := picture.plane()
	if err != nil || len(flat.components) != 4 {
		t.Fatalf("%d components: %v", len(flat.components), err)
	}
	for k, centre := range []point{{-4, 0}, {1, 0}, {5, 0}, {1, 7}} {
		s := pairs([][]float64{round, tilted}[k%2])
		for _, p := range flat.components[k].outline() {
			if r := p.minus(centre); math.Abs(r.dot(point{s[0].dot(r), s[1].dot(r)})-4) > 1e-9 {
				t.Fatalf("component %d passes %v", k, p)
			}
		}
		if flat.view().clamp(centre) != centre {
			t.Errorf("component %d is out of view", k)
		}
	}
}

func TestAProjectionOwnsUpToStraightBoundaries(t *testing.T) {
	picture, _ := fitted(t, antennas(fixture.QAM(4), 4))
	picture.Mixture = &Mixture{Offsets: []float64{1, 0, 0, 1}, Precisions: baseline.Identity(4)}
	wantTexts(t, Figure{Panels: []Panel{picture}}, "nearest-mean boundaries", "noise components at 2σ")
}

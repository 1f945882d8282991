package cheader

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/receiver"
)

// A shape describes a random model: means that span some dimensions, and a precision of some rank.
type shape struct {
	symbols, dim, before, after int
	span, rank                  int
	scale, offset               float64
}

var shapes = map[string]shape{
	"two levels":         {2, 1, 0, 0, 1, 1, 1, 0},
	"plane":              {16, 2, 0, 0, 2, 2, 1, 0},
	"not binary":         {12, 3, 0, 0, 3, 3, 1, 0},
	"window":             {64, 2, 5, 2, 2, 16, 1, 0},
	"singular precision": {4, 4, 0, 0, 3, 2, 1, 0},
	"ADC counts":         {16, 2, 0, 0, 2, 2, 100, 30000},
	"tiny":               {16, 2, 0, 0, 2, 2, 1e-20, 0},
	"huge":               {16, 2, 0, 0, 2, 2, 1e20, 0},
	"largest":            {4096, 32, 1, 0, 32, 64, 1, 0},
}

func (s shape) width() int { return s.dim * (s.before + s.after + 1) }

func (s shape) model() *receiver.Model {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(rows, cols int, scale float64) *mat.Dense {
		m := mat.NewDense(rows, cols, nil)
		m.Apply(func(int, int, float64) float64 { return scale * rng.NormFloat64() }, m)
		return m
	}
	var means, precision mat.Dense
	means.Mul(random(s.symbols, s.span, 1), random(s.span, s.width(), s.scale/math.Sqrt(float64(s.span))))
	means.Apply(func(_, _ int, v float64) float64 { return v + s.offset }, &means)
	root := random(s.width(), s.rank, 4/s.scale/float64(s.width()))
	precision.Mul(root, root.T())
	return &receiver.Model{
		Dim: s.dim, Before: s.before, After: s.after,
		Means: means.RawMatrix().Data, Precision: precision.RawMatrix().Data, SoftScale: 0.7, SoftClip: 9,
	}
}

func TestTableKeepsOnlyTheSeparatingDimensions(t *testing.T) {
	for name, s := range shapes {
		got, err := newTable(s.model())
		if err != nil {
			t.Fatal(name, err)
		}
		if want := min(s.span, s.rank); len(got.Filter) != want || len(got.Points[0]) != want {
			t.Errorf("%s: rank %d, want %d", name, len(got.Filter), want)
		}
	}
}

func TestSoftBitsOnlyForAPowerOfTwo(t *testing.T) {
	for name, want := range map[string]bool{"plane": true, "not binary": false} {
		header, err := Render(shapes[name].model(), nil, "Link7")
		if err != nil {
			t.Fatal(err)
		}
		if text := string(header); !strings.Contains(text, "Link7_decode(") || strings.Contains(text, "Link7_soft(") != want {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestRefusals(t *testing.T) {
	model := shapes["plane"].model()
	for _, name := range []string{"", "7up", "_x", "a b", "a*/", "a\n", "é"} {
		if _, err := Render(model, nil, name); err == nil {
			t.Errorf("the name %q was taken", name)
		}
	}
	clear(model.Precision)
	if _, err := Render(model, nil, "model"); !errors.Is(err, errUnusable) {
		t.Errorf("a zero precision gave %v", err)
	}
}

package cheader

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/marginrx/marginrx/receiver"
)

// A blend describes a random mixture, round the means of a shape.
type blend struct {
	shape
	components                       int
	offsets, shapes, perSymbol, skew bool // whether these differ, skew being that of the priors
}

func plane(symbols int, scale, offset float64) shape {
	return shape{symbols: symbols, dim: 2, span: 2, rank: 2, scale: scale, offset: offset}
}

var blends = map[string]blend{
	"one":               {shape: plane(16, 1, 0), components: 1},
	"scales":            {shape: plane(16, 1, 0), components: 3},
	"scales not binary": {shape: plane(5, 1, 0), components: 3},
	"priors":            {shape: plane(64, 1, 0), components: 1, skew: true},
	"covariances":       {shape: plane(16, 1, 0), components: 3, shapes: true},
	"offsets":           {shape: plane(4, 1, 0), components: 16, offsets: true},
	"per symbol":        {shape: plane(16, 1, 0), components: 2, perSymbol: true},
	"line":              {shape{2, 1, 0, 0, 1, 1, 1, 0}, 2, true, true, true, true},
	"not binary":        {shape{12, 3, 0, 0, 3, 3, 1, 0}, 4, true, true, false, true},
	"longest":           {shape{8, 16, 0, 0, 2, 16, 1, 0}, 4, true, true, false, true},
	"most symbols":      {plane(4096, 1, 0), 1, false, false, false, true},
	"ADC counts":        {plane(16, 100, 30000), 3, true, true, true, true},
	"tiny":              {plane(16, 1e-20, 0), 3, true, true, true, true},
	"huge":              {plane(16, 1e20, 0), 3, true, true, true, true},
}

func (b blend) mixture() *receiver.Mixture {
	rng := rand.New(rand.NewPCG(5, 6))
	precision := func() []float64 {
		root := mat.NewDense(b.dim, 3*b.dim, nil)
		root.Apply(func(int, int, float64) float64 { return 3 * rng.NormFloat64() / b.scale / float64(b.dim) }, root)
		var p mat.SymDense
		p.SymOuterK(1, root)
		return mat.DenseCopyOf(&p).RawMatrix().Data
	}
	m := &receiver.Mixture{
		Offsets: make([]float64, b.components*b.dim), Priors: slices.Repeat([]float64{1}, b.symbols),
		LogFloor: -25 - float64(b.dim)*math.Log(b.scale), SoftClip: 20,
	}
	p := precision()
	for k := range b.components {
		m.Shares, m.Precisions = append(m.Shares, 1/float64(k+1)), append(m.Precisions, p...)
		if b.shapes {
			p = precision()
		} else if !b.offsets {
			floats.Scale(0.1, p)
		}
	}
	for i := range m.Offsets {
		if b.offsets {
			m.Offsets[i] = b.scale * rng.NormFloat64()
		}
	}
	for j := range m.Priors {
		if b.skew {
			m.Priors[j] = math.Exp(-10 * rng.Float64())
		}
		if b.perSymbol {
			m.PerSymbol = append(m.PerSymbol, precision()...)
		}
	}
	floats.Scale(1/floats.Sum(m.Shares), m.Shares)
	floats.Scale(1/floats.Sum(m.Priors), m.Priors)
	return m
}

func TestOneComponentDecidesOnlyWhereThatIsTheSameRule(t *testing.T) {
	for name, b := range blends {
		got, err := newMixtureTable(b.model(), b.mixture())
		if err != nil {
			t.Fatal(name, err)
		}
		if want := !b.offsets && !b.shapes && !b.perSymbol && !b.skew; got.Nearest != want {
			t.Errorf("%s: Nearest is %v", name, got.Nearest)
		}
	}
}

func TestMixturesBeyondFloat32AreRefused(t *testing.T) {
	for name, c := range map[string]struct{ scale, factor float64 }{
		"singular": {1, 0}, "too narrow": {1, 1e40}, "too small": {1e-42, 1},
	} {
		b := blend{shape: plane(4, c.scale, 0), components: 2}
		m := b.mixture()
		floats.Scale(c.factor, m.Precisions)
		if _, err := Render(b.model(), m, "model"); !errors.Is(err, errUnusable) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

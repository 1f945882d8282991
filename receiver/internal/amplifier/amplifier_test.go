package amplifier

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/marginrx/marginrx/receiver/internal/dense"
	"github.com/marginrx/marginrx/receiver/internal/store"
)

const carriers = 20

func newAmplifier() *Amplifier {
	a := new(Amplifier)
	new(store.Store).Build(func(st *store.Store) { a.Layout(st, carriers, carriers) })
	return a
}

// cubic returns the cells of u·(|u|² − 2), from the products of three carriers that fall on each.
func cubic(x []complex128) []complex128 {
	out := make([]complex128, len(x))
	for i := range x {
		out[i] -= 2 * x[i]
		for j := range x {
			for k := range x {
				if bin := i + j - k; bin >= 0 && bin < len(x) {
					out[bin] += x[i] * x[j] * cmplx.Conj(x[k]) / carriers
				}
			}
		}
	}
	return out
}

// look shows a a row of QPSK with so much of the cubic term, and returns the error that it leaves.
func (a *Amplifier) look(rng *rand.Rand, weight complex128, variance float64) (left float64) {
	x := make([]complex128, carriers)
	for k := range x {
		x[k] = cmplx.Rect(1, float64(rng.IntN(4))*math.Pi/2)
	}
	copy(a.Open(), x)
	a.Transform()
	distortion := cubic(x)
	for k, d := range distortion {
		noise := dense.Times(complex(rng.NormFloat64(), rng.NormFloat64()), math.Sqrt(variance/2))
		a.Add(k, dense.Times(weight*d+noise, 1/variance), 1/variance, 1)
	}
	a.Solve()
	a.Apply()
	a.Close()
	for k, d := range distortion {
		left += dense.Power(a.At(k)-weight*d) / carriers
	}
	return left
}

func TestItFindsTheIntermodulation(t *testing.T) {
	a := newAmplifier()
	if left := a.look(rand.New(rand.NewPCG(1, 2)), -0.05+0.02i, 1e-8); !a.On() || left > 1e-8 {
		t.Errorf("on %v, and %g is left", a.On(), left)
	}
}

func TestALinearOneIsSeldomLookedAt(t *testing.T) {
	a, rng, looks := newAmplifier(), rand.New(rand.NewPCG(1, 2)), 0
	for range 10000 {
		if a.Due() {
			a.look(rng, 0, 0.01)
			looks++
		}
	}
	if a.On() || looks < 20 || looks > 32 {
		t.Errorf("on %v after %d looks", a.On(), looks)
	}
}

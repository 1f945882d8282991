package linalg

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func assertProjects(t *testing.T, what string, p *PSD, a Matrix) {
	t.Helper()
	got := clone(a)
	check(t, p.Project(got))
	assertNear(t, what, got.Data, gonumProject(t, a).Data, 1e-13*largest(a.Data))
}

func TestPSDMatchesGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for n := 1; n <= 32; n++ {
		if testing.Short() && n > 8 && n != 17 {
			continue
		}
		p := must(NewPSD(n))
		for name, spectrum := range spectra {
			assertProjects(t, fmt.Sprint(name, " ", n), p, withSpectrum(n, spectrum))
		}
		for range 200 / n {
			assertProjects(t, fmt.Sprint("random ", n), p, symmetric(rng, n, 1))
		}
	}
}

func TestPSDOfSparseMatrices(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for trial := range 2000 {
		n := 1 + trial%7
		a := NewMatrix(n, n)
		for range n {
			a.Data[rng.IntN(n*n)] = float64(rng.IntN(5) - 2)
		}
		a.Mirror()
		assertProjects(t, fmt.Sprint(a), must(NewPSD(n)), a)
	}
}

func TestPSDResumesFromItsWarmStart(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	used, fresh := must(NewPSD(6)), must(NewPSD(6))
	for _, resume := range []func(){
		func() { used.Reset() },
		func() { copy(fresh.WarmStart(), used.WarmStart()) },
	} {
		check(t, used.Project(symmetric(rng, 6, 1)))
		resume()
		a := symmetric(rng, 6, 1)
		b := clone(a)
		check(t, errors.Join(used.Project(a), fresh.Project(b)))
		assertNear(t, "resumed", a.Data, b.Data, 0)
	}
}

func TestPSDRefusals(t *testing.T) {
	for n := 1; n <= 4; n++ {
		p, a := must(NewPSD(n)), withSpectrum(n, spectra["indefinite"])
		if err := p.Project(NewMatrix(n, n+1)); !errors.Is(err, ErrShape) {
			t.Errorf("wrong shape: %v", err)
		}
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			a.Data[n*n-1] = bad
			before := clone(a)
			if err := p.Project(a); !errors.Is(err, ErrNotFinite) {
				t.Errorf("%v at order %d: %v", bad, n, err)
			}
			assertNear(t, "refused matrix", a.Data, before.Data[:n*n-1], 0)
		}
	}
}

func TestPSDDoesNotAllocate(t *testing.T) {
	for _, n := range []int{2, 5} {
		p, a, work := must(NewPSD(n)), withSpectrum(n, spectra["indefinite"]), NewMatrix(n, n)
		assertNoAllocation(t, func() error {
			copy(work.Data, a.Data)
			return p.Project(work)
		})
	}
}

func BenchmarkPSD(b *testing.B) {
	for _, n := range []int{2, 4, 8, 16} {
		rng := rand.New(rand.NewPCG(7, 7))
		random := make([]Matrix, 64)
		for i := range random {
			random[i] = symmetric(rng, n, 1)
		}
		p, work := must(NewPSD(n)), NewMatrix(n, n)
		run := func(name string, inputs ...Matrix) {
			b.Run(fmt.Sprintf("d=%d/%s", n, name), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					copy(work.Data, inputs[i&(len(inputs)-1)].Data)
					if err := p.Project(work); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("definite", withSpectrum(n, spectra["definite"]))
		run("random", random...)
		b.Run(fmt.Sprintf("d=%d/random-gonum", n), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				gonumProject(b, random[i%len(random)])
			}
		})
	}
}

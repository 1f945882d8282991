package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marginrx/marginrx/receiver/internal/score"
)

const (
	// kernelSymbols is few, since a trace is slow, but enough to hide the cost of a call.
	kernelSymbols = 256
	// skew is how far the axes of liveLink correlate in its metric.
	skew = 0.5
)

// A model is one whose kernels are counted.
type model struct {
	name     string
	workload func(kernels string) (hard, soft func())
}

func models() (all []model) {
	for _, s := range []struct{ m, dim int }{{4, 2}, {16, 2}, {64, 2}, {256, 2}, {16, 16}} {
		all = append(all, model{fmt.Sprintf("Any | %d | %d", s.m, s.dim), func(kernels string) (hard, soft func()) {
			return score.Workload(kernels, s.m, s.dim, kernelSymbols)
		}})
	}
	for i, name := range []string{"Square", "Skewed"} {
		for m := 4 << (2 * i); m <= 256; m *= 4 { // QPSK has one kernel for both
			all = append(all, model{fmt.Sprintf("%s | %d | 2", name, m), func(kernels string) (hard, soft func()) {
				return score.LatticeWorkload(kernels, m, skew*float64(i), kernelSymbols)
			}})
		}
	}
	return all
}

// job decides or gives soft bits, on the Go kernels or on NEON.
func (m model) job(soft bool, kernels string) *job {
	return &job{items: kernelSymbols, start: func([]byte) (func() error, error) {
		if !slices.Contains(score.Kernels(), kernels) {
			return nil, errors.New("this CPU has no " + kernels)
		}
		call, other := m.workload(kernels)
		if soft {
			call = other
		}
		return func() error { call(); return nil }, nil
	}}
}

func kernelTables() []table {
	t := table{heads: []string{"Means", "Points", "Reals", "Hard, Go", "Hard, NEON", "Soft, Go", "Soft, NEON"}, cells: counts}
	for _, m := range models() {
		t.rows = append(t.rows, row{m.name, []*job{m.job(false, "Go"), m.job(false, "NEON"), m.job(true, "Go"), m.job(true, "NEON")}})
	}
	return []table{t}
}

func cycleTables() []table {
	t := table{heads: []string{"Means", "Points", "Reals", "Hard, estimated cycles", "Soft, estimated cycles"}, cells: estimates}
	for _, m := range models() {
		t.rows = append(t.rows, row{m.name, []*job{m.job(false, "NEON"), m.job(true, "NEON")}})
	}
	return []table{t}
}

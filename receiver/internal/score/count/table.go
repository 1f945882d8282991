package main

import (
	"fmt"
	"strings"
)

// A job is some work on so many items.
type job struct {
	items   int
	prepare func() (state []byte, err error)                  // on the host, if there is any such work
	start   func(state []byte) (call func() error, err error) // under the emulator; only the call counts
	span    span
}

// each returns the instructions for an item.
func (j *job) each() float64 { return float64(j.span.instructions) / float64(j.items) }

// A table is printed as Markdown, with the architecture as its first column.
type table struct {
	heads []string
	rows  []row
	cells func(target string, jobs []*job) (string, error) // those after a row's name
}

type row struct {
	name string // its leading cells
	jobs []*job
}

func jobsOf(tables []table) (jobs []*job) {
	for _, t := range tables {
		for _, r := range t.rows {
			jobs = append(jobs, r.jobs...)
		}
	}
	return jobs
}

func (t table) format(target string) (string, error) {
	var text strings.Builder
	fmt.Fprintf(&text, "| CPU | %s |\n|%s\n", strings.Join(t.heads, " | "), strings.Repeat("---|", 1+len(t.heads)))
	for _, r := range t.rows {
		cells, err := t.cells(target, r.jobs)
		if err != nil {
			return "", fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Fprintf(&text, "| %s | %s | %s |\n", target, r.name, cells)
	}
	return text.String(), nil
}

// counts gives each job's instructions for an item.
func counts(_ string, jobs []*job) (string, error) {
	cells := make([]string, len(jobs))
	for i, j := range jobs {
		if cells[i] = fmt.Sprintf("%.0f", j.each()); j.each() < 100 {
			cells[i] = fmt.Sprintf("%.1f", j.each())
		}
	}
	return strings.Join(cells, " | "), nil
}

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/chart"
	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/fixture/experiment"
)

const (
	paperSeeds     = 31
	mostPaperSeeds = 10_000
)

type reproduction struct {
	folder *string
	seeds  int
	only   []string
	format string
}

func paperCommand() command {
	return command{
		name:    "paper",
		summary: "reproduce the two papers behind the learners",
		usage:   "[--seeds N] [--only STUDY,...] -o FOLDER",
		about: `Runs the four experiments of "Learning Maximum Margin Channel Decoders" beside the default
learner, tries its theorems, and tries those of "Convergence of online learning algorithm with
a parameterized loss". FOLDER gets each figure, its curves as CSV, and the printed findings as
findings.txt.`,
		example: "marginrx paper --seeds 3 --only table-2,kernel-outliers -o results",
		define: func(flags *pflag.FlagSet) func(*env) error {
			r := &reproduction{seeds: paperSeeds}
			r.folder = outFlag(flags, "write into `FOLDER`, which is made if need be")
			countFlag(flags, &r.seeds, "seeds", 1, fmt.Sprintf("repeat the tables for `N` seeds, and the slower studies for a share of them (default %d)", paperSeeds))
			flags.StringSliceVar(&r.only, "only", nil, "run only these `STUDIES`: "+strings.Join(studyNames(), ", "))
			choiceFlag(flags, &r.format, "format", "the figures' `FORMAT`", string(chart.PNG), string(chart.SVG))
			return r.run
		},
	}
}

func studyNames() []string {
	var names []string
	for _, study := range experiment.Studies() {
		names = append(names, study.Name)
	}
	return names
}

func (r *reproduction) check() error {
	if *r.folder == files.Standard || *r.folder == "" {
		return usagef("-o FOLDER is required")
	}
	if r.seeds > mostPaperSeeds {
		return usagef("--seeds is limited to %d", mostPaperSeeds)
	}
	for _, name := range r.only {
		if !slices.Contains(studyNames(), name) {
			return usagef("unknown study %q; choose from %s", name, strings.Join(studyNames(), ", "))
		}
	}
	return nil
}

func (r *reproduction) run(e *env) error {
	if err := r.check(); err != nil {
		return err
	}
	if err := os.MkdirAll(*r.folder, 0o777); err != nil {
		return err
	}
	record, err := e.files.Create(filepath.Join(*r.folder, "findings.txt"))
	if err != nil {
		return err
	}
	studies := slices.DeleteFunc(experiment.Studies(), func(s experiment.Study) bool {
		return len(r.only) > 0 && !slices.Contains(r.only, s.Name)
	})
	var printErr error // a reader that has gone away does not stop the files
	for i, wait := range startStudies(studies, r.seeds) {
		outcome, err := wait()
		if err != nil {
			return fmt.Errorf("%s: %w", studies[i].Name, err)
		}
		text, err := r.present(e, outcome)
		if err != nil {
			return err
		}
		if _, err := record.Write([]byte(text)); err != nil {
			return err
		}
		if printErr == nil {
			printErr = e.printf("%s", text)
		}
	}
	if err := record.Commit(); err != nil {
		return err
	}
	return printErr
}

// startStudies shares the studies among the processors, and returns a function
// that waits for each.
func startStudies(studies []experiment.Study, seeds int) []func() (experiment.Outcome, error) {
	waits := make([]func() (experiment.Outcome, error), len(studies))
	queue := make(chan int, len(studies))
	for i, study := range studies {
		waits[i] = sync.OnceValues(func() (experiment.Outcome, error) { return study.Run(seeds) })
		queue <- i
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for i := range queue {
				_, _ = waits[i]() // the result is kept for the next call
			}
		}()
	}
	return waits
}

// present writes an outcome's figures, and returns its findings.
func (r *reproduction) present(e *env, outcome experiment.Outcome) (string, error) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(table, "%s\n  %s\n", outcome.Title, strings.Join(outcome.Findings, "\n  "))
	if err := errors.Join(err, table.Flush()); err != nil {
		return "", err
	}
	var names []string
	for _, figure := range outcome.Figures {
		if err := r.writeFigure(e, figure); err != nil {
			return "", err
		}
		names = append(names, figure.Name+"."+r.format)
	}
	return fmt.Sprintf("%s  See %s.\n\n", &text, strings.Join(names, ", ")), nil
}

func (r *reproduction) writeFigure(e *env, f experiment.Figure) error {
	base, figure := filepath.Join(*r.folder, f.Name), chart.Figure{Title: f.Title}
	for _, s := range f.Scatters {
		figure.Panels = append(figure.Panels, chart.Constellation{
			Title: s.Title, Dim: s.Decoder.Dim, Means: s.Decoder.Means, Precision: s.Decoder.Precision,
			Vectors: s.Samples, Wrong: appendWrong(nil, s.Decoder.Decode(s.Samples), s.Sent),
		})
	}
	for i, s := range f.Sweeps {
		curves := chart.Curves{Title: s.Title, XLabel: s.XLabel, YLabel: s.YLabel, LogX: s.LogX, X: s.X}
		for _, series := range s.Series {
			curves.Series = append(curves.Series, chart.Series(series))
		}
		figure.Panels = append(figure.Panels, curves)
		name := base
		if len(f.Sweeps) > 1 {
			name += fmt.Sprintf("-%c", 'a'+i)
		}
		if err := e.files.WriteFile(name+".csv", curves.CSV()); err != nil {
			return err
		}
	}
	pic, err := createPicture(e, base+"."+r.format)
	if err != nil {
		return err
	}
	return pic.draw(figure)
}

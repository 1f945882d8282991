package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/marginrx/marginrx/cmd/internal/chart"
	"github.com/marginrx/marginrx/cmd/internal/output"
	"github.com/marginrx/marginrx/cmd/internal/report"
	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
)

const (
	sweepTrials    = 5
	mostSweepSteps = 1000
	mostDecibels   = 200 // of an SNR, either way
	gmiLabel       = "GMI"
)

// A sweep is simulate's other job: error rates and GMI against SNR.
type sweep struct {
	snrs           []float64 // nil unless a sweep is asked for
	pilots, trials int
	plot           *string
}

func addSweepFlags(flags *pflag.FlagSet) *sweep {
	w := &sweep{trials: sweepTrials}
	flags.Var(checkedFlag{set: w.setRange}, "sweep", "write error rates and GMI at SNRs of `FROM:TO:STEP` dB as CSV, in place of a recording")
	countFlag(flags, &w.pilots, "pilots", 1, "in a sweep, learn from `N` pilots (default: 192 to 2048, by the channel)")
	countFlag(flags, &w.trials, "trials", 1, fmt.Sprintf("in a sweep, average `N` trainings at each SNR (default %d)", sweepTrials))
	w.plot = plotFlag(flags, "draw the sweep's curves to a .png or .svg `FILE`")
	return w
}

func (w *sweep) setRange(s string) error {
	const slack = 1e-9 // of a step, so that rounding does not lose the last
	fields := strings.Split(s, ":")
	if len(fields) != 3 {
		return errors.New("want FROM:TO:STEP in dB, such as 10:20:2")
	}
	from, errFrom := parseDecibels(fields[0])
	to, errTo := parseDecibels(fields[1])
	step, errStep := parsePositive(fields[2])
	switch steps := (to-from)/step + slack; {
	case errFrom != nil || errTo != nil:
		return errDecibels
	case errStep != nil || to < from:
		return errors.New("want FROM no higher than TO, and a STEP above zero")
	case steps > mostSweepSteps:
		return fmt.Errorf("a sweep is limited to %d steps", mostSweepSteps)
	default:
		w.snrs = make([]float64, int(steps)+1)
	}
	for i := range w.snrs {
		w.snrs[i] = from + float64(i)*step
	}
	return nil
}

var errDecibels = fmt.Errorf("want an SNR within ±%d dB", mostDecibels)

func parseDecibels(s string) (float64, error) {
	dB, err := strconv.ParseFloat(s, 64)
	if err != nil || !(math.Abs(dB) <= mostDecibels) {
		return 0, errDecibels
	}
	return dB, nil
}

func (s *simulation) runSweep(e *env, book *codebook.Codebook, link fixture.Link) error {
	out, err := output.CreateText(e.files, *s.out)
	if err != nil {
		return err
	}
	pic, err := createPicture(e, *s.sweep.plot)
	if err != nil {
		return err
	}
	link.Pilots = cmp.Or(s.sweep.pilots, link.Pilots)
	panels, err := s.curves(e, book, link)
	if err != nil {
		return err
	}
	figure := chart.Figure{Title: fmt.Sprintf("%s through the %s channel, %d pilots", s.codebook, link.Name, link.Pilots)}
	table := chart.Curves{XLabel: panels[0].XLabel, X: panels[0].X}
	for _, panel := range panels {
		if panel.YLabel != gmiLabel { // a panel's logarithmic axis would flatten it
			figure.Panels = append(figure.Panels, panel)
		}
		for _, series := range panel.Series {
			series.Name += " " + panel.YLabel
			table.Series = append(table.Series, series)
		}
	}
	if err := pic.draw(figure); err != nil {
		return err
	}
	return output.FinishTable(out, table.CSV())
}

// curves returns the symbol error rates and, if symbols have bits, the bit error
// rates and the GMI.
func (s *simulation) curves(e *env, book *codebook.Codebook, link fixture.Link) ([]chart.Curves, error) {
	symbol := chart.Curves{XLabel: "SNR (dB)", YLabel: "symbol error rate", X: s.sweep.snrs}
	bit := chart.Curves{XLabel: symbol.XLabel, YLabel: "bit error rate", X: symbol.X}
	gmi := chart.Curves{XLabel: symbol.XLabel, YLabel: gmiLabel, X: symbol.X}
	own := link.SNR()
	for i, snr := range s.sweep.snrs {
		results, err := s.measure(book, link.Boost(snr-own))
		if errors.Is(err, receiver.ErrNoSignal) {
			e.logf("At %g dB, %d pilots do not show the signal; that row is empty.", snr, link.Pilots)
		} else if err != nil {
			return nil, fmt.Errorf("at %g dB with %d pilots: %w", snr, link.Pilots, err)
		}
		for _, r := range slices.Backward(results) { // ours first, and so on top
			symbol.Add(r.Name, i, r.Symbol.Rate/float64(s.sweep.trials))
			if r.Bit != nil {
				bit.Add(r.Name, i, r.Bit.Rate/float64(s.sweep.trials))
				gmi.Add(r.Name, i, *r.GMI/float64(s.sweep.trials))
			}
		}
	}
	switch {
	case symbol.Series == nil:
		return nil, errors.New("nothing was learned at any SNR; raise them, or --pilots")
	case bit.Series == nil:
		return []chart.Curves{symbol}, nil
	}
	return []chart.Curves{symbol, bit, gmi}, nil
}

// measure returns every receiver's result in every trial. Each SNR has the same
// draws, scaled, which keeps the curves smooth.
func (s *simulation) measure(book *codebook.Codebook, link fixture.Link) ([]report.Result, error) {
	var results []report.Result
	for trial := range s.sweep.trials {
		seed := s.seed*uint64(s.sweep.trials) + uint64(trial)
		match, err := simulatedContest(receiver.Config{Codebook: book, Seed: seed}, link, s.symbols)
		if err != nil {
			return nil, err
		}
		results = append(results, match.comparison().Receivers...)
	}
	return results, nil
}

package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/marginrx/marginrx/cmd/internal/isi"
	"github.com/marginrx/marginrx/cmd/internal/noise"
)

// A Comparison holds several receivers' results on the same symbols.
type Comparison struct {
	Pilots  int    `json:"pilots"`
	Symbols uint64 `json:"symbols"`
	// Skipped counts the symbols whose vectors hold a NaN or an infinity. They
	// are among Symbols, and every receiver decides 0 for them.
	Skipped uint64 `json:"skipped"`
	// Receivers has the textbook receivers first and ours last.
	Receivers []Result `json:"receivers"`
	// Findings are what ours found in the noise.
	Findings []noise.Finding `json:"findings,omitempty"`
	// Equalizer is what ours chose, if it was asked for one.
	Equalizer *isi.Report `json:"equalizer,omitempty"`
}

// A Result is one receiver's error rates, and the worth of its soft bits.
type Result struct {
	Name   string   `json:"name"`
	Symbol Rate     `json:"symbol"`
	Bit    *Rate    `json:"bit,omitempty"` // nil unless the codebook's size is a power of two
	GMI    *float64 `json:"gmi,omitempty"` // in bits a symbol; nil as Bit is
}

// Result names the tally's rates. A width of 0 means that symbols have no bits.
func (t *Tally) Result(name string, width int) Result {
	result := Result{Name: name, Symbol: t.SymbolRate()}
	if width > 0 {
		result.Bit = new(t.bitRate(width))
	}
	return result
}

// String returns a table, and a sentence on what it shows.
func (c Comparison) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Trained on %d pilots, scored on the next %d symbols.\n", c.Pilots, c.Symbols)
	if c.Skipped > 0 {
		fmt.Fprintf(&b, "%d of those have a NaN or an infinity, and decode as symbol 0.\n", c.Skipped)
	}
	if len(c.Findings) > 0 {
		fmt.Fprintf(&b, "Found in the pilots: %s.\n", noise.Summary(c.Findings))
	}
	if c.Equalizer != nil {
		fmt.Fprintf(&b, "marginrx chose %v.\n", c.Equalizer)
	}
	rows := "\nreceiver\tsymbol errors\trate\t95% interval"
	if c.Receivers[0].Bit != nil {
		rows += "\tbit errors\trate\t95% interval"
	}
	if c.Receivers[0].GMI != nil {
		rows += "\tGMI (bits)"
	}
	for _, r := range c.Receivers {
		rows += "\n" + r.Name + r.Symbol.cells()
		if r.Bit != nil {
			rows += r.Bit.cells()
		}
		if r.GMI != nil {
			rows += fmt.Sprintf("\t%.4f", *r.GMI)
		}
	}
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, rows) // a Builder cannot fail
	_ = table.Flush()
	fmt.Fprintf(&b, "\n%s\n", c.verdict())
	return b.String()
}

func (r Rate) cells() string {
	return fmt.Sprintf("\t%d\t%.2e\t%.2e to %.2e", r.Errors, r.Rate, r.Low, r.High)
}

// verdict sets ours against the best of the others, and claims a difference only
// when their intervals are apart.
func (c Comparison) verdict() string {
	last := len(c.Receivers) - 1
	ours, best := c.Receivers[last], c.Receivers[0]
	for _, r := range c.Receivers[:last] {
		if r.Symbol.Errors < best.Symbol.Errors {
			best = r
		}
	}
	a, b := ours.Symbol, best.Symbol
	rival := fmt.Sprintf("the best textbook receiver (%s)", best.Name)
	switch {
	case a.Low <= b.High && b.Low <= a.High:
		return fmt.Sprintf("%s is level with %s: their intervals overlap.", ours.Name, rival)
	case a.Errors < b.Errors:
		return fmt.Sprintf("%s is better than %s: %d symbol errors against %d.", ours.Name, rival, a.Errors, b.Errors)
	}
	return fmt.Sprintf("%s is worse than %s: %d symbol errors against %d.", ours.Name, rival, a.Errors, b.Errors)
}

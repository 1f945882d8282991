// Package noise says in a radio engineer's words what a receiver's noise mixture shows. It goes
// by the mixture's numbers, since several of the learner's forms can fit one impairment.
package noise

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/marginrx/marginrx/receiver"
)

// A Finding is one impairment. Its Kind says which of the numbers it has.
type Finding struct {
	Kind string `json:"kind"`
	Text string `json:"text"`

	Count   int      `json:"count,omitzero"`     // of points, clusters or shapes
	PowerDB *float64 `json:"power_db,omitempty"` // over the signal's
	Share   float64  `json:"share,omitzero"`     // of the symbols
	RiseDB  float64  `json:"rise_db,omitzero"`   // of the louder noise over the quieter
	Degrees float64  `json:"degrees,omitzero"`   // rms
	Bits    float64  `json:"bits,omitzero"`      // a symbol's entropy
}

// The learner allows for an outlier that it has not seen, so their share means little
// until it is that of leastOutliers among the latest recentPilots.
const leastOutliers, recentPilots = 3, 1000

// Explain returns what r has found, or nil if it decodes by the nearest-neighbour rule.
func Explain(r *receiver.Receiver) []Finding {
	mixture := r.NewMixture()
	if mixture == nil || r.Config().Equalizer != receiver.NoEqualizer { // which gives no means to measure against
		return nil
	}
	return explain(mixture, r.NewModel().Means, r.Codebook().AppendPoints(nil), r.Choice().Pilots)
}

// Summary returns the findings on one line.
func Summary(findings []Finding) string {
	var texts []string
	for _, f := range findings {
		texts = append(texts, f.Text)
	}
	return strings.Join(texts, "; ")
}

func explain(m *receiver.Mixture, means, codewords []float64, pilots int) (findings []Finding) {
	components := Components(m)
	signal := newCloud(slices.Collect(slices.Chunk(means, len(means)/len(m.Priors))), m.Priors)
	if m.PerSymbol != nil {
		findings = bySymbol(m.PerSymbol, signal, codewords)
	}
	if offsets := offsetsOf(components); standOut(components, offsets) {
		findings = append(findings, interferer(components, offsets, signal.power()))
	} else {
		findings = append(findings, byTurns(components, signal.power())...)
	}
	if floats.Max(m.Priors) > floats.Min(m.Priors) {
		bits := stat.Entropy(m.Priors) / math.Ln2
		findings = append(findings, Finding{Kind: "shaping", Bits: bits, Text: fmt.Sprintf("shaped: %.1f bits a symbol", bits)})
	}
	if share := 1 - floats.Sum(m.Shares); share*float64(min(cmp.Or(pilots, recentPilots), recentPilots)) >= leastOutliers {
		findings = append(findings, Finding{Kind: "outliers", Share: share, Text: fmt.Sprintf("outliers on %s of the symbols", percent(share))})
	}
	if len(findings) == 0 {
		findings = append(findings, Finding{Kind: "gaussian", Text: "nearly Gaussian noise, with room for a rare outlier"})
	}
	return findings
}

// decibels returns a ratio of powers as a finite number, which JSON needs.
func decibels(ratio float64) float64 {
	const most = 999
	if math.IsNaN(ratio) {
		return 0
	}
	return min(max(10*math.Log10(ratio), -most), most)
}

// signed writes whole decibels with their sign.
func signed(dB float64) string {
	switch whole := math.Round(dB); {
	case whole > 0:
		return fmt.Sprintf("+%.0f dB", whole)
	case whole < 0:
		return fmt.Sprintf("−%.0f dB", -whole)
	}
	return "0 dB"
}

// percent writes a share to two digits.
func percent(share float64) string {
	return strconv.FormatFloat(min(100*share, 99), 'g', 2, 64) + "%"
}

package noise

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

const (
	// A component is loud at this many times the power of the background.
	loudRatio = 4
	// Loud noise on more than this share of the symbols is no longer called impulses.
	impulseShare = 0.35
	// Covariances of unit trace that differ by this much in norm have different shapes.
	otherShape = 0.2
)

// byTurns explains components with one centre, which take turns. They come quietest first.
func byTurns(components []Component, signal float64) (findings []Finding) {
	quiet := backgroundCount(components)
	if shapes := countShapes(components[:quiet]); shapes > 1 {
		findings = append(findings, Finding{Kind: "shapes", Count: shapes, Text: fmt.Sprintf("noise that switches between %d shapes", shapes)})
	} else if rise := decibels(components[quiet-1].power() / components[0].power()); quiet == len(components) && rise >= 1 {
		findings = append(findings, Finding{Kind: "varying", RiseDB: rise, Text: fmt.Sprintf("noise whose power varies by %.0f dB", rise)})
	}
	if quiet == len(components) {
		return findings
	}
	_, background := pooled(components[:quiet])
	share, power := pooled(components[quiet:])
	f, name := Finding{Kind: "impulses", Share: share, RiseDB: decibels(power / background), PowerDB: new(decibels(power / signal))}, "impulses"
	if share > impulseShare {
		name = "louder noise"
	}
	f.Text = fmt.Sprintf("%s on %s of the symbols, %.0f dB above the background", name, percent(share), f.RiseDB)
	return append(findings, f)
}

// backgroundCount returns how many components are not loud. The background starts as the quietest
// that hold a fair share, since a few samples that happen to be small are none.
func backgroundCount(components []Component) int {
	const fairShare = 0.2
	for count := 1; count < len(components); count++ {
		if share, power := pooled(components[:count]); share >= fairShare && components[count].power() >= loudRatio*power {
			return count
		}
	}
	return len(components)
}

// pooled returns the components' joint share, and their mean power.
func pooled(components []Component) (share, power float64) {
	for _, c := range components {
		share, power = share+c.Share, power+c.Share*c.power()
	}
	return share, power / share
}

func countShapes(components []Component) (count int) {
	for k, c := range components {
		if !slices.ContainsFunc(components[:k], c.sameShape) {
			count++
		}
	}
	return count
}

func (c Component) sameShape(other Component) bool {
	var gap mat.Dense
	gap.Scale(c.power()/other.power(), other.covariance)
	gap.Sub(&gap, c.covariance)
	return mat.Norm(&gap, 2) < otherShape*c.power()
}

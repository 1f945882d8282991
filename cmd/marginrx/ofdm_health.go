package main

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/linalg"
	"github.com/marginrx/marginrx/receiver/ofdm"
)

// A carrier is what has been learned of one, in the cells' own units.
type carrier struct {
	Bin   int     `json:"bin"`
	Gain  float64 `json:"gain"` // of the amplitude
	Phase float64 `json:"phase"`
	Noise float64 `json:"noise"` // the variance of a cell

	signal float64 // the power of a cell without its noise
}

func (c carrier) snr() float64 { return decibels(c.signal / c.Noise) }

func decibels(power float64) float64 { return 10 * math.Log10(power) }

type carriers []carrier

// readCarriers returns those of r, which has that configuration, in the order of its bins.
func readCarriers(r *ofdm.Receiver, config ofdm.Config) (all carriers) {
	power := meanPower(config.Codebook.AppendPoints(nil))
	for i, c := range r.Carriers(nil) {
		gain, phase := cmplx.Polar(c.Gain)
		all = append(all, carrier{Bin: config.Bins[i], Gain: gain, Phase: phase, Noise: c.Noise, signal: gain * gain * power})
	}
	return all
}

// meanPower returns that of I,Q pairs.
func meanPower(pairs []float64) float64 { return 2 * linalg.Dot(pairs, pairs) / float64(len(pairs)) }

// learned reports whether there is a channel.
func (cs carriers) learned() bool {
	return slices.ContainsFunc(cs, func(c carrier) bool { return c.Gain > 0 && c.Noise > 0 })
}

// snrRange describes the worst and the best of carriers that have been learned.
func (cs carriers) snrRange() string {
	bySNR := func(a, b carrier) int { return cmp.Compare(a.snr(), b.snr()) }
	worst, best := slices.MinFunc(cs, bySNR), slices.MaxFunc(cs, bySNR)
	return fmt.Sprintf("from %.1f dB at bin %d to %.1f dB at bin %d", worst.snr(), worst.Bin, best.snr(), best.Bin)
}

// formatOFDM returns the line for an OFDM receiver that has come to position.
func (f *healthFlags) formatOFDM(position int64, h ofdm.Health, cs carriers) string {
	if f.style == healthJSON { // every figure is finite
		gains, noises := make([]string, len(cs)), make([]string, len(cs))
		for i, c := range cs {
			gains[i], noises[i] = fmt.Sprintf("%.4g", c.Gain), fmt.Sprintf("%.3g", c.Noise)
		}
		return fmt.Sprintf(`{"symbols":%d,"rows":%d,"locked":%t,"mer_db":%.2f,"frequency":%.3g,"clock":%.3g,"distortion":%.3g,`+
			`"pilots":%d,"skipped":%d,"clipped":%d,"restarts":%d,"gain":[%s],"noise":[%s]}`,
			position, h.Rows, h.Locked, h.MER, h.Frequency, h.Clock, h.Distortion,
			h.Pilots, h.Skipped, h.Clipped, h.Restarts, strings.Join(gains, ","), strings.Join(noises, ","))
	}
	line := fmt.Sprintf("row %d: %s, MER %.1f dB", h.Rows, lockText(h.Locked), h.MER)
	if cs.learned() {
		line += ", SNR " + cs.snrRange()
	}
	if h.Distortion > 0 {
		line += fmt.Sprintf(", distortion at %.1f dB cancelled", decibels(h.Distortion))
	}
	return line + fmt.Sprintf(", %.1e rad a row, %d pilots, %d skipped, %d clipped, %d restarts", h.Frequency, h.Pilots, h.Skipped, h.Clipped, h.Restarts)
}

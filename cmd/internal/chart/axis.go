package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// roundTicks labels multiples of 1, 2 or 5 times a power of ten. gonum's own
// often give only three labels, and decimals that are all zero.
func roundTicks(low, high float64) []plot.Tick {
	const mostSteps = 7
	least := (high - low) / mostSteps
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * decade
	for _, digit := range []float64{5, 2, 1} {
		if digit*decade >= least {
			step = digit * decade
		}
	}
	var ticks []plot.Tick
	for i := range mostSteps + 1 {
		value := (math.Ceil(low/step) + float64(i)) * step
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)})
	}
	return within(ticks, low, high)
}

// makeLogarithmic widens an axis until it shows at least two labelled decades.
func makeLogarithmic(axis *plot.Axis) {
	if axis.Min > axis.Max { // nothing to draw
		axis.Min, axis.Max = 1, 1
	}
	low, high := math.Log10(axis.Min), math.Log10(axis.Max)
	if math.Floor(high)-math.Ceil(low) < 1 {
		low, high = math.Floor(low), math.Ceil(high)
		low = min(low, high-1)
	}
	const headroom = 0.03 // of the extent; it keeps markers off the frame
	room := headroom * (high - low)
	axis.Min, axis.Max = math.Pow(10, low-room), math.Pow(10, high+room)
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decadeTicks)
}

// decadeTicks labels powers of ten as 1e-3, where gonum's would mix notations.
func decadeTicks(low, high float64) []plot.Tick {
	const mostLabels = 9
	first, last := int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))
	every := 1 + (last-first)/(mostLabels+1)
	var ticks []plot.Tick
	for power := first; power <= last; power++ {
		tick := plot.Tick{Value: math.Pow10(power)}
		switch {
		case power%every != 0:
		case power == 0 || power == 1:
			tick.Label = strconv.Itoa(int(tick.Value))
		default:
			tick.Label = "1e" + strconv.Itoa(power)
		}
		ticks = append(ticks, tick)
		for digit := 2.0; digit < 10 && every == 1; digit++ {
			ticks = append(ticks, plot.Tick{Value: digit * tick.Value})
		}
	}
	return within(ticks, low, high)
}

// within drops the ticks outside an axis, for whose labels gonum would leave room.
func within(ticks []plot.Tick, low, high float64) []plot.Tick {
	return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value < low || t.Value > high })
}

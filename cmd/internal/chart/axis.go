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
	const mostSteps = 8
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

// makeLogarithmic labels an axis whose values are powers of ten, and widens it until
// it shows two labels. gonum's LogScale would leave a blank band for the axis's title.
func makeLogarithmic(axis *plot.Axis) {
	if axis.Min > axis.Max { // nothing to draw
		axis.Min, axis.Max = 0, 0
	}
	if math.Floor(axis.Max)-math.Ceil(axis.Min) < 1 {
		axis.Max = math.Ceil(axis.Max)
		axis.Min = min(math.Floor(axis.Min), axis.Max-1)
	}
	axis.Tick.Marker = plot.TickerFunc(decadeTicks)
}

// addHeadroom keeps markers off the frame.
func addHeadroom(axis *plot.Axis) {
	room := 0.03 * (axis.Max - axis.Min)
	axis.Min, axis.Max = axis.Min-room, axis.Max+room
}

func decadeTicks(low, high float64) []plot.Tick {
	const mostLabels = 9
	first, last := int(math.Floor(low)), int(math.Ceil(high))
	every := 1 + (last-first)/(mostLabels+1)
	var ticks []plot.Tick
	for power := first; power <= last; power++ {
		tick := plot.Tick{Value: float64(power)}
		switch {
		case power%every != 0:
		case power == 0 || low > -4 && high < 5:
			tick.Label = strconv.FormatFloat(math.Pow10(power), 'f', -1, 64)
		default:
			tick.Label = "1e" + strconv.Itoa(power)
		}
		ticks = append(ticks, tick)
		for digit := 2.0; digit < 10 && every == 1; digit++ {
			ticks = append(ticks, plot.Tick{Value: tick.Value + math.Log10(digit)})
		}
	}
	return within(ticks, low, high)
}

// within drops the ticks outside an axis, for whose labels gonum would leave room.
func within(ticks []plot.Tick, low, high float64) []plot.Tick {
	return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value < low || t.Value > high })
}

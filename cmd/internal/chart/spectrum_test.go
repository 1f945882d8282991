package chart

import (
	"fmt"
	"io"
	"math"
	"testing"
)

func TestSpectrumRunsByFrequencyAndBreaksAtGaps(t *testing.T) {
	x, y := Spectrum{Bins: []int{2, 4, -4, -2}}.trace([]float64{3, 4, 1, 2})
	if got := fmt.Sprint(x, y); got != "[-4 -2 2 2 4] [1 2 NaN 3 4]" {
		t.Errorf("the trace is %s", got)
	}
}

func TestSpectrumDrawsOneCarrierWithNoLevel(t *testing.T) {
	panel := Spectrum{Bins: []int{5}, Series: []Series{{Name: "gain", Y: []float64{math.Inf(-1)}}}}
	if err := (Figure{Panels: []Panel{panel}}).Write(io.Discard, SVG); err != nil {
		t.Error(err)
	}
}

package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/marginrx/marginrx/fixture"
)

func evidenceOf(link fixture.Link, seed uint64, pilots int) Evidence {
	samples, sent := link.Draw(seed, pilots+MaxShift)
	e := Evidence{
		Samples: samples, Dim: link.Dim, CodeDim: link.CodeDim, Symbols: sent[:pilots], Codewords: len(link.Codebook) / link.CodeDim,
		ShiftAdvice: func(shift int) string { return fmt.Sprint("shift ", shift) },
	}
	for _, symbol := range e.Symbols {
		for _, x := range link.Codebook[int(symbol)*link.CodeDim:][:link.CodeDim] {
			e.Points = append(e.Points, float32(x))
		}
	}
	return e
}

func TestEveryLinkIsToldFromItsMistakes(t *testing.T) {
	for _, link := range fixture.Links() {
		good := evidenceOf(link, 1, 200)
		good.Samples[10], good.Samples[21] = float32(math.NaN()), 1e30
		if finding := Examine(good); finding != (Finding{}) {
			t.Errorf("%s, as it is: %+v", link.Name, finding)
		}
		other := good
		other.Samples = evidenceOf(link, 2, 200).Samples
		if finding := Examine(other); finding != (Finding{Unrelated: true}) {
			t.Errorf("%s, with other samples: %+v", link.Name, finding)
		}
		for shift, samples := range map[int][]float32{
			700: slices.Concat(other.Samples[:700*link.Dim], good.Samples),
			-3:  good.Samples[3*link.Dim:],
		} {
			other.Samples = samples
			if finding := Examine(other); !finding.Unrelated || !strings.HasSuffix(finding.Cause, fmt.Sprint("shift ", shift)) {
				t.Errorf("%s, shifted by %d: %+v", link.Name, shift, finding)
			}
		}
	}
}

func TestPilotsThatProveNothing(t *testing.T) {
	e := evidenceOf(fixture.NamedLink("white"), 1, 200)
	e.Symbols = nil
	for _, points := range [][]float32{nil, e.Points[20:40], slices.Repeat([]float32{1, 0}, 200)} {
		e.Points = points
		if finding := Examine(e); finding != (Finding{}) {
			t.Errorf("%d reals of pilots: %+v", len(points), finding)
		}
	}
}

func TestLevel(t *testing.T) {
	link := fixture.NamedLink("adc-counts")
	for gain, phrase := range map[float64]string{1: "", 3: "", 0.3: "", 100: "times the size", math.NaN(): "NaN"} {
		samples, _ := link.Draw(1, levelSymbols)
		for i := range samples {
			samples[i] *= float32(gain)
		}
		if got := wrongLevel(samples, 2, link.Means, []float64{1, 0, 0, 1}, false); !strings.Contains(got, phrase) || (got == "") != (phrase == "") {
			t.Errorf("gain %v: %q", gain, got)
		}
	}
}

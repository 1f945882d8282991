package report

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// tally returns n decisions, of which the first few differ from what was sent by flip.
func tally(n, wrong int, flip uint16) *Tally {
	decided := make([]uint16, n)
	for i := range wrong {
		decided[i] = flip
	}
	var t Tally
	t.Add(decided, make([]uint16, n))
	return &t
}

func TestIntervalEndsAreWhereTheScoreTestRejects(t *testing.T) {
	for _, wrong := range []int{0, 1, 37, 500, 1000} {
		r := tally(1000, wrong, 1).SymbolRate()
		if r.Low > r.Rate || r.High < r.Rate || r.Low == r.High {
			t.Errorf("%d errors: %+v", wrong, r)
		}
		for _, p := range []float64{r.Low, r.High} {
			if got, want := math.Abs(r.Rate-p), 1.96*math.Sqrt(p*(1-p)/1000); math.Abs(got-want) > 1e-6 {
				t.Errorf("%d errors: the end %g is %g away, want %g", wrong, p, got, want)
			}
		}
	}
}

func TestBitIntervalsCoverErrorsThatComeTogether(t *testing.T) {
	const trials, symbols, symbolRate = 1000, 1000, 0.05
	const bitRate = symbolRate * 128 / 255 // a wrong symbol is any of the other 255
	rng := rand.New(rand.NewPCG(1, 2))
	covered := 0
	for range trials {
		decided := make([]uint16, symbols)
		for i := range decided {
			if rng.Float64() < symbolRate {
				decided[i] = uint16(1 + rng.IntN(255))
			}
		}
		var count Tally
		count.Add(decided, make([]uint16, symbols))
		if r := count.bitRate(8); r.Low <= bitRate && bitRate <= r.High {
			covered++
		}
	}
	if covered < 0.93*trials || covered > 0.975*trials {
		t.Errorf("95%% intervals covered the truth in %d of %d trials", covered, trials)
	}
}

func TestTableTellsLossesAsPlainlyAsWins(t *testing.T) {
	for ours, want := range map[int]string{0: "ours is better than", 95: "ours is level with", 200: "ours is worse than"} {
		text := Comparison{Receivers: []Result{
			tally(1000, 300, 3).Result("first", 2), tally(1000, 100, 3).Result("second", 2), tally(1000, ours, 1).Result("ours", 2),
		}}.String()
		if !strings.Contains(text, want+" the best textbook receiver (second)") || !strings.Contains(text, " 600 ") {
			t.Errorf("want %q and 600 bit errors in:\n%s", want, text)
		}
	}
}

func TestTableLeavesOutBitsThatDoNotExist(t *testing.T) {
	result := tally(10, 1, 2).Result("a", 0)
	if text := (Comparison{Receivers: []Result{result, result}}).String(); strings.Contains(text, "bit") {
		t.Errorf("a table with bits:\n%s", text)
	}
}

package learn

import (
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver/internal/link"
)

// settled returns an engine of 256-QAM that has been trained on so many pilots, with a refresh due.
func settled(t *testing.T, pilots int) *Engine {
	t.Helper()
	l := fixture.Link{Codebook: fixture.QAM(256), CodeDim: 2, Means: fixture.QAM(256), Dim: 2, Noise: fixture.White(0.02)}
	g := link.NewGeometry(l.Codebook, 2, 2, 1, true)
	e, err := New(Config{Geometry: g, Memory: 2048, PhaseLoop: true})
	if err != nil {
		t.Fatal(err)
	}
	samples, sent := l.Draw(1, pilots)
	if err := e.Train(&link.Pilots{Geometry: g, Len: pilots, Samples: samples, Stride: 2, Sent: sent}); err != nil {
		t.Fatal(err)
	}
	e.schedule.taught = e.schedule.period(g.M)
	e.schedule.looked = e.schedule.taught
	return e
}

func TestASettledModelMakesOneStageInAShortCall(t *testing.T) {
	const block = 32
	e, since, stages := settled(t, 4096), stageSymbols, 0
	e.learner.(*auto).live.channel.Turn(0.01) // so that the next rule is another
	before := slices.Clone(e.demapper.Means)
	for calls := 0; e.schedule.taught > 0; calls++ {
		if !slices.Equal(e.demapper.Means, before) || calls > 1000 {
			t.Fatalf("the rule has changed at stage %d, or never does", e.schedule.stage)
		}
		e.upkeep(block, link.Absurd)
		if since += block; e.schedule.rest == stageSymbols || e.schedule.taught == 0 {
			if since < stageSymbols {
				t.Fatalf("two stages within %d symbols", since)
			}
			since, stages = 0, stages+1
		}
	}
	if stages <= int(lastStage) || slices.Equal(e.demapper.Means, before) {
		t.Errorf("%d stages, or no new rule", stages)
	}
}

func TestAYoungModelIsRefreshedAtOnce(t *testing.T) {
	e := settled(t, 1000)
	if e.upkeep(1, link.Absurd); e.schedule.taught > 0 {
		t.Errorf("it is at stage %d", e.schedule.stage)
	}
}

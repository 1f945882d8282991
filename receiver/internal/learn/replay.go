package learn

import "github.com/marginrx/marginrx/receiver/internal/store"

const (
	replaySize  = 512
	replaySteps = 2     // for each pilot
	replayUntil = 12000 // margin steps, after which fresh pilots suffice
	replayGauge = 0.5   // the share of the way to a boundary from which a residual is kept
)

// replay is a ring of recent residuals that came near a boundary. They are the
// few on which a margin step does anything, so young margin learners see them
// again, and converge in about as many pilots as Train needs.
type replay struct {
	residuals  []float32
	held, next int
}

func (r *replay) layout(st *store.Store, dim int) {
	st.Part("replay")
	r.residuals = st.Samples("residuals", replaySize*dim)
	st.Int("held", &r.held, replaySize)
	st.Int("next", &r.next, replaySize-1)
}

func (r *replay) clear() { r.held, r.next = 0, 0 }

// rehearse keeps a pilot's residual if it is near a boundary, and makes a few
// more steps on earlier ones.
func (e *Engine) rehearse(residual []float64, gauges *[candidates]float64) {
	r, n := &e.replay, &e.live.noise
	if n.margins[robustCandidate].steps > replayUntil {
		return
	}
	if max(gauges[plainCandidate]/n.margins[plainCandidate].gamma, gauges[robustCandidate]/n.margins[robustCandidate].gamma) > replayGauge {
		for i, v := range residual {
			r.residuals[r.next*e.dim+i] = float32(v)
		}
		r.next, r.held = (r.next+1)%replaySize, min(r.held+1, replaySize)
	}
	if r.held < marginMinSamples/8 {
		return
	}
	old := e.replayed
	for range replaySteps {
		for i, v := range r.residuals[e.random.below(r.held)*e.dim:][:e.dim] {
			old[i] = float64(v)
		}
		n.stepOn(old)
	}
}
